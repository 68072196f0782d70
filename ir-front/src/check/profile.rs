//! `!prof`: branch weights, value profiles and entry counts.

use ir_model::opcode::{Form, Opcode};
use ir_model::{Instruction, Metadata, TypeId};

use super::attachment::{Requirement, needs};
use super::checker::Checker;
use crate::analysis::cfg::has_repetition;

impl Checker<'_> {
    pub(super) fn profile(&self, node: &[Metadata], instruction: &Instruction) -> Requirement {
        let [Metadata::String(name), rest @ ..] = node else {
            return Err("must start with a name, such as `!\"branch_weights\"`");
        };
        match name.as_slice() {
            b"branch_weights" => self.weights(rest, instruction),
            b"unknown" => weight_count(instruction).and(needs(
                matches!(rest, [Metadata::String(_)]),
                "takes the name of a pass after `!\"unknown\"`",
            )),
            b"VP" => {
                let kind = rest.first().and_then(|kind| self.integer(kind));
                needs(
                    kind.is_some_and(|kind| kind <= 2),
                    "takes a kind of value profile from 0 to 2",
                )?;
                needs(
                    rest.len() % 2 == 0,
                    "takes a kind, a total, and pairs of a value and its count",
                )?;
                needs(
                    kind == Some(2) || instruction.opcode.form() == Form::Call,
                    "of this kind applies only to calls",
                )
            }
            _ => Err("must start with `!\"branch_weights\"` or `!\"VP\"`"),
        }
    }

    fn weights(&self, operands: &[Metadata], instruction: &Instruction) -> Requirement {
        let weights = match operands {
            [Metadata::String(origin), weights @ ..] if origin == b"expected" => weights,
            _ => operands,
        };
        let expected = weight_count(instruction)?;
        let fits = weights.len() == expected
            || (instruction.opcode == Opcode::Invoke && weights.len() == 1);
        needs(
            fits || has_repetition(&instruction.operands),
            "takes one weight for each way that the instruction can go",
        )?;
        needs(
            weights.iter().all(|weight| self.integer(weight).is_some()),
            "takes integers as weights",
        )
    }

    pub(super) fn entry_count(&self, node: &[Metadata]) -> Requirement {
        let fits = match node {
            [Metadata::String(name), second, ..] => match name.as_slice() {
                b"function_entry_count" | b"synthetic_function_entry_count" => {
                    matches!(second, Metadata::Value(_))
                }
                name => name == b"unknown",
            },
            _ => false,
        };
        needs(
            fits,
            "on a function takes `!\"function_entry_count\"` and a count",
        )
    }
}

fn weight_count(instruction: &Instruction) -> Result<usize, &'static str> {
    match instruction.opcode {
        Opcode::Call => Ok(1),
        Opcode::Select => Ok(2),
        Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::Invoke | Opcode::CallBr => {
            let operands = instruction.operands.iter();
            Ok(operands.filter(|it| it.ty == TypeId::LABEL).count())
        }
        _ => Err("with weights applies only to branches, calls and `select`"),
    }
}
