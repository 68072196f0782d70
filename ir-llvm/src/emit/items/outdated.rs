//! What LLVM rewrites when it reads a module, and what it must not be given to read.

use std::ffi::{CStr, CString};

use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use ir_model::attribute::{self, Property::BranchProtection};
use ir_model::intrinsic::{self, Property};
use ir_model::typing::Shape;
use ir_model::{AttributeKind, GlobalKind, Metadata, Tables};

use crate::llvm::ir::{Build, Ctx, Ty, Unit};

/// Whether LLVM survives reading a declaration of an `@llvm.…` name, and calls to it.
pub(super) fn is_safe_to_read(name: &CStr, id: u32, ty: Ty<'_>) -> bool {
    let base = name.to_bytes().strip_prefix(b"llvm.").unwrap_or_default();
    if !intrinsic::families(Property::UpgradedBlindly)
        .any(|start| base.starts_with(start.as_bytes()))
    {
        return true;
    }
    let signature: Vec<_> = [ty.result()].into_iter().chain(ty.params()).collect();
    let known = intrinsic::find(name.to_bytes());
    known.is_some_and(|known| known.admits(&ty.context(), &signature)) || is_current(name, id, ty)
}

/// The C API cannot match a signature, but LLVM 22 gives a new function its intrinsic's attributes
/// only if the type is right. An older LLVM is asked through its verifier.
fn is_current(name: &CStr, id: u32, ty: Ty<'_>) -> bool {
    if id == 0 || !Ctx::is_overloaded(id) {
        return id != 0 && ty.context().intrinsic_type(id) == ty;
    }
    let module = ty.context().inkwell().create_module("");
    if !cfg!(llvm_at_least = "22") {
        return verifier_accepts_type(&module, name, ty);
    }
    let function = Unit::of(&module).add_function(name, ty, None).as_function();
    function.is_some_and(|function| function.count_attributes(AttributeLoc::Function) > 0)
}

/// The verifier checks an intrinsic's type where it is called, and then its name. So if a wrong
/// suffix is the first complaint, the type is right.
fn verifier_accepts_type<'ctx>(module: &Module<'ctx>, name: &CStr, ty: Ty<'ctx>) -> bool {
    let (unit, context) = (Unit::of(module), ty.context());
    let misnamed = CString::new([name.to_bytes(), b".unmangled"].concat()).expect("it has no NUL");
    let intrinsic = unit.add_function(&misnamed, ty, None);
    let caller = unit.add_function(c"", context.void_type().function(&[], false), None);
    let argument = |ty: Ty<'ctx>| match ty.shape() {
        Shape::Metadata => context.metadata_value(context.node(&[])),
        // An argument that must be a constant may not be poison.
        Shape::Int(_) | Shape::Float(_) | Shape::Token => ty.zero(),
        _ => ty.poison(),
    };
    let arguments: Vec<_> = ty.params().into_iter().map(argument).collect();
    let builder = context.inkwell().create_builder();
    builder.position_at_end(context.append_block(caller).as_block());
    Build(&builder).call(ty, intrinsic, &arguments);
    builder.build_unreachable().is_ok()
        && (module.verify()).is_err_and(|why| why.to_string().contains("not mangled correctly"))
}

/// Whether LLVM's parser might upgrade target-specific annotations or attributes of the module.
pub(crate) fn has_old_conventions(tables: &Tables) -> bool {
    tables
        .named_metadata
        .iter()
        .any(|named| named.name == b"nvvm.annotations")
        || is_for_arm(tables)
            && keys(tables).any(|key| attribute::string_has(key, BranchProtection))
}

fn is_for_arm(tables: &Tables) -> bool {
    let families: [&[u8]; 3] = [b"arm", b"thumb", b"aarch64"];
    tables.triple.as_ref().is_some_and(|triple| {
        families
            .iter()
            .any(|family| triple.bytes.starts_with(family))
    })
}

/// The keys of functions' string attributes and of module flags.
fn keys(tables: &Tables) -> impl Iterator<Item = &[u8]> {
    let inline = tables
        .globals
        .iter()
        .filter_map(|(_, global)| match &global.kind {
            GlobalKind::Function(function) => Some(&function.attributes.function),
            _ => None,
        });
    let grouped = tables
        .groups
        .iter()
        .filter_map(|(_, group)| group.attributes.as_ref());
    let attributes =
        inline
            .chain(grouped)
            .flatten()
            .filter_map(|attribute| match &attribute.kind {
                AttributeKind::String(key, _) => Some(&key[..]),
                _ => None,
            });
    attributes.chain(
        tables
            .nodes
            .iter()
            .filter_map(|(_, node)| match &node.operands[..] {
                [_, Metadata::String(key), _] => Some(&key[..]),
                _ => None,
            }),
    )
}
