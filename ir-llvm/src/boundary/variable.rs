//! Rust statics that stand behind an `external global`.

use inkwell::values::InstructionOpcode::{AtomicCmpXchg, AtomicRMW, GetElementPtr, Store};
use ir_model::hash::Set;

use super::adapter::host_symbol;
use crate::llvm::ir::{Class, Val};
use crate::{Error, ErrorKind};

/// Makes a variable's declaration refer to its static.
pub(super) fn bind(variable: Val<'_>, is_read_only: bool) -> Result<(), Error> {
    let name = variable.name_text();
    if !is_read_only {
        // Rust may change it, whatever the IR says.
        variable.as_global().set_constant(false);
    } else if is_written(variable) {
        let message = format!(
            "the IR writes to `@{name}`, but the static behind it is immutable; use an atomic type or a `static mut`"
        );
        return Err(Error::new(ErrorKind::Link, message));
    }
    variable.set_name(host_symbol(&name).as_bytes());
    Ok(())
}

/// Whether an instruction writes to the variable, or to an offset from it.
fn is_written(variable: Val<'_>) -> bool {
    let (mut pending, mut seen) = (vec![variable], Set::default());
    while let Some(pointer) = pending.pop() {
        for user in pointer.users() {
            let destination = match user.class() {
                Class::Instruction(GetElementPtr) | Class::Expression(GetElementPtr) => {
                    pending.extend(seen.insert(user).then_some(user));
                    continue;
                }
                Class::Instruction(Store) => 1,
                Class::Instruction(AtomicRMW | AtomicCmpXchg) => 0,
                _ if user.called().is_some_and(fills_memory) => 0,
                _ => continue,
            };
            if user.operand(destination) == Some(pointer) {
                return true;
            }
        }
    }
    false
}

fn fills_memory(callee: Val<'_>) -> bool {
    let name = callee.name_text();
    let mut parts = name.split('.');
    parts.next() == Some("llvm") && matches!(parts.next(), Some("memcpy" | "memmove" | "memset"))
}

/// Whether an address is in a read-only segment of the program. Stable Rust cannot ask whether a
/// static is mutable, but rustc puts those that are not in such a segment.
#[cfg(target_os = "linux")]
pub(crate) fn is_read_only(mut address: usize) -> bool {
    use std::ffi::{c_int, c_void};

    unsafe extern "C" fn visit(
        object: *mut libc::dl_phdr_info,
        _: usize,
        address: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a live object, and passes our argument through.
        let (object, address) = unsafe { (&*object, *address.cast::<usize>()) };
        // SAFETY: the object has this many program headers.
        let segments =
            unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        let offset = address.wrapping_sub(object.dlpi_addr as usize);
        let found = segments.iter().any(|segment| {
            let is_protected = segment.p_type == libc::PT_GNU_RELRO
                || segment.p_type == libc::PT_LOAD && segment.p_flags & libc::PF_W == 0;
            is_protected && offset.wrapping_sub(segment.p_vaddr as usize) < segment.p_memsz as usize
        });
        found.into()
    }
    // SAFETY: `visit` takes the argument as what it is, and only during this call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut address).cast()) != 0 }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn is_read_only(_: usize) -> bool {
    false
}
