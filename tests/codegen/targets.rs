//! Triples, layouts, CPUs and linker options, as other front ends write them.

use ir_runtime::inkwell::context::Context;
use ir_runtime::{ErrorKind, Format, Opt, Output, ir};

use crate::{accepted, call, compile, sample};

const ONE: &str = "define i32 @one() { ret i32 1 }";

#[test]
fn a_blank_triple_is_the_hosts() {
    for code in accepted(&format!(
        r#"target triple = "unknown-unknown-unknown" {ONE}"#
    )) {
        assert_eq!(call!(code, "one", fn() -> i32), 1);
    }
}

#[test]
fn linker_options_stay_with_their_own_linker() {
    let options = r#"!llvm.linker.options = !{!0}  !0 = !{!"-lswiftCore"}"#;
    let code = compile(Opt::Default, &format!("{ONE} {options}")).unwrap();
    assert_eq!(call!(code, "one", fn() -> i32), 1);

    let context = Context::create();
    let module = sample(
        &context,
        format!(r#"target triple = "arm64-apple-macosx" {ONE} {options}"#),
    );
    let has_option = |output: Output<'_>| {
        output
            .text(Format::Assembly)
            .unwrap()
            .contains("-lswiftCore")
    };
    assert!(has_option(Output::new(&module)));
    assert!(!has_option(
        Output::new(&module).target("aarch64-unknown-linux-gnu")
    ));
}

#[test]
fn an_old_layout_is_not_silently_replaced() {
    ir! {
        mod moved {
            target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
            target triple = "x86_64-pc-linux-gnu"
            @pair = global { i8, i128 } zeroinitializer
        }
        mod kernel {
            target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-ni:7"
            target triple = "amdgcn-amd-amdhsa"
            declare i32 @llvm.ctlz.i32(i32)
            define amdgpu_kernel void @old(i32 %x) {
                %n = call i32 @llvm.ctlz.i32(i32 %x)
                ret void
            }
        }
    }
    let error = moved::module().bytes(Format::Object).unwrap_err();
    assert!(
        error.to_string().contains("the layout of `{ i8, i128 }`"),
        "{error}"
    );
    assert!(
        kernel::module()
            .text(Format::Assembly)
            .unwrap()
            .contains("s_endpgm")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn unknown_cpus_and_features_are_errors_on_every_target() {
    let context = Context::create();
    let module = sample(&context, ONE);
    let tuned = sample(&context, ONE.replace("()", r#"() "target-cpu"="abacus""#));
    for (triple, cpu) in [
        ("aarch64-unknown-linux-gnu", "cortex-a53"),
        ("riscv64-unknown-linux-gnu", "sifive-u74"),
        ("x86_64-unknown-linux-gnu", "haswell"),
    ] {
        let output = Output::new(&module).target(triple);
        output.clone().cpu(cpu).bytes(Format::Object).unwrap();
        for wrong in [
            output.clone().cpu("abacus"),
            output.features("+abacus"),
            Output::new(&tuned).target(triple),
        ] {
            let error = wrong.bytes(Format::Object).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.to_string().contains("abacus"), "{triple}: {error}");
        }
    }
}

#[test]
#[cfg(not(windows))]
fn a_convention_of_windows_is_refused_elsewhere() {
    crate::refused(
        "define cfguard_checkcc void @f(ptr %p) { ret void }",
        "only on Windows",
    );
}
