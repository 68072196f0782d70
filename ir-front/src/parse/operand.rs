//! Operands: a type, and then a value.

use ir_model::{Operand, Role, Type, TypeId, Value};

use super::{Grammar, Parsed, Parser};
use crate::lex::Kind;
use crate::source::Span;

/// Which values may stand in a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Allowed {
    Constants,
    Locals,
}

/// An operand that failed to parse.
pub(super) fn lost_operand(span: Span) -> Operand {
    Operand::new(TypeId::UNKNOWN, Value::Error, span)
}

impl Parser<'_> {
    /// `i32 %x`
    pub(super) fn operand(&mut self) -> Parsed<Operand> {
        let (ty, type_span) = self.operand_type()?;
        self.value_of(ty, type_span, Allowed::Locals)
    }

    /// `i32 1`
    pub(super) fn constant(&mut self) -> Parsed<Operand> {
        let (ty, type_span) = self.operand_type()?;
        self.value_of(ty, type_span, Allowed::Constants)
    }

    /// `label %x`
    pub(super) fn label(&mut self) -> Parsed<Operand> {
        let span = self.token.span;
        if !self.eat_word("label") {
            if !self.at_bare_value() {
                return self.expected("`label`");
            }
            let (name, is_number) = (self.quote(span), self.at(Kind::Int));
            let sigil = if is_number { "%" } else { "" };
            let message = format!("expected `label` before the block; write `label {sigil}{name}`");
            if is_number {
                return self.fail(span, message);
            }
            self.error(span, message);
        }
        self.value_of(TypeId::LABEL, span, Allowed::Locals)
    }

    /// Reads the type that comes before a value.
    pub(super) fn operand_type(&mut self) -> Parsed<(TypeId, Span)> {
        if !self.at_bare_value() {
            return self.located_type();
        }
        let token = self.token;
        let known = match token.kind {
            Kind::Local => self
                .scope
                .known_type(&self.spelled_name(token), &self.module.tables.types),
            Kind::Global => Some(TypeId::PTR),
            Kind::Splice => Some(TypeId::INFER),
            _ => None,
        };
        let value = self.quote(token.span);
        let advice = match (known, token.kind, self.word) {
            (Some(ty), ..) => format!("; write `{} {value}`", self.spell(ty)),
            (_, _, "true" | "false") => format!("; write `i1 {value}`"),
            (_, _, "null") => "; write `ptr null`".to_owned(),
            (_, Kind::Int, _) => format!(", as in `i32 {value}`"),
            (_, Kind::Float, _) => format!(", as in `double {value}`"),
            _ => String::new(),
        };
        self.error(
            token.span,
            format!("expected a type before `{value}`{advice}"),
        );
        Ok((TypeId::UNKNOWN, token.span))
    }

    /// Whether a value stands here with no type before it. A `%name` or a splice could be a type
    /// itself, so for those it depends on whether a value follows.
    pub(super) fn at_bare_value(&mut self) -> bool {
        match self.token.kind {
            // In `5 x i8]` and `32 %x`, the number is part of a mistyped type.
            Kind::Int => {
                let next = self.peek(1);
                let goes_on = matches!(
                    next.kind,
                    Kind::Star | Kind::Int | Kind::Local | Kind::Global
                );
                self.peek_word(1) != "x" && (!goes_on || next.starts_line)
            }
            Kind::Float => true,
            Kind::Global => !self.at_assignment(),
            Kind::Word => matches!(
                self.word,
                "true" | "false" | "null" | "undef" | "poison" | "zeroinitializer"
            ),
            Kind::Local | Kind::Splice if !self.at_assignment() => {
                self.bump();
                let closes = matches!(
                    self.token.kind,
                    Kind::Comma
                        | Kind::CloseParen
                        | Kind::CloseSquare
                        | Kind::CloseBrace
                        | Kind::RepeatClose
                );
                let alone = closes || self.word == "to" || self.at_boundary();
                self.seek(self.at - 1);
                alone
            }
            _ => false,
        }
    }

    /// Whether the current token is a value of this function, and no type has its name.
    pub(super) fn at_local_value(&mut self) -> bool {
        // A fragment's types are in the user's module, where they cannot be seen.
        let can_tell =
            self.at(Kind::Local) && self.grammar == Grammar::Module && !self.at_assignment();
        can_tell
            && self.scope.knows(&self.spelled_name(self.token))
            && !self.names_a_type(self.token)
    }

    /// Reads a value whose type was written earlier in the instruction.
    pub(super) fn untyped(&mut self, ty: TypeId, type_span: Span) -> Parsed<Operand> {
        let sequence = matches!(self.token.kind, Kind::OpenAngle | Kind::OpenSquare)
            && self.peek_word(2) == "x";
        if sequence || self.at_type_word() {
            let (_, span) = self.located_type()?;
            let message = match ty {
                TypeId::LABEL => "a `phi` names its blocks without `label`; remove it".to_owned(),
                _ => format!(
                    "the type is written only once, before the first value; remove this `{}`",
                    self.quote(span)
                ),
            };
            self.error(span, message);
        }
        self.value_of(ty, type_span, Allowed::Locals)
    }

    /// Reads a value whose type is not written.
    pub(super) fn implied(&mut self, ty: TypeId, allow: Allowed) -> Parsed<Operand> {
        let operand = self.value_of(ty, self.token.span, allow)?;
        Ok(Operand::new(ty, operand.value, operand.span))
    }

    /// Reads a value of this type.
    pub(super) fn value_of(
        &mut self,
        ty: TypeId,
        type_span: Span,
        allow: Allowed,
    ) -> Parsed<Operand> {
        let first = self.token.span;
        let value = match self.token.kind {
            _ if matches!(self.module.tables.types[ty], Type::Metadata) => {
                self.metadata_argument(allow)?
            }
            Kind::Local | Kind::Global if self.at_next_assignment() => {
                return self.expected("a value");
            }
            Kind::Local => self.local(allow),
            Kind::Global | Kind::At if self.at_global() => Value::Global(self.global()?),
            Kind::Splice if ty == TypeId::LABEL => Value::Splice(self.splice(Role::Label)),
            Kind::Splice => {
                let id = self.splice(Role::Operand);
                self.module.splices[id].ty = ty;
                Value::Splice(id)
            }
            Kind::Word | Kind::Int
                if ty == TypeId::LABEL && !self.at_boundary() && !self.at_type_word() =>
            {
                self.label_without_sigil()
            }
            _ => self.literal(ty, allow)?,
        };
        Ok(Operand {
            ty,
            value,
            span: self.since(first),
            type_span,
        })
    }

    fn label_without_sigil(&mut self) -> Value {
        let span = self.bump().span;
        let message = format!(
            "a block's name starts with `%`; write `%{}`",
            self.quote(span)
        );
        self.error(span, message);
        Value::Error
    }

    fn local(&mut self, allow: Allowed) -> Value {
        let token = self.bump();
        if allow == Allowed::Locals {
            return Value::Local(self.mention_local(token));
        }
        let advice = match self.scope.body.blocks.is_empty() {
            true => "a global starts with `@`",
            false => {
                "compute the value with instructions, such as `insertvalue` or `insertelement`"
            }
        };
        self.error(
            token.span,
            format!(
                "a constant cannot hold the local `{}`; {advice}",
                self.quote(token.span)
            ),
        );
        Value::Error
    }
}
