//! What programs mean.

use super::{check, file_of};
use crate::{Run, example};

#[test]
fn operators_have_precedence_and_go_left_to_right() {
    check(
        "1 + 2 * 3; 8 - 3 - 2; 8 / 4 / 2; (1 + 2) * .5; 1 + 1 < 3; 1 / 0",
        &["7", "3", "1", "1.5", "1", "inf"],
        &[],
    );
}

#[test]
fn an_item_ends_with_its_line_unless_it_is_unfinished() {
    let input =
        "def fib(n)\n if n < 2\n then n\n else fib(n - 1) +\n fib(n - 2)\nfib(20)\n(1\n + 2)\n";
    check(input, &["6765", "3"], &[]);
}

#[test]
fn externs_reach_the_library() {
    let input = "extern pow(x y); extern cos(x); extern printd(x); extern putchard(x);
        def power(x) pow(2, x) * cos(0); printd(power(10)); putchard(65) + putchard(10)";
    check(input, &["1024.000000", "0", "A", "0"], &[]);
}

#[test]
fn a_loop_tests_after_its_body_and_before_its_step() {
    let input = "extern printd(x); for i = 1, i < 4, 2 in printd(i); for i = 9, 0 in printd(i)";
    check(
        input,
        &["1.000000", "3.000000", "5.000000", "0", "9.000000", "0"],
        &[],
    );
}

#[test]
fn variables_change_and_shadow() {
    let input = "def binary : 1 (a b) b;
        def triangle(n) var sum in (for i = 1, i < n in sum = sum + i) : sum;
        triangle(100);
        def shadow(x) (var x = x + 1, y = x in x = y * 10) + x;
        shadow(2);
        var a, b in a = b = 4 : a + b";
    check(input, &["5050", "32", "8"], &[]);
}

#[test]
fn programs_define_operators() {
    let input = "def unary ! (x) if x then 0 else 1;
        def binary > 10 (a b) b < a;
        def binary ^ 50 (a b) if b > 0 then a * (a ^ b) else 1;
        extern binary ^ 50 (a b);
        def binary ^ 50 (a b) if b > 0 then a * a ^ (b - 1) else 1;
        def binary = 9 (a b) !(a < b) * !(a > b);
        3 * 2 ^ 4; !!7; 1 + 1 = 2; 1 = 2";
    check(
        input,
        &["48", "1", "1", "0"],
        &["3:52: `binary^` is not defined"],
    );
}

#[test]
fn an_extern_allows_mutual_recursion() {
    let input = "extern odd(n);
        def even(n) if n then odd(n - 1) else 1;
        def odd(n) if n then even(n - 1) else 0;
        even(10); even(7)";
    check(input, &["1", "0"], &[]);
}

#[test]
fn a_new_definition_takes_effect_in_old_callers() {
    check(
        "def f(x) x + 1; def g(x) f(x) * 2; g(1); def f(x) x + 10; g(1); extern f(x); f(0)",
        &["4", "22", "10"],
        &[],
    );
}

#[test]
fn a_definition_takes_over_from_the_library() {
    check(
        "extern cos(x); def g() cos(0); g(); def cos(x) 5; g()",
        &["1", "5"],
        &[],
    );
}

#[test]
fn each_definition_is_compiled_once_on_its_first_call() {
    let input = "def f(x) x + 1; def g(x) if x then f(x) else 0; def unused() 0;
        g(0); g(1); g(2); def f(x) x + 2; def f(x) x + 3; g(0); g(1); g(2)";
    let run = Run::of(
        example("kaleidoscope")
            .env("IR_DUMP", "time")
            .stdin(file_of(input)),
    );
    assert_eq!(run.stdout, "0\n2\n3\n0\n4\n5\n");
    let linked = (run.stderr.lines())
        .filter_map(|line| Some(line.strip_prefix("; === ")?.split_once(": link")?.0));
    let linked: Vec<_> = linked
        .filter(|&name| name == "main" || name.starts_with("def."))
        .collect();
    assert_eq!(
        linked.join(" "),
        "main def.g.1 main def.f.1 main main main def.f.1.1 main"
    );
}

#[test]
fn any_name_may_be_defined() {
    check(
        "def main() 1; def sin(x) 2; def putchard(x y) 3; main() + sin(0) + putchard(0, 0)",
        &["6"],
        &[],
    );
}

#[test]
fn a_long_expression_is_not_a_deep_one() {
    check(&format!("0{}", " + 1".repeat(20_000)), &["20000"], &[]);
}
