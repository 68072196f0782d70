//! The functions that a plain inkwell module offers to `get`.

use std::collections::BTreeMap;
use std::fmt;

use inkwell::module::{Linkage, Module};
use ir_model::typing::Shape;
use ir_model::{FloatKind, attribute, convention};

use super::adapter::{Adapters, function_behind, slots};
use super::table;
use crate::codegen::{Backend, module_error, prelink};
use crate::llvm::ir::{Ty, Unit, Val};
use crate::{Error, ErrorKind};

/// A module's exported functions, by name.
pub struct Exports(BTreeMap<String, Export>);

enum Export {
    /// Its type as the IR spells it, without any `...`, and the index of its entry.
    Callable(String, usize),
    /// Why Rust cannot call it.
    Uncallable(String),
    /// It needs a feature that this CPU lacks.
    Unrunnable(Error),
}

impl Exports {
    /// Lists the exports, and gives the module its adapters and its table.
    pub(crate) fn fit(module: &Module<'_>, backend: &Backend) -> Result<Self, Error> {
        let unrunnable = prelink::unrunnable(module, backend);
        let adapters = Adapters::new(module, backend);
        let (mut exports, mut entries) = (BTreeMap::new(), Vec::new());
        for global in Unit::of(module).globals() {
            if !is_exported(global)
                || !matches!(global.value_type().shape(), Shape::Function { .. })
            {
                continue;
            }
            let name = global.name_text();
            let export = if let Some(reason) = unrunnable.get(&global) {
                let problem = format!("`@{name}` cannot run: {reason}");
                Export::Unrunnable(module_error(ErrorKind::Unsupported, module, &problem))
            } else if let Some(why) = why_uncallable(global) {
                // It is compiled all the same, so that its mistakes are reported.
                entries.push(global);
                Export::Uncallable(why)
            } else {
                entries.push(adapters.for_entry(global, &[]));
                let ty = global.value_type();
                let fixed = ty.result().function(&ty.params(), false);
                Export::Callable(fixed.to_string(), entries.len() - 1)
            };
            exports.insert(name, export);
        }
        table::add(module, &entries)?;
        Ok(Self(exports))
    }

    /// The index of the entry for `name`, if it has the type that IR spells `wanted` and Rust `rust`.
    ///
    /// # Errors
    /// If it is missing, has another type, or cannot be called.
    pub fn find(&self, name: &str, wanted: &str, rust: &str) -> Result<usize, Error> {
        let problem = match self.0.get(name) {
            Some(Export::Callable(ty, entry)) if ty == wanted => return Ok(*entry),
            Some(Export::Callable(ty, _)) => format!("it is `{ty}` in the IR, not `{wanted}`"),
            Some(Export::Uncallable(why)) => why.clone(),
            Some(Export::Unrunnable(error)) => return Err(error.clone()),
            None => {
                let message = format!(
                    "the module exports no function `{name}`; `get` finds those that it defines and that are not `private` or `internal`"
                );
                return Err(Error::new(ErrorKind::Link, message));
            }
        };
        let message = format!("`@{name}` cannot be called as `{rust}`: {problem}");
        Err(Error::new(ErrorKind::Signature, message))
    }
}

impl fmt::Debug for Exports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}

fn why_uncallable(callee: Val<'_>) -> Option<String> {
    let ty = callee.value_type();
    if !ty.parts().into_iter().all(is_scalar) {
        return Some(format!(
            "it is `{ty}` in the IR, and `get` passes only scalars and pointers"
        ));
    }
    let function = function_behind(callee)?;
    let number = function.function_convention();
    if convention::has(number, convention::Property::NotFromRust) {
        return Some(format!(
            "Rust cannot use its calling convention, `cc {number}`"
        ));
    }
    let is_present =
        |name: &&str| slots(ty).any(|(slot, _)| function.named_attribute(slot, name).is_some());
    let attribute = attribute::with(attribute::Property::NotFromRust).find(is_present)?;
    Some(format!("Rust cannot pass its `{attribute}` parameter"))
}

fn is_scalar(ty: Ty<'_>) -> bool {
    matches!(
        ty.shape(),
        Shape::Void
            | Shape::Int(1 | 8 | 16 | 32 | 64 | 128)
            | Shape::Float(FloatKind::Float | FloatKind::Double)
            | Shape::Pointer(0)
    )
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
