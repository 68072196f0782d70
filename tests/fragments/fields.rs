//! `#<T>` and its fields.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

use ir_runtime::inkwell::context::Context;
use ir_runtime::{ErrorKind, Format, Jit, Opt, Output, ir};

use crate::{Bench, Outcome};

#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    open: bool,
    count: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Slot {
    tag: u8,
    key_len: u32,
    state: State,
    names: Vec<String>,
    cells: [usize; 3],
    pair: (u8, (f64, i16)),
    states: [State; 2],
}

/// Compiles `@f`, which takes a pointer and an `i64`, and calls it.
fn call<T>(module: ir_runtime::inkwell::module::Module<'_>, pointer: *mut T, n: i64) -> i64 {
    let code = Jit::new().unwrap().compile(module).unwrap();
    let f = code.get::<fn(*mut T, i64) -> i64>("f").unwrap();
    unsafe { f.call(pointer, n) }
}

#[test]
fn fields_are_where_rust_has_them() -> Outcome {
    let context = Context::create();
    let (module, builder) = (context.create_module("m"), context.create_builder());
    ir!(builder, module => define i64 @f(ptr %slots, i64 %k) {
        %slot = getelementptr #<Slot>, ptr %slots, i64 1
        %len = load #<Slot>.key_len, ptr %slot
        %more = add i32 %len, 1
        store #<Slot>.state.count %more, ptr %slot
        %cell = getelementptr inbounds #<Slot>, ptr %slot, i64 0, .cells, i64 %k
        %n = load #<usize>, ptr %cell
        store #<Slot>.cells[0] %n, ptr %slot
        store #<Slot>.pair.1.0 2.5, ptr %slot
        store #<Slot>.states[1].open true, ptr %slot
        %count = getelementptr #<Slot>, ptr %slots, i64 0, .states, i32 1, .count
        store #<u32> 9, ptr %count
        %names = getelementptr #<Slot>, ptr %slots, i64 1, .names
        %address = ptrtoint ptr %names to i64
        ret i64 %address
    })?;
    let mut slots = [Slot::default(), Slot::default()];
    (slots[1].key_len, slots[1].cells) = (41, [1, 2, 3]);
    let mut expected = slots.clone();
    (expected[1].state.count, expected[1].cells[0]) = (42, 3);
    (expected[1].pair.1.0, expected[1].states[1].open) = (2.5, true);
    expected[0].states[1].count = 9;
    let names = call(module, slots.as_mut_ptr(), 2);
    assert_eq!(slots, expected);
    assert_eq!(names as usize, (&raw const slots[1].names).addr());
    Ok(())
}

#[test]
fn an_access_claims_the_alignment_that_rust_promises() -> Outcome {
    #[repr(C, packed(2))]
    struct Packed(u8, u64, bool);
    #[repr(align(64))]
    struct Line(#[expect(dead_code)] [u8; 100]);

    let context = Context::create();
    let bench = Bench::of(&context, context.ptr_type(0.into()), 1);
    let p = bench.param(0);
    ir!(bench.builder => {
        %line = alloca #<Line>
        %wide = alloca #<u128>
        %n = load volatile #<Packed>.1, ptr #p
        %flag = load #<Packed>.2, ptr #p
        store #<bool> %flag, ptr %line
        ret ptr null
    })?;
    assert_eq!(
        bench.code()[1..10],
        [
            "%line = alloca [2 x <64 x i8>], align 64",
            "%wide = alloca i128, align 16",
            "%0 = getelementptr inbounds i8, ptr %a, i64 2",
            "%n = load volatile i64, ptr %0, align 2",
            "%1 = getelementptr inbounds i8, ptr %a, i64 10",
            "%2 = load i8, ptr %1, align 1",
            "%flag = trunc i8 %2 to i1",
            "%3 = zext i1 %flag to i8",
            "store i8 %3, ptr %line, align 1",
        ]
    );
    Ok(())
}

#[test]
fn generic_code_and_atomics() -> Outcome {
    struct Counted<T> {
        value: T,
        uses: AtomicU32,
        next: Option<NonNull<Self>>,
    }

    fn bump<T: ir_runtime::Scalar + Copy>(value: T) -> Result<T, ir_runtime::Error> {
        let context = Context::create();
        let (module, builder) = (context.create_module("m"), context.create_builder());
        ir!(builder, module => define i64 @f(ptr %p, i64 %n) {
            %next = load #<Counted<T>>.next, ptr %p
            %value = load #<Counted<T>>.value, ptr %p
            store #<Counted<T>>.value %value, ptr %p
            %old = atomicrmw add ptr %p, #<Counted<T>>.uses 2 seq_cst
            %now = load atomic #<Counted<T>>.uses, ptr %p acquire
            %last = icmp eq ptr %next, null
            %result = select i1 %last, i32 %now, i32 %old
            %wide = zext i32 %result to i64
            ret i64 %wide
        })?;
        let (uses, next) = (AtomicU32::new(5), None);
        let mut counted = Counted { value, uses, next };
        assert_eq!(call(module, &raw mut counted, 0), 7);
        assert_eq!(counted.uses.load(Ordering::Relaxed), 7);
        Ok(counted.value)
    }
    assert_eq!((bump(3_u8)?, bump(0.5_f64)?), (3, 0.5));
    Ok(())
}

#[test]
fn values_come_out_as_their_class() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.ptr_type(0.into()), 1);
    let p = bench.param(0);
    let len = ir!(bench.builder => load #<Slot>.key_len, ptr #p)?;
    let float = ir!(bench.builder => load #<Slot>.pair.1.0, ptr #p)?;
    let start = ir!(bench.builder => load #<std::ops::Range<u16>>.start, ptr #p)?;
    assert_eq!(len.get_type(), context.i32_type());
    assert_eq!(float.get_type(), context.f64_type());
    // Only LLVM knows the width of an `IntValue`.
    let error = ir!(bench.builder => store #<Slot>.key_len #start, ptr #p).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("expected `i32`, but `#start` is `i16`"),
        "{error}"
    );
    Ok(())
}

ir! {
    mod slots {
        use super::Slot;

        pub unsafe fn reopen(slot: *mut Slot, k: usize) -> u32;

        @spare = internal global #<Slot> zeroinitializer

        define i32 @reopen(ptr %slot, #<usize> %k) {
            %state = getelementptr #<Slot>, ptr %slot, i64 0, .states, i64 %k
            store #<super::State>.open true, ptr %state
            %len = load #<Slot>.key_len, ptr %slot
            store i32 %len, ptr getelementptr (#<Slot>, ptr @spare, i64 0, .state.count)
            %copy = load #<Slot>.state.count, ptr @spare
            ret i32 %copy
        }

        define #<u32> @twice(#<u32> %x) {
            %r = add #<u32> %x, %x
            ret i32 %r
        }
    }
}

#[test]
fn modules_have_rust_types_too() -> Outcome {
    for opt in [Opt::None, Opt::Default] {
        let code = slots::module().compile(&Jit::builder().opt(opt).build()?)?;
        let mut slot = Slot {
            key_len: 7,
            ..Slot::default()
        };
        assert_eq!(unsafe { code.reopen(&raw mut slot, 1) }, 7);
        assert_eq!(slot.states.map(|state| state.open), [false, true]);
        assert_eq!(code.twice(4), 8);
    }
    Ok(())
}

#[test]
fn they_describe_only_the_host() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.ptr_type(0.into()), 1);
    ir!(bench.builder => { %slot = alloca #<Slot> ret ptr null })?;
    for output in [Output::new(&bench.module), slots::module().output()] {
        output.clone().bytes(Format::Object)?;
        let error = output
            .target("wasm32-unknown-unknown")
            .text(Format::Ir)
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(
            error.to_string().contains("describe this machine"),
            "{error}"
        );
    }
    Ok(())
}

#[test]
#[forbid(unused)]
fn variables_macros_and_types_with_deref() -> Outcome {
    struct Id {
        name: String,
        number: u16,
    }
    impl std::ops::Deref for Id {
        type Target = str;
        fn deref(&self) -> &str {
            &self.name
        }
    }
    extern "C" fn widen(number: u16) -> usize {
        number.into()
    }
    let context = Context::create();
    let (module, builder) = (context.create_module("m"), context.create_builder());
    macro_rules! define {
        ($ty:ty, $field:ident) => {
            ir!(builder, module => define i64 @f(ptr %p, i64 %n) {
                // A variable has only the type of the field, and not its offset.
                var #<$ty>.$field %sum = 1
                for i64 %i = 0 to %n {
                    %number = load #<$ty>.$field, ptr %p
                    %sum = add i16 %sum, %number
                }
                %wide = call #<usize> #widen(#<$ty>.$field %sum)
                ret i64 %wide
            })
        };
    }
    define!(Id, number)?;
    let mut id = Id {
        name: "x".into(),
        number: 5,
    };
    assert_eq!(call(module, &raw mut id, 3), 16);
    Ok(())
}
