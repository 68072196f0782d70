//! Rewrites one version of a function, instruction by instruction.

use ir_model::opcode::Opcode;
use ir_model::*;

use super::bounds::BoundsTracker;
use super::builder::Builder;
use super::globals::Globals;
use super::memory::drop_pointer_promises;
use super::poison::{Shadows, zero_undef};
use crate::analysis::{
    MaskedAccess, MemoryIntrinsic, Object, PointerAnalysis, Position, Program, cfg,
};
use crate::safety::findings::Findings;
use crate::safety::hazard::Hazard;
use crate::safety::versions::Version;

const ALLOWED: &str = "the allow-list has recognised it";

pub(super) struct Rewriter<'a, 'w, 's> {
    findings: &'a Findings<'a>,
    program: &'a Program<'a>,
    version: &'a Version<'a>,
    pointers: &'a PointerAnalysis<'a>,
    /// The function that each version becomes.
    functions: &'a [GlobalId],
    params: Vec<LocalId>,
    tracker: BoundsTracker<'a>,
    shadows: Shadows<'a>,
    builder: Builder<'w, 's>,
}

impl<'a, 'w, 's> Rewriter<'a, 'w, 's> {
    pub fn new(
        findings: &'a Findings<'a>,
        version: &'a Version<'a>,
        functions: &'a [GlobalId],
        globals: &'w mut Globals<'s>,
    ) -> Self {
        let (program, body) = (findings.program, version.pointers.body);
        let span = program.tables.globals[version.function].span;
        let mut builder = Builder::new(globals, body.locals.clone(), span);
        builder.start_block(body.blocks[0].label);
        let mut params = body.params.clone();
        let tracker = BoundsTracker::new(findings, version, &mut builder, &mut params);
        let shadows = Shadows::new(findings, version, &mut builder);
        Self {
            findings,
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
            let instructions = code.instructions.iter().enumerate();
            let (early, rest): (Vec<_>, Vec<_>) = instructions.partition(|it| is_early(it.1));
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

        // Guards have split blocks, so each edge now leaves from the last piece of its old block.
        let mut guarded = (self.builder).finish(self.functions[self.version.index], self.params);
        guarded.for_each_instruction(&mut |instruction| {
            if instruction.opcode == Opcode::Phi {
                relabel(body, &mut instruction.operands, &last_labels);
            }
        });
        guarded
    }

    fn instruction(&mut self, position: Position, original: &Instruction) {
        self.builder.span = original.whole;
        let hazards = self.findings.hazards(self.version, position);
        let mut instruction = original.clone();
        if hazards.contains(&Hazard::Undef) {
            instruction.operands.iter_mut().for_each(zero_undef);
        }
        (self.shadows).guard_uses(&mut self.builder, position, &instruction);
        // A shadow follows the instruction as it was before `remove_hazard` changed it.
        let shadowed = self
            .shadows
            .has_shadow(&instruction)
            .then(|| instruction.clone());
        let mut failures = Vec::new();
        for &hazard in &hazards {
            let type_info = &self.program.type_info;
            match self
                .builder
                .poison_condition(hazard, &instruction, type_info)
            {
                Some((fails, problem)) if self.shadows.is_eager(position) => {
                    self.builder.fault_if(fails, problem)
                }
                Some(failure) => failures.push(failure),
                None => self.remove_hazard(hazard, &mut instruction),
            }
        }
        let may_be_poison = !failures.is_empty();
        if let Some(shadowed) = &shadowed {
            (self.shadows).define(&mut self.builder, position, shadowed, failures);
        }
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
        let (builder, type_info) = (&mut self.builder, &self.program.type_info);
        let operands = &instruction.operands[..];
        let bits = |ty| type_info.bits(ty).expect("the checker has seen an integer");
        match hazard {
            Hazard::DivisionByZero => builder.guard_divisor(&operands[1]),
            Hazard::DivisionOverflow => {
                builder.guard_quotient(&operands[0], &operands[1], bits(operands[0].ty))
            }
            Hazard::Unreachable => builder.fault("unreachable code reached"),
            Hazard::Trap => builder.fault("trap"),
            Hazard::Assumption => {
                let is_false = builder.not(&operands[1]);
                builder.fault_if(is_false, "false assumption");
            }
            Hazard::Address => self.access(instruction),
            Hazard::CopyOrFill => self.copy_or_fill(instruction),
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
                builder.guard_spliced_access(instruction, &self.tracker, type_info)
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
            // `Self::instruction` deals with these. The last two arise only without guards.
            Hazard::ShiftAmount
            | Hazard::SignedWrap
            | Hazard::UnsignedWrap
            | Hazard::Inexact
            | Hazard::FloatRange
            | Hazard::Lane
            | Hazard::Undef
            | Hazard::ReadOnly
            | Hazard::SlotSize
            | Hazard::Lifetime
            | Hazard::OddWidth
            | Hazard::Padding
            | Hazard::Uninitialised
            | Hazard::Punning => {}
        }
    }

    fn access(&mut self, instruction: &mut Instruction) {
        let mut access = self.program.access(instruction).expect(ALLOWED);
        let address = &mut instruction.operands[access.pointer];
        let pointer = self.tracker.bounded(&self.builder, address);
        let alias_set = pointer.alias_set;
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
        *address = self.builder.guard_access(access, &pointer);
    }

    /// A copy becomes `memmove`, which LLVM turns back where it can tell that nothing overlaps.
    fn copy_or_fill(&mut self, call: &mut Instruction) {
        let copies = self.program.memory_intrinsic(call) == Some(MemoryIntrinsic::Copy);
        for index in 1..=1 + usize::from(copies) {
            let pointer = self.tracker.bounded(&self.builder, &call.operands[index]);
            call.operands[index] =
                (self.builder).guard_range(&call.operands[3], &pointer, index == 1);
        }
        let name = if copies { "memmove" } else { "memset" };
        call.operands[0].value = Value::Global(self.builder.globals.intrinsic(name, call.whole));
        call.head.ty = TypeId::VOID;
        drop_pointer_promises(call);
    }

    /// Sends a call to a copy of its callee, with the bounds of its pointer arguments.
    fn call_copy(&mut self, copy: usize, call: &mut Instruction) {
        let callee = &self.findings.versions[copy].pointers;
        let mut bounds = Vec::new();
        for (param, pointer) in callee.body.params.iter().zip(&call.operands[1..]) {
            if callee.bounded_params.contains(param) {
                bounds.extend(self.tracker.of(&self.builder, pointer));
            }
        }
        let end = 1 + callee.body.params.len();
        if let Detail::Call(detail) = &mut call.head.detail {
            let params = &mut detail.attributes.params;
            params.resize(end - 1 + bounds.len(), Vec::new());
        }
        call.operands.splice(end..end, bounds);
        let function = self.functions[copy];
        call.operands[0].value = Value::Global(function);
        call.head.ty = self.builder.globals.tables.globals[function].ty;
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
            (self.findings.alias_sets).of_object(self.version.index, Object::Slot(slot));
        allocation.align = allocation.align.max(alias_set.claimed_align);
        if let Some(length) = allocation.length {
            let length = self.builder.slot_length(&mut alloca, length, allocation);
            self.tracker
                .measure(&mut self.builder, Object::Slot(slot), length);
        }
        self.builder
            .zeroed_slot(alloca, slot, allocation, &self.program.type_info);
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

/// Replaces each label of `body` among the operands with the one that `labels` has for its block.
fn relabel(body: &Body, operands: &mut [Operand], labels: &[LocalId]) {
    for operand in operands {
        if let Value::Repeat(members) = &mut operand.value {
            relabel(body, members, labels);
        } else if operand.ty == TypeId::LABEL
            && let Some(block) = cfg::label(body, operand)
        {
            operand.value = Value::Local(labels[block]);
        }
    }
}
