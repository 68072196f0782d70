//! Modules of `ir!` that are not optimised. Several threads build a large one, and each compiles a part.

use std::fmt::Write;
use std::{mem, thread};

use ir_model::interface::{Entry, Interface};
use ir_runtime::__private::{Bare, on_fault};
use ir_runtime::{Blueprint, Error, ErrorKind, Jit, Opt};

use crate::support::direct::recipe;
use crate::{child_task, jit, printed, rerun};

const FUNCTIONS: u32 = 500;

/// `@main` runs a chain of functions of every linkage, half of them through pointers. Each adds 1 to a
/// variable and 2 to a thread-local. With the constructor's 7, `@main` gives their sum.
fn chain() -> String {
    let mut text = r#"
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
        @0 = private global i32 0
        @.two = private unnamed_addr constant i32 2
        @local = internal thread_local global i32 0
        define internal void @start() { store i32 7, ptr @0  ret void }
        declare void @missing()
        define internal void @dead() { call void @missing()  ret void }
        define internal i32 @f0() {
            %a = load i32, ptr @0  %b = load i32, ptr @local  %r = add i32 %a, %b  ret i32 %r
        }"#
    .to_owned();
    for n in 1..=FUNCTIONS {
        let linkage = ["internal", "private", "dso_local", "linkonce_odr"][n as usize % 4];
        let previous = format!("@f{}", n - 1);
        let callee = if n % 2 == 0 { "%callee" } else { &previous };
        let stored = if n % 2 == 0 { &previous } else { "null" };
        write!(
            text,
            "
            @pointer{n} = internal global ptr {stored}
            define {linkage} i32 @f{n}() noinline {{
                %a = load i32, ptr @0  %b = add i32 %a, 1  store i32 %b, ptr @0
                %two = load i32, ptr @.two
                %c = load i32, ptr @local  %d = add i32 %c, %two  store i32 %d, ptr @local
                %callee = load ptr, ptr @pointer{n}
                %r = call i32 {callee}()
                ret i32 %r
            }}"
        )
        .unwrap();
    }
    format!("{text}\ndefine i32 @main() {{ %r = call i32 @f{FUNCTIONS}()  ret i32 %r }}\n")
}

fn compile(jit: &Jit, text: &str) -> Result<Bare, Error> {
    let main = Entry {
        name: "main".into(),
        exclusive: Vec::new(),
    };
    let interface = Interface {
        entries: vec![main],
        ..Interface::default()
    };
    let recipe = recipe(text.as_bytes()).unwrap();
    // SAFETY: the module has `@main`, and `Bare` has no safe way to call it.
    unsafe { Blueprint::new(recipe, interface, Vec::new, on_fault, Bare) }.compile(jit)
}

fn run(code: &Bare) -> u32 {
    // SAFETY: the one entry is `@main`, which has this type.
    unsafe { mem::transmute::<*const (), extern "C" fn() -> u32>(code.0.entry(0))() }
}

#[test]
fn unoptimised_parts_share_the_modules_state() {
    if child_task().is_none() {
        let (_, timings) = printed(rerun(&[], "split").env("IR_DUMP", "time"));
        let cores = thread::available_parallelism().unwrap().get();
        return assert_eq!(timings.matches("generate code").count(), cores.min(4));
    }
    let code = compile(&jit(Opt::None), &chain()).unwrap();
    assert_eq!(
        [run(&code), run(&code)],
        [3, 6].map(|it| 7 + it * FUNCTIONS)
    );
}

#[test]
fn a_second_tier_carries_on_from_the_parts_of_the_first() {
    let jit = jit(Opt::Tiered);
    let code = compile(&jit, &chain()).unwrap();
    assert_eq!(run(&code), 7 + 3 * FUNCTIONS);
    jit.wait();
    assert_eq!(run(&code), 7 + 6 * FUNCTIONS);
}

#[test]
fn the_cache_keeps_every_part() {
    let folder = tempfile::tempdir().unwrap();
    let builder = Jit::builder().opt(Opt::None).cache_dir(folder.path());
    let (jit, text) = (builder.build().unwrap(), chain());
    for _miss_then_hit in 0..2 {
        assert_eq!(run(&compile(&jit, &text).unwrap()), 7 + 3 * FUNCTIONS);
    }
}

#[test]
fn a_module_with_an_alias_or_a_distance_between_functions_stays_whole() {
    let distance =
        "@distance = global i64 sub (i64 ptrtoint (ptr @f1 to i64), i64 ptrtoint (ptr @f2 to i64))
        @llvm.used = appending global [1 x ptr] [ptr @distance]";
    for tie in ["@other = alias i32 (), ptr @main", distance] {
        for opt in [Opt::None, Opt::Tiered] {
            let code = compile(&jit(opt), &(chain() + tie)).unwrap();
            assert_eq!(run(&code), 7 + 3 * FUNCTIONS);
        }
    }
}

/// Eight functions of 200 instructions in the section `code`. `@main` adds up the `%r` that `body` gives in each.
fn in_section(names: [&str; 8], body: impl Fn(usize) -> String) -> String {
    let (mut text, mut calls) = (String::new(), String::new());
    for (n, name) in names.iter().enumerate() {
        let padding = "load volatile i8, ptr @byte\n".repeat(200);
        let header = format!(r#"define i32 @{name}() noinline section "code""#);
        writeln!(text, "{header} {{ {}\n{padding} ret i32 %r }}", body(n)).unwrap();
        writeln!(calls, "%r{n} = call i32 @{name}()").unwrap();
        writeln!(calls, "%sum{} = add i32 %sum{n}, %r{n}", n + 1).unwrap();
    }
    format!(
        "{text} @byte = global i8 0
        define i32 @main() {{ %sum0 = add i32 0, 0\n{calls} ret i32 %sum8 }}"
    )
}

#[test]
#[cfg(target_os = "linux")]
fn the_bounds_of_a_section_enclose_all_of_it() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let next_is_inside = |n: usize| {
        let next = names[(n + 1) % 8];
        format!(
            "%after = icmp uge ptr @{next}, @__start_code
            %before = icmp ult ptr @{next}, @__stop_code
            %inside = and i1 %after, %before
            %r = zext i1 %inside to i32"
        )
    };
    let text = in_section(names, next_is_inside)
        + "@__start_code = external global i8  @__stop_code = external global i8";
    for opt in [Opt::None, Opt::Default] {
        assert_eq!(run(&compile(&jit(opt), &text).unwrap()), 8, "{opt:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn functions_in_a_section_need_no_usable_name() {
    let names = ["0", "1", "2", "3", ".La", ".Lb", ".Lc", ".Ld"];
    let text = in_section(names, |n| format!("%r = shl i32 1, {n}"));
    for opt in [Opt::None, Opt::Default] {
        assert_eq!(run(&compile(&jit(opt), &text).unwrap()), 255, "{opt:?}");
    }
}

#[test]
fn hints_are_built_only_for_the_optimiser() {
    let Some(task) = child_task() else {
        for (task, is_optimised) in [("none", false), ("default", true), ("tiered", true)] {
            let (_, dump) = printed(rerun(&[], task).env("IR_DUMP", "ir"));
            let last = dump.rsplit("IR before optimisation").next().unwrap();
            for hint in ["llvm.lifetime.start", "!range", "noundef"] {
                assert_eq!(last.contains(hint), is_optimised, "{hint} in {last}");
            }
        }
        return;
    };
    // The alias keeps it from having two tiers.
    let text = "@other = alias i32 (), ptr @main
        declare void @llvm.lifetime.start.p0(i64, ptr)
        define noundef i32 @main() {
            %slot = alloca i32
            call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
            store i32 5, ptr %slot
            %r = load i32, ptr %slot, !range !0
            ret i32 %r
        }
        !0 = !{i32 0, i32 9}";
    let opt = match &*task {
        "none" => Opt::None,
        "default" => Opt::Default,
        _ => Opt::Tiered,
    };
    assert_eq!(run(&compile(&jit(opt), text).unwrap()), 5);
}

#[test]
fn a_fatal_error_in_any_part_is_an_error() {
    let text = chain() + r#"define void @collected() gc "unheard-of" { ret void }"#;
    let text = text + "\n@llvm.used = appending global [1 x ptr] [ptr @collected]";
    let error = compile(&jit(Opt::None), &text).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    let message = error.to_string();
    assert!(
        message.contains("`module`") && message.contains("unheard-of"),
        "{message}"
    );
}
