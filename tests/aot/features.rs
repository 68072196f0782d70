//! The choice of a variant, and functions that need more than their variant's CPU promises.

use ir_runtime::ir;

use crate::outcome;

/// Asserts that a call gives `expected` if the machine has a feature, and otherwise panics and names it.
#[track_caller]
fn assert_needs(feature: &str, is_present: bool, call: impl FnOnce() -> i32, expected: i32) {
    match outcome(call) {
        Ok(found) => assert_eq!((is_present, found), (true, expected), "{feature}"),
        Err(message) => assert!(!is_present && message.contains(feature), "{message}"),
    }
}

#[test]
fn one_list_of_cpus_serves_both_architectures() {
    ir! {
        #[aot(cpus = ["neoverse-n1", "x86-64-v3"])]
        define double @residue(double %x, double %y) {
            %r = call double @llvm.fmuladd.f64(double %x, double %x, double %y)
            ret double %r
        }
    }
    #[cfg(target_arch = "x86_64")]
    let is_fused = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(target_arch = "aarch64")]
    let is_fused = true;
    assert_eq!(residue(0.1, -(0.1 * 0.1)) != 0.0, is_fused);
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::is_x86_feature_detected as has;

    use super::*;
    use crate::support::child::{child_task, rerun};
    use crate::support::command::printed;

    ir! {
        #[aot]
        mod needs {
            #[unsafe(trusted)] pub fn checksum(x: i32) -> i32;
            #[unsafe(trusted)] pub fn cipher(x: i32) -> i32;
            #[unsafe(trusted)] pub fn shuffled(x: i32) -> i32;
            #[unsafe(trusted)] pub fn dot(x: i32) -> i32;
            #[unsafe(trusted)] pub fn indirect(x: i32) -> i32;

            declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)
            declare <2 x i64> @llvm.x86.aesni.aesenclast(<2 x i64>, <2 x i64>)
            declare <8 x i32> @llvm.x86.avx2.permd(<8 x i32>, <8 x i32>)
            declare <16 x i32> @llvm.x86.avx512.vpdpbusd.512(<16 x i32>, <64 x i8>, <64 x i8>)

            define i32 @portable(i32 %x) { ret i32 %x }
            define i32 @old(i32 %x) "target-features"="+sse2,+xop" { ret i32 %x }
            define i32 @checksum(i32 %x) {
                %r = call i32 @llvm.x86.sse42.crc32.32.32(i32 0, i32 %x)
                ret i32 %r
            }
            define i32 @cipher(i32 %x) {
                %wide = zext i32 %x to i64
                %key = insertelement <2 x i64> zeroinitializer, i64 %wide, i32 0
                %block = call <2 x i64> @llvm.x86.aesni.aesenclast(<2 x i64> zeroinitializer, <2 x i64> %key)
                %low = extractelement <2 x i64> %block, i32 0
                %r = trunc i64 %low to i32
                ret i32 %r
            }
            @chosen = global ptr @cipher
            define i32 @indirect(i32 %x) {
                %function = load volatile ptr, ptr @chosen
                %r = call i32 %function(i32 %x)
                ret i32 %r
            }

            // A wide vector passes between functions with different features.
            define internal <8 x i32> @permute(<8 x i32> %v) noinline {
                %r = call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> %v, <8 x i32> splat (i32 7))
                ret <8 x i32> %r
            }
            define i32 @shuffled(i32 %x) {
                %v = insertelement <8 x i32> zeroinitializer, i32 %x, i32 7
                %all = call <8 x i32> @permute(<8 x i32> %v)
                %r = extractelement <8 x i32> %all, i32 5
                ret i32 %r
            }
            define i32 @dot(i32 %x) {
                %v = insertelement <16 x i32> zeroinitializer, i32 %x, i32 15
                %sums = call <16 x i32> @llvm.x86.avx512.vpdpbusd.512(<16 x i32> %v, <64 x i8> splat (i8 2), <64 x i8> splat (i8 3))
                %r = extractelement <16 x i32> %sums, i32 15
                ret i32 %r
            }
        }
    }

    #[test]
    fn each_function_runs_exactly_where_the_machine_has_its_features() {
        assert_eq!(needs::portable(5), 5);
        assert_needs("`@old` needs xop", false, || needs::old(1), 1);
        let crc = 0xdd45_aab8_u32 as i32;
        assert_needs("crc32", has!("sse4.2"), || needs::checksum(1), crc);
        assert_needs("aes", has!("aes"), || needs::cipher(1), 0x6363_6362);
        assert_needs("aes", has!("aes"), || needs::indirect(1), 0x6363_6362);
        assert_needs("avx2", has!("avx2"), || needs::shuffled(9), 9);
        assert_needs("avx512vnni", has!("avx512vnni"), || needs::dot(1), 25);
    }

    ir! {
        // `llvm.fmuladd` rounds once only in code for a CPU with FMA.
        #[aot]
        mod default {
            define double @error(double %x) {
                %square = fmul double %x, %x
                %negated = fneg double %square
                %r = call double @llvm.fmuladd.f64(double %x, double %x, double %negated)
                ret double %r
            }
        }
    }

    #[test]
    fn the_best_variant_is_chosen() {
        assert_eq!(default::error(0.1) != 0.0, has!("avx2") && has!("fma"));
    }

    #[test]
    #[ignore = "needs qemu-user"]
    fn the_same_holds_on_older_cpus() {
        if child_task().is_none() {
            for cpu in ["qemu64", "Westmere", "SandyBridge", "Haswell,-aes"] {
                printed(&mut rerun(&["qemu-x86_64", "-cpu", cpu], cpu));
            }
        }
        each_function_runs_exactly_where_the_machine_has_its_features();
        the_best_variant_is_chosen();
    }
}

#[cfg(target_arch = "aarch64")]
#[test]
fn a_function_runs_exactly_where_the_machine_has_its_feature() {
    ir! {
        #[aot(cpus = ["neoverse-n1", "neoverse-v2"])]
        mod needs {
            #[unsafe(trusted)] pub fn checksum(x: i32) -> i32;

            declare i32 @llvm.aarch64.crc32cw(i32, i32)
            define i32 @checksum(i32 %x) {
                %r = call i32 @llvm.aarch64.crc32cw(i32 0, i32 %x)
                ret i32 %r
            }
        }
    }
    let has_crc = std::arch::is_aarch64_feature_detected!("crc");
    assert_needs(
        "crc",
        has_crc,
        || needs::checksum(1),
        0xdd45_aab8_u32 as i32,
    );
}
