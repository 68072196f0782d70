//! The limit on the width of a value.

use crate::{accepted, call, refused};

const TOO_WIDE: &str = "wider than the limit";

#[test]
fn the_limit_covers_results_parameters_and_instructions() {
    for ty in [
        "[1025 x i8]",
        "<4097 x i8>",
        "[3 x <2048 x float>]",
        "<1025 x i24>",
        "<513 x i65>",
        "i8193",
        "[4294967295 x {}]",
    ] {
        for text in [
            "define T @f() { ret T zeroinitializer }",
            "define void @f(T %x) { ret void }",
            "define void @f(ptr %g) { call void %g(T zeroinitializer)  ret void }",
            "define void @f() { %x = freeze T poison  ret void }",
            "define void @f(ptr %p) { store volatile T zeroinitializer, ptr %p  ret void }",
        ] {
            refused(&text.replace('T', ty), TOO_WIDE);
        }
    }
}

#[test]
fn arguments_count_together() {
    let arguments = ["[60 x i8] zeroinitializer"; 69].join(", ");
    refused(
        &format!("define void @f(ptr %g) {{ call void (...) %g({arguments})  ret void }}"),
        "arguments of a call together",
    );
    refused(
        "define void @f([900 x i8], [900 x i8], [900 x i8], [900 x i8], [900 x i8]) { ret void }",
        "parameters together",
    );
}

#[test]
fn values_at_the_limit_compile() {
    let text = "define void @double(ptr %p) {
                    %v = load <4096 x i8>, ptr %p, align 1
                    %w = add <4096 x i8> %v, %v
                    store <4096 x i8> %w, ptr %p, align 1
                    ret void
                }
                define i8 @last([1024 x i8] %a) { %x = extractvalue [1024 x i8] %a, 1023  ret i8 %x }";
    for code in accepted(text) {
        let mut bytes = [3_u8; 4096];
        call!(code, "double", fn(*mut u8), bytes.as_mut_ptr());
        assert_eq!(bytes, [6; 4096]);
    }
}

#[test]
fn copies_and_fills_have_no_limit() {
    const LEN: usize = 70_000;
    let text = r#"
        define void @shift(ptr %from, ptr %to) noinline optnone {
            %a = load T, ptr %from
            store T %a, ptr %to
            store T zeroinitializer, ptr %from
            ret void
        }
        define i8 @swap(ptr %p, ptr %q) {
            %a = load T, ptr %p
            %b = load T, ptr %q
            store T %b, ptr %p
            store T %a, ptr %q
            %last = extractvalue T %a, 69999
            ret i8 %last
        }
        define void @fill(ptr %p) { store T c"BYTES", ptr %p  ret void }"#;
    let text = text.replace("BYTES", &"ab".repeat(LEN / 2));
    for code in accepted(&text.replace('T', &format!("[{LEN} x i8]"))) {
        let (mut p, mut q) = (vec![7_u8; LEN], vec![1_u8; LEN]);
        let (to_p, to_q) = (p.as_mut_ptr(), q.as_mut_ptr());
        assert_eq!(
            call!(code, "swap", fn(*mut u8, *mut u8) -> u8, to_p, to_q),
            7
        );
        assert!(p == [1; LEN] && q == [7; LEN]);
        call!(
            code,
            "shift",
            fn(*mut u8, *mut u8),
            p.as_mut_ptr(),
            q.as_mut_ptr()
        );
        assert!(p == [0; LEN] && q == [1; LEN]);
        call!(code, "fill", fn(*mut u8), p.as_mut_ptr());
        assert!(p == b"ab".repeat(LEN / 2));
    }
}

#[test]
fn vectors_of_one_bit_are_passed() {
    let text = "
        define i8 @pick(<1 x i1> %a, { i8, [7 x <1 x i1>] } %b) noinline optnone {
            %first = extractelement <1 x i1> %a, i32 0
            %in.memory = extractvalue { i8, [7 x <1 x i1>] } %b, 1, 6
            %last = extractelement <1 x i1> %in.memory, i32 0
            %byte = extractvalue { i8, [7 x <1 x i1>] } %b, 0
            %both = and i1 %first, %last
            %r = select i1 %both, i8 %byte, i8 0
            ret i8 %r
        }
        define i8 @f(i1 %x, i1 %y) noinline optnone {
            %a = insertelement <1 x i1> poison, i1 %x, i32 0
            %v = insertelement <1 x i1> poison, i1 %y, i32 0
            %b = insertvalue { i8, [7 x <1 x i1>] } { i8 9, [7 x <1 x i1>] zeroinitializer }, <1 x i1> %v, 1, 6
            %r = call i8 @pick(<1 x i1> %a, { i8, [7 x <1 x i1>] } %b)
            ret i8 %r
        }";
    for code in accepted(text) {
        let inputs = [(false, false), (false, true), (true, false), (true, true)];
        let results = inputs.map(|(x, y)| call!(code, "f", fn(bool, bool) -> u8, x, y));
        assert_eq!(results, [0, 0, 0, 9]);
    }
}

#[test]
#[cfg_attr(feature = "llvm19-1", ignore = "needs LLVM 20")]
fn the_last_active_lane_is_found_in_vectors_of_any_length() {
    for len in [1, 2, 3, 4, 32, 64] {
        let text = format!(
            "define i32 @last(ptr %values, i64 %bits) {{
                %vector = load <{len} x i32>, ptr %values, align 4
                %wide = zext i64 %bits to i128
                %low = trunc i128 %wide to i{len}
                %mask = bitcast i{len} %low to <{len} x i1>
                %r = call i32 @llvm.experimental.vector.extract.last.active.v{len}i32(<{len} x i32> %vector, <{len} x i1> %mask, i32 -1)
                ret i32 %r
            }}"
        );
        let values: Vec<i32> = (100..100 + len).collect();
        for code in accepted(&text) {
            let last = |bits| {
                call!(
                    code,
                    "last",
                    fn(*const i32, u64) -> i32,
                    values.as_ptr(),
                    bits
                )
            };
            let middle = len / 2;
            assert_eq!(
                [0, 1, 1 | 1 << middle, u64::MAX].map(last),
                [-1, 100, 100 + middle, 99 + len]
            );
        }
    }
}
