//! The messages for a local that is written with the wrong type.

use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};
use ir_model::typing::{self, TypeSystem};
use ir_model::{Body, Definition, Instruction, Local, Name, Operand, Type, TypeId, Value};

use super::checker::{Checker, producer};

impl Checker<'_> {
    /// Reports a mistake that gives two operands the wrong type at once, such as `[%block, %value]`
    /// in a `phi`. Returns whether the operand at `position` is one of such a pair.
    pub(super) fn mistyped_pair(
        &mut self,
        body: &Body,
        instruction: &Instruction,
        position: usize,
    ) -> bool {
        let Some([first, second]) = instruction.operands.as_chunks().0.get(position / 2) else {
            return false;
        };
        let (&Value::Local(a), &Value::Local(b)) = (&first.value, &second.value) else {
            return false;
        };
        if self.construct_at(instruction.span).is_some() {
            return false;
        }
        let (opcode, a, b) = (instruction.opcode, &body.locals[a], &body.locals[b]);
        let (span, message) = match (opcode.form(), a.ty, b.ty) {
            (_, TypeId::LABEL, other) if opcode == Opcode::Phi && other != TypeId::LABEL => (
                first.span.to(second.span),
                format!(
                    "the value comes before its block; write `[%{}, %{}]`",
                    b.name, a.name
                ),
            ),
            (Form::Binary | Form::Compare, found, other)
                if found == other && found != TypeId::LABEL && found != TypeId::PTR =>
            {
                let [found, written] = [found, first.ty].map(|ty| self.types.spell(ty));
                let user = opcode.keyword();
                (
                    first.type_span,
                    format!(
                        "both operands are `{found}`, but this `{user}` takes `{written}`; write `{found}`, or convert them"
                    ),
                )
            }
            _ => return false,
        };
        self.error_once(span, message);
        true
    }

    /// Reports a local whose type is not the one that it is written with.
    pub(super) fn mistyped(
        &mut self,
        body: &Body,
        (opcode, position): (Opcode, usize),
        operand: &Operand,
        local: &Local,
    ) {
        let (name, user) = (&local.name, opcode.keyword());
        let [found, written] = [local.ty, operand.ty].map(|ty| self.types.spell(ty));
        // The store of an assignment uses its result at the name that defines it.
        if operand.span == local.span {
            let message = format!(
                "`%{name}` is a variable of type `{written}`, but this instruction gives `{found}`"
            );
            self.error(operand.span, message)
                .note(operand.type_span, "it is declared");
            return;
        }
        // Several generated instructions may use one operand of a `for`.
        let construct = self.construct_at(operand.span);
        if construct.is_some() && self.is_reported(operand.span) {
            return;
        }
        let user = construct.map_or(user, |construct| construct.keyword);
        let shares_type = matches!(opcode.form(), Form::Binary | Form::Compare)
            || opcode == Opcode::Phi
            || construct.is_some();
        // A pointer that is used as an address needs no cast, only its type corrected.
        let is_accessed = matches!((opcode, position), (Opcode::Load, 0) | (Opcode::Store, 1));
        let is_address = (is_accessed || (opcode, position) == (Opcode::GetElementPtr, 0))
            && matches!(self.types[local.ty], Type::Pointer(_));
        let is_variable = (self.construct_at(local.span)).is_some_and(|it| it.keyword == "var");
        let repair = self.repair(body, operand, local).filter(|_| !is_address);
        let message = match (&self.types[local.ty], &self.types[operand.ty]) {
            (Type::Label, _) => {
                format!("`%{name}` is a label, but this `{user}` takes a value of type `{written}`")
            }
            (_, Type::Label) => {
                let entry = &body.locals[body.blocks[0].label].name;
                let fix = match (name, entry, local.definition) {
                    (Name::Number(_), Name::Number(_), Definition::Param(_)) => {
                        format!("; the entry block is `%{entry}`")
                    }
                    _ => String::new(),
                };
                format!(
                    "`%{name}` is a value of type `{found}`, but this `{user}` takes a label{fix}"
                )
            }
            _ if is_variable && is_accessed && !is_address => format!(
                "`%{name}` is a variable of type `{found}`, not an address; use `%{name}` to read it, and `%{name} = {found} …` to assign to it"
            ),
            _ if operand.type_span == operand.span && opcode.form() == Form::Call => {
                format!("`%{name}` is `{found}`, but a callee is `{written}`")
            }
            _ if shares_type => {
                let fix = repair.map_or(String::new(), |fix| format!("; {fix}"));
                format!("`%{name}` is `{found}`, but this `{user}` takes `{written}`{fix}")
            }
            _ => {
                let fix = repair.map_or(String::new(), |fix| format!(", or {fix}"));
                format!("`%{name}` is `{found}`, but is used as `{written}`; write `{found}`{fix}")
            }
        };
        self.error(operand.span, message)
            .note(local.span, format!("`%{name}` is defined"));
    }

    /// Advice on how to convert a local to the written type.
    fn repair(&self, body: &Body, operand: &Operand, local: &Local) -> Option<String> {
        let [from, to] = [local.ty, operand.ty].map(|ty| self.types.spell(ty));
        let name = &local.name;
        let producer = producer(body, operand).map(|instruction| instruction.opcode);
        if matches!(producer, Some(Opcode::Alloca | Opcode::GetElementPtr))
            && !self.types.lane(operand.ty).may_be_pointer()
        {
            return Some(format!(
                "read what it points to with `load {to}, {from} %{name}`"
            ));
        }
        if operand.ty == TypeId::I1 && matches!(self.types[local.ty], Type::Int(_)) {
            return Some(format!("test it with `icmp ne {from} %{name}, 0`"));
        }
        let casts = typing::conversion(&self.types, local.ty, operand.ty);
        let verb = match casts.first()? {
            Opcode::SExt | Opcode::ZExt | Opcode::FPExt => "widen",
            Opcode::Trunc | Opcode::FPTrunc => "narrow",
            _ => "convert",
        };
        let or = casts
            .get(1)
            .map_or(String::new(), |other| format!(" or `{}`", other.keyword()));
        Some(format!(
            "{verb} it with `{} {from} %{name} to {to}`{or}",
            casts[0].keyword()
        ))
    }
}
