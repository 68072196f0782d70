//! Rust functions as callees, and `link_into`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicI32, Ordering};

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Error, ErrorKind, Jit, Opt, ir};

use crate::{Bench, Outcome};

fn int_bench(context: &Context) -> Bench<'_> {
    Bench::of(context, context.i32_type(), 1)
}

#[test]
fn any_function_can_be_called() -> Outcome {
    fn plain(x: i32) -> i32 {
        x + 1
    }
    extern "C" fn in_c(x: u32) -> u32 {
        x * 2
    }
    unsafe fn read(p: *const i32) -> i32 {
        unsafe { *p }
    }
    fn store(p: &mut i32, x: i32) {
        *p = x;
    }
    let context = Context::create();
    let bench = int_bench(&context);
    ir!(bench.builder => {
        %slot = alloca i32
        %a = call i32 #plain(i32 #{bench.param(0)})
        %b = call i32 #in_c(i32 %a)
        %c = call i32 #{|x: i32| x - 5}(i32 %b)
        call void #store(ptr %slot, i32 %c)
        %d = call i32 #read(ptr %slot)
        %e = call i32 #{i32::abs}(i32 %d)
        ret i32 %e
    })?;
    assert_eq!(bench.run([0, 10])?, [3, 17]);
    Ok(())
}

#[test]
fn narrow_values_aggregates_and_slices_cross() -> Outcome {
    fn split(text: &str, upper: bool, by: u8) -> (i8, u128) {
        (
            if upper { -1 } else { 1 },
            (text.len() as u128 * u128::from(by)) << 64,
        )
    }
    let context = Context::create();
    let bench = int_bench(&context);
    ir!(bench.builder => {
        %upper = icmp ne i32 #{bench.param(0)}, 0
        %pair = call { i8, i128 } #split(ptr #{"abc"}, i64 3, i1 %upper, i8 200)
        %sign = extractvalue { i8, i128 } %pair, 0
        %wide = extractvalue { i8, i128 } %pair, 1
        %high = lshr i128 %wide, 64
        %low = trunc i128 %high to i32
        %factor = sext i8 %sign to i32
        %r = mul i32 %low, %factor
        ret i32 %r
    })?;
    assert_eq!(bench.run([0, 1])?, [600, -600]);
    Ok(())
}

#[test]
fn function_pointers_and_open_types() -> Outcome {
    unsafe extern "C" fn negate(x: i32) -> i32 {
        -x
    }
    let table: [fn(i32, i32) -> i32; 2] = [i32::wrapping_mul, |a, b| a - b];
    let foreign: unsafe extern "C" fn(i32) -> i32 = negate;
    let context = Context::create();
    let bench = int_bench(&context);
    let mut value = bench.param(0);
    for step in table.into_iter().chain(table) {
        let arguments = [value, context.i32_type().const_int(3, false).into()];
        value = ir!(bench.builder => call _ #step(#(_ #arguments),*))?;
    }
    let error = ir!(bench.builder => call _ #foreign(double 1.0)).unwrap_err();
    assert!(error.to_string().contains("`i32`"), "{error}");
    ir!(bench.builder => { %r = call i32 #foreign(i32 #value) ret i32 %r })?;
    assert_eq!(bench.run([2])?, [-6]);
    Ok(())
}

/// A function that adds the results of two closures whose names print alike.
fn namesakes(jit: &Jit, swapped: bool) -> Result<i32, Error> {
    let (one, two) = (|| 1_i32, || 2_i32);
    assert_eq!(
        std::any::type_name_of_val(&one),
        std::any::type_name_of_val(&two)
    );
    let context = Context::create();
    let bench = int_bench(&context);
    let (a, b) = (
        ir!(bench.builder => call i32 #one())?,
        ir!(bench.builder => call i32 #two())?,
    );
    let (a, b) = if swapped { (b, a) } else { (a, b) };
    ir!(bench.builder => { %r = sub i32 #a, #b ret i32 %r })?;
    let f = jit.compile(bench.module)?.get::<fn(i32) -> i32>("f")?;
    Ok(unsafe { f.call(0) })
}

#[test]
fn namesakes_keep_their_own_bindings() -> Outcome {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("namesakes");
    // The folder outlasts this process, so a later run reads code from one with other addresses.
    let jit = Jit::builder().cache_dir(folder).build()?;
    for _ in 0..2 {
        assert_eq!((namesakes(&jit, false)?, namesakes(&jit, true)?), (-1, 1));
    }
    Ok(())
}

#[test]
fn a_panic_unwinds_to_the_caller() -> Outcome {
    fn refuse(code: u8) -> ! {
        std::panic::resume_unwind(Box::new(code))
    }
    let context = Context::create();
    let (module, builder) = (context.create_module("m"), context.create_builder());
    ir!(builder, module => define void @f() nounwind {
        call void #refuse(i8 7) nounwind
        unreachable
    })?;
    let f = Jit::new()?.compile(module)?.get::<fn()>("f")?;
    let payload = catch_unwind(AssertUnwindSafe(|| unsafe { f.call() })).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7_u8));
    Ok(())
}

#[test]
fn a_rust_function_takes_no_convention() {
    let context = Context::create();
    let bench = int_bench(&context);
    let error = ir!(bench.builder => call fastcc i32 #{i32::abs}(i32 1)).unwrap_err();
    assert!(error.to_string().contains("is a Rust function"), "{error}");
}

fn triple(x: i32) -> i32 {
    x * 3
}

static BIAS: AtomicI32 = AtomicI32::new(0);

ir! {
    #[checked]
    mod helpers {
        use super::{BIAS, triple};

        @BIAS = external global i32
        @calls = global i32 0
        declare i32 @triple(i32)

        define i32 @scale(i32 %x) {
            %bias = load atomic i32, ptr @BIAS monotonic, align 4
            %tripled = call i32 @triple(i32 %x)
            %r = add i32 %tripled, %bias
            ret i32 %r
        }

        define i32 @ratio(i32 %x) {
            store i32 1, ptr @calls
            %r = sdiv i32 60, %x
            ret i32 %r
        }
    }
}

#[test]
fn a_linked_module_brings_its_hosts_and_its_guards() -> Outcome {
    let context = Context::create();
    let bench = int_bench(&context);
    // A handle from before the link stays good.
    let ratio = ir!(bench.builder, bench.module => declare i32 @ratio(i32))?;
    let calls = ir!(bench.builder, bench.module => @calls = external global i32)?;
    helpers::module().link_into(&bench.module)?;
    let once = bench.module.to_string();
    helpers::module().link_into(&bench.module)?;
    assert_eq!(bench.module.to_string(), once);
    ir!(bench.builder => {
        %part = call i32 #ratio(i32 #{bench.param(0)})
        %scaled = call i32 @scale(i32 %part)
        %calls = load i32, ptr #calls
        %r = add i32 %scaled, %calls
        ret i32 %r
    })?;
    BIAS.store(100, Ordering::Relaxed);
    let f = bench.compile(Opt::Default)?.get::<fn(i32) -> i32>("f")?;
    assert_eq!(unsafe { f.call(6) }, 131);
    let payload = catch_unwind(AssertUnwindSafe(|| unsafe { f.call(0) })).unwrap_err();
    assert!(
        payload
            .downcast_ref::<String>()
            .unwrap()
            .contains("by zero")
    );
    Ok(())
}

#[test]
fn two_modules_of_a_namespace_link_in_the_same_helpers() -> Outcome {
    let (context, names) = (Context::create(), Jit::new()?.namespace());
    for name in ["first", "second"] {
        let (module, builder) = (context.create_module(name), context.create_builder());
        helpers::module().link_into(&module)?;
        ir!(builder, module => define i32 @#name(i32 %x) {
            %part = call i32 @ratio(i32 %x)
            %r = call i32 #triple(i32 %part)
            ret i32 %r
        })?;
        names.add(module)?;
        assert_eq!(unsafe { names.get::<fn(i32) -> i32>(name)?.call(30) }, 6);
    }
    Ok(())
}

ir! {
    mod counter {
        @base = global i32 0
        @count = internal global i32 0
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]

        define internal void @start() {
            atomicrmw add ptr @base, i32 100 monotonic
            atomicrmw add ptr @count, i32 10 monotonic
            ret void
        }

        define i32 @next() alwaysinline {
            %base = load i32, ptr @base
            %count = atomicrmw add ptr @count, i32 1 monotonic
            %r = add i32 %base, %count
            ret i32 %r
        }
    }
}

#[test]
fn modules_share_the_state_of_the_helpers_that_they_link_in() -> Outcome {
    let (context, jit) = (Context::create(), Jit::new()?);
    let user = |name: &str| {
        let (module, builder) = (context.create_module(name), context.create_builder());
        counter::module().link_into(&module)?;
        ir!(builder, module => define i32 @#name() {
            %r = call i32 @next()
            ret i32 %r
        })?;
        Ok::<_, ir_runtime::Error>(module)
    };
    let (apart, linked) = (jit.namespace(), jit.namespace());
    apart.add(user("first")?)?;
    apart.add(user("second")?)?;
    let both = user("first")?;
    both.link_in_module(user("second")?).unwrap();
    linked.add(both)?;
    for names in [apart, linked] {
        for (name, expected) in [("first", 110), ("second", 111), ("first", 112)] {
            assert_eq!(unsafe { names.get::<fn() -> i32>(name)?.call() }, expected);
        }
    }
    Ok(())
}

#[test]
fn a_clash_leaves_the_module_as_it_was() -> Outcome {
    let context = Context::create();
    let builder = context.create_builder();
    let (defines, declares) = (context.create_module("a"), context.create_module("b"));
    ir!(builder, defines => define i32 @scale(i32 %x) { ret i32 %x })?;
    ir!(builder, declares => declare i64 @scale(i64))?;
    for module in [defines, declares] {
        let before = module.to_string();
        let error = helpers::module().link_into(&module).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Link);
        assert!(error.to_string().contains("`@scale`"), "{error}");
        assert_eq!(module.to_string(), before);
    }
    Ok(())
}

ir! {
    mod rate(percent: i32) {
        @percent = constant i32 #percent

        define i32 @rate() {
            %r = load i32, ptr @percent
            ret i32 %r
        }
    }
}

#[test]
fn modules_of_a_namespace_keep_the_constants_that_they_link_in() -> Outcome {
    let (context, names) = (Context::create(), Jit::new()?.namespace());
    for (name, percent) in [("low", 5), ("high", 20)] {
        let (module, builder) = (context.create_module(name), context.create_builder());
        rate::module(percent).link_into(&module)?;
        ir!(builder, module => define i32 @#name() {
            %r = call i32 @rate()
            ret i32 %r
        })?;
        names.add(module)?;
        assert_eq!(unsafe { names.get::<fn() -> i32>(name)?.call() }, percent);
    }
    Ok(())
}

ir! {
    mod inline {
        define linkonce_odr i32 @seven() { ret i32 7 }
    }
}

#[test]
fn an_inline_function_that_the_module_has_keeps_its_handle() -> Outcome {
    let context = Context::create();
    let (module, builder) = (context.create_module("m"), context.create_builder());
    let seven = ir!(builder, module => define linkonce_odr i32 @seven() { ret i32 7 })?;
    inline::module().link_into(&module)?;
    assert_eq!(module.get_function("seven"), Some(seven));
    Ok(())
}
