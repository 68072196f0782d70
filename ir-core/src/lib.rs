//! The LLVM IR language.
