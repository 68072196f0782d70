//! What would end the process is an error.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::support::get_llvm_version;
use ir_runtime::{ErrorKind, Jit, Opt};

use crate::{LEVELS, call, compile, jit};

#[track_caller]
fn refused(text: &str, expected: &str) {
    for jit in LEVELS.map(jit) {
        let error = compile(&jit, text).unwrap_err().to_string();
        assert!(
            error.starts_with("in module `sample`: ") && error.contains(expected),
            "{error}"
        );
        let next = compile(&jit, "define i32 @f() { ret i32 1 }").unwrap();
        assert_eq!(call!(next, "f", fn() -> i32), 1);
    }
}

#[test]
fn a_block_without_a_terminator() {
    let context = Context::create();
    let module = context.create_module("open");
    let function = module.add_function("f", context.bool_type().fn_type(&[], false), None);
    context.append_basic_block(function, "entry");
    let error = Jit::new().unwrap().compile(module).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(
        error.to_string().contains("does not have terminator"),
        "{error}"
    );
}

#[test]
fn bad_assembly() {
    refused(
        r#"define void @f() { call void asm sideeffect "frobnicate", ""()  ret void }"#,
        "frobnicate",
    );
    refused(
        r#"module asm "frobnicate"  define void @f() { ret void }"#,
        "frobnicate",
    );
    refused(
        r#"define i32 @f() { %r = call i32 asm "", "={nowhere}"()  ret i32 %r }"#,
        "nowhere",
    );
}

#[test]
fn a_foreign_triple() {
    refused(
        r#"target triple = "wasm32-unknown-unknown""#,
        "its target is `wasm32-unknown-unknown`",
    );
    #[cfg(unix)]
    refused(r#"target triple = "x86_64-pc-windows-msvc""#, "windows");
}

#[test]
fn a_layout_that_moves_data() {
    let order = if cfg!(target_endian = "little") {
        "E"
    } else {
        "e"
    };
    refused(
        &format!(r#"target datalayout = "{order}""#),
        "the order of bytes",
    );
    refused(
        r#"target datalayout = "e-p:16:16""#,
        "the size of a pointer",
    );
    refused(
        r#"target datalayout = "e-i32:8"  @g = global { i8, i32 } zeroinitializer"#,
        "`{ i8, i32 }`",
    );
}

#[test]
#[cfg(all(target_arch = "x86_64", unix))]
fn a_kindred_target_and_a_lesser_cpu_are_replaced() {
    for code in crate::at_each_level(
        r#"target datalayout = "e-m:o-i64:64-f80:128-n8:16:32:64-S128"
           target triple = "x86_64-apple-macosx10.14.0"
           define double @f(double %x) "target-cpu"="i386" "target-features"="-sse,-sse2" { ret double %x }"#,
    ) {
        assert_eq!(call!(code, "f", fn(f64) -> f64, 1.5), 1.5);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn intrinsics_and_types_of_other_machines() {
    refused(
        "declare i32 @llvm.aarch64.crc32b(i32, i32)
         define i32 @f(i32 %x) { %r = call i32 @llvm.aarch64.crc32b(i32 %x, i32 1)  ret i32 %r }",
        "`@llvm.aarch64.crc32b` does not exist on x86-64",
    );
    refused(
        "define void @f(ptr %p) { store <vscale x 4 x i32> zeroinitializer, ptr %p  ret void }",
        "`<vscale x 4 x i32>` does not exist on x86-64",
    );
}

#[test]
fn what_passes_the_verifier_and_crashes_the_back_end() {
    refused(
        "declare void @llvm.wish(metadata)  define void @f() { call void @llvm.wish(metadata !{})  ret void }",
        "`@llvm.wish`",
    );
    let catching = |personality: &str, pad: &str| {
        format!(
            "declare void @abort()
             define void @f() personality {personality} {{
                 invoke void @abort() to label %done unwind label %pad
             pad:
                 %p = {pad}
                 unreachable
             done:
                 ret void
             }}"
        )
    };
    refused(&catching("ptr @abort", "landingpad i8 cleanup"), "not `i8`");
    refused(
        &catching("i8 1", "landingpad { ptr, i32 } cleanup"),
        "the personality of `@f`",
    );
    #[cfg(unix)]
    refused(
        &catching("ptr @abort", "cleanuppad within none []"),
        "funclets",
    );
}

#[test]
fn a_fatal_error_in_llvm() {
    #[cfg(target_arch = "x86_64")]
    refused(
        "@g = global ptr ptrauth (ptr @f, i32 0)  define ptr @f() { ret ptr @g }",
        "ptrauth",
    );
    refused(
        r#"define void @f() gc "unheard-of" { ret void }"#,
        "unheard-of",
    );
}

#[test]
fn intrinsics_on_integers_too_wide_for_the_library() {
    for call in ["fshl(i200 %a, i200 %a, i200 %a)", "fptosi.sat(double %x)"] {
        let text = format!(
            "define void @f(ptr %p, double %x) {{ %a = load i200, ptr %p  %r = call i200 @llvm.{call}  store i200 %r, ptr %p  ret void }}"
        );
        match compile(&jit(Opt::None), &text) {
            // LLVM 23 expands some of them itself.
            Ok(_) => assert!(get_llvm_version().0 >= 23, "{call}"),
            Err(_) => refused(&text, "library call"),
        }
    }
}

#[test]
fn a_pipeline_that_does_not_parse() {
    // SAFETY: no code is run.
    let opt = unsafe { Opt::custom("sroa,polish") };
    let error = compile(&jit(opt), "define void @f() { ret void }").unwrap_err();
    assert!(error.to_string().contains("polish"), "{error}");
}
