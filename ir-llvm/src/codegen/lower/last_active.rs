//! Turns `llvm.experimental.vector.extract.last.active`, which clang 23 writes, into plain instructions.
//!
//! LLVM 22's x86 back end crashes or hangs on it for many lengths of vector.

use inkwell::module::Module;
use ir_model::intrinsic::Property::PicksLastActive;
use ir_model::typing::Shape;

use crate::codegen::Rewriter;
use crate::codegen::contents::Contents;
use crate::llvm::ir::{Build, Val};

/// Says whether the module has changed. Calls on scalable vectors stay, as their targets have an instruction.
pub(super) fn lower<'ctx>(module: &Module<'ctx>, contents: &Contents<'ctx>) -> bool {
    let intrinsics = contents.intrinsics.iter();
    let calls: Vec<_> = (intrinsics.filter(|it| it.has(PicksLastActive)))
        .flat_map(|it| it.calls())
        .collect();
    let mut has_changed = false;
    for call in calls {
        let arguments: Vec<_> = call.arguments().collect();
        if let [vector, mask, default] = arguments[..]
            && let Shape::Vector {
                len: Some(len),
                scalable: false,
                ..
            } = vector.ty().shape()
        {
            let rewriter = Rewriter::new(module);
            rewriter.builder.position_before(&call.as_instruction());
            let build = Build(&rewriter.builder);
            let pick = |earlier: Val<'ctx>, lane| {
                let index = rewriter.context.int_type(64).int(lane);
                let [is_on, value] = [mask, vector].map(|it| build.extract_element(it, index));
                build.select(is_on, value, earlier)
            };
            // SAFETY: each call is visited once, and `contents` holds no instructions.
            unsafe { call.replace_and_delete((0..len).fold(default, pick)) };
            has_changed = true;
        }
    }
    has_changed
}
