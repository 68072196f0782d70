//! The `query` example, against an interpreter that takes a batch of rows at a time.

mod interpreter;

#[path = "../../../examples/query"]
mod example {
    pub mod compiler;
    mod groups;
    mod lexer;
    pub mod parser;
    pub mod plan;
    pub mod table;
}

use std::hint::black_box;

use ir_runtime::Jit;

use crate::race::{Pair, race, timed};
use crate::report::{Target, heading, line};
use example::plan::Answer;
use example::{compiler::Kernel, parser, table::Table};

const ROWS: usize = 1 << 20;
const QUERIES: [(&str, &str); 3] = [
    (
        "a filtered sum of products",
        "sum(price * qty) where qty > 10 and price < 99.5",
    ),
    (
        "a sum of integers",
        "sum(qty * delta + region) where region < 200",
    ),
    (
        "a sum of discounted prices",
        "sum(price * (1 - discount) * qty) where delta > 0 or qty = 7",
    ),
];

pub fn run() {
    heading("The `query` example on a million rows, against a batch-at-a-time interpreter");
    let (jit, table) = (Jit::new().unwrap(), Table::generate(ROWS));
    let pairs = QUERIES.map(|(name, query)| {
        let plan = parser::parse(query, &table).unwrap();
        let kernel = Kernel::compile(&jit, &plan, &table).unwrap();
        match (kernel.run(), interpreter::sum(&plan, &table)) {
            // The two add in different orders.
            (Answer::Float(found), Answer::Float(expected)) => {
                assert!((found / expected - 1.0).abs() < 1e-9)
            }
            (found, expected) => assert_eq!(found, expected),
        }
        let pair = race(
            || timed(|| kernel.run()).1,
            || timed(|| black_box(interpreter::sum(&plan, &table))).1,
        );
        line(name, pair, Target::Speed(2.0));
        pair
    });
    line(
        "geometric mean",
        Pair::geometric_mean(&pairs),
        Target::Speed(2.0),
    );
}
