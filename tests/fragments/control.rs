//! Labels, holes and code that diverges.

use ir_runtime::inkwell::basic_block::BasicBlock;
use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::values::{FloatValue, IntValue};
use ir_runtime::{Error, Opt, ir};

use crate::{Bench, Outcome};

struct Series<'a, 'ctx> {
    builder: &'a Builder<'ctx>,
    len: u64,
    terms: u32,
}

impl<'ctx> Series<'_, 'ctx> {
    /// Half of `i` if it is even, and else `i`, by way of blocks of its own.
    fn term(&mut self, i: IntValue<'ctx>) -> Result<FloatValue<'ctx>, Error> {
        self.terms += 1;
        ir!(self.builder => {
        start:
            %odd = trunc i64 #i to i1
            br i1 %odd, label %join, label %halve
        halve:
            %half = lshr i64 #i, 1
            br label %join
        join:
            %n = phi i64 [#i, %start], [%half, %halve]
            %term = uitofp i64 %n to double
            yield %term
        })
    }

    fn total(&mut self) -> Result<FloatValue<'ctx>, Error> {
        ir!(self.builder => {
        before:
            br label %loop
        loop:
            %i = phi i64 [0, %before], [%next, %loop]
            %acc = phi double [0.0, %before], [%sum, %loop]
            %term = rust double (%i) { self.term(i)? }
            %sum = fadd double %acc, %term
            %next = add i64 %i, 1
            %more = icmp ult i64 %next, #{self.len}
            br i1 %more, label %loop, label %done
        done:
            yield %sum
        })
    }
}

#[test]
fn a_hole_adds_blocks_inside_a_loop() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.f64_type(), 0);
    let mut series = Series {
        builder: &bench.builder,
        len: 5,
        terms: 0,
    };
    let (first, second) = (series.total()?, series.total()?);
    assert_eq!(series.terms, 2);
    ir!(bench.builder => { %both = fadd double #first, #second ret double %both })?;
    let f = bench.compile(Opt::None)?.get::<fn() -> f64>("f")?;
    assert_eq!(unsafe { f.call() }, 14.0);
    Ok(())
}

/// What an arm of a diamond does.
#[derive(Clone, Copy)]
enum Arm {
    Gives(i32),
    Returns(i32),
    /// A diamond on the next bit, with these arms.
    Nests(&'static Arm, &'static Arm),
}

fn arm<'ctx>(bench: &Bench<'ctx>, arm: Arm, bit: u32) -> Result<Option<IntValue<'ctx>>, Error> {
    let (yes, no) = match arm {
        Arm::Gives(value) => return ir!(bench.builder => freeze i32 #value).map(Some),
        Arm::Returns(value) => return ir!(bench.builder => ret i32 #value).map(|_| None),
        Arm::Nests(yes, no) => (*yes, *no),
    };
    let condition = ir!(bench.builder => { %bits = lshr i32 #{bench.param(0)}, #bit %set = trunc i32 %bits to i1 yield %set })?;
    ir!(bench.builder => {
        br i1 #condition, label %then, label %else
    then:
        %a = rust _ () { self::arm(bench, yes, bit + 1)? }
        br label %join
    else:
        %b = rust _ () { self::arm(bench, no, bit + 1)? }
        br label %join
    join:
        %r = phi _ [%a, %then], [%b, %else]
        yield? %r
    })
}

/// Whether the diamond comes back, and the function's result for 0 to 3.
fn diamond(shape: Arm) -> Result<(bool, [i32; 4]), Error> {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let value = arm(&bench, shape, 0)?;
    if let Some(value) = value {
        ir!(bench.builder => { %negated = sub i32 0, #value ret i32 %negated })?;
    }
    Ok((value.is_some(), bench.run([0, 1, 2, 3])?))
}

#[test]
fn arms_nest_and_diverge() -> Outcome {
    use Arm::*;
    assert_eq!(
        diamond(Nests(
            &Nests(&Gives(3), &Gives(1)),
            &Nests(&Gives(2), &Gives(9))
        ))?,
        (true, [-9, -1, -2, -3])
    );
    assert_eq!(
        diamond(Nests(&Returns(1), &Nests(&Gives(2), &Returns(9))))?,
        (true, [9, 1, -2, 1])
    );
    assert_eq!(
        diamond(Nests(&Nests(&Returns(3), &Returns(1)), &Gives(2)))?,
        (true, [-2, 1, -2, 3])
    );
    assert_eq!(
        diamond(Nests(&Returns(1), &Nests(&Returns(2), &Returns(9))))?,
        (false, [9, 1, 2, 1])
    );
    Ok(())
}

#[test]
fn the_rest_of_a_block_that_a_hole_ends_is_dropped() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, x) = (&bench.builder, bench.param(0));
    let mut ran = false;
    let value = ir!(builder => {
        rust void () { ir!(builder => ret i32 #x)? }
        %dropped = add i32 #x, #{ ran = true; 1 }
        rust void () { ran = true }
        br label %after
    after:
        %kept = add i32 %dropped, 1
        yield %kept
    })?;
    ir!(builder => ret i32 #value)?;
    assert!(!ran);
    assert_eq!(
        bench.code(),
        [
            "entry:",
            "ret i32 %a",
            "after:",
            "%kept = add i32 poison, 1",
            "ret i32 %kept"
        ]
    );
    Ok(())
}

#[test]
fn a_hole_branches_to_a_label_that_it_is_given() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, limit) = (&bench.builder, bench.param(0));
    ir!(builder => {
    start:
        br label %body
    body:
        %i.now = phi i32 [0, %start], [%next, %body]
        rust void (%i.now, %exit) {
            ir!(builder => { %stop = icmp eq i32 #i_now, #limit br i1 %stop, label #exit, label %on on: })?
        }
        %next = add i32 %i.now, 1
        %more = icmp slt i32 %next, 5
        br i1 %more, label %body, label %exit
    exit:
        %last = phi i32 [%i.now, %body]
        ret i32 %last
    })?;
    assert_eq!(bench.run([0, 2, 100])?, [0, 2, 4]);
    Ok(())
}

#[test]
fn yield_hands_out_labels() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, x) = (&bench.builder, bench.param(0));
    let (zero, fail): (IntValue, BasicBlock) = ir!(builder => {
        %zero = icmp eq i32 #x, 0
        br i1 %zero, label %fail, label %on
    fail:
        ret i32 -1
    on:
        yield %zero, %fail
    })?;
    ir!(builder => {
        %big = icmp sgt i32 #x, 9
        %bad = or i1 %big, #zero
        br i1 %bad, label #fail, label %fine
    fine:
        ret i32 #x
    })?;
    assert_eq!(bench.run([0, 4, 10])?, [-1, 4, -1]);
    Ok(())
}

#[test]
fn holes_use_the_control_flow_around_the_macro() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, mut sum) = (&bench.builder, bench.param(0).into_int_value());
    for term in 1..10 {
        sum = ir!(builder => {
            %term = rust i32 () { if term % 2 == 0 { continue } else if term > 5 { break } else { term } }
            %sum = add i32 #sum, %term
            yield %sum
        })?;
    }
    let leave = || -> Result<bool, Error> {
        ir!(builder => { rust void () { return Ok(true) } })?;
        Ok(false)
    };
    assert!(leave()?);
    ir!(builder => ret i32 #sum)?;
    assert_eq!(bench.run([100])?, [109]);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn a_value_that_a_hole_branches_past_is_an_error() {
    for (is_conditional, is_typed) in [(false, false), (false, true), (true, false), (true, true)] {
        let context = Context::create();
        let bench = Bench::of(&context, context.i32_type(), 1);
        let (b, x) = (&bench.builder, bench.param(0));
        let jump = |to: BasicBlock| match is_conditional {
            true => ir!(b => { %odd = trunc i32 #x to i1 br i1 %odd, label #to, label %on on: }),
            false => ir!(b => br label #to).map(drop),
        };
        let (result, line) = if is_typed {
            (ir!(b => { s: rust void (%e) { jump(e).unwrap() } %v = add i32 #x, 1 br label %e e: %r = phi i32 [%v, %s] ret i32 %r }), line!())
        } else {
            (ir!(b => { s: rust void (%e) { jump(e).unwrap() } %v = add _ #x, 1 br label %e e: %r = phi _ [%v, %s] ret _ %r }), line!())
        };
        let error = result.unwrap_err().to_string();
        assert!(error.contains(&format!(":{line}: `%v` has no value")), "{error}");
    }
}
