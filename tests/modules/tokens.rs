//! IR as Rust tokens gives the module that the same text does.

use ir_runtime::ir;

use crate::printed;

/// Declares a test that IR tokens and IR text give one module.
macro_rules! same {
    ($name:ident, { $($tokens:tt)* }, $text:literal) => {
        #[test]
        fn $name() {
            ir! { mod tokens { $($tokens)* } }
            ir! { mod text { $text } }
            assert_eq!(printed(&tokens::module()), printed(&text::module()));
        }
    };
}

same!(numbers, {
    @a = global [6 x double] [double 1.0e+00, double -2.5E-3, double 0x3FF0000000000000, double 1., double +0.5, double -0.0]
    @b = global <{ i8, <2 x i32>}> <{ i8 -1, <2 x i32> <i32 -7, i32 u0xFF>}>
    @c = global i128 -170141183460469231731687303715884105728
}, r"
    @a = global [6 x double] [double 1.0e+00, double -2.5E-3, double 0x3FF0000000000000, double 1., double +0.5, double -0.0]
    @b = global <{ i8, <2 x i32>}> <{ i8 -1, <2 x i32> <i32 -7, i32 u0xFF>}>
    @c = global i128 -170141183460469231731687303715884105728
");

same!(names, {
    $group = comdat any
    @.str.1 = global i8 0, comdat($group)
    @"a b" = global ptr @.str.1
    declare void @log(i32, ...)
    define i32 @use(i32 %x.addr, i32 %a-b, i32 %fn$1, i32 %0) #0 {
    entry.0:
        %i1.e = add i32 %x.addr, %a-b
        %x.0.i = add i32 %i1.e, %fn$1
        %x. = add i32 %x.0.i, -1
        br label %1
    1:  call void (i32, ...) @log(i32 %x.)
        br label %.rust, !include !0
    .rust:
        br label %rust
    rust:
        ret i32 %0
    }
    attributes #0 = { nounwind "key"="value" memory(argmem: read) }
    !0 = !{!"a", i32 1}
}, r#"
    $group = comdat any
    @.str.1 = global i8 0, comdat($group)
    @"a b" = global ptr @.str.1
    declare void @log(i32, ...)
    define i32 @use(i32 %x.addr, i32 %a-b, i32 %fn$1, i32 %0) #0 {
    entry.0:
        %i1.e = add i32 %x.addr, %a-b
        %x.0.i = add i32 %i1.e, %fn$1
        %x. = add i32 %x.0.i, -1
        br label %1
    1:  call void (i32, ...) @log(i32 %x.)
        br label %.rust, !include !0
    .rust:
        br label %rust
    rust:
        ret i32 %0
    }
    attributes #0 = { nounwind "key"="value" memory(argmem: read) }
    !0 = !{!"a", i32 1}
"#);

same!(strings, {
    source_filename = r"a\5Cb"
    @"\01x" = constant [4 x i8] cr"hi\0A\00"
    @short = constant [4 x i8] c"hi\n"
    @exact = constant [7 x i8] c"\t\"\\\x41\u{e9}z"
}, r#"
    source_filename = "a\5Cb"
    @"\01x" = constant [4 x i8] c"hi\0A\00"
    @short = constant [4 x i8] c"hi\0A\00"
    @exact = constant [7 x i8] c"\09\22\5CA\C3\A9z"
"#);

same!(float_literals, {
    @a = global [5 x float] [float 0.1, float f0x3E99A000, float 0x1.fp-13, float -0x1.ap+2, float 1.000000e-01]
    @b = global [5 x half] [half +inf, half -inf, half +qnan, half -snan(0x1), half +nan(0x2A)]
    define void @f() denormal_fpenv(ieee|dynamic, float: preservesign) { ret void }
}, r"
    @a = global [5 x float] [float 0x3FB99999A0000000, float 0x3FD3340000000000, float 0x3F2F000000000000, float -6.5, float 0.1]
    @b = global [5 x half] [half 0xH7C00, half 0xHFC00, half 0xH7E00, half 0xHFC01, half 0xH7E2A]
    define void @f() denormal_fpenv(ieee|dynamic, float: preservesign) { ret void }
");

same!(comments, {
    ; use this; pub fn that(); include "nothing" => r"text" #splice #(
    ; )
    ; A "quotation
    ; of two lines", and more.
    ; CHECK: define i32 @f() {
    /// A doc comment.
    define i32 @f() { ; preds = (none)
        // It's Rust's.
        /// So is this.
        %a = add i32 1, 2 ; %a = add i32 3, 4
        ret i32 %a;
    ; CHECK: }
    }
    define void @g() { ret void ; the brace still closes }
}, r"
    define i32 @f() {
        %a = add i32 1, 2
        ret i32 %a
    }
    define void @g() { ret void }
");
