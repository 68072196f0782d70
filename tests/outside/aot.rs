//! Programs and libraries with `#[aot]` modules, which link no LLVM.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::shipping::run_elsewhere;
use crate::support::command::printed;
use crate::support::scratch::{CHECKOUT, Scratch};
use crate::support::text::assert_contains;
use crate::{by_path, detached, libraries};

const LIBRARY: &str = include_str!("programs/aot_library.rs");

/// Builds the first example of the manual's page with `build`, and runs it.
pub fn run_the_manuals_example(scratch: &Scratch, build: &mut Command) {
    let page = fs::read_to_string(Path::new(CHECKOUT).join("docs/aot.md")).unwrap();
    let example = page.split("```").find_map(|it| it.strip_prefix("rust\n"));
    let source = format!(
        "#![forbid(unsafe_code)]\n#![deny(warnings)]\n{}",
        example.unwrap()
    );
    scratch.write("src/main.rs", source);
    printed(build);
    printed(&mut detached(scratch.program("debug")));
    assert!(!libraries(&scratch.program("debug")).contains("LLVM"));
}

fn errors(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
#[ignore = "needs qemu-user and unshare"]
fn the_word_counter_runs_on_each_cpu_and_without_llvm() {
    let scratch = Scratch::without_llvm("wc", "");
    scratch.write("src/main.rs", include_str!("../../examples/wc.rs"));
    let program = scratch.build();
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || {
        (0..random.usize(..200_000))
            .map(|_| b"ab\xff \n\t"[random.usize(..6)])
            .collect()
    };
    let texts: [Vec<u8>; 4] = [Vec::new(), b"one two\n".to_vec(), text(), text()];
    for text in texts {
        scratch.write("text", &text);
        let lines = text.iter().filter(|&&byte| byte == b'\n').count();
        let words = text
            .split(u8::is_ascii_whitespace)
            .filter(|it| !it.is_empty());
        let expected = format!("{lines} {} {} text\n", words.count(), text.len());
        // qemu has no AVX-512, so that variant runs only on a machine that has.
        for runner in ["env", "qemu-x86_64 -cpu qemu64", "qemu-x86_64 -cpu Haswell"] {
            let words: Vec<_> = runner.split(' ').collect();
            let mut run = Command::new(words[0]);
            run.args(&words[1..]).arg(&program).arg("text");
            assert_eq!(printed(run.current_dir(scratch.path())).0, expected);
        }
    }
    let shipped = scratch.path().join("shipped");
    fs::create_dir(&shipped).unwrap();
    fs::copy(&program, shipped.join("app")).unwrap();
    assert_eq!(run_elsewhere(&shipped), "0 0 0 -\n");
}

/// A program that has the module itself, and depends on two versions of a crate that has it too.
fn with_three_copies(name: &str) -> Scratch {
    let dependencies = "old = { package = 'kernel', path = 'old' }
        new = { package = 'kernel', path = 'new' }
        [workspace]
        exclude = ['old', 'new']";
    let scratch = Scratch::without_llvm(name, dependencies);
    for (folder, version) in [("old", "1.0.0"), ("new", "2.0.0")] {
        let manifest = format!(
            "[package]\nname = 'kernel'\nversion = '{version}'\nedition = '2024'
            [dependencies]\nir-runtime = {{ {}, default-features = false, features = ['aot'] }}",
            by_path()
        );
        scratch.write(format!("{folder}/Cargo.toml"), manifest);
        scratch.write(format!("{folder}/src/lib.rs"), LIBRARY);
    }
    let main = r#"fn main() {
        println!("{} {} {}", answer(), old::answer(), new::answer());
        println!("caught: {}", std::panic::catch_unwind(|| old::kernel::total(&[1], 2)).is_err());
    }"#;
    scratch.write("src/main.rs", format!("{LIBRARY}{main}"));
    scratch
}

#[test]
#[ignore = "needs builds of its own"]
fn copies_share_a_program_under_every_profile() {
    let scratch = with_three_copies("aot-profiles");
    for (level, lto, panic) in [
        ("0", "false", "unwind"),
        ("3", "false", "unwind"),
        ("3", "thin", "unwind"),
        ("3", "fat", "unwind"),
        ("3", "fat", "abort"),
    ] {
        let settings = [("OPT_LEVEL", level), ("LTO", lto), ("PANIC", panic)];
        let settings = settings.map(|(key, value)| (format!("CARGO_PROFILE_DEV_{key}"), value));
        printed(scratch.cargo("build").envs(settings));
        let output = detached(scratch.program("debug")).output().unwrap();
        let caught = if panic == "unwind" {
            "caught: true\n"
        } else {
            ""
        };
        assert_eq!(
            output.stdout,
            format!("30012 30012 30012\n{caught}").as_bytes()
        );
        let said = String::from_utf8_lossy(&output.stderr);
        assert_contains(&said, &["access out of bounds in `%value = load"]);
    }
}

#[test]
#[ignore = "needs a build of its own"]
fn a_cdylib_exports_none_of_the_modules_symbols() {
    let scratch = Scratch::without_llvm("aot-plugin", "[lib]\ncrate-type = ['cdylib']");
    let export = "#[unsafe(no_mangle)] extern \"C\" fn exported() -> u32 { answer() }";
    scratch.write("src/lib.rs", format!("{LIBRARY}{export}"));
    let library = scratch.build().with_file_name("libaot_plugin.so");
    let mut nm = Command::new("nm");
    let (symbols, _) = printed(nm.args(["--dynamic", "--defined-only", "-j"]).arg(&library));
    assert_eq!(symbols, "exported\n");

    let host = "int exported(void); int main(void) { return exported() != 30012; }";
    scratch.write("host.c", host);
    let mut cc = Command::new("cc");
    printed(
        cc.args(["host.c", "-o", "host"])
            .arg(&library)
            .current_dir(scratch.path()),
    );
    printed(&mut detached(scratch.path().join("host")));
}

#[test]
#[ignore = "needs a build of its own"]
fn a_second_build_gives_the_same_bytes() {
    let build = || {
        let scratch = Scratch::without_llvm("aot-again", "");
        scratch.write(
            "src/main.rs",
            format!("{LIBRARY} fn main() {{ answer(); }}"),
        );
        fs::read(scratch.build()).unwrap()
    };
    assert!(build() == build());
}

#[test]
#[ignore = "needs a build of its own"]
fn what_cannot_be_compiled_ahead_is_an_error() {
    let scratch = Scratch::without_llvm("aot-errors", "");
    let cases = [
        (
            "#[aot] mod a(n: i32) { define i32 @f() { ret i32 #n } }",
            "before a parameter is known",
        ),
        (
            "#[aot] mod b { define i32 @f() { ret i32 #{1} } }",
            "to use the JIT",
        ),
        ("#[aot(cpu = \"v3\")] mod c {}", "or a list of CPUs"),
        (
            "#[aot(cpus = [\"pentium9\"])] mod d {}",
            "`pentium9` is not a CPU",
        ),
        (
            "#[aot(cpus = [\"native\"])] mod e {}",
            "`native` cannot be used",
        ),
        ("mod f {}", "only a module marked `#[aot]`"),
        (
            "#[aot] mod g { define void @f() { call void asm \"frob\", \"\"()  ret void } }",
            "mnemonic",
        ),
        (
            "#[aot] mod h { define i64 @f() { %r = call i64 @llvm.read_register.i64(metadata !{!\"nix\"})  ret i64 %r } }",
            "egister",
        ),
        (
            "#[aot] mod i { @__start_a = external global i8 }",
            "bound of a section",
        ),
        (
            "#[aot] mod j { r#\"declare void @\"a\\0Ab\"()\"# }",
            "a symbol named `a\\nb`",
        ),
    ];
    let lines = cases.map(|(module, _)| format!("ir_runtime::ir! {{ {module} }}\n"));
    scratch.write("src/lib.rs", lines.concat());
    let report = errors(scratch.cargo("build").arg("--message-format=short"));
    for (line, (_, expected)) in (1..).zip(cases) {
        let start = format!("src/lib.rs:{line}:");
        let mut found = report.lines().filter(|it| it.starts_with(&start));
        assert!(
            found.any(|it| it.contains(expected)),
            "{expected} in {report}"
        );
    }
}

#[test]
#[ignore = "needs a build of its own"]
fn a_missing_symbol_is_the_linkers_error() {
    let scratch = Scratch::without_llvm("aot-missing", "");
    let module =
        "#[aot] declare void @nowhere()  define void @f() { call void @nowhere()  ret void }";
    scratch.write(
        "src/main.rs",
        format!("ir_runtime::ir! {{ {module} }} fn main() {{ unsafe {{ f() }} }}"),
    );
    assert_contains(
        &errors(&mut scratch.cargo("build")),
        &["undefined", "nowhere"],
    );
}

#[test]
#[ignore = "needs a build of its own"]
fn checking_and_documenting_make_no_machine_code() {
    let scratch = Scratch::without_llvm("aot-check", "");
    let library = LIBRARY.replace("#[aot]", "#[aot(cpus = [\"pentium9\"])]");
    scratch.write("src/lib.rs", format!("#![deny(warnings)]\n{library}"));
    printed(&mut scratch.cargo("check"));
    printed(scratch.cargo("doc").arg("--no-deps"));
    assert_contains(&errors(&mut scratch.cargo("build")), &["pentium9"]);
}
