//! Functions whose wrappers pass the sizes of their borrows. The guarded code moves to a new function
//! that takes those too, and the old one keeps its type for other callers.

use ir_model::opcode::Opcode;
use ir_model::*;

use super::builder::Builder;
use super::globals::Globals;
use crate::analysis::{PointerAnalysis, Program};

/// The body of the old function. Its callers have no sizes, so it passes the largest that there can be.
pub(super) fn forwarding_body(
    program: &Program,
    pointers: &PointerAnalysis,
    [old, new]: [GlobalId; 2],
    globals: &mut Globals,
) -> Body {
    let (body, global) = (pointers.body, &program.tables.globals[old]);
    let (Some(function), &Type::Function { result, .. }) =
        (program.function(old), &program.tables.types[global.ty])
    else {
        unreachable!("a body belongs to a function")
    };
    let mut builder = Builder::new(globals, Table::default(), global.span);
    let params: Vec<_> = (body.params.iter())
        .map(|&param| builder.fresh(body.locals[param].ty, "argument"))
        .collect();
    let entry = builder.fresh(TypeId::LABEL, "forward");
    builder.start_block(entry);
    let sizes = (pointers.passed_sizes()).map(|_| builder.const_i64(i64::MAX));
    let arguments = params.iter().map(|&param| builder.local(param));
    let arguments = arguments.chain(sizes).collect();
    let result = (result != TypeId::VOID).then(|| builder.fresh(result, "result"));
    if let Detail::Call(call) = &mut builder.call(new, arguments, result).detail {
        call.convention = Some(function.convention);
    }
    let returned = Vec::from_iter(result.map(|result| builder.local(result)));
    builder.emit(Opcode::Ret, returned, None);
    builder.finish(old, params)
}
