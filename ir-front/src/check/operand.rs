//! Operands against the types that they are written with.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::typing::{self, Constness, Mismatch, Operation, Part, Shape, TypeSystem, Typed};
use ir_model::{
    Brackets, Detail, Expression, Global, GlobalId, GlobalKind, Int, Operand, Type, TypeId, Types,
    Value,
};

use super::checker::Checker;
use crate::analysis::cfg::has_repetition;

impl Checker<'_> {
    /// Checks an operand other than a local, and tells whether it is valid.
    pub(super) fn constant(&mut self, operand: &Operand) -> bool {
        match &operand.value {
            Value::Local(_) | Value::Splice(_) | Value::Error => return true,
            Value::Int(_) if matches!(self.types[operand.ty], Type::Int(_)) => return true,
            Value::Global(id) => return self.address(operand, *id),
            Value::Expression(expression) => return self.expression(operand, expression),
            Value::BlockAddress { function, label } => {
                self.addresses
                    .push((operand.span, *function, label.clone()))
            }
            Value::DsoLocalEquivalent(id)
                if matches!(self.tables.globals[*id].kind, GlobalKind::Variable(_)) =>
            {
                self.error(
                    operand.span,
                    "`dso_local_equivalent` takes a function, but this is a variable",
                );
            }

            _ => {}
        }
        let parts = operand.value.parts();
        let are_parts_valid = self.constants(parts);
        let elements = match operand.value {
            Value::Data { element, .. } => vec![element],
            _ if has_repetition(parts) => return are_parts_valid,
            _ => parts.iter().map(|part| part.ty).collect(),
        };
        let Err(Mismatch { part, message }) =
            typing::constant_fits(&self.types, &operand.value, &elements, operand.ty)
        else {
            return are_parts_valid;
        };
        let span = match part {
            Part::Operand(index) if index < parts.len() => parts[index].type_span,
            _ => operand.span,
        };
        self.error(span, message);
        false
    }

    /// Checks every operand, even after one is invalid.
    fn constants(&mut self, operands: &[Operand]) -> bool {
        let mut are_valid = true;
        for operand in operands {
            are_valid &= self.constant(operand);
        }
        are_valid
    }

    /// Checks a global that is used for its address, rather than called.
    fn address(&mut self, operand: &Operand, id: GlobalId) -> bool {
        let global = &self.tables.globals[id];
        if global.name.is_reserved() {
            let name = &global.name;
            if global.function().is_some() || matches!(global.kind, GlobalKind::Undefined) {
                self.error(
                    operand.span,
                    format!(
                        "`@{name}` is an intrinsic, which has no address; it can only be called"
                    ),
                );
            } else if super::global::is_special_array(global) {
                self.error(
                    operand.span,
                    format!("`@{name}` is read by LLVM alone, and cannot be used"),
                );
            }
        }
        self.global_fits(operand, global)
    }

    pub(super) fn global_fits(&mut self, operand: &Operand, global: &Global) -> bool {
        let (name, is_defined) = (&global.name, !matches!(global.kind, GlobalKind::Undefined));
        let space = global.symbol.address_space;
        match self.types.shape(operand.ty) {
            Shape::Unknown => return true,
            Shape::Pointer(written) if written == space || !is_defined => return true,
            _ => {}
        }
        let actual = self.types.pointer(space);
        let [found, written] = [actual, operand.ty].map(|ty| self.types.spell(ty));
        let fix = match global.kind {
            GlobalKind::Variable(_) if global.ty == operand.ty => {
                format!("read its value with `load {written}, {found} @{name}`")
            }
            _ => format!("write `{found}`"),
        };
        let error = self.error(
            operand.span,
            format!(
                "`@{name}` is an address, of type `{found}`, but is used as `{written}`; {fix}"
            ),
        );
        if is_defined {
            error.note(global.span, format!("`@{name}` is defined"));
        }
        false
    }

    fn expression(&mut self, operand: &Operand, expression: &Expression) -> bool {
        if !self.constants(&expression.operands) {
            return false;
        }
        if has_repetition(&expression.operands) {
            return true;
        }
        let typed = |operand: &Operand| Typed {
            ty: operand.ty,
            constant: self.constness(operand),
        };
        let operands: Vec<_> = expression.operands.iter().map(typed).collect();
        let Expression {
            opcode, flags, ty, ..
        } = *expression;
        let operation = Operation {
            opcode,
            flags,
            ty,
            detail: &Detail::None,
            operands: &operands,
            returns: TypeId::UNKNOWN,
        };
        let (span, message) = match typing::result_type(&mut self.types, &operation) {
            Ok(result) if self.types[result] == Type::Amx => (
                operand.span,
                "`x86_amx` has no constants; cast with an instruction".into(),
            ),
            Ok(result) if self.types.same(result, operand.ty) => return true,
            Ok(result) => {
                let [expected, found] = [operand.ty, result].map(|ty| self.types.spell(ty));
                (
                    operand.span,
                    format!(
                        "expected `{expected}`, but this `{}` gives `{found}`",
                        opcode.keyword()
                    ),
                )
            }
            Err(Mismatch {
                part: Part::Operand(index),
                message,
            }) => (expression.operands[index].span, message),
            Err(Mismatch { message, .. }) => (operand.span, message),
        };
        self.error(span, message);
        false
    }

    /// How much is known of an operand's value.
    pub(super) fn constness(&self, operand: &Operand) -> Constness {
        constness(&self.types, operand)
    }

    /// Whether an operand is an integer literal, or may turn out to be one.
    pub(super) fn may_be_literal(&self, operand: &Operand) -> bool {
        matches!(
            self.constness(operand),
            Constness::Int(_) | Constness::Unknown
        )
    }
}

/// How much is known of an operand's value.
pub fn constness(types: &Types, operand: &Operand) -> Constness {
    match (&operand.value, &types[operand.ty]) {
        (Value::Local(_), _) => Constness::Variable,
        (Value::Int(Int::Small(value)), &Type::Int(bits @ 1..=64)) => {
            Constness::Int(*value as u64 & (u64::MAX >> (64 - bits)))
        }
        (Value::Int(Int::Small(value)), _) => {
            Constness::Int(u64::try_from(*value).unwrap_or(u64::MAX))
        }
        (Value::Int(_), _) => Constness::Int(u64::MAX),
        (Value::Bool(truth), _) => Constness::Int((*truth).into()),
        (Value::Zero, _) => Constness::Int(0),
        (Value::Undef | Value::Poison, Type::Vector { .. }) => Constness::Lanes(0),
        (Value::Splat(lane), _) => lanes(types, std::slice::from_ref(lane)),
        (Value::Aggregate(Brackets::Vector, elements), _) => lanes(types, elements),
        (Value::Expression(cast), _)
            if cast.opcode == Opcode::PtrToInt && cast.operands[0].global().is_some() =>
        {
            Constness::Other
        }
        // LLVM may fold other expressions to a literal.
        (Value::Splice(_) | Value::Repeat(_) | Value::Error | Value::Expression(_), _) => {
            Constness::Unknown
        }
        (Value::Undef | Value::Poison, Type::Splice(_) | Type::Infer | Type::Unknown) => {
            Constness::Unknown
        }
        _ => Constness::Other,
    }
}

fn lanes(types: &Types, elements: &[Operand]) -> Constness {
    let each = elements.iter().map(|lane| match lane.value {
        Value::Undef | Value::Poison => Constness::Lanes(0),
        _ => constness(types, lane),
    });
    let joined = each.reduce(|a, b| match (a, b) {
        _ if a == b => a,
        (Constness::Int(a) | Constness::Lanes(a), Constness::Int(b) | Constness::Lanes(b)) => {
            Constness::Lanes(a.max(b))
        }
        (Constness::Unknown, _) | (_, Constness::Unknown) => Constness::Unknown,
        _ => Constness::Other,
    });
    joined.unwrap_or(Constness::Other)
}
