//! Mistakes that show only at run time are errors that name the Rust line.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::values::InstructionOpcode;
use ir_runtime::{ErrorKind, Opt, ir};

use crate::{Bench, Outcome};

/// Checks that a fragment on this line fails with a message that has each of the phrases.
macro_rules! refused {
    ($fragment:expr, $($phrase:literal),+) => {{
        let error = $fragment.map(drop).unwrap_err();
        let (message, place) = (error.to_string(), format!("{}:{}: ", file!(), line!()));
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(message.starts_with(&place) $(&& message.contains($phrase))+, "{message}");
    }};
}

#[test]
#[rustfmt::skip]
fn a_splice_of_the_wrong_type_builds_nothing() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (b, x, f) = (&bench.builder, bench.param(0), bench.function);
    let (byte, float, void) = (context.i8_type(), context.f32_type(), context.void_type());
    let (add, ret) = (InstructionOpcode::Add, InstructionOpcode::Return);

    refused!(ir!(b => add i64 #x, 1), "expected `i64`, but `#x` is `i32`");
    refused!(ir!(b => add i8 #{256}, 1), "expected `i8`", "256, which does not fit");
    refused!(ir!(b => add i8 #{-129}, 1), "expected `i8`", "-129, which does not fit");
    refused!(ir!(b => add #byte #{1.5}, 1), "expected `i8`", "`f64` 1.5");
    refused!(ir!(b => fneg float #{1e300}), "expected `float`", "does not fit");
    refused!(ir!(b => add #byte 300, 1), "does not fit in `i8`");
    refused!(ir!(b => add #float undef, undef), "`add`", "`float`");
    refused!(ir!(b => freeze <2 x i8> #{[1, 2, 3]}), "expected `<2 x i8>`", "length 3");
    refused!(ir!(b => freeze <#{0} x i8> undef), "vector");
    refused!(ir!(b => freeze [#{-1} x i8] undef), "negative");
    refused!(ir!(b => freeze [2 x #void] undef), "`void`");
    refused!(ir!(b => freeze <2 x i32> <i32 #x, i32 0>), "`#x` must be a constant");
    refused!(ir!(b => alloca i8, align #{3}), "power of two");
    refused!(ir!(b => zext _ #x to #byte), "`i32`", "`i8`");
    refused!(ir!(b => #add exact i32 #x, 1), "`exact`");
    refused!(ir!(b => #add i32 #x to i64), "`#add` is not a cast");
    refused!(ir!(b => #ret i32 #x, 1), "`#ret` is not a binary operation");
    refused!(ir!(b => ret i8 0), "`i8`", "`i32`");
    refused!(ir!(b => call _ #f()), "1 argument");
    refused!(ir!(b => call _ #f(i8 1)), "`i8`", "`i32`");
    refused!(ir!(b => call i8 #f(i32 1)), "expected `i8`, but the result of `@f` is `i32`");
    refused!(ir!(b => call fastcc i32 #f(i32 1)), "convention");
    refused!(ir!(b => call i32 @missing()), "`@missing`");
    refused!(ir!(b => call #float @llvm.ctpop(#float undef)), "`@llvm.ctpop` cannot have the type `float (float)`");
    refused!(ir!(b => alloca %missing), "`%missing`");
    refused!(ir!(b => call _ #f(#(#{[byte]} #{[1, 2]}),*)), "has a length of 2", "has 1");
    refused!(ir!(b => { %v = rust i8 () { x } }), "expected `i8`", "is `i32`");
    refused!(ir!(b => getelementptr { i8, i8 }, ptr null, i32 0, i32 #x), "constant");

    ir!(b => ret i32 #x)?;
    assert_eq!(bench.code(), ["entry:", "ret i32 %a"]);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn a_local_of_a_spliced_type_must_suit_its_uses() {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (b, x, int, byte) = (&bench.builder, bench.param(0), context.i32_type(), context.i8_type());

    refused!(ir!(b => { %v = freeze #int #x %w = add i8 %v, %v }), "expected `i8`, but `%v` is `i32`");
    refused!(ir!(b => { %v = freeze _ #x %w = add #byte %v, %v }), "expected `i8`, but `%v` is `i32`");
    refused!(ir!(b => { %v = rust _ () { x } %w = fneg float %v }), "expected `float`, but `%v` is `i32`");
    refused!(ir!(b => { s: br label %l l: %i = phi #byte [0, %s], [%v, %l] %v = freeze _ #x br label %l }), "`i8`", "`i32`");
}

#[test]
#[rustfmt::skip]
fn a_splice_from_elsewhere_is_refused() -> Outcome {
    let (context, other_context) = (Context::create(), Context::create());
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (other, foreign) = (Bench::of(&context, context.i32_type(), 1), Bench::of(&other_context, other_context.i32_type(), 1));
    let b = &bench.builder;
    let hidden = other.function.as_global_value().as_pointer_value().const_to_int(context.i32_type());

    refused!(ir!(b => add i32 #{foreign.param(0)}, 1), "another context");
    refused!(ir!(b => freeze #{other_context.i8_type()} 1), "another context");
    refused!(ir!(b => call _ #{other.function}(i32 1)), "another module");
    refused!(ir!(b => add i32 #hidden, 1), "another module");
    refused!(ir!(b => add i32 #{other.param(0)}, 1), "another module");
    refused!(ir!(b => br label #{other.builder.get_insert_block().unwrap()}), "another module");

    let sibling = ir!(b, bench.module => define i32 @sibling(i32 %x) { ret i32 %x })?;
    refused!(ir!(b => add i32 #{sibling.get_first_param().unwrap()}, 1), "another function", "`@sibling`");
    refused!(ir!(b => br label #{sibling.get_first_basic_block().unwrap()}), "another function");
    Ok(())
}

#[test]
#[rustfmt::skip]
fn an_instruction_without_a_value_is_no_input_of_a_bundle() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let b = &bench.builder;
    let fence = ir!(b => fence seq_cst)?;
    refused!(ir!(b => call _ #{bench.function}(i32 1) ["deopt"(_ #fence)]), "operand bundles", "`void`");
    Ok(())
}

#[test]
#[rustfmt::skip]
fn a_builder_in_the_wrong_place_is_refused() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (b, x, entry) = (&bench.builder, bench.param(0), bench.function.get_first_basic_block().unwrap());

    refused!(ir!(context.create_builder() => add i32 #x, 1), "no position");
    refused!(ir!(b => br label #entry), "entry block");
    ir!(b => add i32 #x, 1)?;
    refused!(ir!(b => phi i32), "must come first");
    let ret = ir!(b => ret i32 #x)?;
    refused!(ir!(b => add i32 #x, 1), "after the terminator of `%entry`");
    entry.set_name("");
    refused!(ir!(b => add i32 #x, 1), "after the terminator of its block");
    b.position_before(&ret);
    refused!(ir!(b => unreachable), "before an instruction");
    refused!(ir!(b => { rust void () { b.clear_insertion_position() } }), "outside the function");
    assert_eq!(bench.run([3])?, [3]);
    Ok(())
}

#[test]
fn a_block_left_open_is_an_error_from_compile() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    ir!(bench.builder => { br label %open open: })?;
    let error = bench.compile(Opt::None).err().unwrap().to_string();
    assert!(
        error.contains("terminator") && error.contains("%open"),
        "{error}"
    );
    Ok(())
}
