//! Memory and mappings level off. Each test measures a process of its own, through Linux's `/proc`.
#![cfg(target_os = "linux")]

use std::ops::Range;
use std::sync::{LazyLock, Mutex};
use std::{fs, mem};

use ir_runtime::inkwell::{context::Context, memory_buffer::MemoryBuffer, module::Module};
use ir_runtime::{Namespace, Opt, ir};

use crate::support::child::runner;
use crate::support::threads::on_threads;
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
    @n = internal global i32 0
    @t = internal thread_local global i32 1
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
    let (name, absent, fails) = (format!("f{n}"), format!("absent{n}"), n % 50 == 7);
    let context = Context::create();
    let module = instantiate(&context, n, &name, if fails { &absent } else { "abs" });
    let code = jit(if n % 10 == 0 { Opt::Default } else { Opt::None }).compile(module);
    if fails {
        assert!(code.unwrap_err().to_string().contains(&absent));
    } else {
        assert_eq!(call!(code.unwrap(), &name, fn(i32) -> i32, -5), n + 6);
    }
}

/// The template with `@n` set to `n`, and new names for `@f` and `@abs`.
fn instantiate<'ctx>(context: &'ctx Context, n: i32, name: &str, callee: &str) -> Module<'ctx> {
    // inkwell leaks the text that it parses, so that happens once.
    static BITCODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        sample(&Context::create(), TEMPLATE)
            .write_bitcode_to_memory()
            .as_slice()
            .to_vec()
    });
    let module = Module::parse_bitcode_from_buffer(
        &MemoryBuffer::create_from_memory_range(&BITCODE, "soak"),
        context,
    )
    .unwrap();
    let rename = |old, new: &str| {
        module
            .get_function(old)
            .unwrap()
            .as_global_value()
            .set_name(new)
    };
    rename("f", name);
    rename("abs", callee);
    module
        .get_global("n")
        .unwrap()
        .set_initializer(&context.i32_type().const_int(n as u64, false));
    module
}

fn run(threads: usize, modules: Range<i32>, cycle: &(impl Fn(i32) + Sync)) -> (usize, usize) {
    on_threads(threads, |first| {
        modules.clone().skip(first).step_by(threads).for_each(cycle)
    });
    footprint()
}

fn soak(threads: usize, modules: i32, slack_kib: usize, cycle: impl Fn(i32) + Sync) {
    if !runner().is_empty() {
        // The memory would be an emulator's, so only the modules' results are checked.
        run(threads, 0..100, &cycle);
        return;
    }
    if child_task().is_none() {
        return print!("{}", printed(&mut rerun(&[], "soak")).0);
    }
    let warm = run(threads, 0..modules / 5, &cycle);
    let end = run(threads, modules / 5..modules, &cycle);
    println!("(KiB, mappings): {warm:?} after a fifth, {end:?} at the end");
    assert!(end.0 < warm.0 + slack_kib && end.1 < warm.1 + 8);
}

#[test]
fn a_context_keeps_nothing_of_the_functions_that_fragments_defined() {
    thread_local!(static CONTEXT: Context = Context::create());
    soak(1, 30_000, 700, |n| {
        CONTEXT.with(|context| {
            let (module, builder) = (context.create_module(""), context.create_builder());
            let bit = n & 1;
            ir!(builder, module => define i32 @f() { ret i32 #{bit} }).unwrap();
        })
    });
}

#[test]
fn five_thousand_modules_on_one_thread() {
    // Whether the allocator has just trimmed its heap makes a difference of 360 KiB.
    soak(1, 5000, 700, cycle);
}

#[test]
#[ignore = "needs a minute"]
fn fifty_thousand_modules_on_eight_threads() {
    soak(8, 50_000, 4000, cycle);
}

/// Replaces `@f`, and calls it through another module.
fn replace_and_collect(names: &Namespace, n: i32) {
    let context = Context::create();
    names.replace(instantiate(&context, n, "f", "abs")).unwrap();
    if n == 0 {
        names.add(instantiate(&context, 0, "caller", "f")).unwrap();
    }
    assert_eq!(call!(names, "caller", fn(i32) -> i32, -5), n + 7);
    // SAFETY: nothing is running.
    unsafe { names.collect() };
}

#[test]
#[ignore = "needs half a minute"]
fn ten_thousand_replacements() {
    let names = jit(Opt::None).namespace();
    soak(1, 10_000, 700, |n| replace_and_collect(&names, n));
}

#[test]
fn replacements_with_two_tiers() {
    let names = jit(Opt::Tiered).namespace();
    soak(1, 1000, 1500, |n| replace_and_collect(&names, n));
}

/// Each turn works in the current namespace, which some turns give up for a new one. So the last handle to
/// a namespace goes on any thread, while others add, replace and call.
#[test]
fn eight_threads_share_namespaces() {
    let fresh = |opt| {
        let names = jit(opt).namespace();
        names
            .lazy("shared", |context| {
                Ok(instantiate(context, 0, "shared", "abs"))
            })
            .unwrap();
        names
    };
    let current = Mutex::new(fresh(Opt::None));
    soak(8, 1000, 12_000, |n| {
        let names = match n % 40 {
            0 => mem::replace(
                &mut *current.lock().unwrap(),
                fresh(if n % 80 == 0 { Opt::Tiered } else { Opt::None }),
            ),
            _ => current.lock().unwrap().clone(),
        };
        let (context, name) = (Context::create(), format!("f{n}"));
        names
            .add(instantiate(&context, n, &name, "shared"))
            .unwrap();
        let added = names.get::<fn(i32) -> i32>(&name).unwrap();
        let once = names
            .compile(instantiate(&context, 0, "once", &name))
            .unwrap();
        if n % 3 == 0 {
            names
                .replace(instantiate(&context, 0, "shared", "abs"))
                .unwrap();
        }
        drop(names);
        assert_eq!(call!(once, "once", fn(i32) -> i32, -5), n + 8);
        drop(once);
        // SAFETY: the template is defined for this argument.
        assert_eq!(unsafe { added.call(-5) }, n + 7);
    });
}
