//! Masked loads, stores, gathers and scatters.

use ir_model::intrinsic::{Lanes, Slot};
use ir_model::opcode::Opcode;
use ir_model::{Body, Instruction, Operand, TypeId};

use super::{Program, Term};

/// How many `getelementptr`s may lead to a vector of addresses, which keeps time linear.
const MAX_STEPS: usize = 8;

/// A call of a masked intrinsic. Each `usize` is an index among its operands.
#[derive(Clone, Copy)]
pub struct MaskedAccess {
    pub lanes: Lanes,
    /// The address, or the vector of addresses.
    pub pointer: usize,
    pub mask: usize,
    /// The vector that is stored, or that fills the lanes which are not loaded.
    pub data: usize,
    /// The alignment, in the forms that have it as an argument.
    pub align: Option<usize>,
    /// The bytes in a lane, if it is a number that fills them.
    pub lane_size: Option<u64>,
    pub writes: bool,
}

impl MaskedAccess {
    pub fn of(program: &Program, call: &Instruction) -> Option<Self> {
        let intrinsic = program.intrinsic(call)?;
        let lanes = intrinsic.masked_lanes()?;
        let form = (intrinsic.forms.iter()).find(|form| form.len() == call.operands.len())?;
        let find = |test: fn(&Slot) -> bool| Some(1 + form[1..].iter().position(test)?);
        let data = find(|slot| matches!(slot, Slot::Vector | Slot::Same(_)))?;
        Some(Self {
            lanes,
            pointer: find(|slot| matches!(slot, Slot::Pointer | Slot::PointersLike(_)))?,
            mask: find(|slot| matches!(slot, Slot::BitsLike(_)))?,
            data,
            align: find(|slot| matches!(slot, Slot::Literal(_))),
            lane_size: program.type_info.lane_size(call.operands[data].ty),
            writes: matches!(form[0], Slot::Void),
        })
    }

    /// The one pointer that all lanes' addresses are computed from, and what is added to it for a
    /// gather or a scatter.
    pub fn base<'a>(
        self,
        program: &Program,
        body: &'a Body,
        call: &'a Instruction,
    ) -> Option<(&'a Operand, Vec<Term<'a>>)> {
        let (mut base, mut terms) = (&call.operands[self.pointer], Vec::new());
        for _ in 0..=MAX_STEPS {
            if base.ty == TypeId::PTR {
                return Some((base, terms));
            }

            let step =
                (body.producer(base.local()?)).filter(|it| it.opcode == Opcode::GetElementPtr)?;
            terms.extend(program.terms(step)?);
            base = &step.operands[0];
        }
        None
    }
}
