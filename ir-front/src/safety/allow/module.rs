//! The rules for a whole module. If it breaks one, none of its functions is proved.

use ir_model::*;

use super::header::Obstacles;
use crate::analysis::program::Program;
use crate::layout::{Layout, Sizes};
use crate::source::Span;

/// Module flags and named metadata that leave generated code correct whatever they say.
#[rustfmt::skip]
const HARMLESS_METADATA: &[&str] = &[
    "Debug Info Version", "Dwarf Version", "EnableSplitLTOUnit", "PIC Level", "PIE Level", "RtLibUseGOT", "SDK Version",
    "ThinLTO", "cf-protection-branch", "cf-protection-return", "debug-info-assignment-tracking", "frame-pointer",
    "llvm.commandline", "llvm.dbg.cu", "llvm.errno.tbaa", "llvm.ident", "uwtable", "wchar_size",
];

/// The parts of a module that take effect without being called, and so make every function unsafe.
pub(in crate::safety) fn module_obstacles(program: &Program) -> Obstacles {
    let tables = program.tables;
    let mut found = Obstacles::new();
    let mut refuse = |span: Span, reason: &str| found.push((span, reason.to_owned()));
    if let Some(line) = tables.assembly.iter().find(|line| !line.bytes.is_empty()) {
        refuse(line.span, "module assembly may replace any code");
    }
    if let Some(layout) = &tables.layout
        && !is_like_host(program, &layout.bytes)
    {
        refuse(
            layout.span,
            "the layout is not that of a 64-bit little-endian host",
        );
    }
    for (id, global) in tables.globals.iter() {
        let is_foreign = |function: &Function| !function.defined && !program.hosts.contains(&id);
        if (global.function()).is_some_and(|it| is_foreign(it) && it.convention != convention::C) {
            refuse(
                global.span,
                "the optimiser may add calls to a library function, by the convention that it is declared with",
            );
        } else if let Some(reason) = side_effect(program, global) {
            refuse(global.span, reason);
        }
    }
    for named in &tables.named_metadata {
        if !is_harmless_metadata(program, named) {
            refuse(
                named.span,
                "this metadata may change how all code is generated",
            );
        }
    }
    for instruction in program.instructions() {
        if let Some(callee) = instruction.operands.first()
            && let Value::Assembly(assembly) = &callee.value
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
    let places = |attribute: &Attribute| {
        attribute.key().ends_with(b"section") || attribute.key().ends_with(b"section-name")
    };
    if global.symbol.section.is_some()
        || program.tables.attributes(attributes).any(places)
        || names_sections(&global.symbol.attachments)
    {
        return Some(SECTION);
    }
    // LLVM drops a leading `\x01` from a name, so `\x01ir.x` is the symbol `ir.x`.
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

fn is_harmless_metadata(program: &Program, named: &NamedMetadata) -> bool {
    let is_listed = |name: &[u8]| HARMLESS_METADATA.iter().any(|note| note.as_bytes() == name);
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
        let figures = |size: crate::layout::TypeSize| (size.size, size.align);
        program
            .type_info
            .size_of(ty)
            .is_none_or(|size| sizes.of(ty).map(figures) == Some(figures(size)))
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
