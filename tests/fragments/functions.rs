//! `define` and `declare` in the user's module.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::types::BasicTypeEnum;
use ir_runtime::inkwell::values::FunctionValue;
use ir_runtime::{Error, ir};

use crate::{Bench, Outcome};

fn square<'ctx>(
    bench: &Bench<'ctx>,
    ty: BasicTypeEnum<'ctx>,
    name: &str,
) -> Result<FunctionValue<'ctx>, Error> {
    let Bench {
        builder, module, ..
    } = bench;
    ir!(builder, module => define private #ty @#name(#ty %x) {
        %r = mul #ty %x, %x
        ret #ty %r
    })
}

#[test]
fn a_function_is_defined_once_and_the_builder_put_back() -> Outcome {
    let context = Context::create();
    let ty = context.i32_type();
    let bench = Bench::of(&context, ty, 1);
    let (builder, x) = (&bench.builder, bench.param(0));
    let ret = ir!(builder => ret i32 #x)?;
    builder.position_before(&ret);

    let first = square(&bench, ty.into(), "square")?;
    assert_eq!(square(&bench, ty.into(), "square")?, first);
    assert_ne!(square(&bench, ty.vec_type(2).into(), "square.v2")?, first);
    assert_eq!(first.count_basic_blocks(), 1);
    let error = square(&bench, context.i8_type().into(), "square")
        .unwrap_err()
        .to_string();
    assert!(
        error.ends_with("expected `i8 (i8)`, but the module's `@square` is `i32 (i32)`"),
        "{error}"
    );

    ret.set_operand(0, ir!(builder => call _ #first(_ #x))?);
    assert_eq!(bench.run([-9])?, [81]);
    Ok(())
}

#[test]
fn a_repeated_definition_must_have_the_same_header() -> Outcome {
    let context = Context::create();
    let (module, builder) = (context.create_module("test"), context.create_builder());
    let first = ir!(builder, module => define internal void @f() nounwind cold { ret void })?;
    let again = ir!(builder, module => define internal void @f() nounwind { ret void })?;
    assert_eq!(first, again);
    ir!(builder, module => @v = internal global i32 1)?;
    let before = module.to_string();
    let errors = [
        (
            ir!(builder, module => define void @f() { ret void }).err(),
            "linkage",
        ),
        (
            ir!(builder, module => define internal void @f() noinline { ret void }).err(),
            "attributes",
        ),
        (
            ir!(builder, module => define internal void @f() section "x" { ret void }).err(),
            "section",
        ),
        (ir!(builder, module => @v = global i32 1).err(), "linkage"),
        (
            ir!(builder, module => @v = internal thread_local global i32 1).err(),
            "thread_local",
        ),
    ];
    for (error, cause) in errors {
        assert!(error.unwrap().to_string().contains(cause), "{cause}");
    }
    assert_eq!(module.to_string(), before);
    Ok(())
}

#[test]
fn every_kind_of_instruction_can_be_defined_again() -> Outcome {
    let context = Context::create();
    let (module, builder) = (context.create_module("test"), context.create_builder());
    ir!(builder, module => declare i32 @personality(...))?;
    let define = || {
        ir!(builder, module => define float @f(ptr %p, i32 %n) personality ptr @personality {
        entry:
            var i64 %total = 0
            %slot = alloca { i8, float }, i32 %n
            %field = getelementptr inbounds { i8, float }, ptr %slot, i32 0, i32 1
            store float 1.0, ptr %field
            %x = load atomic float, ptr %field acquire, align 4
            %old = cmpxchg ptr %p, i32 0, i32 %n seq_cst seq_cst
            %seen = extractvalue { i32, i1 } %old, 0
            %sum = atomicrmw add ptr %p, i32 %seen monotonic
            %mixed = shufflevector <2 x i8> zeroinitializer, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
            call void asm sideeffect "", ""() nounwind
            switch i32 %sum, label %done [i32 1, label %risky]
        risky:
            %y = invoke fastcc float %p(float noundef %x) to label %done unwind label %caught
        caught:
            %error = landingpad { ptr, i32 } catch ptr null
            resume { ptr, i32 } %error
        done:
            %r = phi nnan float [%x, %entry], [%y, %risky]
            ret float %r
        })
    };
    let (first, before) = (define()?, module.to_string());
    assert_eq!((define()?, module.to_string()), (first, before));
    Ok(())
}

#[test]
fn a_repeated_definition_must_agree_in_attributes_and_flags() -> Outcome {
    let context = Context::create();
    let (module, builder) = (context.create_module("test"), context.create_builder());
    ir!(builder, module => declare i32 @personality(...))?;
    macro_rules! define {
        ([$($call:tt)*] [$($invoke:tt)*] [$($phi:tt)*] $slot:tt) => {
            ir!(builder, module => define float @f(ptr %p) personality ptr @personality {
            entry:
                %slot = alloca $slot
                call void %p() $($call)*
                %x = invoke float %p() $($invoke)* to label %done unwind label %caught
            caught:
                %error = landingpad { ptr, i32 } cleanup
                resume { ptr, i32 } %error
            done:
                %r = phi $($phi)* float [%x, %entry]
                ret float %r
            })
        };
    }
    define!([cold] [cold] [nnan] i32)?;
    for result in [
        define!([nounwind] [cold] [nnan] i32),
        define!([cold] [nofree] [nnan] i32),
        define!([cold] [cold] [ninf] i32),
        define!([cold] [cold] [nnan] float),
    ] {
        assert!(result.unwrap_err().to_string().contains("body"));
    }
    Ok(())
}

#[test]
fn a_holes_variable_may_have_the_builders_name() -> Outcome {
    let context = Context::create();
    let (module, b) = (context.create_module("test"), context.create_builder());
    let second = ir!(b, module => define i64 @second(i64 %a, i64 %b) {
        %x, %y = rust (i64, i64) (%a, %b) { (b, a) }
        %r = rust i64 (%x, %b) { if x == b { x } else { x.get_type().const_zero() } }
        ret i64 %r
    })?;
    assert!(second.to_string().contains("ret i64 %b"));
    Ok(())
}

#[test]
fn a_call_must_match_its_callee_whatever_its_length() -> Outcome {
    let context = Context::create();
    let (int, other) = (context.i32_type(), context.create_module("other"));
    let bench = Bench::of(&context, int, 1);
    let (builder, module, x) = (&bench.builder, &bench.module, bench.param(0));
    let last = ir!(builder, module =>
        define i32 @last(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 %z) { ret i32 %z })?;
    let foreign = other.add_function("foreign", int.fn_type(&[], false), None);
    let (nine, wide) = ([x; 9], context.i64_type().const_zero());
    let errors = [
        (
            ir!(builder => call _ #last(#(_ #nine),*)),
            "takes 10 arguments",
        ),
        (
            ir!(builder => call _ #last(#(_ #nine),*, _ #wide)),
            "argument 10 is `i64`",
        ),
        (ir!(builder => call _ #foreign()), "another module"),
        (
            ir!(builder => call _ @llvm.assume(_ #wide)),
            "argument 1 is `i64`",
        ),
    ];
    for (result, cause) in errors {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    ir!(builder => {
        %r = call i32 #last(i32 #x, i32 #x, i32 #x, i32 #x, i32 #x, i32 #x, _ 1, _ 2, _ 3, _ 4)
        ret i32 %r
    })?;
    assert_eq!(bench.run([0])?, [4]);
    Ok(())
}

#[test]
fn a_define_gives_a_declared_function_its_body() -> Outcome {
    let context = Context::create();
    let (module, builder) = (context.create_module("test"), context.create_builder());
    let declared = ir!(builder, module => declare i32 @count(i32))?;
    let defined = ir!(builder, module => define i32 @count(i32 %n) {
        %done = icmp eq i32 %n, 0
        br i1 %done, label %zero, label %more
    zero:
        ret i32 0
    more:
        %less = rust i32 (%n) { ir!(builder => sub i32 #n, 1)? }
        %rest = call i32 @count(i32 %less)
        %all = add i32 %rest, 2
        ret i32 %all
    })?;
    assert_eq!((declared, builder.get_insert_block()), (defined, None));
    assert_eq!(ir!(builder, module => declare i32 @count(i32))?, defined);
    let count = ir_runtime::Jit::new()?
        .compile(module)?
        .get::<fn(i32) -> i32>("count")?;
    assert_eq!(unsafe { count.call(21) }, 42);
    Ok(())
}

#[test]
fn a_body_that_fails_leaves_the_name_free_and_the_module_valid() -> Outcome {
    let context = Context::create();
    let ty = context.i32_type();
    let bench = Bench::of(&context, ty, 1);
    let (builder, module, x) = (&bench.builder, &bench.module, bench.param(0));
    let entry = builder.get_insert_block().unwrap();
    assert!(square(&bench, context.f32_type().into(), "square").is_err());
    assert_eq!(
        (module.get_function("square"), builder.get_insert_block()),
        (None, Some(entry))
    );

    ir!(builder, module => declare i32 @square(i32))?;
    ir!(builder => { %r = call i32 @square(i32 #x) ret i32 %r })?;
    let leave = || -> Result<_, Box<dyn std::error::Error>> {
        Ok(ir!(builder, module => define i32 @square(i32 %x) {
        entry:
            br label %loop
        loop:
            %i = phi i32 [0, %entry], [%next, %loop]
            %next = rust i32 () { "typo".parse::<i32>()? }
            br label %loop
        })?)
    };
    assert!(leave().is_err());
    square(&bench, ty.into(), "square")?;
    assert_eq!(bench.run([5])?, [25]);
    Ok(())
}

#[test]
fn a_hole_may_free_the_module_as_it_leaves() {
    let context = Context::create();
    let Bench {
        module, builder, ..
    } = Bench::of(&context, context.i32_type(), 0);
    let leave = move || {
        ir!(builder, module => define void @g() {
        entry:
            br label %first
        second:
            %early = add i32 %late, 1
            rust void () { if builder.get_insert_block().is_some() { drop(module); return Ok(None) } }
            ret void
        first:
            %late = freeze i32 0
            br label %second
        })
        .map(|_| Some(()))
    };
    assert_eq!(leave(), Ok(None));
}

#[test]
fn a_call_that_turns_out_to_be_void_gives_the_empty_struct() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 0);
    let (builder, module) = (&bench.builder, &bench.module);
    let callee = ir!(builder, module => declare void @nothing())?;
    let unit = ir!(builder => call _ #callee())?.into_struct_value();
    assert_eq!(unit.count_fields(), 0);
    ir!(builder => ret i32 0)?;
    assert_eq!(bench.code()[1], "call void @nothing()");
    Ok(())
}
