//! Guards, on other people's IR.

use std::fs;

use ir_front::safety::Mode;
use ir_runtime::inkwell::context::Context;

use crate::support::corpus;
use crate::text;

#[test]
#[ignore = "needs the corpus"]
fn guards_leave_every_module_valid() {
    let (mut built, mut broken) = (0, Vec::new());
    for entry in corpus::listed("valid")
        .into_iter()
        .chain(corpus::listed("run"))
    {
        let text = fs::read(&entry.path).unwrap();
        let build = |mode| {
            let (module, _) = text::blueprint(&text, &[], mode)?;
            module
                .build(&Context::create())
                .map(drop)
                .map_err(|error| error.to_string())
        };
        if build(Mode::Plain).is_ok() {
            built += 1;
            broken.extend(
                build(Mode::Checked)
                    .err()
                    .map(|error| format!("{}: {error}", entry.path.display())),
            );
        }
    }
    assert!(
        built > 600 && broken.is_empty(),
        "of {built}:\n{}",
        broken.join("\n")
    );
}

#[test]
#[ignore = "needs the corpus"]
fn programs_that_guards_make_safe_keep_their_results() {
    let (mut safe, mut wrong) = (0, Vec::new());
    for entry in corpus::listed("run") {
        let text = fs::read(&entry.path).unwrap();
        let Ok((module, true)) = text::blueprint(&text, &[], Mode::Checked) else {
            continue;
        };
        if !String::from_utf8_lossy(&text).contains("i32 @main()") {
            continue;
        }
        safe += 1;
        for code in crate::at_each_level(&module) {
            // SAFETY: the function has this type, and is proved safe.
            let result = crate::outcome(|| unsafe {
                let main: unsafe extern "C-unwind" fn() -> i32 =
                    std::mem::transmute(code.0.entry(0));
                main() as u8
            });
            if result != Ok(entry.expected.parse::<i32>().unwrap() as u8) {
                wrong.push(format!("{}: {result:?}", entry.path.display()));
            }
        }
    }
    println!("{safe} programs are safe under #[checked]");
    assert!(safe > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn the_tutorials_are_safe_and_only_their_signed_sums_need_guards() {
    let plain = [
        "array",
        "gcd",
        "globals",
        "if-else",
        "if-else-clang",
        "strings",
    ];
    for name in plain.into_iter().chain(["loop", "loop-reordered"]) {
        let text = fs::read(corpus::root().join(format!("tutorials/{name}.ll"))).unwrap();
        assert_eq!(
            text::is_all_safe(&text, Mode::Plain),
            plain.contains(&name),
            "{name}"
        );
        assert!(text::is_all_safe(&text, Mode::Checked), "{name}");
    }
}
