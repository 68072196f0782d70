//! The optimisation levels.

use inkwell::OptimizationLevel;

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Opt {
    /// No optimisation: the shortest time to the first call.
    None,
    /// Passes chosen from what the module contains, with inlining and vectorisation.
    #[default]
    Default,
    /// All of LLVM's `default<O3>`.
    Full,
    /// Unoptimised code at once, and the code of `Default` when a background thread has made it.
    /// For a file, it is the same as `Default`.
    Tiered,
    /// What [`Opt::custom`] gives.
    Custom(Passes),
}

/// The pipeline that was given to [`Opt::custom`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passes(pub(super) &'static str);

impl Opt {
    /// A pipeline in the syntax of `opt -passes`, such as `"function(sroa,gvn)"`.
    ///
    /// # Safety
    /// The passes must keep the meaning of all code that is run, since safe wrappers rely on it.
    /// Optimisations do; `lower-atomic`, for one, does not.
    pub const unsafe fn custom(passes: &'static str) -> Self {
        Self::Custom(Passes(passes))
    }

    /// The level to create the target machine with.
    pub(crate) fn level(self) -> OptimizationLevel {
        match self {
            Self::None => OptimizationLevel::None,
            Self::Default | Self::Tiered | Self::Custom(_) => OptimizationLevel::Default,
            Self::Full => OptimizationLevel::Aggressive,
        }
    }
}
