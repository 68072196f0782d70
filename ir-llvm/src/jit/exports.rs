//! The functions that a plain inkwell module offers to `get`.

use std::collections::BTreeMap;
use std::iter;

use inkwell::module::{Linkage, Module};
use ir_model::typing;

use super::adapter::entry;
use super::host::Host;
use super::lower::unrunnable;
use super::shape::{Shape, signature};
use crate::codegen::module_error;
use crate::llvm::ir::{Unit, Val};
use crate::{Error, ErrorKind};

pub(super) struct Exports(BTreeMap<String, Export>);

enum Export {
    /// The result and the parameters, and the index of the entry to call.
    Callable(Vec<Shape>, usize),
    /// Why it is not.
    Uncallable(String),
    /// It needs a feature that this CPU lacks.
    Unrunnable(Error),
}

impl Exports {
    /// Adds adapters to the module where they are needed, and lists the entries to compile.
    pub(super) fn of(module: &Module<'_>, host: &Host) -> (Self, Vec<String>) {
        let unrunnable = unrunnable(module, host);
        let (mut exports, mut entries) = (BTreeMap::new(), Vec::new());
        for global in Unit::of(module)
            .globals()
            .into_iter()
            .filter(|&global| is_exported(global))
        {
            let typing::Shape::Function { variadic, .. } = global.value_type().shape() else {
                continue;
            };
            if let Some(reason) = unrunnable.get(&global) {
                let name = global.name_text();
                let problem = format!("`@{name}` cannot run: {reason}");
                let error = module_error(ErrorKind::Unsupported, module, &problem);
                exports.insert(name, Export::Unrunnable(error));
                continue;
            }
            let export = match entry(global, variadic) {
                Ok((shapes, entry)) => {
                    entries.push(entry.name_text());
                    Export::Callable(shapes, entries.len() - 1)
                }
                Err(why) => {
                    // It is compiled all the same, so that its faults are reported.
                    entries.push(global.name_text());
                    Export::Uncallable(why)
                }
            };
            exports.insert(global.name_text(), export);
        }
        (Self(exports), entries)
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// The index of the entry for `name`, if it has this type, which Rust spells `rust`.
    pub(super) fn find(
        &self,
        name: &str,
        result: Shape,
        parameters: &[Shape],
        rust: &str,
    ) -> Result<usize, Error> {
        let wanted: Vec<_> = iter::once(result)
            .chain(parameters.iter().copied())
            .collect();
        let problem = match self.0.get(name) {
            Some(Export::Callable(shapes, entry)) if *shapes == wanted => return Ok(*entry),
            Some(Export::Callable(shapes, _)) => {
                format!(
                    "it is `{}` in the IR, not `{}`",
                    signature(shapes),
                    signature(&wanted)
                )
            }
            Some(Export::Uncallable(why)) => why.clone(),
            Some(Export::Unrunnable(error)) => return Err(error.clone()),
            None => {
                let message = format!(
                    "the module exports no function `{name}`; `get` finds those that it defines and that are not `private` or `internal`"
                );
                return Err(Error::new(ErrorKind::Link, message));
            }
        };
        Err(Error::new(
            ErrorKind::Signature,
            format!("`@{name}` cannot be called as `{rust}`: {problem}"),
        ))
    }
}

fn is_exported(value: Val<'_>) -> bool {
    use Linkage::*;
    let global = value.as_global();
    let visible = match global.get_linkage() {
        Private | Internal | AvailableExternally => false,
        // C++ has one for each inline function that it uses, and most vanish into their callers.
        LinkOnceAny | LinkOnceODR if value.is_function() => {
            !value.is_used() || global.get_comdat().is_none()
        }
        _ => !global.is_declaration(),
    };
    visible && str::from_utf8(&value.name()).is_ok_and(|name| !name.is_empty())
}
