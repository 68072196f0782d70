//! The prompt reports a mistake, and carries on.

use super::check;

#[test]
fn typos() {
    check(
        "1 +* ;\nfbi(3)\nx\n1.2.3\n4 € 5\n(1))\n2 = 3\nif 1 then 2;\ndef f(a a) a\ndef binary % 0 (a b) a\ndef unary - (a b) a\n42",
        &["42"],
        &[
            "1:6: expected an expression, found `;`",
            "2:1: `fbi` is not defined",
            "3:1: there is no variable `x`",
            "4:1: expected an expression, found `1.2.3`",
            "5:3: expected `;`, found `€`",
            "6:4: expected `;`, found `)`",
            "7:3: only a variable can stand left of `=`",
            "8:12: expected `else`, found `;`",
            "9:9: two parameters are called `a`",
            "10:14: expected a precedence from 1 to 100, found `0`",
            "11:5: `unary-` needs 1 parameter(s), but has 2",
        ],
    );
}

#[test]
fn a_definition_with_a_mistake_changes_nothing() {
    check(
        "def f(x) x\ndef f(x) if x then (for i = 0, 0 in y) else 1\nf(5)\ndef binary @ (a b) c\n1 @ 2",
        &["5"],
        &[
            "2:37: there is no variable `y`",
            "4:20: there is no variable `c`",
            "5:3: `binary@` is not defined",
        ],
    );
}

#[test]
fn an_extern_that_does_not_exist() {
    check(
        "extern nowhere(x)\nnowhere(1)\nextern abort()\nabort()\ndef nowhere(x) x\nnowhere(1)",
        &["1"],
        &[
            "2:1: `nowhere` is neither in the library nor defined",
            "4:1: `abort` is neither in the library nor defined",
        ],
    );
}

#[test]
fn wrong_numbers_of_arguments() {
    check(
        "def f(x) x\nf(1, 2)\nextern sin(x y)\ndef g() f(1)\ndef f() 7\ng()\nf()",
        &["7"],
        &[
            "2:1: `f` takes 1 argument(s), but is given 2",
            "3:8: `sin` takes 1 argument(s), not 2",
            "4:9: `f` takes 0 argument(s), but is given 1",
        ],
    );
}

#[test]
fn unfinished_input() {
    check(
        "1\ndef f(x) (x +\n\n",
        &["1"],
        &["2:14: expected an expression, found the end of the input"],
    );
}

#[test]
fn nesting_has_a_limit() {
    let nested = |open: &str, close: &str, depth| {
        format!("{}1{}\n", open.repeat(depth), close.repeat(depth))
    };
    let input = [
        nested("if 1 then ", " else 0", 256),
        nested("(", ")", 100_000),
        nested("!", "", 100_000),
        "2".into(),
    ];
    let too_deep = [
        "2:258: expressions nest more than 256 deep",
        "3:258: expressions nest more than 256 deep",
    ];
    check(&input.concat(), &["1", "2"], &too_deep);
}

#[test]
fn runaway_recursion() {
    let input = "def f(n) if n then f(n - 1) + 1 else 0\nf(0.5)\nf(100000)";
    check(input, &["100000"], &["2:1: the recursion is too deep"]);
}
