//! Turns the syntax tree into IR. Every instruction comes from `ir!`.

use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::inkwell::values::{BasicValueEnum, FloatValue, FunctionValue, PointerValue};
use ir_runtime::ir;

use crate::ast::{Expr, For, If, Name, Operator};
use crate::error::{Place, Result};
use crate::program::{Body, Function, Program};
use crate::stack;

/// A module whose `@main` evaluates the expression, with every function that it reaches.
pub fn module<'ctx>(
    context: &'ctx Context,
    program: &Program,
    expression: &Expr,
) -> Result<Module<'ctx>> {
    let mut generator = Generator::new(context, program)?;
    ir!(generator.builder, generator.module => define double @main() {
        %value = rust double () { generator.expression(expression)? }
        ret double %value
    })?;
    while let Some(name) = generator.wanted.pop() {
        generator.define(name)?;
    }
    Ok(generator.module)
}

/// Finds the mistakes in one function, by generating it and throwing the result away.
pub fn check(program: &Program, name: &Name) -> Result<()> {
    let context = Context::create();
    Generator::new(&context, program)?.define(name)
}

struct Generator<'a, 'ctx> {
    builder: Builder<'ctx>,
    module: Module<'ctx>,
    program: &'a Program,
    /// The stack slot of each variable in scope, innermost last.
    variables: Vec<(&'a str, PointerValue<'ctx>)>,
    /// The first call of each function that has no body in the module yet.
    wanted: Vec<&'a Name>,
}

impl<'a, 'ctx> Generator<'a, 'ctx> {
    fn new(context: &'ctx Context, program: &'a Program) -> Result<Self> {
        let (builder, module) = (
            context.create_builder(),
            context.create_module("kaleidoscope"),
        );
        ir!(builder, module => declare void @stack.overflow(i64, i64) cold noreturn)?;
        Ok(Self {
            builder,
            module,
            program,
            variables: Vec::new(),
            wanted: Vec::new(),
        })
    }

    fn declare(&self, symbol: &str, function: &Function) -> Result<FunctionValue<'ctx>> {
        let params = vec![self.module.get_context().f64_type(); function.params.len()];
        Ok(ir!(self.builder, self.module => declare double @#symbol(#(#params),*))?)
    }

    fn define(&mut self, Name { text, place }: &Name) -> Result<()> {
        let function = &self.program.functions[text];
        let body = match &function.body {
            Body::Defined(body) => body,
            Body::Library => return Ok(()),
            Body::Missing => {
                return Err(place.error(format!("`{text}` is neither in the library nor defined")));
            }
        };
        let symbol = symbol(text, function);
        let declared = self.declare(&symbol, function)?;
        let params = declared.get_type().get_param_types();
        self.variables.clear();
        ir!(self.builder, self.module => define internal double @#symbol(#(#params),*) {
            %value = rust double () {
                self.guard_stack(*place)?;
                for (name, value) in function.params.iter().zip(declared.get_param_iter()) {
                    self.bind(name, value)?;
                }
                self.expression(body)?
            }
            ret double %value
        })?;
        Ok(())
    }

    fn guard_stack(&self, Place { line, column }: Place) -> Result<()> {
        Ok(ir!(self.builder => {
            %top = call ptr @llvm.stacksave()
            %address = ptrtoint ptr %top to i64
            %full = icmp ult i64 %address, #{stack::limit()}
            if i1 %full {
                call void @stack.overflow(i64 #line, i64 #column)
                unreachable
            }
        })?)
    }

    /// Brings a variable into scope. `ir!` puts the `alloca` in the entry block, where the
    /// optimiser turns it into a register.
    fn bind(&mut self, name: &'a str, value: BasicValueEnum<'ctx>) -> Result<PointerValue<'ctx>> {
        let slot = ir!(self.builder => {
            %slot = alloca double
            store double #value, ptr %slot
            yield %slot
        })?;
        self.variables.push((name, slot));
        Ok(slot)
    }

    fn slot(&self, Name { text, place }: &Name) -> Result<PointerValue<'ctx>> {
        let variable = self.variables.iter().rfind(|(name, _)| name == text);
        Ok(variable
            .ok_or_else(|| place.error(format!("there is no variable `{text}`")))?
            .1)
    }

    fn expression(&mut self, expression: &'a Expr) -> Result<FloatValue<'ctx>> {
        let outer = self.variables.len();
        let value = match expression {
            Expr::Number(value) => self.module.get_context().f64_type().const_float(*value),
            Expr::Variable(name) => ir!(self.builder => load double, ptr #{self.slot(name)?})?,
            Expr::Assign(name, value) => {
                let value = self.expression(value)?;
                ir!(self.builder => store double #value, ptr #{self.slot(name)?})?;
                value
            }
            Expr::Call(name, arguments) => {
                let arguments: Result<Vec<_>> = arguments
                    .iter()
                    .map(|argument| self.expression(argument))
                    .collect();
                self.call(name, &arguments?)?
            }
            Expr::Chain(first, rest) => {
                let first = self.expression(first)?;
                rest.iter().try_fold(first, |left, (operator, right)| {
                    self.apply(left, operator, right)
                })?
            }
            Expr::If(conditional) => self.conditional(conditional)?,
            Expr::For(for_loop) => self.for_loop(for_loop)?,
            Expr::Var(variables, body) => {
                for (name, value) in variables {
                    let value = self.expression(value)?;
                    self.bind(name, value.into())?;
                }
                self.expression(body)?
            }
        };
        self.variables.truncate(outer);
        Ok(value)
    }

    fn apply(
        &mut self,
        left: FloatValue<'ctx>,
        operator: &'a Operator,
        right: &'a Expr,
    ) -> Result<FloatValue<'ctx>> {
        let right = self.expression(right)?;
        Ok(match operator {
            Operator::Add => ir!(self.builder => fadd double #left, #right)?,
            Operator::Subtract => ir!(self.builder => fsub double #left, #right)?,
            Operator::Multiply => ir!(self.builder => fmul double #left, #right)?,
            Operator::Divide => ir!(self.builder => fdiv double #left, #right)?,
            Operator::Less => ir!(self.builder => {
                %less = fcmp ult double #left, #right
                %value = uitofp i1 %less to double
                yield %value
            })?,
            Operator::Defined(name) => self.call(name, &[left, right])?,
        })
    }

    fn call(&mut self, name: &'a Name, arguments: &[FloatValue<'ctx>]) -> Result<FloatValue<'ctx>> {
        let function = self.program.callee(name, arguments.len())?;
        let symbol = symbol(&name.text, function);
        if self.module.get_function(&symbol).is_none() {
            self.declare(&symbol, function)?;
            self.wanted.push(name);
        }
        Ok(ir!(self.builder => call double @#symbol(#(double #arguments),*))?)
    }

    fn conditional(&mut self, If { condition, yes, no }: &'a If) -> Result<FloatValue<'ctx>> {
        Ok(ir!(self.builder => {
            %true = fcmp one double #{self.expression(condition)?}, 0.0
            var double %value = 0.0
            if i1 %true {
                %value = rust double () { self.expression(yes)? }
            } else {
                %value = rust double () { self.expression(no)? }
            }
            yield %value
        })?)
    }

    /// As in the tutorial, the condition is tested after the body and before the step is added.
    fn for_loop(
        &mut self,
        For {
            variable,
            start,
            condition,
            step,
            body,
        }: &'a For,
    ) -> Result<FloatValue<'ctx>> {
        ir!(self.builder => {
            var double %counter = #{self.expression(start)?}
            rust void (&%counter) { self.variables.push((variable, counter)) }
            loop {
                rust void () { self.expression(body)? }
                %step = rust double () { self.expression(step)? }
                %done = fcmp ueq double #{self.expression(condition)?}, 0.0
                %counter = fadd double %counter, %step
                if i1 %done { break }
            }
        })?;
        self.expression(&Expr::Number(0.0))
    }
}

/// The prefix keeps a program's own `main` or `sin` apart from ours and libm's.
fn symbol(name: &str, function: &Function) -> String {
    match function.body {
        Body::Library => name.to_owned(),
        Body::Defined(_) | Body::Missing => format!("def.{name}"),
    }
}
