//! A thread-local variable becomes an initial value, and each function asks the runtime for a copy.

use inkwell::targets::TargetData;
use inkwell::values::InstructionOpcode;
use ir_model::hash::{Map, Set};

use crate::boundary::table;
use crate::codegen::{Rewriter, module_error};
use crate::jit::{Symbols, names};
use crate::llvm::ir::{Build, Class, Val};
use crate::{Error, ErrorKind};

/// How deep constant expressions may nest around a thread-local address.
const DEEPEST: usize = 256;

/// One variable while it is lowered.
struct Variable<'ctx> {
    value: Val<'ctx>,
    /// That of the module which defines it.
    handle: Val<'ctx>,
    size: Val<'ctx>,
    alignment: Val<'ctx>,
    /// The variable, and the constant expressions that hold its address.
    dependants: Set<Val<'ctx>>,
    /// For a function and one of `dependants`, the instruction that computes it there.
    copies: Map<(Val<'ctx>, Val<'ctx>), Val<'ctx>>,
}

impl<'ctx> Rewriter<'_, 'ctx> {
    pub(super) fn lower_thread_locals(&self, symbols: &Symbols) -> Result<(), Error> {
        for value in self
            .unit
            .globals()
            .into_iter()
            .filter(|global| global.is_thread_local())
        {
            if value.as_global().is_declaration() && !value.is_used() {
                continue;
            }
            self.lower_thread_local(value, symbols).map_err(|why| {
                let problem = format!("the thread-local `@{}` {why}", value.name_text());
                module_error(ErrorKind::Unsupported, self.module, &problem)
            })?;
        }
        Ok(())
    }

    fn lower_thread_local(&self, value: Val<'ctx>, symbols: &Symbols) -> Result<(), &'static str> {
        let global = value.as_global();
        let owner = format!("{}{}", names::OWNER_PREFIX, value.name_text());
        if global.is_declaration() && !symbols.contains_key(&owner) || value.ty() != self.pointer {
            return Err(
                "must be defined in the module itself or in its namespace, in address space 0",
            );
        }
        let handle = if global.is_declaration() {
            let handle = self.unit.add_variable(c"", self.context.int_type(8), 0);
            handle.set_name(owner.as_bytes());
            handle
        } else {
            self.handle()
        };
        let layout = TargetData::create(&self.module.get_data_layout().as_str().to_string_lossy());
        let number = |number| self.context.int_type(64).int(number);
        let (dependants, instructions) = users(value)?;
        let mut variable = Variable {
            value,
            handle,
            size: number(
                value
                    .value_type()
                    .fixed_size(&layout)
                    .ok_or("has no fixed size")?,
            ),
            alignment: number(layout.get_preferred_alignment_of_global(&global).into()),
            dependants,
            copies: Map::default(),
        };
        for instruction in instructions {
            self.rewrite(&mut variable, instruction)?;
        }
        global.set_thread_local(false);
        // The runtime tells variables apart by the addresses of their initial values.
        global.set_unnamed_addr(false);
        value.set_section(c"");
        Ok(())
    }

    fn rewrite(
        &self,
        variable: &mut Variable<'ctx>,
        instruction: Val<'ctx>,
    ) -> Result<(), &'static str> {
        let function = instruction
            .block()
            .and_then(Val::function)
            .expect("it is in a function");
        for (index, operand) in instruction.operands().enumerate() {
            if variable.dependants.contains(&operand) {
                instruction.set_operand(index, self.copy(variable, function, operand, 0)?);
            }
        }
        if instruction
            .called()
            .is_some_and(|callee| callee.name().starts_with(b"llvm.threadlocal.address"))
        {
            let address = (instruction.operand(0)).expect("the intrinsic takes an address");
            // SAFETY: the caller visits each instruction once.
            unsafe { instruction.replace_and_delete(address) };
        }
        Ok(())
    }

    /// Computes `constant` for the current thread, in the entry block of `function`.
    fn copy(
        &self,
        variable: &mut Variable<'ctx>,
        function: Val<'ctx>,
        constant: Val<'ctx>,
        depth: usize,
    ) -> Result<Val<'ctx>, &'static str> {
        if !variable.dependants.contains(&constant) {
            return Ok(constant);
        }
        if let Some(&copy) = variable.copies.get(&(function, constant)) {
            return Ok(copy);
        }
        let copy = if constant == variable.value {
            let entry = function.entry_block().and_then(Val::first_instruction);
            self.builder
                .position_before(&entry.expect("a verified function has one").as_instruction());
            let arguments = [variable.handle, constant, variable.size, variable.alignment];
            self.call_runtime(names::THREAD_LOCAL, self.pointer, &arguments)
        } else if depth < DEEPEST {
            let operands = constant
                .operands()
                .map(|operand| self.copy(variable, function, operand, depth + 1));
            let operands: Vec<_> = operands.collect::<Result<_, _>>()?;
            self.position_after(&operands);
            Build(&self.builder)
                .imitate(constant, &operands)
                .ok_or("is in a constant vector expression")?
        } else {
            return Err("is nested too deeply in a constant");
        };
        variable.copies.insert((function, constant), copy);
        Ok(copy)
    }

    /// Puts the builder after the last of the instructions among `values`, which share a block.
    fn position_after(&self, values: &[Val<'ctx>]) {
        let block = values
            .iter()
            .find(|value| value.is_instruction())
            .and_then(|value| value.block());
        let last = block.and_then(|block| {
            block
                .instructions()
                .filter(|own| values.contains(own))
                .last()
        });
        let next = last
            .and_then(Val::next)
            .expect("a dependant has a copied operand");
        self.builder.position_before(&next.as_instruction());
    }
}

/// The constants that hold the variable's address, and the instructions that use those.
fn users(variable: Val<'_>) -> Result<(Set<Val<'_>>, Vec<Val<'_>>), &'static str> {
    let (mut seen, mut instructions) = (Set::from_iter([variable]), Vec::new());
    let mut pending = vec![variable];
    while let Some(constant) = pending.pop() {
        for user in constant.users().filter(|&user| seen.insert(user)) {
            match user.class() {
                Class::Instruction(InstructionOpcode::LandingPad) => {
                    return Err("is in a `landingpad`");
                }
                Class::Instruction(_) => instructions.push(user),
                Class::Expression(_) => pending.push(user),
                _ if table::is_contents(user) => {}
                Class::Aggregate if user.users().all(|list| list.name().starts_with(b"llvm.")) => {}
                _ => {
                    return Err(
                        "is aliased, or has its address in a constant aggregate or an initialiser",
                    );
                }
            }
        }
    }
    seen.retain(|value| !value.is_instruction());
    Ok((seen, instructions))
}
