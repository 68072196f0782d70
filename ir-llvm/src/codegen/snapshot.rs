//! A copy of a module that can move to another context and thread.

use std::ffi::CString;
use std::sync::Arc;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

use super::generate::error_in;
use crate::llvm::ir::Unit;
use crate::{Error, ErrorKind};

/// A module as bitcode.
///
/// The triple travels beside the bitcode. If LLVM's reader saw it, it would replace an old layout
/// by the triple's current one, which can move the fields of a struct.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(super) name: String,
    triple: CString,
    bitcode: Arc<[u8]>,
}

impl Snapshot {
    /// Of a verified module, which is left as it was.
    pub(crate) fn of(module: &Module<'_>) -> Self {
        let (unit, triple) = (Unit::of(module), module.get_triple().as_str().to_owned());
        unit.set_triple(c"");
        let bitcode = module.write_bitcode_to_memory().as_slice().into();
        unit.set_triple(&triple);
        Self {
            name: module.get_name().to_string_lossy().into_owned(),
            triple,
            bitcode,
        }
    }

    /// Bytes that differ whenever the module does, apart from its name. Printed IR would not do: some
    /// strings in it are not escaped, and the C API cuts it off at a NUL.
    pub(crate) fn key(&self) -> Vec<u8> {
        [self.triple.as_bytes_with_nul(), &self.bitcode].concat()
    }

    pub(crate) fn restore<'ctx>(&self, context: &'ctx Context) -> Result<Module<'ctx>, Error> {
        let buffer = MemoryBuffer::create_from_memory_range_copy(&self.bitcode, &self.name);
        let module = Module::parse_bitcode_from_buffer(&buffer, context).map_err(|why| {
            let problem = format!("LLVM cannot copy it: {}", why.to_string_lossy());
            error_in(ErrorKind::Compile, &self.name, &problem)
        })?;
        Unit::of(&module).set_triple(&self.triple);
        Ok(module)
    }
}
