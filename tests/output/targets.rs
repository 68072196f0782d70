//! Code for other machines, and what they cannot run.

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Error, ErrorKind, Format, Output};

use crate::{AARCH64, GCD, X86_64, assert_contains, assert_error, sample};

const FROM_CLANG: &str = r#"
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
define i64 @get(ptr %p) "target-cpu"="x86-64" "target-features"="+sse2" {
  %at = getelementptr { i8, ptr, i64 }, ptr %p, i32 0, i32 2
  %value = load i64, ptr %at
  ret i64 %value
}"#;

fn assembly(text: &str, triple: &str) -> Result<String, Error> {
    Output::new(&sample(&Context::create(), text))
        .target(triple)
        .text(Format::Assembly)
}

#[test]
fn each_target_gets_its_own_instructions() {
    for (triple, instruction) in [
        (X86_64, "divl"),
        (AARCH64, "msub"),
        ("aarch64-linux-gnu", "msub"),
        ("arm64-apple-macosx", "_gcd:"),
        ("x86_64-pc-windows-msvc", ".def"),
        ("riscv64-unknown-linux-gnu", "__umoddi3"),
        ("wasm32-unknown-unknown", "i32.rem_u"),
    ] {
        assert_contains(&assembly(GCD, triple).unwrap(), &[instruction]);
    }
}

#[test]
fn the_triple_in_the_ir_is_the_default() {
    let context = Context::create();
    let module = sample(
        &context,
        format!("target triple = \"wasm32-unknown-unknown\"\n{GCD}"),
    );
    assert_contains(
        &Output::new(&module).text(Format::Assembly).unwrap(),
        &["i32.rem_u"],
    );
}

#[test]
fn cpu_and_features_override_the_functions_own() {
    let context = Context::create();
    let module = sample(
        &context,
        r#"define <8 x i32> @twice(<8 x i32> %x) "target-cpu"="x86-64" "target-features"="+sse2" {
          %y = add <8 x i32> %x, %x
          ret <8 x i32> %y
        }"#,
    );
    let output = Output::new(&module).target(X86_64);
    let uses_avx = |output: Output<'_>| output.text(Format::Assembly).unwrap().contains("%ymm");
    assert!(!uses_avx(output.clone()));
    assert!(uses_avx(output.clone().cpu("haswell")));
    assert!(uses_avx(output.clone().features("+avx2")));
    assert!(!uses_avx(output.clone().cpu("haswell").features("-avx")));
    assert_contains(
        &output.cpu("haswell").text(Format::Ir).unwrap(),
        &[X86_64, "haswell"],
    );
}

#[test]
fn an_unknown_triple_lists_the_architectures() {
    for triple in ["arch64-linux", "", "x86_64\0"] {
        assert_error(
            assembly(GCD, triple),
            ErrorKind::Unsupported,
            &["unknown target", "aarch64, ", "x86_64"],
        );
    }
}

#[test]
fn pasted_ir_moves_to_a_target_that_lays_it_out_alike() {
    assert_contains(&assembly(FROM_CLANG, AARCH64).unwrap(), &["[x0, #16]"]);
    assert_error(
        assembly(FROM_CLANG, "i686-unknown-linux-gnu"),
        ErrorKind::Unsupported,
        &["layout"],
    );
}

#[test]
fn bad_inline_assembly_is_an_error() {
    let text = r#"define void @f() { call void asm sideeffect "frobnicate", ""() ret void }"#;
    assert_error(assembly(text, X86_64), ErrorKind::Compile, &["frobnicate"]);
}

#[test]
fn another_targets_intrinsic_is_an_error() {
    let text = "declare void @llvm.x86.sse2.pause()
                define void @f() { call void @llvm.x86.sse2.pause() ret void }";
    assert_contains(&assembly(text, X86_64).unwrap(), &["pause"]);
    assert_error(
        assembly(text, AARCH64),
        ErrorKind::Unsupported,
        &["llvm.x86.sse2.pause"],
    );
}

#[test]
fn a_fatal_error_in_llvm_is_an_error_and_the_next_output_works() {
    let text = "declare i32 @llvm.aarch64.crc32b(i32, i32)
                define i32 @f(i32 %x) { %y = call i32 @llvm.aarch64.crc32b(i32 %x, i32 1) ret i32 %y }";
    let context = Context::create();
    let module = sample(&context, text);
    let output = Output::new(&module).target(AARCH64);
    for _ in 0..2 {
        assert_error(
            output.bytes(Format::Object),
            ErrorKind::Unsupported,
            &[AARCH64, "crc32b"],
        );
    }
    assert_contains(
        &output.features("+crc").text(Format::Assembly).unwrap(),
        &["crc32b\t"],
    );
}

#[test]
fn an_unknown_cpu_is_an_error() {
    let context = Context::create();
    let module = sample(&context, GCD);
    let result = Output::new(&module)
        .target(X86_64)
        .cpu("hasbeen")
        .bytes(Format::Object);
    assert_error(result, ErrorKind::Unsupported, &["hasbeen"]);
}

#[test]
fn settings_that_llvm_would_misread_are_errors() {
    let context = Context::create();
    let module = sample(&context, GCD);
    let output = Output::new(&module);
    let bare = output.clone().features("+fma, avx2").bytes(Format::Object);
    assert_error(bare, ErrorKind::Unsupported, &["`+avx2`"]);
    let foreign = output
        .target("wasm32-unknown-unknown")
        .cpu("native")
        .bytes(Format::Object);
    assert_error(foreign, ErrorKind::Unsupported, &["`native`"]);
}

#[test]
fn an_object_format_that_the_target_lacks_is_an_error() {
    for triple in [
        "powerpc64-apple-darwin",
        "wasm32-unknown-linux-elf",
        "x86_64-unknown-linux-xcoff",
    ] {
        assert_error(
            assembly(GCD, triple),
            ErrorKind::Unsupported,
            &["object format", triple],
        );
    }
}

#[test]
fn bad_module_assembly_fails_only_code_generation() {
    let context = Context::create();
    let module = sample(
        &context,
        format!(r#"target triple = "{X86_64}" module asm "frobnicate""#),
    );
    let output = Output::new(&module);
    assert_error(
        output.bytes(Format::Object),
        ErrorKind::Compile,
        &["frobnicate"],
    );
    assert!(output.bytes(Format::Bitcode).unwrap().starts_with(b"BC"));
}
