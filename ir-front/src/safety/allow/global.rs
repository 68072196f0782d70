//! The allowed function headers and variables.

use ir_model::*;

use crate::analysis::program::{MAX_ALIGN, Program, is_final};
use crate::source::Span;

pub(super) type Obstacles = Vec<(Span, String)>;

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
    if let Err(problem) = program.measures.check_signature(*result, params) {
        return vec![(global.span, problem)];
    }
    let is_supported = |&ty: &TypeId| ty == TypeId::VOID || program.is_value_type(ty);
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
            !convention::has(function.convention, convention::Property::Common),
            "this calling convention",
        ),
        (*variadic, "variable arguments"),
        (
            !params.iter().chain([result]).all(is_supported),
            "the types in this signature",
        ),
        (
            !program.measures.fit_a_call(params),
            "parameters that are this wide in all",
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
        .chain(semantic_attribute(program, &function.attributes))
        .collect()
}

/// The name by which `compile` finds a function to strip it.
pub(in crate::safety) fn proved_name(global: &Global) -> Option<&str> {
    let name = str::from_utf8(global.name.text()?).ok()?;
    (!name.is_empty() && !name.contains(char::is_control)).then_some(name)
}

pub(super) fn semantic_attribute<'a>(
    program: &Program<'a>,
    attributes: &'a Attributes,
) -> Option<(Span, String)> {
    let lists = attributes
        .params
        .iter()
        .chain([&attributes.result, &attributes.function]);
    lists
        .flat_map(|list| program.tables.attributes(list))
        .find(|attribute| attribute.has(attribute::Property::Semantic))
        .map(|attribute| {
            let name = attribute.key().escape_ascii();
            (attribute.span, format!("the proof does not cover `{name}`"))
        })
}
