//! Runs items, one after another.

use std::path::Path;
use std::sync::Arc;

use crate::ast::{Expr, Item, Name, Prototype};
use crate::compiler::Compiler;
use crate::error::Result;
use crate::lexer::Lexer;
use crate::parser::{Operators, parse_item};
use crate::program::{Body, Function};
use crate::{codegen, library};

pub struct Session {
    compiler: Arc<Compiler>,
    operators: Operators,
}

impl Session {
    /// `debugged` is the source file, if gdb is to see its functions.
    pub fn new(debugged: Option<&Path>) -> Result<Self> {
        Ok(Self {
            compiler: Compiler::new(debugged)?,
            operators: Operators::new(),
        })
    }

    /// Runs the next item, and gives its value if it is an expression. A mistake changes nothing.
    pub fn run_item(&mut self, lexer: &mut Lexer) -> Result<Option<f64>> {
        let operator = match parse_item(lexer, &self.operators)? {
            Item::Expression(expression) => return self.compiler.evaluate(&expression).map(Some),
            Item::Definition(
                Prototype {
                    name,
                    params,
                    operator,
                },
                body,
            ) => {
                self.define(&name, params, body)?;
                self.compiler.invalidate(&name.text)?;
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
        let mut program = self.compiler.program();
        // The body may call the function, so it is entered before it is checked.
        let function = Function {
            place: name.place,
            params,
            body: Body::Defined(body),
        };
        let previous = program.functions.insert(name.text.clone(), function);
        codegen::check(&program, name).inspect_err(|_| {
            program.functions.remove(&name.text);
            program
                .functions
                .extend(previous.map(|function| (name.text.clone(), function)));
        })
    }

    fn declare(&mut self, Name { text, place }: Name, params: Vec<String>) -> Result<()> {
        let mut program = self.compiler.program();
        let (arity, body) = match (program.functions.get(&text), library::arity(&text)) {
            (
                Some(Function {
                    params,
                    body: Body::Defined(_),
                    ..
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
        program.functions.extend(body.map(|body| {
            (
                text,
                Function {
                    place,
                    params,
                    body,
                },
            )
        }));
        Ok(())
    }
}
