//! Rewrites one version of a function, instruction by instruction.

use ir_model::opcode::Opcode;
use ir_model::*;

use super::bounds::BoundsTracker;
use super::builder::Builder;
use super::globals::Globals;
use super::poison::Shadows;
use crate::analysis::{MaskedAccess, MemoryIntrinsic, Object, Pointers, Position, Program, cfg};
use crate::safety::findings::Findings;
use crate::safety::hazard::{Finding, Hazard};
use crate::safety::versions::Version;

const ALLOWED: &str = "the allow-list has recognised it";

pub(super) struct Rewriter<'a, 'w, 's> {
    analysis: &'a Findings<'a>,
    program: &'a Program<'a>,
    version: &'a Version<'a>,
    pointers: &'a Pointers<'a>,
    /// The function that each version becomes.
    functions: &'a [GlobalId],
    params: Vec<LocalId>,
    tracker: BoundsTracker<'a>,
    shadows: Shadows<'a>,
    builder: Builder<'w, 's>,
}

impl<'a, 'w, 's> Rewriter<'a, 'w, 's> {
    pub fn new(
        analysis: &'a Findings<'a>,
        version: &'a Version<'a>,
        functions: &'a [GlobalId],
        globals: &'w mut Globals<'s>,
    ) -> Self {
        let (program, body) = (analysis.program, version.pointers.body);
        let span = program.tables.globals[version.function].span;
        let mut builder = Builder::new(globals, body.locals.clone(), span);
        builder.start_block(body.blocks[0].label);
        let mut params = body.params.clone();
        let tracker = BoundsTracker::new(analysis, version, &mut builder, &mut params);
        let findings = &analysis.by_version[version.index];
        let shadows = Shadows::new(program, &version.pointers, findings, &mut builder);
        Self {
            analysis,
            program,
            version,
            pointers: &version.pointers,
            functions,
            params,
            tracker,
            shadows,
            builder,
        }
    }

    pub fn run(mut self) -> Body {
        let body = self.pointers.body;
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
                self.builder.start_block(code.label);
            }
            for (index, instruction) in early.into_iter().chain(rest) {
                match self.pointers.flow.dominators.is_reachable(block) {
                    true => self.instruction((block, index), instruction),
                    false => _ = self.builder.push(instruction.clone()),
                }
            }
            last_labels.extend(self.builder.blocks.last().map(|last| last.label));
        }

        let instructions = self
            .builder
            .blocks
            .iter_mut()
            .flat_map(|block| &mut block.instructions);
        for phi in instructions.filter(|instruction| instruction.opcode == Opcode::Phi) {
            for edge in phi.operands.iter_mut().skip(1).step_by(2) {
                let from = cfg::label(body, edge).expect("a phi names blocks of its function");
                edge.value = Value::Local(last_labels[from]);
            }
        }
        self.builder
            .finish(self.functions[self.version.index], self.params)
    }

    fn instruction(&mut self, position: Position, original: &Instruction) {
        self.builder.span = original.whole;
        let findings = self.analysis.by_version[self.version.index]
            .get(&position)
            .into_iter()
            .flatten();
        let hazards = findings.filter_map(|finding| match finding {
            Finding::Hazard(hazard) => Some(*hazard),
            Finding::Refusal(_) => None,
        });
        let hazards: Vec<_> = hazards.collect();
        let mut instruction = original.clone();
        if hazards.contains(&Hazard::Placeholder) {
            instruction.operands.iter_mut().for_each(zero_placeholders);
        }
        (self.shadows).guard_uses(&mut self.builder, position, &instruction);
        let mut failures = Vec::new();
        for &hazard in &hazards {
            match self
                .builder
                .poison_condition(hazard, &instruction, &self.program.measures)
            {
                Some((fails, problem)) if self.shadows.is_eager(position) => {
                    self.builder.fault_if(fails, problem)
                }
                Some(failure) => failures.push(failure),
                None => self.remove_hazard(hazard, &mut instruction),
            }
        }
        let may_be_poison = !failures.is_empty();
        (self.shadows).define(&mut self.builder, position, &instruction, failures);
        self.tracker.follow(&mut self.builder, position, original);
        if let Some(&copy) = self.version.calls.get(&position) {
            self.call_copy(copy, &mut instruction);
        }

        let has = |hazard| hazards.contains(&hazard);
        match instruction.opcode {
            _ if has(Hazard::Lifetime) || has(Hazard::Trap) => {}
            _ if may_be_poison => self.builder.push_without_poison(instruction),
            Opcode::Alloca => self.slot(instruction),
            Opcode::ICmp => self.comparison(instruction),
            Opcode::Load if has(Hazard::OddWidth) || has(Hazard::Padding) => {
                let ty = self.widened(instruction.head.ty);
                self.builder.load_as(instruction, ty, has(Hazard::Padding));
            }
            _ => _ = self.builder.push(instruction),
        }
        self.tracker.follow_result(&mut self.builder, original);
    }

    /// Emits a hazard's guard, or changes the instruction so that it has no such hazard.
    fn remove_hazard(&mut self, hazard: Hazard, instruction: &mut Instruction) {
        let (builder, measures) = (&mut self.builder, &self.program.measures);
        let operands = &instruction.operands[..];
        let bits = |ty| measures.bits(ty).expect("the checker has seen an integer");
        match hazard {
            Hazard::DivisionByZero => builder.guard_divisor(&operands[1]),
            Hazard::DivisionOverflow => {
                builder.guard_quotient(&operands[0], &operands[1], bits(operands[0].ty))
            }
            Hazard::Unreachable => builder.fault("unreachable code reached"),
            Hazard::Trap => builder.fault("trap"),
            Hazard::Assumption => {
                let is_false = builder.binary(Opcode::Xor, &operands[1], &builder.bool(true));
                builder.fault_if(is_false, "false assumption");
            }
            Hazard::Address => self.access(instruction),
            Hazard::Bulk => self.bulk(instruction),
            Hazard::LibraryCall => {
                let function = self.program.library_function(instruction).expect(ALLOWED);
                builder.guard_library_call(function, instruction, &self.tracker);
            }
            Hazard::MaskedAccess => {
                let (call, body) = (instruction.clone(), self.pointers.body);
                let access = MaskedAccess::of(self.program, &call).expect(ALLOWED);
                let base = access.base(self.program, body, &call).expect(ALLOWED);
                builder.guard_masked_access(access, base, instruction, &self.tracker);
            }
            Hazard::SplicedAccess => {
                builder.guard_spliced_access(instruction, &self.tracker, measures)
            }
            Hazard::RelativeLoad => {
                let table = self.pointers.table(instruction).expect(ALLOWED);
                builder.guard_relative_load(&operands[2], &self.program.pointer_tables[&table]);
            }
            Hazard::Flags(flags) => instruction.head.flags -= flags,
            Hazard::PoisonArgument => instruction.operands[2].value = Value::Bool(false),
            Hazard::OddWidth if instruction.opcode == Opcode::Store => {
                let ty = self.widened(operands[0].ty);
                instruction.operands[0] = self.builder.cast(Opcode::ZExt, &operands[0], ty);
            }
            // `instruction` deals with these, but for the last two, which arise only without guards.
            Hazard::ShiftAmount
            | Hazard::SignedWrap
            | Hazard::UnsignedWrap
            | Hazard::Inexact
            | Hazard::FloatRange
            | Hazard::Lane
            | Hazard::Placeholder
            | Hazard::SlotSize
            | Hazard::Lifetime
            | Hazard::OddWidth
            | Hazard::Padding
            | Hazard::Uninitialised
            | Hazard::Punning => {}
        }
    }

    fn access(&mut self, instruction: &mut Instruction) {
        let mut access = self
            .program
            .access(instruction)
            .expect("the allow-list has measured it");
        let address = &mut instruction.operands[access.pointer];
        let (bounds, alias_set) = (
            self.tracker.of(&self.builder, address),
            self.tracker.alias_set(address),
        );
        // An alignment that Rust does not promise is lowered. So is that of an access to a variable, which
        // may have been right for where the variable would lie. An atomic access needs its own,
        // and so does a pointer from a table, whose bounds are those of a whole entry.
        let is_variable = !alias_set.has_slot && access.ty != TypeId::PTR;
        let promised = (alias_set.rust_align).or(is_variable.then_some(access.align));
        if let (Some(promised), Detail::Access(detail)) = (promised, &mut instruction.head.detail)
            && !access.atomic
        {
            access.align = (access.align.min(promised)).min(1 << alias_set.unit().trailing_zeros());
            detail.align = Some(Count::Known(access.align));
        }
        *address = self.builder.guard_access(access, &bounds, alias_set);
    }

    /// A copy becomes `memmove`, which LLVM turns back where it can tell that nothing overlaps.
    fn bulk(&mut self, call: &mut Instruction) {
        let copies = self.program.bulk(call) == Some(MemoryIntrinsic::Copy);
        for index in 1..=1 + usize::from(copies) {
            let pointer = &call.operands[index];
            let bounds = self.tracker.of(&self.builder, pointer);
            call.operands[index] = self.builder.guard_range(
                &call.operands[3],
                &bounds,
                self.tracker.alias_set(pointer),
                index == 1,
            );
        }
        let callee = self
            .builder
            .globals
            .intrinsic(if copies { "memmove" } else { "memset" }, call.whole);
        self.redirect(call, callee, TypeId::VOID);
        if let Detail::Call(detail) = &mut call.head.detail {
            detail.attributes.params.iter_mut().for_each(Vec::clear);
        }
    }

    /// Sends a call to a copy of its callee, with the bounds of its pointer arguments.
    fn call_copy(&mut self, copy: usize, call: &mut Instruction) {
        let callee = &self.analysis.versions[copy].pointers;
        let bounded = callee
            .body
            .params
            .iter()
            .zip(&call.operands[1..])
            .filter(|(param, _)| callee.bounded_params.contains(param));
        let bounds: Vec<_> = bounded
            .flat_map(|(_, pointer)| self.tracker.of(&self.builder, pointer))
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
            self.builder.globals.tables.globals[function].ty,
        );
    }

    fn redirect(&self, call: &mut Instruction, callee: GlobalId, ty: TypeId) {
        (call.operands[0].value, call.head.ty) = (Value::Global(callee), ty);
        // `tail` promises that the callee is given no slot.
        call.head.flags -= Flags::TAIL;
    }

    fn slot(&mut self, mut alloca: Instruction) {
        let (Some(mut allocation), Some(slot)) = (self.program.slot(&alloca), alloca.head.result)
        else {
            self.builder.push(alloca);
            return;
        };
        let alias_set =
            (self.analysis.alias_sets).of_object(self.version.index, Object::Slot(slot));
        allocation.align = allocation.align.max(alias_set.claimed_align);
        if let Some(length) = allocation.length {
            let length = self.builder.slot_length(&mut alloca, length, allocation);
            self.tracker
                .measure(&mut self.builder, Object::Slot(slot), length);
        }
        self.builder
            .zeroed_slot(alloca, slot, allocation, &self.program.measures);
    }

    /// Compares pointers into one object by their offsets. A loop's exit test and its guards then
    /// test the same value, which lets LLVM remove the guards.
    fn comparison(&mut self, mut icmp: Instruction) {
        use IntPredicate::*;
        let [left, right] = [0, 1].map(|side| self.pointers.of(&icmp.operands[side]).object());
        if let Detail::IntPredicate(predicate @ (Eq | Ne | Ugt | Uge | Ult | Ule)) =
            &mut icmp.head.detail
            && left.is_some()
            && left == right
            && !self.tracker.alias_set(&icmp.operands[0]).may_wrap
        {
            *predicate = match *predicate {
                Ugt => Sgt,
                Uge => Sge,
                Ult => Slt,
                Ule => Sle,
                equality => equality,
            };
            for pointer in &mut icmp.operands {
                [*pointer, _, _, _] = self.tracker.of(&self.builder, pointer);
            }
        }
        self.builder.push(icmp);
    }

    /// An integer type widened to whole bytes. Any other type is returned as it is.
    fn widened(&mut self, ty: TypeId) -> TypeId {
        match self.program.tables.types[ty] {
            Type::Int(bits) => self.builder.globals.int(bits.next_multiple_of(8)),
            _ => ty,
        }
    }
}

pub(super) fn zero_placeholders(operand: &mut Operand) {
    match &mut operand.value {
        Value::Undef | Value::Poison => operand.value = Value::Zero,
        Value::Aggregate(_, parts) => parts.iter_mut().for_each(zero_placeholders),
        Value::Splat(part) => zero_placeholders(part),
        _ => {}
    }
}
