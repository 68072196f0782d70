//! Each output, read by the program that it is meant for.

use std::fs;
use std::path::Path;
use std::process::Command;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Opt, Output};
use tempfile::TempDir;

use crate::pictures::{SHAPES, random_function};
use crate::support::child::{c_compiler, runner};
use crate::support::command::printed;
use crate::{GCD, assert_contains, sample};

/// Uses what only position-independent code can link into a shared library.
const LIBRARY: &str = "
@base = external global i32
@table = internal global [2 x i32] [i32 0, i32 7]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
define internal void @start() {
  store i32 5, ptr @table
  ret void
}
define i32 @lookup(i64 %index) {
  %at = getelementptr i32, ptr @table, i64 %index
  %entry = load i32, ptr %at
  %base = load i32, ptr @base
  %sum = add i32 %entry, %base
  ret i32 %sum
}";

const MAIN: &str = r#"
#include <stdio.h>
int base = 100, gcd(int, int), lookup(long long);
int main(void) { printf("%d %d %d", gcd(12, 18), lookup(0), lookup(1)); }
"#;

/// Runs a command line in `folder`, and returns what it printed. A warning fails the test.
#[track_caller]
fn run(folder: impl AsRef<Path>, line: &str) -> String {
    let (output, complaints) = printed(Command::new("sh").args(["-c", line]).current_dir(&folder));
    assert_eq!(complaints, "", "`{line}`");
    output
}

fn written(text: &str, name: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    Output::new(&sample(&Context::create(), text))
        .write(folder.path().join(name))
        .unwrap();
    folder
}

#[test]
#[ignore = "needs llvm-as and llvm-dis"]
fn llvm_reads_ir_and_bitcode() {
    let from_text = run(written(SHAPES, "a.ll"), "llvm-as < a.ll | llvm-dis");
    let from_bitcode = run(written(SHAPES, "a.bc"), "llvm-dis < a.bc");
    let code = |text: &str| {
        text.lines()
            .map(|line| line.split("; preds").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(code(&from_text), code(&from_bitcode));
    assert_contains(
        &from_text,
        &["define i32 @nested(i32 %n)", "%j.next = add i32 %j, 1"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn objects_and_assembly_link_into_a_c_program() {
    let (context, folder) = (Context::create(), tempfile::tempdir().unwrap());
    let (gcd, library) = (sample(&context, GCD), sample(&context, LIBRARY));
    fs::write(folder.path().join("main.c"), MAIN).unwrap();
    let (cc, runner) = (c_compiler(), runner());
    let plain = Output::new(&gcd).link(&library);
    let optimised = plain.clone().cpu("native").opt(Opt::Default);
    for (output, name) in [(&plain, "a.o"), (&plain, "a.s"), (&optimised, "b.o")] {
        output.write(folder.path().join(name)).unwrap();
        assert_eq!(
            run(
                &folder,
                &format!("{cc} main.c {name} -o main && {runner} ./main")
            ),
            "6 105 107"
        );
    }
    let line =
        format!("{cc} -shared a.o -o liba.so && {cc} main.c ./liba.so -o main && {runner} ./main");
    assert_eq!(run(&folder, &line), "6 105 107");
}

#[test]
#[ignore = "needs clang"]
fn clangs_bitcode_links_with_a_module() {
    let (context, folder) = (Context::create(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("main.c"), MAIN).unwrap();
    run(&folder, "clang -O1 -g -c -emit-llvm main.c");
    let (gcd, library) = (sample(&context, GCD), sample(&context, LIBRARY));
    let program = Output::new(&gcd)
        .link(&library)
        .link(Output::bitcode_file(folder.path().join("main.bc")));
    program
        .opt(Opt::Default)
        .write(folder.path().join("all.o"))
        .unwrap();
    assert_eq!(run(&folder, "cc all.o -o main && ./main"), "6 105 107");
}

#[test]
#[ignore = "needs dot"]
fn graphviz_shows_the_text_unchanged() {
    let drawn = run(written(SHAPES, "a.dot"), "dot -Tsvg a.dot").replace("&quot;", "\"");
    let odd = [
        r#"@"&lt;script&gt;&amp;amp;\22加法"(i1 %"a|{b}")"#,
        r#""\\N\\l\22: x":"#,
    ];
    assert_contains(&drawn, &odd);

    let text = random_function(&mut fastrand::Rng::with_seed(1), 40);
    let plain = run(written(&text, "a.dot"), "dot -Tplain a.dot");
    assert_eq!(
        plain
            .lines()
            .filter(|line| line.starts_with("node "))
            .count(),
        40
    );
}
