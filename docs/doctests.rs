//! Compiles the Rust blocks of the README and the manual as tests.
