//! Coroutines are lowered everywhere, and their misuse is an error.

use ir_runtime::Opt;
use ir_runtime::inkwell::support::get_llvm_version;

use crate::{accepted, call, compile, refused};

const BEGIN: &str = "%handle = call ptr @llvm.coro.begin(token %id, ptr %memory)";
const ID: &str = "%id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)";

/// `@run` resumes a counter twice.
fn counter() -> String {
    let end = match get_llvm_version().0 {
        22.. => "void",
        _ => "i1",
    };
    format!(
        "declare token @llvm.coro.id(i32, ptr, ptr, ptr)
         declare ptr @llvm.coro.begin(token, ptr)
         declare token @llvm.coro.save(ptr)
         declare i8 @llvm.coro.suspend(token, i1)
         declare {end} @llvm.coro.end(ptr, i1, token)
         declare void @llvm.coro.resume(ptr)
         define ptr @count(ptr %memory, ptr %out, i1 %flag) presplitcoroutine {{
         entry:
             {ID}
             {BEGIN}
             br label %loop
         loop:
             %n = phi i32 [ 10, %entry ], [ %next, %loop ]
             %next = add i32 %n, 1
             store i32 %n, ptr %out
             %why = call i8 @llvm.coro.suspend(token none, i1 false)
             switch i8 %why, label %leave [ i8 0, label %loop ]
         leave:
             call {end} @llvm.coro.end(ptr %handle, i1 false, token none)
             ret ptr %handle
         }}
         define i32 @run() {{
             %frame = alloca [32 x i64]
             %out = alloca i32
             %handle = call ptr @count(ptr %frame, ptr %out, i1 false)
             call void @llvm.coro.resume(ptr %handle)
             call void @llvm.coro.resume(ptr %handle)
             %n = load i32, ptr %out
             ret i32 %n
         }}"
    )
}

#[test]
fn a_coroutine_compiles_with_any_pipeline() {
    // SAFETY: `sroa` keeps the meaning of code.
    let custom = compile(unsafe { Opt::custom("sroa") }, &counter()).unwrap();
    for code in accepted(&counter()).into_iter().chain([custom]) {
        assert_eq!(call!(code, "run", fn() -> i32), 12);
    }
}

#[test]
fn misuse_is_an_error() {
    let second = format!("{ID}\n{}", ID.replace("%id", "%other"));
    let early = format!("%early = call i8 @llvm.coro.suspend(token none, i1 false)\n{BEGIN}");
    let shared = "%saved = call token @llvm.coro.save(ptr null)
                  %once = call i8 @llvm.coro.suspend(token %saved, i1 false)
                  %why = call i8 @llvm.coro.suspend(token %saved";
    let needs_id = match get_llvm_version().0 {
        ..23 => "the token of `@llvm.coro.id`",
        _ => "must refer to coro.id",
    };
    for (from, to, expected) in [
        (" presplitcoroutine", "", "attribute `presplitcoroutine`"),
        (
            BEGIN,
            "%handle = freeze ptr %memory",
            "one call of `@llvm.coro.begin`",
        ),
        (ID, &second, "one call of `@llvm.coro.id`"),
        (BEGIN, &early, "must come after"),
        ("begin(token %id", "begin(token none", needs_id),
        (
            "suspend(token none",
            "suspend(token %id",
            "`@llvm.coro.save`",
        ),
        (
            "%why = call i8 @llvm.coro.suspend(token none",
            shared,
            "one `@llvm.coro.suspend`",
        ),
        ("none, i1 false)", "none, i1 %flag)", "`true` or `false`"),
        (
            "false, token none",
            "false, token %id",
            "`@llvm.coro.end.results`",
        ),
        ("(i32 0, ptr null", "(i32 3, ptr null", "power of two"),
        ("(i32 0, ptr null", "(i32 0, ptr %out", "promise"),
    ] {
        refused(&counter().replace(from, to), expected);
    }
    refused(
        "declare i64 @llvm.coro.size.i64()
         define i64 @f() { %n = call i64 @llvm.coro.size.i64()  ret i64 %n }",
        "in `@f`, `@llvm.coro.size` belongs in a `presplitcoroutine` function",
    );
}
