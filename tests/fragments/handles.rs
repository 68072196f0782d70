//! What the user holds stays valid and keeps its meaning: builders, blocks, functions and values.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Linkage;
use ir_runtime::inkwell::values::{FunctionValue, IntValue};
use ir_runtime::{Error, ir};

use crate::{Bench, Outcome};

#[test]
fn a_define_does_not_read_where_the_builder_stood() -> Outcome {
    let context = Context::create();
    let builder = context.create_builder();
    for turn in 0..20 {
        let mut bench = Bench::of(&context, context.i32_type(), 1);
        let scale = ir!(builder, bench.module => define private i32 @scale(i32 %x) {
            %r = rust i32 (%x) { ir!(builder => mul i32 #x, #turn)? }
            ret i32 %r
        })?;
        builder.position_at_end(bench.builder.get_insert_block().unwrap());
        let result = ir!(builder => call i32 #scale(i32 #{bench.param(0)}))?;
        builder.position_before(&ir!(builder => ret i32 #result)?);
        bench.builder = context.create_builder();
        assert_eq!(bench.run([3])?, [3 * turn]);
    }
    Ok(())
}

#[test]
fn a_builder_goes_back_to_another_module() -> Outcome {
    let context = Context::create();
    let (bench, other) = (
        Bench::of(&context, context.i32_type(), 1),
        context.create_module("other"),
    );
    let builder = &bench.builder;
    builder.position_before(&ir!(builder => ret i32 0)?);
    ir!(builder, other => define void @g() { ret void })?;
    ir!(builder => { %first = freeze i32 1 })?;
    assert_eq!(
        bench.code(),
        ["entry:", "%first = freeze i32 1", "ret i32 0"]
    );
    Ok(())
}

#[test]
fn the_block_that_a_hole_sees_an_instruction_in_stays_its_block() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, mut seen) = (&bench.builder, None);
    let ret = ir!(builder => ret i32 7)?;
    builder.position_before(&ret);
    ir!(builder => { rust void () { seen = ret.get_parent() } })?;
    assert_eq!(seen, bench.function.get_first_basic_block());
    ir!(builder => {
        br label %middle
    middle:
        rust void () { seen = ret.get_parent() }
        br label %last
    last:
    })?;
    assert_eq!(seen, ret.get_parent());
    assert_eq!(bench.run([0])?, [7]);
    Ok(())
}

#[test]
fn a_hole_before_an_instruction_may_branch_in_any_way() -> Outcome {
    for (by_fragment, has_labels) in [(false, false), (false, true), (true, false), (true, true)] {
        let context = Context::create();
        let bench = Bench::of(&context, context.i32_type(), 1);
        let (builder, x) = (&bench.builder, bench.param(0));
        builder.position_before(&ir!(builder => ret i32 #x)?);
        let leave_if_zero = || -> Outcome {
            let [out, on] =
                ["out", "on"].map(|name| context.append_basic_block(bench.function, name));
            let zero = ir!(builder => icmp eq i32 #x, 0)?;
            if by_fragment {
                ir!(builder => br i1 #zero, label #out, label #on)?;
            } else {
                builder.build_conditional_branch(zero, out, on).unwrap();
            }
            builder.position_at_end(out);
            ir!(builder => ret i32 -1)?;
            builder.position_at_end(on);
            Ok(())
        };
        if has_labels {
            ir!(builder => { rust void () { leave_if_zero()? } br label %last last: })?;
        } else {
            ir!(builder => { rust void () { leave_if_zero()? } })?;
        }
        ir!(builder => { %marker = freeze i32 0 })?;
        assert!(
            bench
                .code()
                .join(";")
                .contains("%marker = freeze i32 0;ret i32 %a")
        );
        assert_eq!(bench.run([0, 4])?, [-1, 4]);
    }
    Ok(())
}

#[test]
fn a_hole_before_an_instruction_may_return() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let builder = &bench.builder;
    builder.position_before(&ir!(builder => ret i32 1)?);
    ir!(builder => { rust void () { builder.build_return(Some(&bench.param(0))).unwrap(); } })?;
    ir!(builder => { rust void () { ir!(builder => ret i32 2)?; } })?;
    assert_eq!(bench.run([5])?, [5]);
    Ok(())
}

/// Defines `@g`, unless `fails`. Its hole hands out the function and a value of the body.
fn define_g<'ctx>(
    bench: &Bench<'ctx>,
    fails: bool,
    seen: &mut Option<(FunctionValue<'ctx>, IntValue<'ctx>)>,
) -> Result<Option<FunctionValue<'ctx>>, Error> {
    ir!(bench.builder, bench.module => define internal fastcc i32 @g(i32 %x) noinline {
        %r = add i32 %x, 1
        rust void (%r) {
            *seen = bench.module.get_function("g").zip(Some(r));
            if fails { return Ok(None) }
        }
        ret i32 %r
    })
    .map(Some)
}

#[test]
fn a_function_outlasts_a_define_that_fails() -> Outcome {
    for is_declared in [false, true] {
        let context = Context::create();
        let bench = Bench::of(&context, context.i32_type(), 1);
        let (builder, mut seen) = (&bench.builder, None);
        ir!(builder => ret i32 0)?;
        if is_declared {
            ir!(builder, bench.module => declare i32 @g(i32))?;
        }
        assert_eq!(define_g(&bench, true, &mut seen)?, None);
        let (g, value) = seen.unwrap();
        assert_eq!(bench.module.get_function("g"), is_declared.then_some(g));
        assert_eq!(
            (
                g.count_basic_blocks(),
                g.get_linkage(),
                g.get_call_conventions()
            ),
            (0, Linkage::External, 0)
        );
        assert!(value.to_string().contains("%r = add"));
        bench.code();

        assert_eq!(define_g(&bench, false, &mut seen)?, Some(g));
        let ret = bench
            .function
            .get_first_basic_block()
            .unwrap()
            .get_terminator()
            .unwrap();
        builder.position_before(&ret);
        ret.set_operand(0, ir!(builder => call i32 #g(i32 #{bench.param(0)}))?);
        assert_eq!(bench.run([4])?, [5]);
    }
    Ok(())
}

#[test]
fn a_function_in_use_keeps_the_way_that_it_is_called() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, module) = (&bench.builder, &bench.module);
    let g = ir!(builder, module => declare i32 @g(ptr))?;
    ir!(builder => { %r = call i32 #g(ptr null) ret i32 %r })?;
    let before = g.to_string();
    let errors = [
        (
            ir!(builder, module => define fastcc i32 @g(ptr %p) { ret i32 1 }),
            "convention",
        ),
        (
            ir!(builder, module => declare fastcc i32 @g(ptr)),
            "convention",
        ),
        (
            ir!(builder, module => define i32 @g(ptr byval(i32) %p) { ret i32 1 }),
            "`byval`",
        ),
    ];
    for (result, cause) in errors {
        assert!(result.unwrap_err().to_string().contains(cause));
    }
    assert_eq!(g.to_string(), before);
    ir!(builder, module => define i32 @g(ptr %p) { ret i32 2 })?;
    assert_eq!(bench.run([0])?, [2]);
    Ok(())
}

#[test]
fn a_second_body_must_be_the_same_as_the_first() -> Outcome {
    use ir_runtime::inkwell::IntPredicate::{SLT, ULT};
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, module) = (&bench.builder, &bench.module);
    let plain = |predicate, key: i32| {
        ir!(builder, module => define i1 @plain(i32 %x) {
        entry:
            switch i32 %x, label %other [ i32 #key, label %done ]
        other:
            %less = sub nsw i32 %x, 1
            %inner = call i1 @plain(i32 %less)
            %small = icmp #predicate i32 %x, 9
            br label %done
        done:
            %r = phi i1 [true, %entry], [%small, %other]
            ret i1 %r
        })
    };
    assert_eq!(plain(SLT, 1)?, plain(SLT, 1)?);
    for other in [plain(ULT, 1), plain(SLT, 2)] {
        assert!(
            other
                .unwrap_err()
                .to_string()
                .contains("`@plain` has a different body")
        );
    }
    assert_eq!(module.get_functions().count(), 2);

    let text = |text: &str| {
        ir!(builder, module => define ptr @text() {
            %p = rust ptr () { builder.build_global_string_ptr(text, "").unwrap().as_pointer_value() }
            ret ptr %p
        })
    };
    assert_eq!(text("a")?, text("a")?);
    assert!(text("b").is_err());
    ir!(builder => ret i32 0)?;
    assert_eq!(bench.code(), ["entry:", "ret i32 0"]);
    Ok(())
}

/// A helper that asks for itself, and twice for the one below it.
fn helper<'ctx>(
    bench: &Bench<'ctx>,
    level: u32,
    runs: &mut u32,
) -> Result<FunctionValue<'ctx>, Error> {
    let name = format!("level{level}");
    ir!(bench.builder, bench.module => define void @#name() {
        rust void () {
            *runs += 1;
            for callee in [level, level.saturating_sub(1), level.saturating_sub(1)] {
                let callee = helper(bench, callee, runs)?;
                ir!(bench.builder => call void #callee())?;
            }
        }
        ret void
    })
}

#[test]
fn helpers_that_define_helpers_are_written_at_most_twice() -> Outcome {
    let context = Context::create();
    let (bench, mut runs) = (Bench::of(&context, context.i32_type(), 1), 0);
    helper(&bench, 15, &mut runs)?;
    assert_eq!(runs, 31);
    Ok(())
}

#[test]
fn a_cast_that_changes_nothing_may_name_a_later_value() -> Outcome {
    let context = Context::create();
    let ty = context.i32_type();
    let bench = Bench::of(&context, ty, 1);
    ir!(bench.builder => {
        br label %first
    second:
        %same = zext i32 %late to #ty
        br label %third
    first:
        %late = add i32 #{bench.param(0)}, 1
        br label %second
    third:
        ret i32 %same
    })?;
    assert_eq!(bench.run([1])?, [2]);
    Ok(())
}

#[test]
fn the_body_of_a_failed_define_is_not_compiled() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, module) = (&bench.builder, &bench.module);
    ir!(builder, module => declare void @defined.nowhere())?;
    let wrong = context.i8_type().const_zero();
    let failed = ir!(builder, module => define i32 @g() {
        call void @defined.nowhere()
        %r = rust i32 () { wrong }
        ret i32 %r
    });
    assert!(failed.is_err());
    ir!(builder => ret i32 7)?;
    let assembly = ir_runtime::Output::new(module).text(ir_runtime::Format::Assembly)?;
    assert!(!assembly.contains("defined.nowhere"), "{assembly}");
    assert_eq!(bench.run([0])?, [7]);
    Ok(())
}
