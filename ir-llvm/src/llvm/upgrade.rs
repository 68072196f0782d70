//! Has LLVM bring a module up to date, which it does whenever it reads bitcode.

use inkwell::module::Module;

use super::ir::{Ctx, Key, Slot, Unit};

/// Attributes that LLVM rewrites in bitcode but not in text, each with a name that hides it.
const KEPT: [[&[u8]; 2]; 8] = [
    [b"no-frame-pointer-elim", b"ir.kept.0"],
    [b"no-frame-pointer-elim-non-leaf", b"ir.kept.1"],
    [b"null-pointer-is-valid", b"ir.kept.2"],
    [b"implicit-section-name", b"ir.kept.3"],
    [b"amdgpu-unsafe-fp-atomics", b"ir.kept.4"],
    [b"denormal-fp-math", b"ir.kept.5"],
    [b"denormal-fp-math-f32", b"ir.kept.6"],
    [b"nooutline", b"ir.kept.7"],
];

/// A copy of a module in `context`, with old intrinsics upgraded and all of them mangled.
pub(crate) fn upgrade<'ctx>(
    module: Module<'_>,
    context: Ctx<'ctx>,
) -> Result<Module<'ctx>, String> {
    rename_attributes(&module, KEPT);
    let layout = module.get_data_layout().as_str().to_owned();
    // The reader can turn an old layout of AMD's GPUs into one that it then refuses.
    let triple = module.get_triple();
    if triple.as_str().to_bytes().starts_with(b"amdgcn") {
        Unit::of(&module).set_layout(c"");
    }
    let copy =
        Module::parse_bitcode_from_buffer(&module.write_bitcode_to_memory(), context.inkwell());
    let copy = copy.map_err(|error| error.to_string())?;
    rename_attributes(&copy, KEPT.map(|[own, other]| [other, own]));
    // Reading bitcode also renames the module and modernises its layout.
    copy.set_name(&module.get_name().to_string_lossy());
    Unit::of(&copy).set_layout(&layout);
    Ok(Unit::renew(copy))
}

fn rename_attributes(module: &Module<'_>, names: [[&[u8]; 2]; KEPT.len()]) {
    let (unit, slot) = (Unit::of(module), Slot::Function);
    let calls = unit.instructions().filter(|value| value.is_call());
    for holder in unit.functions().chain(calls) {
        for attribute in holder.attributes_at(slot) {
            let key = attribute.key();
            if let Some([_, to]) = names.iter().find(|[from, _]| key == Key::String(from)) {
                let value = attribute.string_value();
                holder.add_attribute(slot, unit.context().string_attribute(to, value));
                holder.remove_attribute(slot, key);
            }
        }
    }
}
