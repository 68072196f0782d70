//! Runs the cases under `tests/errors`. `IR_ONLY=text` keeps the files whose path contains `text`.

mod cases;

use cases::Case;

/// One `; error` comment.
struct Expectation<'a> {
    line: u32,
    tokens: Option<&'a str>,
    text: &'a str,
}

fn expectations(first_line: u32, text: &str) -> Vec<Expectation<'_>> {
    let mut expectations = Vec::new();
    for (line, content) in (first_line..).zip(text.lines()) {
        for comment in content.split("; error").skip(1) {
            let (tokens, text) = match comment
                .strip_prefix(" at `")
                .and_then(|rest| rest.split_once("`:"))
            {
                Some((tokens, text)) => (Some(tokens), text),
                None => (None, comment.trim_start_matches(':')),
            };
            expectations.push(Expectation {
                line,
                tokens,
                text: text.trim(),
            });
        }
    }
    expectations
}

/// How a case differs from what its comments expect.
fn differences(case: &Case) -> Vec<String> {
    let text = String::from_utf8_lossy(&case.text);
    let mut expected = expectations(case.line, &text);
    let (sources, found) = case.run();
    let mut differences = Vec::new();
    for error in found {
        let (line, message) = (sources.locate(error.span).line, error.describe(&sources));
        let fits = |it: &Expectation<'_>| {
            let tokens = it
                .tokens
                .is_none_or(|tokens| tokens.as_bytes() == sources.text(error.span));
            it.line == line && tokens && message.contains(it.text)
        };
        match expected.iter().position(fits) {
            Some(index) => drop(expected.remove(index)),
            None => differences.push(format!("unexpected: {}", error.render(&sources))),
        }
    }
    differences.extend(
        expected
            .iter()
            .map(|it| format!("missing at {}:{}: {}", case.file, it.line, it.text)),
    );
    differences
}

fn assert_expectations(prepare: fn(Case) -> Case) {
    let only = std::env::var("IR_ONLY").unwrap_or_default();
    let cases: Vec<_> = cases::all()
        .into_iter()
        .filter(|case| case.file.contains(&only))
        .map(prepare)
        .collect();
    assert!(!cases.is_empty(), "no file matches `{only}`");
    let differences: Vec<_> = cases.iter().flat_map(differences).collect();
    assert!(differences.is_empty(), "\n{}\n", differences.join("\n\n"));
}

#[test]
fn each_mistake_is_reported_once_on_its_line() {
    assert_expectations(|case| case);
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    assert_expectations(|case| {
        let text = String::from_utf8(case.text).unwrap().replace('\n', "\r\n");
        // Text with Rust in it stands for tokens, which never have a BOM.
        let has_rust = !cases::rust_parts(text.as_bytes()).is_empty();
        let bom = if has_rust { "" } else { "\u{FEFF}" };
        Case {
            text: format!("{bom}{text}").into(),
            ..case
        }
    });
}
