//! Emitting a fragment, against the same inkwell calls by hand.

use std::error::Error;

use ir_runtime::inkwell::IntPredicate;
use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::values::{FunctionValue, IntValue};
use ir_runtime::ir;

use crate::race::{Pair, race, timed};
use crate::report::{Target, heading, line};

const REPEATS: usize = 1000;

/// The middle of a function, as a compiler holds it.
struct Site<'ctx> {
    context: &'ctx Context,
    builder: Builder<'ctx>,
    function: FunctionValue<'ctx>,
}

type Emitted<'ctx> = Result<IntValue<'ctx>, Box<dyn Error>>;
type Emit = for<'ctx> fn(&Site<'ctx>, IntValue<'ctx>) -> Emitted<'ctx>;

const SHAPES: [(&str, Emit, Emit); 4] = [
    ("one instruction", single, single_by_hand),
    ("five named instructions", straight, straight_by_hand),
    ("a loop with two phis", counted, counted_by_hand),
    ("a call", call, call_by_hand),
];

pub fn run() {
    heading("Emitting a fragment, against the same inkwell calls by hand");
    let pairs = SHAPES.map(|(name, ours, peer)| {
        assert_eq!(emit(ours, 1).0, emit(peer, 1).0, "{name}");
        let pair = race(|| emit(ours, REPEATS).1, || emit(peer, REPEATS).1).per(REPEATS);
        line(name, pair, Target::Cost(1.5));
        pair
    });
    line(
        "geometric mean",
        Pair::geometric_mean(&pairs),
        Target::Cost(1.5),
    );
}

/// A function that is a chain of one shape, and the time that the chain took.
fn emit(shape: Emit, repeats: usize) -> (String, f64) {
    let context = Context::create();
    let (module, int) = (context.create_module("chain"), context.i64_type());
    let function = module.add_function("chain", int.fn_type(&[int.into()], false), None);
    let site = Site {
        context: &context,
        builder: context.create_builder(),
        function,
    };
    site.builder
        .position_at_end(context.append_basic_block(function, "entry"));
    let first = function.get_params()[0].into_int_value();
    let (last, seconds) = timed(|| (0..repeats).try_fold(first, |x, _| shape(&site, x)));
    site.builder.build_return(Some(&last.unwrap())).unwrap();
    module.verify().unwrap();
    (module.to_string(), seconds)
}

fn single<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => add nsw i64 #x, 1)?)
}

fn single_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(site
        .builder
        .build_int_nsw_add(x, site.context.i64_type().const_int(1, false), "")?)
}

fn straight<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => {
        %high = lshr i64 #x, 33
        %mixed = xor i64 #x, %high
        %scaled = mul i64 %mixed, 31
        %smaller = icmp ult i64 %scaled, #x
        %least = select i1 %smaller, i64 %scaled, i64 #x
        yield %least
    })?)
}

fn straight_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let (builder, int) = (&site.builder, site.context.i64_type());
    let high = builder.build_right_shift(x, int.const_int(33, false), false, "high")?;
    let mixed = builder.build_xor(x, high, "mixed")?;
    let scaled = builder.build_int_mul(mixed, int.const_int(31, false), "scaled")?;
    let smaller = builder.build_int_compare(IntPredicate::ULT, scaled, x, "smaller")?;
    Ok(builder
        .build_select(smaller, scaled, x, "least")?
        .into_int_value())
}

fn counted<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => {
    before:
        br label %body
    body:
        %i = phi i64 [0, %before], [%next, %body]
        %total = phi i64 [0, %before], [%sum, %body]
        %sum = add i64 %total, %i
        %next = add i64 %i, 1
        %more = icmp ult i64 %next, #x
        br i1 %more, label %body, label %done
    done:
        yield %sum
    })?)
}

fn counted_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let (builder, int) = (&site.builder, site.context.i64_type());
    let before = builder
        .get_insert_block()
        .ok_or("the builder has no position")?;
    let body = site.context.append_basic_block(site.function, "body");
    let done = site.context.append_basic_block(site.function, "done");
    builder.build_unconditional_branch(body)?;
    builder.position_at_end(body);
    let (i, total) = (
        builder.build_phi(int, "i")?,
        builder.build_phi(int, "total")?,
    );
    let count = i.as_basic_value().into_int_value();
    let sum = builder.build_int_add(total.as_basic_value().into_int_value(), count, "sum")?;
    let next = builder.build_int_add(count, int.const_int(1, false), "next")?;
    let more = builder.build_int_compare(IntPredicate::ULT, next, x, "more")?;
    builder.build_conditional_branch(more, body, done)?;
    i.add_incoming(&[(&int.const_zero(), before), (&next, body)]);
    total.add_incoming(&[(&int.const_zero(), before), (&sum, body)]);
    builder.position_at_end(done);
    Ok(sum)
}

fn call<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => call i64 #{site.function}(i64 #x))?)
}

fn call_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let call = site.builder.build_call(site.function, &[x.into()], "")?;
    Ok(call.try_as_basic_value().unwrap_basic().into_int_value())
}
