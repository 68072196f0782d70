//! Takes attributes and metadata off functions and instructions.

use std::{ptr, slice};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMAttributeRef;

use super::bind::{Lift, Lower, bind};
use super::ir::{Attr, Slot, Val};

/// What tells one attribute from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Key<'ctx> {
    Kind(u32),
    String(&'ctx [u8]),
}

impl<'ctx> Attr<'ctx> {
    fn key(self) -> Key<'ctx> {
        let mut len = 0;
        // SAFETY: each call suits the attribute's class, and the context owns the `len` bytes of a key.
        unsafe {
            match LLVMIsStringAttribute(self.lower()) {
                0 => Key::Kind(LLVMGetEnumAttributeKind(self.lower())),
                _ => match LLVMGetStringAttributeKind(self.lower(), &mut len) {
                    _ if len == 0 => Key::String(&[]),
                    start => Key::String(slice::from_raw_parts(start.cast(), len as usize)),
                },
            }
        }
    }
}

impl<'ctx> Val<'ctx> {
    /// Of a function or a call: removes the attributes that `keep` refuses, from all its parts.
    pub(crate) fn retain_attributes(self, keep: impl Fn(Key<'ctx>) -> bool) {
        let params = if self.is_function() {
            self.param_count()
        } else {
            self.argument_count()
        };
        for slot in (0..params)
            .map(Slot::Param)
            .chain([Slot::Function, Slot::Result])
        {
            let keys = self.attributes_at(slot).into_iter().map(Attr::key);
            for key in keys.filter(|&key| !keep(key)) {
                self.remove_attribute(slot, key);
            }
        }
    }

    /// Of a function or a call: removes every attribute from one of its parts.
    pub(crate) fn clear_attributes(self, slot: Slot) {
        for attribute in self.attributes_at(slot) {
            self.remove_attribute(slot, attribute.key());
        }
    }

    fn remove_attribute(self, slot: Slot, key: Key<'ctx>) {
        match (key, self.is_function()) {
            (Key::Kind(kind), true) => self.remove_kind(slot, kind),
            (Key::Kind(kind), false) => self.remove_call_kind(slot, kind),
            (Key::String(key), true) => self.remove_string(slot, key),
            (Key::String(key), false) => self.remove_call_string(slot, key),
        }
    }

    pub(super) fn attributes_at(self, slot: Slot) -> Vec<Attr<'ctx>> {
        let count = if self.is_function() {
            self.count_at(slot)
        } else {
            self.call_count_at(slot)
        };
        let mut raw: Vec<LLVMAttributeRef> = vec![ptr::null_mut(); count];
        let fill = if self.is_function() {
            LLVMGetAttributesAtIndex
        } else {
            LLVMGetCallSiteAttributes
        };
        // SAFETY: the function suits the value, and there is room for as many as LLVM has just counted.
        unsafe { fill(self.lower(), slot.lower(), raw.as_mut_ptr()) };
        raw.into_iter().map(Lift::lift).collect()
    }

    /// Of a function or an instruction: removes the attachments that `keep` refuses, given their kind
    /// and node. An instruction's debug location stays.
    pub(crate) fn retain_metadata(self, keep: impl Fn(u32, Self) -> bool) {
        let context = self.ty().context();
        let list = if self.is_function() {
            LLVMGlobalCopyAllMetadata
        } else {
            LLVMInstructionGetAllMetadataOtherThanDebugLoc
        };
        let mut count = 0;
        // SAFETY: the function suits the value. The list has `count` entries, and is freed once.
        let entries: Vec<(u32, Self)> = unsafe {
            let list = list(self.lower(), &mut count);
            let node = |index| {
                context.metadata_value(Lift::lift(LLVMValueMetadataEntriesGetMetadata(list, index)))
            };
            let entries = (0..count as u32)
                .map(|index| (LLVMValueMetadataEntriesGetKind(list, index), node(index)))
                .collect();
            LLVMDisposeValueMetadataEntries(list);
            entries
        };
        for (kind, _) in entries
            .into_iter()
            .filter(|&(kind, node)| !keep(kind, node))
        {
            if self.is_function() {
                self.detach_from_global(kind)
            } else {
                self.detach_from_instruction(kind)
            }
        }
    }

    bind! {
        fn param_count(self) -> usize = LLVMCountParams(self);
        pub(super) fn argument_count(self) -> usize = LLVMGetNumArgOperands(self);
        fn count_at(self, slot: Slot) -> usize = LLVMGetAttributeCountAtIndex(self, slot);
        fn call_count_at(self, slot: Slot) -> usize = LLVMGetCallSiteAttributeCount(self, slot);
        fn remove_kind(self, slot: Slot, kind: u32) = LLVMRemoveEnumAttributeAtIndex(self, slot, kind);
        fn remove_call_kind(self, slot: Slot, kind: u32) = LLVMRemoveCallSiteEnumAttribute(self, slot, kind);
        fn remove_string(self, slot: Slot, key: &[u8]) = LLVMRemoveStringAttributeAtIndex(self, slot, key, key.len());
        fn remove_call_string(self, slot: Slot, key: &[u8]) = LLVMRemoveCallSiteStringAttribute(self, slot, key, key.len());
        fn detach_from_global(self, kind: u32) = LLVMGlobalEraseMetadata(self, kind);
        fn detach_from_instruction(self, kind: u32) = LLVMSetMetadata(self, kind, None::<Self>);
    }
}
