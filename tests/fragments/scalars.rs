//! Fields whose types allow only some values: `bool`s, non-zero numbers and function pointers.

use std::num::NonZero;
use std::sync::atomic::AtomicBool;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Jit, ir};

use crate::Outcome;

#[test]
fn an_atomic_bool_stays_a_bool() -> Outcome {
    type Lock = (u64, AtomicBool);
    let context = Context::create();
    let (module, builder) = (context.create_module("m"), context.create_builder());
    let error = ir!(builder, module => define void @g(ptr %p) {
        %old = atomicrmw nand ptr %p, #<Lock>.1 true seq_cst
        ret void
    })
    .unwrap_err();
    assert!(error.to_string().contains("is a `bool`"), "{error}");
    ir!(builder, module => define i64 @f(ptr %p) {
        %pair = cmpxchg ptr %p, #<Lock>.1 false, #<Lock>.1 true acquire monotonic
        %old = extractvalue { i1, i1 } %pair, 0
        %won = extractvalue { i1, i1 } %pair, 1
        %a = select i1 %old, i64 10, i64 0
        %b = zext i1 %won to i64
        %r = add i64 %a, %b
        ret i64 %r
    })?;
    let f = Jit::new()?
        .compile(module)?
        .get::<fn(*const Lock) -> i64>("f")?;
    let lock: Lock = (0, AtomicBool::new(false));
    assert_eq!(unsafe { [f.call(&lock), f.call(&lock)] }, [1, 10]);
    Ok(())
}

#[test]
fn callbacks_and_non_zero_numbers_can_be_loaded() -> Outcome {
    struct Handler {
        run: Option<extern "C" fn(i64, i64) -> i64>,
        id: NonZero<i64>,
    }
    extern "C" fn subtract(a: i64, b: i64) -> i64 {
        a - b
    }
    let context = Context::create();
    let (module, builder) = (context.create_module("m"), context.create_builder());
    ir!(builder, module => define i64 @f(ptr %p, i64 %n) {
        %run = load #<Handler>.run, ptr %p
        %id = load #<Handler>.id, ptr %p
        %r = call i64 %run(i64 %n, i64 %id)
        ret i64 %r
    })?;
    let f = Jit::new()?
        .compile(module)?
        .get::<fn(*const Handler, i64) -> i64>("f")?;
    let handler = Handler {
        run: Some(subtract),
        id: NonZero::new(3).unwrap(),
    };
    assert_eq!(unsafe { f.call(&handler, 10) }, 7);
    Ok(())
}
