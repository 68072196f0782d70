//! What the macro and the compiler of `#[aot]` modules send each other.

pub use nanoserde::{DeBin, SerBin};

use crate::interface::Interface;
use crate::plan::Plan;

/// The compiler's input: a module that has no splices.
#[derive(Debug, SerBin, DeBin)]
pub struct CompileUnit {
    /// The module's name.
    pub name: String,
    /// Its tables and code.
    pub plan: Plan,
    /// Its boundary with Rust.
    pub interface: Interface,
    /// The CPUs to compile for besides the target's own, if the user names them.
    pub cpus: Option<Vec<String>>,
}

/// The compiler's output. Features go by Rust's names.
#[derive(Debug, SerBin, DeBin)]
pub struct MachineCode {
    /// The features that some functions need. Bit `i` of a variant's argument says that the CPU has the `i`th.
    pub optional: Vec<String>,
    /// The module for each CPU, best first. The last runs on any.
    pub variants: Vec<Variant>,
}

/// A module's code and globals, for one CPU.
#[derive(Debug, SerBin, DeBin)]
pub struct Variant {
    /// The features that the CPU must have.
    pub required: Vec<String>,
    /// The template for the `naked_asm!` of an `extern "C" fn(u64) -> *const *const ()`, which gives the
    /// table of addresses. Its `sym` operands are that function, `__truncsfbf2`, `__truncdfbf2`, the fault
    /// handler, and then the hosts.
    pub template: String,
}
