//! What guards cost: `#[checked]` loops against the same IR without guards.

use std::cell::RefCell;
use std::hint::black_box;

use ir_runtime::ir;

use crate::race::{Pair, race_calls};
use crate::report::{Target, heading, line};

const LENGTHS: [usize; 5] = [16, 64, 65, 128, 4096];
const SIDE: usize = 128;

ir! {
    #[checked]
    mod guarded {
        pub fn add_into(a: &mut [f32], b: &[f32]);
        pub fn multiply(c: &mut [f32], a: &[f32], b: &[f32], n: usize);

        include "modules/guarded/loops.ll"
    }
}

ir! {
    mod unguarded {
        #[unsafe(trusted)]
        pub fn add_into(a: &mut [f32], b: &[f32]);
        #[unsafe(trusted)]
        pub fn multiply(c: &mut [f32], a: &[f32], b: &[f32], n: usize);

        include "modules/guarded/loops.ll"
    }
}

pub fn run() {
    heading("`#[checked]` loops, against the same without guards");
    let input: Vec<f32> = (0..SIDE * SIDE).map(|index| (index % 7) as f32).collect();
    for len in LENGTHS {
        let pair = race_updates(
            len,
            |output| guarded::add_into(output, black_box(&input[..len])),
            |output| unguarded::add_into(output, black_box(&input[..len])),
        );
        // A call of a few nanoseconds may take one more.
        let target = if pair.peer < 5e-9 {
            Target::Within(1e-9)
        } else {
            Target::Cost(1.2)
        };
        line(&format!("a[i] += b[i], {len} long"), pair, target);
    }
    let pair = race_updates(
        SIDE * SIDE,
        |output| guarded::multiply(output, &input, &input, black_box(SIDE)),
        |output| unguarded::multiply(output, &input, &input, black_box(SIDE)),
    );
    line("matrix product, 128 by 128", pair, Target::Cost(1.2));
}

/// Races two functions that add to one buffer, once they are seen to give the same sums.
fn race_updates(len: usize, ours: impl Fn(&mut [f32]), peer: impl Fn(&mut [f32])) -> Pair {
    let (mut output, mut expected) = (vec![1.0; len], vec![1.0; len]);
    ours(&mut output);
    peer(&mut expected);
    assert!(output == expected, "the guards changed the result");
    let output = RefCell::new(output);
    race_calls(
        "an update",
        || ours(&mut output.borrow_mut()),
        || peer(&mut output.borrow_mut()),
    )
}
