//! Modules that use `var`, `if`, `for` and `loop`.

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Format, ir};

use crate::support::direct::recipe;
use crate::support::jit::at_each_level;
use crate::support::panics::{fault, guarded};

ir! {
    #[checked]
    mod stats {
        pub fn total(values: &[i32]) -> i64;
        pub fn every_third(values: &[i32]) -> i32;
        pub fn backwards(values: &[i32]) -> i32;
        pub fn walk(values: &[i32], turns: i64) -> i32;

        define i64 @total(ptr %values, i64 %len) {
            var i64 %sum = 0
            for i64 %i = 0 to %len {
                %p = getelementptr i32, ptr %values, i64 %i
                %x = load i32, ptr %p
                %negative = icmp slt i32 %x, 0
                if i1 %negative { continue }
                %wide = sext i32 %x to i64
                %sum = add i64 %sum, %wide
            }
            ret i64 %sum
        }

        define i32 @every_third(ptr %values, i64 %len) {
            var i32 %sum = 0
            for i64 %i = 0 to %len step 3 {
                %p = getelementptr i32, ptr %values, i64 %i
                %x = load i32, ptr %p
                %sum = add i32 %sum, %x
            }
            ret i32 %sum
        }

        define i32 @backwards(ptr %values, i64 %len) {
            var i32 %digits = 0
            %last = sub i64 %len, 1
            for i64 %i = %last to -1 step -1 {
                %p = getelementptr i32, ptr %values, i64 %i
                %x = load i32, ptr %p
                %digits = mul i32 %digits, 10
                %digits = add i32 %digits, %x
            }
            ret i32 %digits
        }

        define i32 @walk(ptr %values, i64 %len, i64 %turns) {
            var ptr %p = %values
            for i64 %turn = 0 to %turns { %p = getelementptr i32, ptr %p, i64 1 }
            %x = load i32, ptr %p
            ret i32 %x
        }
    }
}

#[test]
fn checked_loops_give_their_results() {
    for code in at_each_level(&stats::module()) {
        assert_eq!(code.total(&[3, -9, i32::MAX, 1]), i64::from(i32::MAX) + 4);
        assert_eq!(code.total(&[]), 0);
        assert_eq!(code.every_third(&[1, 2, 3, 4, 5, 6, 7]), 12);
        assert_eq!(code.backwards(&[1, 2, 3]), 321);
        assert_eq!(code.walk(&[5, 6], 1), 6);
        assert_eq!(
            guarded(|| code.walk(&[5, 6], 2)),
            fault("access out of bounds")
        );
    }
}

/// The optimised IR of one function.
fn optimised(output: ir_runtime::Output<'_>, name: &str) -> String {
    let text = output.opt(ir_runtime::Opt::Full).text(Format::Ir).unwrap();
    let mut functions = text.split("\ndefine ");
    let function = functions.find(|text| text.lines().next().unwrap().contains(name));
    function.unwrap().split("\n}").next().unwrap().to_owned()
}

#[test]
fn a_counted_loop_over_a_slice_loses_its_guards() {
    for name in ["@total(", "@every_third(", "@backwards("] {
        let function = optimised(stats::module().output(), name);
        assert!(!function.contains("unreachable"), "{function}");
    }
    assert!(optimised(stats::module().output(), "@walk(").contains("unreachable"));
    assert!(optimised(stats::module().output(), "@total(").contains(" x i64>"));
}

#[test]
fn a_step_does_not_keep_a_loop_from_vectorising() {
    ir! {
        mod pairs {
            define void @clear(ptr %values, i64 %len) {
                for i64 %i = 0 to %len step 2 {
                    %re = getelementptr i32, ptr %values, i64 %i
                    %im = getelementptr i32, ptr %re, i64 1
                    store i32 1, ptr %re
                    store i32 0, ptr %im
                }
                ret void
            }
        }
    }
    let function = optimised(pairs::module().output(), "@clear(");
    assert!(function.contains(" x i32>"), "{function}");
}

ir! {
    mod plain {
        pub fn sign(x: i32) -> i32;
        pub fn first_product(rows: i32, wanted: i32) -> i32;
        pub fn once(n: i32) -> i32;
        pub fn fresh(n: i32) -> i32;
        pub fn swap(n: i32) -> i32;

        define i32 @sign(i32 %x) {
            %negative = icmp slt i32 %x, 0
            %zero = icmp eq i32 %x, 0
            if i1 %negative { ret i32 -1 } else if i1 %zero { ret i32 0 } else { ret i32 1 }
        }

        define i32 @first_product(i32 %rows, i32 %wanted) {
            var i32 %found = -1
            rows: for i32 %row = 1 to %rows {
                for i32 %column = 1 to 10 {
                    %past = icmp sgt i32 %column, %row
                    if i1 %past { br label %rows.continue }
                    %product = mul i32 %row, %column
                    %same = icmp eq i32 %product, %wanted
                    if i1 %same {
                        %found = i32 %row
                        br label %rows.break
                    }
                }
            }
            ret i32 %found
        }

        define i32 @once(i32 %n) {
            var i32 %bound = %n
            var i32 %by = 1
            for i32 %i = 0 to %bound step %by {
                %bound = add i32 %bound, 10
                %by = i32 100
            }
            ret i32 %bound
        }

        r#"
        define i32 @fresh(i32 %0) {
            var i32 %sum = 0
            for i32 %i = 0 to %0 {
                var i32 %inner = 5 ; starts again in each turn
                %2 = add i32 %inner, %i
                %inner = i32 %2
                %sum = add i32 %sum, %inner
            }
            %3 = add i32 %sum, 0
            ret i32 %3
        }
        "#

        define i32 @swap(i32 %n) {
        entry:
            var i32 %a = 1
            var i32 %b = 2
            for i32 %i = 0 to %n { %a = add i32 %a, 2 }
            %none = icmp eq i32 %n, 0
            if i1 %none { br label %out }
            %b = i32 4
            br label %out
        out:
            %a = phi i32 [%b, %entry]
            %b = phi i32 [%a, %entry]
            %tens = mul i32 %a, 10
            %both = add i32 %tens, %b
            ret i32 %both
        }
    }
}

#[test]
fn simple_structured_code_is_safe_without_guards() {
    for code in at_each_level(&plain::module()) {
        assert_eq!([-5, 0, 5].map(|x| code.sign(x)), [-1, 0, 1]);
        assert_eq!([12, 13].map(|x| code.first_product(9, x)), [4, -1]);
        assert_eq!(code.once(3), 33);
        assert_eq!(code.fresh(3), 18);
        assert_eq!([0, 2].map(|n| code.swap(n)), [21, 45]);
    }
}

#[test]
fn slots_are_in_the_entry_block_and_blocks_have_readable_names() {
    let context = Context::create();
    let module = plain::module().build(&context).unwrap();
    let blocks = |name| module.get_function(name).unwrap().get_basic_blocks();
    let names = |name| {
        let names = blocks(name).into_iter();
        let names = names.map(|block| block.get_name().to_str().unwrap().to_owned());
        names.skip(1).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names("sign"), "if.then if.else if2.then if2.else");
    assert_eq!(names("fresh"), "for.i.head for.i.body for.i.break");
    let slots = blocks("fresh")[0].get_instructions();
    assert_eq!(
        slots.filter(|it| it.get_allocated_type().is_ok()).count(),
        2
    );
}

#[test]
fn an_invoke_assigns_only_when_it_returns() {
    ir! {
        mod unwinding {
            pub unsafe fn attempt(x: i32) -> i32;

            declare i32 @__gcc_personality_v0(...)

            define internal i32 @double(i32 %x) noinline {
                %r = add i32 %x, %x
                ret i32 %r
            }

            define i32 @attempt(i32 %x) personality ptr @__gcc_personality_v0 {
            entry:
                var i32 %v = %x
                %v = invoke i32 @double(i32 %v) to label %done unwind label %failed
            failed:
                %pad = landingpad { ptr, i32 } cleanup
                ret i32 %v
            done:
                %seen = phi i32 [%v, %entry]
                %sum = add i32 %seen, %v
                ret i32 %sum
            }
        }
    }
    for code in at_each_level(&unwinding::module()) {
        assert_eq!(unsafe { code.attempt(5) }, 20);
    }
}

#[test]
fn nesting_counts_towards_the_limit() {
    let nested = |depth| {
        let (open, close) = ("if i1 %c { ".repeat(depth), "} ".repeat(depth));
        recipe(format!("define void @f(i1 %c) {{ {open}{close} ret void }}").as_bytes()).map(drop)
    };
    assert_eq!(nested(256), Ok(()));
    for depth in [257, 100_000] {
        assert!(nested(depth).unwrap_err().contains("at most 256 deep"));
    }
    let chain = "if i1 %c { } else ".repeat(2000);
    recipe(format!("define void @f(i1 %c) {{ {chain} {{ }} ret void }}").as_bytes()).unwrap();
}

ir! {
    mod counted(len: u8) {
        define i32 @iterations() {
            var i32 %count = 0
            for i8 %i = 0 to #len { %count = add i32 %count, 1 }
            ret i32 %count
        }
    }
}

#[test]
fn a_parameter_as_a_bound_is_checked_for_its_sign() {
    let jit = ir_runtime::Jit::new().unwrap();
    assert_eq!(
        counted::module(100).compile(&jit).unwrap().iterations(),
        100
    );
    let error = counted::module(200)
        .compile(&jit)
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("`#len` is negative as a signed `i8`"),
        "{error}"
    );
}
