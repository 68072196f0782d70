//! Every attribute. To add one, add its name to a row, or add a row.

use super::Fallback::{self, *};
use super::Property::{self, *};
use super::Row;
use super::Syntax::{self, *};
use super::TypeClass::*;
use super::Values::{self, *};

const fn row(
    names: &'static str,
    syntax: Syntax,
    fallback: Fallback,
    properties: &'static [Property],
) -> Row {
    Row {
        names,
        syntax,
        fallback,
        properties,
    }
}

#[rustfmt::skip]
pub const KEYWORDS: &[Row] = &[
    // How a value is passed.
    row("sret", Type, Refuse,
        &[OnParams(Pointer), PassingMode, Unique, MatchedByTailCalls, Relocates, Semantic, Excludes("returned")]),
    row("byval", Type, Refuse, &[OnParams(Pointer), PassingMode, SizedType, MatchedByTailCalls, Relocates, Semantic]),
    row("byref", Type, Refuse,
        &[OnParams(Pointer), PassingMode, SizedType, MatchedByTailCalls, NotInTailConvention, Relocates, Semantic]),
    row("inalloca", Type, Refuse, &[OnParams(Pointer), PassingMode, SizedType, MatchedByTailCalls,
        NotInTailConvention, NotFromRust, Semantic, Excludes("readonly")]),
    row("preallocated", Type, Refuse, &[OnParams(Pointer), OnFunctions, PassingMode, SizedType, MatchedByTailCalls,
        NotInTailConvention, NotFromRust, Semantic]),
    row("nest", Flag, Refuse, &[OnParams(Pointer), PassingMode, Unique, Relocates, Semantic]),
    row("inreg", Flag, Refuse, &[OnParams(Any), OnResults, MatchedByTailCalls, NotInTailConvention, Relocates, Semantic,
        Excludes("byval"), Excludes("byref"), Excludes("inalloca"), Excludes("preallocated"), Excludes("nest")]),
    row("swiftself swiftasync", Flag, Refuse, &[OnParams(Any), Unique, MatchedByTailCalls, Relocates, Semantic]),
    row("swifterror", Flag, Refuse,
        &[OnParams(Pointer), Unique, MatchedByTailCalls, NotInTailConvention, NotFromRust, Semantic]),
    row("alignstack", Alignment, Refuse, &[OnParams(Any), OnResults, OnFunctions, MatchedByTailCalls]),
    row("signext", Flag, Refuse, &[OnParams(Integer), OnResults, Extends, Kept, Excludes("zeroext")]),
    row("zeroext", Flag, Refuse, &[OnParams(Integer), OnResults, Extends, Kept]),
    row("noext", Flag, Refuse, &[OnParams(Any), OnResults]),
    row("elementtype", Type, Refuse, &[OnParams(Pointer), Semantic]),
    row("immarg", Flag, Refuse, &[OnParams(Any)]),

    // Promises about a value.
    row("align", Alignment, Refuse, &[OnParams(Pointers), OnResults]),
    row("noalias nonnull", Flag, Omit, &[OnParams(Pointer), OnResults]),
    row("dereferenceable dereferenceable_or_null", Bytes, Omit, &[OnParams(Pointer), OnResults]),
    row("noundef", Flag, Omit, &[OnParams(NotVoid), OnResults]),
    row("range", Range, Omit, &[OnParams(Integers), OnResults]),
    row("nofpclass", FloatClasses, Omit, &[OnParams(Floats), OnResults]),
    row("returned", Flag, Omit, &[OnParams(Any), Unique]),
    row("allocalign", Flag, Omit, &[OnParams(Integer)]),
    row("allocptr dead_on_unwind nocapture", Flag, Omit, &[OnParams(Pointer)]),
    row("dead_on_return", OptionalBytes, Omit, &[OnParams(Pointer)]),
    row("captures", Captures, Omit, &[OnParams(Pointer)]),
    row("initializes", Initializes, Omit, &[OnParams(Pointer)]),
    row("writable", Flag, Omit, &[OnParams(Pointer), Excludes("readnone"), Excludes("readonly")]),
    row("readnone", Flag, Omit,
        &[OnParams(Pointer), OnFunctions, BrokenByPanic, Excludes("readonly"), Excludes("writeonly")]),
    row("readonly", Flag, Omit, &[OnParams(Pointer), OnFunctions, BrokenByPanic, Excludes("writeonly")]),
    row("writeonly nofree", Flag, Omit, &[OnParams(Any), OnFunctions, BrokenByPanic]),

    // Promises about a function.
    row("memory", Memory, Omit, &[BrokenByPanic]),
    row("argmemonly inaccessiblemem_or_argmemonly inaccessiblememonly nosync nounwind speculatable willreturn",
        Flag, Omit, &[BrokenByPanic]),
    row("coro_elide_safe mustprogress nocallback nocreateundeforpoison nodivergencesource norecurse noreturn",
        Flag, Omit, &[]),
    row("allockind", AllocKind, Omit, &[]),
    row("allocsize", AllocSize, Omit, &[]),
    row("vscale_range", VScaleRange, Omit, &[]),

    // How to optimise a function.
    row("cold hot inlinehint minsize optsize", Flag, Omit, &[Kept]),
    row("alwaysinline", Flag, Refuse, &[Kept]),
    row("noinline", Flag, Refuse, &[Kept, Excludes("alwaysinline")]),
    row("optnone", Flag, Refuse, &[Kept, Excludes("optsize"), Excludes("minsize"), Excludes("optdebug")]),
    row("optdebug", Flag, Omit, &[Excludes("optsize"), Excludes("minsize")]),
    row("flatten noipa", Flag, Omit, &[]),
    row("nooutline", Flag, Quote, &[]),
    row("builtin convergent coro_only_destroy_when_complete nobuiltin noduplicate nomerge null_pointer_is_valid
         optforfuzzing", Flag, Refuse, &[]),

    // How to generate its code.
    row("naked presplitcoroutine returns_twice strictfp", Flag, Refuse, &[Semantic]),
    row("uwtable", UnwindTable, Refuse, &[Kept]),
    row("denormal_fpenv", Denormals, DenormalStrings, &[]),
    row("fn_ret_thunk_extern hybrid_patchable jumptable nocf_check noimplicitfloat nonlazybind noredzone safestack
         shadowcallstack speculative_load_hardening ssp sspreq sspstrong", Flag, Refuse, &[]),

    // How to instrument it.
    row("sanitize_realtime", Flag, Refuse, &[Excludes("sanitize_realtime_blocking")]),
    row("disable_sanitizer_instrumentation noprofile nosanitize_bounds nosanitize_coverage sanitize_address
         sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability
         sanitize_realtime_blocking sanitize_thread sanitize_type skipprofile", Flag, Refuse, &[]),
];

const BOOLEAN: Values = OneOf(&["true", "false", ""]);

/// The string attributes that some stage knows. Any other may have any value, and has no property.
#[rustfmt::skip]
pub const STRINGS: &[(&[&str], Values, &[Property])] = &[
    // The JIT checks these two against the host, and then replaces them.
    (&["target-cpu"], Text, &[Kept]),
    (&["target-features"], Features, &[Kept]),
    (&["frame-pointer"], OneOf(&["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"]), &[Kept, Common]),
    (&["alloc-family", "min-legal-vector-width", "no-trapping-math", "probe-stack", "stack-protector-buffer-size",
       "thunk"], Text, &[Common]),
    (&["interrupt", "no_caller_saved_registers"], Text, &[Semantic]),
    (&["sign-return-address"], OneOf(&["all", "non-leaf", "none"]), &[BranchProtection]),
    (&["sign-return-address-key"], OneOf(&["a_key", "b_key"]), &[]),
    (&["less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math", "no-jump-tables",
       "no-inline-line-tables", "profile-sample-accurate", "use-sample-profile"], BOOLEAN, &[]),
    (&["branch-target-enforcement", "branch-protection-pauth-lr", "guarded-control-stack"], BOOLEAN, &[BranchProtection]),
    (&["denormal-fp-math", "denormal-fp-math-f32"], Modes(&["ieee", "preserve-sign", "positive-zero", "dynamic", ""]), &[]),
    (&["patchable-function-entry", "patchable-function-prefix", "warn-stack-size"], Number, &[]),
    (&["alloc-variant-zeroed"], Name, &[]),
];
