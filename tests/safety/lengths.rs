//! Guards on objects whose length is spliced, or is a value.

#![forbid(unsafe_code)]

use crate::{at_each_level, fault, guarded, ir};

const OUTSIDE: &str = "access out of bounds";
const TOO_LARGE: &str = "stack slot of over 8 MiB";

ir! {
    #[checked]
    mod table(values: &[i32], room: usize) {
        @table = constant [#{values.len()} x i32] #values

        define i32 @get(i64 %i) {
            %p = getelementptr inbounds [#{values.len()} x i32], ptr @table, i64 0, i64 %i
            %x = load i32, ptr %p
            ret i32 %x
        }
        define i32 @first() {
            %x = load i32, ptr @table
            ret i32 %x
        }
        define i32 @scratch(i64 %to, i64 %from) {
            %slot = alloca [#room x i32]
            %r = call i32 @write_and_read(ptr %slot, i64 %to, i64 %from)
            ret i32 %r
        }
        define i32 @sized(i32 %len, i64 %to, i64 %from) {
            %spill = alloca ptr
            %slot = alloca i32, i32 %len
            store ptr %slot, ptr %spill
            %start = load ptr, ptr %spill
            %r = call i32 @write_and_read(ptr %start, i64 %to, i64 %from)
            ret i32 %r
        }
        define internal i32 @write_and_read(ptr %slot, i64 %to, i64 %from) {
            %p = getelementptr inbounds i32, ptr %slot, i64 %to
            store i32 7, ptr %p
            %q = getelementptr inbounds i32, ptr %slot, i64 %from
            %x = load i32, ptr %q
            ret i32 %x
        }
    }
}

#[test]
fn a_spliced_array_is_as_long_as_its_splice() {
    for code in at_each_level(&table::module(&[4, 5], 3)) {
        let got = [-1, 0, 1, 2].map(|index| guarded(|| code.get(index)));
        assert_eq!(got, [fault(OUTSIDE), Ok(4), Ok(5), fault(OUTSIDE)]);
        let got = [1, 2, 3].map(|index| guarded(|| code.scratch(2, index)));
        assert_eq!(got, [Ok(0), Ok(7), fault(OUTSIDE)]);
        assert_eq!(code.first(), 4);
    }
}

#[test]
fn a_spliced_array_may_be_empty_or_huge() {
    for code in at_each_level(&table::module(&[], 1 << 31)) {
        assert_eq!(guarded(|| code.first()), fault(OUTSIDE));
        assert_eq!(guarded(|| code.scratch(0, 0)), fault(TOO_LARGE));
    }
}

#[test]
fn a_slot_is_as_long_as_its_count() {
    for code in at_each_level(&table::module(&[], 0)) {
        let got = [0, 2, 3, -1].map(|len| guarded(|| code.sized(len, 2, 2)));
        assert_eq!(
            got,
            [fault(OUTSIDE), fault(OUTSIDE), Ok(7), fault(TOO_LARGE)]
        );
        assert_eq!(code.sized(100, 0, 99), 0);
    }
}

ir! {
    #[checked]
    mod reader {
        pub fn byte(text: &str, index: i64) -> u8;
        pub fn flag(flags: &[bool], index: i64) -> bool;

        define i8 @byte(ptr %text, i64 %len, i64 %i) {
            %p = getelementptr i8, ptr %text, i64 %i
            %x = load i8, ptr %p
            ret i8 %x
        }
        define i1 @flag(ptr %flags, i64 %len, i64 %i) {
            %p = getelementptr i1, ptr %flags, i64 %i
            %x = load i1, ptr %p
            ret i1 %x
        }
    }
}

#[test]
fn text_and_flags_may_be_read() {
    for code in at_each_level(&reader::module()) {
        let got = [1, 2].map(|index| guarded(|| code.byte("é", index)));
        assert_eq!(got, [Ok(0xA9), fault(OUTSIDE)]);
        let got = [0, 1, 2].map(|index| guarded(|| code.flag(&[false, true], index)));
        assert_eq!(got, [Ok(false), Ok(true), fault(OUTSIDE)]);
    }
}

ir! {
    #[checked]
    mod picked(index: u32, lanes: u32) {
        define i32 @element(i32 %shift) {
            %poison = shl i32 1, %shift
            %pair = insertvalue [2 x i32] [i32 0, i32 7], i32 %poison, 0
            %r = extractvalue [2 x i32] %pair, #index
            ret i32 %r
        }
        define i32 @reversed(i32 %shift) {
            %poison = shl i32 1, %shift
            %lanes = insertelement <#lanes x i32> splat (i32 7), i32 %poison, i32 0
            %back = call <#lanes x i32> @llvm.vector.reverse(<#lanes x i32> %lanes)
            %r = extractelement <#lanes x i32> %back, i32 0
            ret i32 %r
        }
    }
}

#[test]
fn poison_that_a_splice_leaves_out_is_no_fault() {
    for code in at_each_level(&picked::module(1, 4)) {
        assert_eq!(guarded(|| code.element(32)), Ok(7));
        assert_eq!(guarded(|| code.reversed(32)), Ok(7));
    }
}

ir! {
    #[checked]
    mod lane_by_lane(lanes: u32, halves: u32) {
        define i16 @half(i32 %shift, i32 %index) {
            %amounts = insertelement <#lanes x i32> zeroinitializer, i32 %shift, i32 0
            %shifted = shl <#lanes x i32> splat (i32 1), %amounts
            %sum = add <#lanes x i32> %shifted, splat (i32 6)
            %halves = bitcast <#lanes x i32> %sum to <#halves x i16>
            %r = extractelement <#halves x i16> %halves, i32 %index
            ret i16 %r
        }
    }
}

#[test]
fn poison_stays_in_its_lanes_of_a_spliced_vector() {
    let shift = || fault("shift by the width or more");
    for code in at_each_level(&lane_by_lane::module(4, 8)) {
        let got = [0, 1, 2, 3].map(|index| guarded(|| code.half(32, index)));
        assert_eq!(got, [shift(), shift(), Ok(7), Ok(0)]);
    }
}
