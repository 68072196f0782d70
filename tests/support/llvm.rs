//! LLVM's own parser.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::memory_buffer::MemoryBuffer;
use ir_runtime::inkwell::module::Module;

/// LLVM's parse of a text, as a module called `name`, or else its complaint.
pub fn try_parse<'ctx>(
    context: &'ctx Context,
    name: &str,
    text: &[u8],
) -> Result<Module<'ctx>, String> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(text, name);
    context
        .create_module_from_ir(buffer)
        .map_err(|error| error.to_string_lossy().into_owned())
}

/// LLVM's parse of valid text, as a module called `name`.
pub fn parse<'ctx>(context: &'ctx Context, name: &str, text: &[u8]) -> Module<'ctx> {
    try_parse(context, name, text).unwrap_or_else(|error| panic!("{error}"))
}

/// LLVM's parse of valid text, as a module called `sample`.
pub fn sample(context: &Context, text: impl AsRef<[u8]>) -> Module<'_> {
    parse(context, "sample", text.as_ref())
}
