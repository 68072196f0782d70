//! Rules for the attributes and metadata of functions and loops, which LLVM reads without verifying.

use std::cell::RefCell;

use inkwell::attributes::AttributeLoc;
use ir_model::hash::Set;

use super::Check;
use crate::codegen::contents::Contents;
use crate::llvm::ir::{Unit, Val};

/// The most copies of a loop's body, bytes of alignment or `nop`s that a hint may ask for.
const MAX_REPEATS: u64 = 4096;

pub(super) fn check(unit: Unit<'_>, contents: &Contents<'_>) -> Check {
    let functions = unit.globals().into_iter().filter(|it| it.is_function());
    for function in functions.filter(|function| function.entry_block().is_some()) {
        let loops = function.blocks().filter(|_| contents.has_loops);
        (check_attributes(function).and_then(|()| check_attachments(function)))
            .and_then(|()| loops.filter_map(Val::terminator).try_for_each(check_loop))
            .map_err(|problem| format!("in `@{}`, {problem}", function.name_text()))?;
    }
    Ok(())
}

fn check_attributes(function: Val<'_>) -> Check {
    for (key, allowed) in [
        ("patchable-function-entry", 0..=MAX_REPEATS),
        ("patchable-function-prefix", 0..=MAX_REPEATS),
        ("stack-probe-size", 1..=u32::MAX.into()),
    ] {
        let attribute = (function.as_function())
            .and_then(|function| function.get_string_attribute(AttributeLoc::Function, key));
        let number = attribute.map(|it| it.get_string_value().to_string_lossy().parse::<u64>());
        if number.is_some_and(|number| !number.is_ok_and(|number| allowed.contains(&number))) {
            let (least, most) = allowed.into_inner();
            return Err(format!(
                "`\"{key}\"` must be a decimal from {least} to {most}"
            ));
        }
    }
    Ok(())
}

fn check_attachments(function: Val<'_>) -> Check {
    let attached = RefCell::new(Vec::new());
    function.retain_metadata(|kind, node| {
        attached.borrow_mut().push((kind, node));
        true
    });
    let is_text = |field: &Val<'_>| field.metadata_text().is_some();
    let is_integer = |field: &Val<'_>| field.integer().is_some();
    let is_entry = |field: &Val<'_>| {
        is_text(field) || (field.node_operands()).is_some_and(|it| it.iter().all(is_integer))
    };
    for (kind, node) in attached.into_inner() {
        let is = |name: &str| kind == function.ty().context().metadata_kind(name.as_bytes());
        let fields = node.node_operands().unwrap_or_default();
        let is_pair_of =
            |test: &dyn Fn(&Val<'_>) -> bool| fields.len() == 2 && fields.iter().all(test);
        let is_sections = || fields.first().is_some_and(is_text) && fields.iter().all(is_entry);
        let wanted = match () {
            () if is("section_prefix") && !is_pair_of(&is_text) => {
                "`!section_prefix` must hold two strings"
            }
            () if is("func_sanitize") && !is_pair_of(&is_integer) => {
                "`!func_sanitize` must hold two integers"
            }
            () if is("pcsections") && !is_sections() => {
                "`!pcsections` must hold names, each with any lists of integers"
            }
            () => continue,
        };
        return Err(wanted.into());
    }
    Ok(())
}

fn check_loop(branch: Val<'_>) -> Check {
    let kind = branch.ty().context().metadata_kind(b"llvm.loop");
    let id = branch.as_instruction().get_metadata(kind);
    let mut pending: Vec<_> = id.iter().map(Val::of).collect();
    let mut seen = Set::default();
    while let Some(node) = pending.pop() {
        let fields = node.node_fields();
        let first = fields.first().copied().flatten();
        let first = first.ok_or("a node of `!llvm.loop` is empty, or starts with `null`")?;
        let name = first.metadata_text().map(String::from_utf8_lossy);
        let name = name.as_deref().unwrap_or_default();
        // What is neither a loop's own node nor a property, such as a debug location, is not read.
        if first != node && !name.starts_with("llvm.loop.") {
            continue;
        }
        let rest: Option<Vec<_>> = fields[1..].iter().copied().collect();
        let rest = rest.ok_or("a node of `!llvm.loop` holds `null`")?;
        if first == node || name.contains(".followup") {
            pending.extend(
                rest.into_iter()
                    .filter(|&it| it.is_node() && seen.insert(it)),
            );
        } else {
            check_property(name, &rest)?;
        }
    }
    Ok(())
}

fn check_property(name: &str, values: &[Val<'_>]) -> Check {
    let most = match &name["llvm.loop.".len()..] {
        "align" | "unroll.count" | "unroll_and_jam.count" => MAX_REPEATS,
        "peeled.count" | "pipeline.initiationinterval" => u32::MAX.into(),
        "distribute.enable" => u32::MAX.into(),
        _ => return Ok(()),
    };
    match values {
        [value] if value.integer().is_some_and(|value| value <= most) => Ok(()),
        _ => Err(format!("`{name}` takes one integer, of at most {most}")),
    }
}
