//! The outputs of modules that `ir!` defines.

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Format, Opt, ir};

use crate::{AARCH64, GCD, assert_contains, sample};

ir! {
    mod reader {
        define i64 @read(ptr %from) {
            %value = load i64, ptr %from
            ret i64 %value
        }
    }
}

ir! {
    mod user {
        declare i64 @read(ptr)

        define i64 @read_again(ptr %from) {
            %value = call i64 @read(ptr %from)
            ret i64 %value
        }
    }
}

#[test]
fn plain_ir_is_what_build_gives() {
    let built = reader::module()
        .build(&Context::create())
        .unwrap()
        .to_string();
    assert_eq!(reader::module().text(Format::Ir).unwrap(), built);
}

#[test]
fn default_alignments_follow_the_target() {
    let ir = |triple| reader::module().target(triple).text(Format::Ir).unwrap();
    assert_contains(&ir(AARCH64), &[AARCH64, "ptr %from, align 8"]);
    assert_contains(&ir("i686-unknown-linux-gnu"), &["ptr %from, align 4"]);
}

#[test]
fn a_module_writes_itself() {
    let folder = tempfile::tempdir().unwrap();
    let (object, assembly) = (folder.path().join("a.o"), folder.path().join("a.s"));
    reader::module().write(&object).unwrap();
    reader::module().target(AARCH64).write(&assembly).unwrap();
    assert_eq!(
        std::fs::read(object).unwrap(),
        reader::module().bytes(Format::Object).unwrap()
    );
    assert_contains(
        &std::fs::read_to_string(assembly).unwrap(),
        &["ldr\tx0, [x0]"],
    );
}

#[test]
fn quoted_and_inkwell_modules_link() {
    let context = Context::create();
    let gcd = sample(&context, GCD);
    let whole = user::module()
        .link(reader::module())
        .link(&gcd)
        .opt(Opt::Full);
    let text = whole.text(Format::Ir).unwrap();
    assert_contains(&text, &["@read_again", "@gcd"]);
    assert!(!text.contains("call i64 @read"), "{text}");
}
