//! The macro knows LLVM 22's language. What the linked LLVM lacks of it is an error that says so.

mod support;

use ir_runtime::inkwell::context::Context;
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
    fast_cast: 20, "nnan", r"define float @f(double %x) { %r = fptrunc nnan double %x to float  ret float %r }";
    flag_attribute: 20, "noext", r"define void @f(i8 noext %x) { ret void }";
    declared_intrinsic: 20, "llvm.atan2", r"
        declare float @llvm.atan2.f32(float, float)
        define float @f(float %x) { %r = call float @llvm.atan2.f32(float %x, float %x)  ret float %r }";
    captures: 20, "captures", r"define void @f(ptr captures(address) %p) { ret void }";

    same_sign: 21, "samesign", r"define i1 @f(i8 %x) { %r = icmp samesign ult i8 %x, 1  ret i1 %r }";
    float_update: 21, "fmaximum", r"define void @f(ptr %p) { atomicrmw fmaximum ptr %p, float 1.0 seq_cst  ret void }";
    memory_location: 21, "errnomem", r"define void @f() memory(errnomem: write) { ret void }";
    dead_on_return: 21, "dead_on_return", r"define void @f(ptr dead_on_return %p) { ret void }";

    opcode: 22, "ptrtoaddr", r"define i64 @f(ptr %p) { %r = ptrtoaddr ptr %p to i64  ret i64 %r }";
    constant: 22, "ptrtoaddr", r"@g = global i64 ptrtoaddr (ptr @g to i64)";
    undeclared_intrinsic: 22, "llvm.clmul", r"define i32 @f(i32 %x) { %r = call i32 @llvm.clmul.i32(i32 %x, i32 3)  ret i32 %r }";
    new_signature: 22, "llvm.lifetime.start", r"
        declare void @llvm.lifetime.start.p0(ptr)
        define void @f() { %p = alloca i8  call void @llvm.lifetime.start.p0(ptr %p)  ret void }";
    two_attachments: 22, "type", r#"@g = global i8 0, !type !0, !type !1  !0 = !{i64 0, !"a"}  !1 = !{i64 0, !"b"}"#;
}
