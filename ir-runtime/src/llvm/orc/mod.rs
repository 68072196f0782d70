//! llvm/orc
