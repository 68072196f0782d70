//! Assertions on text and on errors.

use ir_runtime::{Error, ErrorKind};

/// Asserts that each part occurs in the text.
#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected `{part}` in:\n{text}");
    }
}

/// Asserts that the result is an error of this kind, whose message has each part.
#[track_caller]
pub fn assert_error<T>(result: Result<T, Error>, kind: ErrorKind, parts: &[&str]) {
    let error = result.err().expect("expected an error");
    assert_contains(&error.to_string(), parts);
    assert_eq!(error.kind(), kind, "{error}");
}
