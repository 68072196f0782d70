//! What only LLVM's readers can make. Each function has LLVM read a line or two in a scratch
//! module, and takes the result out; no user's function body ever comes here as text.

use std::ffi::CString;
use std::fmt::Write;
use std::ptr::null_mut;

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::core::LLVMDisposeMessage;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::values::AnyValue;

use super::{Attr, Ctx, Meta, Ty, Unit, Val};
use crate::llvm::bind::{Lift, Lower};

/// An attribute whose encoding is private to LLVM, of a function or else of a parameter.
pub(crate) fn attribute<'ctx>(context: Ctx<'ctx>, text: &str, of_function: bool) -> Result<Attr<'ctx>, String> {
    let (declaration, place) = match of_function {
        true => (format!("declare void @f() {text}"), AttributeLoc::Function),
        false => (format!("declare void @f(ptr {text})"), AttributeLoc::Param(0)),
    };
    let module = parse(context, &declaration)?;
    let attributes = module.get_first_function().map(|function| function.attributes(place)).unwrap_or_default();
    attributes.first().map(|attribute| Lift::lift(attribute.as_mut_ptr())).ok_or_else(|| "it means nothing".into())
}

/// Has an LLVM that is older than the checker's read a layout, which it would abort on if it were set.
pub(crate) fn check_layout(context: Ctx<'_>, layout: &[u8]) -> Result<(), String> {
    if cfg!(not(feature = "llvm22-1")) {
        parse(context, &format!("target datalayout = \"{}\"", layout.escape_ascii()))?;
    }
    Ok(())
}

/// `distinct !{}`
pub(crate) fn empty_distinct_node(context: Ctx<'_>) -> Result<Meta<'_>, String> {
    let module = parse(context, "!n = !{!0} !0 = distinct !{}")?;
    Ok(Val::of(&module.get_global_metadata("n")[0]).as_metadata())
}

/// A constant of type `ty`. In `text`, `?0` stands for the first of `types` and `@0` for the first
/// of `pointers`, which are constants.
pub(crate) fn constant<'ctx>(
    ty: Ty<'ctx>,
    text: &str,
    types: &[Ty<'ctx>],
    pointers: &[Val<'ctx>],
) -> Result<Val<'ctx>, String> {
    let mut source = String::new();
    for (index, pointer) in pointers.iter().enumerate() {
        let space = pointer.ty().to_string().replace("ptr", "");
        // A function can stand wherever a global can.
        write!(source, "declare void @p{index}() {space} ").expect("a string takes any text");
    }
    write!(source, "@result = global ?{} {}", types.len(), text.replace('@', "@p")).expect("a string takes any text");

    let module = with_types(&source, &[types, &[ty]].concat())?;
    let find = |name: String| Unit::of(&module).find(&CString::new(name).expect("a name of ours has no NUL"));
    for (index, &pointer) in pointers.iter().enumerate() {
        if let Some(stand_in) = find(format!("p{index}")) {
            stand_in.replace_uses(pointer);
        }
    }
    let constant = find("result".into()).and_then(|result| result.operand(0));
    constant.filter(|constant| constant.ty() == ty).ok_or_else(|| MISMATCH.into())
}

/// An instruction to copy, whose operands are all constants.
pub(crate) struct Template<'ctx> {
    instruction: Val<'ctx>,
    _owner: Module<'ctx>,
}

impl<'ctx> Template<'ctx> {
    /// In `text`, `?0` stands for the first of `types`.
    pub(crate) fn new(text: &str, types: &[Ty<'ctx>], result: Ty<'ctx>) -> Result<Self, String> {
        let module = with_types(&format!("define void @template() {{ {text} ret void }}"), types)?;
        let instruction = Unit::of(&module).find(c"template").and_then(Val::entry_block).and_then(Val::first_instruction);
        let instruction = instruction.filter(|instruction| instruction.ty() == result).ok_or(MISMATCH)?;
        Ok(Self { instruction, _owner: module })
    }

    /// A detached copy with these operands.
    pub(crate) fn instantiate(&self, operands: &[Val<'ctx>]) -> Val<'ctx> {
        let copy = self.instruction.duplicate();
        for (index, &operand) in operands.iter().enumerate() {
            copy.set_operand(index, operand);
        }
        copy
    }
}

const MISMATCH: &str = "LLVM cannot tell two of its unnamed structs apart; name them";

/// Reads a module in which `?0` stands for the first of `types`, of which there are one to ten.
///
/// The parser makes its own copy of each named struct. Linking its result into a module that uses
/// the real ones maps them back.
fn with_types<'ctx>(text: &str, types: &[Ty<'ctx>]) -> Result<Module<'ctx>, String> {
    let context = types[0].context();
    let module = context.inkwell().create_module("");
    let mut text = text.to_owned();
    for (index, ty) in types.iter().enumerate() {
        let user = Unit::of(&module).add_function(c"uses", ty.function(&[], false), None);
        let line = user.print_to_string().to_string_lossy().into_owned();
        let spelled = line.rsplit_once(" @uses").map_or("", |(head, _)| head.trim_start().trim_start_matches("declare "));
        text = text.replace(&format!("?{index}"), &spelled.replace('?', "\\3F"));
    }
    if !text.contains('%') {
        return parse(context, &text);
    }

    let parsed = parse(context, &format!("{}\n{text}", module.print_to_string().to_string_lossy()))?;
    // SAFETY: both are live and share a context, and the linker frees the second. They clash on
    // no name, so it reports nothing. inkwell's call would spoil the context's diagnostic handler.
    unsafe { LLVMLinkModules2(module.as_mut_ptr(), std::mem::ManuallyDrop::new(parsed).as_mut_ptr()) };
    Ok(module)
}

/// inkwell's `create_module_from_ir` leaks the buffer on LLVM 22.
fn parse<'ctx>(context: Ctx<'ctx>, text: &str) -> Result<Module<'ctx>, String> {
    let buffer = std::mem::ManuallyDrop::new(MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), ""));
    let (mut module, mut message) = (null_mut(), null_mut());
    // SAFETY: the parser frees the buffer, and gives either a module or a message that we then own.
    unsafe {
        #[allow(deprecated)]
        let parse = inkwell::llvm_sys::ir_reader::LLVMParseIRInContext;
        if parse(context.lower(), buffer.as_mut_ptr(), &mut module, &mut message) == 0 {
            return Ok(Module::new(module));
        }
        let report = std::ffi::CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        let reason = report.lines().next().and_then(|line| line.split_once("error: "));
        Err(reason.map_or(&*report, |(_, reason)| reason).to_owned())
    }
}

/// A copy of a module in `context`, with old intrinsics upgraded and all of them mangled: LLVM does
/// both whenever it reads bitcode.
pub(crate) fn upgrade<'ctx>(module: &Module<'_>, context: Ctx<'ctx>) -> Result<Module<'ctx>, String> {
    Module::parse_bitcode_from_buffer(&module.write_bitcode_to_memory(), context.inkwell()).map_err(|error| error.to_string())
}
