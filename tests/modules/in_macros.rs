//! IR that a `macro_rules!` has put together.

use ir_runtime::ir;

macro_rules! binary {
    ($($name:ident: $opcode:ident $ty:ident),*) => {$(
        ir! {
            define $ty @$name($ty %a, $ty %b) {
                %$name.result = $opcode $ty %a, %b // A comment.
                ret $ty %$name.result ; And another.
            }
        }
    )*};
}

binary!(plus: add i32, times: fmul double);

#[test]
fn names_and_types_are_substituted() {
    assert_eq!((plus(2, 3), times(1.5, 4.0)), (5, 6.0));
}

#[test]
fn repetitions_make_instructions_and_blocks() {
    macro_rules! lookup {
        ($($label:ident: $key:literal => $value:expr),*) => {
            ir! {
                define i32 @lookup(i32 %key) {
                    switch i32 %key, label %none [$(i32 $key, label %$label)*]
                $($label:
                    ret i32 #$value
                )*
                none:
                    ret i32 -1
                }
            }
        };
    }
    lookup!(low: -5 => 10 + 1, high: 7 => 2 * 11);
    assert_eq!([-5, 7, 0].map(lookup), [11, 22, -1]);
}

#[test]
fn fragments_of_rust_pass_through() {
    macro_rules! module {
        ($(#[$meta:meta])* $vis:vis $name:ident, $function:ident, $ty:ty, $host:path, $file:literal) => {
            ir! {
                $(#[$meta])*
                $vis mod $name {
                    use $host as negate;
                    #[link_name = "both"]
                    $vis fn $function(x: $ty) -> $ty;
                    include $file
                    declare i32 @negate(i32)
                    define i32 @both(i32 %x) {
                        %square = call i32 @square(i32 %x)
                        %r = call i32 @negate(i32 %square)
                        ret i32 %r
                    }
                }
            }
        };
    }
    module!(#[checked] pub made, run, u32, u32::wrapping_neg, "tests/modules/ir/square.ll");
    assert_eq!(made::run(2), u32::MAX - 3);
}

#[test]
fn a_body_may_come_from_the_caller() {
    macro_rules! function {
        ($name:ident, $($body:tt)*) => {
            ir! { define i32 @$name(i32 %x) { $($body)* } }
        };
    }
    function!(increment,
        %x.1 = add i32 %x, 1 ; one more
        ret i32 %x.1 ; done
    );
    assert_eq!(increment(1), 2);
}

/// From its second use, rustc gives a `tt` the span of its metavariable, which has another length.
#[test]
fn a_token_tree_may_be_used_many_times() {
    macro_rules! function {
        ($op:tt, $t:tt, $name:tt) => {
            ir! {
                define $t @combine($t %x) {
                    %$name.first = $op $t %x, 1
                    %$name.second = $op $t -4, %$name.first
                    %$name.third = $op $t %$name.second, 16
                    ret $t %$name.third
                }
            }
        };
    }
    function!(add, i32, v);
    assert_eq!(combine(2), 15);
}
