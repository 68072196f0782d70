//! Tracks poison at run time, so that a guard panics only if the poison is used.
//!
//! An instruction that would make poison gives an ordinary value instead. Beside each value that
//! may be computed from one goes a shadow: an `i32` for each of its scalars, which is 0 or the code
//! of the message that names the instruction. Safety does not depend on the shadows.

use ir_model::IntPredicate::Ne;
use ir_model::hash::Set;
use ir_model::intrinsic::{Property, Slot};
use ir_model::opcode::Opcode;
use ir_model::*;

use super::builder::Builder;
use crate::analysis::{
    MaskedAccess, PointerAnalysis, PoisonUse, Position, Program, is_sure_to_fault, poison_use,
};
use crate::safety::findings::Findings;
use crate::safety::versions::Version;

/// The shadows in one version of a function.
pub(super) struct Shadows<'a> {
    program: &'a Program<'a>,
    pointers: &'a PointerAnalysis<'a>,
    /// The shadow of each value that may be poison.
    shadows: Table<LocalId, Option<LocalId>>,
    /// The instructions whose poison is sure to be used, and which therefore panic at once.
    eager: Set<Position>,
}

impl<'a> Shadows<'a> {
    /// Finds the values that need a shadow, and creates its local.
    pub fn new(
        findings: &'a Findings<'a>,
        version: &'a Version<'a>,
        builder: &mut Builder,
    ) -> Self {
        let (program, pointers) = (findings.program, &version.pointers);
        let mut this = Self {
            program,
            pointers,
            shadows: pointers.body.locals.map(|_| None),
            eager: Set::default(),
        };

        let classify = |user: &Instruction, index| poison_use(program, pointers, user, index);
        let mut pending = Vec::new();
        for (position, instruction) in pointers.instructions() {
            let hazards = findings.hazards(version, position);
            if hazards.iter().any(|hazard| hazard.makes_poison()) {
                match is_sure_to_fault(program, pointers, position, &classify) {
                    true => _ = this.eager.insert(position),
                    false => pending.extend(instruction.head.result),
                }
            }
        }
        if pending.is_empty() {
            return this;
        }
        let mut users = pointers.body.locals.map(|_| Vec::new());
        for (position, user) in pointers.instructions() {
            for (index, operand) in user.operands.iter().enumerate() {
                if let Some(local) = operand.local() {
                    users[local].push((position, user, index));
                }
            }
        }
        while let Some(value) = pending.pop() {
            if this.shadows[value].is_none()
                && let Some(ty) = this.shadow_type(builder, pointers.body.locals[value].ty)
            {
                this.shadows[value] = Some(builder.fresh(ty, "poison"));
                for &(position, user, index) in &users[value] {
                    if let PoisonUse::Propagates | PoisonUse::MayPropagate =
                        this.use_at(position, user, index)
                    {
                        pending.extend(user.head.result);
                    }
                }
            }
        }
        this
    }

    pub fn has_shadow(&self, instruction: &Instruction) -> bool {
        (instruction.head.result).is_some_and(|result| self.shadows[result].is_some())
    }

    pub fn is_eager(&self, position: Position) -> bool {
        self.eager.contains(&position)
    }

    fn use_at(&self, position: Position, user: &Instruction, index: usize) -> PoisonUse {
        match poison_use(self.program, self.pointers, user, index) {
            PoisonUse::Propagates if self.is_eager(position) => PoisonUse::Faults,
            other => other,
        }
    }

    /// None for a type that has no scalars.
    fn shadow_type(&self, builder: &mut Builder, ty: TypeId) -> Option<TypeId> {
        let scalars = self.program.type_info.scalars(ty);
        match (&self.program.tables.types[ty], scalars) {
            (Type::Vector { .. }, _) => Some(builder.globals.shaped_like(ty, TypeId::I32)),
            (_, Some(0)) => None,
            (_, None | Some(1)) => Some(TypeId::I32),
            (_, Some(count)) => Some(vector(builder, count)),
        }
    }

    fn of(&self, builder: &Builder, operand: &Operand) -> Option<Operand> {
        Some(builder.local(self.shadows[operand.local()?]?))
    }

    /// Panics if an operand is poison where that is a fault.
    pub fn guard_uses(&self, builder: &mut Builder, position: Position, instruction: &Instruction) {
        for (index, operand) in instruction.operands.iter().enumerate() {
            let Some(shadow) = self.of(builder, operand) else {
                continue;
            };
            match self.use_at(position, instruction, index) {
                PoisonUse::Faults => builder.fault_if_poison(shadow),
                PoisonUse::FaultsIfOn(mask) => {
                    let none = builder.operand(shadow.ty, Value::Zero);
                    let used = builder.select(instruction.operands[mask].clone(), shadow, none);
                    builder.fault_if_poison(used);
                }
                _ => {}
            }
        }
    }

    /// Defines the shadow of an instruction's result. `failures` are the conditions under which the
    /// instruction itself makes poison. Each may be poison if an earlier one is true.
    pub fn define(
        &self,
        builder: &mut Builder,
        position: Position,
        instruction: &Instruction,
        failures: Vec<(Operand, &str)>,
    ) {
        let Some(result) = (instruction.head.result).and_then(|it| self.shadows[it]) else {
            return;
        };
        let ty = builder.local(result).ty;
        if instruction.opcode == Opcode::Phi {
            let input = |(index, operand): (usize, &Operand)| match index % 2 {
                0 => {
                    (self.of(builder, operand)).unwrap_or_else(|| builder.operand(ty, Value::Zero))
                }
                _ => operand.clone(),
            };
            let inputs = instruction.operands.iter().enumerate().map(input).collect();
            builder.emit(Opcode::Phi, inputs, Some(result));
            return;
        }
        let mut shadow = self.picked(builder, instruction, ty);
        for (fails, problem) in failures.into_iter().rev() {
            let code = builder.globals.message(problem, builder.span).0;
            shadow = builder.select(fails, builder.int(ty, code), shadow);
        }
        // Poison in an operand is the earlier cause, so it wins.
        for (index, operand) in instruction.operands.iter().enumerate() {
            if self.use_at(position, instruction, index) == PoisonUse::Propagates
                && (instruction.opcode, index) != (Opcode::InsertElement, 1)
                && (instruction.opcode, index) != (Opcode::InsertValue, 1)
                && let Some(own) = self.of(builder, operand)
            {
                let spread = self.spread(builder, (operand.ty, own), instruction, ty);
                shadow = first_poison(builder, spread, shadow);
            }
        }
        builder.emit(Opcode::BitCast, vec![shadow], Some(result));
    }

    /// Picks from the operands' shadows as the instruction picks from its operands.
    fn picked(&self, builder: &mut Builder, instruction: &Instruction, ty: TypeId) -> Operand {
        let operands = &instruction.operands;
        let mut shadow = |index: usize| {
            let ty = self
                .shadow_type(builder, operands[index].ty)
                .unwrap_or(TypeId::I32);
            let own = self.of(builder, &operands[index]);
            builder.operand(ty, own.map_or(Value::Zero, |own| own.value))
        };
        let field = self.program.type_info.field_scalars(instruction);
        let inputs = match instruction.opcode {
            Opcode::Select => vec![operands[0].clone(), shadow(1), shadow(2)],
            Opcode::Call if let Some(load) = MaskedAccess::of(self.program, instruction) => {
                let (passed, loaded) = (shadow(load.data), builder.operand(ty, Value::Zero));
                return builder.select(operands[load.mask].clone(), loaded, passed);
            }
            Opcode::Call
                if let Some(intrinsic) = self.program.intrinsic(instruction)
                    && intrinsic.has(Property::MovesLanes) =>
            {
                let argument = |index: usize| match intrinsic.forms[0][index] {
                    Slot::BitsLike(_) => operands[index].clone(),
                    _ => shadow(index),
                };
                let arguments = (1..operands.len()).map(argument).collect();
                return builder.intrinsic(intrinsic.name, ty, arguments);
            }
            Opcode::ExtractElement => vec![shadow(0), operands[1].clone()],
            Opcode::InsertElement | Opcode::ShuffleVector => {
                vec![shadow(0), shadow(1), operands[2].clone()]
            }
            Opcode::ExtractValue if let Some(field) = field => {
                let whole = shadow(0);
                return gather(builder, whole, ty, &|lane| Some(field.start + lane));
            }
            Opcode::InsertValue if let Some(field) = field => {
                let (whole, part) = (shadow(0), shadow(1));
                let outside = |lane| (!field.contains(&lane)).then_some(lane);
                let inside = |lane| field.contains(&lane).then(|| lane - field.start);
                let rest = gather(builder, whole, ty, &outside);
                let part = gather(builder, part, ty, &inside);
                return builder.binary(Opcode::Or, &rest, &part);
            }
            _ => return builder.operand(ty, Value::Zero),
        };
        builder.compute(instruction.opcode, ty, inputs)
    }

    /// Reshapes the shadow of an operand of type `source` to `ty`, so that each lane marks the lanes that are
    /// computed from it.
    fn spread(
        &self,
        builder: &mut Builder,
        (source, shadow): (TypeId, Operand),
        instruction: &Instruction,
        ty: TypeId,
    ) -> Operand {
        let (from, to) = (lanes(builder, shadow.ty), lanes(builder, ty));
        let are_vectors = shadow.ty != TypeId::I32 && ty != TypeId::I32;
        match (instruction.opcode, from, to) {
            _ if shadow.ty == ty => shadow,
            // The fields of a result such as that of `sadd.with.overflow` each have the operand's lanes.
            (Opcode::Call, Some(from), Some(to)) if to % from == 0 => {
                gather(builder, shadow, ty, &|lane| Some(lane % from))
            }
            (Opcode::BitCast, Some(from), Some(to @ 2..)) => {
                let overlapping = |lane: usize| lane * from / to..((lane + 1) * from).div_ceil(to);
                let most = (0..to)
                    .map(|lane| overlapping(lane).len())
                    .max()
                    .unwrap_or(0);
                (0..most).fold(builder.operand(ty, Value::Zero), |rest, nth| {
                    let picked = gather(builder, shadow.clone(), ty, &|lane| {
                        overlapping(lane).nth(nth)
                    });
                    first_poison(builder, picked, rest)
                })
            }
            // One length is spliced, so the lanes that overlap are found by casting a mask in the same way.
            (Opcode::BitCast, None, _) | (Opcode::BitCast, _, None) if are_vectors => {
                let [from, to] =
                    [source, instruction.head.ty].map(|ty| self.as_integers(builder, ty));
                let is_poison = builder.icmp(Ne, &shadow, &builder.int(shadow.ty, 0));
                let mask = builder.cast(Opcode::SExt, &is_poison, from);
                let mask = builder.cast(Opcode::BitCast, &mask, to);
                let is_poison = builder.icmp(Ne, &mask, &builder.int(to, 0));
                let code = builder.any_code(shadow);
                let codes = builder.broadcast(&code, ty);
                builder.select(is_poison, codes, builder.int(ty, 0))
            }
            // The lengths are equal. The types differ only because each splice of a length has its own id.
            (_, None, _) | (_, _, None) if are_vectors => shadow,
            _ => {
                let code = builder.any_code(shadow);
                builder.broadcast(&code, ty)
            }
        }
    }

    /// The vector of integers that has the length and the lane width of a vector of numbers.
    fn as_integers(&self, builder: &mut Builder, vector: TypeId) -> TypeId {
        match self.program.tables.types[self.program.type_info.lane(vector)] {
            Type::Float(kind) => {
                let lane = builder.globals.int(kind.bits());
                builder.globals.shaped_like(vector, lane)
            }
            _ => vector,
        }
    }
}

/// The type of a shadow that is a vector of this many codes.
fn vector(builder: &mut Builder, len: usize) -> TypeId {
    let vector = Type::Vector {
        len: Count::Known(len as u64),
        scalable: false,
        element: TypeId::I32,
    };
    builder.globals.tables.types.intern(vector)
}

/// The number of codes in a shadow, unless it is spliced.
fn lanes(builder: &Builder, ty: TypeId) -> Option<usize> {
    match builder.globals.tables.types[ty].lanes() {
        Some(Count::Known(len)) => Some(len as usize),
        Some(Count::Splice(_)) => None,
        None => Some(1),
    }
}

/// A shadow of type `ty`, each of whose lanes is the lane of `from` that `pick` names, or 0.
fn gather(
    builder: &mut Builder,
    from: Operand,
    ty: TypeId,
    pick: &dyn Fn(usize) -> Option<usize>,
) -> Operand {
    let [len, count] = [from.ty, ty].map(|ty| lanes(builder, ty).unwrap_or(1));
    let [from_type, mask_type] = [len, count].map(|len| vector(builder, len));
    let mask = (0..count).map(|lane| builder.int(TypeId::I32, pick(lane).unwrap_or(len) as u64));
    let mask = builder.operand(
        mask_type,
        Value::Aggregate(Brackets::Vector, mask.collect()),
    );
    let from = builder.cast(Opcode::BitCast, &from, from_type);
    let operands = vec![from, builder.operand(from_type, Value::Zero), mask];
    let picked = builder.compute(Opcode::ShuffleVector, mask_type, operands);
    builder.cast(Opcode::BitCast, &picked, ty)
}

/// In each lane, the code of `first` unless that is 0, and otherwise that of `second`.
fn first_poison(builder: &mut Builder, first: Operand, second: Operand) -> Operand {
    if matches!(second.value, Value::Zero) {
        return first;
    }
    let is_poison = builder.icmp(Ne, &first, &builder.int(first.ty, 0));
    builder.select(is_poison, first, second)
}

impl Builder<'_, '_> {
    /// Appends an instruction so that it gives some ordinary value where it would give poison.
    pub fn push_without_poison(&mut self, mut instruction: Instruction) {
        instruction.head.flags -= Flags::NSW | Flags::NUW | Flags::EXACT;
        let wraps = matches!(
            instruction.opcode,
            Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Trunc
        );
        let Some(result) = instruction.head.result.filter(|_| !wraps) else {
            self.push(instruction);
            return;
        };
        let raw = self.fresh(self.local(result).ty, "raw");
        self.push(instruction).head.result = Some(raw);
        self.emit(Opcode::Freeze, vec![self.local(raw)], Some(result));
    }

    fn fault_if_poison(&mut self, shadow: Operand) {
        let is_poison = self.icmp(Ne, &shadow, &self.int(shadow.ty, 0));
        self.leave_if(is_poison, &|builder| {
            let code = builder.any_code(shadow.clone());
            builder.fault_with_code(code);
        });
    }

    /// The code in some lane of a shadow that has one, or 0.
    fn any_code(&mut self, shadow: Operand) -> Operand {
        match shadow.ty {
            TypeId::I32 => shadow,
            _ => self.intrinsic("vector.reduce.umax", TypeId::I32, vec![shadow]),
        }
    }
}

/// Replaces each `undef` and `poison` in a constant with zero.
pub(super) fn zero_undef(operand: &mut Operand) {
    match &mut operand.value {
        Value::Undef | Value::Poison => operand.value = Value::Zero,
        Value::Aggregate(_, parts) => parts.iter_mut().for_each(zero_undef),
        Value::Splat(part) => zero_undef(part),
        _ => {}
    }
}
