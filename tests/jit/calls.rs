//! `get` and `call`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ir_runtime::{ErrorKind, Jit};

use crate::{LEVELS, at_each_level, call, compile};

#[test]
fn a_wrong_type_is_an_error_with_both_signatures() {
    let [code, _] = at_each_level("define i64 @f(i64 %x) { ret i64 %x }");
    let error = code.get::<fn(f64) -> f64>("f").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Signature);
    assert_eq!(
        error.to_string(),
        "`@f` cannot be called as `fn(f64) -> f64`: it is `i64 (i64)` in the IR, not `double (double)`"
    );
    assert!(code.get::<fn(i64)>("f").is_err());
    assert!(code.get::<fn(i64, i64) -> i64>("f").is_err());
    assert!(code.get::<fn(*const u8) -> i64>("f").is_err());
    assert_eq!(call!(code, "f", fn(u64) -> i64, u64::MAX), -1);
}

#[test]
fn a_name_with_its_sigil_is_explained() {
    let [code, _] = at_each_level("define void @f() { ret void }");
    let error = code.get::<fn()>("@f").unwrap_err().to_string();
    assert!(
        error.ends_with("`get` takes the name without its `@`"),
        "{error}"
    );
}

#[test]
fn only_exported_functions_are_found() {
    let [code, _] = at_each_level(
        "@variable = global i32 0
         declare i32 @abs(i32)
         define internal void @hidden() { ret void }
         define { i32, i32 } @pair() { ret { i32, i32 } zeroinitializer }
         define void @odd(i24 %x) { ret void }",
    );
    for name in ["variable", "abs", "hidden", "absent", "nul\0"] {
        let error = code.get::<fn()>(name).unwrap_err();
        assert!(
            error.to_string().contains(&format!("no function `{name}`")),
            "{error}"
        );
    }
    assert!(
        code.get::<fn() -> i64>("pair")
            .unwrap_err()
            .to_string()
            .contains("{ i32, i32 } ()")
    );
    assert!(code.get::<fn(i32)>("odd").is_err());
}

#[test]
fn any_name_can_be_looked_up() {
    for code in at_each_level(
        r#"define i32 @"\01raw"() { ret i32 1 }
           define i32 @".Lnot local"() { ret i32 2 }
           define hidden i32 @"größe"() { ret i32 3 }"#,
    ) {
        let results =
            ["\x01raw", ".Lnot local", "größe"].map(|name| call!(code, name, fn() -> i32));
        assert_eq!(results, [1, 2, 3]);
    }
}

#[test]
fn narrow_integers_are_extended_as_the_ir_says() {
    for code in at_each_level(
        "define i32 @unsigned(i8 zeroext %x) { %r = zext i8 %x to i32  ret i32 %r }
         define i32 @signed(i16 signext %x) { %r = sext i16 %x to i32  ret i32 %r }
         define i1 @odd(i32 %x) { %r = trunc i32 %x to i1  ret i1 %r }
         define i8 @low(i32 %x) { %r = trunc i32 %x to i8  ret i8 %r }
         define i32 @flag(i1 signext %x) { %r = sext i1 %x to i32  ret i32 %r }",
    ) {
        assert_eq!(call!(code, "unsigned", fn(i8) -> i32, -1), 255);
        assert_eq!(call!(code, "signed", fn(u16) -> i32, 0xffff), -1);
        assert_eq!(u8::from(call!(code, "odd", fn(i32) -> bool, 254)), 0);
        assert_eq!(u8::from(call!(code, "odd", fn(i32) -> bool, 255)), 1);
        assert_eq!(u32::from(call!(code, "low", fn(i32) -> u8, 31360)), 128);
        assert_eq!(call!(code, "flag", fn(bool) -> i32, true), -1);
    }
}

#[test]
fn sixteen_parameters_arrive_in_any_convention() {
    let types = ["i8", "i64", "i16", "i128", "i32", "i128", "i1", "i64"].repeat(2);
    let parameters: Vec<_> = types
        .iter()
        .enumerate()
        .map(|(n, ty)| format!("{ty} %p{n}"))
        .collect();
    let step = |(n, &ty): (usize, &&str)| {
        let cast = if ty == "i128" { "bitcast" } else { "zext" };
        format!(
            "%w{n} = {cast} {ty} %p{n} to i128  %m{n} = mul i128 %s{n}, 31  %s{} = add i128 %m{n}, %w{n}\n",
            n + 1
        )
    };
    let body: String = types.iter().enumerate().map(step).collect();
    let big = 1 << 90;
    let values = [
        1,
        2,
        3,
        big,
        5,
        big + 6,
        1,
        8,
        9,
        10,
        11,
        big + 12,
        13,
        big + 14,
        0,
        16,
    ];
    let expected = values.iter().fold(0_u128, |sum, value| {
        sum.wrapping_mul(31).wrapping_add(*value)
    });
    type Wide = fn(
        u8,
        u64,
        u16,
        u128,
        u32,
        u128,
        bool,
        u64,
        u8,
        u64,
        u16,
        u128,
        u32,
        u128,
        bool,
        u64,
    ) -> u128;
    for convention in ["ccc", "fastcc", "coldcc", "tailcc", "swiftcc"] {
        let parameters = parameters.join(", ");
        let text = format!(
            "define {convention} i128 @f({parameters}) {{ %s0 = add i128 0, 0\n{body} ret i128 %s16 }}"
        );
        for code in at_each_level(&text) {
            let sum = call!(
                code,
                "f",
                Wide,
                1,
                2,
                3,
                big,
                5,
                big + 6,
                true,
                8,
                9,
                10,
                11,
                big + 12,
                13,
                big + 14,
                false,
                16
            );
            assert_eq!(sum, expected, "{convention}");
        }
    }
}

#[test]
fn byval_sret_and_varargs_get_what_they_expect() {
    for code in at_each_level(
        "define i64 @spoil(ptr byval([4 x i64]) %p) {
             %last = getelementptr i64, ptr %p, i64 3
             %r = load i64, ptr %last
             store volatile i64 0, ptr %last
             ret i64 %r
         }
         define void @fill(ptr sret(i64) %p, i64 %x) { store i64 %x, ptr %p  ret void }
         define double @first(double %x, float %y, ...) { ret double %x }",
    ) {
        let mut array = [1_i64, 2, 3, 4];
        assert_eq!(
            call!(code, "spoil", fn(*mut i64) -> i64, array.as_mut_ptr()),
            4
        );
        call!(code, "fill", fn(*mut i64, i64), array.as_mut_ptr(), 9);
        assert_eq!(array, [9, 2, 3, 4]);
        assert_eq!(call!(code, "first", fn(f64, f32) -> f64, 2.5, 1.0), 2.5);
    }
}

#[test]
fn a_parameter_that_rust_cannot_pass_is_an_error() {
    let [code, _] = at_each_level("define swiftcc void @f(ptr swifterror %p) { ret void }");
    let error = code.get::<fn(*mut u8)>("f").unwrap_err();
    assert!(error.to_string().contains("`swifterror`"), "{error}");
}

#[test]
fn a_panic_unwinds_through_compiled_frames() {
    extern "C-unwind" fn fail(code: i32) {
        std::panic::resume_unwind(Box::new(code));
    }
    for opt in LEVELS {
        // SAFETY: the declaration has this type.
        let jit = unsafe { Jit::builder().symbol("fail", fail as *const ()) }
            .opt(opt)
            .build()
            .unwrap();
        let text = "declare void @fail(i32)
                    define i32 @f(i32 %x) { call void @fail(i32 %x)  ret i32 0 }";
        // Later rounds land on the addresses of unwind tables that have been taken away.
        for round in 0..3 {
            let code = compile(&jit, text).unwrap();
            let payload =
                catch_unwind(AssertUnwindSafe(|| call!(code, "f", fn(i32) -> i32, round)))
                    .unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&round));
        }
    }
}
