//! A library with all that needs a symbol of the linker: hosts, statics, thread-locals, libc and guards.

use std::sync::atomic::AtomicU32;

static CALLS: AtomicU32 = AtomicU32::new(0);

fn twice(x: u32) -> u32 {
    x * 2
}

ir_runtime::ir! {
    #[aot]
    #[checked]
    pub mod kernel {
        use super::{CALLS, twice};

        pub fn total(values: &[u32], count: usize) -> u32;
        #[unsafe(trusted)]
        pub fn next() -> u32;

        !llvm.module.flags = !{!0}
        !0 = !{i32 7, !"PIE Level", i32 2}

        @CALLS = external dso_local global i32
        @step = dso_local thread_local global i32 0
        @scratch = global [100 x i32] zeroinitializer
        @name = constant [3 x i8] [i8 111, i8 107, i8 0]
        declare i32 @twice(i32)
        declare dso_local i64 @strlen(ptr)

        define i32 @total(ptr %values, i64 %len, i64 %count) {
        entry:
            br label %loop
        loop:
            %i = phi i64 [0, %entry], [%next, %loop]
            %before = phi i32 [0, %entry], [%sum, %loop]
            %at = getelementptr i32, ptr %values, i64 %i
            %value = load i32, ptr %at
            %float = uitofp i32 %value to float
            %scaled = fmul float %float, 1.5
            %rounded = call i32 @llvm.fptoui.sat.i32.f32(float %scaled)
            %sum = add i32 %before, %rounded
            %next = add i64 %i, 1
            %more = icmp ult i64 %next, %count
            br i1 %more, label %loop, label %done
        done:
            %r = call i32 @twice(i32 %sum)
            ret i32 %r
        }

        define i32 @next() {
            %frame = alloca [10000 x ptr]
            store volatile ptr @strlen, ptr %frame
            %strlen = load volatile ptr, ptr %frame
            %len = call i64 %strlen(ptr @name)
            %two = trunc i64 %len to i32
            store volatile i32 %two, ptr @scratch
            %step = atomicrmw add ptr @step, i32 %two monotonic
            %calls = atomicrmw add ptr @CALLS, i32 10 monotonic
            %r = add i32 %step, %calls
            ret i32 %r
        }
    }
}

/// What the module's functions give, as one number: 30012 on the first call.
#[inline]
pub fn answer() -> u32 {
    kernel::total(&[2; 50], 50) * 100 + kernel::next() + kernel::next()
}
