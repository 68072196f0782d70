//! What only LLVM's readers can make. Each function has LLVM read a line or two in a scratch
//! module, and takes the result out; no user's function body ever comes here as text.

use std::ptr::null_mut;

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::core::LLVMDisposeMessage;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::values::AnyValue;
use ir_model::Quoted;
use ir_model::typing::Shape;

use super::{Attr, Ctx, Meta, Owner, Ty, Unit, Val};
use crate::llvm::bind::{Lift, Lower};

/// An attribute whose encoding is private to LLVM, of a function or else of a parameter.
pub(crate) fn attribute<'ctx>(
    context: Ctx<'ctx>,
    text: &str,
    of_function: bool,
) -> Result<Attr<'ctx>, String> {
    let (declaration, place) = if of_function {
        (format!("declare void @f() {text}"), AttributeLoc::Function)
    } else {
        (
            format!("declare void @f(ptr {text})"),
            AttributeLoc::Param(0),
        )
    };
    let module = parse(context, &declaration)?;
    let attributes = module
        .get_first_function()
        .map(|function| function.attributes(place))
        .unwrap_or_default();
    attributes
        .first()
        .map(|attribute| Lift::lift(attribute.as_mut_ptr()))
        .ok_or_else(|| "it means nothing".into())
}

/// Has an LLVM that is older than the checker's read a layout, which it would abort on if it were set.
pub(crate) fn check_layout(context: Ctx<'_>, layout: &[u8]) -> Result<(), String> {
    if cfg!(not(llvm_at_least = "22")) {
        parse(context, &format!("target datalayout = {}", Quoted(layout)))?;
    }
    Ok(())
}

/// `distinct !{}`
pub(crate) fn empty_distinct_node(context: Ctx<'_>) -> Result<Meta<'_>, String> {
    let module = parse(context, "!n = !{!0} !0 = distinct !{}")?;
    Ok(Val::of(&module.get_global_metadata("n")[0]).as_metadata())
}

/// A constant of type `ty` that is made from `operands`, which are constants. `spell` gets a way to
/// write each, and gives the text, in which `?0` stands for the first of `types`.
pub(crate) fn constant<'ctx>(
    ty: Ty<'ctx>,
    types: &[Ty<'ctx>],
    operands: &[Val<'ctx>],
    spell: impl FnOnce(&[String]) -> String,
) -> Result<Val<'ctx>, String> {
    let mut source = String::new();
    let spelled = operands.iter().enumerate().map(|(index, &operand)| {
        literal(operand).map_or_else(|| stand_in(operand.ty(), index, &mut source), Ok)
    });
    let text = spell(&spelled.collect::<Result<Vec<_>, _>>()?);
    source += &format!("@result = global ?{} {text}", types.len());

    let module = with_types(
        &source,
        &[types, &[ty]].concat(),
        *types.first().unwrap_or(&ty),
    )?;
    let initializer = |name: &str| Val::of(&module.get_global(name)?).operand(0);
    for (index, &operand) in operands.iter().enumerate() {
        if let Some(stand_in) = initializer(&format!("operand{index}")) {
            stand_in.replace_uses(operand);
        }
    }
    initializer("result").ok_or_else(|| UNREAD.into())
}

/// The text of a number, a pointer or a vector that mentions no global.
fn literal(constant: Val<'_>) -> Option<String> {
    let printed = matches!(constant.owner(), Owner::Context)
        .then(|| constant.print_to_string().to_string())?;
    let text = printed.strip_prefix(&constant.ty().to_string())?;
    (!text.contains('@')).then(|| text.to_owned())
}

/// A constant that LLVM cannot fold, which is also the value of `@operand{index}` in `source`.
fn stand_in(ty: Ty<'_>, index: usize, source: &mut String) -> Result<String, String> {
    let (space, text) = match ty.shape() {
        Shape::Pointer(space) => (space, format!("@f{index}")),
        Shape::Int(_) => (0, format!("ptrtoint (ptr @f{index} to {ty})")),
        _ => return Err("an operand is a vector of addresses".into()),
    };
    // A function can stand wherever a global can.
    *source += &format!(
        "declare void @f{index}() addrspace({space}) @operand{index} = global {ty} {text} "
    );
    Ok(text)
}

/// An instruction to copy, whose operands are all constants.
pub(crate) struct Template<'ctx> {
    instruction: Val<'ctx>,
    _owner: Module<'ctx>,
}

impl<'ctx> Template<'ctx> {
    /// In `text`, `?0` stands for the first of `types`.
    pub(crate) fn new(text: &str, types: &[Ty<'ctx>], result: Ty<'ctx>) -> Result<Self, String> {
        // Operands bring their own types, so an instruction keeps only what it gives or allocates.
        let exact = if text.starts_with("alloca") {
            types[0]
        } else {
            result
        };
        let module = with_types(
            &format!("define void @template() {{ {text} ret void }}"),
            types,
            exact,
        )?;
        let instruction = Unit::of(&module)
            .find(c"template")
            .and_then(Val::entry_block)
            .and_then(Val::first_instruction);
        let instruction = instruction.ok_or(UNREAD)?;
        Ok(Self {
            instruction,
            _owner: module,
        })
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

const UNREAD: &str = "LLVM read something else";

/// Reads a module in which `?0` stands for the first of `types`, of which there are at most nine.
///
/// The parser makes its own copy of each named struct. Linking its result into a module that uses
/// the real ones maps each back to the first that has its fields, so only `exact` is sure to be right.
fn with_types<'ctx>(
    text: &str,
    types: &[Ty<'ctx>],
    exact: Ty<'ctx>,
) -> Result<Module<'ctx>, String> {
    let context = exact.context();
    let module = context.inkwell().create_module("");
    // Only within a module does LLVM number the structs that have no name.
    let spell = |ty: Ty<'ctx>| {
        let user = Unit::of(&module).add_function(c"uses", ty.function(&[], false), None);
        let line = user.print_to_string().to_string();
        let (head, _) = line.rsplit_once(" @uses").unwrap_or_default();
        head.trim_start()
            .trim_start_matches("declare ")
            .replace('?', "\\3F")
    };
    let mut text = format!("{text} define {} @exact() {{ unreachable }}", spell(exact));
    for (index, &ty) in types.iter().enumerate() {
        text = text.replace(&format!("?{index}"), &spell(ty));
    }
    if !text.contains('%') {
        return parse(context, &text);
    }

    let parsed = parse(
        context,
        &format!("{}\n{text}", module.print_to_string().to_string()),
    )?;
    // They clash on no name, so this reports nothing. The result is checked below.
    crate::llvm::target::link(&module, parsed);
    match Unit::of(&module).find(c"exact") {
        Some(function) if function.value_type().result() == exact => Ok(module),
        _ => Err(format!(
            "`{exact}` holds two structs that have the same fields"
        )),
    }
}

/// inkwell's `create_module_from_ir` leaks the buffer on LLVM 22.
fn parse<'ctx>(context: Ctx<'ctx>, text: &str) -> Result<Module<'ctx>, String> {
    let buffer = std::mem::ManuallyDrop::new(MemoryBuffer::create_from_memory_range_copy(
        text.as_bytes(),
        "",
    ));
    let (mut module, mut message) = (null_mut(), null_mut());
    // SAFETY: the parser frees the buffer, and gives either a module or a message that we then own.
    unsafe {
        #[allow(deprecated)]
        let parse = inkwell::llvm_sys::ir_reader::LLVMParseIRInContext;
        if parse(
            context.lower(),
            buffer.as_mut_ptr(),
            &mut module,
            &mut message,
        ) == 0
        {
            return Ok(Module::new(module));
        }
        let report = std::ffi::CStr::from_ptr(message)
            .to_string_lossy()
            .into_owned();
        LLVMDisposeMessage(message);
        let reason = report
            .lines()
            .next()
            .and_then(|line| line.split_once("error: "));
        Err(reason.map_or(&*report, |(_, reason)| reason).to_owned())
    }
}
