//! The five small examples. Each prints its module, then its results.

#[track_caller]
fn check(example: &str, in_module: &[&str], results: &[&str]) {
    let printed = crate::printed(example);
    let (module, rest) = printed.rsplit_once("\n\n").unwrap();
    for text in in_module {
        assert!(module.contains(text), "no `{text}` in\n{module}");
    }
    assert_eq!(rest.lines().collect::<Vec<_>>(), results);
}

#[test]
fn gcd() {
    check(
        "gcd",
        &[
            "define i32 @gcd(i32 %x, i32 %y)",
            "urem i32",
            "call i32 @gcd(",
        ],
        &[
            "gcd(12, 18) = 6",
            "gcd(1071, 462) = 21",
            "gcd(17, 5) = 1",
            "gcd(9, 0) = 9",
        ],
    );
}

#[test]
fn if_else() {
    check(
        "if_else",
        &[
            "%r = alloca i32",
            "phi i32 [ %down, %then ], [ %up, %else ]",
        ],
        &[
            "with_slot(9, 4) = 5",
            "with_phi(9, 4) = 5",
            "with_slot(-2, 5) = 7",
            "with_phi(-2, 5) = 7",
        ],
    );
}

#[test]
fn array() {
    check(
        "array",
        &[
            "@table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]",
            "%local = alloca [4 x i32]",
        ],
        &["first call: 36", "second call: 72", "a fresh copy: 36"],
    );
}

#[test]
fn strings() {
    check(
        "strings",
        &[
            "%Book = type { ptr, ptr, i32 }",
            r#"c"%s, by %s (%d)\0A\00""#,
        ],
        &[
            "Frankenstein, by Mary Shelley (1818)",
            "printf wrote 37 bytes",
        ],
    );
}

#[test]
fn for_loop() {
    check(
        "for_loop",
        &[
            "!llvm.loop !0",
            "!0 = distinct !{!0, !1}",
            "attributes #0 = { nounwind memory(none) }",
        ],
        &[
            "sum_of_squares(0) = 0",
            "sum_of_squares(10) = 385",
            "sum_of_squares(1000) = 333833500",
        ],
    );
}
