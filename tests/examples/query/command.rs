//! The command line.

use super::table::{Column, Table};
use crate::{Run, example};

const REVENUE: &str = "sum(price * qty) where qty > 10 and price < 99.5";

fn query(arguments: &[&str]) -> Run {
    Run::of(example("query").args(arguments))
}

#[test]
fn it_prints_the_answer() {
    let table = Table::generate(1_000_000);
    let [_, (_, Column::I32(qty)), _, _, (_, Column::F64(price)), _] = table.columns() else {
        panic!("the columns have changed");
    };
    let rows = price
        .iter()
        .zip(qty)
        .filter(|&(&price, &qty)| qty > 10 && price < 99.5);
    let expected: f64 = rows.map(|(price, &qty)| price * f64::from(qty)).sum();
    let found: f64 = query(&[REVENUE]).success().trim().parse().unwrap();
    assert!(
        (found / expected - 1.0).abs() < 1e-10,
        "{found} is not {expected}"
    );
}

#[test]
fn the_loop_is_vectorised() {
    for (text, operation) in [
        (REVENUE, "fadd reassoc <"),
        (
            "avg(price * (1 - discount)) where region < 9 or not delta > 0",
            "fadd reassoc <",
        ),
        ("count(*) where qty = 7", "icmp eq <"),
        ("min(qty + delta) where price < 3", "@llvm.smin.v"),
        ("min(price) where qty > 3", "@llvm.minimum.v"),
        ("max(price / qty) where qty > 0", "@llvm.maximum.v"),
    ] {
        let ir = query(&["--ir", text]).success();
        assert!(
            ir.contains("load <") && ir.contains(operation),
            "{text}:\n{ir}"
        );
    }
}

#[test]
fn a_mistake_or_no_query_is_explained() {
    assert_eq!(
        query(&["sum(id"]).failure(),
        "error: at character 7: expected `)`, found the end of the query\n"
    );

    let run = query(&[]);
    assert_eq!(run.code, Some(2));
    assert!(
        Table::generate(0)
            .columns()
            .iter()
            .all(|(name, _)| run.stderr.contains(name)),
        "{run:?}"
    );
}
