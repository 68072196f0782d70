//! One instruction, by the form of its opcode.

use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};
use ir_model::{
    Detail, Flags, FloatPredicate, Instruction, Int, IntPredicate, Operand, Role, TypeId, Value,
};

use super::cursor::spellings;
use super::operand::Allowed;
use super::recover::is_funclet;
use super::{Parsed, Parser, Reported, advice};
use crate::lex::Kind;

impl Parser<'_> {
    /// Reads an opcode, with the `tail` before it.
    pub(super) fn opcode(&mut self) -> Parsed<Instruction> {
        if self.at(Kind::Splice) {
            let mut it = Instruction::new(Opcode::SplicedBinary, Vec::new(), self.token.span);
            it.head.detail = Detail::Splice(self.splice(Role::Opcode));
            return Ok(it);
        }
        if self.at(Kind::Record) {
            return self.debug_opcode();
        }
        let tail = match self.word {
            "tail" => Flags::TAIL,
            "musttail" => Flags::MUSTTAIL,
            "notail" => Flags::NOTAIL,
            _ => Flags::empty(),
        };
        if !tail.is_empty() {
            self.bump();
            if self.word != "call" {
                return self.expected("`call`");
            }
        }
        let Some(opcode) = self.eat_keyword() else {
            return self.unknown_opcode();
        };
        let mut it = Instruction::new(opcode, Vec::new(), self.previous);
        it.head.flags = tail;
        Ok(it)
    }

    fn unknown_opcode<T>(&mut self) -> Parsed<T> {
        let (word, span) = (self.word, self.token.span);
        if is_funclet(word) {
            self.refuse(span, "funclets, the exception handling of Windows (`catchswitch`, `catchpad`, `cleanuppad`)");
            self.scope.body.damaged = true;
            return Err(Reported);
        }
        let is_value = matches!(
            self.token.kind,
            Kind::Int | Kind::Float | Kind::Local | Kind::Global
        );
        if self.follows(Kind::Equals) && (is_value || self.at_type_word()) && !self.at_boundary() {
            return self.fail(
                span,
                format!("expected an opcode{}", self.missing_opcode_advice()),
            );
        }
        if word.is_empty() || self.at_type_word() || self.at_boundary() {
            return self.expected("an instruction");
        }
        let advice = match (
            advice::foreign_opcode(word),
            self.nearest(spellings::<Opcode>()),
        ) {
            (Some(advice), _) => format!("; {advice}"),
            (_, Some(near)) => format!("; did you mean `{near}`?"),
            _ if self.peek(1).starts_line => format!("; a label ends with a colon, `{word}:`"),
            _ => String::new(),
        };
        // The unknown word may have been a label, or the `landingpad` that an `invoke` needs.
        let is_alone = self.token.starts_line && self.peek(1).starts_line;
        self.scope.body.damaged |= is_alone || advice.contains("landingpad");
        self.fail(span, format!("unknown instruction `{word}`{advice}"))
    }

    /// Reads all that follows an opcode.
    pub(super) fn instruction(&mut self, it: &mut Instruction) -> Parsed {
        match it.opcode {
            Opcode::SplicedBinary => self.spliced_operation(it)?,
            Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::Fence => {
                self.access(it)?
            }
            Opcode::DbgDeclare | Opcode::DbgValue => return self.debug_record(it),
            Opcode::Unreachable => {}
            opcode => {
                it.head.flags |= self.flags(opcode);
                self.operands(it)?;
            }
        }
        while self.eat(Kind::Comma) {
            if !self.at(Kind::MetadataName) {
                return self.surplus(it.opcode);
            }
            self.attachment(&mut it.head.attachments)?;
        }
        Ok(())
    }

    fn surplus(&mut self, opcode: Opcode) -> Parsed {
        if self.at_boundary() {
            self.error(
                self.previous,
                "an instruction does not end with a comma; remove it",
            );
            return Ok(());
        }
        let (word, found) = (opcode.keyword(), self.quote(self.token.span));
        let advice = match self.nearest(["align"]) {
            Some(_) if self.word != "align" => "; did you mean `align`?",
            _ => "",
        };
        self.fail(
            self.token.span,
            format!(
                "this `{word}` is complete, so only metadata can follow, not `{found}`{advice}"
            ),
        )
    }

    fn operands(&mut self, it: &mut Instruction) -> Parsed {
        match (it.opcode.form(), it.opcode) {
            (Form::Binary, _) => self.pair(it),
            (Form::Compare, opcode) => {
                it.head.detail = self.predicate(opcode)?;
                self.pair(it)
            }
            (Form::Cast, _) => {
                it.operands.push(self.operand()?);
                self.destination(it)
            }
            (Form::Call, _) => self.call(it),
            (_, Opcode::Ret) => self.ret(it),
            (_, Opcode::Br) => self.branch(it),
            (_, Opcode::Switch) => self.switch(it),
            (_, Opcode::IndirectBr) => self.indirect_branch(it),
            (_, Opcode::Phi) => self.phi(it),
            (_, Opcode::LandingPad) => self.landing_pad(it),
            (_, Opcode::Rust) => self.hole(it),
            (_, Opcode::Yield) => self.yielded(it),
            (_, Opcode::Alloca) => self.alloca(it),
            (_, Opcode::GetElementPtr) => {
                (it.head.ty, it.head.type_span) = self.pointee(it.opcode)?;
                it.operands.push(self.operand()?);
                self.rest_of_list(&mut it.operands, |parser| parser.index(Self::operand))?;
                self.rust_indices(it.head.ty, &it.operands)
            }
            (_, Opcode::ExtractValue | Opcode::InsertValue) => {
                self.fixed_operands(it.opcode, &mut it.operands, Self::operand)?;
                if !self.list_continues() {
                    return self.expected("`,` and an index");
                }
                self.rest_of_list(&mut it.operands, Self::field_index)
            }
            (_, Opcode::VaArg) => {
                it.operands.push(self.operand()?);
                self.comma()?;
                self.named_type(it)
            }
            (_, opcode) => self.fixed_operands(opcode, &mut it.operands, Self::operand),
        }
    }

    /// Reads the operands that `opcode` always has, each with its type.
    pub(super) fn fixed_operands(
        &mut self,
        opcode: Opcode,
        operands: &mut Vec<Operand>,
        operand: fn(&mut Self) -> Parsed<Operand>,
    ) -> Parsed {
        let count = match opcode {
            Opcode::Select | Opcode::InsertElement | Opcode::ShuffleVector | Opcode::CmpXchg => 3,
            Opcode::ExtractValue => 1,
            _ if opcode.form() == Form::Unary => 1,
            _ => 2,
        };
        for index in 0..count {
            if index > 0 {
                self.comma()?;
            }
            operands.push(operand(self)?);
        }
        Ok(())
    }

    /// Whether a list without brackets has another item.
    pub(super) fn list_continues(&self) -> bool {
        self.at(Kind::RepeatOpen)
            || (self.at(Kind::Comma) && !matches!(self.peek(1).kind, Kind::MetadataName))
    }

    /// Reads the remaining items of a list without brackets.
    pub(super) fn rest_of_list(
        &mut self,
        operands: &mut Vec<Operand>,
        item: fn(&mut Self) -> Parsed<Operand>,
    ) -> Parsed {
        while self.list_continues() {
            self.eat(Kind::Comma);
            self.repeatable_operand(operands, item)?;
        }
        Ok(())
    }

    /// Reads the type that an instruction names apart from its operands.
    pub(super) fn named_type(&mut self, it: &mut Instruction) -> Parsed {
        (it.head.ty, it.head.type_span) = self.located_type()?;
        Ok(())
    }

    /// `i32 %a, %b`
    fn pair(&mut self, it: &mut Instruction) -> Parsed {
        let left = self.operand()?;
        self.second(it, left)
    }

    fn second(&mut self, it: &mut Instruction, left: Operand) -> Parsed {
        self.comma()?;
        let right = self.untyped(left.ty, left.type_span)?;
        it.operands = vec![left, right];
        Ok(())
    }

    /// `to i64`
    fn destination(&mut self, it: &mut Instruction) -> Parsed {
        if !self.eat_word("to") {
            return self.expected("`to` and a type");
        }
        self.named_type(it)
    }

    /// What follows a spliced opcode says whether it is a cast.
    fn spliced_operation(&mut self, it: &mut Instruction) -> Parsed {
        let flags = (0..)
            .take_while(|&ahead| super::flags::flag(self.peek_word(ahead)).is_some())
            .count();
        let start = self.at;
        self.seek(start + flags);
        let first = self.operand()?;
        let after = self.at;
        if self.word == "to" {
            it.opcode = Opcode::SplicedCast;
        }
        if flags > 0 {
            self.seek(start);
            it.head.flags = self.flags(it.opcode);
            self.seek(after);
        }
        if it.opcode == Opcode::SplicedBinary {
            return self.second(it, first);
        }
        it.operands.push(first);
        self.destination(it)
    }

    fn predicate(&mut self, opcode: Opcode) -> Parsed<Detail> {
        let (word, is_int) = (self.word, opcode == Opcode::ICmp);
        if self.at(Kind::Splice) {
            let role = match is_int {
                true => Role::IntPredicate,
                false => Role::FloatPredicate,
            };
            return Ok(Detail::Splice(self.splice(role)));
        }
        let advice = match (is_int, word) {
            (true, "gt" | "ge" | "lt" | "le") => {
                format!("write `s{word}` for signed integers or `u{word}` for unsigned")
            }
            (true, "oeq" | "ueq" | "one" | "une") => {
                format!("write `{}`, or `fcmp` for floats", &word[1..])
            }
            (true, "ogt" | "oge" | "olt" | "ole") => {
                format!("write `s{0}` or `u{0}`, or `fcmp` for floats", &word[1..])
            }
            (true, _) => return self.keyword("a predicate").map(Detail::IntPredicate),
            (false, "eq" | "ne" | "gt" | "ge" | "lt" | "le" | "sgt" | "sge" | "slt" | "sle") => {
                let test = word.trim_start_matches('s');
                format!("write `o{test}`, which is false for a NaN, or `u{test}`, which is true")
            }
            (false, _) => return self.keyword("a predicate").map(Detail::FloatPredicate),
        };
        let span = self.bump().span;
        self.error(
            span,
            format!("`{}` has no predicate `{word}`; {advice}", opcode.keyword()),
        );
        Ok(if is_int {
            Detail::IntPredicate(IntPredicate::Eq)
        } else {
            Detail::FloatPredicate(FloatPredicate::Oeq)
        })
    }

    /// An index of `extractvalue` or `insertvalue`.
    fn field_index(&mut self) -> Parsed<Operand> {
        if self.at_type_word() {
            let (_, span) = self.located_type()?;
            self.error(span, "this index is a plain number; remove its type");
        }
        if self.at(Kind::Splice) {
            return self.implied(TypeId::I32, Allowed::Constants);
        }
        let index = self.unsigned("a constant index", u32::MAX.into())?;
        let index = Value::Int(Int::Small(index.into()));
        Ok(Operand::new(TypeId::I32, index, self.previous))
    }
}
