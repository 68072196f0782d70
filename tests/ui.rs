//! Mistakes, with the span and the wording that rustc gives them. `TRYBUILD=overwrite` renews the snapshots.

#[test]
fn mistakes_are_reported() {
    trybuild::TestCases::new().compile_fail("tests/ui/**/*.rs");
}
