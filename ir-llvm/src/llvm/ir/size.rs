//! What a type is made of, and its size.

use std::iter;

use inkwell::llvm_sys::target::{LLVMABISizeOfType, LLVMOffsetOfElement};
use inkwell::targets::TargetData;
use ir_model::typing::Shape;

use super::Ty;
use crate::llvm::bind::bind;

impl Ty<'_> {
    /// A struct's fields, the element of an array or a vector, or a function's result and parameters.
    pub(crate) fn parts(self) -> Vec<Self> {
        match self.shape() {
            Shape::Array { element, .. } | Shape::Vector { element, .. } => vec![element],
            Shape::Struct { fields, .. } => (0..fields).map(|index| self.field(index)).collect(),
            Shape::Function { result, .. } => iter::once(result).chain(self.params()).collect(),
            _ => Vec::new(),
        }
    }

    /// The distance between two in an array, if the type has a fixed size. Asking LLVM for any
    /// other size is a fatal error.
    pub(crate) fn fixed_size(self, layout: &TargetData) -> Option<u64> {
        // A sized aggregate is scalable throughout or not at all, so its first part decides.
        let mut firsts = iter::successors(Some(self), |ty| ty.parts().first().copied());
        let is_scalable = firsts.any(|ty| {
            matches!(
                ty.shape(),
                Shape::Vector { scalable: true, .. } | Shape::Special
            )
        });
        (self.is_sized() && !is_scalable).then(|| self.size_in(layout))
    }

    /// Where the fields of a struct of fixed size start. Other types have none.
    pub(crate) fn field_offsets(self, layout: &TargetData) -> Vec<u64> {
        match (self.shape(), self.fixed_size(layout)) {
            (Shape::Struct { fields, .. }, Some(_)) => (0..fields)
                .map(|index| self.offset_in(layout, index))
                .collect(),
            _ => Vec::new(),
        }
    }

    bind! {
        fn size_in(self, layout: &TargetData) -> u64 = LLVMABISizeOfType(layout.as_mut_ptr(), self);
        fn offset_in(self, layout: &TargetData, field: usize) -> u64 = LLVMOffsetOfElement(layout.as_mut_ptr(), self, field);
    }
}
