//! A random program as nested fragments, whose holes break, continue and return.

use ir_runtime::inkwell::basic_block::BasicBlock;
use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::inkwell::values::{InstructionOpcode, IntValue, PointerValue};
use ir_runtime::{Error, ir};

use super::program::{FUEL, Range, Statement};

/// None if the code diverged.
type Emitted = Result<Option<()>, Error>;

pub fn module<'ctx>(context: &'ctx Context, program: &[Statement]) -> Result<Module<'ctx>, Error> {
    let (module, builder) = (context.create_module("random"), context.create_builder());
    ir!(builder, module => define i64 @f(i64 %seed) {
        var i64 %hash = %seed
        var i64 %fuel = #FUEL
        rust void (&%hash, &%fuel) {
            let mut compiler = Compiler { context, builder: &builder, hash, fuel, loops: Vec::new() };
            compiler.statements(program, context.i64_type().const_zero())?
        }
        ret i64 %hash
    })?;
    Ok(module)
}

struct Compiler<'a, 'ctx> {
    context: &'ctx Context,
    builder: &'a Builder<'ctx>,
    hash: PointerValue<'ctx>,
    fuel: PointerValue<'ctx>,
    /// Where `break` and `continue` go.
    loops: Vec<[BasicBlock<'ctx>; 2]>,
}

impl<'ctx> Compiler<'_, 'ctx> {
    fn statements(&mut self, list: &[Statement], counter: IntValue<'ctx>) -> Emitted {
        for statement in list {
            let label = |out: usize| self.loops[self.loops.len() - 1 - out];
            match statement {
                Statement::Mix(number) => {
                    self.mix(ir!(self.builder => xor i64 #counter, #{*number})?)?
                }
                Statement::If(arms, otherwise) => _ = self.conditional(arms, otherwise, counter)?,
                Statement::Loop(Some(range), body) => self.counted(*range, body)?,
                Statement::Loop(None, body) => ir!(self.builder => {
                    l: loop {
                        rust void (%l.break, %l.continue) { self.turn(body, counter, [l_break, l_continue])? }
                    }
                })?,
                Statement::Break(out) => {
                    return ir!(self.builder => br label #{label(*out)[0]}).map(|_| None);
                }
                Statement::Continue(out) => {
                    return ir!(self.builder => br label #{label(*out)[1]}).map(|_| None);
                }
                Statement::Return => return self.finish(),
            }
        }
        Ok(Some(()))
    }

    fn finish(&self) -> Emitted {
        ir!(self.builder => ret i64 #{ir!(self.builder => load i64, ptr #{self.hash})?})
            .map(|_| None)
    }

    fn mix(&self, number: IntValue<'ctx>) -> Result<(), Error> {
        ir!(self.builder => {
            var i64 %x = #number
            %hash = load i64, ptr #{self.hash}
            %x = xor i64 %x, %hash
            %x = mul i64 %x, 6364136223846793005
            %x = add i64 %x, 1
            store i64 %x, ptr #{self.hash}
        })
    }

    fn conditional(
        &mut self,
        arms: &[(u32, Vec<Statement>)],
        otherwise: &[Statement],
        counter: IntValue<'ctx>,
    ) -> Emitted {
        let [(bit, body), rest @ ..] = arms else {
            return self.statements(otherwise, counter);
        };
        ir!(self.builder => {
            %hash = load i64, ptr #{self.hash}
            %shifted = lshr i64 %hash, #{*bit}
            %set = trunc i64 %shifted to i1
            if i1 %set {
                rust void () { self.statements(body, counter)? }
            } else {
                rust void () { self.conditional(rest, otherwise, counter)? }
            }
        })
        .map(Some)
    }

    fn counted(&mut self, range: Range, body: &[Statement]) -> Result<(), Error> {
        let Range {
            start, end, step, ..
        } = range;
        let ty = self
            .context
            .custom_width_int_type(range.bits.try_into().unwrap())
            .unwrap();
        let extend = if range.is_unsigned {
            InstructionOpcode::ZExt
        } else {
            InstructionOpcode::SExt
        };
        macro_rules! emit {
            ([$($sign:tt)?] $($step:tt)*) => {
                ir!(self.builder => {
                    l: for $($sign)? #ty %i = #start to #end step $($step)* {
                        %wide = #extend _ %i to i64
                        rust void (%wide, %l.break, %l.continue) { self.turn(body, wide, [l_break, l_continue])? }
                    }
                })
            };
            ($($step:tt)*) => {
                if range.is_unsigned { emit!([unsigned] $($step)*) } else { emit!([] $($step)*) }
            };
        }
        match (range.is_literal, step) {
            (false, _) => emit!(#step),
            (true, 1) => emit!(1),
            (true, -1) => emit!(-1),
            (true, 2) => emit!(2),
            (true, -3) => emit!(-3),
            (true, 127) => emit!(127),
            (true, _) => emit!(-128),
        }
    }

    fn turn(
        &mut self,
        body: &[Statement],
        counter: IntValue<'ctx>,
        labels: [BasicBlock<'ctx>; 2],
    ) -> Emitted {
        ir!(self.builder => {
            %fuel = load i64, ptr #{self.fuel}
            %left = sub i64 %fuel, 1
            store i64 %left, ptr #{self.fuel}
            %empty = icmp eq i64 %left, 0
            if i1 %empty { rust void () { self.finish()? } }
        })?;
        self.mix(counter)?;
        self.loops.push(labels);
        let emitted = self.statements(body, counter);
        self.loops.pop();
        emitted
    }
}
