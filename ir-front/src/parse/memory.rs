//! Instructions that make, address and access memory.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::{Access, Count, Detail, Instruction, Ordering, TypeId};

use super::{Parsed, Parser};
use crate::lex::Kind;
use crate::source::Span;

const MAX_ALIGNMENT: u64 = 1 << 32;

impl Parser<'_> {
    pub(super) fn alloca(&mut self, it: &mut Instruction) -> Parsed {
        self.named_type(it)?;
        if self.list_continues() && !matches!(self.peek_word(1), "align" | "addrspace") {
            self.comma()?;
            if self.nearest(["align"]).is_some() {
                return self.expected_one_of("`align` or a count", &["align"]);
            }
            it.operands.push(self.operand()?);
        }
        let align = self.alignment_of(it)?;
        if self.peek_word(1) == "addrspace" {
            self.eat(Kind::Comma);
        }
        let address_space = self.address_space()?.unwrap_or(0);
        it.head.detail = Detail::Alloca {
            align,
            address_space,
        };
        Ok(())
    }

    /// `load`, `store`, `cmpxchg`, `atomicrmw` or `fence`.
    pub(super) fn access(&mut self, it: &mut Instruction) -> Parsed {
        let opcode = it.opcode;
        let plain = matches!(opcode, Opcode::Load | Opcode::Store);
        let atomic = !plain || self.eat_word("atomic");
        let mut access = Box::<Access>::default();
        it.head.flags = self.flags(opcode);
        if opcode == Opcode::AtomicRmw {
            access.update = Some(self.keyword("an operation")?);
        }
        match opcode {
            Opcode::Fence => {}
            Opcode::Load => {
                (it.head.ty, it.head.type_span) = self.pointee(opcode)?;
                it.operands.push(self.operand()?);
            }
            _ => self.fixed_operands(opcode, &mut it.operands, Self::operand)?,
        }
        if atomic {
            self.orderings(opcode, &mut access)?;
        } else if self.eat_keyword::<Ordering>().is_some() {
            return self.fail(
                self.previous,
                format!(
                    "only an atomic access has an ordering; write `{} atomic`",
                    opcode.keyword()
                ),
            );
        }
        if opcode != Opcode::Fence {
            access.align = self.alignment_of(it)?;
            access.field = self.rust_memory(it);
        }
        if plain && atomic && access.align.is_none() {
            return self.fail(
                it.span,
                format!(
                    "an atomic `{}` must state its alignment, as in `, align 4`",
                    opcode.keyword()
                ),
            );
        }
        it.head.detail = Detail::Access(access);
        Ok(())
    }

    fn orderings(&mut self, opcode: Opcode, access: &mut Access) -> Parsed {
        if self.eat_word("syncscope") {
            access.scope = Some(self.parenthesised(Self::string)?);
        }
        access.ordering = Some(self.keyword("an ordering")?);
        if opcode == Opcode::CmpXchg {
            access.failure = Some(self.keyword("a second ordering, for failure")?);
        }
        Ok(())
    }

    /// Reads the type that `load` or `getelementptr` starts with, and its comma. Before LLVM 3.7 there was none.
    pub(super) fn pointee(&mut self, opcode: Opcode) -> Parsed<(TypeId, Span)> {
        let (word, mut span) = (opcode.keyword(), self.token.span);
        let pointee = if self.at_local_value() {
            None
        } else {
            let ty;
            (ty, span) = self.located_type()?;
            if self.eat(Kind::Comma) {
                return Ok((ty, span));
            }
            if !matches!(self.token.kind, Kind::Local | Kind::Global) || self.at_assignment() {
                return self.expected("`,`");
            }
            Some(self.quote(span)).filter(|written| written != "ptr")
        };
        let pointer = self.quote(self.token.span);
        let example = match pointee {
            Some(ty) => format!(
                "so write `{word} {}, ptr {pointer}`",
                ty.strip_suffix('*').unwrap_or(&ty)
            ),
            None => format!("as in `{word} i32, ptr {pointer}`"),
        };
        let verb = if opcode == Opcode::Load {
            "loads"
        } else {
            "indexes"
        };
        self.fail(
            span,
            format!("`{word}` takes the type that it {verb} and then a pointer, {example}"),
        )
    }

    /// Reads `, align 4`, if it is there.
    pub(super) fn trailing_alignment(&mut self) -> Parsed<Option<Count>> {
        if self.word == "align" {
            self.error(self.token.span, "expected `,` before `align`");
        } else if !(self.peek_word(1) == "align" && self.eat(Kind::Comma)) {
            return Ok(None);
        }
        self.bump();
        match self.at(Kind::Splice) {
            true => self.count("an alignment", MAX_ALIGNMENT).map(Some),
            false => self.alignment().map(|align| Some(Count::Known(align))),
        }
    }

    /// Reads the number after `align`. One that is no power of two is reported and rounded.
    pub(super) fn alignment(&mut self) -> Parsed<u64> {
        if self.at(Kind::Splice) {
            return self.fail(
                self.token.span,
                "only the alignment of an instruction can be spliced",
            );
        }
        let align = self.unsigned("an alignment", MAX_ALIGNMENT)?;
        let rounded = align.next_power_of_two();
        if align != rounded {
            self.error(
                self.previous,
                format!("an alignment is a power of two, such as {rounded}, not {align}"),
            );
        }
        Ok(rounded)
    }
}
