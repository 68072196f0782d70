//! Every attribute, and what follows its name.

/// What follows an attribute's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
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

use Syntax::*;

/// In the order of their names, for a binary search.
#[rustfmt::skip]
pub(super) const ATTRIBUTES: &[(&str, Syntax)] = &[
    ("align", Alignment), ("alignstack", Alignment), ("allocalign", Flag), ("allockind", AllocKind),
    ("allocptr", Flag), ("allocsize", AllocSize), ("alwaysinline", Flag), ("argmemonly", Flag),
    ("builtin", Flag), ("byref", Type), ("byval", Type), ("captures", Captures), ("cold", Flag),
    ("convergent", Flag), ("coro_elide_safe", Flag), ("coro_only_destroy_when_complete", Flag),
    ("dead_on_return", Flag), ("dead_on_unwind", Flag), ("dereferenceable", Bytes),
    ("dereferenceable_or_null", Bytes), ("disable_sanitizer_instrumentation", Flag),
    ("elementtype", Type), ("fn_ret_thunk_extern", Flag), ("hot", Flag), ("hybrid_patchable", Flag),
    ("immarg", Flag), ("inaccessiblemem_or_argmemonly", Flag), ("inaccessiblememonly", Flag),
    ("inalloca", Type), ("initializes", Initializes), ("inlinehint", Flag), ("inreg", Flag),
    ("jumptable", Flag), ("memory", Memory), ("minsize", Flag), ("mustprogress", Flag),
    ("naked", Flag), ("nest", Flag), ("noalias", Flag), ("nobuiltin", Flag), ("nocallback", Flag),
    ("nocapture", Flag), ("nocf_check", Flag), ("nocreateundeforpoison", Flag),
    ("nodivergencesource", Flag), ("noduplicate", Flag), ("noext", Flag),
    ("nofpclass", FloatClasses), ("nofree", Flag), ("noimplicitfloat", Flag), ("noinline", Flag),
    ("nomerge", Flag), ("nonlazybind", Flag), ("nonnull", Flag), ("noprofile", Flag),
    ("norecurse", Flag), ("noredzone", Flag), ("noreturn", Flag), ("nosanitize_bounds", Flag),
    ("nosanitize_coverage", Flag), ("nosync", Flag), ("noundef", Flag), ("nounwind", Flag),
    ("null_pointer_is_valid", Flag), ("optdebug", Flag), ("optforfuzzing", Flag), ("optnone", Flag),
    ("optsize", Flag), ("preallocated", Type), ("presplitcoroutine", Flag), ("range", Range),
    ("readnone", Flag), ("readonly", Flag), ("returned", Flag), ("returns_twice", Flag),
    ("safestack", Flag), ("sanitize_address", Flag), ("sanitize_alloc_token", Flag),
    ("sanitize_hwaddress", Flag), ("sanitize_memory", Flag), ("sanitize_memtag", Flag),
    ("sanitize_numerical_stability", Flag), ("sanitize_realtime", Flag),
    ("sanitize_realtime_blocking", Flag), ("sanitize_thread", Flag), ("sanitize_type", Flag),
    ("shadowcallstack", Flag), ("signext", Flag), ("skipprofile", Flag), ("speculatable", Flag),
    ("speculative_load_hardening", Flag), ("sret", Type), ("ssp", Flag), ("sspreq", Flag),
    ("sspstrong", Flag), ("strictfp", Flag), ("swiftasync", Flag), ("swifterror", Flag),
    ("swiftself", Flag), ("uwtable", UnwindTable), ("vscale_range", VScaleRange),
    ("willreturn", Flag), ("writable", Flag), ("writeonly", Flag), ("zeroext", Flag),
];

pub(super) fn syntax(name: &str) -> Option<Syntax> {
    let index = ATTRIBUTES
        .binary_search_by(|(other, _)| (*other).cmp(name))
        .ok()?;
    Some(ATTRIBUTES[index].1)
}

#[test]
fn attributes_are_in_order() {
    assert!(ATTRIBUTES.is_sorted_by(|a, b| a.0 < b.0));
}
