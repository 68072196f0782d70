//! The table of attributes: the syntax of each, where it may stand, and what it means to each stage.

mod table;

use std::sync::LazyLock;

use crate::hash::Map;

/// What follows an attribute's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Nothing.
    Flag,
    /// `8`, `(8)`, or `=8` in a group.
    Alignment,
    /// `(8)`
    Bytes,
    /// `(8)`, or nothing.
    OptionalBytes,
    /// `(%T)`
    Type,
    /// `("alloc,zeroed")`
    AllocKind,
    /// `(0)` or `(0, 1)`
    AllocSize,
    /// `(address, ret: provenance)`
    Captures,
    /// `(ieee, float: preservesign)`
    Denormals,
    /// `(nan inf)`
    FloatClasses,
    /// `((0, 4), (8, 12))`
    Initializes,
    /// `(read, argmem: readwrite)`
    Memory,
    /// `(i8 0, 2)`
    Range,
    /// `(sync)`, `(async)`, or nothing.
    UnwindTable,
    /// `(1)` or `(1, 16)`
    VScaleRange,
}

/// The types that an attribute of a parameter or a result applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeClass {
    /// Every type.
    Any,
    /// Every type but `void`.
    NotVoid,
    /// An integer.
    Integer,
    /// An integer or a vector of them.
    Integers,
    /// A float, or an aggregate of floats.
    Floats,
    /// A pointer.
    Pointer,
    /// A pointer or a vector of them.
    Pointers,
}

/// What to build if the linked LLVM is too old for an attribute, or for its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fallback {
    /// Nothing can replace it, so it is an error.
    Refuse,
    /// It is a pure hint, so leave it out.
    Omit,
    /// The string attribute of the same name.
    Quote,
    /// `"denormal-fp-math"` and `"denormal-fp-math-f32"`.
    DenormalStrings,
}

/// The values that LLVM accepts for a string attribute.
#[derive(Clone, Copy)]
pub enum Values {
    /// Any text.
    Text,
    /// One of these words.
    OneOf(&'static [&'static str]),
    /// One or two of these words, with a comma between them.
    Modes(&'static [&'static str]),
    /// An unsigned number.
    Number,
    /// The name of a function.
    Name,
    /// Names that each start with `+` or `-`, with commas between them.
    Features,
}

/// A fact about an attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    /// It may stand on a parameter of these types. Without this, it is for functions only.
    OnParams(TypeClass),
    /// It may stand on a result too.
    OnResults,
    /// It may stand on a function too.
    OnFunctions,
    /// It cannot stand beside this attribute.
    Excludes(&'static str),
    /// At most one parameter of a function has it.
    Unique,
    /// It is a way to pass a pointer, of which a parameter has at most one.
    PassingMode,
    /// Its type must have a size.
    SizedType,
    /// A `musttail` call and its caller must agree on it.
    MatchedByTailCalls,
    /// A `musttail` call cannot have it under `tailcc` or `swifttailcc`.
    NotInTailConvention,
    /// It moves a parameter from where C would pass it, so Rust calls through an adapter.
    Relocates,
    /// It widens a narrow integer as it is passed, so the caller and the callee must agree on it.
    Extends,
    /// The caller must provide a special stack slot, which Rust cannot.
    NotFromRust,
    /// It changes what code does, so hardening cannot strip it, and the proof refuses it.
    Semantic,
    /// It promises nothing that could be false, so hardening keeps it.
    Kept,
    /// It is false of a function that may panic, so adding guards removes it.
    BrokenByPanic,
    /// Of a string attribute: no back end fails on it, and no target machine remembers it.
    Common,
    /// Of a string attribute: on ARM, LLVM's parser respells it, and copies a module flag of its name to functions.
    BranchProtection,
}

/// What the table says of an attribute that is a keyword.
pub struct Row {
    /// The names that share the row, with spaces between them.
    names: &'static str,
    /// What follows the name.
    pub syntax: Syntax,
    /// What stands in for it if the linked LLVM lacks it.
    pub fallback: Fallback,
    /// All else that is known of it.
    pub properties: &'static [Property],
}

static BY_NAME: LazyLock<Map<&str, &Row>> = LazyLock::new(|| {
    let entries = |row: &'static Row| row.names.split_whitespace().map(move |name| (name, row));
    table::KEYWORDS.iter().flat_map(entries).collect()
});

/// The row of a keyword such as `nounwind`.
pub fn find(name: &str) -> Option<&'static Row> {
    BY_NAME.get(name).copied()
}

/// Whether a keyword has a property.
pub fn has(name: &str, property: Property) -> bool {
    find(name).is_some_and(|row| row.properties.contains(&property))
}

/// Every keyword.
pub fn names() -> impl Iterator<Item = &'static str> {
    (table::KEYWORDS.iter()).flat_map(|row| row.names.split_whitespace())
}

/// The keywords that have a property.
pub fn with(property: Property) -> impl Iterator<Item = &'static str> {
    (table::KEYWORDS.iter())
        .filter(move |row| row.properties.contains(&property))
        .flat_map(|row| row.names.split_whitespace())
}

/// The values and the properties of a string attribute such as `"frame-pointer"`.
pub fn of_string(key: &[u8]) -> (Values, &'static [Property]) {
    let is_listed = |keys: &[&str]| keys.iter().any(|listed| listed.as_bytes() == key);
    let row = table::STRINGS.iter().find(|row| is_listed(row.0));
    row.map_or((Values::Text, &[]), |row| (row.1, row.2))
}

/// Whether a string attribute has a property.
pub fn string_has(key: &[u8], property: Property) -> bool {
    of_string(key).1.contains(&property)
}

#[test]
fn each_keyword_has_one_row_and_excludes_only_keywords() {
    assert_eq!(names().count(), BY_NAME.len());
    for property in table::KEYWORDS.iter().flat_map(|row| row.properties) {
        assert!(!matches!(property, Property::Excludes(other) if find(other).is_none()));
    }
}
