//! Kernels written with `var`, `if` and `for`, against the same kernels written with phis.

use ir_runtime::ir;

use crate::race::{Pair, race_calls};
use crate::report::{Target, heading, line};

const LENGTH: usize = 4096;
const TARGET: Target = Target::Speed(0.95);

ir! {
    #[checked]
    mod guarded {
        pub fn sum(values: &[u32]) -> u32;
        pub fn sum_phis(values: &[u32]) -> u32;

        define i32 @sum(ptr %values, i64 %len) {
            var i32 %total = 0
            for i64 %i = 0 to %len {
                %at = getelementptr inbounds i32, ptr %values, i64 %i
                %value = load i32, ptr %at
                %total = add i32 %total, %value
            }
            ret i32 %total
        }

        define i32 @sum_phis(ptr %values, i64 %len) {
        entry:
            br label %test
        test:
            %i = phi i64 [0, %entry], [%next, %body]
            %total = phi i32 [0, %entry], [%sum, %body]
            %more = icmp ult i64 %i, %len
            br i1 %more, label %body, label %done
        body:
            %at = getelementptr inbounds i32, ptr %values, i64 %i
            %value = load i32, ptr %at
            %sum = add i32 %total, %value
            %next = add i64 %i, 1
            br label %test
        done:
            ret i32 %total
        }
    }
}

ir! {
    mod unguarded {
        // SAFETY: each reads only elements whose index is below the length.
        #[unsafe(trusted)]
        pub fn positive(values: &[u32]) -> i64;
        #[unsafe(trusted)]
        pub fn positive_phis(values: &[u32]) -> i64;
        #[unsafe(trusted)]
        pub fn alternate(values: &[u32]) -> u32;
        #[unsafe(trusted)]
        pub fn alternate_phis(values: &[u32]) -> u32;

        define i64 @positive(ptr %values, i64 %len) {
            var i64 %total = 0
            for i64 %i = 0 to %len {
                %at = getelementptr inbounds i32, ptr %values, i64 %i
                %value = load i32, ptr %at
                %negative = icmp slt i32 %value, 0
                if i1 %negative { continue }
                %wide = sext i32 %value to i64
                %total = add i64 %total, %wide
            }
            ret i64 %total
        }

        define i64 @positive_phis(ptr %values, i64 %len) {
        entry:
            br label %test
        test:
            %i = phi i64 [0, %entry], [%next, %step]
            %total = phi i64 [0, %entry], [%kept, %step]
            %more = icmp slt i64 %i, %len
            br i1 %more, label %body, label %done
        body:
            %at = getelementptr inbounds i32, ptr %values, i64 %i
            %value = load i32, ptr %at
            %negative = icmp slt i32 %value, 0
            br i1 %negative, label %step, label %add
        add:
            %wide = sext i32 %value to i64
            %sum = add i64 %total, %wide
            br label %step
        step:
            %kept = phi i64 [%total, %body], [%sum, %add]
            %next = add nsw i64 %i, 1
            br label %test
        done:
            ret i64 %total
        }

        define i32 @alternate(ptr %values, i64 %len) {
            var i32 %total = 0
            for i64 %i = 0 to %len step 2 {
                %at = getelementptr inbounds i32, ptr %values, i64 %i
                %value = load i32, ptr %at
                %total = add i32 %total, %value
            }
            ret i32 %total
        }

        define i32 @alternate_phis(ptr %values, i64 %len) {
        entry:
            br label %test
        test:
            %i = phi i64 [0, %entry], [%next, %body]
            %total = phi i32 [0, %entry], [%sum, %body]
            %more = icmp slt i64 %i, %len
            br i1 %more, label %body, label %done
        body:
            %at = getelementptr inbounds i32, ptr %values, i64 %i
            %value = load i32, ptr %at
            %sum = add i32 %total, %value
            %next = add nsw i64 %i, 2
            br label %test
        done:
            ret i32 %total
        }
    }
}

pub fn run() {
    heading("`var`, `if` and `for`, against phis");
    let mut rng = fastrand::Rng::with_seed(1);
    let ints = &std::array::from_fn::<_, LENGTH, _>(|_| rng.u32(..));
    let pairs = [
        compare(
            "sum with a `continue`",
            || unguarded::positive(ints),
            || unguarded::positive_phis(ints),
        ),
        compare(
            "sum with a step of 2",
            || unguarded::alternate(ints),
            || unguarded::alternate_phis(ints),
        ),
        compare(
            "checked sum",
            || guarded::sum(ints),
            || guarded::sum_phis(ints),
        ),
    ];
    line("geometric mean", Pair::geometric_mean(&pairs), TARGET);
}

fn compare<T: PartialEq>(name: &str, ours: impl FnMut() -> T, peer: impl FnMut() -> T) -> Pair {
    let pair = race_calls(name, ours, peer);
    line(name, pair, TARGET);
    pair
}
