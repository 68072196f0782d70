//! Applies each instruction's type rule, and so gives every local its type.

use ir_model::intrinsic::{self, Slot};
use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};
use ir_model::typing::{self, Constness, Mismatch, Operation, Part, Shape, TypeSystem, Typed};
use ir_model::{
    Body, Definition, Detail, GlobalKind, Head, Instruction, LocalId, Metadata, Operand, Table,
    Type, TypeId, Value,
};

use super::bundle::is_attached_call;
use super::checker::Checker;
use crate::analysis::cfg::has_repetition;
use crate::analysis::cfg::members;
use crate::analysis::{DominatorTree, Position};
use crate::types::call_type;

/// The state of typing one body.
struct Progress {
    /// Which locals have their type.
    typed: Table<LocalId, bool>,
    /// The positions of the operands that had no type yet when their instruction was checked.
    postponed: Vec<(Position, Vec<usize>)>,
    /// The operands of the current instruction, kept to reuse the allocation.
    operands: Vec<Typed<TypeId>>,
}

impl Checker<'_> {
    pub(super) fn instructions(&mut self, body: &mut Body, dominators: &DominatorTree) {
        let mut progress = Progress {
            typed: body
                .locals
                .map(|local| !matches!(local.definition, Definition::Result { .. })),
            postponed: Vec::new(),
            operands: Vec::new(),
        };
        // In this order few uses precede their definition.
        let count = body.blocks.len();
        let reachable = (dominators.order.iter().copied()).filter(|&node| node < count);
        let unreachable = (0..count).filter(|&block| !dominators.is_reachable(block));
        for block in reachable.chain(unreachable) {
            for index in 0..body.blocks[block].instructions.len() {
                self.instruction(body, (block, index), &mut progress);
            }
        }
        for ((block, index), positions) in progress.postponed {
            let instruction = &body.blocks[block].instructions[index];
            let operands: Vec<_> = members(&instruction.operands).collect();
            for position in positions {
                self.operand(body, instruction, position, operands[position]);
            }
        }
    }

    fn instruction(&mut self, body: &mut Body, place: Position, progress: &mut Progress) {
        let instruction = &body.blocks[place.0].instructions[place.1];
        let (mut well_typed, mut early) = (true, Vec::new());
        progress.operands.clear();
        for (position, operand) in members(&instruction.operands).enumerate() {
            match unwrapped(operand).value {
                Value::Local(local) if !progress.typed[local] => early.push(position),
                _ => well_typed &= self.operand(body, instruction, position, operand),
            }
            progress.operands.push(Typed {
                ty: self.actual_type(body, operand),
                constant: self.constness(operand),
            });
        }
        if !early.is_empty() {
            progress.postponed.push((place, early));
        }
        let ty = self.result(body, instruction, &progress.operands, well_typed);
        if let Some(result) = instruction.head.result {
            body.locals[result].ty = ty;
            progress.typed[result] = true;
        }
    }

    /// Checks an operand against its written type, and tells whether it fits.
    fn operand(
        &mut self,
        body: &Body,
        instruction: &Instruction,
        position: usize,
        operand: &Operand,
    ) -> bool {
        let operand = unwrapped(operand);
        match &operand.value {
            Value::Local(local) => {
                let local = &body.locals[*local];
                let fits = match instruction.opcode {
                    _ if local.ty.0 == operand.ty.0 || operand.ty == TypeId::UNKNOWN => true,
                    Opcode::Rust | Opcode::Yield => self.types.same(local.ty, operand.ty),
                    _ => local.ty != TypeId::LABEL && self.types.same(local.ty, operand.ty),
                };
                if !fits && !self.mistyped_pair(body, instruction, position) {
                    self.mistyped(body, (instruction.opcode, position), operand, local);
                }
                fits
            }
            // A callee may be an intrinsic, which no other operand may.
            &Value::Global(id)
                if let global = &self.tables.globals[id]
                    && (position == 0 && instruction.opcode.form() == Form::Call
                        || global.function().is_some()
                            && is_attached_call(instruction, operand)) =>
            {
                self.global_fits(operand, global)
            }
            _ => self.constant(operand),
        }
    }

    /// An operand's written type, or for `_` the type that it has.
    pub(super) fn actual_type(&mut self, body: &Body, operand: &Operand) -> TypeId {
        match operand.value {
            _ if operand.ty.0 != TypeId::INFER.0 => operand.ty,
            Value::Local(local) if body.locals[local].ty != TypeId::INFER => body.locals[local].ty,
            Value::Bool(_) => TypeId::I1,
            Value::Global(id) if !matches!(self.tables.globals[id].kind, GlobalKind::Undefined) => {
                self.types
                    .pointer(self.tables.globals[id].symbol.address_space)
            }
            _ => TypeId::UNKNOWN,
        }
    }

    /// The type of an instruction's value. Unless `well_typed`, an operand has already been reported.
    fn result(
        &mut self,
        body: &Body,
        instruction: &Instruction,
        operands: &[Typed<TypeId>],
        well_typed: bool,
    ) -> TypeId {
        let Instruction {
            opcode, ref head, ..
        } = *instruction;
        let ty = self.named_type(instruction, operands);
        if let Some(result) = self.without_rule(instruction, ty, operands) {
            return result;
        }
        let returns = body.function.map_or(TypeId::UNKNOWN, |id| {
            self.return_type(self.tables.globals[id].ty)
        });
        let operation = Operation {
            opcode,
            flags: head.flags,
            ty,
            detail: &head.detail,
            operands,
            returns,
        };
        // If an operand is not of its written type, the user may have meant either, so the result is unknown.
        let follows_operands = matches!(opcode.form(), Form::Unary | Form::Binary)
            || matches!(opcode, Opcode::Select | Opcode::Phi);
        match typing::result_type(&mut self.types, &operation) {
            Ok(TypeId::INFER) => TypeId::UNKNOWN,
            Ok(result) if well_typed || !follows_operands => {
                self.address_width(instruction, operands);
                self.unusable_type(instruction, result);
                result
            }
            Err(mismatch) if well_typed => {
                self.broken_rule(body, instruction, operands, mismatch);
                TypeId::UNKNOWN
            }
            _ => TypeId::UNKNOWN,
        }
    }

    /// The type that an instruction names, in the form that its type rule takes.
    fn named_type(&mut self, instruction: &Instruction, operands: &[Typed<TypeId>]) -> TypeId {
        let Instruction {
            opcode, ref head, ..
        } = *instruction;
        if head.ty.0 == TypeId::INFER.0
            && !matches!(opcode, Opcode::Phi | Opcode::Rust)
            && opcode.form() != Form::Call
        {
            let message = format!(
                "nothing tells the type that this `{}` needs here; write it, or splice it as `#ty`",
                opcode.keyword()
            );
            self.error(head.type_span, message);
        }
        if !matches!(head.detail, Detail::Call(_)) {
            return head.ty;
        }
        let mut ty = call_type(&self.types, instruction);
        if let Type::Function {
            result: result @ TypeId::INFER,
            ..
        } = &mut ty
        {
            *result = self
                .callee_result(&instruction.operands[0], operands)
                .unwrap_or(TypeId::UNKNOWN);
        }
        self.types.intern(ty)
    }

    /// What `call _` returns, where the callee is known.
    fn callee_result(&self, callee: &Operand, operands: &[Typed<TypeId>]) -> Option<TypeId> {
        let global = self.global(callee)?;
        let result = match intrinsic::find(global.name.text()?) {
            Some(intrinsic) => match intrinsic.forms[0][0] {
                Slot::Same(position) => operands.get(position)?.ty,
                _ => return None,
            },
            None => global.function().map(|_| self.return_type(global.ty))?,
        };
        (result != TypeId::VOID).then_some(result)
    }

    /// The result of a function type.
    pub(super) fn return_type(&self, function: TypeId) -> TypeId {
        match self.types[function] {
            Type::Function { result, .. } => result,
            _ => TypeId::UNKNOWN,
        }
    }

    /// The result of an instruction whose type rule cannot be applied until its splices are known.
    fn without_rule(
        &mut self,
        instruction: &Instruction,
        ty: TypeId,
        operands: &[Typed<TypeId>],
    ) -> Option<TypeId> {
        if instruction.opcode.form() == Form::Cast {
            // In a fragment, a value may turn out to have the target type already; the cast then does nothing.
            let inferred = instruction.operands[0].ty == TypeId::INFER
                || instruction.opcode == Opcode::SplicedCast;
            return (inferred && operands[0].ty == ty).then_some(ty);
        }
        let repeats = has_repetition(&instruction.operands);
        match instruction.opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr
                if repeats || self.types.shape(ty) == Shape::Unknown =>
            {
                Some(self.return_type(ty))
            }
            Opcode::ExtractValue if repeats => Some(TypeId::UNKNOWN),
            Opcode::InsertValue if repeats => Some(operands[0].ty),
            Opcode::GetElementPtr if repeats => {
                let is_scalar =
                    |index: &Typed<TypeId>| matches!(self.types[index.ty], Type::Int(_));
                match operands[1..].iter().all(is_scalar) {
                    true => Some(operands[0].ty),
                    false => Some(TypeId::UNKNOWN),
                }
            }
            _ => None,
        }
    }

    fn broken_rule(
        &mut self,
        body: &Body,
        instruction: &Instruction,
        operands: &[Typed<TypeId>],
        mismatch: Mismatch,
    ) {
        let Mismatch { part, message } = mismatch;
        let operand = |position| members(&instruction.operands).nth(position);
        let (position, culprit) = match part {
            Part::Opcode => return self.error_once(instruction.span, message),
            Part::Type => return self.error_once(instruction.head.type_span, message),
            Part::Operand(position) => (position, operand(position)),
        };
        // In `add float %a, %b` one type is written for both operands, so the error goes on that type.
        let shared =
            matches!(instruction.opcode.form(), Form::Binary | Form::Compare) && position == 0;
        let span = match culprit {
            Some(culprit) if shared => culprit.type_span,
            Some(culprit) => culprit.span,
            None => instruction.span,
        };
        let note = match (instruction.opcode, operands[position].constant) {
            (Opcode::Ret, _) => body
                .function
                .and_then(|id| self.tables.globals[id].function())
                .map(|function| (function.result_span, "its result type is given")),
            (Opcode::Switch, case @ Constness::Int(_)) => {
                let earlier = (2..position).find(|&earlier| operands[earlier].constant == case);
                earlier
                    .and_then(operand)
                    .map(|earlier| (earlier.span, "the first is"))
            }
            _ => None,
        };
        let error = self.error(span, message);
        if let Some((span, text)) = note {
            error.note(span, text);
        }
    }

    /// The types that an `alloca` cannot hold and a call cannot give, though others may use them.
    fn unusable_type(&mut self, instruction: &Instruction, result: TypeId) {
        let Head { ty, type_span, .. } = instruction.head;
        let message = match (instruction.opcode, &self.types[ty]) {
            (Opcode::Alloca, Type::Amx) => "an `alloca` cannot hold `x86_amx`; use `<256 x i32>`",
            (Opcode::Call | Opcode::Invoke, _)
                if matches!(self.types.shape(result), Shape::OpaqueStruct) =>
            {
                "a call cannot return an `opaque` struct; return a `ptr` to it"
            }
            _ => return,
        };
        self.error_once(type_span, message);
    }

    /// The one type rule that depends on the layout.
    fn address_width(&mut self, instruction: &Instruction, operands: &[Typed<TypeId>]) {
        if matches!(instruction.opcode, Opcode::PtrToAddr)
            && !self.is_fragment()
            && let (Shape::Pointer(space), Shape::Int(bits)) = (
                self.types.lane(operands[0].ty),
                self.types.lane(instruction.head.ty),
            )
            && let expected = self.layout.pointer(space).index_bits
            && expected != bits
        {
            self.error(
                instruction.head.type_span,
                format!("`ptrtoaddr` gives a whole address, which is `i{expected}`, not `i{bits}`"),
            );
        }
    }

    /// Where a splice leaves a local's type unknown, takes the type that one of its uses is written with.
    pub(super) fn narrow_by_uses(&self, body: &mut Body) {
        if !self.is_fragment() {
            return;
        }
        let instructions = body.blocks.iter().flat_map(|block| &block.instructions);
        for operand in instructions.flat_map(|instruction| &instruction.operands) {
            if let Value::Local(local) = operand.value
                && body.locals[local].ty == TypeId::UNKNOWN
                && !self.types.is_unresolved(operand.ty)
            {
                body.locals[local].ty = operand.ty;
            }
        }
    }
}

/// The value in `metadata i32 %x`, or else the operand itself.
fn unwrapped(operand: &Operand) -> &Operand {
    match &operand.value {
        Value::Metadata(metadata) if let Metadata::Value(inner) = &**metadata => inner,
        _ => operand,
    }
}
