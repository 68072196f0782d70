//! The optional features of x86-64 and AArch64 CPUs.

/// An extension of an instruction set.
#[derive(Debug, PartialEq, Eq)]
pub struct Feature {
    /// LLVM's name.
    pub name: &'static str,
    /// Rust's name, if stable Rust can detect it at run time.
    pub rust: Option<&'static str>,
    /// The wider vector registers that it brings with it, if any.
    pub registers: Option<Registers>,
    /// The intrinsics that need it, besides a family of its own name. Each is the start of a name, after
    /// `llvm.` and the architecture, and may go on with `*` and the name's end.
    intrinsics: &'static [&'static str],
}

/// The features that make up a set of vector registers, by LLVM's names. Two functions pass wide vectors
/// in the same way only if they agree on these.
pub type Registers = &'static [&'static str];

const YMM: Registers = &["avx"];
const ZMM: Registers = &[
    "avx", "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl",
];
const SVE: Registers = &["sve"];

macro_rules! features {
    (@rust $name:literal) => { Some($name) };
    (@rust $name:literal None) => { None };
    (@rust $name:literal $rust:literal) => { Some($rust) };
    (@registers) => { None };
    (@registers $registers:ident) => { Some($registers) };
    ($($name:literal $(as $rust:tt)? $(in $registers:ident)? $(: $($intrinsic:literal)+)?;)*) => {
        &[$(Feature {
            name: $name,
            rust: features!(@rust $name $($rust)?),
            registers: features!(@registers $($registers)?),
            intrinsics: &[$($($intrinsic),+)?],
        }),*]
    };
}

/// The features of x86-64, beyond SSE2.
pub const X86: &[Feature] = features! {
    "adx";
    "aes": "aesni.";
    "avx" in YMM: "*.256";
    "avx2" in YMM;
    "avx512bf16" in ZMM;
    "avx512bitalg" in ZMM: "avx512.vpshufbitqmb.";
    "avx512bw" in ZMM;
    "avx512cd" in ZMM: "avx512.conflict.";
    "avx512dq" in ZMM;
    "avx512f" in ZMM: "avx512" "*.512";
    "avx512fp16" in ZMM;
    "avx512ifma" in ZMM: "avx512.vpmadd52";
    "avx512vbmi" in ZMM: "avx512.permvar.qi." "avx512.pmultishift." "avx512.vpermi2var.qi.";
    "avx512vbmi2" in ZMM: "avx512.mask.compress*i8" "avx512.mask.compress*i16" "avx512.mask.expand*i8" "avx512.mask.expand*i16";
    "avx512vl" in ZMM;
    "avx512vnni" in ZMM: "avx512.vpdp";
    "avx512vp2intersect" in ZMM: "avx512.vp2intersect.";
    "avx512vpopcntdq" in ZMM;
    "avxifma" in YMM;
    "avxneconvert" in YMM: "vbcstne" "vcvtne";
    "avxvnni" in YMM;
    "avxvnniint16" in YMM: "avx2.vpdpw";
    "avxvnniint8" in YMM: "avx2.vpdpb";
    "bmi" as "bmi1";
    "bmi2": "bmi.bzhi." "bmi.pdep." "bmi.pext.";
    "crc32" as "sse4.2": "sse42.crc32.";
    "cx16" as "cmpxchg16b";
    "f16c" in YMM: "vcvtps2ph.";
    "fma" in YMM;
    "fma4" as None in YMM;
    "gfni": "vgf2p8";
    "lzcnt";
    "movbe";
    "pclmul" as "pclmulqdq": "pclmulqdq";
    "popcnt";
    "rdrnd" as "rdrand": "rdrand.";
    "rdseed";
    "sha": "sha1" "sha256";
    "sha512" in YMM: "vsha512";
    "sm3" in YMM: "vsm3";
    "sm4" in YMM: "vsm4";
    "sse3";
    "sse4.1": "sse41.";
    "sse4.2": "sse42.";
    "sse4a";
    "ssse3";
    "tbm";
    "vaes" in YMM: "aesni.*.256" "aesni.*.512";
    "vpclmulqdq" in YMM: "pclmulqdq.";
    "xop" as None in YMM;
    "xsave": "xgetbv" "xrstor" "xsave";
    "xsavec": "xsavec";
    "xsaveopt": "xsaveopt";
    "xsaves": "xrstors" "xsaves";
};

/// The features of AArch64, beyond Neon.
pub const AARCH64: &[Feature] = features! {
    "aes": "crypto.aes" "neon.pmull64";
    "bf16": "neon.bf";
    "crc": "crc32";
    "dotprod": "neon.sdot." "neon.udot.";
    "fp16fml" as "fhm": "neon.fmlal" "neon.fmlsl";
    "fullfp16" as "fp16";
    "i8mm": "neon.smmla." "neon.ummla." "neon.usdot." "neon.usmmla.";
    "lse";
    "rcpc";
    "rdm": "neon.sqrdmlah." "neon.sqrdmlsh.";
    "sha2": "crypto.sha1" "crypto.sha256";
    "sha3": "crypto.bcax" "crypto.eor3" "crypto.rax1" "crypto.sha512" "crypto.xar";
    "sm4": "crypto.sm";
    "sve" in SVE;
    "sve2" in SVE;
};

/// LLVM's names for the features that an intrinsic needs.
///
/// Many intrinsics are named after their feature, as `llvm.x86.xop.vpshad` is. So the first name is the
/// intrinsic's family, which may be no feature at all.
pub fn of_intrinsic(name: &str) -> Vec<&str> {
    let (features, name) = match name.strip_prefix("llvm.").and_then(|it| it.split_once('.')) {
        Some(("x86", name)) => (X86, name),
        Some(("aarch64", name)) => (AARCH64, name),
        _ => return Vec::new(),
    };
    let matches = |pattern: &&str| {
        let (start, end) = pattern.split_once('*').unwrap_or((pattern, ""));
        name.starts_with(start) && name.ends_with(end)
    };
    let listed = (features.iter()).filter(|feature| feature.intrinsics.iter().any(matches));
    (name.split('.').take(1))
        .chain(listed.map(|feature| feature.name))
        .collect()
}
