//! Debug info, which is skipped as it is read. References to it are removed at the end. Only records
//! whose nodes are spliced are kept.

use ir_model::hash::Set;
use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::{Attachment, Detail, Instruction, Metadata, NodeId, Role, SpliceId};

use super::attribute::AttributePlace;
use super::{Parsed, Parser};
use crate::lex::Kind;

#[derive(Default)]
pub(super) struct DebugInfo {
    /// Whether the text has any debug info.
    seen: bool,
    /// The ids that stand for nodes of debug info. They stay empty.
    pub nodes: Set<NodeId>,
    /// The id shared by all debug nodes that nothing else refers to.
    placeholder: Option<NodeId>,
}

impl Parser<'_> {
    /// Whether a node such as `!DILocation(…)` starts here.
    pub(super) fn at_debug_node(&self) -> bool {
        let text = self.slice(self.token.span);
        (text.starts_with(b"!DI") || text == b"!GenericDINode")
            && self.peek(1).kind == Kind::OpenParen
    }

    pub(super) fn skip_debug_node(&mut self) -> Parsed {
        self.debug.seen = true;
        self.bump();
        self.skip_parentheses()
    }

    pub(super) fn debug_placeholder(&mut self) -> NodeId {
        let id = self
            .debug
            .placeholder
            .unwrap_or_else(|| self.empty_node(self.previous));
        self.debug.placeholder = Some(id);
        self.debug.nodes.insert(id);
        id
    }

    /// Skips `!dbg !7`, if it is there. The node need not be defined, as listings often leave those out.
    pub(super) fn skip_debug_attachment(&mut self) -> Parsed<bool> {
        if !matches!(
            self.slice(self.token.span),
            b"!dbg" | b"!DIAssignID" | b"!heapallocsite"
        ) {
            return Ok(false);
        }
        self.debug.seen = true;
        self.bump();
        match self.token.kind {
            Kind::Node if !self.at_assignment() => drop(self.bump()),
            _ => drop(self.node()?),
        }
        Ok(true)
    }

    /// Whether the record that starts here has a spliced node.
    fn at_spliced_record(&self) -> bool {
        let mut depth = 0;
        let mut inside = self.tokens[self.at + 1..].windows(2).take_while(|pair| {
            depth += i32::from(pair[0].kind == Kind::OpenParen)
                - i32::from(pair[0].kind == Kind::CloseParen);
            depth > 0
        });
        inside.any(|pair| (pair[0].kind, pair[1].kind) == (Kind::Comma, Kind::Splice))
    }

    pub(super) fn debug_opcode(&mut self) -> Parsed<Instruction> {
        let span = self.bump().span;
        match Opcode::from_keyword(self.slice(span)) {
            Some(opcode) => Ok(Instruction::new(opcode, Vec::new(), span)),
            None => self.fail(span, "only `#dbg_declare` and `#dbg_value` take splices"),
        }
    }

    /// `(ptr %slot, #variable, #expression, #location)`
    pub(super) fn debug_record(&mut self, it: &mut Instruction) -> Parsed {
        self.parenthesised(|parser| {
            it.operands.push(parser.operand()?);
            it.head.detail = Detail::Splice(SpliceId(parser.peek(1).index));
            for (role, what) in [
                (Role::DebugVariable, "a spliced `DILocalVariable`"),
                (Role::DebugExpression, "a spliced `DIExpression`"),
                (Role::DebugLocation, "a spliced `DILocation`"),
            ] {
                parser.comma()?;
                if !parser.at(Kind::Splice) {
                    return parser.expected(what);
                }
                parser.splice(role);
            }
            Ok(())
        })
    }

    /// Skips a `#dbg_value(…)` record or a call to `@llvm.dbg.value`, if one is there.
    pub(super) fn skip_debug_statement(&mut self) -> Parsed<bool> {
        if self.at(Kind::Record) {
            return match self.at_spliced_record() {
                true => Ok(false),
                false => self.skip_debug_node().map(|()| true),
            };
        }
        let call = usize::from(self.word == "tail");
        if self.peek_word(call) != "call" || !self.skip_debug_intrinsic(call + 1)? {
            return Ok(false);
        }
        while self.at(Kind::Comma) && self.peek(1).kind == Kind::MetadataName {
            self.bump();
            self.attachment(&mut Vec::new())?;
        }
        Ok(true)
    }

    /// Skips through `void @llvm.dbg.value(…)` and its attributes, if that starts this far ahead.
    pub(super) fn skip_debug_intrinsic(&mut self, ahead: usize) -> Parsed<bool> {
        if self.peek_word(ahead) != "void"
            || !self
                .slice(self.peek(ahead + 1).span)
                .starts_with(b"@llvm.dbg.")
        {
            return Ok(false);
        }
        self.seek(self.at + ahead + 1);
        self.skip_debug_node()?;
        self.unnamed_address();
        self.attributes(AttributePlace::Function).map(|_| true)
    }

    /// Removes every reference to the debug info that was skipped.
    pub(super) fn drop_debug_info(&mut self) {
        if !self.debug.seen {
            return;
        }
        let mut dropped = std::mem::take(&mut self.debug.nodes);
        let tables = &mut self.module.tables;
        let mut emptied = Vec::new();
        for (index, node) in tables.nodes.values_mut().enumerate() {
            let (id, before) = (NodeId(index as u32), node.operands.len());
            node.operands.retain(
                |operand| !matches!(operand, Metadata::Node(other) if dropped.contains(other)),
            );
            // A loop's first operand is the node itself. If the rest were all debug locations, it is now
            // empty.
            let is_empty = node
                .operands
                .iter()
                .all(|operand| matches!(operand, Metadata::Node(other) if *other == id));
            let is_version = matches!(&node.operands[..], [_, Metadata::String(key), _] if key == b"Debug Info Version");
            if is_version || (is_empty && node.operands.len() < before) {
                emptied.push(id);
            }
        }
        dropped.extend(emptied);
        tables.named_metadata.retain_mut(|list| {
            let was_empty = list.nodes.is_empty();
            list.nodes.retain(|node| !dropped.contains(node));
            !list.name.starts_with(b"llvm.dbg.")
                && list.name != b"llvm.gcov"
                && (was_empty || !list.nodes.is_empty())
        });
        let keep = |attachment: &Attachment| !dropped.contains(&attachment.node);
        for global in tables.globals.values_mut() {
            global.symbol.attachments.retain(keep);
        }
        for body in &mut self.module.bodies {
            body.for_each_instruction(&mut |it| it.head.attachments.retain(keep));
        }
    }
}
