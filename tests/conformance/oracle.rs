//! Comparing a built module with LLVM's own parse of the same text.

use std::collections::HashMap;

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;

use crate::support::llvm::parse;

/// How LLVM prints valid text as a module called `module`, without the debug info that `ir!` drops.
pub fn printed_by_llvm(text: &[u8]) -> String {
    let reprint = |text: &[u8]| {
        let context = Context::create();
        let module = parse(&context, "module", text);
        module.strip_debug_info();
        module.print_to_string().to_string_lossy().into_owned()
    };
    let (printed, source) = (reprint(text), String::from_utf8_lossy(text));
    let has_debug_info = ["!DI", "!dbg", "@llvm.dbg."]
        .iter()
        .any(|mark| source.contains(mark));
    match without_version_flag(&printed).filter(|_| has_debug_info) {
        Some(edited) => reprint(edited.as_bytes()),
        None => printed,
    }
}

/// Stripping leaves the flag that gives the debug info's version, which `ir!` drops with the rest.
fn without_version_flag(module: &str) -> Option<String> {
    let (flag, _) = module
        .lines()
        .find(|line| line.contains("!\"Debug Info Version\""))?
        .split_once(' ')?;
    let line = module
        .lines()
        .find(|line| line.starts_with("!llvm.module.flags"))?;
    let others: Vec<_> = line
        .split(['{', ',', ' ', '}'])
        .skip(3)
        .filter(|word| word.len() > 1 && *word != flag)
        .collect();
    let list = if others.is_empty() {
        String::new()
    } else {
        format!("!llvm.module.flags = !{{{}}}", others.join(", "))
    };
    Some(module.replace(line, &list))
}

/// Panics unless a module prints as LLVM's parse of the text does.
pub fn assert_identical(ours: &Module<'_>, text: &[u8]) {
    if let Some(lines) = difference(
        &ours.print_to_string().to_string_lossy(),
        &printed_by_llvm(text),
    ) {
        panic!("{lines}");
    }
}

/// The first line in which two printed modules differ, the order of declarations aside.
pub fn difference(ours: &str, llvms: &str) -> Option<String> {
    let (ours, llvms) = (canonical(ours), canonical(llvms));
    let index =
        (0..ours.len().max(llvms.len())).find(|&index| ours.get(index) != llvms.get(index))?;
    let [ours, llvms] =
        [&ours, &llvms].map(|lines| lines.get(index).map_or("(the end)", String::as_str));
    Some(format!("ours:   {ours:.400}\nLLVM's: {llvms:.400}"))
}

/// The lines, with declarations last and sorted. Attribute groups are numbered in the order of
/// their users, so each number gives way to the group's contents.
fn canonical(module: &str) -> Vec<String> {
    let groups: HashMap<_, _> = module
        .lines()
        .filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = "))
        .collect();
    let spell_out = |line: &str| {
        let pieces = line.split_inclusive([' ', ',']);
        pieces
            .map(|piece| {
                groups
                    .get(piece.trim_end_matches([' ', ',']))
                    .copied()
                    .unwrap_or(piece)
            })
            .collect::<String>()
    };
    let repeats_a_group =
        |line: &str| line.starts_with("attributes ") || line.starts_with("; Function Attrs:");
    let lines = module
        .lines()
        .filter(|line| !line.is_empty() && !repeats_a_group(line))
        .map(spell_out);
    let (mut declarations, rest): (Vec<_>, Vec<_>) =
        lines.partition(|line| line.starts_with("declare "));
    declarations.sort();
    [rest, declarations].concat()
}

#[test]
fn only_the_order_of_declarations_is_ignored() {
    let (f, g) = ("declare void @f() nounwind\n", "declare void @g() cold\n");
    let print = |parts: &[&str]| printed_by_llvm(parts.concat().as_bytes());
    assert_eq!(difference(&print(&[f, g]), &print(&[g, f])), None);
    assert!(difference(&print(&[f, g]), &print(&[f, "declare void @g() hot"])).is_some());
    assert!(difference(&print(&[f, g]), &print(&[f])).is_some());
    let (a, b) = ("@a = global i8 0\n", "@b = global i8 0\n");
    assert!(difference(&print(&[a, b]), &print(&[b, a])).is_some());
}
