//! Metadata, with null operands, cycles and distinct nodes.

use std::ffi::CStr;

use inkwell::llvm_sys::LLVMOpaqueMetadata;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;

use super::{Ctx, Cursor, Unit, Val};
use crate::llvm::bind::{Lift, Lower, bind, handle};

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
        // The first operand is replaced at once, so no other node has it.
        let meta = self.node(&vec![Some(self.metadata_string(b"\0unshared")); len]);
        let value = Some(self.metadata_value(meta));
        // LLVM makes a node distinct when it comes to refer to itself, and it stays so.
        self.set_node_operand(Node { meta, value }, 0, Some(meta));
        Node { meta, value }
    }

    bind! {
        pub(crate) fn metadata_string(self, text: &[u8]) -> Meta<'ctx> = LLVMMDStringInContext2(self, text, text.len());
        pub(crate) fn node(self, operands: &[Option<Meta<'ctx>>]) -> Meta<'ctx> =
            LLVMMDNodeInContext2(self, operands.as_ptr().cast_mut().cast::<LLVMMetadataRef>(), operands.len());
        /// The node must have this operand, and nothing else in the context may share the node.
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

    /// The kinds and nodes that are attached to a function or an instruction, but for a debug location.
    pub(crate) fn attachments(self) -> Vec<(u32, Self)> {
        let copy = match self.is_instruction() {
            true => LLVMInstructionGetAllMetadataOtherThanDebugLoc,
            false => LLVMGlobalCopyAllMetadata,
        };
        let (context, mut count) = (self.ty().context(), 0);
        // SAFETY: the function suits the value. The list has `count` entries, and is freed once.
        unsafe {
            let list = copy(self.lower(), &mut count);
            let entry = |index| {
                let node = Lift::lift(LLVMValueMetadataEntriesGetMetadata(list, index));
                let kind = LLVMValueMetadataEntriesGetKind(list, index);
                (kind, context.metadata_value(node))
            };
            let entries = (0..count as u32).map(entry).collect();
            LLVMDisposeValueMetadataEntries(list);
            entries
        }
    }

    /// Removes the [`attachments`](Self::attachments) that `keep` refuses.
    pub(crate) fn retain_metadata(self, keep: impl Fn(u32, Self) -> bool) {
        for (kind, node) in self.attachments() {
            match keep(kind, node) {
                true => {}
                false if self.is_instruction() => self.detach_from_instruction(kind),
                false => self.detach_from_global(kind),
            }
        }
    }

    bind! {
        fn detach_from_global(self, kind: u32) = LLVMGlobalEraseMetadata(self, kind) where self.is_global();
        fn detach_from_instruction(self, kind: u32) = LLVMSetMetadata(self, kind, None::<Self>) where self.is_instruction();
        pub(crate) fn as_metadata(self) -> Meta<'ctx> = LLVMValueAsMetadata(self);
        fn attach_to_instruction(self, kind: u32, node: Node<'ctx>) =
            LLVMSetMetadata(self, kind, node.value(self.ty().context())) where self.is_instruction();
        #[cfg(llvm_at_least = "22")]
        fn attach_to_global(self, kind: u32, node: Meta<'ctx>) = LLVMGlobalAddMetadata(self, kind, node) where self.is_global();
        #[cfg(not(llvm_at_least = "22"))]
        fn attach_to_global(self, kind: u32, node: Meta<'ctx>) = LLVMGlobalSetMetadata(self, kind, node) where self.is_global();
    }
}

impl Meta<'_> {
    /// Whether this is the kind of node that `!dbg` takes on an instruction, a function or a variable.
    pub(crate) fn is_debug_info_of(self, owner: Val<'_>) -> bool {
        // SAFETY: any metadata has a kind.
        match unsafe { LLVMGetMetadataKind(self.lower()) } {
            LLVMMetadataKind::LLVMDILocationMetadataKind => owner.is_instruction(),
            LLVMMetadataKind::LLVMDISubprogramMetadataKind => owner.is_function(),
            LLVMMetadataKind::LLVMDIGlobalVariableExpressionMetadataKind => {
                !owner.is_instruction() && !owner.is_function()
            }
            _ => false,
        }
    }
}

impl<'ctx> Cursor<'ctx> {
    /// Adds a `#dbg_declare`, or else a `#dbg_value`. inkwell's calls take the record for a value, and panic.
    pub(crate) fn insert_debug_record(
        self,
        is_declare: bool,
        value: Val<'ctx>,
        nodes: [Meta<'ctx>; 3],
    ) {
        let unit = self
            .block
            .function()
            .expect("the block is in a function")
            .unit();
        let (before, at_end): (
            unsafe extern "C" fn(_, _, _, _, _, _) -> _,
            unsafe extern "C" fn(_, _, _, _, _, _) -> _,
        ) = match is_declare {
            true => (
                LLVMDIBuilderInsertDeclareRecordBefore,
                LLVMDIBuilderInsertDeclareRecordAtEnd,
            ),
            false => (
                LLVMDIBuilderInsertDbgValueRecordBefore,
                LLVMDIBuilderInsertDbgValueRecordAtEnd,
            ),
        };
        let [variable, expression, location]: [LLVMMetadataRef; 3] = nodes.map(Lower::lower);
        // SAFETY: the nodes come from inkwell's types for a variable, an expression and a location.
        // The builder owns none of what it adds.
        unsafe {
            let (builder, value) = (LLVMCreateDIBuilder(unit.lower()), value.lower());
            match self.next {
                Some(next) => before(builder, value, variable, expression, location, next.lower()),
                None => at_end(
                    builder,
                    value,
                    variable,
                    expression,
                    location,
                    self.block.lower(),
                ),
            };
            LLVMDisposeDIBuilder(builder);
        }
    }
}

/// Converts inkwell's nodes of debug info.
macro_rules! debug_nodes {
    ($($node:ident)*) => {$(
        impl<'ctx> From<&inkwell::debug_info::$node<'ctx>> for Meta<'ctx> {
            fn from(node: &inkwell::debug_info::$node<'ctx>) -> Self {
                Lift::lift(node.as_mut_ptr())
            }
        }
    )*};
}

debug_nodes!(DIExpression DILocalVariable DILocation DISubprogram);
