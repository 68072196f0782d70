//! Follows `docs/tutorial.md` from an empty folder, with only Rust and a C compiler on `PATH`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::readme::only_rust_and_c;
use crate::shipping::run_elsewhere;
use crate::support::command::printed;
use crate::support::scratch::CHECKOUT;
use crate::support::text::assert_contains;
use crate::{libraries, sysroot};

const PAGE: &str = include_str!("../../docs/tutorial.md");

/// The first block of this language under a heading.
fn block(heading: &str, language: &str) -> &'static str {
    let (_, section) = PAGE.split_once(&format!("# {heading}")).unwrap();
    let (_, fenced) = section.split_once(&format!("```{language}")).unwrap();
    let (_, code) = fenced.split_once('\n').unwrap();
    code.split_once("```").unwrap().0
}

/// The reader's terminal.
struct Shell {
    folder: PathBuf,
    path: OsString,
}

impl Shell {
    fn command(&self, script: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-ec", &script.replace("path/to/checkout", "\"$CHECKOUT\"")]);
        shell.current_dir(&self.folder).env("PATH", &self.path);
        shell.env("CHECKOUT", CHECKOUT);
        shell.env("CARGO_TERM_COLOR", "never");
        shell.env_remove("CARGO_TARGET_DIR");
        shell
    }

    fn cargo_run(&self, program: &str) -> Command {
        fs::write(self.folder.join("src/main.rs"), program).unwrap();
        self.command("cargo run")
    }

    /// Runs the program under a heading, which must give no warning, and gives its output.
    fn run(&self, heading: &str) -> String {
        let (stdout, stderr) = printed(&mut self.cargo_run(block(heading, "rust")));
        assert!(!stderr.contains("warning"), "{stderr}");
        stdout
    }

    /// Runs that program with a mistake in it, and gives the error.
    fn error(&self, heading: &str, right: &str, wrong: &str) -> String {
        let program = block(heading, "rust").replace(right, wrong);
        let output = self.cargo_run(&program).output().unwrap();
        assert!(!output.status.success(), "{program}");
        String::from_utf8(output.stderr).unwrap()
    }
}

#[test]
#[ignore = "needs the registry's index, unshare and a build of its own"]
fn a_reader_can_follow_it_to_a_program_without_llvm() {
    let home = tempfile::tempdir().unwrap();
    let mut shell = Shell {
        folder: home.path().to_owned(),
        path: only_rust_and_c(&home.path().join("bin")),
    };
    printed(&mut shell.command(block("Tutorial", "sh")));
    shell.folder.push("hello-ir");
    let file = |name| shell.folder.join(name);
    // The workspace's versions are already downloaded.
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), file("Cargo.lock")).unwrap();
    let program = file("target/debug/hello-ir");

    shell.run("A function");
    let toolchain_llvm = format!("{}/lib/libLLVM", sysroot());
    assert_contains(&libraries(&program), &[&toolchain_llvm]);
    let typo = shell.error("A function", "i32 %rest)", "i32 %rst)");
    assert_contains(&typo, &[block("A function", "text")]);

    shell.run("Branches");
    let undefined = shell.error("Branches", "ret i64 %product", "ret i64 %grown");
    assert_contains(&undefined, &["`%grown`", "%done"]);

    assert_contains(&shell.run("The short way"), &["%i = phi", "= alloca"]);

    shell.run("Arrays");
    let overrun = shell.error("Arrays", "7], 2)", "7], 3)");
    assert_contains(&overrun, &["panicked", "load i32"]);
    let unproved = shell.error("Arrays", "#[checked]", "");
    assert_contains(&unproved, &["could not compile", "#[checked]"]);

    assert_eq!(shell.run("Strings"), "Hello, Rust, from IR\n");

    shell.run("A picture");
    assert_contains(&fs::read_to_string(file("bits.svg")).unwrap(), &["%bit"]);
    fs::write(file("main.c"), block("A picture", "c")).unwrap();
    let link = "cc main.c bits.o -o ones && ./ones";
    assert_contains(PAGE, &[link]);
    assert_eq!(printed(&mut shell.command(link)).0, "9\n");

    printed(&mut shell.command(block("A program without", "sh")));
    assert_eq!(shell.run("A program without"), "26\n");
    let loaded = libraries(&program);
    assert!(!loaded.contains("LLVM"), "{loaded}");
    fs::create_dir(file("shipped")).unwrap();
    fs::copy(&program, file("shipped/app")).unwrap();
    assert_eq!(run_elsewhere(&file("shipped")), "26\n");
}
