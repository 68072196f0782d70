//! Rust types that a signature chooses.

use std::ptr::NonNull;

use crate::{at_each_level, ir};

#[repr(C)]
struct Point {
    x: f64,
    y: f64,
}

type Samples<'a> = &'a [f32];
type Pair = (u8, [usize; 2]);

ir! {
    mod k {
        use super::{Pair, Point, Samples};
        use std::ptr::NonNull;

        /// The same, in other types.
        pub fn same(pair: Pair) -> Pair;
        #[link_name = "code"]
        pub fn ord(c: char) -> u32;
        pub unsafe fn fill(to: *mut u8, len: usize);
        #[unsafe(trusted)]
        #[link_name = "fill"]
        pub fn fill_slice(to: &mut [u8]);
        #[unsafe(trusted)]
        pub fn total(values: &[f32]) -> f32;
        #[unsafe(trusted)]
        #[link_name = "total"]
        pub fn total_alias(values: Samples<'_>) -> f32;
        pub fn len(_: &str) -> usize;
        #[unsafe(trusted)]
        #[link_name = "_Z1yP5Point"]
        pub(crate) fn y(p: &Point) -> &f64;
        pub fn is_null(p: Option<&u8>) -> bool;
        #[link_name = "pointer"]
        pub fn non_null(p: *const u8) -> Option<NonNull<u8>>;
        #[unsafe(trusted)]
        pub fn apply(f: extern "C" fn(i32) -> i32, x: i32) -> i32;

        define { i8, [2 x i64] } @same({ i8, [2 x i64] } %s) { ret { i8, [2 x i64] } %s }
        define i32 @code(i32 %c) { ret i32 %c }
        define void @fill(ptr %to, i64 %len) {
            call void @llvm.memset.p0.i64(ptr %to, i8 7, i64 %len, i1 false)
            ret void
        }
        define float @total(ptr %values, i64 %len) {
        entry:
            br label %test
        test:
            %i = phi i64 [0, %entry], [%next, %add]
            %sum = phi float [0.0, %entry], [%more, %add]
            %done = icmp eq i64 %i, %len
            br i1 %done, label %exit, label %add
        add:
            %p = getelementptr float, ptr %values, i64 %i
            %value = load float, ptr %p
            %more = fadd float %sum, %value
            %next = add i64 %i, 1
            br label %test
        exit:
            ret float %sum
        }
        define i64 @len(ptr %text, i64 %len) { ret i64 %len }
        define ptr @_Z1yP5Point(ptr %p) { %y = getelementptr double, ptr %p, i64 1  ret ptr %y }
        define i1 @is_null(ptr %p) { %r = icmp eq ptr %p, null  ret i1 %r }
        define ptr @pointer(ptr %p) { ret ptr %p }
        define i32 @apply(ptr %f, i32 %x) { %r = call i32 %f(i32 %x)  ret i32 %r }
    }
}

#[test]
fn aliases_and_unsigned_types_match() {
    assert_eq!(k::same((200, [usize::MAX, 1])), (200, [usize::MAX, 1]));
    assert_eq!(k::ord('é'), 0xe9);
}

#[test]
fn a_slice_is_a_pointer_and_a_length() {
    for code in at_each_level(&k::module()) {
        let mut bytes = [0; 5];
        code.fill_slice(&mut bytes[3..]);
        // SAFETY: the array has more than one byte.
        unsafe { code.fill(bytes.as_mut_ptr(), 1) };
        assert_eq!(bytes, [7, 0, 0, 7, 7]);
        assert_eq!(
            [
                code.total(&[1.0, 2.5]),
                code.total(&[]),
                code.total_alias(&[4.0])
            ],
            [3.5, 0.0, 4.0]
        );
        assert_eq!(code.len("é!"), 3);
    }
}

#[test]
fn references_and_pointers_are_ptr() {
    let point = Point { x: 1.0, y: 2.0 };
    assert_eq!((point.x, k::y(&point)), (1.0, &2.0));
    assert_eq!([k::is_null(None), k::is_null(Some(&0))], [true, false]);
    assert_eq!(k::non_null(std::ptr::null()), None);
    assert_eq!(k::non_null(std::ptr::dangling()), Some(NonNull::dangling()));
}

#[test]
fn a_c_function_is_a_callback() {
    extern "C" fn negate(x: i32) -> i32 {
        -x
    }
    assert_eq!(k::apply(negate, 4), -4);
}
