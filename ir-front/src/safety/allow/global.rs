//! The allowed function headers and variables.

use ir_model::*;

use crate::analysis::program::{MAX_ALIGN, MAX_VARIABLE, Program, is_final};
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
    let is_supported = |&ty: &TypeId| ty == TypeId::VOID || program.measures.fits_a_value(ty);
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

/// Why proved code may not use a global's address, if it may not.
pub(super) fn address_obstacle(program: &Program, id: GlobalId) -> Option<&'static str> {
    let global = &program.tables.globals[id];
    let GlobalKind::Variable(variable) = &global.kind else {
        let is_own = program.bodies.contains_key(&id) && is_final(global.symbol.linkage);
        return (!is_own)
            .then_some("is neither a variable nor a function that this module alone defines");
    };
    let (Some(allocation), Some(initializer)) = (program.variable(id), &variable.initializer)
    else {
        return Some("may be defined elsewhere, or has a type that the proof does not cover");
    };
    let mut is_defined = true;
    initializer.walk(&mut |part| is_defined &= is_defined_constant(part));
    if !is_defined || variable.externally_initialized {
        Some("may start as `undef` or poison")
    } else if global.symbol.thread_local.is_some() || !global.symbol.attachments.is_empty() {
        Some("is thread-local or has metadata, which the proof does not cover")
    } else if allocation.size > MAX_VARIABLE || allocation.align > MAX_ALIGN {
        Some("takes over 1 GiB, or is aligned to over 4096 bytes")
    } else {
        None
    }
}

/// Whether a constant is surely neither `undef` nor poison. Any address passes, as proved code never
/// dereferences a pointer that it has loaded.
fn is_defined_constant(constant: &Operand) -> bool {
    use Value::*;
    use ir_model::opcode::Opcode::{BitCast, GetElementPtr};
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
            let is_zero = |index: &Operand| matches!(index.value, Int(ir_model::Int::Small(0)));
            let stays =
                expression.operands[1..].iter().all(is_zero) && expression.in_range.is_none();
            constant.ty == TypeId::PTR
                && matches!(expression.opcode, BitCast | GetElementPtr)
                && stays
        }
        _ => false,
    }
}
