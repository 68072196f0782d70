//! The functions that have been defined or declared so far.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::ast::{Expr, Name};
use crate::error::{Place, Result};

#[derive(Default)]
pub struct Program {
    pub functions: HashMap<String, Function>,
    /// The source file, if its functions are to have debug info.
    pub debugged: Option<PathBuf>,
}

pub struct Function {
    /// Where it is defined or declared.
    pub place: Place,
    pub params: Vec<String>,
    pub body: Body,
}

pub enum Body {
    Defined(Expr),
    Library,
    /// An `extern` that the library lacks. A later `def` may supply it, as in mutual recursion.
    Missing,
}

impl Program {
    /// The function behind a call with this many arguments.
    pub fn callee(&self, name: &Name, arguments: usize) -> Result<&Function> {
        let Name { text, place } = name;
        let function = self
            .functions
            .get(text)
            .ok_or_else(|| place.error(format!("`{text}` is not defined")))?;
        match function.params.len() {
            params if params == arguments => Ok(function),
            params => Err(place.error(format!(
                "`{text}` takes {params} argument(s), but is given {arguments}"
            ))),
        }
    }
}
