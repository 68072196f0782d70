//! Each of the benchmark's modules under `#[aot]`, as a C function of its own name.

mod safe;

macro_rules! modules {
    ($($name:ident: $path:tt, $is_held_out:literal;)*) => {$(
        ir_runtime::ir! {
            #[aot]
            mod $name {
                pub unsafe fn $name(ints: *const u32, floats: *const f32, out: *mut u32, n: i64, seed: u64) -> u64;
                include $path
            }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(ints: *const u32, floats: *const f32, out: *mut u32, n: i64, seed: u64) -> u64 {
            // SAFETY: the caller's arrays are as long as a kernel needs.
            unsafe { $name::$name(ints, floats, out, n, seed) }
        }
    )*};
}

include!(env!("BENCH_MODULES"));
