//! Memory and mappings level off. Each test measures a process of its own, through Linux's `/proc`.
#![cfg(target_os = "linux")]

use std::ops::Range;
use std::{fs, thread};

use ir_runtime::Opt;

use crate::{call, child_task, compile, jit, printed, rerun};

/// Resident KiB, and the number of mappings.
fn footprint() -> (usize, usize) {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    let mappings = fs::read_to_string("/proc/self/maps").unwrap().lines().count();
    (resident.trim_end_matches("kB").trim().parse().unwrap(), mappings)
}

/// Compiles, calls and drops a module with names of its own. Some fail to link.
fn cycle(n: i32) {
    let import = if n % 50 == 7 { format!("absent{n}") } else { "abs".to_owned() };
    let text = format!(
        "@g{n} = global i32 {n}
         @t = thread_local global i32 1
         declare i32 @{import}(i32)
         define i32 @f{n}(i32 %x) {{
             %g = load i32, ptr @g{n}
             %t = load i32, ptr @t
             %a = call i32 @{import}(i32 %x)
             %s = add i32 %g, %a
             %r = add i32 %s, %t
             ret i32 %r
         }}"
    );
    match compile(&jit(if n % 10 == 0 { Opt::Default } else { Opt::None }), text) {
        Ok(code) => assert_eq!(call!(code, &format!("f{n}"), fn(i32) -> i32, -5), n + 6),
        Err(error) => assert!(error.to_string().contains(&format!("`absent{n}`")), "{error}"),
    }
}

fn run(threads: usize, modules: Range<i32>) -> (usize, usize) {
    thread::scope(|scope| {
        let share = |first| modules.clone().skip(first).step_by(threads);
        let workers: Vec<_> = (0..threads).map(share).map(|own| scope.spawn(|| own.for_each(cycle))).collect();
        workers.into_iter().for_each(|worker| worker.join().unwrap());
    });
    footprint()
}

fn soak(threads: usize, modules: i32, slack_kib: usize) {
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
    soak(1, 5000, 300);
}

#[test]
#[ignore = "needs a minute"]
fn fifty_thousand_modules_on_eight_threads() {
    soak(8, 50_000, 4000);
}
