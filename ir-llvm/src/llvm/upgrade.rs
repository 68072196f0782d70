//! Has LLVM bring a module up to date, which it does whenever it reads bitcode.

use inkwell::llvm_sys::core::*;
use inkwell::module::Module;

use super::bind::{Lower, bind};
use super::ir::{Attr, Ctx, Slot, Unit, Val};
use super::strip::Key;

/// Attributes that LLVM rewrites in bitcode but not in text, each with a name to travel under.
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
    if module
        .get_triple()
        .as_str()
        .to_bytes()
        .starts_with(b"amdgcn")
    {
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
    let unit = Unit::of(module);
    for function in unit
        .globals()
        .into_iter()
        .filter(|global| global.is_function())
    {
        let instructions = function.blocks().flat_map(Val::instructions);
        for holder in instructions
            .filter(|instruction| instruction.called().is_some())
            .chain([function])
        {
            for [from, to] in names {
                if let Some(value) = holder.string_attribute(from).map(Attr::string_value) {
                    holder
                        .add_attribute(Slot::Function, unit.context().string_attribute(to, value));
                    holder.retain_attributes(|key| key != Key::String(from));
                }
            }
        }
    }
}

impl<'ctx> Attr<'ctx> {
    /// Of a string attribute.
    fn string_value(self) -> &'ctx [u8] {
        let mut len = 0;
        // SAFETY: unless `len` is 0, LLVM gives that many bytes, which the context owns.
        unsafe {
            let start = LLVMGetStringAttributeValue(self.lower(), &mut len);
            if len == 0 {
                &[]
            } else {
                std::slice::from_raw_parts(start.cast(), len as usize)
            }
        }
    }
}

impl<'ctx> Val<'ctx> {
    /// Of a function or a call, as a whole.
    fn string_attribute(self, key: &[u8]) -> Option<Attr<'ctx>> {
        if self.is_function() {
            self.own_string(key)
        } else {
            self.call_string(key)
        }
    }

    bind! {
        fn own_string(self, key: &[u8]) -> Option<Attr<'ctx>> = LLVMGetStringAttributeAtIndex(self, Slot::Function, key, key.len());
        fn call_string(self, key: &[u8]) -> Option<Attr<'ctx>> = LLVMGetCallSiteStringAttribute(self, Slot::Function, key, key.len());
    }
}
