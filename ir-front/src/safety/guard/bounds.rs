//! The values that travel beside a pointer, and say what it may reach.

use std::collections::hash_map::Entry;

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::*;

use super::items::Items;
use super::writer::{Writer, access};
use crate::safety::analysis::Analysis;
use crate::safety::measure::Term;
use crate::safety::origin::{Object, Origin};
use crate::safety::pointers::Pointers;
use crate::safety::program::Room;
use crate::safety::regions::Region;

/// A pointer's offset, and its object's start, size and writability. Offsets and sizes count units
/// of the pointer's region.
pub(super) type Bounds = [Operand; 4];

const PART_NAMES: [&str; 4] = ["offset", "base", "size", "writable"];

pub(super) fn part_types(items: &mut Items) -> [TypeId; 4] {
    [items.int(64), TypeId::PTR, items.int(64), TypeId::I1]
}

/// The bounds of the pointers in one version of a function.
pub(super) struct Tracker<'a> {
    analysis: &'a Analysis<'a>,
    index: usize,
    pointers: &'a Pointers<'a>,
    /// Of each local whose offset is not a constant.
    bounds: Map<LocalId, Bounds>,
    /// The locals that hold the parts of a pointer's bounds that it does not share with another.
    own: Map<LocalId, Vec<LocalId>>,
    /// The slots that hold the bounds of what a spill holds, by its node.
    spilled: Map<usize, Vec<LocalId>>,
    /// The size of each object that has a length.
    sizes: Map<Object, LocalId>,
}

impl<'a> Tracker<'a> {
    /// Names all bounds, and emits what the entry block needs. Lent ones are added to `params`.
    pub fn new(
        analysis: &'a Analysis<'a>,
        index: usize,
        writer: &mut Writer,
        params: &mut Vec<LocalId>,
    ) -> Self {
        let pointers = &analysis.versions[index].pointers;
        let mut tracker = Self {
            analysis,
            index,
            pointers,
            bounds: Map::default(),
            own: Map::default(),
            spilled: Map::default(),
            sizes: Map::default(),
        };
        tracker.name_sizes(writer);
        for &param in &pointers.body.params {
            match pointers.of_node(param.index()) {
                Origin::Within(Object::Lent(_)) => {
                    params.extend(tracker.name(writer, param, 4, nowhere(writer)))
                }
                Origin::Within(object) => {
                    _ = tracker
                        .bounds
                        .insert(param, tracker.start_of(writer, object))
                }
                _ => {}
            }
        }
        for (_, instruction) in pointers.instructions() {
            let Some(result) = instruction.head.result else {
                continue;
            };
            match (pointers.of_result(instruction), instruction.opcode) {
                (Origin::At(..), Opcode::Alloca) => tracker.spill_bounds(writer, result),
                (Origin::At(..) | Origin::Unknown, _) => {}
                (_, opcode @ (Opcode::GetElementPtr | Opcode::BitCast)) => {
                    let from = tracker.of(writer, &instruction.operands[0]);
                    tracker.name(
                        writer,
                        result,
                        usize::from(opcode == Opcode::GetElementPtr),
                        from,
                    );
                }
                (_, Opcode::Call) => {
                    let from = tracker.of(writer, pointers.stems[&result]);
                    tracker.name(writer, result, 1, from);
                }
                (Origin::Within(object), _) => {
                    let start = tracker.of_object(writer, object);
                    tracker.name(writer, result, 1, start);
                }
                _ => _ = tracker.name(writer, result, 4, nowhere(writer)),
            }
        }
        tracker
    }

    /// Measures the slices and the variables that have a length. A slot is measured where it is made.
    fn name_sizes(&mut self, writer: &mut Writer) {
        let pointers = self.pointers;
        let locals = (0..pointers.nodes()).map(|node| pointers.of_node(node));
        let operands = pointers.instructions().flat_map(|(_, code)| &code.operands);
        let origins = locals.chain(operands.map(|operand| pointers.of(operand)));
        let stems = pointers
            .links
            .iter()
            .map(|link| pointers.of_source(link.from));
        for object in origins.chain(stems).filter_map(Origin::object) {
            let Some(
                room @ Room {
                    length: Some(length),
                    ..
                },
            ) = pointers.room(object)
            else {
                continue;
            };
            let Entry::Vacant(size) = self.sizes.entry(object) else {
                continue;
            };
            size.insert(writer.fresh(writer.i64, "size"));
            let length = match object {
                Object::Borrowed(_) => writer.slice_length(length, room),
                Object::Variable(_) => writer.variable_length(length, room),
                Object::Slot(_) | Object::Lent(_) => continue,
            };
            self.measure(writer, object, length);
        }
    }

    /// Defines the size of an object from its length, which must be too small for that to overflow.
    pub fn measure(&self, writer: &mut Writer, object: Object, length: Operand) {
        let operands = vec![length, writer.int(writer.i64, self.units(object))];
        let size = writer.emit(Opcode::Mul, operands, Some(self.sizes[&object]));
        size.flags = Flags::NUW | Flags::NSW;
    }

    /// The size of an object, or of each element if it has a length.
    fn units(&self, object: Object) -> u64 {
        self.room(object).size / self.analysis.regions.of_object(self.index, object).unit()
    }

    fn room(&self, object: Object) -> Room {
        (self.pointers.room(object)).expect("a lent object has its bounds from the start")
    }

    /// Gives a pointer new locals for the first `count` parts of its bounds.
    fn name(
        &mut self,
        writer: &mut Writer,
        pointer: LocalId,
        count: usize,
        mut bounds: Bounds,
    ) -> Vec<LocalId> {
        let own: Vec<_> = (0..count)
            .map(|part| writer.fresh(bounds[part].ty, PART_NAMES[part]))
            .collect();
        for (part, &local) in bounds.iter_mut().zip(&own) {
            *part = writer.local(local);
        }
        self.bounds.insert(pointer, bounds);
        self.own.insert(pointer, own.clone());
        own
    }

    fn spill_bounds(&mut self, writer: &mut Writer, slot: LocalId) {
        let Some(node) = self.pointers.contents(slot) else {
            return;
        };
        let count = match self.pointers.of_node(node) {
            Origin::Unknown => 0,
            Origin::Within(_) => 1,
            _ => 4,
        };
        for initial in nowhere(writer).into_iter().take(count) {
            let slot = writer.fresh(TypeId::PTR, "spill");
            let head = writer.emit(Opcode::Alloca, Vec::new(), Some(slot));
            (head.ty, head.detail) = (
                initial.ty,
                Detail::Alloca {
                    align: None,
                    address_space: 0,
                },
            );
            writer.store(initial, writer.local(slot), None);
            self.spilled.entry(node).or_default().push(slot);
        }
    }

    pub fn region(&self, pointer: &Operand) -> Region {
        self.analysis
            .regions
            .of(self.index, &self.analysis.versions[self.index], pointer)
    }

    /// The bounds of a pointer. Those of null, or of one that has none, admit no access.
    pub fn of(&self, writer: &Writer, pointer: &Operand) -> Bounds {
        match (self.pointers.of(pointer), &pointer.value) {
            (Origin::At(object, offset), _) => {
                let mut bounds = self.of_object(writer, object);
                bounds[0] = writer.int(writer.i64, offset / self.region(pointer).unit());
                bounds
            }
            (_, Value::Local(local)) if self.bounds.contains_key(local) => {
                self.bounds[local].clone()
            }
            _ => nowhere(writer),
        }
    }

    fn of_object(&self, writer: &Writer, object: Object) -> Bounds {
        match object {
            Object::Borrowed(param) | Object::Lent(param) if self.bounds.contains_key(&param) => {
                self.bounds[&param].clone()
            }
            _ => self.start_of(writer, object),
        }
    }

    fn start_of(&self, writer: &Writer, object: Object) -> Bounds {
        let size = match self.sizes.get(&object) {
            Some(&size) => writer.local(size),
            None => writer.int(writer.i64, self.units(object)),
        };
        let base = match object {
            Object::Variable(id) => writer.operand(TypeId::PTR, Value::Global(id)),
            Object::Slot(local) | Object::Borrowed(local) | Object::Lent(local) => {
                writer.local(local)
            }
        };
        [
            writer.int(writer.i64, 0),
            base,
            size,
            writer.bool(self.room(object).writable),
        ]
    }

    /// Does to the bounds what an instruction does to a pointer.
    pub fn follow(&self, writer: &mut Writer, instruction: &Instruction) {
        let operands = &instruction.operands;
        let slots = |address| {
            self.pointers
                .spill(address)
                .and_then(|node| self.spilled.get(&node))
                .into_iter()
                .flatten()
        };
        if instruction.opcode == Opcode::Store {
            for (part, &slot) in slots(&operands[1]).enumerate() {
                let value = self.of(writer, &operands[0])[part].clone();
                writer.store(value, writer.local(slot), None);
            }
        }
        let own = instruction
            .head
            .result
            .and_then(|result| self.own.get(&result));
        for (part, &result) in own.into_iter().flatten().enumerate() {
            let ty = writer.local(result).ty;
            match instruction.opcode {
                Opcode::GetElementPtr => self.advance(writer, instruction, result),
                Opcode::Call => {}
                Opcode::Load => {
                    let slot = *slots(&operands[0])
                        .nth(part)
                        .expect("a load has the origin of its spill");
                    let head = writer.emit(Opcode::Load, vec![writer.local(slot)], Some(result));
                    (head.ty, head.detail) = (ty, access(None));
                }
                merge => {
                    let part_of = |operand: &Operand| match operand.ty {
                        TypeId::PTR => self.of(writer, operand)[part].clone(),
                        _ => operand.clone(),
                    };
                    let operands = operands.iter().map(part_of).collect();
                    writer.emit(merge, operands, Some(result)).ty = if merge == Opcode::Phi {
                        ty
                    } else {
                        TypeId::VOID
                    };
                }
            }
        }
    }

    /// After a call, defines the offset of its result as the distance from the start of its object.
    pub fn follow_result(&self, writer: &mut Writer, call: &Instruction) {
        if let (Opcode::Call, Some(result)) = (call.opcode, call.head.result)
            && let Some(own) = self.own.get(&result)
        {
            let ends = [writer.local(result), self.bounds[&result][1].clone()];
            let addresses = ends.map(|end| writer.cast(Opcode::PtrToInt, &end, writer.i64));
            writer.emit(Opcode::Sub, addresses.into(), Some(own[0]));
        }
    }

    /// Defines `result` as the offset of a `getelementptr`'s value.
    fn advance(&self, writer: &mut Writer, gep: &Instruction, result: LocalId) {
        let measures = &self.analysis.program.measures;
        let unit = self
            .region(&writer.local(gep.head.result.expect("it has a value")))
            .unit() as i64;
        let [mut offset, ..] = self.of(writer, &gep.operands[0]);
        let mut constant = 0_i64;
        for term in measures
            .terms(gep.head.ty, &gep.operands[1..])
            .expect("its value has bounds")
        {
            match term {
                Term::Constant(bytes) => constant = constant.wrapping_add(bytes as i64 / unit),
                Term::Scaled(index, stride) => {
                    let resize = if measures.bits(index.ty) < Some(64) {
                        Opcode::SExt
                    } else {
                        Opcode::Trunc
                    };
                    let mut units = writer.cast(resize, index, writer.i64);
                    if stride as i64 != unit {
                        units = writer.binary(
                            Opcode::Mul,
                            &units,
                            &writer.int(writer.i64, stride as i64 / unit),
                        );
                    }
                    let is_zero = matches!(offset.value, Value::Int(Int::Small(0)));
                    offset = if is_zero {
                        units
                    } else {
                        writer.binary(Opcode::Add, &offset, &units)
                    };
                }
            }
        }
        writer.emit(
            Opcode::Add,
            vec![offset, writer.int(writer.i64, constant)],
            Some(result),
        );
    }
}

fn nowhere(writer: &Writer) -> Bounds {
    [
        writer.int(writer.i64, i64::MIN),
        writer.operand(TypeId::PTR, Value::Null),
        writer.int(writer.i64, 0),
        writer.bool(true),
    ]
}
