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
    /// A pipeline in the syntax of `opt -passes`, such as `"function(sroa,gvn)"`.
    Custom(&'static str),
}

impl Opt {
    /// The level to create the target machine with.
    pub(crate) fn level(self) -> OptimizationLevel {
        match self {
            Self::None => OptimizationLevel::None,
            Self::Default | Self::Custom(_) => OptimizationLevel::Default,
            Self::Full => OptimizationLevel::Aggressive,
        }
    }
}
