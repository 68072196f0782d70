//! Guards that cannot fail are optimised away, and the rest let a loop vectorise.

#![forbid(unsafe_code)]

use ir_runtime::{Format, Opt};

use crate::{at_each_level, fault, guarded, ir};

macro_rules! loops {
    ($ir:path, $name:ident) => {
        $ir! {
            #[checked]
            mod $name {
                pub fn indexed(values: &[i32]) -> i32;
                pub fn rotated(values: &mut [i32]);
                pub fn walking(values: &mut [i32]);
                pub fn backwards(values: &mut [i32]);
                pub fn spilled(values: &mut [i32]);
                pub fn pairs(pairs: &mut [[i32; 2]]);
                pub fn zipped(to: &mut [i32], from: &[i32]);
                pub fn dot(left: &[i32], right: &[i32]) -> i32;

                include "tests/safety/loops.ll"
            }
        }
    };
}
loops!(ir, loops);
loops!(ir_runtime::ir, as_output);

#[test]
fn loops_give_their_results() {
    for code in at_each_level(&loops::module()) {
        for len in [0, 1, 200] {
            let start: Vec<i32> = (0..len).collect();
            let mut values = start.clone();
            code.rotated(&mut values);
            code.walking(&mut values);
            code.backwards(&mut values);
            code.spilled(&mut values);
            code.zipped(&mut values, &start);
            assert_eq!(code.indexed(&values), 82 * start.iter().sum::<i32>());
        }
        let mut pairs = [[1, 2]; 70];
        code.pairs(&mut pairs);
        assert_eq!(pairs, [[3, 6]; 70]);

        assert_eq!(code.dot(&[2; 100], &[3; 101]), 600);
        assert_eq!(
            guarded(|| code.dot(&[2; 100], &[3; 99])),
            fault("access out of bounds")
        );

        let mut to = [0; 200];
        assert_eq!(
            guarded(|| code.zipped(&mut to, &[1; 150])),
            fault("access out of bounds")
        );
        assert_eq!(code.indexed(&to), 150);
    }
}

#[test]
fn loops_vectorise_and_keep_only_the_guards_that_can_fail() {
    let output = as_output::module()
        .target("x86_64-unknown-linux-gnu")
        .cpu("x86-64-v3");
    let text = output.opt(Opt::Default).text(Format::Ir).unwrap();
    for name in [
        "indexed",
        "rotated",
        "walking",
        "backwards",
        "spilled",
        "pairs",
        "zipped",
        "dot",
    ] {
        let (_, rest) = text.split_once(&format!("@{name}(")).unwrap();
        let (body, _) = rest.split_once("\n}").unwrap();
        assert!(body.contains("vector.body"), "@{name}({body}");
        assert_eq!(
            body.contains("unreachable"),
            matches!(name, "zipped" | "dot"),
            "@{name}({body}"
        );
    }
}
