//! The plain part of the C library, and constant tables of pointers.

#![forbid(unsafe_code)]

use crate::{at_each_level, fault, guarded, ir};

const OUTSIDE: &str = "access out of bounds";

ir! {
    mod maths {
        declare float @hypotf(float, float) noreturn

        define float @distance(float %x, float %y) {
            %d = call float @hypotf(float %x, float %y)
            ret float %d
        }
    }

    #[checked]
    mod bytes {
        pub fn compare(left: &[u8], right: &[u8], len: usize) -> i32;
        pub fn after(bytes: &[u8], wanted: u32, len: usize) -> u8;
        pub fn exponent(x: f32, out: &mut [i32], byte: i64);

        declare float @frexpf(float, ptr)
        declare i32 @memcmp(ptr, ptr, i64)
        declare ptr @memchr(ptr, i32, i64)

        define void @exponent(float %x, ptr %out, i64 %len, i64 %byte) {
            %p = getelementptr i8, ptr %out, i64 %byte
            %fraction = call float @frexpf(float %x, ptr %p)
            ret void
        }
        define i32 @compare(ptr %left, i64 %left.len, ptr %right, i64 %right.len, i64 %len) {
            %order = call i32 @memcmp(ptr %left, ptr %right, i64 %len)
            ret i32 %order
        }
        define i8 @after(ptr %bytes, i64 %bytes.len, i32 %wanted, i64 %len) {
            %found = tail call ptr @memchr(ptr %bytes, i32 %wanted, i64 %len)
            %is_missing = icmp eq ptr %found, null
            br i1 %is_missing, label %none, label %some
        some:
            %p = getelementptr i8, ptr %found, i64 1
            %x = load i8, ptr %p
            ret i8 %x
        none:
            ret i8 0
        }
    }

    #[checked]
    mod strings {
        pub fn length(bytes: &[u8], from: i64) -> usize;

        declare i64 @strlen(ptr)

        @one = private constant [4 x i8] c"one"
        @three = private constant [6 x i8] c"three"
        @rows = constant [3 x { i32, ptr }] [
            { i32, ptr } { i32 1, ptr @one },
            { i32, ptr } { i32 3, ptr getelementptr inbounds (i8, ptr @three, i64 2) },
            { i32, ptr } zeroinitializer
        ]
        @distances = private constant [2 x i32] [
            i32 trunc (i64 sub (i64 ptrtoint (ptr @one to i64), i64 ptrtoint (ptr @distances to i64)) to i32),
            i32 trunc (i64 sub (i64 ptrtoint (ptr @three to i64), i64 ptrtoint (ptr @distances to i64)) to i32)
        ]

        define i64 @length(ptr %bytes, i64 %len, i64 %from) {
            %p = getelementptr i8, ptr %bytes, i64 %from
            %length = call i64 @strlen(ptr %p)
            ret i64 %length
        }
        define zeroext i8 @letter(i64 %word, i64 %i) {
            %entry = getelementptr ptr, ptr @rows, i64 %word
            %text = load ptr, ptr %entry
            %p = getelementptr i8, ptr %text, i64 %i
            %x = load i8, ptr %p
            ret i8 %x
        }
        define void @erase() {
            %text = load ptr, ptr getelementptr (ptr, ptr @rows, i64 1)
            store i8 0, ptr %text
            ret void
        }
        define i64 @relative_length(i32 %position) {
            %text = call ptr @llvm.load.relative.i32(ptr @distances, i32 %position)
            %length = call i64 @strlen(ptr %text)
            ret i64 %length
        }
    }
}

#[test]
fn maths_needs_no_guards_and_its_declaration_cannot_lie() {
    for code in at_each_level(&maths::module()) {
        assert_eq!(code.distance(3.0, 4.0), 5.0);
    }
}

#[test]
fn a_second_result_needs_room() {
    for code in at_each_level(&bytes::module()) {
        let mut out = [0; 2];
        let got = [1, 4, 8].map(|byte| guarded(|| code.exponent(8.0, &mut out, byte)));
        assert_eq!(
            (got, out),
            ([fault("misaligned access"), Ok(()), fault(OUTSIDE)], [0, 4])
        );
    }
}

#[test]
fn a_comparison_stays_within_both_slices() {
    for code in at_each_level(&bytes::module()) {
        let sign =
            |left: &[u8], right: &[u8], len| guarded(|| code.compare(left, right, len).signum());
        assert_eq!(sign(b"abc", b"ac", 2), Ok(-1));
        assert_eq!(sign(b"", b"", 0), Ok(0));
        assert_eq!(sign(b"abc", b"ac", 3), fault(OUTSIDE));
        assert_eq!(sign(b"ac", b"abc", 3), fault(OUTSIDE));
    }
}

#[test]
fn a_search_may_be_too_long_if_it_ends_in_time() {
    for code in at_each_level(&bytes::module()) {
        let after = |wanted: u8, len| guarded(|| code.after(&b"abcd"[..3], wanted.into(), len));
        assert_eq!(
            [after(b'a', 3), after(b'b', usize::MAX)],
            [Ok(b'b'), Ok(b'c')]
        );
        assert_eq!([after(b'd', 3), after(b'd', 4)], [Ok(0), fault(OUTSIDE)]);
        assert_eq!(after(b'c', 3), fault(OUTSIDE));
    }
}

#[test]
fn a_string_needs_its_terminator() {
    for code in at_each_level(&strings::module()) {
        let got = [-1, 0, 2, 3, 4].map(|from| guarded(|| code.length(&b"ab\0c\0"[..4], from)));
        assert_eq!(
            got,
            [fault(OUTSIDE), Ok(2), Ok(0), fault(OUTSIDE), fault(OUTSIDE)]
        );
    }
}

#[test]
fn a_pointer_from_a_table_has_the_bounds_of_its_target() {
    for code in at_each_level(&strings::module()) {
        let letter = |word, index| guarded(|| code.letter(word, index));
        assert_eq!(
            [2, 3, 4].map(|index| letter(1, index)),
            [Ok(b'e'), Ok(0), fault(OUTSIDE)]
        );
        assert_eq!(
            [-3, -2, 0].map(|index| letter(3, index)),
            [fault(OUTSIDE), Ok(b't'), Ok(b'r')]
        );
        // A number, a null pointer, and what follows the table.
        assert_eq!(
            [2, 5, 6].map(|word| letter(word, 0)),
            [(); 3].map(|()| fault(OUTSIDE))
        );
        assert_eq!(guarded(|| code.erase()), fault("write to read-only memory"));
    }
}

#[test]
fn a_table_may_hold_distances() {
    for code in at_each_level(&strings::module()) {
        let got = [-4, 0, 2, 4, 8].map(|position| guarded(|| code.relative_length(position)));
        assert_eq!(
            got,
            [
                fault(OUTSIDE),
                Ok(3),
                fault("misaligned access"),
                Ok(5),
                fault(OUTSIDE)
            ]
        );
    }
}
