//! Rewrites one version of a function, instruction by instruction.

use ir_model::opcode::Opcode;
use ir_model::*;

use super::bounds::Tracker;
use super::items::Items;
use super::writer::Writer;
use crate::check::flow;
use crate::safety::analysis::Analysis;
use crate::safety::hazard::{Finding, Hazard};
use crate::safety::origin::Object;
use crate::safety::pointers::Pointers;
use crate::safety::program::{Bulk, Program};

pub(super) struct Rewriter<'a, 'w, 's> {
    analysis: &'a Analysis<'a>,
    program: &'a Program<'a>,
    index: usize,
    pointers: &'a Pointers<'a>,
    /// The function that each version becomes.
    functions: &'a [GlobalId],
    params: Vec<LocalId>,
    tracker: Tracker<'a>,
    writer: Writer<'w, 's>,
}

impl<'a, 'w, 's> Rewriter<'a, 'w, 's> {
    pub fn new(
        analysis: &'a Analysis<'a>,
        index: usize,
        functions: &'a [GlobalId],
        items: &'w mut Items<'s>,
    ) -> Self {
        let (program, version) = (analysis.program, &analysis.versions[index]);
        let body = version.pointers.body;
        let mut writer = Writer::new(
            items,
            body.locals.clone(),
            program.tables.globals[version.function].span,
        );
        writer.start_block(body.blocks[0].label);
        let mut params = body.params.clone();
        let tracker = Tracker::new(analysis, index, &mut writer, &mut params);
        Self {
            analysis,
            program,
            index,
            pointers: &version.pointers,
            functions,
            params,
            tracker,
            writer,
        }
    }

    pub fn run(mut self) -> Body {
        let body = self.pointers.body;
        let mut is_reachable = vec![false; body.blocks.len()];
        self.pointers
            .order
            .iter()
            .for_each(|&block| is_reachable[block] = true);
        let mut last_labels = Vec::new();
        for (block, code) in body.blocks.iter().enumerate() {
            // Guards split the entry block, and only slots at its start are sure to become registers.
            let is_early = |instruction: &Instruction| {
                (instruction.head.result).is_some_and(|slot| self.pointers.is_static(slot))
            };
            let (early, rest): (Vec<_>, Vec<_>) = code
                .instructions
                .iter()
                .enumerate()
                .partition(|(_, instruction)| is_early(instruction));
            if block > 0 {
                self.writer.start_block(code.label);
            }
            for (index, instruction) in early.into_iter().chain(rest) {
                match is_reachable[block] {
                    true => self.instruction((block, index), instruction),
                    false => _ = self.writer.push(instruction.clone()),
                }
            }
            last_labels.extend(self.writer.blocks.last().map(|last| last.label));
        }

        let instructions = self
            .writer
            .blocks
            .iter_mut()
            .flat_map(|block| &mut block.instructions);
        for phi in instructions.filter(|instruction| instruction.opcode == Opcode::Phi) {
            for edge in phi.operands.iter_mut().skip(1).step_by(2) {
                let from = flow::label(body, edge).expect("a phi names blocks of its function");
                edge.value = Value::Local(last_labels[from]);
            }
        }
        self.writer.finish(self.functions[self.index], self.params)
    }

    fn instruction(&mut self, position: (usize, usize), original: &Instruction) {
        self.writer.span = original.whole;
        let findings = self.analysis.findings[self.index]
            .get(&position)
            .into_iter()
            .flatten();
        let hazards = findings.filter_map(|finding| match finding {
            Finding::Hazard(hazard) => Some(*hazard),
            Finding::Refusal(_) => None,
        });
        let hazards: Vec<_> = hazards.collect();
        let mut instruction = original.clone();
        if hazards.contains(&Hazard::Filler) {
            instruction.operands.iter_mut().for_each(zero_fillers);
        }
        hazards
            .iter()
            .for_each(|&hazard| self.remedy(hazard, &mut instruction));
        self.tracker.follow(&mut self.writer, original);
        if let Some(&copy) = self.analysis.versions[self.index].calls.get(&position) {
            self.lend(copy, &mut instruction);
        }

        let has = |hazard| hazards.contains(&hazard);
        match instruction.opcode {
            _ if has(Hazard::Lifetime) || has(Hazard::Trap) => {}
            Opcode::Alloca => self.slot(instruction),
            Opcode::ICmp => self.comparison(instruction),
            Opcode::Load if has(Hazard::OddWidth) || has(Hazard::Gaps) => {
                let ty = self.widened(instruction.head.ty);
                self.writer.load_as(instruction, ty, has(Hazard::Gaps));
            }
            _ => _ = self.writer.push(instruction),
        }
        self.tracker.follow_result(&mut self.writer, original);
    }

    /// Emits a hazard's guard, or changes the instruction so that it has no such hazard.
    fn remedy(&mut self, hazard: Hazard, instruction: &mut Instruction) {
        let (writer, measures) = (&mut self.writer, &self.program.measures);
        let operands = &instruction.operands[..];
        let bits = |ty| measures.bits(ty).expect("the checker has seen an integer");
        match hazard {
            Hazard::DivisionByZero => writer.guard_divisor(&operands[1]),
            Hazard::DivisionOverflow => {
                writer.guard_quotient(&operands[0], &operands[1], bits(operands[0].ty))
            }
            Hazard::ShiftAmount => {
                let bits = bits(operands[1].ty);
                writer.guard_below(
                    &operands[1],
                    bits,
                    bits.into(),
                    "shift by the width or more",
                );
            }
            Hazard::SignedWrap | Hazard::UnsignedWrap => {
                writer.guard_wrap(instruction, hazard == Hazard::SignedWrap)
            }
            Hazard::Inexact => writer.guard_exact(instruction),
            Hazard::FloatRange => {
                writer.guard_float_range(instruction, bits(instruction.head.ty), measures)
            }
            Hazard::Lane => {
                let (index, lanes) = (
                    &operands[operands.len() - 1],
                    measures.lanes(operands[0].ty),
                );
                writer.guard_below(index, bits(index.ty), lanes, "vector index out of bounds");
            }
            Hazard::Unreachable => writer.fault("unreachable code reached"),
            Hazard::Trap => writer.fault("trap"),
            Hazard::Assumption => {
                let is_false = writer.binary(Opcode::Xor, &operands[1], &writer.bool(true));
                writer.fault_if(is_false, "false assumption");
            }
            Hazard::Address => self.access(instruction),
            Hazard::Bulk => self.bulk(instruction),
            Hazard::Flags(flags) => instruction.head.flags -= flags,
            Hazard::PoisonArgument => instruction.operands[2].value = Value::Bool(false),
            Hazard::OddWidth if instruction.opcode == Opcode::Store => {
                let ty = self.widened(operands[0].ty);
                instruction.operands[0] = self.writer.cast(Opcode::ZExt, &operands[0], ty);
            }
            // The last two arise only without guards, and the others change what is appended.
            Hazard::Filler
            | Hazard::SlotSize
            | Hazard::Lifetime
            | Hazard::OddWidth
            | Hazard::Gaps
            | Hazard::Unwritten
            | Hazard::Punning => {}
        }
    }

    fn access(&mut self, instruction: &mut Instruction) {
        let touch = self
            .program
            .touch(instruction)
            .expect("the allow-list has measured it");
        let address = &mut instruction.operands[touch.pointer];
        let bounds = self.tracker.of(&self.writer, address);
        *address = self
            .writer
            .guard_access(touch, &bounds, self.tracker.region(address));
    }

    /// A copy becomes `memmove`, which LLVM turns back where it can tell that nothing overlaps.
    fn bulk(&mut self, call: &mut Instruction) {
        let copies = self.program.bulk(call) == Some(Bulk::Copy);
        for index in 1..=1 + usize::from(copies) {
            let pointer = &call.operands[index];
            let bounds = self.tracker.of(&self.writer, pointer);
            call.operands[index] = self.writer.guard_range(
                &call.operands[3],
                &bounds,
                self.tracker.region(pointer),
                index == 1,
            );
        }
        let callee = self
            .writer
            .items
            .intrinsic(if copies { "memmove" } else { "memset" }, call.whole);
        self.redirect(call, callee, TypeId::VOID);
        if let Detail::Call(detail) = &mut call.head.detail {
            detail.attributes.params.iter_mut().for_each(Vec::clear);
        }
    }

    /// Sends a call to a copy of its callee, with the bounds of the pointers that it lends.
    fn lend(&mut self, copy: usize, call: &mut Instruction) {
        let callee = &self.analysis.versions[copy].pointers;
        let lent = callee
            .body
            .params
            .iter()
            .zip(&call.operands[1..])
            .filter(|(param, _)| callee.lent.contains(param));
        let bounds: Vec<_> = lent
            .flat_map(|(_, pointer)| self.tracker.of(&self.writer, pointer))
            .collect();
        let end = 1 + callee.body.params.len();
        if let Detail::Call(detail) = &mut call.head.detail {
            detail
                .attributes
                .params
                .resize(end - 1 + bounds.len(), Vec::new());
        }
        call.operands.splice(end..end, bounds);
        let function = self.functions[copy];
        self.redirect(
            call,
            function,
            self.writer.items.tables.globals[function].ty,
        );
    }

    fn redirect(&self, call: &mut Instruction, callee: GlobalId, ty: TypeId) {
        (call.operands[0].value, call.head.ty) = (Value::Global(callee), ty);
        // `tail` promises that the callee is given no slot.
        call.head.flags -= Flags::TAIL;
    }

    fn slot(&mut self, mut alloca: Instruction) {
        let (Some(mut room), Some(slot)) = (self.program.slot(&alloca), alloca.head.result) else {
            self.writer.push(alloca);
            return;
        };
        let region = (self.analysis.regions).of_object(self.index, Object::Slot(slot));
        room.align = room.align.max(region.claimed_align);
        if let Some(length) = room.length {
            let length = self.writer.slot_length(&mut alloca, length, room);
            self.tracker
                .measure(&mut self.writer, Object::Slot(slot), length);
        }
        self.writer
            .zeroed_slot(alloca, slot, room, &self.program.measures);
    }

    /// Compares pointers into one object by their offsets, so that LLVM sees a loop's exit test
    /// and its guards speak of the same number.
    fn comparison(&mut self, mut icmp: Instruction) {
        use IntPredicate::*;
        let [left, right] = [0, 1].map(|side| self.pointers.of(&icmp.operands[side]).object());
        if let Detail::IntPredicate(predicate @ (Eq | Ne | Ugt | Uge | Ult | Ule)) =
            &mut icmp.head.detail
            && left.is_some()
            && left == right
            && !self.tracker.region(&icmp.operands[0]).may_wrap
        {
            *predicate = match *predicate {
                Ugt => Sgt,
                Uge => Sge,
                Ult => Slt,
                Ule => Sle,
                equality => equality,
            };
            for pointer in &mut icmp.operands {
                [*pointer, _, _, _] = self.tracker.of(&self.writer, pointer);
            }
        }
        self.writer.push(icmp);
    }

    /// An integer type widened to whole bytes. Any other type is its own.
    fn widened(&mut self, ty: TypeId) -> TypeId {
        match self.program.tables.types[ty] {
            Type::Int(bits) => self.writer.items.int(bits.next_multiple_of(8)),
            _ => ty,
        }
    }
}

fn zero_fillers(operand: &mut Operand) {
    match &mut operand.value {
        Value::Undef | Value::Poison => operand.value = Value::Zero,
        Value::Aggregate(_, parts) => parts.iter_mut().for_each(zero_fillers),
        Value::Splat(part) => zero_fillers(part),
        _ => {}
    }
}
