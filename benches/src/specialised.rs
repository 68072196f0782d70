//! Kernels with run-time values compiled in, against Rust that takes them as parameters.

use std::hint::black_box;

use ir_runtime::{Jit, ir};

use crate::modules::Data;
use crate::race::race_calls;
use crate::report::{Target, heading, line};

const LENGTH: usize = 4096;
const TARGET: Target = Target::Speed(2.0);
/// A half-band filter, and one with no zeros to leave out.
const FILTERS: [(&str, &[i32]); 2] = [
    (
        "11 half-band taps",
        &[3, 0, -25, 0, 150, 256, 150, 0, -25, 0, 3],
    ),
    ("7 dense taps", &[-3, 11, 37, 53, 41, 13, -5]),
];

ir! {
    mod divide(divisor: u32) {
        // SAFETY: the loop stays inside the slice, and no divisor here is zero.
        #[unsafe(trusted)]
        pub fn quotients(values: &[u32]) -> u32;

        define i32 @quotients(ptr %values, i64 %len) {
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
            %quotient = udiv i32 %value, #divisor
            %sum = add i32 %total, %quotient
            %next = add nuw i64 %i, 1
            br label %test
        done:
            ret i32 %total
        }
    }
}

ir! {
    mod filter(taps: &[i32]) {
        pub unsafe fn apply(to: &mut [i32], from: &[i32]);

        @taps = private constant [#{taps.len()} x i32] #taps

        define void @apply(ptr %to, i64 %len, ptr %from, i64 %from.len) {
        entry:
            br label %test
        test:
            %i = phi i64 [0, %entry], [%i.next, %write]
            %more = icmp ult i64 %i, %len
            br i1 %more, label %tap, label %done
        tap:
            %k = phi i64 [0, %test], [%k.next, %tap]
            %total = phi i32 [0, %test], [%sum, %tap]
            %weight.at = getelementptr inbounds i32, ptr @taps, i64 %k
            %weight = load i32, ptr %weight.at
            %index = add nuw i64 %i, %k
            %sample.at = getelementptr inbounds i32, ptr %from, i64 %index
            %sample = load i32, ptr %sample.at
            %term = mul i32 %weight, %sample
            %sum = add i32 %total, %term
            %k.next = add nuw i64 %k, 1
            %more.taps = icmp ult i64 %k.next, #{taps.len()}
            br i1 %more.taps, label %tap, label %write
        write:
            %to.at = getelementptr inbounds i32, ptr %to, i64 %i
            store i32 %sum, ptr %to.at
            %i.next = add nuw i64 %i, 1
            br label %test
        done:
            ret void
        }
    }
}

pub fn run() {
    heading("Specialised kernels, against Rust that takes the values as parameters");
    let (jit, data) = (Jit::new().unwrap(), Data::new());
    let values = &data.ints[..LENGTH];
    for divisor in [7, 1000] {
        let (name, code) = (
            format!("division by {divisor}"),
            divide::module(divisor).compile(&jit).unwrap(),
        );
        line(
            &name,
            race_calls(
                &name,
                || code.quotients(values),
                || quotients(values, black_box(divisor)),
            ),
            TARGET,
        );
    }
    let samples: Vec<_> = data
        .ints
        .iter()
        .map(|int| int.cast_signed() >> 16)
        .collect();
    for (name, taps) in FILTERS {
        let code = filter::module(taps).compile(&jit).unwrap();
        // SAFETY: there are far more samples than outputs and taps together.
        let apply = |to: &mut [i32]| unsafe { code.apply(to, &samples) };
        // Rust that is blocked by hand is vectorised as ours is, so known taps save little.
        for (style, peer, target) in [
            ("by windows", by_windows as Filter, TARGET),
            ("by blocks", by_blocks, Target::None),
        ] {
            let peer = |to: &mut [i32]| peer(to, &samples, black_box(taps));
            let (mut found, mut expected) = (vec![0; LENGTH], vec![0; LENGTH]);
            let pair = race_calls(name, || apply(&mut found), || peer(&mut expected));
            assert!(found == expected, "the two sides of {name} disagree");
            line(&format!("{name}, Rust {style}"), pair, target);
        }
    }
}

fn quotients(values: &[u32], divisor: u32) -> u32 {
    values
        .iter()
        .fold(0, |total, value| total.wrapping_add(value / divisor))
}

type Filter = fn(&mut [i32], &[i32], &[i32]);

/// The usual way to write a filter.
fn by_windows(to: &mut [i32], from: &[i32], taps: &[i32]) {
    for (to, window) in to.iter_mut().zip(from.windows(taps.len())) {
        *to = window
            .iter()
            .zip(taps)
            .map(|(sample, tap)| sample * tap)
            .sum();
    }
}

/// Arranged by hand so that a block of outputs stays in vector registers.
fn by_blocks(to: &mut [i32], from: &[i32], taps: &[i32]) {
    const BLOCK: usize = 64;
    for (number, block) in to.as_chunks_mut().0.iter_mut().enumerate() {
        let mut sums = [0; BLOCK];
        for (tap, window) in taps.iter().zip(from[number * BLOCK..].windows(BLOCK)) {
            sums.iter_mut()
                .zip(window)
                .for_each(|(sum, sample)| *sum += sample * tap);
        }
        *block = sums;
    }
}
