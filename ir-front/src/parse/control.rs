//! Instructions that move control or join it: terminators, `phi`, `landingpad` and `yield`.

use ir_model::{Flags, Instruction, Operand, Type, TypeId};

use super::operand::Allowed;
use super::{Grammar, Parsed, Parser};
use crate::lex::Kind;

impl Parser<'_> {
    pub(super) fn ret(&mut self, it: &mut Instruction) -> Parsed {
        if self.at_boundary() {
            return self.expected("a type and a value, or `void`,");
        }
        let (ty, span) = self.operand_type()?;
        match ty {
            TypeId::VOID => it.head.type_span = span,
            _ => it.operands.push(self.value_of(ty, span, Allowed::Locals)?),
        }
        Ok(())
    }

    pub(super) fn branch(&mut self, it: &mut Instruction) -> Parsed {
        let alone = self.at_bare_value() && self.peek(1).kind != Kind::Comma;
        if self.word == "label" || alone {
            it.operands.push(self.label()?);
            return Ok(());
        }
        let first = self.operand()?;
        // If its type failed to parse, assume that a lone operand is a label.
        if first.ty == TypeId::UNKNOWN && !self.list_continues() {
            it.operands.push(Operand {
                ty: TypeId::LABEL,
                ..first
            });
            return Ok(());
        }
        it.operands.push(first);
        for missing in [
            "`,` and two labels",
            "`,` and the label for a false condition",
        ] {
            if !self.eat(Kind::Comma) {
                return self.expected(if self.word == "label" { "`,`" } else { missing });
            }
            it.operands.push(self.label()?);
        }
        Ok(())
    }

    pub(super) fn switch(&mut self, it: &mut Instruction) -> Parsed {
        it.operands.push(self.operand()?);
        self.comma()?;
        it.operands.push(self.label()?);
        self.expect(Kind::OpenSquare)?;
        while !self.eat(Kind::CloseSquare) {
            if self.at_boundary() {
                return self.expected("a case or `]`");
            }
            self.repeatable(&mut it.operands, &mut Self::case)?;
            if self.eat(Kind::Comma) {
                self.error(
                    self.previous,
                    "the cases of a `switch` have no commas between them; remove this one",
                );
            }
        }
        Ok(())
    }

    fn case(&mut self, operands: &mut Vec<Operand>) -> Parsed {
        operands.push(self.constant()?);
        self.comma()?;
        operands.push(self.label()?);
        Ok(())
    }

    pub(super) fn indirect_branch(&mut self, it: &mut Instruction) -> Parsed {
        it.operands.push(self.operand()?);
        self.comma()?;
        self.expect(Kind::OpenSquare)?;
        self.operand_list(&mut it.operands, Kind::CloseSquare, Self::label)
    }

    pub(super) fn phi(&mut self, it: &mut Instruction) -> Parsed {
        if self.at(Kind::OpenSquare) && self.peek(2).kind == Kind::Comma {
            return self.fail(
                it.span,
                "expected the type of the result after `phi`, as in `phi i32 [ … ]`",
            );
        }
        self.named_type(it)?;
        let (ty, type_span) = (it.head.ty, it.head.type_span);
        let mut edge = |parser: &mut Self, operands: &mut Vec<Operand>| {
            parser.expect(Kind::OpenSquare)?;
            let is_name = parser.at(Kind::Local);
            operands.push(parser.untyped(ty, type_span)?);
            parser.comma()?;
            if is_name
                && !parser.at(Kind::Local)
                && !parser.at(Kind::Splice)
                && parser.at_bare_value()
            {
                return parser.expected("a block, which follows the value as in `[0, %entry]`");
            }
            let label = parser.untyped(TypeId::LABEL, type_span)?;
            operands.push(Operand {
                type_span: label.span,
                ..label
            });
            parser.expect(Kind::CloseSquare).map(drop)
        };
        let mut more = self.at(Kind::OpenSquare) || self.at(Kind::RepeatOpen);
        while more {
            self.repeatable(&mut it.operands, &mut edge)?;
            more = self.list_continues() || self.at(Kind::OpenSquare);
            if more && !self.eat(Kind::Comma) && !self.beside_repetition() {
                self.error(self.token.span, "expected `,` between the edges of a `phi`");
            }
        }
        Ok(())
    }

    pub(super) fn landing_pad(&mut self, it: &mut Instruction) -> Parsed {
        self.named_type(it)?;
        if self.eat_word("cleanup") {
            it.head.flags |= Flags::CLEANUP;
        }
        while let word @ ("catch" | "filter") = self.word {
            self.bump();
            let clause = self.constant()?;
            match (word, &self.module.tables.types[clause.ty]) {
                ("catch", Type::Array { .. }) => {
                    return self.fail(
                        clause.type_span,
                        "`catch` takes one type's descriptor; an array is for `filter`",
                    );
                }
                ("catch", _) | (_, Type::Array { .. } | Type::Unknown) => it.operands.push(clause),
                _ => {
                    return self.fail(
                        clause.type_span,
                        "`filter` takes an array, such as `[1 x ptr] [ptr @type]`",
                    );
                }
            }
        }
        Ok(())
    }

    /// `yield %a, %b` or `yield? %a`
    pub(super) fn yielded(&mut self, it: &mut Instruction) -> Parsed {
        if self.grammar != Grammar::Blocks {
            return self.fail(
                it.span,
                "`yield` belongs at the end of a fragment in braces, `ir!(builder => { … })`",
            );
        }
        if self.eat(Kind::Question) {
            it.head.flags |= Flags::OPTIONAL;
        }
        let mut more = !self.entity_at(0);
        while more {
            let is_name = matches!(self.token.kind, Kind::Local | Kind::Splice | Kind::Global);
            it.operands.push(match is_name && self.at_bare_value() {
                true => self.implied(TypeId::INFER, Allowed::Locals)?,
                false => self.operand()?,
            });
            more = self.eat(Kind::Comma);
        }
        match self.entity_at(0) {
            true => Ok(()),
            false if self.at_boundary() => self.fail(
                it.span,
                "`yield` must be the last instruction of its fragment",
            ),
            false => self.expected("`,` or the end of the fragment"),
        }
    }
}
