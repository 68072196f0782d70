//! Metadata, with null operands, cycles and distinct nodes.

use std::ffi::CStr;

use inkwell::llvm_sys::LLVMOpaqueMetadata;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;

use super::{Ctx, Unit, Val};
use crate::llvm::bind::{bind, handle};

handle! {
    /// A node, a string or a wrapped value.
    Meta(LLVMOpaqueMetadata)
}

impl<'ctx> Ctx<'ctx> {
    /// A distinct node with at least one operand. `marker` is a string that no other node holds.
    pub(crate) fn distinct_node(self, operands: &[Option<Meta<'ctx>>], marker: Meta<'ctx>) -> Meta<'ctx> {
        let mut marked = operands.to_vec();
        marked[0] = Some(marker);
        let node = self.node(&marked);
        // LLVM makes a node distinct when it comes to refer to itself, and it stays so.
        self.set_node_operand(node, 0, Some(node));
        self.set_node_operand(node, 0, operands[0]);
        node
    }

    bind! {
        pub(crate) fn metadata_string(self, text: &[u8]) -> Meta<'ctx> = LLVMMDStringInContext2(self, text, text.len());
        pub(crate) fn node(self, operands: &[Option<Meta<'ctx>>]) -> Meta<'ctx> =
            LLVMMDNodeInContext2(self, operands.as_ptr().cast_mut().cast::<LLVMMetadataRef>(), operands.len());
        /// Of a node that has this operand, and that nothing else in the context shares.
        pub(crate) fn set_node_operand(self, node: Meta<'ctx>, index: usize, operand: Option<Meta<'ctx>>) =
            LLVMReplaceMDNodeOperandWith(self.metadata_value(node), index, operand);
        pub(crate) fn metadata_value(self, metadata: Meta<'ctx>) -> Val<'ctx> = LLVMMetadataAsValue(self, metadata);
        pub(crate) fn metadata_kind(self, name: &[u8]) -> u32 = LLVMGetMDKindIDInContext(self, name, name.len());
    }
}

impl<'ctx> Unit<'ctx> {
    bind! {
        /// Appends a node to named metadata, which is created even if there is no node.
        pub(crate) fn add_named_metadata(self, name: &CStr, node: Option<Meta<'ctx>>) =
            LLVMAddNamedMetadataOperand(self, name, node.map(|node| self.context().metadata_value(node)));
    }
}

impl<'ctx> Val<'ctx> {
    /// Attaches a node to an instruction, a function or a variable. Gives whether this LLVM can:
    /// before LLVM 22, a global takes only one of a kind, so it cannot if that is `repeated`.
    pub(crate) fn attach(self, kind: u32, node: Meta<'ctx>, repeated: bool) -> bool {
        if self.is_instruction() {
            self.attach_to_instruction(kind, node);
            return true;
        }
        self.attach_to_global(kind, node);
        !repeated || cfg!(feature = "llvm22-1")
    }

    bind! {
        pub(crate) fn as_metadata(self) -> Meta<'ctx> = LLVMValueAsMetadata(self);
        fn attach_to_instruction(self, kind: u32, node: Meta<'ctx>) =
            LLVMSetMetadata(self, kind, self.ty().context().metadata_value(node));
        #[cfg(feature = "llvm22-1")]
        fn attach_to_global(self, kind: u32, node: Meta<'ctx>) = LLVMGlobalAddMetadata(self, kind, node);
        #[cfg(not(feature = "llvm22-1"))]
        fn attach_to_global(self, kind: u32, node: Meta<'ctx>) = LLVMGlobalSetMetadata(self, kind, node);
    }
}
