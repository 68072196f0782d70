//! `#[aot]` modules: the tests of the boundary and of safety once more, and what only they have.

#[path = "../support/mod.rs"]
mod support;

#[path = "../boundary"]
mod boundary {
    mod hosts;
    mod panics;
    mod signatures;
    mod statics;
    mod values;
}

#[allow(
    clippy::needless_borrow,
    reason = "a copy is a reference only in this mode"
)]
#[path = "../safety"]
mod safety {
    mod arithmetic;
    mod globals;
    mod hardening;
    mod lengths;
    mod library;
    mod memory;
    mod optimised;
    mod plain_data;
    mod poison;
    mod results;
    mod simd;
}

mod features;
mod linking;
mod mode;

use mode::{at_each_level, ir};
use support::panics::{fault, guarded, outcome};
