//! Several modules in one output.

use std::fs;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Error, ErrorKind, Format, Opt, Output};

use crate::{GCD, assert_contains, assert_error, sample};

const CALLER: &str = "
declare i32 @gcd(i32, i32)
define i32 @with_zero(i32 %a) {
  %r = call i32 @gcd(i32 %a, i32 0)
  ret i32 %r
}";

fn link(first: &str, second: &str) -> Result<String, Error> {
    let (one, other) = (Context::create(), Context::create());
    Output::new(&sample(&one, first))
        .link(&sample(&other, second))
        .text(Format::Ir)
}

#[test]
fn a_declaration_meets_its_definition() {
    let text = link(CALLER, GCD).unwrap();
    assert_contains(&text, &["define i32 @gcd", "define i32 @with_zero"]);
    assert!(
        !text.contains("declare") && !text.contains("target "),
        "{text}"
    );
}

#[test]
fn a_bitcode_file_is_optimised_with_the_module() {
    let (context, folder) = (Context::create(), tempfile::tempdir().unwrap());
    let path = folder.path().join("id.bc");
    let first = sample(&context, "define i32 @gcd(i32 %a, i32 %b) { ret i32 %a }");
    Output::new(&first).write(&path).unwrap();
    let caller = sample(&context, CALLER);
    let text = Output::new(&caller)
        .link(Output::bitcode_file(path))
        .opt(Opt::Full)
        .text(Format::Ir)
        .unwrap();
    assert!(
        text.contains("@with_zero") && !text.contains("call "),
        "{text}"
    );
}

#[test]
fn a_second_definition_is_an_error() {
    assert_error(
        link(GCD, GCD),
        ErrorKind::Link,
        &["gcd", "multiply defined"],
    );
}

#[test]
fn a_declaration_of_another_type_is_an_error() {
    let result = link("declare i64 @gcd(i64)", GCD);
    assert_error(
        result,
        ErrorKind::Link,
        &["@gcd", "i64 (i64)", "i32 (i32, i32)"],
    );
}

#[test]
fn private_names_do_not_clash() {
    let private =
        "define private void @gcd() { ret void } define void @f() { call void @gcd() ret void }";
    assert_contains(
        &link(GCD, private).unwrap(),
        &["define i32 @gcd(", "call void @gcd."],
    );
}

/// Links 300 modules, which is enough for batches within batches.
fn link_many(text: impl Fn(usize) -> String) -> Result<String, Error> {
    let context = Context::create();
    let modules: Vec<_> = (0..300).map(|i| sample(&context, text(i))).collect();
    for (i, module) in modules.iter().enumerate() {
        module.set_name(&format!("m{i}"));
    }
    let outputs = modules.iter().map(Output::new);
    outputs.reduce(Output::link).unwrap().text(Format::Ir)
}

#[test]
fn many_modules_keep_what_another_declares_and_nothing_else() {
    let text = link_many(|i| {
        let opposite = (i + 150) % 300;
        format!(
            "$shared = comdat any
             @own = private constant i32 {i}
             @unused{i} = linkonce_odr global i32 0
             @order = appending global [1 x i32] [i32 {i}]
             define linkonce_odr i32 @shared() comdat {{ ret i32 {i} }}
             define linkonce_odr void @once{i}() {{ ret void }}
             declare void @once{opposite}()
             @uses{i} = global [3 x ptr] [ptr @own, ptr @shared, ptr @once{opposite}]"
        )
    })
    .unwrap();
    let count = |part: &str| text.matches(part).count();
    assert_eq!(count("private constant i32"), 300);
    assert_eq!(count("define linkonce_odr void @once"), 300);
    // The first module keeps all that it has.
    assert_eq!((count("@unused"), count("@ir.")), (1, 0));
    let order: Vec<_> = (0..300).map(|i| format!("i32 {i}")).collect();
    assert_contains(&text, &[&order.join(", "), "comdat {\n  ret i32 0\n"]);
}

#[test]
fn a_second_definition_among_many_modules_is_an_error() {
    let twice =
        |pair: [usize; 2]| link_many(|i| if pair.contains(&i) { GCD } else { "" }.to_owned());
    assert_error(
        twice([190, 191]),
        ErrorKind::Link,
        &["module `m191`", "gcd"],
    );
    assert_error(
        twice([0, 191]),
        ErrorKind::Link,
        &["one of the 19 modules from `m190` on", "gcd"],
    );
}

#[test]
fn a_file_that_is_not_bitcode_is_named() {
    let (context, folder) = (Context::create(), tempfile::tempdir().unwrap());
    let path = folder.path().join("bad.bc");
    let read = || Output::bitcode_file(&path).text(Format::Ir);
    assert_error(read(), ErrorKind::Io, &["bad.bc"]);

    let whole = Output::new(&sample(&context, GCD))
        .bytes(Format::Bitcode)
        .unwrap();
    for bytes in [
        b"",
        GCD.as_bytes(),
        &whole[..64],
        &whole[..whole.len() / 8 * 4],
    ] {
        fs::write(&path, bytes).unwrap();
        assert_error(read(), ErrorKind::Invalid, &["bad.bc", "bitcode"]);
    }
}
