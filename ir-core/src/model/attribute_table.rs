//! Every attribute: what follows its name, and where it may stand.

use Syntax::{
    Alignment, AllocKind, AllocSize, Bytes, Captures, Flag, FloatClasses, Initializes, Memory,
    Range, Type, UnwindTable, VScaleRange,
};

/// What follows an attribute's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Flag,
    /// `8`, `(8)`, or `=8` in a group.
    Alignment,
    /// `(8)`
    Bytes,
    /// `(%T)`
    Type,
    AllocKind,
    AllocSize,
    Captures,
    FloatClasses,
    Initializes,
    Memory,
    Range,
    UnwindTable,
    VScaleRange,
}

/// The types that an attribute of a value applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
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
pub(crate) enum Also {
    Nowhere,
    Results,
    Functions,
    Everywhere,
}

/// A name, its syntax, and how it applies to parameters. One that does not is for functions only.
type Row = (&'static str, Syntax, Option<(Class, Also)>);

/// In the order of their names, for a binary search.
#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("align", Alignment, Some((Class::Pointers, Also::Results))),
    ("alignstack", Alignment, Some((Class::Any, Also::Everywhere))),
    ("allocalign", Flag, Some((Class::Integer, Also::Nowhere))),
    ("allockind", AllocKind, None),
    ("allocptr", Flag, Some((Class::Pointer, Also::Nowhere))),
    ("allocsize", AllocSize, None),
    ("alwaysinline", Flag, None),
    ("argmemonly", Flag, None),
    ("builtin", Flag, None),
    ("byref", Type, Some((Class::Pointer, Also::Nowhere))),
    ("byval", Type, Some((Class::Pointer, Also::Nowhere))),
    ("captures", Captures, Some((Class::Pointer, Also::Nowhere))),
    ("cold", Flag, None),
    ("convergent", Flag, None),
    ("coro_elide_safe", Flag, None),
    ("coro_only_destroy_when_complete", Flag, None),
    ("dead_on_return", Flag, Some((Class::Pointer, Also::Nowhere))),
    ("dead_on_unwind", Flag, Some((Class::Pointer, Also::Nowhere))),
    ("dereferenceable", Bytes, Some((Class::Pointer, Also::Results))),
    ("dereferenceable_or_null", Bytes, Some((Class::Pointer, Also::Results))),
    ("disable_sanitizer_instrumentation", Flag, None),
    ("elementtype", Type, Some((Class::Pointer, Also::Nowhere))),
    ("fn_ret_thunk_extern", Flag, None),
    ("hot", Flag, None),
    ("hybrid_patchable", Flag, None),
    ("immarg", Flag, Some((Class::Any, Also::Nowhere))),
    ("inaccessiblemem_or_argmemonly", Flag, None),
    ("inaccessiblememonly", Flag, None),
    ("inalloca", Type, Some((Class::Pointer, Also::Nowhere))),
    ("initializes", Initializes, Some((Class::Pointer, Also::Nowhere))),
    ("inlinehint", Flag, None),
    ("inreg", Flag, Some((Class::Any, Also::Results))),
    ("jumptable", Flag, None),
    ("memory", Memory, None),
    ("minsize", Flag, None),
    ("mustprogress", Flag, None),
    ("naked", Flag, None),
    ("nest", Flag, Some((Class::Pointer, Also::Nowhere))),
    ("noalias", Flag, Some((Class::Pointer, Also::Results))),
    ("nobuiltin", Flag, None),
    ("nocallback", Flag, None),
    ("nocapture", Flag, Some((Class::Pointer, Also::Nowhere))),
    ("nocf_check", Flag, None),
    ("nocreateundeforpoison", Flag, None),
    ("nodivergencesource", Flag, None),
    ("noduplicate", Flag, None),
    ("noext", Flag, Some((Class::Any, Also::Results))),
    ("nofpclass", FloatClasses, Some((Class::Floats, Also::Results))),
    ("nofree", Flag, Some((Class::Any, Also::Functions))),
    ("noimplicitfloat", Flag, None),
    ("noinline", Flag, None),
    ("nomerge", Flag, None),
    ("nonlazybind", Flag, None),
    ("nonnull", Flag, Some((Class::Pointer, Also::Results))),
    ("noprofile", Flag, None),
    ("norecurse", Flag, None),
    ("noredzone", Flag, None),
    ("noreturn", Flag, None),
    ("nosanitize_bounds", Flag, None),
    ("nosanitize_coverage", Flag, None),
    ("nosync", Flag, None),
    ("noundef", Flag, Some((Class::NotVoid, Also::Results))),
    ("nounwind", Flag, None),
    ("null_pointer_is_valid", Flag, None),
    ("optdebug", Flag, None),
    ("optforfuzzing", Flag, None),
    ("optnone", Flag, None),
    ("optsize", Flag, None),
    ("preallocated", Type, Some((Class::Pointer, Also::Functions))),
    ("presplitcoroutine", Flag, None),
    ("range", Range, Some((Class::Integers, Also::Results))),
    ("readnone", Flag, Some((Class::Pointer, Also::Functions))),
    ("readonly", Flag, Some((Class::Pointer, Also::Functions))),
    ("returned", Flag, Some((Class::Any, Also::Nowhere))),
    ("returns_twice", Flag, None),
    ("safestack", Flag, None),
    ("sanitize_address", Flag, None),
    ("sanitize_alloc_token", Flag, None),
    ("sanitize_hwaddress", Flag, None),
    ("sanitize_memory", Flag, None),
    ("sanitize_memtag", Flag, None),
    ("sanitize_numerical_stability", Flag, None),
    ("sanitize_realtime", Flag, None),
    ("sanitize_realtime_blocking", Flag, None),
    ("sanitize_thread", Flag, None),
    ("sanitize_type", Flag, None),
    ("shadowcallstack", Flag, None),
    ("signext", Flag, Some((Class::Integer, Also::Results))),
    ("skipprofile", Flag, None),
    ("speculatable", Flag, None),
    ("speculative_load_hardening", Flag, None),
    ("sret", Type, Some((Class::Pointer, Also::Nowhere))),
    ("ssp", Flag, None),
    ("sspreq", Flag, None),
    ("sspstrong", Flag, None),
    ("strictfp", Flag, None),
    ("swiftasync", Flag, Some((Class::Any, Also::Nowhere))),
    ("swifterror", Flag, Some((Class::Pointer, Also::Nowhere))),
    ("swiftself", Flag, Some((Class::Any, Also::Nowhere))),
    ("uwtable", UnwindTable, None),
    ("vscale_range", VScaleRange, None),
    ("willreturn", Flag, None),
    ("writable", Flag, Some((Class::Pointer, Also::Nowhere))),
    ("writeonly", Flag, Some((Class::Any, Also::Functions))),
    ("zeroext", Flag, Some((Class::Integer, Also::Results))),
];

fn row(name: &str) -> Option<&'static Row> {
    ROWS.binary_search_by(|row| row.0.cmp(name))
        .ok()
        .map(|index| &ROWS[index])
}

/// The name of every attribute.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    ROWS.iter().map(|row| row.0)
}

/// What follows the name of an attribute.
pub(crate) fn syntax(name: &str) -> Option<Syntax> {
    row(name).map(|row| row.1)
}

/// How an attribute applies to parameters, if it does.
pub(crate) fn of_values(name: &str) -> Option<(Class, Also)> {
    row(name)?.2
}

#[test]
fn rows_are_in_order() {
    assert!(ROWS.is_sorted_by(|a, b| a.0 < b.0));
}
