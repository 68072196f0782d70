//! The allowed function headers and variables, and what nothing in the module may do.

use crate::layout::{Layout, Sizes};
use crate::model::*;
use crate::safety::program::{MAX_ALIGN, MAX_VARIABLE, Program, attribute_name, is_final};
use crate::source::Span;

/// C's, `fastcc` and `coldcc`.
const CONVENTIONS: &[u32] = &[0, 8, 9];

/// Attributes that are part of what code means, so that `compile` cannot strip them as it does the rest.
#[rustfmt::skip]
pub const BINDING: &[&str] = &[
    "byref", "byval", "elementtype", "inalloca", "inreg", "interrupt", "naked", "nest", "no_caller_saved_registers",
    "preallocated", "presplitcoroutine", "returns_twice", "sret", "strictfp", "swiftasync", "swifterror", "swiftself",
];

/// Module flags and named metadata that leave generated code correct whatever they say.
#[rustfmt::skip]
const NOTES: &[&str] = &[
    "Debug Info Version", "Dwarf Version", "EnableSplitLTOUnit", "PIC Level", "PIE Level", "RtLibUseGOT", "SDK Version",
    "ThinLTO", "cf-protection-branch", "cf-protection-return", "debug-info-assignment-tracking", "frame-pointer",
    "llvm.commandline", "llvm.dbg.cu", "llvm.errno.tbaa", "llvm.ident", "uwtable", "wchar_size",
];

type Obstacles = Vec<(Span, String)>;

/// What is wrong with the header of a function.
pub(in crate::safety) fn function_obstacles(program: &Program, id: GlobalId) -> Obstacles {
    let global = &program.tables.globals[id];
    let (
        Some(function),
        Type::Function {
            result,
            params,
            variadic,
        },
    ) = (program.function(id), &program.tables.types[global.ty])
    else {
        return vec![(global.span, "this is not a function".into())];
    };
    let is_ordinary = |&ty: &TypeId| ty == TypeId::VOID || program.measures.fits_a_value(ty);
    let has_data = function.prefix.is_some() || function.prologue.is_some();
    let problems = [
        (
            proved_name(global).is_none(),
            "a function without a printable name",
        ),
        (
            !is_final(global.symbol.linkage),
            "linkage that lets another definition in",
        ),
        (
            !CONVENTIONS.contains(&function.convention),
            "this calling convention",
        ),
        (*variadic, "variable arguments"),
        (
            !params.iter().chain([result]).all(is_ordinary),
            "the types in this signature",
        ),
        (global.symbol.address_space != 0, "address spaces"),
        (
            global.symbol.align > Some(MAX_ALIGN),
            "alignments over 4096",
        ),
        (has_data, "prefix or prologue data"),
        (function.collector.is_some(), "garbage collectors"),
        (function.personality.is_some(), "exception handling"),
    ];
    let problems = problems.into_iter().filter(|(applies, _)| *applies);
    let problems =
        problems.map(|(_, what)| (global.span, format!("the proof does not cover {what}")));
    problems
        .chain(binding_attribute(program, &function.attributes))
        .collect()
}

/// The name by which `compile` finds a function to strip it.
pub(in crate::safety) fn proved_name(global: &Global) -> Option<&str> {
    let name = str::from_utf8(global.name.text()?).ok()?;
    (!name.is_empty() && !name.contains(char::is_control)).then_some(name)
}

pub(super) fn binding_attribute<'a>(
    program: &Program<'a>,
    attributes: &'a Attributes,
) -> Option<(Span, String)> {
    let lists = attributes
        .params
        .iter()
        .chain([&attributes.result, &attributes.function]);
    lists
        .flat_map(|list| program.attributes(list))
        .find_map(|attribute| {
            let name = BINDING
                .iter()
                .find(|name| name.as_bytes() == attribute_name(attribute))?;
            Some((attribute.span, format!("the proof does not cover `{name}`")))
        })
}

/// Why proved code may not have a global's address.
pub(super) fn flaw(program: &Program, id: GlobalId) -> Option<&'static str> {
    let global = &program.tables.globals[id];
    let GlobalKind::Variable(variable) = &global.kind else {
        let is_own = program.bodies.contains_key(&id) && is_final(global.symbol.linkage);
        return (!is_own)
            .then_some("is neither a variable nor a function that this module alone defines");
    };
    let (Some(room), Some(initializer)) = (program.variable(id), &variable.initializer) else {
        return Some("may be defined elsewhere, or has a type that the proof does not cover");
    };
    let mut is_defined = true;
    initializer.walk(&mut |part| is_defined &= is_defined_constant(part));
    if !is_defined || variable.externally_initialized {
        Some("may start as `undef` or poison")
    } else if global.symbol.thread_local.is_some() || !global.symbol.attachments.is_empty() {
        Some("is thread-local or has metadata, which the proof does not cover")
    } else if room.size > MAX_VARIABLE || room.align > MAX_ALIGN {
        Some("takes over 1 GiB, or is aligned to over 4096 bytes")
    } else {
        None
    }
}

/// A pointer that is loaded is never followed, so any address will do that is not poison.
fn is_defined_constant(constant: &Operand) -> bool {
    use crate::opcode::Opcode::{BitCast, GetElementPtr};
    use Value::*;
    match &constant.value {
        Int(_)
        | Bool(_)
        | Float(_)
        | Null
        | Zero
        | String(_)
        | Data { .. }
        | Aggregate(..)
        | Splat(_)
        | Splice(_)
        | Global(_) => true,
        Expression(expression) => {
            let is_zero = |index: &Operand| matches!(index.value, Int(crate::model::Int::Small(0)));
            let stays =
                expression.operands[1..].iter().all(is_zero) && expression.in_range.is_none();
            constant.ty == TypeId::PTR
                && matches!(expression.opcode, BitCast | GetElementPtr)
                && stays
        }
        _ => false,
    }
}

/// What takes effect without being called, and so stands in the way of every function.
pub(in crate::safety) fn module_obstacles(program: &Program) -> Obstacles {
    let tables = program.tables;
    let mut found = Obstacles::new();
    let mut refuse = |span: Span, reason: &str| found.push((span, reason.to_owned()));
    if let Some(line) = tables.assembly.iter().find(|line| !line.bytes.is_empty()) {
        refuse(line.span, "module assembly may replace any code");
    }
    if let Some(layout) = tables
        .layout
        .as_ref()
        .filter(|layout| !is_like_host(program, &layout.bytes))
    {
        refuse(
            layout.span,
            "the layout is not that of a 64-bit little-endian host",
        );
    }
    for (id, global) in tables.globals.iter() {
        let is_foreign =
            |function: &Function| !function.defined && !program.rust.hosts.contains(&id);
        if program
            .function(id)
            .is_some_and(|function| is_foreign(function) && function.convention != 0)
        {
            refuse(
                global.span,
                "the optimiser may add calls to a library function, by the convention that it is declared with",
            );
        } else if let Some(reason) = side_effect(program, global) {
            refuse(global.span, reason);
        }
    }
    for named in &tables.named_metadata {
        if !is_note(program, named) {
            refuse(
                named.span,
                "this metadata may change how all code is generated",
            );
        }
    }
    let blocks = program.module.bodies.iter().flat_map(|body| &body.blocks);
    for instruction in blocks.flat_map(|block| &block.instructions) {
        if let Some(Operand {
            value: Value::Assembly(assembly),
            ..
        }) = instruction.operands.first()
            && !is_only_instructions(&assembly.text)
        {
            refuse(
                instruction.whole,
                "a directive or a label in assembly may replace any code, even if it never runs",
            );
        } else if names_sections(&instruction.head.attachments) {
            refuse(instruction.whole, SECTION);
        }
    }
    found
}

const SECTION: &str = "a section may hold what the loader or the unwinder acts on";

fn side_effect<'a>(program: &Program<'a>, global: &'a Global) -> Option<&'static str> {
    if let Name::Splice(_) = global.name {
        return Some("a spliced name may be that of any function");
    }
    let name = global.name.text().unwrap_or_default();
    let attributes = match &global.kind {
        GlobalKind::IFunc(_) => return Some("an ifunc's resolver runs when the module is loaded"),
        GlobalKind::Variable(_) if matches!(name, b"llvm.used" | b"llvm.compiler.used") => {
            return None;
        }
        GlobalKind::Variable(_) | GlobalKind::Alias(_) if name.starts_with(b"llvm.") => {
            return Some(
                "constructors, destructors and other `@llvm.*` variables take effect without a call",
            );
        }
        GlobalKind::Variable(variable) => &variable.attributes[..],
        GlobalKind::Function(function) => &function.attributes.function,
        GlobalKind::Alias(_) | GlobalKind::Undefined => &[],
    };
    let places = |attribute| {
        attribute_name(attribute).ends_with(b"section")
            || attribute_name(attribute).ends_with(b"section-name")
    };
    if global.symbol.section.is_some()
        || program.attributes(attributes).any(places)
        || names_sections(&global.symbol.attachments)
    {
        return Some(SECTION);
    }
    // A first byte of 1 makes the rest of a name the symbol, which may then be anyone's.
    (name.starts_with(b"ir.") || name.starts_with(b"\x01ir."))
        .then_some("names that start with `ir.` belong to generated code")
}

/// Whether assembly can define no symbol and switch no section, even through an operand's name.
fn is_only_instructions(text: &[u8]) -> bool {
    let mut statements = text.split(|byte| b"\n\r;".contains(byte));
    !text.iter().any(|byte| b".:=".contains(byte))
        && statements.all(|statement| {
            statement
                .trim_ascii()
                .first()
                .is_none_or(u8::is_ascii_alphabetic)
        })
}

fn names_sections(attachments: &[Attachment]) -> bool {
    attachments
        .iter()
        .any(|attachment| attachment.kind == b"pcsections")
}

fn is_note(program: &Program, named: &NamedMetadata) -> bool {
    let is_listed = |name: &[u8]| NOTES.iter().any(|note| note.as_bytes() == name);
    let is_harmless_flag = |&flag: &NodeId| matches!(&program.tables.nodes[flag].operands[..], [_, Metadata::String(key), _] if is_listed(key));
    match &named.name[..] {
        b"llvm.module.flags" => named.nodes.iter().all(is_harmless_flag),
        name => !name.starts_with(b"llvm.") || is_listed(name),
    }
}

fn is_like_host(program: &Program, text: &[u8]) -> bool {
    let (Ok(stated), host) = (Layout::parse(text), Layout::host()) else {
        return false;
    };
    let types = &program.tables.types;
    let sizes = Sizes::new(types, &stated);
    let agrees = |ty| {
        let figures = |extent: crate::layout::Extent| (extent.size, extent.align);
        program
            .measures
            .extent(ty)
            .is_none_or(|extent| sizes.of(ty).map(figures) == Some(figures(extent)))
    };
    let spaces = (
        stated.alloca_address_space,
        stated.program_address_space,
        stated.global_address_space,
    );
    !stated.big_endian
        && stated.pointer(0) == host.pointer(0)
        && spaces == (0, 0, 0)
        && types.all().iter().all(|(ty, _)| agrees(ty))
}
