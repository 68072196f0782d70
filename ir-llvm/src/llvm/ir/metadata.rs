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

/// A node, and the value by which the C API takes it.
///
/// LLVM turns a node of one operand that is null or a constant into something else whenever it makes
/// that value. Such a node's value is therefore made first, and its operand is set afterwards.
#[derive(Clone, Copy)]
pub(crate) struct Node<'ctx> {
    pub(crate) meta: Meta<'ctx>,
    value: Option<Val<'ctx>>,
}

impl<'ctx> From<Meta<'ctx>> for Node<'ctx> {
    fn from(meta: Meta<'ctx>) -> Self {
        Self { meta, value: None }
    }
}

impl<'ctx> Node<'ctx> {
    fn value(self, context: Ctx<'ctx>) -> Val<'ctx> {
        self.value
            .unwrap_or_else(|| context.metadata_value(self.meta))
    }
}

impl<'ctx> Ctx<'ctx> {
    /// A distinct node of `len` operands, at least one, all of which are yet to be set.
    pub(crate) fn distinct_node(self, len: usize) -> Node<'ctx> {
        let node = self.unshared_node(len);
        // LLVM makes a node distinct when it comes to refer to itself, and it stays so.
        self.set_node_operand(node, 0, Some(node.meta));
        node
    }

    /// `!{null}`, unless the context has it already, as it is then too late to make its value.
    pub(crate) fn first_lone_null(self) -> Option<Node<'ctx>> {
        let node = self.unshared_node(1);
        self.set_node_operand(node, 0, None);
        (node.meta == self.node(&[None])).then_some(node)
    }

    /// The caller replaces the first operand at once, so no other node has it.
    fn unshared_node(self, len: usize) -> Node<'ctx> {
        let meta = self.node(&vec![Some(self.metadata_string(b"\0unshared")); len]);
        Node {
            meta,
            value: Some(self.metadata_value(meta)),
        }
    }

    bind! {
        pub(crate) fn metadata_string(self, text: &[u8]) -> Meta<'ctx> = LLVMMDStringInContext2(self, text, text.len());
        pub(crate) fn node(self, operands: &[Option<Meta<'ctx>>]) -> Meta<'ctx> =
            LLVMMDNodeInContext2(self, operands.as_ptr().cast_mut().cast::<LLVMMetadataRef>(), operands.len());
        /// Of a node that has this operand, and that nothing else in the context shares.
        pub(crate) fn set_node_operand(self, node: impl Into<Node<'ctx>>, index: usize, operand: Option<Meta<'ctx>>) =
            LLVMReplaceMDNodeOperandWith(node.into().value(self), index, operand);
        pub(crate) fn metadata_value(self, metadata: Meta<'ctx>) -> Val<'ctx> = LLVMMetadataAsValue(self, metadata);
        pub(crate) fn metadata_kind(self, name: &[u8]) -> u32 = LLVMGetMDKindIDInContext(self, name, name.len());
    }
}

impl<'ctx> Unit<'ctx> {
    bind! {
        /// Appends a node to named metadata, which is created even if there is no node.
        pub(crate) fn add_named_metadata(self, name: &CStr, node: Option<Node<'ctx>>) =
            LLVMAddNamedMetadataOperand(self, name, node.map(|node| node.value(self.context())));
    }
}

impl<'ctx> Val<'ctx> {
    /// Attaches a node to an instruction, a function or a variable. Gives whether this LLVM can:
    /// before LLVM 22, a global takes only one of a kind, so it cannot if that is `repeated`.
    pub(crate) fn attach(self, kind: u32, node: impl Into<Node<'ctx>>, repeated: bool) -> bool {
        let node = node.into();
        if self.is_instruction() {
            self.attach_to_instruction(kind, node);
            return true;
        }
        self.attach_to_global(kind, node.meta);
        !repeated || cfg!(llvm_at_least = "22")
    }

    bind! {
        pub(crate) fn as_metadata(self) -> Meta<'ctx> = LLVMValueAsMetadata(self);
        fn attach_to_instruction(self, kind: u32, node: Node<'ctx>) =
            LLVMSetMetadata(self, kind, node.value(self.ty().context()));
        #[cfg(llvm_at_least = "22")]
        fn attach_to_global(self, kind: u32, node: Meta<'ctx>) = LLVMGlobalAddMetadata(self, kind, node);
        #[cfg(not(llvm_at_least = "22"))]
        fn attach_to_global(self, kind: u32, node: Meta<'ctx>) = LLVMGlobalSetMetadata(self, kind, node);
    }
}
