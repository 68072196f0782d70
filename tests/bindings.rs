//! By default the bindings are LLVM 22's, and the library may be LLVM 23. inkwell must still read it rightly.

#![cfg(any(feature = "default", feature = "llvm22-1"))]

mod support;

use ir_runtime::inkwell::AtomicRMWBinOp;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::llvm_sys::core::{LLVMGetInitializer, LLVMGetOperand};
use ir_runtime::inkwell::llvm_sys::core::{LLVMGetTypeKind, LLVMGetValueKind, LLVMTypeOf};
use ir_runtime::inkwell::llvm_sys::{LLVMTypeKind::*, LLVMValueKind::*};
use ir_runtime::inkwell::module::Module;
use ir_runtime::inkwell::support::get_llvm_version;
use ir_runtime::inkwell::values::{AsValueRef, InstructionOpcode, InstructionValue};

use support::llvm::sample;

fn instructions<'ctx>(module: &Module<'ctx>) -> Vec<InstructionValue<'ctx>> {
    let blocks = module.get_first_function().unwrap().get_basic_blocks();
    Vec::from_iter(blocks.iter().flat_map(|block| block.get_instructions()))
}

/// CI names the version that it means to test, so that a step cannot pass on the wrong one.
#[test]
fn the_library_is_the_expected_one() {
    let (major, ..) = get_llvm_version();
    match std::env::var("IR_TEST_LLVM") {
        Ok(expected) => assert_eq!(major.to_string(), expected),
        Err(_) => assert!(matches!(major, 22 | 23)),
    }
}

#[test]
fn both_kinds_of_branch_are_br() {
    let context = Context::create();
    let text =
        "define void @f(i1 %c) { br label %a  a: br i1 %c, label %a, label %b  b: ret void }";
    let module = sample(&context, text);
    let found = instructions(&module).into_iter();
    let found = Vec::from_iter(found.map(|it| (it.get_opcode(), it.is_conditional().ok())));
    let expected = [
        (InstructionOpcode::Br, Some(false)),
        (InstructionOpcode::Br, Some(true)),
        (InstructionOpcode::Return, None),
    ];
    assert_eq!(found, expected);
}

#[test]
fn values_keep_their_kinds() {
    let context = Context::create();
    let text = r#"
        define void @f(ptr %g) {
            %x = add i8 1, 2
            call void %g(i8 1, float 1.0, ptr null, i8 %x, i8 poison, target("spirv.Event") zeroinitializer)
            ret void
        }"#;
    let module = sample(&context, text);
    let call = instructions(&module)[1].as_value_ref();
    let kinds = [0, 1, 2, 3, 4, 5].map(|at| unsafe { LLVMGetValueKind(LLVMGetOperand(call, at)) });
    let expected = [
        LLVMConstantIntValueKind,
        LLVMConstantFPValueKind,
        LLVMConstantPointerNullValueKind,
        LLVMInstructionValueKind,
        LLVMPoisonValueKind,
        LLVMConstantTargetNoneValueKind,
    ];
    assert_eq!(kinds, expected);
}

#[test]
fn what_only_llvm_23_has_is_given_a_kind_of_llvm_22() {
    if get_llvm_version().0 < 23 {
        return;
    }
    let context = Context::create();
    let text = "
        @byte = global b8 1
        define void @f(ptr %p) {
            atomicrmw fmaximumnum ptr %p, float 1.0 seq_cst
            atomicrmw fminimumnum ptr %p, float 1.0 seq_cst
            ret void
        }";
    let module = sample(&context, text);
    let found = instructions(&module).into_iter();
    let operations = Vec::from_iter(found.filter_map(|it| it.get_atomic_rmw_bin_op()));
    assert_eq!(operations, [AtomicRMWBinOp::FMax, AtomicRMWBinOp::FMin]);
    unsafe {
        let byte = LLVMGetInitializer(module.get_global("byte").unwrap().as_value_ref());
        assert_eq!(LLVMGetValueKind(byte), LLVMConstantTargetNoneValueKind);
        assert_eq!(LLVMGetTypeKind(LLVMTypeOf(byte)), LLVMX86_AMXTypeKind);
    }
}
