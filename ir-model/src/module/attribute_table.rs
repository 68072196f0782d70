//! Every attribute: what follows its name, where it may stand, and what to do without it.

use Fallback::{DenormalStrings, Omit, Quote, Refuse};
use Syntax::{
    Alignment, AllocKind, AllocSize, Bytes, Captures, Denormals, Flag, FloatClasses, Initializes,
    Memory, OptionalBytes, Range, Type, UnwindTable, VScaleRange,
};

/// What follows an attribute's name.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Syntax {
    Flag,
    /// `8`, `(8)`, or `=8` in a group.
    Alignment,
    /// `(8)`
    Bytes,
    /// `(8)`, or nothing.
    OptionalBytes,
    /// `(%T)`
    Type,
    AllocKind,
    AllocSize,
    Captures,
    Denormals,
    FloatClasses,
    Initializes,
    Memory,
    Range,
    UnwindTable,
    VScaleRange,
}

/// The types that an attribute of a value applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    Any,
    NotVoid,
    Integer,
    Integers,
    Floats,
    Pointer,
    Pointers,
}

/// Where an attribute of parameters may also stand.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Also {
    Nowhere,
    Results,
    Functions,
    Everywhere,
}

/// What to build if the linked LLVM is too old for an attribute, or for its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fallback {
    /// Nothing will do, so it is an error.
    Refuse,
    /// It is a pure hint, so leave it out.
    Omit,
    /// The string attribute of the same name.
    Quote,
    /// `"denormal-fp-math"` and `"denormal-fp-math-f32"`.
    DenormalStrings,
}

/// A name, its syntax, how it applies to parameters, and its fallback. An attribute that does not
/// apply to parameters is for functions only.
type Row = (&'static str, Syntax, Option<(Class, Also)>, Fallback);

/// In the order of their names, for a binary search.
#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("align", Alignment, Some((Class::Pointers, Also::Results)), Refuse),
    ("alignstack", Alignment, Some((Class::Any, Also::Everywhere)), Refuse),
    ("allocalign", Flag, Some((Class::Integer, Also::Nowhere)), Omit),
    ("allockind", AllocKind, None, Omit),
    ("allocptr", Flag, Some((Class::Pointer, Also::Nowhere)), Omit),
    ("allocsize", AllocSize, None, Omit),
    ("alwaysinline", Flag, None, Refuse),
    ("argmemonly", Flag, None, Omit),
    ("builtin", Flag, None, Refuse),
    ("byref", Type, Some((Class::Pointer, Also::Nowhere)), Refuse),
    ("byval", Type, Some((Class::Pointer, Also::Nowhere)), Refuse),
    ("captures", Captures, Some((Class::Pointer, Also::Nowhere)), Omit),
    ("cold", Flag, None, Omit),
    ("convergent", Flag, None, Refuse),
    ("coro_elide_safe", Flag, None, Omit),
    ("coro_only_destroy_when_complete", Flag, None, Refuse),
    ("dead_on_return", OptionalBytes, Some((Class::Pointer, Also::Nowhere)), Omit),
    ("dead_on_unwind", Flag, Some((Class::Pointer, Also::Nowhere)), Omit),
    ("denormal_fpenv", Denormals, None, DenormalStrings),
    ("dereferenceable", Bytes, Some((Class::Pointer, Also::Results)), Omit),
    ("dereferenceable_or_null", Bytes, Some((Class::Pointer, Also::Results)), Omit),
    ("disable_sanitizer_instrumentation", Flag, None, Refuse),
    ("elementtype", Type, Some((Class::Pointer, Also::Nowhere)), Refuse),
    ("flatten", Flag, None, Omit),
    ("fn_ret_thunk_extern", Flag, None, Refuse),
    ("hot", Flag, None, Omit),
    ("hybrid_patchable", Flag, None, Refuse),
    ("immarg", Flag, Some((Class::Any, Also::Nowhere)), Refuse),
    ("inaccessiblemem_or_argmemonly", Flag, None, Omit),
    ("inaccessiblememonly", Flag, None, Omit),
    ("inalloca", Type, Some((Class::Pointer, Also::Nowhere)), Refuse),
    ("initializes", Initializes, Some((Class::Pointer, Also::Nowhere)), Omit),
    ("inlinehint", Flag, None, Omit),
    ("inreg", Flag, Some((Class::Any, Also::Results)), Refuse),
    ("jumptable", Flag, None, Refuse),
    ("memory", Memory, None, Omit),
    ("minsize", Flag, None, Omit),
    ("mustprogress", Flag, None, Omit),
    ("naked", Flag, None, Refuse),
    ("nest", Flag, Some((Class::Pointer, Also::Nowhere)), Refuse),
    ("noalias", Flag, Some((Class::Pointer, Also::Results)), Omit),
    ("nobuiltin", Flag, None, Refuse),
    ("nocallback", Flag, None, Omit),
    ("nocapture", Flag, Some((Class::Pointer, Also::Nowhere)), Omit),
    ("nocf_check", Flag, None, Refuse),
    ("nocreateundeforpoison", Flag, None, Omit),
    ("nodivergencesource", Flag, None, Omit),
    ("noduplicate", Flag, None, Refuse),
    ("noext", Flag, Some((Class::Any, Also::Results)), Refuse),
    ("nofpclass", FloatClasses, Some((Class::Floats, Also::Results)), Omit),
    ("nofree", Flag, Some((Class::Any, Also::Functions)), Omit),
    ("noimplicitfloat", Flag, None, Refuse),
    ("noinline", Flag, None, Refuse),
    ("noipa", Flag, None, Omit),
    ("nomerge", Flag, None, Refuse),
    ("nonlazybind", Flag, None, Refuse),
    ("nonnull", Flag, Some((Class::Pointer, Also::Results)), Omit),
    ("nooutline", Flag, None, Quote),
    ("noprofile", Flag, None, Refuse),
    ("norecurse", Flag, None, Omit),
    ("noredzone", Flag, None, Refuse),
    ("noreturn", Flag, None, Omit),
    ("nosanitize_bounds", Flag, None, Refuse),
    ("nosanitize_coverage", Flag, None, Refuse),
    ("nosync", Flag, None, Omit),
    ("noundef", Flag, Some((Class::NotVoid, Also::Results)), Omit),
    ("nounwind", Flag, None, Omit),
    ("null_pointer_is_valid", Flag, None, Refuse),
    ("optdebug", Flag, None, Omit),
    ("optforfuzzing", Flag, None, Refuse),
    ("optnone", Flag, None, Refuse),
    ("optsize", Flag, None, Omit),
    ("preallocated", Type, Some((Class::Pointer, Also::Functions)), Refuse),
    ("presplitcoroutine", Flag, None, Refuse),
    ("range", Range, Some((Class::Integers, Also::Results)), Omit),
    ("readnone", Flag, Some((Class::Pointer, Also::Functions)), Omit),
    ("readonly", Flag, Some((Class::Pointer, Also::Functions)), Omit),
    ("returned", Flag, Some((Class::Any, Also::Nowhere)), Omit),
    ("returns_twice", Flag, None, Refuse),
    ("safestack", Flag, None, Refuse),
    ("sanitize_address", Flag, None, Refuse),
    ("sanitize_alloc_token", Flag, None, Refuse),
    ("sanitize_hwaddress", Flag, None, Refuse),
    ("sanitize_memory", Flag, None, Refuse),
    ("sanitize_memtag", Flag, None, Refuse),
    ("sanitize_numerical_stability", Flag, None, Refuse),
    ("sanitize_realtime", Flag, None, Refuse),
    ("sanitize_realtime_blocking", Flag, None, Refuse),
    ("sanitize_thread", Flag, None, Refuse),
    ("sanitize_type", Flag, None, Refuse),
    ("shadowcallstack", Flag, None, Refuse),
    ("signext", Flag, Some((Class::Integer, Also::Results)), Refuse),
    ("skipprofile", Flag, None, Refuse),
    ("speculatable", Flag, None, Omit),
    ("speculative_load_hardening", Flag, None, Refuse),
    ("sret", Type, Some((Class::Pointer, Also::Nowhere)), Refuse),
    ("ssp", Flag, None, Refuse),
    ("sspreq", Flag, None, Refuse),
    ("sspstrong", Flag, None, Refuse),
    ("strictfp", Flag, None, Refuse),
    ("swiftasync", Flag, Some((Class::Any, Also::Nowhere)), Refuse),
    ("swifterror", Flag, Some((Class::Pointer, Also::Nowhere)), Refuse),
    ("swiftself", Flag, Some((Class::Any, Also::Nowhere)), Refuse),
    ("uwtable", UnwindTable, None, Refuse),
    ("vscale_range", VScaleRange, None, Omit),
    ("willreturn", Flag, None, Omit),
    ("writable", Flag, Some((Class::Pointer, Also::Nowhere)), Omit),
    ("writeonly", Flag, Some((Class::Any, Also::Functions)), Omit),
    ("zeroext", Flag, Some((Class::Integer, Also::Results)), Refuse),
];

fn row(name: &str) -> Option<&'static Row> {
    ROWS.binary_search_by(|row| row.0.cmp(name))
        .ok()
        .map(|index| &ROWS[index])
}

/// The name of every attribute.
pub fn names() -> impl Iterator<Item = &'static str> {
    ROWS.iter().map(|row| row.0)
}

/// What follows the name of an attribute.
pub fn syntax(name: &str) -> Option<Syntax> {
    row(name).map(|row| row.1)
}

/// How an attribute applies to parameters, if it does.
pub fn of_values(name: &str) -> Option<(Class, Also)> {
    row(name)?.2
}

/// What stands in for an attribute that the linked LLVM lacks.
pub fn fallback(name: &str) -> Fallback {
    row(name).map_or(Refuse, |row| row.3)
}

#[test]
fn rows_are_in_order() {
    assert!(ROWS.is_sorted_by(|a, b| a.0 < b.0));
}

/// Attributes that are part of what code means, so that `compile` cannot strip them as it does the rest.
#[rustfmt::skip]
pub const BINDING: &[&str] = &[
    "byref", "byval", "elementtype", "inalloca", "inreg", "interrupt", "naked", "nest", "no_caller_saved_registers",
    "preallocated", "presplitcoroutine", "returns_twice", "sret", "strictfp", "swiftasync", "swifterror", "swiftself",
];
