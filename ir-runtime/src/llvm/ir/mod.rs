//! llvm/ir
