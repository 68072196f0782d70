//! Attributes, with keys and values that may be any bytes.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMAttributeRef;
use inkwell::llvm_sys::{
    LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMOpaqueAttributeRef,
};

use super::{Ctx, Ty, Val};
use crate::llvm::bind::{Lift, Lower, bind, bytes, handle};

handle! {
    /// An attribute.
    Attr(LLVMOpaqueAttributeRef)
}

/// The part of a function or a call that an attribute is on.
#[derive(Clone, Copy, PartialEq, Eq)]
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

/// The argument of `uwtable`, with LLVM's number for it.
pub(crate) enum UnwindTable {
    /// Right at every call.
    Synchronous = 1,
    /// Right at every instruction. A bare `uwtable` means this.
    Asynchronous = 2,
}

impl<'ctx> Ctx<'ctx> {
    pub(crate) fn unwind_table(self, table: UnwindTable) -> Attr<'ctx> {
        let kind = Self::attribute_kind("uwtable").expect("every LLVM has this attribute");
        self.int_attribute(kind, table as u64)
    }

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

/// What tells one attribute from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Key<'ctx> {
    Kind(u32),
    String(&'ctx [u8]),
}

impl<'ctx> Attr<'ctx> {
    pub(crate) fn key(self) -> Key<'ctx> {
        if !self.is_string() {
            return Key::Kind(self.kind());
        }
        // SAFETY: it is a string attribute, whose text the context owns.
        Key::String(unsafe { bytes(|len| LLVMGetStringAttributeKind(self.lower(), len)) })
    }

    pub(crate) fn string_value(self) -> &'ctx [u8] {
        assert!(self.is_string());
        // SAFETY: as in `key`.
        unsafe { bytes(|len| LLVMGetStringAttributeValue(self.lower(), len)) }
    }

    bind! {
        fn is_string(self) -> bool = LLVMIsStringAttribute(self);
        fn kind(self) -> u32 = LLVMGetEnumAttributeKind(self) where !self.is_string();
        pub(crate) fn type_value(self) -> Ty<'ctx> = LLVMGetTypeAttributeValue(self) where !self.is_string();
        pub(crate) fn int_value(self) -> u64 = LLVMGetEnumAttributeValue(self) where !self.is_string();
    }
}

/// For functions and calls.
impl<'ctx> Val<'ctx> {
    /// The function or the call as a whole, its result and each parameter.
    pub(crate) fn attribute_slots(self) -> impl Iterator<Item = Slot> {
        let params = match self.is_function() {
            true => self.param_count(),
            false => self.argument_count(),
        };
        (0..params)
            .map(Slot::Param)
            .chain([Slot::Function, Slot::Result])
    }

    pub(crate) fn attributes_at(self, slot: Slot) -> Vec<Attr<'ctx>> {
        let (count, fill): (_, unsafe extern "C" fn(_, _, _)) = match self.is_function() {
            true => (self.count_at(slot), LLVMGetAttributesAtIndex),
            false => (self.call_count_at(slot), LLVMGetCallSiteAttributes),
        };
        let mut raw: Vec<LLVMAttributeRef> = vec![std::ptr::null_mut(); count];
        // SAFETY: the function suits the value, and there is room for as many as LLVM has just counted.
        unsafe { fill(self.lower(), slot.lower(), raw.as_mut_ptr()) };
        raw.into_iter().map(Lift::lift).collect()
    }

    /// The attribute that has this keyword.
    pub(crate) fn named_attribute(self, slot: Slot, name: &str) -> Option<Attr<'ctx>> {
        let kind = Ctx::attribute_kind(name)?;
        match self.is_function() {
            true => self.attribute(slot, kind),
            false => self.call_attribute(slot, kind),
        }
    }

    /// Adds an attribute, which replaces one of the same name.
    pub(crate) fn add_attribute(self, slot: Slot, attribute: Attr<'ctx>) {
        match self.is_function() {
            true => self.add_to_function(slot, attribute),
            false => self.add_to_call(slot, attribute),
        }
    }

    /// Removes the attributes that `keep` refuses, from every slot.
    pub(crate) fn retain_attributes(self, keep: impl Fn(Key<'ctx>) -> bool) {
        for slot in self.attribute_slots() {
            let keys = self.attributes_at(slot).into_iter().map(Attr::key);
            for key in keys.filter(|&key| !keep(key)) {
                self.remove_attribute(slot, key);
            }
        }
    }

    pub(crate) fn clear_attributes(self, slot: Slot) {
        for attribute in self.attributes_at(slot) {
            self.remove_attribute(slot, attribute.key());
        }
    }

    pub(crate) fn remove_attribute(self, slot: Slot, key: Key<'ctx>) {
        match (key, self.is_function()) {
            (Key::Kind(kind), true) => self.remove_kind(slot, kind),
            (Key::Kind(kind), false) => self.remove_call_kind(slot, kind),
            (Key::String(key), true) => self.remove_string(slot, key),
            (Key::String(key), false) => self.remove_call_string(slot, key),
        }
    }

    bind! {
        pub(crate) fn attribute(self, slot: Slot, kind: u32) -> Option<Attr<'ctx>> = LLVMGetEnumAttributeAtIndex(self, slot, kind) where self.is_function();
        fn call_attribute(self, slot: Slot, kind: u32) -> Option<Attr<'ctx>> = LLVMGetCallSiteEnumAttribute(self, slot, kind) where self.is_call();
        fn count_at(self, slot: Slot) -> usize = LLVMGetAttributeCountAtIndex(self, slot) where self.is_function();
        fn call_count_at(self, slot: Slot) -> usize = LLVMGetCallSiteAttributeCount(self, slot) where self.is_call();
        fn add_to_function(self, slot: Slot, attribute: Attr<'ctx>) = LLVMAddAttributeAtIndex(self, slot, attribute) where self.is_function();
        fn add_to_call(self, slot: Slot, attribute: Attr<'ctx>) = LLVMAddCallSiteAttribute(self, slot, attribute) where self.is_call();
        fn remove_kind(self, slot: Slot, kind: u32) = LLVMRemoveEnumAttributeAtIndex(self, slot, kind) where self.is_function();
        fn remove_call_kind(self, slot: Slot, kind: u32) = LLVMRemoveCallSiteEnumAttribute(self, slot, kind) where self.is_call();
        fn remove_string(self, slot: Slot, key: &[u8]) = LLVMRemoveStringAttributeAtIndex(self, slot, key, key.len()) where self.is_function();
        fn remove_call_string(self, slot: Slot, key: &[u8]) = LLVMRemoveCallSiteStringAttribute(self, slot, key, key.len()) where self.is_call();
    }
}
