//! Compiles the Rust blocks of the README and the manual as tests.
//!
//! `tests/examples` compiles those of `inkwell.md`, which are methods.

macro_rules! pages {
    ($($name:ident = $file:literal)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($file)]
        mod $name {}
    )*};
}

pages! {
    readme = "../README.md"
    checks = "checks.md"
    control_flow = "control-flow.md"
    debugging = "debugging.md"
    fragments = "fragments.md"
    jit = "jit.md"
    language = "language.md"
    llvm = "llvm.md"
    modules = "modules.md"
    namespaces = "namespaces.md"
    output = "output.md"
    rust = "rust.md"
    safety = "safety.md"
    signatures = "signatures.md"
    tutorial = "tutorial.md"
}
