//! What a namespace adds to a call, and how the time to add a module grows with it.

use std::cell::Cell;

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::{Jit, Namespace, Opt, ir};

use crate::race::{race, race_calls, timed};
use crate::report::{Target, heading, line};

const CALLS: usize = 10_000;

pub fn run() {
    heading(
        "A call between a namespace's modules, against one inside a module that is not inlined",
    );
    calls();
    heading("An `add` to a namespace of 2,000 modules, against one of 20");
    growth("`Opt::Default`", Opt::Default);
    growth("`Opt::None`", Opt::None);
}

fn calls() {
    let (context, jit) = (Context::create(), Jit::new().unwrap());
    let (builder, names) = (context.create_builder(), jit.namespace());
    let define_step = |module: &Module<'_>| {
        let builder = module.get_context().create_builder();
        ir!(builder, module => define i64 @step(i64 %a, i64 %b) noinline {
            %sum = add i64 %a, %b
            ret i64 %sum
        })
        .unwrap();
    };
    let [callee, caller, whole] =
        ["callee", "caller", "whole"].map(|name| context.create_module(name));
    define_step(&callee);
    define_step(&whole);
    ir!(builder, caller => declare i64 @step(i64, i64)).unwrap();
    for module in [&caller, &whole] {
        ir!(builder, module => define i64 @sum(i64 %n) {
        entry:
            br label %again
        again:
            %i = phi i64 [0, %entry], [%next, %again]
            %sum = phi i64 [0, %entry], [%more, %again]
            %more = call i64 @step(i64 %sum, i64 %i)
            %next = add i64 %i, 1
            %done = icmp eq i64 %next, %n
            br i1 %done, label %end, label %again
        end:
            ret i64 %more
        })
        .unwrap();
    }
    names.add(callee).unwrap();
    names.add(caller).unwrap();
    let across = names.get::<fn(usize) -> i64>("sum").unwrap();
    let within = jit
        .compile(whole)
        .unwrap()
        .get::<fn(usize) -> i64>("sum")
        .unwrap();
    // SAFETY: `@sum` is defined for any count but 0.
    let pair = unsafe { race_calls("sum", || across.call(CALLS), || within.call(CALLS)) };
    line("through a slot", pair.per(CALLS), Target::Within(1e-9));
}

fn growth(name: &str, opt: Opt) {
    let jit = Jit::builder().opt(opt).build().unwrap();
    let filled = |modules: usize| {
        let names = jit.namespace();
        (0..modules).for_each(|index| _ = add_link(&names, index));
        names
    };
    let (large, size) = (filled(1999), Cell::new(1999));
    // The large one keeps growing, and the small one starts afresh.
    let pair = race(
        || add_link(&large, size.replace(size.get() + 1)),
        || add_link(&filled(19), 19),
    );
    line(name, pair, Target::Cost(1.2));
}

/// The seconds to add a function that calls the one before it.
fn add_link(names: &Namespace, index: usize) -> f64 {
    let context = Context::create();
    let (module, builder) = (context.create_module("link"), context.create_builder());
    let name = format!("f{index}");
    let previous = (index.checked_sub(1)).map_or("labs".to_owned(), |index| format!("f{index}"));
    ir!(builder, module => declare i64 @#previous(i64)).unwrap();
    ir!(builder, module => define i64 @#name(i64 %x) {
        %before = call i64 @#previous(i64 %x)
        %after = add i64 %before, 1
        ret i64 %after
    })
    .unwrap();
    let ((), seconds) = timed(|| names.add(module).unwrap());
    let function = names.get::<fn(usize) -> usize>(&name).unwrap();
    // SAFETY: the chain only adds.
    assert_eq!(unsafe { function.call(0) }, index + 1);
    seconds
}
