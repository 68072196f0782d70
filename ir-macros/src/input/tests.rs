//! Token form against text form, on real IR.

use std::fs;
use std::path::{Path, PathBuf};

use ir_front::check::Lints;
use ir_front::parse::Grammar;
use ir_front::source::Source;
use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::Input;

fn from_tokens(tokens: TokenStream) -> Input {
    Input::from_tokens(Vec::from_iter(tokens).into())
}

/// All that the expansion is made from, line numbers included.
fn outcome(mut input: Input) -> Option<Vec<u8>> {
    let lints = Lints {
        allow_undefined_behavior: true,
        ..Lints::default()
    };
    let checked = input.analyse(Grammar::Module, lints).ok()?;
    let mut plan = ir_front::plan(checked, &input.sources);
    // Tokens start after any opening comments, and have no file here.
    (plan.files, plan.line) = Default::default();
    Some(plan.to_bytes())
}

fn read_the_same(from_tokens: Input, text: String) -> bool {
    let mut from_text = Input::default();
    from_text.add_text(Source::file("", text), Span::call_site());
    outcome(from_tokens) == outcome(from_text)
}

#[test]
fn a_long_line_reads_the_same_without_positions() {
    let function = |n| {
        format!(
            "define i8 @f.{n}(i8 %a-b, ...) {{ br label %if.then if.then: %x.0.i = add i8 %a-b, -1 ret i8 %x.0.i }} "
        )
    };
    let line: String = (0..40).map(function).collect();
    let text = format!("{line} ; @gone = global i8 0\n@kept = global ptr @f.39");
    let tokens = || from_tokens(text.parse().unwrap());
    assert!(outcome(tokens()).is_some());
    assert!(read_the_same(tokens(), text.clone()));

    let separated: TokenStream = format!("{line} declare void @a(); declare void @b()")
        .parse()
        .unwrap();
    assert_eq!(from_tokens(separated).errors.len(), 1);
}

#[test]
fn wrappers_expand_where_no_token_has_a_position() {
    let body = quote! {
        ; the absolute value
        pub fn signed(x: u8) -> u8;
        define i8 @signed(i8 %x) { ret i8 %x }
        define i32 @a.b(i32 %x.addr) { ; a comment
            br label %if.then
        if.then: ; and another
            ret i32 %x.addr
        }
    };
    let items =
        crate::module::expand(&quote!(runtime), body.into_iter().collect(), true).to_string();
    assert!(!items.contains("compile_error"), "{items}");
    assert!(items.contains("pub fn signed (x : u8) -> u8"), "{items}");
    assert!(items.contains("pub fn a_b (x_addr_ :"), "{items}");
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .filter(|path| path.extension().is_some_and(|extension| extension == "ll"))
        .collect()
}

/// Few files lex as Rust with their comments, so each is also tried without its lines of comment.
#[test]
#[ignore = "needs IR_CORPUS"]
fn the_corpus_reads_the_same_as_tokens() {
    let corpus = PathBuf::from(std::env::var_os("IR_CORPUS").expect("IR_CORPUS names the corpus"));
    let (mut same, mut refused, mut different) = (0, 0, Vec::new());
    for path in files_under(&corpus) {
        let whole = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        let code = whole
            .split_inclusive('\n')
            .filter(|line| !line.trim_start().starts_with(';'));
        for text in [code.collect(), whole.clone()] {
            let Ok(tokens) = text.parse::<TokenStream>() else {
                continue;
            };
            let from_tokens = from_tokens(tokens);
            if !from_tokens.errors.is_empty() {
                refused += 1;
            } else if read_the_same(from_tokens, text) {
                same += 1;
            } else {
                different.push(path.clone());
            }
        }
    }
    println!("{same} texts read the same, and {refused} were refused for their comments");
    assert!(same > 0 && different.is_empty(), "{different:#?}");
}
