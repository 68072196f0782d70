//! Guards on pointers that a function of the module returns.

#![forbid(unsafe_code)]

use crate::{at_each_level, fault, guarded, ir};

const OUTSIDE: &str = "access out of bounds";

ir! {
    #[checked]
    mod helpers {
        pub fn get(values: &[i32], index: i64) -> i32;
        pub fn set(values: &[i32], index: i64);
        pub fn after(values: &[i32], wanted: i32) -> i32;

        @primes = constant [3 x i32] [i32 2, i32 3, i32 5]

        define internal ptr @at(ptr %base, i64 %i) noinline {
            %spill = alloca ptr
            store ptr %base, ptr %spill
            %start = load ptr, ptr %spill
            %p = getelementptr inbounds i32, ptr %start, i64 %i
            ret ptr %p
        }
        define internal ptr @prime_at(i64 %i) {
            %p = tail call ptr @at(ptr @primes, i64 %i)
            ret ptr %p
        }
        define internal ptr @first_if(ptr %values, i32 %wanted) {
            %x = load i32, ptr %values
            %found = icmp eq i32 %x, %wanted
            %p = select i1 %found, ptr %values, ptr null
            ret ptr %p
        }

        define i32 @get(ptr %values, i64 %len, i64 %i) {
            %p = call ptr @at(ptr %values, i64 %i)
            %x = load i32, ptr %p
            ret i32 %x
        }
        define void @set(ptr %values, i64 %len, i64 %i) {
            %p = call ptr @at(ptr %values, i64 %i)
            store i32 0, ptr %p
            ret void
        }
        define i32 @prime(i64 %i) {
            %p = call ptr @prime_at(i64 %i)
            %x = load i32, ptr %p
            ret i32 %x
        }
        define i32 @local(i64 %i) {
            %pair = alloca [2 x i32]
            %second = call ptr @at(ptr %pair, i64 1)
            store i32 9, ptr %second
            %p = call ptr @at(ptr %second, i64 %i)
            %x = load i32, ptr %p
            ret i32 %x
        }
        define i32 @after(ptr %values, i64 %len, i32 %wanted) {
            %found = call ptr @first_if(ptr %values, i32 %wanted)
            %p = getelementptr inbounds i32, ptr %found, i64 1
            %x = load i32, ptr %p
            ret i32 %x
        }
    }
}

#[test]
fn a_result_has_the_bounds_of_its_argument() {
    for code in at_each_level(&helpers::module()) {
        let got = [-1, 0, 1, 2].map(|index| guarded(|| code.get(&[5, 6], index)));
        assert_eq!(got, [fault(OUTSIDE), Ok(5), Ok(6), fault(OUTSIDE)]);
        let got = [-2, -1, 0, 1].map(|index| guarded(|| code.local(index)));
        assert_eq!(got, [fault(OUTSIDE), Ok(0), Ok(9), fault(OUTSIDE)]);
        assert_eq!(
            guarded(|| code.set(&[5], 0)),
            fault("write to read-only memory")
        );
    }
}

#[test]
fn a_result_may_point_into_a_variable() {
    for code in at_each_level(&helpers::module()) {
        let got = [0, 2, 3].map(|index| guarded(|| code.prime(index)));
        assert_eq!(got, [Ok(2), Ok(5), fault(OUTSIDE)]);
    }
}

#[test]
fn a_null_result_is_out_of_bounds() {
    for code in at_each_level(&helpers::module()) {
        let got = [5, 6].map(|wanted| guarded(|| code.after(&[5, 6], wanted)));
        assert_eq!(got, [Ok(6), fault(OUTSIDE)]);
    }
}
