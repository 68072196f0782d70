//! The functions and variables that a plain inkwell module offers to `get` and `global`.

use std::alloc::Layout;
use std::cell::LazyCell;
use std::fmt;

use inkwell::module::{Linkage, Module};
use ir_model::hash::Map;
use ir_model::typing::Shape;
use ir_model::{FloatKind, attribute, convention};

use super::adapter::{Adapters, function_behind, slots};
use super::table;
use crate::codegen::{Backend, module_error, prelink};
use crate::llvm::ir::{Class, Ty, Unit, Val};
use crate::{Error, ErrorKind};

/// A module's exports, by name.
pub struct Exports(Map<String, Export>);

pub(crate) struct Export {
    /// The index of the entry that holds its address. For a thread-local, that of its initial value.
    pub(crate) address: usize,
    pub(crate) kind: Kind,
}

pub(crate) enum Kind {
    Function {
        /// Its type as the IR spells it, without any `...`, and the index of the entry that Rust calls.
        /// Or else why Rust cannot call it.
        call: Result<(String, usize), String>,
        /// If it needs a feature that this CPU lacks.
        unrunnable: Option<Error>,
    },
    Variable {
        size: u64,
        align: u32,
        is_thread_local: bool,
    },
}

impl Exports {
    /// Lists the exports, and gives the module its adapters and its table.
    pub(crate) fn fit(module: &Module<'_>, backend: &Backend) -> Result<Self, Error> {
        let unrunnable = prelink::unrunnable(module, backend);
        let (adapters, layout) = (
            Adapters::new(module, backend),
            LazyCell::new(|| backend.layout()),
        );
        let (mut exports, mut entries) = (Map::default(), Vec::new());
        let globals = Unit::of(module).globals().into_iter();
        for global in globals.filter(|&global| is_exported(global)) {
            let (name, ty, address) = (global.name_text(), global.value_type(), entries.len());
            entries.push(global);
            let kind = if let Shape::Function { .. } = ty.shape() {
                let call = why_uncallable(global).map_or(Ok(()), Err).map(|()| {
                    entries
                        .extend(Some(adapters.for_entry(global, &[])).filter(|&it| it != global));
                    let fixed = ty.result().function(&ty.params(), false);
                    (fixed.to_string(), entries.len() - 1)
                });
                let unrunnable = unrunnable.get(&global).map(|reason| {
                    let problem = format!("`@{name}` cannot run: {reason}");
                    module_error(ErrorKind::Unsupported, module, &problem)
                });
                Kind::Function { call, unrunnable }
            } else {
                let size = ty.fixed_size(&layout);
                let align = match global.class() {
                    _ if size.is_none() => 1,
                    Class::Variable => {
                        layout.get_preferred_alignment_of_global(&global.as_global())
                    }
                    _ => layout.get_abi_alignment(&ty),
                };
                let (size, is_thread_local) = (size.unwrap_or(0), global.is_thread_local());
                Kind::Variable {
                    size,
                    align,
                    is_thread_local,
                }
            };
            exports.insert(name, Export { address, kind });
        }
        table::add(module, &entries)?;
        Ok(Self(exports))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Export> {
        self.0.get(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// The indices of the entry to call for `name` and of the one with its address, if it has the type
    /// that IR spells `wanted` and Rust `rust`.
    ///
    /// # Errors
    /// If it is missing, has another type, or cannot be called.
    pub fn function(&self, name: &str, wanted: &str, rust: &str) -> Result<(usize, usize), Error> {
        let Some(Export {
            address,
            kind: Kind::Function { call, unrunnable },
        }) = self.0.get(name)
        else {
            return Err(missing("module", "function", name, "get"));
        };
        unrunnable.clone().map_or(Ok(()), Err)?;
        let problem = match call {
            Ok((ty, entry)) if ty == wanted => return Ok((*entry, *address)),
            Ok((ty, _)) => format!("it is `{ty}` in the IR, not `{wanted}`"),
            Err(why) => why.clone(),
        };
        let message = format!("`@{name}` cannot be called as `{rust}`: {problem}");
        Err(Error::new(ErrorKind::Signature, message))
    }

    /// The index of the entry with the address of `name`, if it fits the Rust type `rust`.
    ///
    /// # Errors
    /// If it is missing or thread-local, has another size, or is less aligned.
    pub fn variable(&self, name: &str, wanted: Layout, rust: &str) -> Result<usize, Error> {
        let Some(&Export {
            address,
            kind:
                Kind::Variable {
                    size,
                    align,
                    is_thread_local,
                },
        }) = self.0.get(name)
        else {
            return Err(missing("module", "variable", name, "global"));
        };
        let problem = if is_thread_local {
            "it is thread-local, so it has no one address".to_owned()
        } else if size != wanted.size() as u64 {
            format!("it takes {size} bytes, not {}", wanted.size())
        } else if (align as usize) < wanted.align() {
            format!("it is aligned to {align} bytes, not {}", wanted.align())
        } else {
            return Ok(address);
        };
        let message = format!("`@{name}` cannot be used as `{rust}`: {problem}");
        Err(Error::new(ErrorKind::Signature, message))
    }
}

/// The error of a `method` that finds no `item` of this name in a `place`.
pub(crate) fn missing(place: &str, item: &str, name: &str, method: &str) -> Error {
    let advice = match name.starts_with('@') {
        true => "takes the name without its `@`",
        false => "finds only definitions that are not `private` or `internal`",
    };
    let message = format!("the {place} exports no {item} `{name}`; `{method}` {advice}");
    Error::new(ErrorKind::Link, message)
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
        let name = convention::spell(number);
        return Some(format!("Rust cannot use its calling convention, `{name}`"));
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

pub(crate) fn is_exported(value: Val<'_>) -> bool {
    use Linkage::*;
    let global = value.as_global();
    let visible = match global.get_linkage() {
        Private | Internal | AvailableExternally | Appending => false,
        // The table cannot hold it. For a function, that is an error.
        _ if value.class() == Class::Variable && value.ty().shape() != Shape::Pointer(0) => false,
        // C++ has one for each inline function that it uses, and most vanish into their callers.
        LinkOnceAny | LinkOnceODR if value.is_function() => {
            !value.is_used() || global.get_comdat().is_none()
        }
        _ => !global.is_declaration(),
    };
    visible && str::from_utf8(&value.name()).is_ok_and(|name| !name.is_empty())
}
