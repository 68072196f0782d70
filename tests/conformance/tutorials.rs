//! The listings of the tutorials in the corpus, unchanged, through their wrappers.

use crate::batch::{Batch, Case, Ending, LEVELS};
use crate::support::corpus;

/// Each listing, some calls, and what they give.
const LISTINGS: [(&str, &str, &str); 8] = [
    ("gcd.ll", "code.gcd(12, 18)", "[6]"),
    ("array.ll", "code.main(), code.main()", "[36, 72]"),
    ("strings.ll", "code.func()", "[2]"),
    (
        "if-else.ll",
        "code.test_function(6, 0), code.test_function(5, 0)",
        "[6, 5]",
    ),
    (
        "if-else-clang.ll",
        "code._Z4funci(6), code._Z4funci(5)",
        "[6, 5]",
    ),
    ("globals.ll", "code.main()", "[1]"),
    ("loop.ll", "code._Z3fooi(10)", "[()]"),
    ("loop-reordered.ll", "code._Z3fooi(10)", "[()]"),
];

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn listings_print_as_llvm_parses_them_and_give_their_results() {
    let path = |name| corpus::root().join("tutorials").join(name);
    let cases = LISTINGS.map(|(name, calls, _)| {
        Case::including(&path(name)).running(format!("{{ println!(\"{{:?}}\", [{calls}]); 0 }}"))
    });
    let batch = Batch::compile("tutorials", &cases);
    for (index, outcome) in batch.build_all() {
        let (name, _, results) = LISTINGS[index];
        outcome.assert_identical_to(&path(name));
        for opt in LEVELS {
            assert_eq!(
                batch.run(index, opt),
                Ending {
                    code: Some(0),
                    output: format!("{results}\n")
                },
                "{name} at {opt:?}"
            );
        }
    }
}
