//! The table of calling conventions. A module holds a convention as LLVM's number for it.

use Property::*;

/// `ccc`, the default.
pub const C: u32 = 0;
/// `coldcc`
pub const COLD: u32 = 9;
/// `preserve_allcc`
pub const PRESERVE_ALL: u32 = 15;
/// `cfguard_checkcc`
pub const GUARD_CHECK: u32 = 19;
/// `x86_intrcc`
pub const X86_INTERRUPT: u32 = 83;

/// A fact about a calling convention. One that is not in the table has none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    /// Every back end supports it, and the proof of safety covers it.
    Common,
    /// A function cannot be variadic.
    NotVariadic,
    /// A function must return `void`.
    ReturnsVoid,
    /// A function is an entry point, which LLVM's verifier lets no `call` reach.
    EntryPoint,
    /// Rust cannot call a function even through an adapter: only hardware or a patch point can.
    NotFromRust,
    /// The caller and the callee of a `musttail` call may take different parameters.
    ForTailCalls,
}

const KERNEL: &[Property] = &[EntryPoint, NotFromRust, NotVariadic, ReturnsVoid];
const SHADER: &[Property] = &[EntryPoint, NotFromRust, NotVariadic];

/// Names with their numbers, and the properties that they share.
type Row = (&'static [(&'static str, u32)], &'static [Property]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (&[("ccc", C)], &[Common]),
    (&[("fastcc", 8), ("coldcc", COLD)], &[Common, NotVariadic]),
    (&[("tailcc", 18), ("swifttailcc", 20)], &[ForTailCalls]),
    (&[("ptx_device", 72), ("intel_ocl_bicc", 77)], &[NotVariadic]),
    (&[("ptx_kernel", 71)], &[NotFromRust, NotVariadic]),
    (&[("spir_kernel", 76), ("amdgpu_kernel", 91), ("amdgpu_cs_chain", 104), ("amdgpu_cs_chain_preserve", 105)], KERNEL),
    (&[("amdgpu_vs", 87), ("amdgpu_gs", 88), ("amdgpu_ps", 89), ("amdgpu_cs", 90), ("amdgpu_hs", 93)], SHADER),
    (&[("amdgpu_ls", 95), ("amdgpu_es", 96)], &[EntryPoint, NotFromRust]),
    (&[("anyregcc", 13), ("msp430_intrcc", 69), ("x86_intrcc", X86_INTERRUPT), ("avr_intrcc", 84),
       ("amdgpu_gfx", 100), ("amdgpu_gfx_whole_wave", 124)], &[NotFromRust]),
    (&[("ghccc", 10), ("preserve_mostcc", 14), ("preserve_allcc", PRESERVE_ALL), ("swiftcc", 16), ("cxx_fast_tlscc", 17),
       ("cfguard_checkcc", GUARD_CHECK), ("preserve_nonecc", 21), ("x86_stdcallcc", 64), ("x86_fastcallcc", 65),
       ("arm_apcscc", 66), ("arm_aapcscc", 67), ("arm_aapcs_vfpcc", 68), ("x86_thiscallcc", 70), ("spir_func", 75),
       ("x86_64_sysvcc", 78), ("win64cc", 79), ("x86_vectorcallcc", 80), ("hhvmcc", 81), ("hhvm_ccc", 82),
       ("avr_signalcc", 85), ("x86_regcallcc", 92), ("aarch64_vector_pcs", 97), ("aarch64_sve_vector_pcs", 98),
       ("aarch64_sme_preservemost_from_x0", 102), ("aarch64_sme_preservemost_from_x2", 103), ("m68k_rtdcc", 106),
       ("graalcc", 107), ("riscv_vector_cc", 110), ("aarch64_sme_preservemost_from_x1", 111),
       ("cheriot_compartmentcallcc", 125), ("cheriot_compartmentcalleecc", 126), ("cheriot_librarycallcc", 127)], &[]),
];

/// The name and the number of every convention that has a name.
pub fn all() -> impl Iterator<Item = (&'static str, u32)> {
    ROWS.iter().flat_map(|row| row.0).copied()
}

/// A convention as the text writes it: `fastcc`, or `cc 11`.
pub fn spell(number: u32) -> String {
    let named = all().find(|convention| convention.1 == number);
    named.map_or_else(|| format!("cc {number}"), |(name, _)| name.into())
}

/// Whether the convention of this number has a property.
pub fn has(number: u32, property: Property) -> bool {
    ROWS.iter()
        .find(|row| row.0.iter().any(|convention| convention.1 == number))
        .is_some_and(|row| row.1.contains(&property))
}
