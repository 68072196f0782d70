//! Modules that splice Rust data.

use ir_runtime::{ErrorKind, Jit, ir};

ir! {
    mod scale(divisor: u32) {
        define i32 @apply(i32 %x) {
            %r = udiv i32 %x, #divisor
            ret i32 %r
        }
    }
}

#[test]
fn each_compile_specialises() {
    let jit = Jit::new().unwrap();
    let [by_seven, by_three] = [7, 3].map(|divisor| scale::module(divisor).compile(&jit).unwrap());
    // SAFETY: neither divisor is zero.
    assert_eq!(unsafe { [by_seven.apply(21), by_three.apply(21)] }, [3, 7]);
}

#[test]
fn a_blueprint_owns_its_data() {
    ir! {
        mod table(values: &[i16], gain: f64, negate: bool) {
            @values = constant [#{values.len()} x i16] #values

            define double @at(i64 %i) {
                %p = getelementptr i16, ptr @values, i64 %i
                %v = load i16, ptr %p
                %f = sitofp i16 %v to double
                %g = fmul double %f, #gain
                %n = fneg double %g
                %r = select i1 #negate, double %n, double %g
                ret double %r
            }
        }
    }
    let blueprint = table::module(&Vec::from([5, -6, 7]), 0.5, true);
    let code = std::thread::spawn(move || blueprint.compile(&Jit::new()?))
        .join()
        .unwrap()
        .unwrap();
    // SAFETY: the index is within the table.
    assert_eq!(unsafe { code.at(1) }, 3.0);
}

#[test]
fn constants_need_no_parameter() {
    const LIMIT: u8 = 200;
    ir! { define i32 @limit() { ret i32 #LIMIT } }
    assert_eq!(limit(), 200);
}

#[test]
fn a_value_that_does_not_fit_is_an_error() {
    let place = format!("parameters.rs:{}", line!() + 1);
    ir! { mod byte(value: u32) { define i8 @get() { ret i8 #value } } }
    let error = byte::module(256).compile(&Jit::new().unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains(&place), "{error}");
}

#[test]
fn an_error_in_a_global_gives_its_line() {
    let line = line!();
    ir! {
        mod table(value: u32) {
            @first = global i8 0

            @second = global i8 #value
        }
    }
    let error = table::module(300)
        .text(ir_runtime::Format::Ir)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains(&format!(":{}: in `@second`", line + 5)),
        "{error}"
    );
}
