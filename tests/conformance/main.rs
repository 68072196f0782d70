//! A module that `ir!` builds prints as LLVM's own parse of the same text does, and runs as it should.

mod batch;
mod compilers;
mod corpus;
mod language;
mod oracle;
mod size;
#[path = "../support/mod.rs"]
mod support;
mod tutorials;
