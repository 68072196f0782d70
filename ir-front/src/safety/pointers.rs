//! Which object each pointer in a function stems from.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::*;

use super::measure::Term;
use super::origin::{Link, Object, Origin, Results, Source, Stem};
use super::program::{Bulk, Program, Room};
use crate::check::dominators::Dominators;
use crate::check::flow::Flow;

/// The pointers of one function.
pub(super) struct Pointers<'a> {
    program: &'a Program<'a>,
    pub body: &'a Body,
    pub flow: Flow,
    /// The reachable blocks, each after those that dominate it.
    pub order: Vec<usize>,
    /// The parameters that come with bounds, in a copy of the function for calls from IR.
    pub lent: Vec<LocalId>,
    /// Every way in which a pointer comes from another.
    pub links: Vec<Link<'a>>,
    /// For the result of a call, a pointer into the same object.
    pub stems: Map<LocalId, &'a Operand>,
    /// Whether the function's own result has a stem, which its callers follow.
    pub has_stem: bool,
    rooms: Map<LocalId, Room>,
    /// By node: one for each local, and then one for what each spill holds.
    origins: Vec<Origin>,
    spills: Vec<bool>,
}

impl<'a> Pointers<'a> {
    /// Analyses a function as Rust calls it, or, if any parameters are `lent`, as IR does.
    pub fn new(
        program: &'a Program<'a>,
        body: &'a Body,
        lent: Vec<LocalId>,
        results: &Results<'a>,
    ) -> Self {
        let flow = Flow::new(body);
        let order = Dominators::new(&flow).order;
        let rooms = if lent.is_empty() {
            program.borrows(body).into_iter().collect()
        } else {
            Map::default()
        };
        let mut origins = vec![Origin::Unknown; 2 * body.locals.len()];
        for (&param, room) in &rooms {
            let Room { length, .. } = room;
            let object = Object::Borrowed(param);
            origins[param.index()] = if length.is_some() {
                Origin::Within(object)
            } else {
                Origin::At(object, 0)
            };
        }
        for &param in &lent {
            origins[param.index()] = Origin::Within(Object::Lent(param));
        }
        let spills = vec![false; body.locals.len()];
        let mut pointers = Self {
            program,
            body,
            flow,
            order,
            lent,
            links: Vec::new(),
            stems: Map::default(),
            has_stem: body.function.is_some_and(|id| results.contains_key(&id)),
            rooms,
            origins,
            spills,
        };
        if program.is_checked() {
            pointers.find_spills();
        }
        pointers.find_links(results);
        pointers.solve();
        pointers
    }

    /// The instructions that can run, with their positions.
    pub fn instructions(
        &self,
    ) -> impl Iterator<Item = ((usize, usize), &'a Instruction)> + use<'a> {
        let body = self.body;
        self.order.clone().into_iter().flat_map(move |block| {
            let instructions = body.blocks[block].instructions.iter().enumerate();
            instructions.map(move |(index, instruction)| ((block, index), instruction))
        })
    }

    pub fn nodes(&self) -> usize {
        self.origins.len()
    }

    pub fn of_node(&self, node: usize) -> Origin {
        self.origins[node]
    }

    pub fn of_source(&self, source: Source) -> Origin {
        match source {
            Source::Node(node) => self.origins[node],
            Source::Constant(operand) => self.of(operand),
        }
    }

    /// The origin of an instruction's value.
    pub fn of_result(&self, instruction: &Instruction) -> Origin {
        instruction
            .head
            .result
            .map_or(Origin::Unknown, |result| self.origins[result.index()])
    }

    pub fn of(&self, operand: &Operand) -> Origin {
        match &operand.value {
            _ if operand.ty != TypeId::PTR => Origin::Unknown,
            Value::Local(local) => self.origins[local.index()],
            &Value::Global(id) if self.program.variable(id).is_some() => {
                Origin::At(Object::Variable(id), 0)
            }
            // The allow-list lets the last two stand only where a guard makes them null.
            Value::Null | Value::Zero | Value::Undef | Value::Poison => Origin::Several,
            Value::Expression(expression) => {
                let base = self.of(&expression.operands[0]);
                match self.derive(
                    base,
                    expression.opcode,
                    expression.flags,
                    expression.ty,
                    &expression.operands,
                ) {
                    fixed @ Origin::At(..) if expression.in_range.is_none() => fixed,
                    _ => Origin::Unknown,
                }
            }
            _ => Origin::Unknown,
        }
    }

    /// An object's room; none if it is lent.
    pub fn room(&self, object: Object) -> Option<Room> {
        match object {
            Object::Variable(id) => self.program.variable(id),
            Object::Slot(local) | Object::Borrowed(local) => self.rooms.get(&local).copied(),
            Object::Lent(_) => None,
        }
    }

    /// The node for what an address holds, if it is a spill: a slot that only ever loads and stores
    /// one pointer, as unoptimised compilers keep each pointer variable in.
    pub fn spill(&self, address: &Operand) -> Option<usize> {
        match address.value {
            Value::Local(slot) => self.contents(slot),
            _ => None,
        }
    }

    /// The node for what a slot holds, if it is a spill.
    pub fn contents(&self, slot: LocalId) -> Option<usize> {
        self.spills[slot.index()].then(|| self.spills.len() + slot.index())
    }

    fn find_spills(&mut self) {
        for alloca in &self.body.blocks[0].instructions {
            if let (Some(slot), TypeId::PTR, []) =
                (alloca.head.result, alloca.head.ty, &alloca.operands[..])
            {
                self.spills[slot.index()] = self.program.slot(alloca).is_some();
            }
        }
        for (_, instruction) in self.instructions() {
            let touch = self
                .program
                .touch(instruction)
                .filter(|touch| touch.ty == TypeId::PTR && !touch.atomic);
            for (index, operand) in instruction.operands.iter().enumerate() {
                if let Value::Local(local) = operand.value
                    && self.spills[local.index()]
                    && touch.is_none_or(|touch| touch.pointer != index)
                {
                    self.spills[local.index()] =
                        self.program.bulk(instruction) == Some(Bulk::Lifetime);
                }
            }
        }
    }

    fn find_links(&mut self, results: &Results<'a>) {
        for (_, through) in self.instructions() {
            let operands = &through.operands[..];
            if let (Opcode::Store, [value, address]) = (through.opcode, operands) {
                self.links.extend(self.spill(address).map(|to| Link {
                    from: Source::of(value),
                    to,
                    through,
                }));
            }
            let Some(result) = through
                .head
                .result
                .filter(|&result| self.body.locals[result].ty == TypeId::PTR)
            else {
                continue;
            };
            let sources: Vec<_> = match through.opcode {
                Opcode::GetElementPtr | Opcode::BitCast => vec![Source::of(&operands[0])],
                Opcode::Select => operands[1..].iter().map(Source::of).collect(),
                Opcode::Phi => operands.iter().step_by(2).map(Source::of).collect(),
                Opcode::Load => self
                    .spill(&operands[0])
                    .map(Source::Node)
                    .into_iter()
                    .collect(),
                Opcode::Call => {
                    let stem = self.stem(through, results);
                    self.stems.extend(stem.map(|stem| (result, stem)));
                    stem.map(Source::of).into_iter().collect()
                }
                _ => Vec::new(),
            };
            self.links.extend(sources.into_iter().map(|from| Link {
                from,
                to: result.index(),
                through,
            }));
            if let Some(room) = self.program.slot(through) {
                self.rooms.insert(result, room);
                self.origins[result.index()] = Origin::At(Object::Slot(result), 0);
            }
        }
    }

    fn stem(&self, call: &'a Instruction, results: &Results<'a>) -> Option<&'a Operand> {
        match *results.get(&self.program.open_callee(call)?)? {
            Stem::Param(index) => Some(&call.operands[1 + index]),
            Stem::Variable(address) => Some(address),
        }
    }

    /// A node changes at most three times, so this takes linear time.
    fn solve(&mut self) {
        let mut users = vec![Vec::new(); self.origins.len()];
        for (index, link) in self.links.iter().enumerate() {
            self.origins[link.to] = Origin::Unset;
            if let Source::Node(from) = link.from {
                users[from].push(index);
            }
        }
        let mut pending: Vec<usize> = (0..self.links.len()).rev().collect();
        while let Some(index) = pending.pop() {
            let link = self.links[index];
            let joined = self.origins[link.to].join(self.carried_by(link));
            if std::mem::replace(&mut self.origins[link.to], joined) != joined {
                pending.extend(&users[link.to]);
            }
        }
    }

    fn carried_by(&self, Link { from, through, .. }: Link<'a>) -> Origin {
        let origin = self.of_source(from);
        match (through.opcode, origin.object()) {
            (Opcode::GetElementPtr | Opcode::BitCast, _) => self.derive(
                origin,
                through.opcode,
                through.head.flags,
                through.head.ty,
                &through.operands,
            ),
            // Any other `alloca` may not have run yet, or may have made another object since.
            (opcode, Some(Object::Slot(slot)))
                if opcode != Opcode::Call && !self.is_static(slot) =>
            {
                Origin::Several
            }
            (_, Some(object)) => Origin::Within(object),
            (_, None) => origin,
        }
    }

    /// Whether a slot is there from the function's start to its end.
    pub fn is_static(&self, slot: LocalId) -> bool {
        let is_fixed = |room: &Room| room.length.is_none();
        self.block_of(slot) == 0 && self.rooms.get(&slot).is_some_and(is_fixed)
    }

    /// The block that defines a local.
    pub fn block_of(&self, local: LocalId) -> usize {
        match self.body.locals[local].definition {
            Definition::Result { block, .. } => block as usize,
            _ => 0,
        }
    }

    fn derive(
        &self,
        base: Origin,
        opcode: Opcode,
        flags: Flags,
        ty: TypeId,
        operands: &[Operand],
    ) -> Origin {
        let terms = match opcode {
            Opcode::BitCast => return base,
            Opcode::GetElementPtr => self.program.measures.terms(ty, &operands[1..]),
            _ => None,
        };
        let (Some(terms), Origin::At(object, start)) = (&terms, base) else {
            return if terms.is_some() {
                base
            } else {
                Origin::Unknown
            };
        };
        // Each step stays inside the object, so no flag makes poison.
        let size = self.room(object).map_or(0, Room::least_size);
        let step = |offset: u64, term: &Term| match *term {
            Term::Constant(..0) if flags.contains(Flags::NUW) => None,
            Term::Constant(bytes) => u64::try_from(i128::from(offset) + bytes)
                .ok()
                .filter(|&next| next <= size),
            Term::Scaled(..) => None,
        };
        terms
            .iter()
            .try_fold(start, step)
            .map_or(Origin::Within(object), |offset| Origin::At(object, offset))
    }
}
