//! Which globals proved code may use.

use ir_model::opcode::Opcode::{BitCast, GetElementPtr, PtrToInt, Sub, Trunc};
use ir_model::{GlobalId, Operand, TypeId, Value};

use super::program::{MAX_ALIGN, MAX_VARIABLE, is_final};
use super::{Addresses, Object, Program};

/// Why proved code may not use a global's address, if it may not.
pub fn address_obstacle(program: &Program, id: GlobalId) -> Option<&'static str> {
    let global = &program.tables.globals[id];
    let Some(variable) = global.variable() else {
        let is_own = program.bodies.contains_key(&id) && is_final(global.symbol.linkage);
        return (!is_own)
            .then_some("is neither a variable nor a function that this module alone defines");
    };
    let (Some(allocation), Some(initializer)) = (program.variable(id), &variable.initializer)
    else {
        return Some("may be defined elsewhere, or has a type that the proof does not cover");
    };
    let mut is_defined = true;
    initializer.walk(&mut |part| is_defined &= is_defined_constant(program, part));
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

/// Whether a constant is neither `undef` nor poison, given that its parts are not. Any global's
/// address passes: proved code follows a loaded pointer only by bounds that come from elsewhere.
fn is_defined_constant(program: &Program, constant: &Operand) -> bool {
    use Value::*;
    match &constant.value {
        Int(_) | Bool(_) | Float(_) | Null | Zero | String(_) | Data { .. } => true,
        Aggregate(..) | Splat(_) | Splice(_) | Global(_) => true,
        Expression(expression) => match expression.opcode {
            PtrToInt | Sub | Trunc => expression.flags.is_empty(),
            BitCast | GetElementPtr if constant.ty == TypeId::PTR => {
                let is_zero = |index: &Operand| matches!(index.value, Int(ir_model::Int::Small(0)));
                let stays =
                    expression.operands[1..].iter().all(is_zero) && expression.in_range.is_none();
                stays || program.constant_address(constant).is_some()
            }
            _ => false,
        },
        _ => false,
    }
}

impl Program<'_> {
    /// The variable that a constant points into and its offset there, if no step leaves the variable.
    pub(super) fn constant_address(&self, pointer: &Operand) -> Option<(GlobalId, u64)> {
        let address = Addresses::of_constants(&self.type_info).of(pointer)?;
        let Object::Global(id) = address.object else {
            return None;
        };
        Some((id, address.offset_within(self.variable(id)?)?))
    }
}
