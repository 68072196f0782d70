//! Each format, before and after optimisation.

use std::fs;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{ErrorKind, Format, Opt, Output};

use crate::{AARCH64, GCD, assert_contains, assert_error, sample};

#[test]
fn plain_ir_is_the_module_as_it_prints() {
    let context = Context::create();
    let module = sample(&context, GCD);
    let text = Output::new(&module).text(Format::Ir).unwrap();
    assert_eq!(text, module.to_string());
    assert!(!text.contains("target "), "{text}");
}

#[test]
fn the_extension_chooses_the_format() {
    let (context, folder) = (Context::create(), tempfile::tempdir().unwrap());
    let module = sample(&context, GCD);
    let output = Output::new(&module).target(AARCH64);
    let cases: [(_, _, &[u8]); 7] = [
        ("a.ll", Format::Ir, b"; ModuleID"),
        ("a.bc", Format::Bitcode, b"BC\xC0\xDE"),
        ("a.s", Format::Assembly, b"\t."),
        ("a.o", Format::Object, b"\x7FELF"),
        ("a.dot", Format::Dot, b"digraph"),
        ("a.svg", Format::Svg, b"<svg"),
        ("b.tar.SVG", Format::Svg, b"<svg"),
    ];
    for (name, format, start) in cases {
        let path = folder.path().join(name);
        output.write(&path).unwrap();
        let written = fs::read(path).unwrap();
        assert!(written.starts_with(start), "{name}");
        assert_eq!(written, output.bytes(format).unwrap(), "{name}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), cases.len());
}

#[test]
fn an_unknown_extension_lists_the_known_ones() {
    let (context, folder) = (Context::create(), tempfile::tempdir().unwrap());
    let module = sample(&context, GCD);
    for name in ["a.png", "a"] {
        let result = Output::new(&module).write(folder.path().join(name));
        assert_error(
            result,
            ErrorKind::Unsupported,
            &[name, ".ll, .bc, .s, .o, .dot, .svg"],
        );
    }
}

#[test]
fn binary_formats_are_not_text() {
    let context = Context::create();
    let module = sample(&context, GCD);
    assert_error(
        Output::new(&module).text(Format::Object),
        ErrorKind::Unsupported,
        &["`bytes`"],
    );
}

#[test]
fn optimisation_changes_the_output_and_not_the_module() {
    let context = Context::create();
    let module = sample(&context, GCD);
    let before = module.to_string();
    let output = Output::new(&module).target(AARCH64).cpu("cortex-a72");
    assert_contains(&output.text(Format::Ir).unwrap(), &["call i32 @gcd"]);

    let output = output.opt(Opt::Full);
    let optimised = output.text(Format::Ir).unwrap();
    assert!(
        optimised.contains("phi") && !optimised.contains("call i32"),
        "{optimised}"
    );
    output.bytes(Format::Object).unwrap();
    assert_eq!(module.to_string(), before);
}

#[test]
fn an_invalid_module_is_an_error_in_every_format() {
    let context = Context::create();
    let module = context.create_module("open");
    let function = module.add_function("f", context.void_type().fn_type(&[], false), None);
    context.append_basic_block(function, "entry");
    for format in [Format::Ir, Format::Bitcode, Format::Object, Format::Svg] {
        assert_error(
            Output::new(&module).bytes(format),
            ErrorKind::Invalid,
            &["`open`", "terminator"],
        );
    }
}
