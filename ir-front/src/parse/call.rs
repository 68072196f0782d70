//! `call`, `invoke` and `callbr`.

use ir_model::opcode::Opcode;
use ir_model::{Assembly, Bundle, Call, Detail, Flags, Instruction, Operand, Role, TypeId, Value};

use super::attribute::AttributePlace;
use super::constant::starts_constant;
use super::operand::Allowed;
use super::{Grammar, Parsed, Parser, Reported};
use crate::lex::Kind;

impl Parser<'_> {
    pub(super) fn call(&mut self, it: &mut Instruction) -> Parsed {
        let mut call = Box::new(Call {
            convention: self.convention()?,
            ..Call::default()
        });
        call.attributes.result = self.attributes(AttributePlace::Result)?;
        let address_space = self
            .address_space()?
            .unwrap_or(self.layout.program_address_space);
        if self.at_global() {
            self.report_missing_result_type();
            return Err(Reported);
        }
        self.named_type(it)?;
        let pointer = self.module.tables.types.pointer(address_space);
        it.operands.push(self.callee(pointer)?);
        self.arguments(it, &mut call)?;
        call.attributes.function = self.attributes(AttributePlace::Function)?;
        if self.at(Kind::OpenSquare) {
            self.bundles(it, &mut call)?;
        }
        let before = it.operands.len();
        self.continuations(it)?;
        call.labels = (it.operands.len() - before) as u32;
        it.head.detail = Detail::Call(call);
        Ok(())
    }

    fn callee(&mut self, ty: TypeId) -> Parsed<Operand> {
        let first = self.token.span;
        let value = match self.token.kind {
            Kind::Splice => Value::Splice(self.splice(Role::Callee)),
            Kind::Word if self.word == "asm" => Value::Assembly(Box::new(self.assembly()?)),
            Kind::Word
                if self.peek(1).kind == Kind::OpenParen
                    && !self.opcode_at(0)
                    && !starts_constant(self.word) =>
            {
                return self.fail(
                    first,
                    format!("a function's name starts with `@`; write `@{}`", self.word),
                );
            }
            _ => return self.implied(ty, Allowed::Locals),
        };
        Ok(Operand::new(ty, value, self.since(first)))
    }

    fn assembly(&mut self) -> Parsed<Assembly> {
        self.bump();
        let [side_effects, align_stack, intel, unwinds] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.string()?;
        self.comma()?;
        Ok(Assembly {
            text,
            constraints: self.string()?,
            side_effects,
            align_stack,
            intel,
            unwinds,
        })
    }

    fn arguments(&mut self, it: &mut Instruction, call: &mut Call) -> Parsed {
        let forwards = it.head.flags.contains(Flags::MUSTTAIL) && self.scope.variadic;
        let mut argument = |parser: &mut Self, operands: &mut Vec<Operand>| {
            let (ty, span) = parser.operand_type()?;
            let attributes = parser.attributes(AttributePlace::Parameter)?;
            call.attributes.params.push(attributes);
            operands.push(parser.value_of(ty, span, Allowed::Locals)?);
            Ok(())
        };
        let mut dots = None;
        self.open_after_name()?;
        self.list(Kind::CloseParen, &mut |parser| match parser.ellipsis()? {
            true => {
                dots = Some(parser.previous);
                Ok(())
            }
            false => parser.repeatable(&mut it.operands, &mut argument),
        })?;
        let in_function = matches!(self.grammar, Grammar::Module | Grammar::Function);
        match dots {
            Some(span) if in_function && !forwards => self.fail(
                span,
                "only a `musttail call` in a variadic function passes `...` on",
            ),
            None if forwards => self.fail(
                self.previous,
                "a `musttail call` in a variadic function ends its arguments with `...`",
            ),
            _ => Ok(()),
        }
    }

    /// `[ "tag"(i32 1), … ]`
    fn bundles(&mut self, it: &mut Instruction, call: &mut Call) -> Parsed {
        let open = self.bump().span;
        self.list(Kind::CloseSquare, &mut |parser| {
            let tag = parser.located_string()?;
            let before = it.operands.len();
            parser.expect(Kind::OpenParen)?;
            parser.list(Kind::CloseParen, &mut |parser| {
                parser.operand().map(|input| it.operands.push(input))
            })?;
            let inputs = (it.operands.len() - before) as u32;
            call.bundles.push(Bundle {
                tag: tag.bytes,
                inputs,
                span: tag.span,
            });
            Ok(())
        })?;
        match call.bundles.is_empty() {
            true => self.fail(
                self.since(open),
                "a list of operand bundles cannot be empty; remove it",
            ),
            false => Ok(()),
        }
    }

    /// The labels of an `invoke` or a `callbr`.
    fn continuations(&mut self, it: &mut Instruction) -> Parsed {
        if it.opcode == Opcode::Call {
            return Ok(());
        }
        self.expect_word("to")?;
        it.operands.push(self.label()?);
        if it.opcode == Opcode::Invoke {
            self.expect_word("unwind")?;
            return self.label().map(|label| it.operands.push(label));
        }
        self.expect(Kind::OpenSquare)?;
        self.list(Kind::CloseSquare, &mut |parser| {
            parser.label().map(|label| it.operands.push(label))
        })
    }
}
