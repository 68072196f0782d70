//! The metadata that LLVM gives a meaning on instructions and globals.

use ir_model::opcode::{Form, Opcode};
use ir_model::typing::{Constness, TypeSystem};
use ir_model::{
    Attachment, Float, FloatKind, Function, Global, Instruction, Metadata, NodeId, Operand, Type,
    TypeId, Value,
};

use super::checker::{Checker, Code};
use crate::parse::CAPTURED_PARTS;

/// A rule for an attachment, applied: the error says what the attachment needs.
pub type Requirement = Result<(), &'static str>;

pub fn needs(holds: bool, what: &'static str) -> Requirement {
    if holds { Ok(()) } else { Err(what) }
}

impl Checker<'_> {
    pub(super) fn instruction_attachments(&mut self, code: Code<'_>, instruction: &Instruction) {
        for attachment in &instruction.head.attachments {
            let result = code.body.result_type(instruction).unwrap_or(TypeId::VOID);
            let requirement = self
                .placement(&attachment.kind, instruction, result)
                .and_then(|()| match self.node(attachment.node) {
                    Some(node) => self.contents(attachment, node, instruction, result),
                    None => Ok(()),
                });
            self.report(attachment, requirement);
        }
    }

    pub(super) fn global_attachments(&mut self, global: &Global) {
        let attachments = &global.symbol.attachments;
        let (mut has_profile, mut has_type_hash) = (false, false);
        let once =
            |seen: &mut bool| needs(!std::mem::replace(seen, true), "can be given only once");
        for attachment in attachments {
            let Some(node) = self.node(attachment.node) else {
                continue;
            };
            let requirement = match (attachment.kind.as_slice(), global.function()) {
                (b"associated", _) => {
                    let is_other = |target: &Operand| {
                        self.types.shape(target.ty).may_be_pointer()
                            && self
                                .global(target)
                                .is_none_or(|target| !std::ptr::eq(target, global))
                    };
                    needs(
                        matches!(node, [Metadata::Value(target)] if is_other(target)),
                        "takes one pointer to another global",
                    )
                }
                (b"absolute_symbol", _) => needs(
                    !node.is_empty() && node.len() % 2 == 0,
                    "takes pairs of integers",
                ),
                (b"prof", Some(Function { defined: false, .. })) => {
                    Err("does not apply to a declaration")
                }
                (b"prof", Some(_)) => once(&mut has_profile).and(self.entry_count(node)),
                (b"kcfi_type", Some(_)) => {
                    let is_hash = matches!(node, [Metadata::Value(hash)] if hash.ty == TypeId::I32);
                    once(&mut has_type_hash).and(needs(is_hash, "takes one `i32`"))
                }
                _ => Ok(()),
            };
            self.report(attachment, requirement);
        }
    }

    fn report(&mut self, attachment: &Attachment, requirement: Requirement) {
        if let Err(problem) = requirement {
            let node = self.tables.nodes[attachment.node].span;
            self.error(
                attachment.span,
                format!("`!{}` {problem}", attachment.kind.escape_ascii()),
            )
            .note(node, "its node is");
        }
    }

    fn placement(&self, kind: &[u8], instruction: &Instruction, result: TypeId) -> Requirement {
        use Opcode::*;
        let opcode = instruction.opcode;
        let is_pointer = |ty| self.types.shape(ty).may_be_pointer();
        let (fits, problem) = match kind {
            b"tbaa" => (
                matches!(opcode, Load | Store | Call | VaArg | AtomicRmw | CmpXchg),
                "applies only to what accesses memory",
            ),
            b"range" => (
                matches!(opcode, Load | Call | Invoke),
                "applies only to `load`, `call` and `invoke`",
            ),
            b"nonnull" | b"align" => (
                opcode == Load && is_pointer(result),
                "applies only to a `load` of a pointer; calls take an attribute",
            ),
            b"dereferenceable" | b"dereferenceable_or_null" => (
                matches!(opcode, Load | IntToPtr) && is_pointer(result),
                "applies only to a `load` of a pointer and to `inttoptr`; calls take an attribute",
            ),
            b"invariant.group" => (
                matches!(opcode, Load | Store),
                "applies only to `load` and `store`",
            ),
            b"fpmath" => (
                self.types.lane(result).may_be_float(),
                "needs a floating-point result",
            ),
            b"memprof" | b"callsite" | b"callee_type" | b"alloc_token" => {
                (opcode.form() == Form::Call, "applies only to calls")
            }
            b"noalias.addrspace" | b"mmra" => (
                matches!(
                    opcode,
                    Load | Store | AtomicRmw | CmpXchg | Fence | Call | Invoke
                ),
                "applies only to what accesses memory",
            ),
            b"captures" => (
                opcode == Store && is_pointer(instruction.operands[0].ty),
                "applies only to a `store` of a pointer",
            ),
            b"nofree" => (opcode == IntToPtr, "applies only to `inttoptr`"),
            _ => return Ok(()),
        };
        needs(fits, problem)
    }

    fn contents(
        &mut self,
        attachment: &Attachment,
        node: &[Metadata],
        instruction: &Instruction,
        result: TypeId,
    ) -> Requirement {
        let size = || match node {
            [Metadata::Value(size)] if self.types[size.ty] == Type::Int(64) => {
                self.integer(&node[0])
            }
            _ => None,
        };
        match attachment.kind.as_slice() {
            b"range" => self.ranges(node, result),
            b"nonnull" | b"nofree" => needs(node.is_empty(), "takes the empty node, `!{}`"),
            b"align" => needs(
                size().is_some_and(|align| align.is_power_of_two() && align <= 1 << 32),
                "takes one `i64`, a power of two",
            ),
            b"dereferenceable" | b"dereferenceable_or_null" => {
                needs(size().is_some(), "takes one `i64`")
            }
            b"fpmath" => needs(
                matches!(node, [Metadata::Value(value)] if self.is_accuracy(value)),
                "takes one positive `float`",
            ),
            b"memprof" | b"callsite" => needs(!node.is_empty(), "takes at least one operand"),
            b"annotation" => {
                let is_text =
                    |operand: &Metadata| matches!(operand, Metadata::String(_) | Metadata::Node(_));
                needs(
                    !node.is_empty() && node.iter().all(is_text),
                    "takes strings, or lists of them",
                )
            }
            b"captures" => {
                let is_known = |part: &Metadata| matches!(part, Metadata::String(part) if CAPTURED_PARTS[1..].iter().any(|known| known.as_bytes() == part));
                needs(
                    !node.is_empty() && node.iter().all(is_known),
                    "takes strings such as `!\"address\"`",
                )
            }
            b"noalias.addrspace" => self.ranges(node, TypeId::I32),
            b"prof" => self.profile(node, instruction),
            b"tbaa" => self.access_tag(node),
            b"alias.scope" | b"noalias" if self.checked_lists.insert((attachment.node, true)) => {
                self.scopes(node)
            }
            b"llvm.access.group" if self.checked_lists.insert((attachment.node, false)) => {
                self.access_groups(node)
            }
            _ => Ok(()),
        }
    }

    fn is_accuracy(&self, operand: &Operand) -> bool {
        let Value::Float(Float { kind, bits }) = operand.value else {
            return false;
        };
        let is_positive = bits != 0 && bits >> (kind.bits() - 1) == 0;
        is_positive && self.types[operand.ty] == Type::Float(FloatKind::Float)
    }

    /// Whether an operand is a node that passes a test.
    pub(super) fn is_node(
        &self,
        operand: &Metadata,
        test: impl Fn(NodeId, &[Metadata]) -> bool,
    ) -> bool {
        matches!(*operand, Metadata::Node(id) if self.node(id).is_none_or(|node| test(id, node)))
    }

    /// The value of an operand that is an integer. A spliced one counts as 1, which every rule accepts.
    pub(super) fn integer(&self, operand: &Metadata) -> Option<u64> {
        let Metadata::Value(operand) = operand else {
            return None;
        };
        match self.constness(operand) {
            Constness::Int(value) if self.types.shape(operand.ty).may_be_int() => Some(value),
            Constness::Unknown => Some(1),
            _ => None,
        }
    }
}
