//! `#[checked]` loops over slices, against the same loops in safe Rust.

use std::cell::RefCell;
use std::hint::black_box;

use ir_runtime::ir;

use crate::modules::Data;
use crate::race::{Pair, race_calls};
use crate::report::{Target, heading, line};

const LENGTH: usize = 4096;
const TARGET: Target = Target::Cost(1.2);

ir! {
    #[checked]
    mod guarded {
        pub fn sum(values: &[u32]) -> u32;
        pub fn gather(values: &[u32], picks: &[u32]) -> u32;
        pub fn scale(to: &mut [f32], from: &[f32]);

        define i32 @sum(ptr %values, i64 %len) {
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
            %next = add nuw i64 %i, 1
            br label %test
        done:
            ret i32 %total
        }

        define i32 @gather(ptr %values, i64 %values.len, ptr %picks, i64 %len) {
        entry:
            br label %test
        test:
            %i = phi i64 [0, %entry], [%next, %body]
            %total = phi i32 [0, %entry], [%sum, %body]
            %more = icmp ult i64 %i, %len
            br i1 %more, label %body, label %done
        body:
            %pick.at = getelementptr inbounds i32, ptr %picks, i64 %i
            %pick = load i32, ptr %pick.at
            %index = zext i32 %pick to i64
            %at = getelementptr inbounds i32, ptr %values, i64 %index
            %value = load i32, ptr %at
            %sum = add i32 %total, %value
            %next = add nuw i64 %i, 1
            br label %test
        done:
            ret i32 %total
        }

        define void @scale(ptr %to, i64 %len, ptr %from, i64 %from.len) {
        entry:
            br label %test
        test:
            %i = phi i64 [0, %entry], [%next, %body]
            %more = icmp ult i64 %i, %len
            br i1 %more, label %body, label %done
        body:
            %source = getelementptr inbounds float, ptr %from, i64 %i
            %value = load float, ptr %source
            %scaled = fmul float %value, 2.5
            %target = getelementptr inbounds float, ptr %to, i64 %i
            store float %scaled, ptr %target
            %next = add nuw i64 %i, 1
            br label %test
        done:
            ret void
        }
    }
}

pub fn run() {
    heading("`#[checked]` loops, against safe Rust");
    let data = Data::new();
    let (ints, floats) = (&data.ints[..LENGTH], &data.floats[..LENGTH]);
    let picks: Vec<_> = ints.iter().map(|int| int % LENGTH as u32).collect();
    let to = RefCell::new(vec![0.0; LENGTH]);
    let scaled = |scale: fn(&mut [f32], &[f32])| {
        let mut to = to.borrow_mut();
        scale(&mut to, black_box(floats));
        std::mem::take(&mut to[LENGTH - 1])
    };
    let pairs = [
        compare("sum", || guarded::sum(ints), || sum(black_box(ints))),
        compare(
            "gather",
            || guarded::gather(ints, &picks),
            || gather(black_box(ints), &picks),
        ),
        compare(
            "scale one slice into another",
            || scaled(guarded::scale),
            || scaled(scale),
        ),
    ];
    line("geometric mean", Pair::geometric_mean(&pairs), TARGET);
}

fn compare<T: PartialEq>(name: &str, ours: impl FnMut() -> T, peer: impl FnMut() -> T) -> Pair {
    let pair = race_calls(name, ours, peer);
    line(name, pair, TARGET);
    pair
}

fn sum(values: &[u32]) -> u32 {
    values
        .iter()
        .fold(0, |total, &value| total.wrapping_add(value))
}

fn gather(values: &[u32], picks: &[u32]) -> u32 {
    picks
        .iter()
        .fold(0, |total, &pick| total.wrapping_add(values[pick as usize]))
}

fn scale(to: &mut [f32], from: &[f32]) {
    for (index, to) in to.iter_mut().enumerate() {
        *to = from[index] * 2.5;
    }
}
