//! Runs items, one after another.
//!
//! An expression is compiled together with the functions that it reaches, as they are now. So a
//! new definition takes effect in old callers, and no machine code outlives its expression.

use ir_runtime::Jit;
use ir_runtime::inkwell::context::Context;

use crate::ast::{Expr, Item, Name, Prototype};
use crate::error::Result;
use crate::lexer::Lexer;
use crate::parser::{Operators, parse_item};
use crate::program::{Body, Function, Program};
use crate::{codegen, library, stack};

pub struct Session {
    jit: Jit,
    program: Program,
    operators: Operators,
}

impl Session {
    pub fn new() -> Result<Self> {
        Ok(Self {
            jit: library::jit()?,
            program: Program::default(),
            operators: Operators::new(),
        })
    }

    /// Runs the next item, and gives its value if it is an expression. A mistake changes nothing.
    pub fn run_item(&mut self, lexer: &mut Lexer) -> Result<Option<f64>> {
        let operator = match parse_item(lexer, &self.operators)? {
            Item::Expression(expression) => return self.evaluate(&expression).map(Some),
            Item::Definition(
                Prototype {
                    name,
                    params,
                    operator,
                },
                body,
            ) => {
                self.define(&name, params, body)?;
                operator
            }
            Item::Extern(Prototype {
                name,
                params,
                operator,
            }) => {
                self.declare(name, params)?;
                operator
            }
        };
        self.operators.extend(operator);
        Ok(None)
    }

    fn define(&mut self, name: &Name, params: Vec<String>, body: Expr) -> Result<()> {
        // The body may call the function, so it is entered before it is checked.
        let function = Function {
            params,
            body: Body::Defined(body),
        };
        let previous = self.program.functions.insert(name.text.clone(), function);
        codegen::check(&self.program, name).inspect_err(|_| {
            self.program.functions.remove(&name.text);
            self.program
                .functions
                .extend(previous.map(|function| (name.text.clone(), function)));
        })
    }

    fn declare(&mut self, Name { text, place }: Name, params: Vec<String>) -> Result<()> {
        let (arity, body) = match (self.program.functions.get(&text), library::arity(&text)) {
            (
                Some(Function {
                    params,
                    body: Body::Defined(_),
                }),
                _,
            ) => (params.len(), None),
            (_, Some(arity)) => (arity, Some(Body::Library)),
            (_, None) => (params.len(), Some(Body::Missing)),
        };
        if arity != params.len() {
            return Err(place.error(format!(
                "`{text}` takes {arity} argument(s), not {}",
                params.len()
            )));
        }
        self.program
            .functions
            .extend(body.map(|body| (text, Function { params, body })));
        Ok(())
    }

    fn evaluate(&self, expression: &Expr) -> Result<f64> {
        let context = Context::create();
        let module = codegen::module(&context, &self.program, expression)?;
        let main = self.jit.compile(module)?.get::<fn() -> f64>("main")?;
        // SAFETY: the code does arithmetic, uses its own stack slots, and calls the library.
        stack::catch(|| unsafe { main.call() })
    }
}
