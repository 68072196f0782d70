//! Lets a Rust panic unwind through IR.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, CallSiteValue, InstructionOpcode};

/// `uwtable(sync)`: unwind tables that are right at every call.
const SYNCHRONOUS: u64 = 1;

/// Takes back every promise not to unwind, since IR from C makes them of all calls. Functions of the
/// process lose theirs too: a callback may take a panic through `qsort`.
pub(super) fn let_panics_through(module: &Module<'_>) {
    let nounwind = Attribute::get_named_enum_kind_id("nounwind");
    let uwtable = Attribute::get_named_enum_kind_id("uwtable");
    let tables = module
        .get_context()
        .create_enum_attribute(uwtable, SYNCHRONOUS);
    for function in module
        .get_functions()
        .filter(|function| function.get_intrinsic_id() == 0)
    {
        function.remove_enum_attribute(AttributeLoc::Function, nounwind);
        // Without this, a function that the optimiser finds to be `nounwind` again has no backtrace.
        if function
            .get_enum_attribute(AttributeLoc::Function, uwtable)
            .is_none()
        {
            function.add_attribute(AttributeLoc::Function, tables);
        }
        let instructions = function
            .get_basic_block_iter()
            .flat_map(|block| block.get_instructions());
        for instruction in instructions {
            if matches!(
                instruction.get_opcode(),
                InstructionOpcode::Call | InstructionOpcode::Invoke
            ) {
                // SAFETY: LLVM's functions for call sites take both of these instructions.
                let call = unsafe { CallSiteValue::new(instruction.as_value_ref()) };
                call.remove_enum_attribute(AttributeLoc::Function, nounwind);
            }
        }
    }
}
