//! Masked accesses, vectors of a spliced length, and the intrinsics of a target.

#![forbid(unsafe_code)]

use crate::{at_each_level, fault, guarded, ir};

const OUTSIDE: &str = "access out of bounds";

ir! {
    #[checked]
    mod masked {
        pub fn load(values: &[i32], at: i64, on: [bool; 4]) -> [i32; 4];
        pub fn store(values: &mut [i32], at: i64, on: [bool; 4]);
        pub fn store_shared(values: &[i32], on: [bool; 4]);
        pub fn pack(values: &mut [i32], on: [bool; 4]);
        pub fn gather(rows: &[[i32; 2]], picks: [i64; 4], on: [bool; 4]) -> [i32; 4];
        pub fn second(values: &[i32]) -> [i32; 2];
        pub fn scatter(picks: [i32; 4], on: [bool; 4]) -> [i32; 2];
        pub fn shift(values: &mut [i32], by: [i32; 4], on: [bool; 4]);
        pub fn shift_first(values: &mut [i32], by: [i32; 2]);

        define <4 x i32> @load(ptr %values, i64 %len, i64 %at, <4 x i1> %on) {
            %p = getelementptr inbounds i32, ptr %values, i64 %at
            %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 16, <4 x i1> %on, <4 x i32> poison)
            %kept = select <4 x i1> %on, <4 x i32> %v, <4 x i32> zeroinitializer
            ret <4 x i32> %kept
        }
        define void @store(ptr %values, i64 %len, i64 %at, <4 x i1> %on) {
            %p = getelementptr i32, ptr %values, i64 %at
            call void @llvm.masked.store.v4i32.p0(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %p, i32 4, <4 x i1> %on)
            ret void
        }
        define void @store_shared(ptr %values, i64 %len, <4 x i1> %on) {
            call void @store(ptr %values, i64 %len, i64 0, <4 x i1> %on)
            ret void
        }
        define void @pack(ptr %values, i64 %len, <4 x i1> %on) {
            call void @llvm.masked.compressstore.v4i32(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %values, <4 x i1> %on)
            ret void
        }
        define <4 x i32> @gather(ptr %rows, i64 %len, <4 x i64> %picks, <4 x i1> %on) {
            %each = getelementptr inbounds [2 x i32], ptr %rows, <4 x i64> %picks
            %second = getelementptr inbounds i8, <4 x ptr> %each, i64 4
            %v = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %second, i32 4, <4 x i1> %on, <4 x i32> splat (i32 -1))
            ret <4 x i32> %v
        }
        define <2 x i32> @second(ptr %values, i64 %len) {
            %each = getelementptr i32, ptr %values, <2 x i64> <i64 1, i64 poison>
            %v = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %each, i32 4, <2 x i1> <i1 true, i1 false>, <2 x i32> zeroinitializer)
            ret <2 x i32> %v
        }
        define [2 x i32] @scatter(<4 x i32> %picks, <4 x i1> %on) {
            %slot = alloca [2 x i32]
            %each = getelementptr i32, ptr %slot, <4 x i32> %picks
            call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr> %each, i32 4, <4 x i1> %on)
            %both = load [2 x i32], ptr %slot
            ret [2 x i32] %both
        }
        define void @shift_first(ptr %values, i64 %len, <2 x i32> %by) {
            %v = shl <2 x i32> splat (i32 1), %by
            call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %values, i32 4, <2 x i1> <i1 true, i1 poison>)
            ret void
        }
        define void @shift(ptr %values, i64 %len, <4 x i32> %by, <4 x i1> %on) {
            %v = shl <4 x i32> splat (i32 1), %by
            call void @llvm.masked.store.v4i32.p0(<4 x i32> %v, ptr %values, i32 4, <4 x i1> %on)
            ret void
        }
    }

    #[checked]
    mod wide(n: u32) {
        pub fn double(values: &mut [i32], at: i64);
        pub fn tail(values: &[i32]) -> i32;
        pub fn lane(values: &[i32], index: u8) -> i32;

        define void @double(ptr %values, i64 %len, i64 %at) {
            %p = getelementptr i32, ptr %values, i64 %at
            %v = load <#n x i32>, ptr %p
            %twice = add nsw <#n x i32> %v, %v
            store <#n x i32> %twice, ptr %p
            ret void
        }
        define i32 @tail(ptr %values, i64 %len) {
            %on = call <#n x i1> @llvm.get.active.lane.mask(i64 0, i64 3)
            %v = call <#n x i32> @llvm.masked.load(ptr %values, i32 4, <#n x i1> %on, <#n x i32> zeroinitializer)
            %sum = call i32 @llvm.vector.reduce.add(<#n x i32> %v)
            ret i32 %sum
        }
        define i32 @lane(ptr %values, i64 %len, i8 %i) {
            %v = load <#n x i32>, ptr %values
            %x = extractelement <#n x i32> %v, i8 %i
            ret i32 %x
        }
    }
}

/// Every mask of four lanes.
fn masks() -> impl Iterator<Item = [bool; 4]> {
    (0..16).map(|bits| [0, 1, 2, 3].map(|lane| bits >> lane & 1 == 1))
}

#[test]
fn a_masked_access_fails_exactly_if_a_lane_that_is_on_is_outside() {
    let values = [10, 11, 12, 13, 14];
    let starts = (-4..=5).chain([i64::MIN, i64::MAX - 4, 1 << 62]);
    for code in at_each_level(&masked::module()) {
        for (at, on) in starts
            .clone()
            .flat_map(|at| masks().map(move |on| (at, on)))
        {
            let (mut loaded, mut stored, mut fits) = ([0; 4], values, true);
            for lane in (0..4).filter(|&lane| on[lane]) {
                match stored.get_mut((at + lane as i64) as usize) {
                    Some(value) => loaded[lane] = std::mem::replace(value, lane as i32 + 1),
                    None => fits = false,
                }
            }
            let mut written = values;
            let got = (
                guarded(|| code.load(&values, at, on)),
                guarded(|| code.store(&mut written, at, on)),
            );
            let expected = match fits {
                true => ((Ok(loaded), Ok(())), stored),
                false => ((fault(OUTSIDE), fault(OUTSIDE)), values),
            };
            assert_eq!((got, written), expected, "{at} {on:?}");
        }
    }
}

#[test]
fn only_a_lane_that_is_on_writes() {
    let [off, first, second] = [
        [false; 4],
        [true, false, false, false],
        [false, true, false, false],
    ];
    for code in at_each_level(&masked::module()) {
        let got = [off, first].map(|on| guarded(|| code.store_shared(&[1], on)));
        assert_eq!(got, [Ok(()), fault("write to read-only memory")]);
        let mut values = [0; 2];
        let got =
            [first, second].map(|on| guarded(|| code.shift(&mut values, [3, 32, 32, 32], on)));
        assert_eq!(
            (got, values),
            ([Ok(()), fault("shift by the width or more")], [8, 0])
        );
    }
}

#[test]
fn a_compressing_store_needs_room_for_the_lanes_that_are_on() {
    for code in at_each_level(&masked::module()) {
        let mut values = [0; 2];
        let masks = [[false, true, false, true], [true, true, false, true]];
        let got = masks.map(|on| guarded(|| code.pack(&mut values, on)));
        assert_eq!((got, values), ([Ok(()), fault(OUTSIDE)], [2, 4]));
    }
}

#[test]
fn poison_in_a_mask_turns_its_lane_off() {
    for code in at_each_level(&masked::module()) {
        let mut values = [0];
        let got = [[3, 40], [40, 3]].map(|by| guarded(|| code.shift_first(&mut values, by)));
        let expected = [Ok(()), fault("shift by the width or more")];
        assert_eq!((got, values), (expected, [8]));
    }
}

#[test]
fn gathers_and_scatters_are_guarded_by_lane() {
    let on = [true, true, true, false];
    for code in at_each_level(&masked::module()) {
        let gather = |pick| guarded(|| code.gather(&[[1, 2], [3, 4]], [1, 0, pick, i64::MAX], on));
        assert_eq!(gather(1), Ok([4, 2, 4, -1]));
        for outside in [-1, 2, i64::MIN, 1 << 61] {
            assert_eq!(gather(outside), fault(OUTSIDE));
        }
        let got = [1, 2].map(|len| guarded(|| code.second(&[5, 6][..len])));
        assert_eq!(got, [fault(OUTSIDE), Ok([6, 0])]);
        let got = [-1, 0, 2].map(|pick| guarded(|| code.scatter([0, 1, pick, 9], on)));
        assert_eq!(got, [fault(OUTSIDE), Ok([3, 2]), fault(OUTSIDE)]);
    }
}

#[test]
fn a_spliced_vector_is_as_long_as_its_splice() {
    for code in at_each_level(&wide::module(8)) {
        let mut values = [1; 9];
        let got = [-1, 1, 2].map(|at| guarded(|| code.double(&mut values, at)));
        assert_eq!(got, [fault(OUTSIDE), Ok(()), fault(OUTSIDE)]);
        let got = [2, 3, 9].map(|len| guarded(|| code.tail(&values[..len])));
        assert_eq!(got, [fault(OUTSIDE), Ok(5), Ok(5)]);
        let got = [0, 7, 8].map(|index| guarded(|| code.lane(&values, index)));
        assert_eq!(got, [Ok(1), Ok(2), fault("vector index out of bounds")]);
        assert_eq!(
            guarded(|| code.double(&mut [i32::MAX; 8], 0)),
            fault("signed overflow")
        );
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use crate::{at_each_level, ir, outcome};

    ir! {
        mod own {
            declare i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8>) noreturn

            define i32 @signs(<16 x i8> %bytes) {
                %signs = call i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8> %bytes)
                ret i32 %signs
            }
            define <4 x i32> @on_old_amd(<4 x i32> %v) {
                %shifted = call <4 x i32> @llvm.x86.xop.vpshad(<4 x i32> %v, <4 x i32> %v)
                ret <4 x i32> %shifted
            }
        }
    }

    #[test]
    fn a_pure_intrinsic_is_safe_and_a_missing_feature_panics() {
        for code in at_each_level(&own::module()) {
            assert_eq!(code.signs([-1; 16]), 0xFFFF);
            match outcome(|| code.on_old_amd([1; 4])) {
                Ok(shifted) => assert_eq!(shifted, [2; 4]),
                Err(message) => assert!(message.contains("xop"), "{message}"),
            }
        }
    }
}
