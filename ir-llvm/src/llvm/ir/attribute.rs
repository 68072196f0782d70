//! Attributes, with keys and values that may be any bytes.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{
    LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMOpaqueAttributeRef,
};

use super::{Ctx, Ty, Val};
use crate::llvm::bind::{Lower, bind, handle};

handle! {
    /// An attribute.
    Attr(LLVMOpaqueAttributeRef)
}

/// The part of a function or a call that an attribute is on.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Function,
    Result,
    Param(usize),
}

impl Lower<u32> for Slot {
    fn lower(self) -> u32 {
        match self {
            Slot::Function => LLVMAttributeFunctionIndex,
            Slot::Result => LLVMAttributeReturnIndex,
            Slot::Param(index) => index as u32 + 1,
        }
    }
}

impl<'ctx> Ctx<'ctx> {
    /// LLVM's number for an attribute, if it has one of this name.
    pub(crate) fn attribute_kind(name: &str) -> Option<u32> {
        Some(inkwell::attributes::Attribute::get_named_enum_kind_id(name)).filter(|&kind| kind != 0)
    }

    bind! {
        /// Of a kind that takes a number, or takes nothing and is given 0.
        pub(crate) fn int_attribute(self, kind: u32, value: u64) -> Attr<'ctx> = LLVMCreateEnumAttribute(self, kind, value);
        /// Of a kind that takes a type.
        pub(crate) fn type_attribute(self, kind: u32, ty: Ty<'ctx>) -> Attr<'ctx> = LLVMCreateTypeAttribute(self, kind, ty);
        pub(crate) fn string_attribute(self, key: &[u8], value: &[u8]) -> Attr<'ctx> =
            LLVMCreateStringAttribute(self, key, key.len(), value, value.len());
    }
}

impl<'ctx> Val<'ctx> {
    /// Of a function or a call. It replaces one of the same name.
    pub(crate) fn add_attribute(self, slot: Slot, attribute: Attr<'ctx>) {
        if self.is_function() {
            self.add_to_function(slot, attribute)
        } else {
            self.add_to_call(slot, attribute)
        }
    }

    bind! {
        fn add_to_function(self, slot: Slot, attribute: Attr<'ctx>) = LLVMAddAttributeAtIndex(self, slot, attribute);
        fn add_to_call(self, slot: Slot, attribute: Attr<'ctx>) = LLVMAddCallSiteAttribute(self, slot, attribute);
        /// Of a function.
        pub(crate) fn attribute(self, slot: Slot, kind: u32) -> Option<Attr<'ctx>> = LLVMGetEnumAttributeAtIndex(self, slot, kind);
    }
}
