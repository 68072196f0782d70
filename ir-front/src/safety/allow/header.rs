//! The allowed function headers.

use ir_model::*;

use crate::analysis::program::{MAX_ALIGN, Program, is_final};
use crate::source::Span;

pub(super) type Obstacles = Vec<(Span, String)>;

/// What is wrong with the header of a function.
pub(in crate::safety) fn function_obstacles(program: &Program, id: GlobalId) -> Obstacles {
    let global = &program.tables.globals[id];
    let ty = &program.tables.types[global.ty];
    let (
        Some(function),
        Type::Function {
            result,
            params,
            variadic,
        },
    ) = (global.function(), ty)
    else {
        return vec![(global.span, "this is not a function".into())];
    };
    if let Err(problem) = program.type_info.check_signature(*result, params) {
        return vec![(global.span, problem)];
    }
    let is_supported = |&ty: &TypeId| ty == TypeId::VOID || program.is_value_type(ty);
    let has_data = function.prefix.is_some() || function.prologue.is_some();
    let symbol = &global.symbol;
    let is_common = convention::has(function.convention, convention::Property::Common);
    let has_supported_types = params.iter().chain([result]).all(is_supported);
    let mut obstacles = Obstacles::new();
    let mut require = |holds: bool, what: &str| {
        if !holds {
            obstacles.push((global.span, format!("the proof does not cover {what}")));
        }
    };
    require(
        proved_name(global).is_some(),
        "a function without a printable name",
    );
    require(
        is_final(symbol.linkage),
        "linkage that lets another definition in",
    );
    require(is_common, "this calling convention");
    require(!variadic, "variable arguments");
    require(has_supported_types, "the types in this signature");
    require(
        program.type_info.fit_a_call(params),
        "parameters that are this wide in all",
    );
    require(symbol.address_space == 0, "address spaces");
    require(symbol.align <= Some(MAX_ALIGN), "alignments over 4096");
    require(!has_data, "prefix or prologue data");
    require(function.collector.is_none(), "garbage collectors");
    require(function.personality.is_none(), "exception handling");
    obstacles.extend(semantic_attribute(program, &function.attributes));
    obstacles
}

/// The name by which `compile` finds a function to strip it.
pub(in crate::safety) fn proved_name(global: &Global) -> Option<&str> {
    let name = str::from_utf8(global.name.text()?).ok()?;
    (!name.is_empty() && !name.contains(char::is_control)).then_some(name)
}

/// The first attribute that changes what code does, and so cannot be stripped, with the reason to refuse it.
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
