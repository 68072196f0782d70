//! Memory and mappings level off. Each test measures a process of its own, through Linux's `/proc`.
#![cfg(target_os = "linux")]

use std::ops::Range;
use std::sync::LazyLock;
use std::{fs, thread};

use ir_runtime::Opt;
use ir_runtime::inkwell::{context::Context, memory_buffer::MemoryBuffer, module::Module};

use crate::support::child::runner;
use crate::{call, child_task, jit, printed, rerun, sample};

/// Resident KiB, and the number of mappings.
fn footprint() -> (usize, usize) {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let resident = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"))
        .unwrap();
    let mappings = fs::read_to_string("/proc/self/maps")
        .unwrap()
        .lines()
        .count();
    (
        resident.trim_end_matches("kB").trim().parse().unwrap(),
        mappings,
    )
}

const TEMPLATE: &[u8] = b"
    @n = global i32 0
    @t = thread_local global i32 1
    declare i32 @abs(i32)
    define i32 @f(i32 %x) {
        %n = load i32, ptr @n
        %t = load i32, ptr @t
        %a = call i32 @abs(i32 %x)
        %s = add i32 %n, %a
        %r = add i32 %s, %t
        ret i32 %r
    }";

/// Compiles, calls and drops a module with names of its own. Some fail to link.
fn cycle(n: i32) {
    // inkwell leaks the text that it parses, so that happens once.
    static BITCODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        sample(&Context::create(), TEMPLATE)
            .write_bitcode_to_memory()
            .as_slice()
            .to_vec()
    });
    let context = Context::create();
    let module = Module::parse_bitcode_from_buffer(
        &MemoryBuffer::create_from_memory_range(&BITCODE, "soak"),
        &context,
    )
    .unwrap();
    let rename = |old, new: &str| {
        module
            .get_function(old)
            .unwrap()
            .as_global_value()
            .set_name(new)
    };
    let (name, absent, fails) = (format!("f{n}"), format!("absent{n}"), n % 50 == 7);
    rename("f", &name);
    rename("abs", if fails { &absent } else { "abs" });
    module
        .get_global("n")
        .unwrap()
        .set_initializer(&context.i32_type().const_int(n as u64, false));
    let code = jit(if n % 10 == 0 { Opt::Default } else { Opt::None }).compile(module);
    if fails {
        assert!(code.unwrap_err().to_string().contains(&absent));
    } else {
        assert_eq!(call!(code.unwrap(), &name, fn(i32) -> i32, -5), n + 6);
    }
}

fn run(threads: usize, modules: Range<i32>) -> (usize, usize) {
    thread::scope(|scope| {
        let share = |first| modules.clone().skip(first).step_by(threads);
        let workers: Vec<_> = (0..threads)
            .map(share)
            .map(|own| scope.spawn(|| own.for_each(cycle)))
            .collect();
        workers
            .into_iter()
            .for_each(|worker| worker.join().unwrap());
    });
    footprint()
}

fn soak(threads: usize, modules: i32, slack_kib: usize) {
    if !runner().is_empty() {
        // The memory would be an emulator's, so only the modules' results are checked.
        run(threads, 0..100);
        return;
    }
    if child_task().is_none() {
        return print!("{}", printed(&mut rerun(&[], "soak")).0);
    }
    let warm = run(threads, 0..modules / 5);
    let end = run(threads, modules / 5..modules);
    println!("(KiB, mappings): {warm:?} after a fifth, {end:?} at the end");
    assert!(end.0 < warm.0 + slack_kib && end.1 < warm.1 + 8);
}

#[test]
fn five_thousand_modules_on_one_thread() {
    // Whether the allocator has just trimmed its heap makes a difference of 360 KiB.
    soak(1, 5000, 700);
}

#[test]
#[ignore = "needs a minute"]
fn fifty_thousand_modules_on_eight_threads() {
    soak(8, 50_000, 4000);
}
