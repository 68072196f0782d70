//! The guards on memory.

#![forbid(unsafe_code)]

use crate::{at_each_level, fault, guarded, ir};

const OUTSIDE: &str = "access out of bounds";
const READ_ONLY: &str = "write to read-only memory";

ir! {
    #[checked]
    mod slices {
        pub fn get(values: &[i32], index: i64) -> i32;
        pub fn set(values: &[i32], index: i64);
        pub fn word_at(bytes: &[u8], offset: i64) -> u32;
        pub fn second(pairs: &[[i16; 2]], index: i32) -> i16;
        pub fn four(values: &[i32], index: i64) -> [i32; 4];
        pub fn mark(shared: &[i32], own: &mut [i32], is_own: bool, index: i64);
        pub fn copy(to: &mut [u8], from: &[u8], start: i64, count: i64);
        pub fn fill(to: &mut [i32], count: i32);
        pub fn fill_shared(to: &[i32], count: i32);
        pub fn count(counters: &mut [u32; 2], index: i64) -> u32;
        pub fn doubled(bytes: &[u8]) -> [u8; 16];
        pub fn atomic_word(bytes: &[u8]) -> u32;
        pub fn steps(pairs: &[[i16; 2]], step: i64, count: i32, reads: bool) -> i16;
        pub fn two_indices(values: &[i32], first: i64, second: i64) -> i32;
        pub fn long_index(values: &[i32], index: i128) -> i32;
        pub fn far_constant(values: &[i32]) -> i32;

        define void @fill_shared(ptr %to, i64 %len, i32 %count) {
            call void @fill(ptr %to, i64 %len, i32 %count)
            ret void
        }
        define <16 x i8> @doubled(ptr %bytes, i64 %len) {
            %x = load <16 x i8>, ptr %bytes
            %r = add <16 x i8> %x, %x
            ret <16 x i8> %r
        }
        define i32 @atomic_word(ptr %bytes, i64 %len) {
            %x = load atomic i32, ptr %bytes monotonic, align 4
            ret i32 %x
        }
        define i16 @steps(ptr %pairs, i64 %len, i64 %step, i32 %count, i1 %reads) {
        entry:
            %field = getelementptr i16, ptr %pairs, i64 1
            br label %loop
        loop:
            %p = phi ptr [%pairs, %entry], [%q, %loop]
            %i = phi i32 [1, %entry], [%next, %loop]
            %q = getelementptr [2 x i16], ptr %p, i64 %step
            %next = add i32 %i, 1
            %more = icmp ult i32 %i, %count
            br i1 %more, label %loop, label %done
        done:
            br i1 %reads, label %read, label %skip
        read:
            %x = load i16, ptr %q
            ret i16 %x
        skip:
            ret i16 0
        }
        define i32 @two_indices(ptr %values, i64 %len, i64 %i, i64 %j) {
            %p = getelementptr inbounds i32, ptr %values, i64 %i
            %q = getelementptr inbounds i32, ptr %p, i64 %j
            %x = load i32, ptr %q
            ret i32 %x
        }
        define i32 @long_index(ptr %values, i64 %len, i128 %i) {
            %p = getelementptr inbounds i32, ptr %values, i128 %i
            %x = load i32, ptr %p
            ret i32 %x
        }
        define i32 @far_constant(ptr %values, i64 %len) {
            %p = getelementptr inbounds i32, ptr %values, i64 4611686018427387904
            %x = load i32, ptr %p
            ret i32 %x
        }
        define i32 @get(ptr %values, i64 %len, i64 %i) {
            %p = getelementptr inbounds i32, ptr %values, i64 %i
            %x = load i32, ptr %p
            ret i32 %x
        }
        define void @set(ptr %values, i64 %len, i64 %i) {
            %p = getelementptr inbounds i32, ptr %values, i64 %i
            store i32 0, ptr %p
            ret void
        }
        define i32 @word_at(ptr %bytes, i64 %len, i64 %offset) {
            %p = getelementptr i8, ptr %bytes, i64 %offset
            %x = load i32, ptr %p
            ret i32 %x
        }
        define i16 @second(ptr %pairs, i64 %len, i32 %i) {
            %p = getelementptr inbounds { i16, i16 }, ptr %pairs, i32 %i, i32 1
            %x = load i16, ptr %p
            ret i16 %x
        }
        define <4 x i32> @four(ptr %values, i64 %len, i64 %i) {
            %p = getelementptr inbounds i32, ptr %values, i64 %i
            %x = load <4 x i32>, ptr %p, align 4
            ret <4 x i32> %x
        }
        define void @mark(ptr %shared, i64 %shared.len, ptr %own, i64 %own.len, i1 %is_own, i64 %i) {
            %base = select i1 %is_own, ptr %own, ptr %shared
            %p = getelementptr inbounds i32, ptr %base, i64 %i
            store i32 1, ptr %p
            ret void
        }
        define void @copy(ptr %to, i64 %to.len, ptr %from, i64 %from.len, i64 %start, i64 %count) {
            %p = getelementptr inbounds i8, ptr %to, i64 %start
            tail call void @llvm.memcpy.p0.p0.i64(ptr align 16 %p, ptr %from, i64 %count, i1 false)
            ret void
        }
        define void @fill(ptr %to, i64 %len, i32 %count) {
            call void @llvm.memset.p0.i32(ptr %to, i8 -1, i32 %count, i1 false)
            ret void
        }
        define i32 @count(ptr %counters, i64 %i) {
            %p = getelementptr i32, ptr %counters, i64 %i
            %old = atomicrmw add ptr %p, i32 1 monotonic
            ret i32 %old
        }
    }
}

#[test]
fn an_index_stays_within_its_slice() {
    for code in at_each_level(&slices::module()) {
        assert_eq!(code.get(&[1, 2, 3], 2), 3);
        for index in [3, -1, 1 << 62, i64::MIN, i64::MAX] {
            assert_eq!(guarded(|| code.get(&[1, 2, 3], index)), fault(OUTSIDE));
        }
        assert_eq!(guarded(|| code.get(&[], 0)), fault(OUTSIDE));
        assert_eq!(
            [1, 2, -1].map(|index| guarded(|| code.second(&[[1, 2], [3, 4]], index)).ok()),
            [Some(4), None, None]
        );
        assert_eq!(
            [1, 2].map(|index| guarded(|| code.four(&[1, 2, 3, 4, 5], index)).ok()),
            [Some([2, 3, 4, 5]), None]
        );
        assert_eq!(guarded(|| code.four(&[1, 2], 0)), fault(OUTSIDE));
        assert_eq!(
            [1, 2].map(|index| guarded(|| code.count(&mut [5, 6], index)).ok()),
            [Some(6), None]
        );
    }
}

#[test]
fn a_shared_slice_is_not_written() {
    for code in at_each_level(&slices::module()) {
        assert_eq!(guarded(|| code.set(&[1], 0)), fault(READ_ONLY));
        let mut own = [0, 0];
        code.mark(&[0; 5], &mut own, true, 1);
        assert_eq!(
            guarded(|| code.mark(&[0; 5], &mut own, true, 2)),
            fault(OUTSIDE)
        );
        assert_eq!(
            guarded(|| code.mark(&[0; 5], &mut own, false, 2)),
            fault(READ_ONLY)
        );
        assert_eq!(own, [0, 1]);
    }
}

#[test]
fn an_alignment_that_rust_does_not_promise_is_lowered() {
    #[repr(align(16))]
    struct Aligned([u8; 18]);

    let bytes = &Aligned(std::array::from_fn(|index| index as u8)).0;
    for code in at_each_level(&slices::module()) {
        assert_eq!(code.word_at(&bytes[1..], 4), 0x0807_0605);
        assert_eq!(guarded(|| code.word_at(bytes, 15)), fault(OUTSIDE));
        assert_eq!(code.doubled(&bytes[1..])[15], 32);
        // An atomic access cannot do without.
        assert_eq!(
            [4, 5].map(|start| guarded(|| code.atomic_word(&bytes[start..]))),
            [Ok(0x0706_0504), fault("misaligned access")]
        );
    }
}

#[test]
fn an_index_does_not_wrap_round_into_its_slice() {
    let pairs = [[1, 2], [3, 4]];
    for code in at_each_level(&slices::module()) {
        for far in [i64::MIN, i64::MIN + 1, 1 << 62] {
            assert_eq!(guarded(|| code.steps(&pairs, far, 1, true)), fault(OUTSIDE));
            assert_eq!(code.steps(&pairs, far, 1, false), 0);
        }
        assert_eq!(
            guarded(|| code.steps(&pairs, 1 << 60, 8, true)),
            fault(OUTSIDE)
        );
        assert_eq!(code.steps(&pairs, 1, 1, true), 3);
        assert_eq!(
            [(1, 0), (1 << 50, -1 << 50), (i64::MIN, i64::MIN)]
                .map(|(i, j)| guarded(|| code.two_indices(&[5, 6], i, j))),
            [Ok(6), Ok(5), fault(OUTSIDE)]
        );
        assert_eq!(
            [1, 1 << 64].map(|i| guarded(|| code.long_index(&[5, 6], i))),
            [Ok(6), fault(OUTSIDE)]
        );
        assert_eq!(guarded(|| code.far_constant(&[5, 6])), fault(OUTSIDE));
    }
}

#[test]
fn both_ranges_of_a_copy_are_guarded() {
    for code in at_each_level(&slices::module()) {
        let mut to = [0; 4];
        code.copy(&mut to, &[1, 2, 3], 1, 3);
        code.copy(&mut to, &[], 100, 0);
        for (start, count) in [(2, 3), (0, 4), (-1, 1), (1, -1)] {
            assert_eq!(
                guarded(|| code.copy(&mut to, &[9; 3], start, count)),
                fault(OUTSIDE)
            );
        }
        assert_eq!(to, [0, 1, 2, 3]);

        let mut to = [0; 2];
        code.fill(&mut to, 5);
        assert_eq!(guarded(|| code.fill(&mut to, 9)), fault(OUTSIDE));
        assert_eq!(to, [-1, 255]);
    }
}

ir! {
    #[checked]
    #[allow(undefined_behavior)]
    mod objects {
        @flags = constant [2 x { i1, i32 }] [{ i1, i32 } { i1 true, i32 5 }, { i1, i32 } { i1 false, i32 6 }]

        define i32 @unaligned(i64 %offset) {
            %bytes = alloca [8 x i8]
            %p = getelementptr i8, ptr %bytes, i64 %offset
            %x = load i32, ptr %p
            ret i32 %x
        }
        @packed = constant <{ i8, i16 }> <{ i8 1, i16 500 }>, align 1
        define i16 @packed_field() {
            %x = load i16, ptr getelementptr (i8, ptr @packed, i64 1), align 2
            ret i16 %x
        }
        define i1 @flag(i64 %i) {
            %p = getelementptr { i1, i32 }, ptr @flags, i64 %i
            %x = load i1, ptr %p
            ret i1 %x
        }
        define void @clear(i64 %i) {
            %p = getelementptr { i1, i32 }, ptr @flags, i64 %i
            store i1 false, ptr %p
            ret void
        }
        define i8 @low_bit(i8 %x) {
            %byte = alloca i8
            store i8 %x, ptr %byte
            %bit = load i1, ptr %byte
            %r = zext i1 %bit to i8
            ret i8 %r
        }
        define i32 @unset_pointer(i1 %is_set) {
            %spill = alloca ptr
            br i1 %is_set, label %set, label %use
        set:
            store ptr getelementptr (i8, ptr @flags, i64 4), ptr %spill
            br label %use
        use:
            %p = load ptr, ptr %spill
            %x = load i32, ptr %p
            ret i32 %x
        }

        // Each turn has a new slot, and sees that of the turn before.
        define { i32, i32 } @slot_in_loop(i32 %turns) {
        entry:
            %first = alloca i32
            br label %loop
        loop:
            %i = phi i32 [1, %entry], [%next, %loop]
            %before = phi ptr [%first, %entry], [%slot, %loop]
            %slot = alloca i32
            %fresh = load i32, ptr %slot
            store i32 %i, ptr %slot
            %kept = load i32, ptr %before
            %next = add nsw i32 %i, 1
            %more = icmp slt i32 %i, %turns
            br i1 %more, label %loop, label %done
        done:
            %half = insertvalue { i32, i32 } poison, i32 %fresh, 0
            %both = insertvalue { i32, i32 } %half, i32 %kept, 1
            ret { i32, i32 } %both
        }
    }
}

#[test]
fn slots_start_as_zeros_and_any_bytes_may_be_read() {
    for code in at_each_level(&objects::module()) {
        assert_eq!(
            [4, 1, 8].map(|offset| guarded(|| code.unaligned(offset))),
            [Ok(0), fault("misaligned access"), fault(OUTSIDE)]
        );
        assert_eq!(
            [0, 1, 2].map(|index| guarded(|| code.flag(index))),
            [Ok(true), Ok(false), fault(OUTSIDE)]
        );
        assert_eq!(code.packed_field(), 500);
        assert_eq!(guarded(|| code.clear(0)), fault(READ_ONLY));
        assert_eq!([2, 3].map(|byte| code.low_bit(byte)), [0, 1]);
        assert_eq!(
            [true, false].map(|is_set| guarded(|| code.unset_pointer(is_set))),
            [Ok(5), fault(OUTSIDE)]
        );
        assert_eq!(code.slot_in_loop(5), (0, 4));
    }
}

ir! {
    #[checked]
    mod reversal {
        pub fn reverse(values: &mut [i32]);
        pub fn overrun(values: &mut [i32]);

        define void @swap(ptr %a, ptr %b) {
            %a.addr = alloca ptr
            store ptr %a, ptr %a.addr
            %x = load i32, ptr %a
            %y = load i32, ptr %b
            %again = load ptr, ptr %a.addr
            store i32 %y, ptr %again
            store i32 %x, ptr %b
            ret void
        }
        define void @reverse(ptr %values, i64 %len) {
            %is_short = icmp slt i64 %len, 2
            br i1 %is_short, label %done, label %more
        more:
            %end = getelementptr inbounds i32, ptr %values, i64 %len
            %last = getelementptr inbounds i8, ptr %end, i64 -4
            call void @swap(ptr %values, ptr %last)
            %rest = getelementptr inbounds i32, ptr %values, i64 1
            %fewer = sub nsw i64 %len, 2
            tail call void @reverse(ptr %rest, i64 %fewer)
            br label %done
        done:
            ret void
        }
        define void @overrun(ptr %values, i64 %len) {
            %more = add i64 %len, 1
            call void @reverse(ptr %values, i64 %more)
            ret void
        }
        define i32 @on_the_stack(i32 %x) {
            %pair = alloca [2 x i32]
            %second = getelementptr i32, ptr %pair, i64 1
            store i32 %x, ptr %second
            tail call void @reverse(ptr %pair, i64 2)
            %r = load i32, ptr %pair
            ret i32 %r
        }
    }
}

#[test]
fn bounds_follow_a_pointer_through_calls() {
    for code in at_each_level(&reversal::module()) {
        let mut values = [1, 2, 3, 4, 5];
        code.reverse(&mut values);
        assert_eq!(guarded(|| code.overrun(&mut values)), fault(OUTSIDE));
        assert_eq!(values, [5, 4, 3, 2, 1]);
        assert_eq!(code.on_the_stack(7), 7);
    }
}

#[test]
fn a_fault_is_located_in_the_users_file() {
    thread_local!(static FILE: std::cell::Cell<String> = const { std::cell::Cell::new(String::new()) });
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        FILE.set(panic.location().unwrap().file().to_owned());
        report(panic);
    }));
    assert_eq!(guarded(|| slices::get(&[], 0)), fault(OUTSIDE));
    assert_eq!(FILE.take(), file!());
}

#[test]
fn a_write_of_no_bytes_may_be_to_read_only_memory() {
    for code in at_each_level(&slices::module()) {
        let got = [0, 1].map(|count| guarded(|| code.fill_shared(&[7], count)));
        assert_eq!(got, [Ok(()), fault(READ_ONLY)]);
    }
}
