//! Answers that are known without the parser, which the interpreter shares with the compiler.

use ir_runtime::Jit;

use super::compiler::Kernel;
use super::parser::parse;
use super::table::Table;

/// Checks the answer or the mistake, over ten rows whose `id` runs from 1 to 10.
#[track_caller]
fn check(query: &str, expected: &str) {
    let table = Table::generate(10);
    let found = match parse(query, &table) {
        Ok(plan) => Kernel::compile(&Jit::new().unwrap(), &plan, &table)
            .unwrap()
            .run()
            .to_string(),
        Err(mistake) => mistake.to_string(),
    };
    assert_eq!(found, expected);
}

#[test]
fn aggregates() {
    check("sum(id)", "55");
    check("COUNT(*) WHERE Id <> 4", "9");
    check("min(id / 4) where id >= 3", "0.75");
    check("max(-id) where id > 3", "-4");
    check("avg(id) where id <= 4", "2.5");
}

#[test]
fn groups() {
    check(
        "sum(id) where id > 1 group by -id % 3",
        "-2\t15\n-1\t21\n0\t18",
    );
    check("min(id / 2) group by id % 2", "0\t1.0\n1\t0.5");
    check("count(*) where id = 0 group by id", "");
    check(
        "sum(id) group by price",
        "at character 9: `group` takes an integer, not a float",
    );
}

#[test]
fn no_rows() {
    for (aggregate, answer) in [
        ("sum", "0"),
        ("count", "0"),
        ("min", "null"),
        ("max", "null"),
        ("avg", "null"),
    ] {
        check(&format!("{aggregate}(id) where id == 0"), answer);
    }
}

#[test]
fn precedence() {
    check("max(20 - id - 2 * 3 + -7 % 4)", "10");
    check("max((1 + id) * 2.5e-1 / 2)", "1.375");
    check("sum(id) where id = 1 or not id < 9 and id != 10", "10");
}

#[test]
fn overflow_and_division_by_zero_are_defined() {
    check("min(9223372036854775806 + id)", "-9223372036854775808");
    check("max(1 / (id - 5))", "inf");
    check("min(0 / (id - 5))", "NaN");
    check("min(0 / (id - 5)) where id > 5", "0.0");
    check("sum(7 % (id - 1)) where id < 4", "1");
    check("sum((-9223372036854775807 - id) % -id) where id = 1", "0");
}

#[test]
fn mistakes() {
    check(
        "",
        "at character 1: expected `sum`, `count`, `min`, `max` or `avg`, found the end of the query",
    );
    check(
        "sum(prise)",
        "at character 5: expected a column (id, qty, delta, region, price, discount), found `prise`",
    );
    check(
        "sum(id +)",
        "at character 9: expected a column or a number, found `)`",
    );
    check(
        "sum(id) wher id",
        "at character 9: expected `where` or `group by`, found `wher`",
    );
    check(
        "sum(id) where id",
        "at character 9: `where` takes a condition, not an integer",
    );
    check(
        "sum(id) where 1 < id < 5",
        "at character 22: `<` takes a number, not a condition",
    );
    check(
        "sum(price % 2)",
        "at character 11: `%` takes an integer, not a float",
    );
    check("sum(1.2.3)", "at character 5: `1.2.3` is not a number");
    check("sum(id × 2)", "at character 8: expected `)`, found `×`");
    check(
        &format!("sum({}", "(".repeat(100_000)),
        "at character 262: the query nests more than 256 deep",
    );
}

#[test]
fn a_long_expression_is_not_a_deep_one() {
    check(&format!("max(id{})", " + 1".repeat(10_000)), "10010");
}
