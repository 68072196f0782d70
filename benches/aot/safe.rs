//! The modules that LLVM vectorises, in safe Rust. Each is exported as `safe_` and its name.

use std::slice;

macro_rules! kernels {
    ($($name:ident($input:ident: [$from:ty], $out:tt: [$to:ty], $n:tt, $seed:tt) $body:block)*) => {$(
        #[unsafe(export_name = concat!("safe_", stringify!($name)))]
        unsafe extern "C" fn $name(ints: *const u32, floats: *const f32, out: *mut u32, n: usize, seed: u64) -> u64 {
            fn safe($input: &[$from], $out: &mut [$to], $n: usize, $seed: u64) -> u64 $body
            let input = if stringify!($input) == "floats" { floats.cast() } else { ints.cast() };
            // SAFETY: each of the caller's arrays has `4 * n` words.
            let (input, out) = unsafe { (slice::from_raw_parts(input, 4 * n), slice::from_raw_parts_mut(out.cast(), 4 * n)) };
            safe(input, out, n, seed)
        }
    )*};
}

kernels! {
    blend(bytes: [u8], out: [u8], n, seed) {
        let alpha = seed as u32 & 255;
        for ((mixed, &top), &bottom) in out[..n].iter_mut().zip(bytes).zip(&bytes[n..]) {
            *mixed = ((u32::from(top) * alpha + u32::from(bottom) * (255 - alpha)) / 255) as u8;
        }
        0
    }

    extremes(ints: [u32], _: [u32], n, _) {
        let widen = |(low, high): (u32, u32), &x: &u32| (low.min(x), high.max(x));
        let (low, high) = ints[..n].iter().fold((ints[0], ints[0]), widen);
        (high - low).into()
    }

    grey(bytes: [u8], out: [u8], n, _) {
        for (level, rgb) in out[..n].iter_mut().zip(bytes.as_chunks::<3>().0) {
            let [red, green, blue] = rgb.map(u32::from);
            *level = ((77 * red + 150 * green + 29 * blue) >> 8) as u8;
        }
        0
    }

    hamming(ints: [u32], _: [u32], n, seed) {
        let distances = ints[..n].iter().map(|x| (x ^ seed as u32).count_ones());
        distances.sum::<u32>().into()
    }

    matrix_product(floats: [f32], out: [f32], n, _) {
        let size = n / 64;
        for (row, left) in out[..size * size].chunks_exact_mut(size).zip(floats.chunks_exact(size)) {
            row.fill(0.0);
            for (factor, right) in left.iter().zip(floats[n..].chunks_exact(size)) {
                for (sum, x) in row.iter_mut().zip(right) {
                    *sum += factor * x;
                }
            }
        }
        0
    }

    saxpy(floats: [f32], out: [f32], n, _) {
        for ((y, a), b) in out[..n].iter_mut().zip(floats).zip(&floats[n..]) {
            *y = 2.5 * a + b;
        }
        0
    }

    stencil(floats: [f32], out: [f32], n, _) {
        let width = n / 64;
        for at in (1..63).map(|row| row * width + 1) {
            let [left, right, up, down] = [at - 1, at + 1, at - width, at + width].map(|at| &floats[at..][..width - 2]);
            for (i, y) in out[at..][..width - 2].iter_mut().enumerate() {
                *y = 0.25 * (left[i] + right[i] + up[i] + down[i]);
            }
        }
        0
    }

    total(ints: [u32], _: [u32], n, _) {
        ints[..n].iter().map(|&x| u64::from(x)).sum()
    }
}
