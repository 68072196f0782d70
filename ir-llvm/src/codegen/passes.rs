//! The passes of `Opt::Default`: those of `default<O3>` that speed kernels up, each with
//! what the module must contain for it to run.

/// Unless told otherwise, it treats a second round's finding anything as a fatal error.
const COMBINE: &str = "instcombine<no-verify-fixpoint>";

/// What a module has.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub(super) branches: bool,
    pub(super) loops: bool,
    pub(super) recursion: bool,
    pub(super) memory: bool,
    /// Calls between its functions.
    pub(super) calls: bool,
    /// Variables or functions that may turn out to be constant or dead.
    pub(super) globals: bool,
    /// Loops and the guards of `#[checked]`.
    pub(super) guarded_loops: bool,
}

const CLEAN_UP: &str = "lower-expect,simplifycfg,sroa,early-cse";

/// The passes that need the whole module.
pub(super) fn across(Facts { calls, globals, .. }: Facts) -> String {
    select(&[
        (true, "inferattrs"),
        (globals, &format!("function({CLEAN_UP})")),
        (calls, "ipsccp"),
        (globals, "globalopt"),
        (
            calls,
            &format!(
                "cgscc(inline,function-attrs,function(sroa,{COMBINE},simplifycfg,tailcallelim))"
            ),
        ),
        (globals, "globaldce"),
    ])
}

/// The passes that look at one function at a time. With guarded loops they are in two parts, between
/// which those loops are versioned. Otherwise the second part is empty.
#[rustfmt::skip]
pub(super) fn within(facts: Facts) -> [String; 2] {
    let Facts { branches, loops, recursion, memory, calls, globals, guarded_loops } = facts;
    let early = select(&[
        (!globals, CLEAN_UP),
        (!calls, COMBINE),
        (!calls && recursion, "simplifycfg,tailcallelim"),
        (calls && !loops, "early-cse"),
        (branches, "jump-threading,correlated-propagation,simplifycfg"),
        (true, "aggressive-instcombine,reassociate"),
        (loops, "constraint-elimination"),
        (loops, "loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),simplifycfg"),
        (loops, COMBINE),
        (guarded_loops, super::versioning::PREPARE),
    ]);
    let late = select(&[
        (guarded_loops, &format!("simplifycfg,{COMBINE},loop-mssa(licm)")),
        (loops, "loop(loop-idiom,indvars,simple-loop-unswitch,loop-deletion)"),
        (loops, "loop-unroll<O3;no-runtime;no-partial;no-upperbound>,sroa"),
        (loops, "gvn"),
        (!loops && memory, "early-cse<memssa>"),
        (loops, "sccp"),
        (loops, COMBINE),
        (memory, "memcpyopt,dse"),
        (loops, "adce,simplifycfg<hoist-common-insts;sink-common-insts>,loop(loop-rotate)"),
        // In this order the two share one analysis of each loop's accesses.
        (loops, "loop-load-elim,loop-vectorize"),
        (branches, "simplifycfg<switch-to-lookup;forward-switch-cond;no-keep-loops;hoist-common-insts;sink-common-insts>"),
        (loops || memory, "slp-vectorizer"),
        (true, "vector-combine"),
        (true, COMBINE),
        (loops, "loop-mssa(licm)"),
    ]);
    let run = |passes: &str| select(&[
        (loops && globals, "require<globals-aa>,function(invalidate<aa>)"),
        (true, &format!("function({passes})")),
    ]);
    match guarded_loops {
        true => [run(&early), run(&late)],
        false => [run(&join(&early, &late)), String::new()],
    }
}

fn select(passes: &[(bool, &str)]) -> String {
    let wanted: Vec<_> = passes
        .iter()
        .filter(|(wanted, _)| *wanted)
        .map(|&(_, pass)| pass)
        .collect();
    wanted.join(",")
}

/// One pipeline from two, either of which may be empty.
pub(super) fn join(first: &str, second: &str) -> String {
    select(&[first, second].map(|passes| (!passes.is_empty(), passes)))
}
