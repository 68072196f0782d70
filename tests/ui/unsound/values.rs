//! Each module has its own way to compute something undefined.

#![forbid(unsafe_code)]

use ir_runtime::ir;

ir! {
    mod zero_divisor {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = udiv i32 %a, %b
            ret i32 %r
        }
    }
}

ir! {
    mod overflowing_quotient {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = srem i32 %a, -1
            ret i32 %r
        }
    }
}

ir! {
    mod wide_shift {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = shl i32 %a, %b
            ret i32 %r
        }
    }
}

ir! {
    mod signed_wrap {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = add nsw i32 %a, %b
            ret i32 %r
        }
    }
}

ir! {
    mod unsigned_wrap {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = mul nuw i32 %a, %b
            ret i32 %r
        }
    }
}

ir! {
    mod inexact {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = ashr exact i32 %a, 1
            ret i32 %r
        }
    }
}

ir! {
    mod shared_bits {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = or disjoint i32 %a, %b
            ret i32 %r
        }
    }
}

ir! {
    mod negative {
        pub fn f(a: i32, b: i32) -> i64;
        define i64 @f(i32 %a, i32 %b) {
            %r = zext nneg i32 %a to i64
            ret i64 %r
        }
    }
}

ir! {
    mod signs {
        pub fn f(a: i32, b: i32) -> bool;
        define i1 @f(i32 %a, i32 %b) {
            %r = icmp samesign ult i32 %a, %b
            ret i1 %r
        }
    }
}

ir! {
    mod lost_bits {
        pub fn f(a: i32, b: i32) -> i8;
        define i8 @f(i32 %a, i32 %b) {
            %r = trunc nuw i32 %a to i8
            ret i8 %r
        }
    }
}

ir! {
    mod nan {
        pub fn f(a: f64, b: f64) -> f64;
        define double @f(double %a, double %b) {
            %r = fdiv nnan double %a, %b
            ret double %r
        }
    }
}

ir! {
    mod float_range {
        pub fn f(a: f64, b: f64) -> i32;
        define i32 @f(double %a, double %b) {
            %r = fptosi double %a to i32
            ret i32 %r
        }
    }
}

ir! {
    mod lane {
        pub fn f(a: [i32; 2], b: [i32; 2]) -> i32;
        define i32 @f(<2 x i32> %a, <2 x i32> %b) {
            %r = extractelement <2 x i32> %a, i32 2
            ret i32 %r
        }
    }
}

ir! {
    mod mask {
        pub fn f(a: [i32; 2], b: [i32; 2]) -> [i32; 2];
        define <2 x i32> @f(<2 x i32> %a, <2 x i32> %b) {
            %r = shufflevector <2 x i32> %a, <2 x i32> %b, <2 x i32> <i32 0, i32 poison>
            ret <2 x i32> %r
        }
    }
}

ir! {
    mod undefined {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = xor i32 %a, undef
            ret i32 %r
        }
    }
}

ir! {
    mod zero_is_poison {
        pub fn f(a: i32, b: i32) -> i32;
        define i32 @f(i32 %a, i32 %b) {
            %r = call i32 @llvm.ctlz.i32(i32 %a, i1 true)
            ret i32 %r
        }
    }
}

ir! {
    mod never {
        pub fn f();
        define void @f() {
            unreachable
        }
    }
}

ir! {
    mod assumption {
        pub fn f(c: bool);
        define void @f(i1 %c) {
            call void @llvm.assume(i1 %c)
            ret void
        }
    }
}

ir! {
    mod spliced(divisor: u32) {
        pub fn f(a: u32) -> u32;
        define i32 @f(i32 %a) {
            %r = udiv i32 %a, #divisor
            ret i32 %r
        }
    }
}

fn main() {}
