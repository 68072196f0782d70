//! Metadata: nodes, named lists and attachments.

use ir_model::{Attachment, Bytes, Metadata, NamedMetadata, Node, NodeId, Role, Value};

use super::names::NodeName;
use super::operand::Allowed;
use super::{Parsed, Parser};
use crate::lex::{Kind, literal};
use crate::source::Span;

impl Parser<'_> {
    /// `!0 = distinct !{ … }`
    pub(super) fn node_definition(&mut self) -> Parsed {
        let number = self.number(Kind::Node)?;
        let span = self.previous;
        let known = self.names.nodes.get(&number).copied();
        if let Some(first) = known.and_then(|name| name.definition) {
            self.duplicate(span, first, "");
        }
        if !self.eat(Kind::Equals) {
            self.report_expected("`=`");
        }
        self.skip_metadata_type();
        let distinct = self.eat_word("distinct");
        // Most nodes of debug info are mentioned only by others, and need no id of their own.
        let id = match known {
            Some(name) => name.id,
            None if self.at_debug_node() => self.debug_placeholder(),
            None => self.empty_node(span),
        };
        let definition = Some(span);
        self.names.nodes.insert(number, NodeName { id, definition });
        if self.at_debug_node() {
            self.debug.nodes.insert(id);
            return self.skip_debug_node();
        }
        // The node counts as lost until its operands have parsed.
        self.module.lost.insert(span);
        self.module.tables.nodes[id].span = span;
        let operands = self.node_operands()?;
        let node = &mut self.module.tables.nodes[id];
        (node.distinct, node.operands) = (distinct, operands);
        self.module.lost.remove(&span);
        Ok(())
    }

    /// `!name = !{ !0, !1 }`. As in LLVM, a second definition adds to the first.
    pub(super) fn named_metadata(&mut self) -> Parsed {
        let (name, span) = self.metadata_name();
        self.bump();
        self.expect(Kind::Bang)?;
        self.expect(Kind::OpenBrace)?;
        let mut nodes = Vec::new();
        self.list(Kind::CloseBrace, &mut |parser| {
            if !parser.at(Kind::Node) && !parser.at_debug_node() {
                return parser.expected("a numbered node, such as `!0`");
            }
            parser.node().map(|node| nodes.push(node))
        })?;
        let lists = &mut self.module.tables.named_metadata;
        let index = *self
            .names
            .named_metadata
            .entry(name)
            .or_insert_with_key(|name| {
                lists.push(NamedMetadata {
                    name: name.clone(),
                    nodes: Vec::new(),
                    span,
                });
                lists.len() - 1
            });
        lists[index].nodes.extend(nodes);
        Ok(())
    }

    /// Reads `!kind !0` into `attachments`, unless it is debug info.
    pub(super) fn attachment(&mut self, attachments: &mut Vec<Attachment>) -> Parsed {
        if self.peek(1).kind == Kind::Splice || !self.skip_debug_attachment()? {
            let (kind, span) = self.metadata_name();
            if self.names.attachment_kinds.insert(kind.clone()) {
                self.module.tables.attachment_kinds.push(kind.clone());
            }
            attachments.push(Attachment {
                kind,
                node: self.attached_node()?,
                span,
            });
        }
        Ok(())
    }

    fn attached_node(&mut self) -> Parsed<NodeId> {
        if !self.at(Kind::Splice) {
            return self.node();
        }
        let id = self.empty_node(self.token.span);
        self.module.tables.nodes[id].splice = Some(self.splice(Role::Metadata));
        Ok(id)
    }

    /// Reads the attachments of a function, which have no commas.
    pub(super) fn attachments(&mut self, attachments: &mut Vec<Attachment>) -> Parsed {
        while self.at(Kind::MetadataName) && !self.at_assignment() {
            self.attachment(attachments)?;
        }
        Ok(())
    }

    /// The value of an operand of type `metadata`.
    pub(super) fn metadata_argument(&mut self, allow: Allowed) -> Parsed<Value> {
        self.nested(|parser| parser.metadata(allow))
            .map(|metadata| Value::Metadata(Box::new(metadata)))
    }

    fn metadata_name(&mut self) -> (Bytes, Span) {
        let span = self.bump().span;
        (literal::unescape(&self.slice(span)[1..]), span)
    }

    fn metadata(&mut self, allow: Allowed) -> Parsed<Metadata> {
        self.skip_metadata_type();
        match self.token.kind {
            Kind::Bang if matches!(self.peek(1).kind, Kind::String | Kind::Broken) => {
                self.bump();
                self.string().map(Metadata::String)
            }
            Kind::Bang | Kind::Node | Kind::MetadataName => self.node().map(Metadata::Node),
            Kind::String => self.fail(
                self.token.span,
                "a metadata string starts with `!`, as in `!\"text\"`",
            ),
            _ if allow == Allowed::Locals => self.operand().map(Metadata::Value),
            _ => self.constant().map(Metadata::Value),
        }
    }

    /// Before LLVM 3.6, metadata was written with its type.
    fn skip_metadata_type(&mut self) {
        if self.eat_word("metadata") {
            self.error(
                self.previous,
                "metadata is written without a type here; remove `metadata`",
            );
        }
    }

    /// `!0` or `!{ … }`
    pub(super) fn node(&mut self) -> Parsed<NodeId> {
        let first = self.token.span;
        if self.at_debug_node() {
            self.skip_debug_node()?;
            return Ok(self.debug_placeholder());
        }
        if self.at(Kind::Node) && !self.at_next_assignment() {
            let number = self.number(Kind::Node)?;
            if let Some(name) = self.names.nodes.get(&number) {
                return Ok(name.id);
            }
            let id = self.empty_node(first);
            let definition = None;
            self.names.nodes.insert(number, NodeName { id, definition });
            return Ok(id);
        }
        let operands = self.node_operands()?;
        let span = self.since(first);
        Ok(self.module.tables.nodes.push(Node::new(operands, span)))
    }

    fn node_operands(&mut self) -> Parsed<Vec<Metadata>> {
        if !self.eat(Kind::Bang) {
            return self.expected("a metadata node, such as `!{ … }`");
        }
        let mut operands = Vec::new();
        self.nested(|parser| {
            parser.expect(Kind::OpenBrace)?;
            parser.list(Kind::CloseBrace, &mut |parser| {
                operands.push(match parser.eat_word("null") {
                    true => Metadata::Null,
                    false => parser.metadata(Allowed::Constants)?,
                });
                Ok(())
            })
        })?;
        Ok(operands)
    }

    pub(super) fn empty_node(&mut self, span: Span) -> NodeId {
        self.module.tables.nodes.push(Node::new(Vec::new(), span))
    }

    /// Reports undefined nodes. The resolver cannot, as the model does not keep their numbers.
    pub(super) fn report_undefined_nodes(&mut self) {
        for (number, name) in &self.names.nodes {
            if name.definition.is_none() {
                let span = self.module.tables.nodes[name.id].span;
                let message = format!(
                    "`!{number}` is not defined; add `!{number} = !{{ … }}`, or remove this use"
                );
                self.diagnostics.error(span, message);
                self.module.lost.insert(span);
            }
        }
    }
}
