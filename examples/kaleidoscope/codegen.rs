//! Turns the syntax tree into IR. Every instruction comes from `ir!`.

use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::inkwell::values::{BasicValueEnum, FloatValue, FunctionValue, PointerValue};
use ir_runtime::ir;

use crate::ast::{Expr, For, If, Name, Operator};
use crate::debug::DebugInfo;
use crate::error::{Place, Result};
use crate::program::{Body, Program};
use crate::{library, stack};

/// A call of one of the program's functions.
#[derive(Clone)]
pub struct Call {
    pub name: Name,
    pub arity: usize,
}

impl Call {
    /// The prefix keeps a program's own `main` or `sin` apart from ours and libm's. A symbol cannot change
    /// its type, so it includes the arity.
    pub fn symbol(&self) -> String {
        format!("def.{}.{}", self.name.text, self.arity)
    }
}

/// A module whose `@main` evaluates the expression, and the calls that it makes.
pub fn expression<'ctx>(
    context: &'ctx Context,
    program: &Program,
    expression: &Expr,
) -> Result<(Module<'ctx>, Vec<Call>)> {
    let mut generator = Generator::new(context, program, "main");
    ir!(generator.builder, generator.module => define double @main() {
        %value = rust double () { generator.expression(expression)? }
        ret double %value
    })?;
    Ok((generator.module, generator.calls))
}

/// A module that defines `symbol` as the function that `call` means, and the calls that it makes.
pub fn function<'ctx>(
    context: &'ctx Context,
    program: &Program,
    symbol: &str,
    call: &Call,
) -> Result<(Module<'ctx>, Vec<Call>)> {
    let Name { text, place } = &call.name;
    let function = program.callee(&call.name, call.arity)?;
    match &function.body {
        Body::Defined(body) => {
            let mut generator = Generator::new(context, program, symbol);
            let name = Name {
                text: text.clone(),
                place: function.place,
            };
            generator.define(symbol, &name, &function.params, body, *place)?;
            Ok((generator.module, generator.calls))
        }
        Body::Library if let Some(function) = library::in_rust(text) => {
            let (builder, module) = (context.create_builder(), context.create_module(symbol));
            ir!(builder, module => define double @#symbol(double %x) {
                %value = call double #function(double %x)
                ret double %value
            })?;
            Ok((module, Vec::new()))
        }
        Body::Library => Ok((jump(context, symbol, text, call.arity)?, Vec::new())),
        Body::Missing => {
            Err(place.error(format!("`{text}` is neither in the library nor defined")))
        }
    }
}

/// A module whose function `from` passes its arguments on to `to`.
pub fn jump<'ctx>(
    context: &'ctx Context,
    from: &str,
    to: &str,
    arity: usize,
) -> Result<Module<'ctx>> {
    let (builder, module) = (context.create_builder(), context.create_module("jump"));
    let params = vec![context.f64_type(); arity];
    let callee = ir!(builder, module => declare double @#to(#(#params),*))?;
    let arguments = ir!(builder, module => declare double @#from(#(#params),*))?.get_params();
    ir!(builder, module => define double @#from(#(#params),*) {
        %value = tail call double #callee(#(double #arguments),*)
        ret double %value
    })?;
    Ok(module)
}

/// Finds the mistakes in one function, by generating it and throwing the result away.
pub fn check(program: &Program, name: &Name) -> Result<()> {
    let (name, arity) = (name.clone(), program.functions[&name.text].params.len());
    let call = Call { name, arity };
    function(&Context::create(), program, &call.symbol(), &call).map(drop)
}

struct Generator<'a, 'ctx> {
    /// This field comes first, as it must be dropped before the module.
    debug: Option<DebugInfo<'ctx>>,
    builder: Builder<'ctx>,
    module: Module<'ctx>,
    program: &'a Program,
    /// The stack slot of each variable in scope, innermost last.
    variables: Vec<(&'a str, PointerValue<'ctx>)>,
    /// The first call of each function.
    calls: Vec<Call>,
}

impl<'a, 'ctx> Generator<'a, 'ctx> {
    fn new(context: &'ctx Context, program: &'a Program, name: &str) -> Self {
        Self {
            debug: None,
            builder: context.create_builder(),
            module: context.create_module(name),
            program,
            variables: Vec::new(),
            calls: Vec::new(),
        }
    }

    fn declare(&self, symbol: &str, arity: usize) -> Result<FunctionValue<'ctx>> {
        let params = vec![self.module.get_context().f64_type(); arity];
        Ok(ir!(self.builder, self.module => declare double @#symbol(#(#params),*))?)
    }

    fn define(
        &mut self,
        symbol: &str,
        name: &Name,
        names: &'a [String],
        body: &'a Expr,
        place: Place,
    ) -> Result<()> {
        let declared = self.declare(symbol, names.len())?;
        let params = declared.get_type().get_param_types();
        let debugged = self.program.debugged.as_deref();
        self.debug = debugged.map(|path| DebugInfo::new(&self.module, declared, name, path));
        ir!(self.builder, self.module => define double @#symbol(#(#params),*) {
            %value = rust double () {
                self.locate(name.place);
                self.guard_stack(place)?;
                for (name, value) in names.iter().zip(declared.get_param_iter()) {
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
                call void #{stack::overflow}(i64 #line, i64 #column) cold
                unreachable
            }
        })?)
    }

    /// Makes a variable. `ir!` puts the `alloca` in the entry block, where the optimiser turns it into
    /// a register.
    fn bind(&mut self, name: &'a str, value: BasicValueEnum<'ctx>) -> Result<()> {
        let slot = ir!(self.builder => {
            %slot = alloca double
            store double #value, ptr %slot
            yield %slot
        })?;
        self.enter_scope(name, slot)
    }

    fn enter_scope(&mut self, name: &'a str, slot: PointerValue<'ctx>) -> Result<()> {
        if let Some(debug) = &mut self.debug {
            debug.declare(&self.builder, self.variables.len(), name, slot)?;
        }
        self.variables.push((name, slot));
        Ok(())
    }

    /// Tells a debugger where the next instructions come from.
    fn locate(&mut self, place: Place) {
        if let Some(debug) = &mut self.debug {
            debug.locate(&self.builder, self.variables.len(), place);
        }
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
            Expr::Variable(name) => {
                self.locate(name.place);
                ir!(self.builder => load double, ptr #{self.slot(name)?})?
            }
            Expr::Assign(name, value) => {
                let value = self.expression(value)?;
                self.locate(name.place);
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
        self.locate(name.place);
        let (name, arity) = (name.clone(), arguments.len());
        self.program.callee(&name, arity)?;
        let call = Call { name, arity };
        let symbol = call.symbol();
        if self.module.get_function(&symbol).is_none() {
            self.declare(&symbol, arity)?;
            self.calls.push(call);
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

    /// As in LLVM's tutorial, the condition is tested after the body and before the step is added.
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
            rust void (&%counter) { self.enter_scope(variable, counter)? }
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
