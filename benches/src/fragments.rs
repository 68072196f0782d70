//! Emitting a fragment, against the same inkwell calls by hand.

use std::error::Error;

use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::intrinsics::Intrinsic;
use ir_runtime::inkwell::module::Module;
use ir_runtime::inkwell::values::{AnyValue, FunctionValue, IntValue, PointerValue};
use ir_runtime::inkwell::{AddressSpace, IntPredicate};
use ir_runtime::ir;

use crate::race::{Pair, race, timed};
use crate::report::{Target, heading, line};

const REPEATS: usize = 1000;
const TARGET: Target = Target::Cost(2.0);

/// The middle of a function, as a compiler holds it.
struct Site<'ctx> {
    context: &'ctx Context,
    module: Module<'ctx>,
    builder: Builder<'ctx>,
    function: FunctionValue<'ctx>,
    /// A parameter of the function.
    pointer: PointerValue<'ctx>,
    /// `i64 @step(i64)`
    step: FunctionValue<'ctx>,
}

type Emitted<'ctx> = Result<IntValue<'ctx>, Box<dyn Error>>;
type Emit = for<'ctx> fn(&Site<'ctx>, IntValue<'ctx>) -> Emitted<'ctx>;

const SHAPES: [(&str, Emit, Emit); 15] = [
    ("one instruction", single, single_by_hand),
    ("five named instructions", straight, straight_by_hand),
    ("a loop with two phis", counted, counted_by_hand),
    ("a call", call, call_by_hand),
    ("a load", load, load_by_hand),
    ("a store", store, store_by_hand),
    ("a getelementptr", address, address_by_hand),
    ("an icmp and a br", branch, branch_by_hand),
    ("an instruction of a spliced type", typed, typed_by_hand),
    ("a call by name", named, named_by_hand),
    ("a call of an intrinsic", intrinsic, intrinsic_by_hand),
    ("a call of a Rust function", rust, rust_by_hand),
    ("a load of a Rust field", field, field_by_hand),
    ("an `if`", condition, condition_by_hand),
    ("a `for`", range, range_by_hand),
];

pub fn run() {
    heading("Emitting a fragment, against the same inkwell calls by hand");
    let pairs = SHAPES.map(|(name, ours, peer)| {
        assert_eq!(emit(ours, 1).0, emit(peer, 1).0, "{name}");
        let pair = race(|| emit(ours, REPEATS).1, || emit(peer, REPEATS).1).per(REPEATS);
        line(name, pair, TARGET);
        pair
    });
    line("geometric mean", Pair::geometric_mean(&pairs), TARGET);
}

/// A function that is a chain of one shape, and the time that the chain took.
fn emit(shape: Emit, repeats: usize) -> (String, f64) {
    let context = Context::create();
    let (module, int) = (context.create_module("chain"), context.i64_type());
    let params = [int.into(), context.ptr_type(AddressSpace::default()).into()];
    let function = module.add_function("chain", int.fn_type(&params, false), None);
    let site = Site {
        context: &context,
        builder: context.create_builder(),
        function,
        pointer: function.get_params()[1].into_pointer_value(),
        step: module.add_function("step", int.fn_type(&[int.into()], false), None),
        module,
    };
    site.builder
        .position_at_end(context.append_basic_block(function, "entry"));
    let first = function.get_params()[0].into_int_value();
    let (last, seconds) = timed(|| (0..repeats).try_fold(first, |x, _| shape(&site, x)));
    site.builder.build_return(Some(&last.unwrap())).unwrap();
    site.module.verify().unwrap();
    // The two sides declare a Rust function under different names.
    for function in site.module.get_functions() {
        function.as_global_value().set_name("");
    }
    (function.print_to_string().to_string(), seconds)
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

fn build_call<'ctx>(
    site: &Site<'ctx>,
    callee: FunctionValue<'ctx>,
    x: IntValue<'ctx>,
) -> Emitted<'ctx> {
    let call = site.builder.build_call(callee, &[x.into()], "")?;
    Ok(call.try_as_basic_value().unwrap_basic().into_int_value())
}

fn call<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => call i64 #{site.step}(i64 #x))?)
}

fn call_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    build_call(site, site.step, x)
}

fn load<'ctx>(site: &Site<'ctx>, _: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => load i64, ptr #{site.pointer})?)
}

fn load_by_hand<'ctx>(site: &Site<'ctx>, _: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(site
        .builder
        .build_load(site.context.i64_type(), site.pointer, "")?
        .into_int_value())
}

fn store<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    ir!(site.builder => store i64 #x, ptr #{site.pointer})?;
    Ok(x)
}

fn store_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    site.builder.build_store(site.pointer, x)?;
    Ok(x)
}

fn address<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    ir!(site.builder => getelementptr inbounds i64, ptr #{site.pointer}, i64 #x)?;
    Ok(x)
}

fn address_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let (builder, int) = (&site.builder, site.context.i64_type());
    // SAFETY: an integer type takes one index.
    unsafe { builder.build_in_bounds_gep(int, site.pointer, &[x], "") }?;
    Ok(x)
}

fn branch<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let [yes, no] = ["yes", "no"].map(|name| site.context.append_basic_block(site.function, name));
    ir!(site.builder => {
        %negative = icmp slt i64 #x, 0
        br i1 %negative, label #yes, label #no
    })?;
    site.builder.position_at_end(yes);
    site.builder.build_unreachable()?;
    site.builder.position_at_end(no);
    Ok(x)
}

fn branch_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let [yes, no] = ["yes", "no"].map(|name| site.context.append_basic_block(site.function, name));
    let zero = site.context.i64_type().const_zero();
    let negative = site
        .builder
        .build_int_compare(IntPredicate::SLT, x, zero, "negative")?;
    site.builder.build_conditional_branch(negative, yes, no)?;
    site.builder.position_at_end(yes);
    site.builder.build_unreachable()?;
    site.builder.position_at_end(no);
    Ok(x)
}

fn typed<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let ty = x.get_type();
    Ok(ir!(site.builder => mul #ty #x, 3)?)
}

fn typed_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(site
        .builder
        .build_int_mul(x, x.get_type().const_int(3, false), "")?)
}

fn named<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => call i64 @step(i64 #x))?)
}

fn named_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    build_call(
        site,
        site.module.get_function("step").ok_or("no function")?,
        x,
    )
}

fn intrinsic<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => call i64 @llvm.ctpop(i64 #x))?)
}

fn intrinsic_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let ctpop = Intrinsic::find("llvm.ctpop").ok_or("no intrinsic")?;
    let declared = ctpop.get_declaration(&site.module, &[x.get_type().into()]);
    build_call(site, declared.ok_or("no declaration")?, x)
}

fn twice(x: u64) -> u64 {
    x.wrapping_mul(2)
}

fn rust<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => call i64 #twice(i64 #x))?)
}

fn rust_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let declare = || {
        site.module
            .add_function("twice", site.step.get_type(), None)
    };
    build_call(
        site,
        site.module.get_function("twice").unwrap_or_else(declare),
        x,
    )
}

#[repr(C)]
struct Row {
    key: u64,
    count: u64,
}

fn field<'ctx>(site: &Site<'ctx>, _: IntValue<'ctx>) -> Emitted<'ctx> {
    Ok(ir!(site.builder => load #<Row>.count, ptr #{site.pointer})?)
}

fn field_by_hand<'ctx>(site: &Site<'ctx>, _: IntValue<'ctx>) -> Emitted<'ctx> {
    let (builder, int, byte) = (
        &site.builder,
        site.context.i64_type(),
        site.context.i8_type(),
    );
    let offset = int.const_int(std::mem::offset_of!(Row, count) as u64, false);
    // SAFETY: an integer type takes one index.
    let address = unsafe { builder.build_in_bounds_gep(byte, site.pointer, &[offset], "") }?;
    let count = builder.build_load(int, address, "")?.into_int_value();
    count.as_instruction().ok_or("no load")?.set_alignment(8)?;
    Ok(count)
}

fn condition<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    ir!(site.builder => {
        %negative = icmp slt i64 #x, 0
        if i1 %negative { store i64 #x, ptr #{site.pointer} }
    })?;
    Ok(x)
}

fn condition_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let (builder, zero) = (&site.builder, site.context.i64_type().const_zero());
    let [then, end] =
        ["if.then", "if.end"].map(|name| site.context.append_basic_block(site.function, name));
    let negative = builder.build_int_compare(IntPredicate::SLT, x, zero, "negative")?;
    builder.build_conditional_branch(negative, then, end)?;
    builder.position_at_end(then);
    builder.build_store(site.pointer, x)?;
    builder.build_unconditional_branch(end)?;
    builder.position_at_end(end);
    Ok(x)
}

fn range<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    ir!(site.builder => {
        for i64 %i = 0 to #x { store i64 %i, ptr #{site.pointer} }
    })?;
    Ok(x)
}

fn range_by_hand<'ctx>(site: &Site<'ctx>, x: IntValue<'ctx>) -> Emitted<'ctx> {
    let (builder, int) = (&site.builder, site.context.i64_type());
    let before = builder.get_insert_block().ok_or("no position")?;
    let [head, body, end] = ["for.i.head", "for.i.body", "for.i.break"]
        .map(|name| site.context.append_basic_block(site.function, name));
    builder.build_unconditional_branch(head)?;
    builder.position_at_end(head);
    let phi = builder.build_phi(int, "i")?;
    let i = phi.as_basic_value().into_int_value();
    let more = builder.build_int_compare(IntPredicate::SLT, i, x, "for.i.more")?;
    builder.build_conditional_branch(more, body, end)?;
    builder.position_at_end(body);
    builder.build_store(site.pointer, i)?;
    let next = builder.build_int_add(i, int.const_int(1, false), "for.i.next")?;
    builder.build_unconditional_branch(head)?;
    phi.add_incoming(&[(&int.const_zero(), before), (&next, body)]);
    builder.position_at_end(end);
    Ok(x)
}
