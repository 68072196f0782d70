//! What the system's linker and loader do for a module, in the JIT's place.

use std::sync::atomic::{AtomicI32, Ordering};
use std::thread;

use ir_runtime::ir;

use crate::outcome;
use crate::support::child::{child_task, rerun};
use crate::support::command::printed;

macro_rules! counters {
    ($($name:ident)*) => {$(ir! {
        #[aot]
        mod $name {
            @count = global i32 0, section "counters"
            @main = weak global i32 1
            define i32 @next() {
                %step = load i32, ptr @main
                %old = load i32, ptr @count
                %new = add i32 %old, %step
                store i32 %new, ptr @count
                ret i32 %new
            }
            #[unsafe(trusted)] pub fn next() -> i32;
        }
    })*};
}

#[test]
fn identical_modules_share_no_symbol() {
    counters!(first second);
    let counts = [first::next(), first::next(), second::next()];
    assert_eq!(counts, [1, 2, 1]);
}

#[test]
fn names_and_strings_stay_text() {
    ir! {
        #[aot]
        mod odd {
            pub unsafe fn text() -> *const std::ffi::c_char;
            r#"
            source_filename = "{0}\22\0A.error \22no\22"
            @"{1} \22\0A.error \22no\22 \FF" = constant [31 x i8] c"{0} {{ \22.Ltmp0\22 ir.aot.entry\5C\0A\00", section "a\22\0A.error"
            define ptr @text() { %r = call ptr @x0()  ret ptr %r }
            define internal ptr @x0() noinline { %r = call ptr @"ret"()  ret ptr %r }
            define internal ptr @"ret"() noinline { ret ptr @"{1} \22\0A.error \22no\22 \FF" }
            "#
        }
    }
    // SAFETY: the text ends in a NUL, and is never freed.
    let text = unsafe { std::ffi::CStr::from_ptr(odd::text()) };
    assert_eq!(text, c"{0} {{ \".Ltmp0\" ir.aot.entry\\\n");
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[test]
fn assembly_keeps_its_labels_to_itself() {
    macro_rules! with_assembly {
        ($($name:ident)*) => {$(ir! {
            #[aot]
            mod $name {
                r##"
                module asm ".text"
                module asm ".globl seven"
                module asm "seven: movl add(%rip), %eax  # {0} \22"
                module asm "ret"
                @add = global i32 7
                declare i32 @seven()
                define i32 @eight() {
                    %seven = call i32 @seven()
                    %r = call i32 asm inteldialect "jmp over\0Aud2\0Aover: add $0, 1", "=r,0"(i32 %seven)
                    ret i32 %r
                }
                "##
            }
        })*};
    }
    with_assembly!(first second);
    // SAFETY: the assembly follows C's convention.
    assert_eq!(unsafe { [first::eight(), second::eight()] }, [8, 8]);
}

#[test]
fn each_thread_has_its_thread_locals() {
    ir! {
        #[aot]
        #[unsafe(trusted)] fn bump() -> i32;

        @count = thread_local(localexec) global i32 10
        @calls = thread_local global i32 0
        define i32 @bump() {
            %count = atomicrmw add ptr @count, i32 1 monotonic
            %calls = atomicrmw add ptr @calls, i32 100 monotonic
            %r = add i32 %count, %calls
            ret i32 %r
        }
    }
    assert_eq!([bump(), bump()], [10, 111]);
    assert_eq!(thread::spawn(bump).join().unwrap(), 10);
}

#[test]
fn constructors_run_before_the_first_call_and_destructors_at_exit() {
    ir! {
        #[aot]
        mod life {
            r#"
            @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
            @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @end, ptr null }]
            @text = global [4 x i8] c"one\00"
            declare dso_local i32 @puts(ptr)
            define internal void @start() { call void @say()  store [3 x i8] c"two", ptr @text  ret void }
            define internal void @end() { store [3 x i8] c"end", ptr @text  call void @say()  ret void }
            define void @say() { call i32 @puts(ptr @text)  ret void }
            "#
        }
    }
    if child_task().is_some() {
        // SAFETY: the text ends in a NUL.
        return unsafe { life::say() };
    }
    let (output, _) = printed(&mut rerun(&[], ""));
    assert!(output.ends_with("one\ntwo\nend\n"), "{output}");
}

#[test]
fn a_bare_module_reaches_the_items_of_its_function() {
    static TOTAL: AtomicI32 = AtomicI32::new(1);
    fn half(x: i32) -> i32 {
        assert!(x % 2 == 0, "{x} is odd");
        x / 2
    }
    ir! {
        #[aot]
        use {TOTAL, half};
        #[unsafe(trusted)] fn add_half(x: i32);

        @TOTAL = external global i32
        @address = constant ptr @TOTAL
        declare i32 @half(i32)
        define void @add_half(i32 %x) {
            %half = call i32 @half(i32 %x)
            %total = load volatile ptr, ptr @address
            atomicrmw add ptr %total, i32 %half monotonic
            ret void
        }
    }
    add_half(8);
    assert_eq!(outcome(|| add_half(3)), Err("3 is odd".to_owned()));
    assert_eq!(TOTAL.load(Ordering::Relaxed), 5);
}

#[test]
fn what_the_system_has_no_library_call_for_still_links() {
    ir! {
        #[aot]
        #[unsafe(trusted)] fn swap(new: u128) -> u128;
        #[unsafe(trusted)] fn narrow(x: f32) -> f32;
        #[unsafe(trusted)] fn narrower(x: f64) -> f32;

        @wide = global i128 7, align 16
        define i128 @swap(i128 %new) { %old = atomicrmw xchg ptr @wide, i128 %new seq_cst  ret i128 %old }
        define float @narrow(float %x) { %b = fptrunc float %x to bfloat  %r = fpext bfloat %b to float  ret float %r }
        define float @narrower(double %x) { %b = fptrunc double %x to bfloat  %r = fpext bfloat %b to float  ret float %r }
    }
    assert_eq!([swap(u128::MAX), swap(0)], [7, u128::MAX]);
    assert_eq!([narrow(257.5), narrower(257.5)], [258.0; 2]);
}

#[test]
fn beside_assembly_a_name_may_be_a_register_or_a_keyword() {
    ir! {
        #[aot]
        #[unsafe(trusted)] fn masked(a: [i32; 16], b: [i32; 16]) -> [i32; 16];

        // AVX-512 has `{z}`, and AArch64 has the register `w8`.
        @z = global i32 1
        @w8 = global i32 2
        define <16 x i32> @masked(<16 x i32> %a, <16 x i32> %b) {
            call void asm sideeffect "nop", ""()
            store volatile i32 3, ptr @z
            store volatile i32 4, ptr @w8
            %greater = icmp sgt <16 x i32> %a, %b
            %product = mul <16 x i32> %a, %b
            %r = select <16 x i1> %greater, <16 x i32> %product, <16 x i32> zeroinitializer
            ret <16 x i32> %r
        }
    }
    assert_eq!(masked([3; 16], [2; 16]), [6; 16]);
    assert_eq!(masked([2; 16], [3; 16]), [0; 16]);
}

#[test]
fn the_variants_of_a_large_variable_may_exceed_two_gibibytes() {
    fn double(x: i32) -> i32 {
        2 * x
    }
    ir! {
        #[aot]
        #[checked]
        use double as twice;
        fn accumulate(index: usize, x: [i32; 16]) -> i32;

        declare i32 @twice(i32)
        @rows = global [15000000 x <16 x i32>] zeroinitializer
        define i32 @accumulate(i64 %index, <16 x i32> %x) {
            %row = getelementptr <16 x i32>, ptr @rows, i64 %index
            %old = load <16 x i32>, ptr %row
            %new = add <16 x i32> %old, %x
            store <16 x i32> %new, ptr %row
            %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %new)
            %r = call i32 @twice(i32 %sum)
            ret i32 %r
        }
    }
    let sums = [14_999_999, 0, 14_999_999].map(|index| accumulate(index, [1; 16]));
    assert_eq!(sums, [32, 32, 64]);
    let fault = outcome(|| accumulate(15_000_000, [1; 16])).unwrap_err();
    assert!(fault.contains("out of bounds"), "{fault}");
}
