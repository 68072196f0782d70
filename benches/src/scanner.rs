//! `#[checked]` loops that count a byte with masked loads, against the same loops in `std::arch`.

use crate::report::heading;

pub fn run() {
    heading("`#[checked]` masked byte scanners, against `std::arch`");
    #[cfg(target_feature = "avx512bw")]
    avx512::run();
    #[cfg(not(target_feature = "avx512bw"))]
    println!("  skipped: this CPU has no AVX-512, and so no masked loads of bytes");
}

#[cfg(target_feature = "avx512bw")]
mod avx512 {
    use std::arch::x86_64::*;
    use std::hint::black_box;

    use crate::race::race_calls;
    use crate::report::{Target, line};

    ir_runtime::ir! {
        #[checked]
        mod guarded {
            pub fn tail_masked(bytes: &[u8], needle: u8) -> usize;
            pub fn all_masked(bytes: &[u8], needle: u8) -> usize;

            define i64 @tail_masked(ptr %bytes, i64 %len, i8 %needle) {
            entry:
                %first = insertelement <64 x i8> poison, i8 %needle, i64 0
                %needles = shufflevector <64 x i8> %first, <64 x i8> poison, <64 x i32> zeroinitializer
                %whole = and i64 %len, -64
                br label %test
            test:
                %i = phi i64 [0, %entry], [%next, %body]
                %count = phi i64 [0, %entry], [%sum, %body]
                %more = icmp ult i64 %i, %whole
                br i1 %more, label %body, label %tail
            body:
                %at = getelementptr i8, ptr %bytes, i64 %i
                %chunk = load <64 x i8>, ptr %at, align 1
                %equal = icmp eq <64 x i8> %chunk, %needles
                %hits = bitcast <64 x i1> %equal to i64
                %here = call i64 @llvm.ctpop(i64 %hits)
                %sum = add i64 %count, %here
                %next = add i64 %i, 64
                br label %test
            tail:
                %left = and i64 %len, 63
                %off = shl i64 -1, %left
                %bits = xor i64 %off, -1
                %on = bitcast i64 %bits to <64 x i1>
                %start = getelementptr i8, ptr %bytes, i64 %whole
                %part = call <64 x i8> @llvm.masked.load(ptr %start, <64 x i1> %on, <64 x i8> zeroinitializer)
                %same = icmp eq <64 x i8> %part, %needles
                %found = and <64 x i1> %same, %on
                %set = bitcast <64 x i1> %found to i64
                %last = call i64 @llvm.ctpop(i64 %set)
                %all = add i64 %count, %last
                ret i64 %all
            }

            define i64 @all_masked(ptr %bytes, i64 %len, i8 %needle) {
            entry:
                %first = insertelement <64 x i8> poison, i8 %needle, i64 0
                %needles = shufflevector <64 x i8> %first, <64 x i8> poison, <64 x i32> zeroinitializer
                br label %test
            test:
                %i = phi i64 [0, %entry], [%next, %body]
                %count = phi i64 [0, %entry], [%sum, %body]
                %more = icmp ult i64 %i, %len
                br i1 %more, label %body, label %done
            body:
                %left = sub i64 %len, %i
                %taken = call i64 @llvm.umin(i64 %left, i64 64)
                %off = sub i64 0, %taken
                %spare = and i64 %off, 63
                %bits = lshr i64 -1, %spare
                %on = bitcast i64 %bits to <64 x i1>
                %start = getelementptr i8, ptr %bytes, i64 %i
                %part = call <64 x i8> @llvm.masked.load(ptr %start, <64 x i1> %on, <64 x i8> zeroinitializer)
                %same = icmp eq <64 x i8> %part, %needles
                %found = and <64 x i1> %same, %on
                %set = bitcast <64 x i1> %found to i64
                %here = call i64 @llvm.ctpop(i64 %set)
                %sum = add i64 %count, %here
                %next = add i64 %i, 64
                br label %test
            done:
                ret i64 %count
            }
        }
    }

    pub fn run() {
        compare("the tail masked", guarded::tail_masked, tail_masked);
        compare("every load masked", guarded::all_masked, all_masked);
    }

    fn compare(shape: &str, ours: impl Fn(&[u8], u8) -> usize, peer: impl Fn(&[u8], u8) -> usize) {
        for len in [16, 64, 65, 128, 4096] {
            let bytes: Vec<_> = (0..len).map(|index| (index % 7) as u8).collect();
            let name = format!("{shape}, {len} bytes");
            let pair = race_calls(
                &name,
                || ours(black_box(&bytes), black_box(3)),
                || peer(black_box(&bytes), black_box(3)),
            );
            line(&name, pair, Target::Speed(0.9));
        }
    }

    /// # Safety
    /// The lanes that are `on` must be within the slice.
    #[inline(always)]
    unsafe fn hits(bytes: &[u8], start: usize, on: u64, needle: u8) -> usize {
        // SAFETY: the target has AVX-512, and the caller vouches for the lanes.
        unsafe {
            let chunk = _mm512_maskz_loadu_epi8(on, bytes.as_ptr().add(start).cast());
            _mm512_mask_cmpeq_epi8_mask(on, chunk, _mm512_set1_epi8(needle as i8)).count_ones()
                as usize
        }
    }

    #[inline(never)]
    fn tail_masked(bytes: &[u8], needle: u8) -> usize {
        let (whole, mut count, mut start) = (bytes.len() & !63, 0, 0);
        while start < whole {
            // SAFETY: a whole vector is left.
            count += unsafe { hits(bytes, start, u64::MAX, needle) };
            start += 64;
        }
        // SAFETY: a lane is on for each byte that is left.
        count + unsafe { hits(bytes, whole, !(u64::MAX << (bytes.len() & 63)), needle) }
    }

    #[inline(never)]
    fn all_masked(bytes: &[u8], needle: u8) -> usize {
        let (mut count, mut start) = (0, 0);
        while start < bytes.len() {
            let on = u64::MAX >> (64 - (bytes.len() - start).min(64));
            // SAFETY: no more lanes are on than bytes are left.
            count += unsafe { hits(bytes, start, on, needle) };
            start += 64;
        }
        count
    }
}
