//! Each part of the language, in a file of `language/` that uses all of it.

use std::fs;
use std::path::Path;

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::support::get_llvm_version;
use ir_runtime::{ErrorKind, Jit, ir};

use crate::oracle::assert_identical;
use crate::support::direct::recipe;
use crate::support::scratch::CHECKOUT;

macro_rules! chapters {
    ($($name:ident $path:literal)*) => {$(
        #[test]
        fn $name() {
            ir! { #[allow(undefined_behavior)] mod module { include $path } }
            let text = fs::read(Path::new(CHECKOUT).join($path)).unwrap();
            assert_identical(&module::module().build(&Context::create()).unwrap(), &text);
        }
    )*};
}

chapters! {
    types "tests/conformance/language/types.ll"
    constants "tests/conformance/language/constants.ll"
    globals "tests/conformance/language/globals.ll"
    functions "tests/conformance/language/functions.ll"
    instructions "tests/conformance/language/instructions.ll"
    memory "tests/conformance/language/memory.ll"
    exceptions "tests/conformance/language/exceptions.ll"
    metadata "tests/conformance/language/metadata.ll"
    intrinsics "tests/conformance/language/intrinsics.ll"
    old_spellings "tests/conformance/language/old_spellings.ll"
    old_intrinsics "tests/conformance/language/old_intrinsics.ll"
    old_targets "tests/conformance/language/old_targets.ll"
    debug_info "tests/conformance/language/debug_info.ll"
}

#[test]
fn llvm_23() {
    ir! { #[allow(undefined_behavior)] mod module { include "tests/conformance/language/llvm_23.ll" } }
    let context = Context::create();
    match module::module().build(&context) {
        Ok(built) => assert_identical(&built, include_bytes!("language/llvm_23.ll")),
        Err(error) => assert!(
            get_llvm_version().0 < 23 && error.kind() == ErrorKind::Unsupported,
            "{error}"
        ),
    }
}

#[test]
fn what_the_c_api_cannot_set_and_no_result_depends_on_is_dropped() {
    ir! {
        mod module {
            module asm(target_features: "+sse2", target_cpu: "x86-64") "one" "two"
            @a = global i8 0, no_sanitize_address, no_sanitize_hwaddress, align 2
            @b = global i8 0, sanitize_address_dyninit, sanitize_memtag
            @c = external global i32 align 4
            declare void @f() align 4 prefalign(16)
        }
    }
    assert_identical(
        &module::module().build(&Context::create()).unwrap(),
        br#"module asm "one" module asm "two"
            @a = global i8 0, align 2
            @b = global i8 0
            @c = external global i32, align 4
            declare void @f() align 4"#,
    );
}

#[test]
fn a_second_build_in_one_context_prints_as_the_first() {
    ir! {
        mod module {
            %inner = type { i8 }
            %outer = type { %inner, %hidden* }
            %hidden = type opaque
            @g = external global %hidden, !cycle !0
            define i8 @first(%outer %x) {
                %r = extractvalue %outer %x, 0, 0, !own !2
                ret i8 %r
            }
            !0 = !{!1}
            !1 = !{!0, i8 1}
            !2 = distinct !{i8 1}
        }
    }
    let context = Context::create();
    let [first, second] = [(); 2].map(|()| module::module().build(&context).unwrap());
    assert_eq!(first.to_string(), second.to_string());
}

#[test]
fn a_struct_that_differs_from_its_namesake_gets_another_name() {
    ir! { mod module { %pair = type { i8, i8 } @g = global %pair { i8 1, i8 2 } } }
    let context = Context::create();
    context.opaque_struct_type("pair").set_body(
        &[context.i8_type().into(), context.i64_type().into()],
        false,
    );
    let printed = module::module().build(&context).unwrap().to_string();
    assert!(printed.contains("%pair.0 = type { i8, i8 }"), "{printed}");
}

#[test]
fn inkwell_sees_the_layout() {
    ir! {
        mod module {
            target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
            declare void @elsewhere() addrspace(3)
        }
    }
    let context = Context::create();
    let module = module::module().build(&context).unwrap();
    assert_eq!(
        module.get_data_layout().as_str(),
        c"e-m:e-i64:64-f80:128-n8:16:32:64-S128"
    );
}

#[test]
fn what_the_c_api_cannot_build_is_refused_by_name() {
    for (text, name) in [
        ("@g = global i8 0, align 4294967296", "align 4294967296"),
        (
            "@g = global i8 0 \"bss-section\"=\"mine\"",
            "an attribute on a variable",
        ),
        (
            "@g = global ptr dso_local_equivalent @a @a = alias void (), ptr @f define void @f() { ret void }",
            "dso_local_equivalent",
        ),
        (
            "@g = global <2 x i64> ptrtoaddr (<2 x ptr> <ptr @g, ptr null> to <2 x i64>)",
            "ptrtoaddr",
        ),
        (
            "declare void @llvm.x86.sse41.ptestc()",
            "llvm.x86.sse41.ptestc",
        ),
        (
            "declare void @llvm.arm.neon.vclz.v4i32()",
            "llvm.arm.neon.vclz",
        ),
        (
            "define void @f() { call void @llvm.x86.sse2.psll.dq() ret void }",
            "llvm.x86.sse2.psll.dq",
        ),
        (
            "%a = type { i8 } %b = type { i8 } define void @f() { alloca inalloca { %a, %b } ret void }",
            "the same fields",
        ),
    ] {
        let error = recipe(text.as_bytes())
            .unwrap()
            .build(&Context::create())
            .unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.to_string().contains(name),
            "{error}"
        );
    }
}

#[test]
fn a_broken_module_with_an_old_intrinsic_is_an_error() {
    let text = r#"
        declare i8 @llvm.ctlz.i8(i8)
        declare i8 @llvm.localaddress()
        define void @f() { call i8 @llvm.localaddress() ret void }
        !llvm.module.flags = !{!0}
        !0 = !{i32 2, !"Debug Info Version", i32 3}"#;
    let error = recipe(text.as_bytes())
        .unwrap()
        .build(&Context::create())
        .unwrap_err();
    assert!(error.to_string().contains("llvm.localaddress"), "{error}");
}

#[test]
fn old_intrinsics_run_with_and_without_line_tables() {
    ir! {
        mod module {
            %pair = type { i32, i32 }
            declare void @llvm.lifetime.start.p0i8(i64, i8*)
            declare i32 @llvm.ctlz.i32(i32)
            define i32 @zeros(i32 %x) {
                %slot = alloca %pair
                call void @llvm.lifetime.start.p0i8(i64 8, i8* %slot)
                store i32 %x, i32* %slot
                %y = load i32, i32* %slot
                %r = call i32 @llvm.ctlz.i32(i32 %y)
                ret i32 %r
            }
        }
    }
    for debug in [false, true] {
        let jit = Jit::builder().debug(debug).build().unwrap();
        let code = module::module().compile(&jit).unwrap();
        // SAFETY: the slot is written before it is read, and this `ctlz` is defined for every number.
        assert_eq!(unsafe { [code.zeros(1), code.zeros(0)] }, [31, 32]);
    }
}
