//! The macro knows LLVM 23's language. What the linked LLVM lacks of it is built in that LLVM's own
//! terms, dropped if it is a hint, or else an error that says so.

mod support;

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::intrinsics::Intrinsic;
use ir_runtime::inkwell::support::get_llvm_version;
use ir_runtime::{Blueprint, ErrorKind, Jit, ir};

use support::llvm::sample;
use support::text::assert_error;

/// From LLVM `since`, the module is what that LLVM reads the text as. Before, the error has `word`.
#[track_caller]
fn check<C>(module: Blueprint<C>, text: &str, since: u32, word: &str) {
    let (ours, theirs, (linked, ..)) = (Context::create(), Context::create(), get_llvm_version());
    let (built, compiled) = (module.build(&ours), module.compile(&Jit::new().unwrap()));
    if linked < since {
        let parts = [word, &format!("LLVM {linked}")];
        assert_error(built, ErrorKind::Unsupported, &parts);
        return assert_error(compiled, ErrorKind::Unsupported, &parts);
    }
    assert_eq!(
        built.unwrap().to_string(),
        sample(&theirs, text).to_string()
    );
    compiled.unwrap();
}

macro_rules! cases {
    ($($name:ident: $since:literal, $word:literal, $text:literal;)*) => {$(
        #[test]
        fn $name() {
            ir! { mod sample { $text } }
            check(sample::module(), $text, $since, $word);
        }
    )*};
}

cases! {
    old_attribute: 19, "", r"define void @f(ptr nocapture readonly %p) { ret void }";
    old_lifetime: 19, "", r"
        declare void @llvm.lifetime.start.p0(i64, ptr)
        define void @f() { %p = alloca i8  call void @llvm.lifetime.start.p0(i64 1, ptr %p)  ret void }";

    update: 20, "usub_sat", r"define void @f(ptr %p) { atomicrmw usub_sat ptr %p, i32 1 seq_cst  ret void }";
    scope: 20, "syncscope", r#"define void @f() { fence syncscope("agent") seq_cst  ret void }"#;
    flag_attribute: 20, "noext", r"define void @f(i8 noext %x) { ret void }";
    declared_intrinsic: 20, "llvm.atan2", r"
        declare float @llvm.atan2.f32(float, float)
        define float @f(float %x) { %r = call float @llvm.atan2.f32(float %x, float %x)  ret float %r }";

    float_update: 21, "fmaximum", r"define void @f(ptr %p) { atomicrmw fmaximum ptr %p, float 1.0 seq_cst  ret void }";

    opcode: 22, "ptrtoaddr", r"define i64 @f(ptr %p) { %r = ptrtoaddr ptr %p to i64  ret i64 %r }";
    constant: 22, "ptrtoaddr", r"@g = global i64 ptrtoaddr (ptr @g to i64)";
    undeclared_intrinsic: 22, "llvm.clmul", r"define i32 @f(i32 %x) { %r = call i32 @llvm.clmul.i32(i32 %x, i32 3)  ret i32 %r }";
    new_signature: 22, "llvm.lifetime.start", r"
        declare void @llvm.lifetime.start.p0(ptr)
        define void @f() { %p = alloca i8  call void @llvm.lifetime.start.p0(ptr %p)  ret void }";
    two_attachments: 22, "type", r#"@g = global i8 0, !type !0, !type !1  !0 = !{i64 0, !"a"}  !1 = !{i64 0, !"b"}"#;

    number_update: 23, "fmaximumnum", r"define void @f(ptr %p) { atomicrmw fmaximumnum ptr %p, float 1.0 seq_cst  ret void }";
    masked_division: 23, "llvm.masked.udiv", r"
        define <2 x i8> @f(<2 x i8> %x, <2 x i1> %m) {
            %r = call <2 x i8> @llvm.masked.udiv.v2i8(<2 x i8> %x, <2 x i8> %x, <2 x i1> %m)
            ret <2 x i8> %r
        }";
    vector_update: 23, "<2 x i32>", r"define internal void @f(ptr %p) { atomicrmw add ptr %p, <2 x i32> splat (i32 1) seq_cst  ret void }";
}

/// From LLVM `since`, the module is what that LLVM reads `text` as. Before, it is what it reads `older` as.
macro_rules! translations {
    ($($name:ident: $since:literal, $text:literal => $older:literal;)*) => {$(
        #[test]
        fn $name() {
            ir! { mod sample { $text } }
            let text = if get_llvm_version().0 < $since { $older } else { $text };
            check(sample::module(), text, 0, "");
        }
    )*};
}

translations! {
    fast_cast: 20, r"define float @f(double %x) { %r = fptrunc nnan double %x to float  ret float %r }"
        => r"define float @f(double %x) { %r = fptrunc double %x to float  ret float %r }";
    captures: 20, r"define void @f(ptr captures(address) %p) { ret void }" => r"define void @f(ptr %p) { ret void }";

    same_sign: 21, r"define i1 @f(i8 %x) { %r = icmp samesign ult i8 %x, 1  ret i1 %r }"
        => r"define i1 @f(i8 %x) { %r = icmp ult i8 %x, 1  ret i1 %r }";
    memory_location: 21, r"define void @f() memory(errnomem: write) { ret void }" => r"define void @f() { ret void }";
    dead_on_return: 21, r"define void @f(ptr dead_on_return %p) { ret void }" => r"define void @f(ptr %p) { ret void }";

    floats: 23, r"@g = global { float, half, double } { float 0.1, half f0x3C01, double -inf }"
        => r"@g = global { float, half, double } { float 0x3FB99999A0000000, half 0xH3C01, double 0xFFF0000000000000 }";
    fast_conversion: 23, r"define float @f(i8 %x) { %r = uitofp fast nneg i8 %x to float  ret float %r }"
        => r"define float @f(i8 %x) { %r = uitofp nneg i8 %x to float  ret float %r }";
    hints: 23, r"define void @f(ptr dead_on_return(4) %p) flatten noipa nooutline { ret void }"
        => r#"define void @f(ptr %p) "nooutline" { ret void }"#;
    denormals: 23, r"define void @f() denormal_fpenv(preservesign, float: positivezero|ieee) { ret void }"
        => r#"define void @f() "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="positive-zero,ieee" { ret void }"#;
    overloaded_pointer: 23, r"
        declare ptr @llvm.returnaddress.p0(i32)
        define ptr @f() { %r = call ptr @llvm.returnaddress.p0(i32 0)  ret ptr %r }"
        => r"
        declare ptr @llvm.returnaddress(i32)
        define ptr @f() { %r = call ptr @llvm.returnaddress(i32 0)  ret ptr %r }";
    bytes: 23, r#"
        @g = global { [2 x b8], b64 } { [2 x b8] c"hi", b64 bitcast (ptr @g to b64) }
        define b64 @f(ptr %p) { %b = load b64, ptr %p  %q = bitcast b64 %b to ptr  %r = bitcast ptr %q to b64  ret b64 %r }"#
        => r#"
        @g = global { [2 x i8], i64 } { [2 x i8] c"hi", i64 ptrtoint (ptr @g to i64) }
        define i64 @f(ptr %p) { %b = load i64, ptr %p  %q = inttoptr i64 %b to ptr  %r = ptrtoint ptr %q to i64  ret i64 %r }"#;
}

#[test]
fn the_newest_llvm_has_every_intrinsic_that_the_macro_knows() {
    let lacking: Vec<_> = ir_model::intrinsic::all()
        .filter(|known| {
            !known.has(ir_model::intrinsic::Property::Former)
                && Intrinsic::find(&format!("llvm.{}", known.name)).is_none()
        })
        .map(|known| known.name)
        .collect();
    assert_eq!(
        lacking.is_empty(),
        get_llvm_version().0 >= 23,
        "{lacking:?}"
    );
}

#[test]
fn both_names_of_bit_deposit_build() {
    ir! {
        mod sample {
            declare i32 @llvm.pdep.i32(i32, i32)
            define i32 @f(i32 %x) {
                %a = call i32 @llvm.pdep.i32(i32 %x, i32 5)
                %b = call i32 @llvm.x86.bmi.pdep.32(i32 %a, i32 5)
                ret i32 %b
            }
        }
    }
    let name = match get_llvm_version().0 {
        23.. => "call i32 @llvm.pdep.i32(",
        _ => "call i32 @llvm.x86.bmi.pdep.32(",
    };
    let printed = sample::module()
        .build(&Context::create())
        .unwrap()
        .to_string();
    assert_eq!(printed.matches(name).count(), 2, "{printed}");
}
