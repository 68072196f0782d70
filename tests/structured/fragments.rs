//! What only fragments have: spliced types, slots for Rust, tuples, and holes that diverge.

use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::values::{FloatValue, IntValue, PointerValue};
use ir_runtime::{Error, ErrorKind, Opt, ir};

use crate::support::jit::jit;
use crate::support::text::assert_error;

/// Builds a function from `i32` to `i32` with `body`, and calls it on each input.
fn run<const N: usize>(
    inputs: [i32; N],
    body: impl for<'ctx> FnOnce(&'ctx Context, &Builder<'ctx>, IntValue<'ctx>) -> Result<(), Error>,
) -> Result<[i32; N], Error> {
    let context = Context::create();
    let (module, builder) = (context.create_module("test"), context.create_builder());
    ir!(builder, module => define i32 @f(i32 %n) {
        rust void (%n) { body(&context, &builder, n)? }
    })?;
    let f = jit(Opt::None).compile(module)?.get::<fn(i32) -> i32>("f")?;
    Ok(inputs.map(|input| unsafe { f.call(input) }))
}

#[test]
fn types_may_be_spliced_or_inferred() {
    let results = run([0, 4], |context, builder, n| {
        let (float, one) = (context.f64_type(), context.f64_type().const_float(1.0));
        let (total, count): (FloatValue, IntValue) = ir!(builder => {
            var #float %total = 0.5
            var _ %count = #{0i32}
            var _ %unit = #one
            for _ %i = 0 to #n {
                %total = fadd _ %total, %unit
                %count = add _ %count, %i
                %unit = #float 2.0
            }
            yield %total, %count
        })?;
        ir!(builder => {
            %whole = fptosi double #total to i32
            %tens = mul i32 %whole, 10
            %both = add i32 %tens, #count
            ret i32 %both
        })
    });
    assert_eq!(results.unwrap(), [0, 76]);
}

#[test]
fn a_value_of_another_type_is_not_stored() {
    let error = run([], |context, builder, n| {
        let narrow = context.i8_type();
        ir!(builder => {
            var #narrow %x = 0
            %x = add _ #n, 1
        })
    });
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("expected `i8`, but `%x` is `i32`")
    );
}

#[test]
fn a_hole_gets_a_value_or_a_slot() {
    let results = run([3], |_, builder, n| {
        ir!(builder => {
            var i32 %sum = 100
            for i32 %i = 0 to #n {
                var i32 %twice = %i
                rust void (&%twice, %i) {
                    let slot: PointerValue = twice;
                    let entry = builder.get_insert_block().unwrap().get_parent().unwrap().get_first_basic_block();
                    assert_eq!(slot.as_instruction().unwrap().get_parent(), entry);
                    ir!(builder => store i32 #{ir!(builder => add i32 #i, #i)?}, ptr #slot)?
                }
                %sum = rust i32 (%sum, %twice) { ir!(builder => add i32 #sum, #twice)? }
            }
            ret i32 %sum
        })
    });
    assert_eq!(results.unwrap(), [106]);
}

#[test]
fn a_hole_gives_a_tuple() {
    let results = run([0, 1, 10], |_, builder, n| {
        ir!(builder => {
            var i32 %a = 0
            var i32 %b = 1
            for i32 %i = 0 to #n {
                %a, %b = rust (i32, i32) (%a, %b) { (b, ir!(builder => add i32 #a, #b)?) }
            }
            %last, %scale, %unused = rust (_, i32, _) (%a) { Some((a, 2, 1.5f32)) }
            %scaled = rust i32 (%last, %scale, %unused) {
                let _: (IntValue, FloatValue) = (last, unused);
                ir!(builder => mul i32 #last, #scale)?
            }
            ret i32 %scaled
        })
    });
    assert_eq!(results.unwrap(), [0, 2, 110]);
}

#[test]
fn a_tuple_may_diverge() {
    let results = run([0, 1], |_, builder, n| {
        ir!(builder => {
            %zero = icmp eq i32 #n, 0
            if i1 %zero {
                %a, %b = rust (i32, i32) () {
                    ir!(builder => ret i32 7)?;
                    None::<(IntValue, IntValue)>
                }
                %c, %d = rust (i32, i32) () { unreachable!("the arm has ended") }
                ret i32 %b
            }
            ret i32 8
        })
    });
    assert_eq!(results.unwrap(), [7, 8]);
}

#[test]
fn the_operands_of_a_loop_run_once_and_before_it() {
    let mut order = Vec::new();
    let results = run([7], |_, builder, n| {
        ir!(builder => {
            var i32 %turns = 0
            for i32 %i = #{order.push("start"); 1} to #{order.push("end"); ir!(builder => add i32 #n, 1)?} step #{order.push("step"); 2} {
                %turns = add i32 %turns, #{order.push("body"); 1}
            }
            ret i32 %turns
        })
    });
    assert_eq!(
        (results.unwrap(), order),
        ([4], vec!["start", "end", "step", "body"])
    );
}

#[test]
fn a_fragment_whose_arms_all_diverge_yields_nothing() {
    let results = run([0, 1], |_, builder, n| {
        let value = ir!(builder => {
            var i32 %x = 0
            if i1 #{ir!(builder => icmp eq i32 #n, 0)?} {
                %x = rust i32 () { ir!(builder => ret i32 5)?; None::<IntValue> }
            } else {
                rust void () { ir!(builder => ret i32 6)? }
            }
            yield? %x
        })?;
        assert!(value.is_none());
        Ok(())
    });
    assert_eq!(results.unwrap(), [5, 6]);
}

#[test]
fn a_body_that_always_diverges_takes_one_turn() {
    let results = run([0, 9], |context, builder, n| {
        ir!(builder => {
            for #{context.i32_type()} %i = 3 to #n step 2 {
                rust void (%i) { ir!(builder => ret i32 #i)? }
            }
            ret i32 -1
        })
    });
    assert_eq!(results.unwrap(), [-1, 3]);
}

#[test]
fn a_loop_may_go_before_an_instruction() {
    let results = run([4], |_, builder, n| {
        let slot = ir!(builder => alloca i32)?;
        let result = ir!(builder => load i32, ptr #slot)?;
        ir!(builder => ret i32 #result)?;
        builder.position_before(&result.as_instruction().unwrap());
        ir!(builder => {
            var i32 %x = 0
            for i32 %i = 0 to #n { %x = add i32 %x, %i }
            store i32 %x, ptr #slot
        })
    });
    assert_eq!(results.unwrap(), [6]);
}

#[test]
fn a_spliced_range_is_checked_like_a_written_one() {
    let context = Context::create();
    let (module, builder) = (context.create_module("test"), context.create_builder());
    let (byte, lanes) = (context.i8_type(), context.i8_type().vec_type(2));
    let function = module.add_function("f", byte.fn_type(&[], false), None);
    builder.position_at_end(context.append_basic_block(function, "entry"));
    let (len, below) = (200u8, -5);
    let refusals = [
        (
            ir!(builder => { for _ %i = 0 to #len { } }),
            "`#len` is negative as a signed `i8`",
        ),
        (
            ir!(builder => { for i8 %i = #len to 0 step -1 { } }),
            "`#len` is negative",
        ),
        (
            ir!(builder => { for #byte %i = 0 to 200 { } }),
            "the end of this `for` is negative",
        ),
        (
            ir!(builder => { for unsigned i32 %i = #below to 5 { } }),
            "remove `unsigned`",
        ),
        (
            ir!(builder => { for #lanes %i = 0 to 9 step 2 { } }),
            "is an integer, not `<2 x i8>`",
        ),
    ];
    for (result, message) in refusals {
        assert_error(result, ErrorKind::Invalid, &[message]);
    }

    ir!(builder => {
        var i8 %last = 0
        for unsigned _ %i = 0 to #len { %last = i8 %i }
        ret i8 %last
    })
    .unwrap();
    assert!(!module.to_string().contains("bitcast"));
    let code = jit(Opt::None).compile(module).unwrap();
    assert_eq!(unsafe { code.get::<fn() -> u8>("f").unwrap().call() }, 199);
}
