//! Only calls that reach a function which this CPU cannot run fail. No CPU has had XOP since 2017.

use std::panic::{self, AssertUnwindSafe};

use ir_runtime::{ErrorKind, ir};

use crate::{LEVELS, call, compile};

fn panic_of(work: impl FnOnce()) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_err();
    *payload.downcast::<String>().unwrap()
}

#[test]
fn get_refuses_what_always_reaches_it() {
    let text = r#"
        declare <4 x float> @llvm.x86.xop.vfrcz.ps(<4 x float>)
        define i32 @special() nounwind memory(none) "target-features"="+sse2,+xop" { ret i32 1 }
        define float @unmarked() {
            %v = call <4 x float> @llvm.x86.xop.vfrcz.ps(<4 x float> zeroinitializer)
            %x = extractelement <4 x float> %v, i32 0
            ret float %x
        }
        @other_name = alias i32 (), ptr @special
        define i32 @through() { %r = call i32 @other_name()  ret i32 %r }
        define i32 @choose(i1 %fancy) nounwind {
            br i1 %fancy, label %yes, label %no
        yes:
            %r = call i32 @through()
            ret i32 %r
        no:
            ret i32 2
        }"#;
    for opt in LEVELS {
        let code = compile(opt, text).unwrap();
        for name in ["special", "unmarked", "other_name", "through"] {
            let error = code.get::<fn() -> i32>(name).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.to_string().contains("needs xop"), "{error}");
        }
        assert_eq!(call!(code, "choose", fn(bool) -> i32, false), 2);
        let message = panic_of(|| _ = call!(code, "choose", fn(bool) -> i32, true));
        assert!(message.contains("`@special` needs xop"), "{message}");
    }
}

#[test]
fn a_wrapper_panics_and_names_the_feature() {
    ir! {
        define i32 @portable(i32 %x) { ret i32 %x }
        define i32 @tuned(i32 %x) "target-features"="+xop" { ret i32 %x }
    }
    let message = panic_of(|| _ = tuned(1));
    assert!(message.contains("`@tuned` needs xop"), "{message}");
    assert_eq!(portable(5), 5);
}
