//! References whose types only rustc knows: structs, aliases, atomics and C strings.

use std::cell::Cell;
use std::ffi::CStr;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};

use crate::support::threads::on_threads;
use crate::{at_each_level, fault, guarded, ir, outcome};

const OUTSIDE: &str = "access out of bounds";
const BINS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Triple(u16, u16, u16);

// SAFETY: it is three integers with no padding.
unsafe impl Zeroable for Triple {}
// SAFETY: as above.
unsafe impl Pod for Triple {}

type Word = u16;
type Words<'a> = &'a mut [u16];

ir! {
    #[checked]
    mod guards {
        use super::{AtomicU32, BINS, CStr, Cell, Triple, Word, Words};

        pub fn field(triple: &Triple, index: i64) -> u16;
        pub fn optional(triple: Option<&Triple>, index: i64) -> u16;
        pub fn pair(triples: &[Triple], index: i64) -> u32;
        pub fn fourth(triples: &[Triple], index: i64) -> u16;
        pub fn copy(to: &mut [Triple], from: &[Word; BINS]);
        pub fn clear(words: Words<'_>, index: i64);
        pub fn clear_shared(triple: &Triple);
        pub fn byte(text: &CStr, index: i64) -> u8;
        pub fn count(counters: &[AtomicU32], byte: i64) -> u32;
        pub fn same(cell: &Cell<u8>, other: &String) -> bool;
        pub fn letter(code: u32) -> char;

        define internal i16 @at(ptr %words, i64 %i) noinline {
            %p = getelementptr i16, ptr %words, i64 %i
            %x = load i16, ptr %p
            ret i16 %x
        }
        define fastcc zeroext i16 @field(ptr %triple, i64 %i) {
            %x = call i16 @at(ptr %triple, i64 %i)
            ret i16 %x
        }
        define i16 @optional(ptr %triple, i64 %i) {
            %x = call i16 @at(ptr %triple, i64 %i)
            ret i16 %x
        }
        define i32 @pair(ptr %triples, i64 %len, i64 %i) {
            %p = getelementptr i32, ptr %triples, i64 %i
            %x = load i32, ptr %p
            ret i32 %x
        }
        define i16 @fourth(ptr %triples, i64 %len, i64 %i) {
            %p = getelementptr i32, ptr %triples, i64 %i
            %x = load i16, ptr %p
            ret i16 %x
        }
        define void @copy(ptr %to, i64 %len, ptr %from) {
            call void @llvm.memcpy(ptr %to, ptr %from, i64 8, i1 false)
            ret void
        }
        define void @clear(ptr %words, i64 %len, i64 %i) {
            %p = getelementptr i16, ptr %words, i64 %i
            store i16 0, ptr %p
            ret void
        }
        define void @clear_shared(ptr %triple) {
            store i16 0, ptr %triple
            ret void
        }
        define i8 @byte(ptr %text, i64 %i) {
            %p = getelementptr i8, ptr %text, i64 %i
            %x = load i8, ptr %p
            ret i8 %x
        }
        define i32 @count(ptr %counters, i64 %len, i64 %byte) {
            %p = getelementptr i8, ptr %counters, i64 %byte
            %before = atomicrmw add ptr %p, i32 1 monotonic
            ret i32 %before
        }
        define i1 @same(ptr %a, ptr %b) {
            %same = icmp eq ptr %a, %b
            ret i1 %same
        }
        define i32 @letter(i32 %code) {
            ret i32 %code
        }
    }

    mod unguarded {
        use super::{AtomicU32, BINS, Triple, Word};

        pub fn swap<'a>(triple: &'a mut Triple);
        pub fn pick(words: &[Word; BINS], index: u64) -> u16;
        pub fn get(triples: &[Triple], index: usize) -> u16;
        pub fn count(counter: &AtomicU32) -> u32;

        define void @swap(ptr %triple) {
            %last = getelementptr inbounds i16, ptr %triple, i64 2
            %a = load i16, ptr %triple
            %c = load i16, ptr %last
            store i16 %c, ptr %triple
            store i16 %a, ptr %last
            ret void
        }
        define i16 @pick(ptr %words, i64 %i) {
            %low = and i64 %i, 3
            %p = getelementptr inbounds i16, ptr %words, i64 %low
            %x = load i16, ptr %p
            ret i16 %x
        }
        define i16 @get(ptr %triples, i64 %len, i64 %i) {
            %inside = icmp ult i64 %i, %len
            br i1 %inside, label %read, label %none
        read:
            %p = getelementptr inbounds [3 x i16], ptr %triples, i64 %i, i64 2
            %x = load i16, ptr %p
            ret i16 %x
        none:
            ret i16 0
        }
        define i32 @count(ptr %counter) {
            %before = atomicrmw add ptr %counter, i32 1 monotonic
            ret i32 %before
        }
    }
}

#[test]
fn a_struct_is_as_large_as_rust_says() {
    let triple = Triple(1, 2, 3);
    for code in at_each_level(&guards::module()) {
        let got = [-1, 0, 2, 3].map(|index| guarded(|| code.field(&triple, index)));
        assert_eq!(got, [fault(OUTSIDE), Ok(1), Ok(3), fault(OUTSIDE)]);
        let got = [Some(&triple), None].map(|triple| guarded(|| code.optional(triple, 0)));
        assert_eq!(got, [Ok(1), fault(OUTSIDE)]);
        assert_eq!(
            guarded(|| code.clear_shared(&triple)),
            fault("write to read-only memory")
        );
    }
}

#[test]
fn a_slice_ends_at_its_last_byte_whatever_it_is_indexed_by() {
    let one = [Triple(1, 2, 3)];
    for code in at_each_level(&guards::module()) {
        let got = [0, 1].map(|index| guarded(|| code.pair(&one, index)));
        assert_eq!(got, [Ok(0x2_0001), fault(OUTSIDE)]);
        let got = [1, 2].map(|index| guarded(|| code.fourth(&one, index)));
        assert_eq!(got, [Ok(3), fault(OUTSIDE)]);
    }
}

#[test]
fn aliases_and_constant_lengths_have_bounds() {
    for code in at_each_level(&guards::module()) {
        let mut triples = [Triple(0, 0, 0); 2];
        assert_eq!(
            guarded(|| code.copy(&mut triples[..1], &[1; BINS])),
            fault(OUTSIDE)
        );
        code.copy(&mut triples, &[1, 2, 3, 4]);
        assert_eq!(triples, [Triple(1, 2, 3), Triple(4, 0, 0)]);

        let mut words = [7; 3];
        let got = [1, 2].map(|index| guarded(|| code.clear(&mut words[..2], index)));
        assert_eq!((got, words), ([Ok(()), fault(OUTSIDE)], [7, 0, 7]));
    }
}

#[test]
fn a_c_string_ends_with_its_terminator() {
    for code in at_each_level(&guards::module()) {
        let got = [1, 2, 3].map(|index| guarded(|| code.byte(c"hi", index)));
        assert_eq!(got, [Ok(b'i'), Ok(0), fault(OUTSIDE)]);
    }
}

#[test]
fn atomics_are_shared_and_accessed_whole() {
    for code in at_each_level(&guards::module()) {
        let counters = [0, 0].map(AtomicU32::new);
        on_threads(2, |_| (0..1000).for_each(|_| _ = code.count(&counters, 4)));
        let got = [4, 2, 8].map(|byte| guarded(|| code.count(&counters, byte)));
        assert_eq!(got, [Ok(2000), fault("misaligned access"), fault(OUTSIDE)]);
        assert_eq!(counters[0].load(Ordering::Relaxed), 0);
    }
}

#[test]
fn a_reference_that_is_not_followed_may_have_any_type() {
    for code in at_each_level(&guards::module()) {
        assert!(!code.same(&Cell::new(1), &String::new()));
    }
}

#[test]
fn a_char_result_is_tested() {
    for code in at_each_level(&guards::module()) {
        let got = [0xE9, 0xD800].map(|code_point| outcome(|| code.letter(code_point)));
        assert_eq!(
            got,
            [Ok('é'), fault("the IR gave 0xd800, which is not a `char`")]
        );
    }
}

#[test]
fn offsets_that_the_proof_can_limit_need_no_guards() {
    for code in at_each_level(&unguarded::module()) {
        let mut triple = Triple(1, 2, 3);
        code.swap(&mut triple);
        assert_eq!(triple, Triple(3, 2, 1));
        assert_eq!(code.pick(&[4, 5, 6, 7], 7), 7);
        assert_eq!([0, 1].map(|index| code.get(&[triple], index)), [1, 0]);
        assert_eq!(code.count(&AtomicU32::new(9)), 9);
    }
}
