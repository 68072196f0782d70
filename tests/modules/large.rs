//! Code with so many instructions that it travels as data. It must build what the same code builds as calls.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::values::IntValue;
use ir_runtime::{Error, Jit, Opt, ir};

use crate::printed;

/// Calls a macro with padding that is doubled once for each `x`.
macro_rules! padded {
    ($callback:ident($($argument:tt)*) [] $($padding:tt)*) => {
        $callback! { $($argument)*; $($padding)* }
    };
    ($callback:ident $arguments:tt [x $($more:tt)*] $($padding:tt)*) => {
        padded! { $callback $arguments [$($more)*] $($padding)* $($padding)* }
    };
}

/// The text without its padding, which must be this many lines.
fn unpadded(text: &str, count: usize) -> Vec<&str> {
    let (padding, rest): (Vec<_>, _) = text.lines().partition(|line| *line == "  fence seq_cst");
    assert_eq!(padding.len(), count);
    rest
}

macro_rules! module {
    ($name:ident; $($padding:tt)*) => {
        ir! {
            mod $name(step: u32) {
                define internal i8 @next(i8 %x) {
                    $($padding)*
                    %next = add i8 %x, #step
                    ret i8 %next
                }

                define i8 @advance(i8 %times) {
                    var i8 %x = 0
                    for i8 %i = 0 to %times {
                        %x = call i8 @next(i8 %x)
                    }
                    $($padding)*
                    ret i8 %x
                }
            }
        }
    };
}

padded!(module(small) [] fence seq_cst);
padded!(module(large) [x x x x x x x x x x] fence seq_cst);

#[test]
fn a_module_is_the_same_in_both_forms() {
    let (small, large) = (printed(&small::module(3)), printed(&large::module(3)));
    assert_eq!(unpadded(&large, 2048), unpadded(&small, 2));
}

#[test]
fn a_large_module_runs_with_and_without_line_tables() -> Result<(), Error> {
    for debug in [false, true] {
        let jit = Jit::builder().opt(Opt::None).debug(debug).build()?;
        assert_eq!(large::module(3).compile(&jit)?.advance(5), 15);
    }
    Ok(())
}

#[test]
fn an_error_names_the_same_line_in_both_forms() {
    let context = Context::create();
    let errors = [
        small::module(256).build(&context),
        large::module(256).build(&context),
    ];
    let [small, large] = errors.map(|error| error.unwrap_err().to_string());
    assert!(small.contains("large.rs:"), "{small}");
    assert_eq!(large, small);
}

/// Gives the text of a module that is built from fragments with holes, and with splices that emit.
macro_rules! fragments {
    (; $($padding:tt)*) => {{
        let context = Context::create();
        let (module, builder) = (context.create_module("m"), context.create_builder());
        let twice = |x| -> Result<IntValue, Error> {
            ir!(builder => {
                $($padding)*
                %twice = shl i64 #x, 1
                $($padding)*
                yield %twice
            })
        };
        let seven = context.i64_type().const_int(7, false);
        ir!(builder, module => define i64 @f(i64 %a) {
        entry:
            $($padding)*
            %b = add i64 %a, #seven
            %c = rust i64 (%b) { twice(b)? }
            br label %rest
        rest:
            %d = mul i64 %c, #{twice(seven)?}
            $($padding)*
            ret i64 %d
        })?;
        module.verify().unwrap();
        module.to_string()
    }};
}

#[test]
fn fragments_are_the_same_in_both_forms() -> Result<(), Error> {
    let small = padded!(fragments() [] fence seq_cst);
    let large = padded!(fragments() [x x x x x x x x x x] fence seq_cst);
    assert_eq!(unpadded(&large, 6 * 1024), unpadded(&small, 6));
    // The padding is where it was written, among the rest.
    let mut lines: Vec<_> = large.lines().collect();
    lines.dedup();
    let mut expected: Vec<_> = small.lines().collect();
    expected.dedup();
    assert_eq!(lines, expected);
    Ok(())
}
