//! Module flags: how they are merged, and which have a value of a fixed type.

/// How the linker merges two flags of one name, by LLVM's numbers.
pub mod flag_behaviour {
    /// They must be equal.
    pub const ERROR: u64 = 1;
    /// Another flag must have a given value.
    pub const REQUIRE: u64 = 3;
    /// Their lists are joined.
    pub const APPEND: u64 = 5;
    /// Their lists are joined, without duplicates.
    pub const APPEND_UNIQUE: u64 = 6;
    /// The greater wins.
    pub const MAX: u64 = 7;
    /// The lesser wins.
    pub const MIN: u64 = 8;
}

/// What the value of a flag must be.
#[derive(Clone, Copy)]
pub enum FlagValue {
    /// Any integer.
    Integer,
    /// One of LLVM's enumerators, the last of which has this number.
    UpTo(u64),
    /// A string.
    String,
}

/// The flags whose values LLVM casts without checking their type. Each row has names, separated by commas.
#[rustfmt::skip]
const TYPED_FLAGS: &[(FlagValue, &str)] = &[
    (FlagValue::UpTo(2), "PIC Level, PIE Level, uwtable"),
    (FlagValue::UpTo(4), "Code Model, frame-pointer"),
    (FlagValue::UpTo(6), "Dwarf Version"),
    (FlagValue::Integer, "CodeView, DWARF64, debug-info-assignment-tracking, wchar_size, min_enum_size,
        Large Data Threshold, SemanticInterposition, RtLibUseGOT, direct-access-external-data, stack-probe-size,
        NumRegisterParameters, SmallDataLimit, winx64-eh-unwindv2, amdhsa_code_object_version, nvvm-reflect-ftz"),
    // Link-time optimisation.
    (FlagValue::Integer, "ThinLTO, UnifiedLTO, EnableSplitLTOUnit, Virtual Function Elim"),
    // Control-flow integrity.
    (FlagValue::Integer, "cfguard, kcfi-offset, cf-protection-branch, cf-protection-return,
        CFI Canonical Jump Tables, branch-target-enforcement, branch-protection-pauth-lr, guarded-control-stack,
        sign-return-address, sign-return-address-all, sign-return-address-with-bkey, ptrauth-elf-got,
        ptrauth-sign-personality, aarch64-elf-pauthabi-platform, aarch64-elf-pauthabi-version"),
    (FlagValue::Integer, "Objective-C Image Info Version, Objective-C Garbage Collection, Objective-C GC Only,
        Objective-C Is Simulated, Objective-C Class Properties, Objective-C Image Swift Version,
        Swift ABI Version, Swift Major Version, Swift Minor Version"),
    (FlagValue::String, "Objective-C Image Info Section, darwin.target_variant.triple, cf-branch-label-scheme,
        target-abi"),
];

impl FlagValue {
    /// What the flag of this name must hold, if LLVM takes that for granted.
    pub fn of(name: &[u8]) -> Option<Self> {
        let is_listed = |names: &str| names.split(',').any(|it| it.trim().as_bytes() == name);
        let row = TYPED_FLAGS.iter().find(|(_, names)| is_listed(names));
        row.map(|&(value, _)| value)
    }
}
