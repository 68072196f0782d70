//! Rust statics that stand behind an `external global`.

use ir_front::layout::{Layout, Sizes};
use ir_model::hash::Map;
use ir_model::{GlobalId, GlobalKind, Module, Type};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::import::Import;
use crate::body::shown_at;
use crate::name::identifier;

/// A static, and what the IR expects of it.
pub struct Static {
    pub name: String,
    pub import: Import,
    /// None if the IR leaves it open, as `[0 x i8]` does.
    size: Option<u64>,
    align: u64,
}

/// The variables that a module only declares, by their names and by their Rust names.
pub fn declarations(module: &Module) -> Map<String, GlobalId> {
    let mut found = Map::default();
    for (id, global) in module.tables.globals.iter() {
        if let GlobalKind::Variable(variable) = &global.kind
            && variable.initializer.is_none()
            && let Some(Ok(name)) = global.name.text().map(str::from_utf8)
        {
            if let Some(respelled) = identifier(name, Span::call_site()) {
                found.entry(respelled.unraw().to_string()).or_insert(id);
            }
            found.insert(name.to_owned(), id);
        }
    }
    found
}

impl Static {
    /// Pairs a `use` with a declaration, or says why that cannot be.
    pub fn new(import: Import, id: GlobalId, module: &Module) -> Result<Self, String> {
        let global = &module.tables.globals[id];
        let name = String::from_utf8_lossy(global.name.text().unwrap_or_default()).into_owned();
        if global.symbol.thread_local.is_some() || global.symbol.address_space != 0 {
            return Err(
                "a Rust static is neither thread-local nor in another address space".into(),
            );
        }
        let (types, layout) = (&module.tables.types, Layout::of(&module.tables));
        let extent = Sizes::new(types, &layout).of(global.ty);
        if extent.is_none() && matches!(types[global.ty], Type::Array { .. } | Type::Vector { .. })
        {
            return Err(
                "its size is not known at compile time; declare an array of length 0".into(),
            );
        }
        let natural = extent.map(|extent| extent.align);
        Ok(Self {
            name,
            import,
            size: extent.map(|extent| extent.size).filter(|&size| size > 0),
            align: global.symbol.align.or(natural).unwrap_or(1),
        })
    }

    /// An expression for its address, which compiles only if its layout fits.
    pub fn address(&self, private: &TokenStream) -> TokenStream {
        let Self {
            name,
            import,
            size,
            align,
        } = self;
        let span = shown_at(
            import
                .name
                .as_ref()
                .map_or_else(Span::call_site, |name| name.span()),
        );
        let path = &import.path;
        let address = quote_spanned!(span=> &raw const #path);
        let check = |holds: TokenStream, problem: String| quote_spanned!(span=> const _: () = __ir::rust::core::assert!(#holds, "{}", #problem););
        let size = size.map(|size| {
            check(
                quote!(#private::layout_of(#address).0 == #size),
                format!("`@{name}` takes {size} bytes, but this static does not"),
            )
        });
        let align = check(
            quote!(#private::layout_of(#address).1 >= #align),
            format!(
                "`@{name}` is aligned to {align} bytes, but this static is not; give it a smaller `align`"
            ),
        );
        quote!({ use #private as __ir; #size #align (#address).expose_provenance() })
    }
}
