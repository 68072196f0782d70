//! Splices and repetitions.

use ir_model::{Count, Operand, Role, Splice, SpliceId, Table, TypeId, Value};

use super::{Grammar, Parsed, Parser};
use crate::lex::Kind;
use crate::source::{Opaque, Sources, Span};

const NESTED: &str = "repetitions do not nest; flatten the sequence in Rust";

/// An entry for every splice, including those in text that fails to parse.
pub(super) fn table(sources: &Sources) -> Table<SpliceId, Splice> {
    let mut table = Table::default();
    for (base, source) in sources.iter() {
        for (range, opaque) in &source.opaque {
            let role = match opaque {
                Opaque::Splice(_) => Role::Operand,
                Opaque::RustType(_) => Role::RustType,
                Opaque::Field(_) => Role::Field,
                _ => continue,
            };
            let span = Span {
                start: base + range.start as u32,
                end: base + range.end as u32,
            };
            table.push(Splice {
                role,
                repeated: false,
                ty: TypeId::UNKNOWN,
                indices: Vec::new(),
                span,
            });
        }
    }
    table
}

impl Parser<'_> {
    /// Reads the splice that is the current token.
    pub(super) fn splice(&mut self, role: Role) -> SpliceId {
        let token = self.bump();
        let id = SpliceId(token.index);
        let splice = &mut self.module.splices[id];
        if let Role::RustType | Role::Field = splice.role {
            self.place_rust_type(id, role);
            return id;
        }
        self.repetition = self.repetition.map(|_| true);
        (splice.role, splice.repeated) = (role, self.repetition.is_some());
        let what = match role {
            Role::Operand | Role::Count | Role::RustType | Role::Field => return id,
            Role::Type => "a type",
            Role::Label => "a label",
            Role::Callee => "a callee",
            Role::IntPredicate | Role::FloatPredicate => "a predicate",
            Role::Opcode => "an opcode",
            Role::Name => "a name",
            Role::Linkage => "a linkage",
            Role::Metadata | Role::DebugVariable | Role::DebugExpression | Role::DebugLocation => {
                "metadata"
            }
        };
        if self.grammar == Grammar::Module {
            let message = format!(
                "a module can splice only Rust data, as a constant or a length; {what} can be spliced in a fragment, `ir!(builder => …)`"
            );
            self.error(token.span, message);
        }
        id
    }

    /// Reports `what` if this is a module.
    pub(super) fn fragments_only(&mut self, span: Span, what: &str) -> Parsed {
        match self.grammar {
            Grammar::Module => self.fail(
                span,
                format!("{what} belongs in a fragment, `ir!(builder => …)`, not in a module"),
            ),
            _ => Ok(()),
        }
    }

    /// Reads a length, written or spliced.
    pub(super) fn count(&mut self, what: &str, max: u64) -> Parsed<Count> {
        match self.at(Kind::Splice) {
            true => Ok(Count::Splice(self.splice(Role::Count))),
            false => self.unsigned(what, max).map(Count::Known),
        }
    }

    pub(super) fn beside_repetition(&self) -> bool {
        self.at(Kind::RepeatOpen) || self.follows(Kind::RepeatClose)
    }

    /// Reads `#( … ),*`, calling `member` for each thing between its commas.
    pub(super) fn repeated(&mut self, member: &mut dyn FnMut(&mut Self) -> Parsed) -> Parsed {
        let open = self.bump().span;
        if self.repetition.is_some() {
            return self.fail(open, NESTED);
        }
        self.repetition = Some(false);
        self.eat(Kind::Comma);
        let members = self.list(
            Kind::RepeatClose,
            &mut |parser| match parser.at(Kind::RepeatOpen) {
                true => parser.fail(parser.token.span, NESTED),
                false => member(parser),
            },
        );
        let spliced = self.repetition.take();
        members?;
        match spliced {
            Some(true) => Ok(()),
            _ => self.fail(
                self.since(open),
                "this repetition has no splice to say how often it repeats",
            ),
        }
    }

    /// Reads one item of a list of operands, or a repetition of such items.
    pub(super) fn repeatable(
        &mut self,
        operands: &mut Vec<Operand>,
        item: &mut dyn FnMut(&mut Self, &mut Vec<Operand>) -> Parsed,
    ) -> Parsed {
        if !self.at(Kind::RepeatOpen) {
            return item(self, operands);
        }
        let open = self.token.span;
        let mut members = Vec::new();
        self.repeated(&mut |parser| item(parser, &mut members))?;
        let span = self.since(open);
        operands.push(Operand::new(TypeId::UNKNOWN, Value::Repeat(members), span));
        Ok(())
    }

    /// Reads a list of operands that `item` reads one at a time, and then `close`.
    pub(super) fn operand_list(
        &mut self,
        operands: &mut Vec<Operand>,
        close: Kind,
        item: fn(&mut Self) -> Parsed<Operand>,
    ) -> Parsed {
        self.list(close, &mut |parser| {
            parser.repeatable_operand(operands, item)
        })
    }

    pub(super) fn repeatable_operand(
        &mut self,
        operands: &mut Vec<Operand>,
        item: fn(&mut Self) -> Parsed<Operand>,
    ) -> Parsed {
        self.repeatable(operands, &mut |parser, operands| {
            item(parser).map(|operand| operands.push(operand))
        })
    }
}
