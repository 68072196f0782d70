//! Symbols from outside, and the kinds of linkage.

use std::sync::atomic::{AtomicI32, Ordering};

use ir_runtime::{ErrorKind, Jit};

use crate::{LEVELS, at_each_level, call, compile, jit};

#[test]
fn missing_symbols_are_named() {
    for opt in LEVELS {
        let text = "@absent = external global i32
                    declare i32 @nowhere(i32)
                    declare i32 @unused(i32)
                    define i32 @f() { %x = load i32, ptr @absent  %r = call i32 @nowhere(i32 %x)  ret i32 %r }";
        let error = compile(&jit(opt), text).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Link);
        assert!(
            error
                .to_string()
                .starts_with("in module `sample`: nothing defines `absent`, `nowhere`;"),
            "{error}"
        );
        let code = compile(&jit(opt), "define i32 @f() { ret i32 1 }").unwrap();
        assert_eq!(call!(code, "f", fn() -> i32), 1);
    }
}

#[test]
fn library_calls_are_supplied() {
    for code in at_each_level(
        "define i128 @divide(i128 %a, i128 %b) { %r = udiv i128 %a, %b  ret i128 %r }
         define double @rest(double %a, double %b) { %r = frem double %a, %b  ret double %r }
         define double @half(double %x) { %h = fptrunc double %x to half  %r = fpext half %h to double  ret double %r }
         define double @quad(double %x) {
             %q = fpext double %x to fp128
             %s = fmul fp128 %q, %q
             %r = fptrunc fp128 %s to double
             ret double %r
         }",
    ) {
        assert_eq!(call!(code, "divide", fn(u128, u128) -> u128, 1 << 100, 7), (1 << 100) / 7);
        assert_eq!(call!(code, "rest", fn(f64, f64) -> f64, 7.5, 2.0), 1.5);
        assert_eq!(call!(code, "half", fn(f64) -> f64, 2049.5), 2050.0);
        assert_eq!(call!(code, "quad", fn(f64) -> f64, 1.5), 2.25);
    }
}

#[test]
fn bfloat_rounds_once_to_nearest_even() {
    for code in at_each_level(
        "define float @single(float %x) { %b = fptrunc float %x to bfloat  %r = fpext bfloat %b to float  ret float %r }
         define float @double(double %x) { %b = fptrunc double %x to bfloat  %r = fpext bfloat %b to float  ret float %r }",
    ) {
        let single = |x| call!(code, "single", fn(f32) -> f32, x);
        let double = |x| call!(code, "double", fn(f64) -> f32, x);
        assert_eq!([257.0, 259.0, -257.5, f32::MAX].map(single), [256.0, 260.0, -258.0, f32::INFINITY]);
        assert_eq!([257.0, 257.0 + 1e-9, 259.0 - 1e-9, 1e300].map(double), [256.0, 258.0, 258.0, f32::INFINITY]);
        assert!(single(f32::NAN).is_nan() && double(f64::NAN).is_nan());
    }
}

#[test]
fn a_host_function_is_not_taken_for_libms() {
    extern "C" fn log(x: f64) -> f64 {
        x + 100.0
    }
    for opt in LEVELS {
        // SAFETY: the declaration has this type.
        let jit = unsafe { Jit::builder().symbol("log", log as *const ()) }
            .opt(opt)
            .build()
            .unwrap();
        let text = "declare double @log(double)
                    declare double @llvm.log.f64(double)
                    define double @host() { %r = call double @log(double 1.0)  ret double %r }
                    define double @libm(double %x) { %r = call double @llvm.log.f64(double %x)  ret double %r }";
        let code = compile(&jit, text).unwrap();
        assert_eq!(call!(code, "host", fn() -> f64), 101.0);
        assert_eq!(call!(code, "libm", fn(f64) -> f64, 1.0), 0.0);
    }
}

#[test]
fn a_modules_own_function_is_not_taken_for_libms() {
    for code in at_each_level(
        "define double @sin(double %x) noinline { %r = fadd double %x, 5.0  ret double %r }
         define double @f() { %r = call double @sin(double 0.0)  ret double %r }",
    ) {
        assert_eq!(call!(code, "f", fn() -> f64), 5.0);
    }
}

#[test]
fn dso_local_declarations_reach_far_addresses() {
    static COUNT: AtomicI32 = AtomicI32::new(7);
    extern "C" fn far() {}
    for opt in LEVELS {
        // SAFETY: the declarations have these types.
        let jit = unsafe {
            Jit::builder()
                .symbol("count", COUNT.as_ptr().cast())
                .symbol("far", far as *const ())
        };
        let text = "@count = external dso_local global i32
                    declare hidden void @far()
                    define i32 @read() { call void @far()  %r = load i32, ptr @count  ret i32 %r }
                    define ptr @address() { ret ptr @far }";
        let code = compile(&jit.opt(opt).build().unwrap(), text).unwrap();
        assert_eq!(
            call!(code, "read", fn() -> i32),
            COUNT.load(Ordering::Relaxed)
        );
        assert_eq!(call!(code, "address", fn() -> *const ()), far as *const ());
    }
}

#[test]
fn every_linkage_works() {
    for code in at_each_level(
        "$shared = comdat any
         @common = common global i32 0
         @weak = weak global i32 2
         @other = alias i32, ptr @weak
         declare extern_weak void @optional()
         define linkonce_odr i32 @shared() comdat { ret i32 30 }
         define available_externally i32 @abs(i32 %x) { %r = call i32 @llvm.abs.i32(i32 %x, i1 0)  ret i32 %r }
         declare i32 @llvm.abs.i32(i32, i1)
         define weak fastcc i32 @sum() {
             %a = load i32, ptr @common
             %b = load i32, ptr @other
             %c = call i32 @shared()
             %d = call i32 @abs(i32 -400)
             %absent = icmp eq ptr @optional, null
             %e = select i1 %absent, i32 5000, i32 0
             %ab = add i32 %a, %b  %cd = add i32 %c, %d  %abcd = add i32 %ab, %cd  %r = add i32 %abcd, %e
             ret i32 %r
         }
         @total = alias i32 (), ptr @sum",
    ) {
        assert_eq!(["sum", "total"].map(|name| call!(code, name, fn() -> i32)), [5432; 2]);
    }
}

#[test]
fn an_ifunc_goes_where_its_resolver_says() {
    for code in at_each_level(
        "@scale = ifunc double (i32, double), ptr @choose
         @table = global ptr @scale
         define internal ptr @choose() { ret ptr @product }
         define internal double @product(i32 %n, double %x) { %f = sitofp i32 %n to double  %r = fmul double %f, %x  ret double %r }
         define double @twice(double %x) {
             %a = call double @scale(i32 2, double %x)
             %f = load ptr, ptr @table
             %r = call double %f(i32 10, double %a)
             ret double %r
         }",
    ) {
        assert_eq!(call!(code, "scale", fn(i32, f64) -> f64, 3, 1.5), 4.5);
        assert_eq!(call!(code, "twice", fn(f64) -> f64, 1.5), 30.0);
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn assembly_sees_the_modules_symbols() {
    for code in at_each_level(
        r#"module asm "forward: jmp target@PLT"
           declare i32 @forward()
           define i32 @target() { ret i32 6 }
           define i32 @f() {
               %a = call i32 @forward()
               %r = call i32 asm "leal 1($1), $0", "=r,r"(i32 %a)
               ret i32 %r
           }"#,
    ) {
        assert_eq!(call!(code, "f", fn() -> i32), 7);
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn an_address_that_does_not_fit_its_instruction_is_an_error() {
    let text = r#"@n = global i32 0
                  define i32 @f() { %r = call i32 asm "movl $$n, $0", "=r"()  ret i32 %r }"#;
    let error = compile(&jit(ir_runtime::Opt::None), text).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Link, "{error}");
}
