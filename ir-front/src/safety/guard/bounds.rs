//! The run-time bounds that guarded code computes alongside each pointer.

use std::collections::hash_map::Entry;

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::*;

use super::builder::{Builder, alloca_detail};

use super::globals::Globals;
use super::offset::{NOWHERE, advance};
use super::poison::zero_undef;
use crate::analysis::{Allocation, Object, PointerAnalysis, Position, Provenance};
use crate::safety::alias_sets::AliasSet;
use crate::safety::findings::Findings;
use crate::safety::versions::Version;

/// A pointer's offset, and its object's start, size and writability. Offsets and sizes count units
/// of the pointer's alias set.
pub(super) type Bounds = [Operand; 4];

/// The [`Bounds`] of a pointer that is about to be accessed, and its alias set.
pub(super) struct BoundedPointer {
    pub offset: Operand,
    pub base: Operand,
    pub size: Operand,
    pub writable: Operand,
    pub alias_set: AliasSet,
}

const PART_NAMES: [&str; 4] = ["offset", "base", "size", "writable"];

pub(super) fn part_types(globals: &mut Globals) -> [TypeId; 4] {
    [globals.int(64), TypeId::PTR, globals.int(64), TypeId::I1]
}

/// The bounds of the pointers in one version of a function.
pub(super) struct BoundsTracker<'a> {
    findings: &'a Findings<'a>,
    version: &'a Version<'a>,
    pointers: &'a PointerAnalysis<'a>,
    /// The bounds of each local whose offset is not a constant.
    bounds: Map<LocalId, Bounds>,
    /// The new locals of each provenance node. For a pointer these are the first parts of its bounds, and it
    /// shares the rest with its operand. For the contents of a spill they are the slots that hold those parts.
    own: Vec<Vec<LocalId>>,
    /// The size of each object that has a length.
    sizes: Map<Object, LocalId>,
}

impl<'a> BoundsTracker<'a> {
    /// Creates the locals for all bounds, and emits what the entry block needs. The bounds that the
    /// caller passes are added to `params`.
    pub fn new(
        findings: &'a Findings<'a>,
        version: &'a Version<'a>,
        builder: &mut Builder,
        params: &mut Vec<LocalId>,
    ) -> Self {
        let pointers = &version.pointers;
        let mut tracker = Self {
            findings,
            version,
            pointers,
            bounds: Map::default(),
            own: vec![Vec::new(); pointers.nodes.len()],
            sizes: Map::default(),
        };
        for borrow in pointers.passed_sizes() {
            params.push(tracker.take_size(builder, borrow));
        }
        tracker.declare_sizes(builder);
        for &param in &pointers.body.params {
            if pointers.bounded_params.contains(&param) {
                params.extend(tracker.declare(builder, param, 4, empty_bounds(builder)));
            } else if let Provenance::Within(object) = pointers.nodes[param.index()] {
                let start = tracker.start_of(builder, object);
                tracker.bounds.insert(param, start);
            }
        }
        for (_, instruction) in pointers.instructions() {
            let Some(result) = instruction.head.result else {
                continue;
            };
            match (pointers.of_result(instruction), instruction.opcode) {
                (Provenance::At(..), Opcode::Alloca) => tracker.spill_bounds(builder, result),
                (Provenance::At(..) | Provenance::Unknown, _) => {}
                (_, opcode @ (Opcode::GetElementPtr | Opcode::BitCast)) => {
                    let from = tracker.of(builder, &instruction.operands[0]);
                    let count = usize::from(opcode == Opcode::GetElementPtr);
                    tracker.declare(builder, result, count, from);
                }
                (_, Opcode::Call) if pointers.call_bases.contains_key(&result) => {
                    let from = tracker.of(builder, pointers.call_bases[&result]);
                    tracker.declare(builder, result, 1, from);
                }
                (Provenance::Within(object), _) => {
                    let start = tracker.of_object(builder, object);
                    tracker.declare(builder, result, 1, start);
                }
                _ => _ = tracker.declare(builder, result, 4, empty_bounds(builder)),
            }
        }
        tracker
    }

    /// Gives a new parameter, for the size of a borrow in bytes.
    fn take_size(&mut self, builder: &mut Builder, borrow: LocalId) -> LocalId {
        let [bytes, size] = ["bytes", "size"].map(|name| builder.fresh(builder.i64, name));
        let unit = builder.const_i64(self.alias_set(&builder.local(borrow)).unit());
        // The mask changes no size, and tells LLVM that it is not negative.
        let mask = builder.const_i64(i64::MAX);
        let bounded = builder.binary(Opcode::And, &builder.local(bytes), &mask);
        builder.emit(Opcode::UDiv, vec![bounded, unit], Some(size));
        self.sizes.insert(Object::Param(borrow), size);
        bytes
    }

    /// Computes the sizes of the slices and variables that have a length. A slot's is computed at its `alloca`.
    fn declare_sizes(&mut self, builder: &mut Builder) {
        let pointers = self.pointers;
        let locals = pointers.nodes.iter().copied();
        let operands = pointers.instructions().flat_map(|(_, code)| &code.operands);
        let used = locals.chain(operands.map(|operand| pointers.of(operand)));
        let bases = (pointers.edges.iter()).map(|edge| pointers.of_input(edge.from));
        for object in used.chain(bases).filter_map(Provenance::object) {
            let Some(
                allocation @ Allocation {
                    length: Some(length),
                    ..
                },
            ) = pointers.allocation(object)
            else {
                continue;
            };
            let Entry::Vacant(size) = self.sizes.entry(object) else {
                continue;
            };
            size.insert(builder.fresh(builder.i64, "size"));
            let length = match object {
                Object::Param(_) => builder.slice_length(length, allocation),
                Object::Global(_) => builder.variable_length(length, allocation),
                Object::Slot(_) => continue,
            };
            self.measure(builder, object, length);
        }
    }

    /// Defines the size of an object from its length, which must be too small for that to overflow.
    pub fn measure(&self, builder: &mut Builder, object: Object, length: Operand) {
        let operands = vec![length, builder.const_i64(self.units(object))];
        let size = builder.emit(Opcode::Mul, operands, Some(self.sizes[&object]));
        size.flags = Flags::NUW | Flags::NSW;
    }

    /// The size of an object, or of each element if it has a length.
    fn units(&self, object: Object) -> u64 {
        let set = (self.findings.alias_sets).of_object(self.version.index, object);
        self.allocation(object).size / set.unit()
    }

    fn allocation(&self, object: Object) -> Allocation {
        (self.pointers.allocation(object))
            .expect("the caller passes the bounds of any other object")
    }

    /// Gives a pointer new locals for the first `count` parts of its bounds, and takes the rest from `bounds`.
    fn declare(
        &mut self,
        builder: &mut Builder,
        pointer: LocalId,
        count: usize,
        mut bounds: Bounds,
    ) -> Vec<LocalId> {
        let own: Vec<_> = (0..count)
            .map(|part| builder.fresh(bounds[part].ty, PART_NAMES[part]))
            .collect();
        for (part, &local) in bounds.iter_mut().zip(&own) {
            *part = builder.local(local);
        }
        self.bounds.insert(pointer, bounds);
        self.own[pointer.index()] = own.clone();
        own
    }

    /// If a slot is a spill, adds slots beside it for the parts of its pointer's bounds that can change.
    fn spill_bounds(&mut self, builder: &mut Builder, slot: LocalId) {
        let Some(node) = self.pointers.contents(slot) else {
            return;
        };
        let count = match self.pointers.nodes[node] {
            Provenance::Unknown => 0,
            Provenance::Within(_) => 1,
            _ => 4,
        };
        for initial in empty_bounds(builder).into_iter().take(count) {
            let slot = builder.fresh(TypeId::PTR, "spill");
            let head = builder.emit(Opcode::Alloca, Vec::new(), Some(slot));
            (head.ty, head.detail) = (initial.ty, alloca_detail(None));
            builder.store(initial, builder.local(slot), None);
            self.own[node].push(slot);
        }
    }

    pub fn alias_set(&self, pointer: &Operand) -> AliasSet {
        self.findings.alias_sets.of(self.version, pointer)
    }

    /// The bounds of a pointer. Those of null, or of one that has none, admit no access.
    pub fn of(&self, builder: &Builder, pointer: &Operand) -> Bounds {
        match (self.pointers.of(pointer), &pointer.value) {
            (Provenance::At(object, offset), _) => {
                let mut bounds = self.of_object(builder, object);
                bounds[0] = builder.const_i64(offset / self.alias_set(pointer).unit());
                bounds
            }
            (_, Value::Local(local)) if self.bounds.contains_key(local) => {
                self.bounds[local].clone()
            }
            _ => empty_bounds(builder),
        }
    }

    pub fn bounded(&self, builder: &Builder, pointer: &Operand) -> BoundedPointer {
        let [offset, base, size, writable] = self.of(builder, pointer);
        BoundedPointer {
            offset,
            base,
            size,
            writable,
            alias_set: self.alias_set(pointer),
        }
    }

    fn of_object(&self, builder: &Builder, object: Object) -> Bounds {
        match object {
            Object::Param(param) if self.bounds.contains_key(&param) => self.bounds[&param].clone(),
            _ => self.start_of(builder, object),
        }
    }

    fn start_of(&self, builder: &Builder, object: Object) -> Bounds {
        let size = match self.sizes.get(&object) {
            Some(&size) => builder.local(size),
            None => builder.const_i64(self.units(object)),
        };
        let base = match object {
            Object::Global(id) => builder.operand(TypeId::PTR, Value::Global(id)),
            Object::Slot(local) | Object::Param(local) => builder.local(local),
        };
        [
            builder.const_i64(0),
            base,
            size,
            builder.bool(self.allocation(object).writable),
        ]
    }

    /// Emits the bounds of the pointer that an instruction computes, loads or stores.
    pub fn follow(&self, builder: &mut Builder, position: Position, instruction: &Instruction) {
        let operands = &instruction.operands;
        let slots =
            |address| (self.pointers.spill(address)).map_or(&[][..], |node| &self.own[node]);
        let Some(pointer) = instruction.head.result else {
            if instruction.opcode == Opcode::Store {
                for (part, &slot) in slots(&operands[1]).iter().enumerate() {
                    let value = self.of(builder, &operands[0])[part].clone();
                    builder.store(value, builder.local(slot), None);
                }
            }
            return;
        };
        let own = &self.own[pointer.index()];
        if !own.is_empty()
            && let Some(table) = self.pointers.table(instruction)
        {
            return self.follow_table(builder, instruction, table, own);
        }
        for (part, &result) in own.iter().enumerate() {
            let (opcode, operands) = match instruction.opcode {
                Opcode::GetElementPtr => {
                    let [base, ..] = self.of(builder, &operands[0]);
                    let (program, unit) = (
                        self.findings.program,
                        self.alias_set(&builder.local(pointer)).unit(),
                    );
                    let offset = advance(builder, program, self.pointers, position, base, unit);
                    (Opcode::BitCast, vec![offset])
                }
                // `follow_result` defines it, after the call.
                Opcode::Call => continue,
                Opcode::Load => (Opcode::Load, vec![builder.local(slots(&operands[0])[part])]),
                phi_or_select => {
                    let part_of = |operand: &Operand| match operand.ty {
                        TypeId::PTR => self.of(builder, operand)[part].clone(),
                        _ => operand.clone(),
                    };
                    (phi_or_select, operands.iter().map(part_of).collect())
                }
            };
            builder.emit(opcode, operands, Some(result));
        }
    }

    /// Defines `own` as the bounds of the pointer that `read` takes from a table.
    fn follow_table(
        &self,
        builder: &mut Builder,
        read: &Instruction,
        table: GlobalId,
        own: &[LocalId],
    ) {
        let position = match &read.operands[..] {
            [address] => {
                let unit = builder.const_i64(self.alias_set(address).unit());
                builder.binary(Opcode::Mul, &self.of(builder, address)[0], &unit)
            }
            relative => {
                let mut position = relative[2].clone();
                zero_undef(&mut position);
                builder.cast(Opcode::SExt, &position, builder.i64)
            }
        };
        let pointer = builder.local(read.head.result.expect("it has a value"));
        let unit = self.alias_set(&pointer).unit();
        builder.load_bounds(self.findings.program, (table, &position), unit, own);
    }

    /// After a call, defines the offset of its result as the distance from the start of its object.
    pub fn follow_result(&self, builder: &mut Builder, call: &Instruction) {
        if let (Opcode::Call, Some(result)) = (call.opcode, call.head.result)
            && self.pointers.call_bases.contains_key(&result)
            && let [offset, ..] = self.own[result.index()][..]
        {
            let ends = [builder.local(result), self.bounds[&result][1].clone()];
            let addresses = ends.map(|end| builder.cast(Opcode::PtrToInt, &end, builder.i64));
            builder.emit(Opcode::Sub, addresses.into(), Some(offset));
        }
    }
}

/// Bounds that admit no access.
pub(super) fn empty_bounds(builder: &Builder) -> Bounds {
    [
        builder.const_i64(NOWHERE),
        builder.operand(TypeId::PTR, Value::Null),
        builder.const_i64(0),
        builder.bool(true),
    ]
}
