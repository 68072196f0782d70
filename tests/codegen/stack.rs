//! The stack of compiled code stays aligned and probed.

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Jit, Opt};

use crate::{accepted, assembly, call, sample};

#[test]
fn vector_arguments_beside_an_alloca_of_run_time_size() {
    let text = "
        define float @pick([10 x <16 x float>] %all) noinline {
            %v = extractvalue [10 x <16 x float>] %all, 9
            %x = extractelement <16 x float> %v, i32 3
            ret float %x
        }
        define float @f(ptr %p, i64 %n) {
            %bytes = alloca i8, i64 %n
            store volatile i8 0, ptr %bytes
            %all = load [10 x <16 x float>], ptr %p, align 4
            %x = call float @pick([10 x <16 x float>] %all)
            ret float %x
        }";
    let numbers: Vec<f32> = (0..160_u8).map(f32::from).collect();
    for code in accepted(text) {
        for n in [16, 32, 48, 64] {
            assert_eq!(
                call!(code, "f", fn(*const f32, i64) -> f32, numbers.as_ptr(), n),
                147.0
            );
        }
    }
}

#[test]
fn large_arguments_are_probed() {
    let text = assembly(
        r#"declare void @g(ptr byval([100000 x i8]))
           define void @f(ptr %p, i64 %n) "probe-stack"="inline-asm" {
               %bytes = alloca i8, i64 %n
               store volatile i8 0, ptr %bytes
               call void @g(ptr byval([100000 x i8]) %p)
               ret void
           }"#,
    )
    .unwrap();
    let (caller, probe) = text.split_once("ir.probe:").unwrap();
    assert!(caller.find("ir.probe").unwrap() < caller.find("$100000").unwrap());
    assert!(probe.contains("$4096, %rsp"), "{probe}");
}

extern "C" fn offset_from_alignment() -> u64 {
    let aligned = 0_u128;
    std::hint::black_box(&raw const aligned) as u64 % 16
}

#[test]
fn a_flag_changes_neither_its_own_stack_nor_the_next_modules() {
    let text = "declare i64 @offset()
                define i64 @f() { %a = call i64 @offset()  %b = xor i64 %a, 100  ret i64 %b }";
    let flagged = format!(
        r#"{text} !llvm.module.flags = !{{!0}}  !0 = !{{i32 1, !"override-stack-alignment", i32 8}}"#
    );
    let builder = Jit::builder().opt(Opt::Default);
    // SAFETY: the function fits the declaration.
    let jit = unsafe { builder.symbol("offset", offset_from_alignment as *const ()) };
    let jit = jit.build().unwrap();
    for text in [&flagged, text] {
        let code = jit.compile(sample(&Context::create(), text)).unwrap();
        assert_eq!(call!(code, "f", fn() -> u64), 100);
    }
}
