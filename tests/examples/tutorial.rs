//! What doctests cannot try in `docs/tutorial.md`: its mistakes, its files and its C program.

use std::fs;
use std::process::Command;

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::values::AnyValue;

use crate::Run;
use crate::support::direct::recipe;
use crate::support::scratch::Scratch;

const PAGE: &str = include_str!("../../docs/tutorial.md");

/// The first block of this language under a heading.
fn block(heading: &str, language: &str) -> &'static str {
    let (_, section) = PAGE.split_once(&format!("## {heading}")).unwrap();
    let (_, fenced) = section.split_once(&format!("```{language}")).unwrap();
    let (_, code) = fenced.split_once('\n').unwrap();
    code.split_once("```").unwrap().0
}

#[test]
fn the_short_loop_lowers_as_shown() {
    let program = block("The short way", "rust");
    let start = program.find("define").unwrap();
    let end = program.find("    }\n}\n\nfn main").unwrap();
    let context = Context::create();
    let module = recipe(&program.as_bytes()[start..end])
        .unwrap()
        .build(&context)
        .unwrap();
    let printed = module
        .get_function("factorial")
        .unwrap()
        .print_to_string()
        .to_string();
    let lines = printed
        .lines()
        .map(|line| line.split(';').next().unwrap().trim_end());
    assert_eq!(
        lines.collect::<Vec<_>>().join("\n") + "\n",
        block("The short way", "llvm")
    );
}

#[test]
#[ignore = "needs a second build, outside the checkout"]
fn a_reader_can_follow_it() {
    let project = Scratch::new("hello-ir");
    let run = |program: &str| {
        project.write("src/main.rs", program);
        Run::of(&mut project.cargo("run"))
    };
    let complaint =
        |heading, right, wrong| run(&block(heading, "rust").replace(right, wrong)).stderr;

    let typo = complaint("A function", "i32 %rest)", "i32 %rst)");
    assert!(typo.contains(block("A function", "text")), "{typo}");
    let undefined = complaint("If and else", "ret i32 %next", "ret i32 %up");
    assert!(
        undefined.contains("`%up`") && undefined.contains("%even"),
        "{undefined}"
    );
    let overrun = complaint("Arrays", "icmp ult", "icmp ule");
    assert!(
        overrun.contains("panicked") && overrun.contains("load i32"),
        "{overrun}"
    );

    assert_eq!(
        run(block("Strings", "rust")).stdout,
        "Hello, Rust, from IR\n"
    );

    assert!(
        run(block("A picture", "rust"))
            .stdout
            .contains("@count_ones")
    );
    assert!(
        fs::read_to_string(project.path().join("bits.svg"))
            .unwrap()
            .contains("%cleared")
    );
    project.write("main.c", block("A picture", "c"));
    Run::of(
        Command::new("cc")
            .args(["main.c", "bits.o", "-o", "ones"])
            .current_dir(project.path()),
    )
    .success();
    assert_eq!(
        Run::of(&mut Command::new(project.path().join("ones"))).success(),
        "9\n"
    );
}
