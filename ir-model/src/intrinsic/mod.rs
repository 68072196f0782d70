//! The table of intrinsics: their names and signatures, and what they mean to each stage.

mod signature;
mod table;

use std::sync::LazyLock;

pub use signature::Slot;

use crate::hash::Map;
use crate::typing::TypeSystem;

/// A fact about an intrinsic whose signature is known, or about a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// The name exists only to be upgraded.
    Former,
    /// The literal argument at this index must be from the first number to the second.
    Within(usize, i32, i32),
    /// It is defined for every input, touches no memory and compiles for any host, so proved code may call it.
    Total,
    /// LLVM may abort if its result is wider than 128 bits.
    UpTo128Bits,
    /// It is total if its exponent is an `i32`, which is what the C library's function takes.
    IntExponent,
    /// It is total unless its last argument is `true`, which makes some results poison.
    PoisonFlag,
    /// Its result may be poison, so hardening freezes it. It is then total, unless it is `TotalOnWords`.
    Frozen,
    /// It is total on scalars of the widths that C has it for: 32 and 64 bits, and 32 for an exponent.
    TotalOnWords,
    /// In C its result is a `long long`, and LLVM cannot compile a narrower one.
    LongLongResult,
    /// It reads or writes only the lanes that its mask turns on.
    Masked(Lanes),
    /// Its result is made of its operands' lanes, moved but not computed with, so only their poison reaches it.
    MovesLanes,
    /// It gives the last lane that a mask turns on, or else a default: `[vector, mask, default]`. LLVM 22 crashes
    /// or hangs on it for many types, so it is lowered to plain instructions.
    PicksLastActive,
    /// It copies memory: `[to, from, length, volatile]`. An old form has an alignment before the last.
    CopiesMemory,
    /// It fills memory with a byte: `[to, byte, length, volatile]`, with the same old form.
    FillsMemory,
    /// It copies or fills memory with a load or a store for each word, and never calls the C library.
    ExpandedInline,
    /// It starts or ends the lifetime of the stack slot that is its last argument.
    MarksLifetime,
    /// Its last argument is the number of fraction bits in signed numbers, which is below their width.
    SignedScale,
    /// Its last argument is the number of fraction bits in unsigned numbers, which is at most their width.
    UnsignedScale,
    /// It stops the program.
    Traps,
    /// Every CPU's back end can compile it.
    Common,
    /// Of a family: it exists, and its signatures are left to LLVM's verifier. Here a word without a
    /// final dot names just one intrinsic.
    Unchecked,
    /// Of a family: LLVM's upgrader assumes that a declaration has one of the old types, and may crash if not.
    UpgradedBlindly,
    /// Of a family: only targets whose names start with one of these have it.
    Targets(&'static [&'static str]),
    /// Of a family: no back end compiles it without a profiler, link-time optimisation or the like.
    Unlowered,
    /// Of a family: it belongs to the exception handling of Windows.
    WindowsOnly,
    /// Of a family: every target can compile the `token` values that it uses.
    PortableTokens,
    /// Of a family: proved code may call those of its intrinsics that LLVM gives `memory(none)`.
    EffectsFromLlvm,
    /// Of a family: its signatures look like pure functions', but it depends on the CPU's state or changes it.
    UsesCpuState,
    /// Of a family: `<1 x i64>` stands for an MMX register.
    HasMmx,
    /// Of whole names: they are intrinsics of coroutines that can be compiled, and this is who may call them.
    Coroutine(Caller),
    /// Of whole names: each gives a coroutine its kind.
    IdentifiesCoroutine,
    /// Of whole names: a coroutine may call them before `llvm.coro.begin` has returned.
    BeforeCoroutineBegins,
}

/// Which functions may call an intrinsic of coroutines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// Any function, to drive a coroutine.
    Anyone,
    /// Any coroutine.
    AnyCoroutine,
    /// A coroutine that starts with `llvm.coro.id`.
    SwitchedResume,
    /// A coroutine that returns its continuation.
    ReturnedContinuation,
}

/// Where in memory the lanes of a masked access are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// One after another from one address.
    Consecutive,
    /// Likewise, but those that are off take no room.
    Compressed,
    /// Each at its own address.
    Scattered,
}

/// An intrinsic whose signature is known.
#[derive(Clone, Copy, Debug)]
pub struct Intrinsic {
    /// The name, without `llvm.` and without the types that it is mangled with.
    pub name: &'static str,
    /// The result and then the parameters: first as they are today, then in each form that LLVM upgrades.
    pub forms: &'static [&'static [Slot]],
    /// All else that is known of it.
    pub properties: &'static [Property],
}

impl Intrinsic {
    /// Whether it has a property.
    pub fn has(self, property: Property) -> bool {
        self.properties.contains(&property)
    }

    /// Where its lanes are in memory, if it is a masked access.
    pub fn masked_lanes(self) -> Option<Lanes> {
        self.properties.iter().find_map(|property| match property {
            Property::Masked(lanes) => Some(*lanes),
            _ => None,
        })
    }

    /// Whether LLVM rewrites some form of it.
    pub fn is_upgraded(self) -> bool {
        self.has(Property::Former) || self.forms.len() > 1
    }

    /// Whether a result and parameters, in that order, are one of its forms.
    pub fn admits<S: TypeSystem>(self, types: &S, signature: &[S::Type]) -> bool {
        self.forms.iter().any(|form| {
            form.len() == signature.len()
                && form
                    .iter()
                    .zip(signature)
                    .all(|(slot, &ty)| slot.admits(types, ty, signature))
        })
    }
}

static BY_NAME: LazyLock<Map<&'static str, Intrinsic>> =
    LazyLock::new(|| all().map(|intrinsic| (intrinsic.name, intrinsic)).collect());

/// Every intrinsic whose signature is known.
pub fn all() -> impl Iterator<Item = Intrinsic> {
    let rows = table::SIGNATURES.iter();
    rows.flat_map(|&(names, properties, forms)| {
        names.split_whitespace().map(move |name| Intrinsic {
            name,
            forms,
            properties,
        })
    })
}

/// The prefixes, without `llvm.`, of the families that have a property.
pub fn families(property: Property) -> impl Iterator<Item = &'static str> {
    (table::FAMILIES.iter())
        .filter(move |(_, properties)| properties.contains(&property))
        .flat_map(|(prefixes, _)| prefixes.split_whitespace())
}

/// Whether a name such as `llvm.x86.rdpmc` is in a family that has a property.
pub fn family_has(name: &[u8], property: Property) -> bool {
    (name.strip_prefix(b"llvm."))
        .is_some_and(|name| families(property).any(|prefix| name.starts_with(prefix.as_bytes())))
}

/// The properties of the rows of families that list this whole name, such as `coro.begin`.
pub fn listed_properties(name: &str) -> impl Iterator<Item = Property> {
    (table::FAMILIES.iter())
        .filter(move |(names, _)| names.split_whitespace().any(|listed| listed == name))
        .flat_map(|(_, properties)| properties.iter().copied())
}

/// How the names of the targets that have a family such as `x86` start, unless all targets have it.
pub fn targets(family: &str) -> Option<&'static [&'static str]> {
    let mut rows = table::FAMILIES.iter();
    let (_, properties) = rows.find(|row| row.0.strip_suffix('.') == Some(family))?;
    properties.iter().find_map(|property| match property {
        Property::Targets(targets) => Some(*targets),
        _ => None,
    })
}

/// The intrinsic that a name such as `llvm.ctpop.i32` stands for, if its signature is known. In a
/// checked module, each call to it has one of its forms.
pub fn find(name: &[u8]) -> Option<Intrinsic> {
    let intrinsic = *BY_NAME.get(base_name(name)?)?;
    // Only a name whose types may vary can be mangled.
    let is_fixed = |slot: &Slot| {
        matches!(
            slot,
            Slot::Void | Slot::Metadata | Slot::Int(_) | Slot::Literal(_)
        )
    };
    let is_mangled = name.len() > "llvm.".len() + intrinsic.name.len();
    (!is_mangled || !intrinsic.forms[0].iter().all(is_fixed)).then_some(intrinsic)
}

/// `ctpop` for `llvm.ctpop.i32`; none for a name that does not start with `llvm.`.
pub fn base_name(name: &[u8]) -> Option<&str> {
    let name = str::from_utf8(name.strip_prefix(b"llvm.")?).ok()?;
    let mut dots = name.match_indices('.').map(|(dot, _)| dot);
    Some(
        &name[..dots
            .find(|dot| starts_with_type(&name[dot + 1..]))
            .unwrap_or(name.len())],
    )
}

/// Whether a name that starts with `llvm.` is surely no intrinsic.
pub fn is_unknown(name: &[u8]) -> bool {
    base_name(name).is_some_and(|base| {
        let covers = |word: &str| word == base || (word.ends_with('.') && base.starts_with(word));
        !BY_NAME.contains_key(base) && !families(Property::Unchecked).any(covers)
    })
}

fn starts_with_type(text: &str) -> bool {
    let sized = |prefix| {
        text.strip_prefix(prefix)
            .is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    // In `vector.reduce.v2.fadd`, `v2` is a version and not a vector type.
    if text.starts_with("v2.") {
        return false;
    }
    ["i", "b", "f", "bf", "ppcf", "p", "v", "nxv", "a"]
        .into_iter()
        .any(sized)
        || text.starts_with("s_")
        || text.starts_with("sl_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mangling_is_told_from_the_name() {
        let name = |text: &str| find(text.as_bytes()).map(|intrinsic| intrinsic.name);
        assert_eq!(name("llvm.memcpy.p0.p0.i64"), Some("memcpy"));
        assert_eq!(name("llvm.memcpy.inline.p0.p0.i64"), Some("memcpy.inline"));
        assert_eq!(
            name("llvm.vector.reduce.fadd.nxv4f32"),
            Some("vector.reduce.fadd")
        );
        assert_eq!(name("llvm.trap.i32"), None);
        assert_eq!(name("llvm.memcpy.of.another.kind.p0"), None);
    }

    #[test]
    #[ignore = "needs LLVM 22's headers, and its llvm-config on PATH"]
    fn the_table_has_the_names_that_llvm_has() {
        let folder = std::process::Command::new("llvm-config")
            .arg("--includedir")
            .output()
            .unwrap()
            .stdout;
        let path = format!(
            "{}/llvm/IR/IntrinsicEnums.inc",
            str::from_utf8(&folder).unwrap().trim()
        );
        let header = std::fs::read_to_string(path).unwrap();
        let names: Vec<_> = header
            .split_whitespace()
            .filter(|word| word.starts_with("llvm."))
            .collect();
        for name in &names {
            assert!(!is_unknown(name.as_bytes()), "{name} is missing");
        }
    }
}
