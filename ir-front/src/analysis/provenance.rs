//! Pointer provenance: which object each pointer in a function is derived from.
//!
//! It is solved on a graph that has a node for each local, and one for the contents of each spill.
//! A spill is a slot that only ever has one pointer stored to it and loaded from it. Unoptimised
//! compilers keep each pointer variable in one.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::*;

use super::promotable::promotable_slots;
use super::returns::{Returned, ReturnedObjects};
use super::{
    Address, Addresses, Allocation, ControlFlow, Length, LibraryFunction, Object, Position,
    Program, ValueRef,
};

/// What is known of a pointer. Solving only ever moves it down this list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    /// No value flows into it.
    Unset,
    /// This many bytes into an object, and not past its end. It is not poison.
    At(Object, u64),
    /// At some offset from an object.
    Within(Object),
    /// At some offset from one of several objects, or from null.
    Several,
    /// Anywhere. Proved code may pass it around, but never dereferences it.
    Unknown,
}

impl Provenance {
    /// Whether the bounds of its object are available at run time.
    pub fn is_bounded(self) -> bool {
        self != Self::Unknown
    }

    pub fn object(self) -> Option<Object> {
        match self {
            Self::At(object, _) | Self::Within(object) => Some(object),
            _ => None,
        }
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unset, known) | (known, Self::Unset) => known,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// An instruction by which a pointer flows into a node.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub from: ValueRef<'a>,
    pub to: usize,
    pub through: &'a Instruction,
}

/// The provenance of the pointers in one function.
pub struct PointerAnalysis<'a> {
    program: &'a Program<'a>,
    pub body: &'a Body,
    pub flow: &'a ControlFlow,
    /// The parameters whose bounds the caller passes, in a copy of the function for calls from IR.
    pub bounded_params: Vec<LocalId>,
    pub edges: Vec<Edge<'a>>,
    /// For the result of a call, a pointer into the same object.
    pub call_bases: Map<LocalId, &'a Operand>,
    /// Whether callers know which object this function's result points into.
    pub returns_known_object: bool,
    /// The allocation of each slot, and of each parameter that is borrowed from Rust.
    pub allocations: Map<LocalId, Allocation>,
    /// The provenance of each node.
    pub nodes: Vec<Provenance>,
    addresses: Addresses<'a>,
    /// Set for each slot that is a spill. There are none without guards.
    spills: Table<LocalId, Option<TypeId>>,
}

impl<'a> PointerAnalysis<'a> {
    /// Analyses a function as Rust calls it, or, if there are `bounded_params`, as IR does.
    pub fn new(
        program: &'a Program<'a>,
        function: GlobalId,
        bounded_params: Vec<LocalId>,
        returned: &ReturnedObjects<'a>,
    ) -> Self {
        let index = program.bodies[&function];
        let (body, flow) = (&program.module.bodies[index], &program.module.flows[index]);
        let mut allocations = Map::default();
        if bounded_params.is_empty() {
            allocations = program.borrows(body);
        }
        let mut nodes = vec![Provenance::Unknown; 2 * body.locals.len()];
        for &param in bounded_params.iter().chain(allocations.keys()) {
            nodes[param.index()] = Provenance::Within(Object::Param(param));
        }
        let slots = (flow.reachable(body))
            .filter_map(|(_, code)| Some((code.head.result?, program.slot(code)?)));
        allocations.extend(slots);
        let spills = match program.is_checked() {
            true => promotable_slots(program, body, flow, |ty| *ty == Type::Pointer(0)),
            false => body.locals.map(|_| None),
        };
        let mut pointers = Self {
            program,
            body,
            flow,
            bounded_params,
            edges: Vec::new(),
            call_bases: Map::default(),
            returns_known_object: returned.contains_key(&function),
            allocations,
            nodes,
            addresses: Addresses::new(&program.type_info, body, flow),
            spills,
        };
        pointers.find_edges(returned);
        pointers.solve();
        pointers
    }

    /// The instructions that can run, each after all that dominate it.
    pub fn instructions(&self) -> impl Iterator<Item = (Position, &'a Instruction)> + use<'a> {
        self.flow.reachable(self.body)
    }

    pub fn of_input(&self, input: ValueRef) -> Provenance {
        match input {
            ValueRef::Node(node) => self.nodes[node],
            ValueRef::Constant(operand) => self.of(operand),
        }
    }

    pub fn of_result(&self, instruction: &Instruction) -> Provenance {
        (instruction.head.result).map_or(Provenance::Unknown, |result| self.nodes[result.index()])
    }

    pub fn of(&self, operand: &Operand) -> Provenance {
        match &operand.value {
            _ if operand.ty != TypeId::PTR => Provenance::Unknown,
            Value::Local(local) => self.nodes[local.index()],
            // The allow-list admits `undef` and `poison` only where a guard makes them null.
            Value::Null | Value::Zero | Value::Undef | Value::Poison => Provenance::Several,
            _ => (self.inside(self.addresses.of(operand))).unwrap_or(Provenance::Unknown),
        }
    }

    /// [`Provenance::At`], if every step of an address stays inside its object.
    fn inside(&self, address: Option<Address>) -> Option<Provenance> {
        let (address, object) = (address?, address?.object);
        let allocation = self.allocation(object)?;
        let is_slice = matches!(object, Object::Param(_)) && allocation.length.is_some();
        let offset = address.offset_within(allocation).filter(|_| !is_slice)?;
        Some(Provenance::At(object, offset))
    }

    /// None for a parameter whose bounds the caller passes.
    pub fn allocation(&self, object: Object) -> Option<Allocation> {
        match object {
            Object::Global(id) => self.program.variable(id),
            Object::Slot(local) | Object::Param(local) => self.allocations.get(&local).copied(),
        }
    }

    /// The node for what is stored at an address, if that is a spill.
    pub fn spill(&self, address: &Operand) -> Option<usize> {
        self.contents(address.local()?)
    }

    /// The node for what a slot holds, if it is a spill.
    pub fn contents(&self, slot: LocalId) -> Option<usize> {
        self.spills[slot].map(|_| self.spills.len() + slot.index())
    }

    /// The parameters whose sizes the wrapper passes, in order.
    pub fn passed_sizes(&self) -> impl Iterator<Item = LocalId> {
        let length = |param| self.allocations.get(param)?.length;
        (self.body.params.iter())
            .filter(move |param| length(*param) == Some(Length::Passed))
            .copied()
    }

    /// The constant table that an instruction reads a pointer from.
    pub fn table(&self, read: &Instruction) -> Option<GlobalId> {
        let provenance = self.of(self.table_address(read)?);
        let Object::Global(id) = provenance.object()? else {
            return None;
        };
        let fits = match self.program.pointer_tables.get(&id)?.is_relative {
            true => read.opcode == Opcode::Call && matches!(provenance, Provenance::At(_, 0)),
            false => read.opcode == Opcode::Load,
        };
        fits.then_some(id)
    }

    /// The address that an instruction reads a pointer from, if that could be in a table.
    fn table_address<'o>(&self, read: &'o Instruction) -> Option<&'o Operand> {
        match (read.opcode, &read.operands[..]) {
            _ if self.program.pointer_tables.is_empty() => None,
            (Opcode::Load, [address]) if read.head.ty == TypeId::PTR => {
                self.spill(address).is_none().then_some(address)
            }
            (Opcode::Call, [_, table, _]) if self.program.is_relative_load(read) => Some(table),
            _ => None,
        }
    }

    fn find_edges(&mut self, returned: &ReturnedObjects<'a>) {
        for (_, through) in self.instructions() {
            let operands = &through.operands[..];
            if let (Opcode::Store, [value, address]) = (through.opcode, operands)
                && let Some(to) = self.spill(address)
            {
                let from = ValueRef::of(value);
                self.edges.push(Edge { from, to, through });
            }
            let is_pointer = |&result: &LocalId| self.body.locals[result].ty == TypeId::PTR;
            let Some(result) = through.head.result.filter(is_pointer) else {
                continue;
            };
            let inputs: Vec<_> = match through.opcode {
                _ if let Some(address) = self.table_address(through) => vec![ValueRef::of(address)],
                Opcode::GetElementPtr | Opcode::BitCast => vec![ValueRef::of(&operands[0])],
                Opcode::Select => operands[1..].iter().map(ValueRef::of).collect(),
                Opcode::Phi => operands.iter().step_by(2).map(ValueRef::of).collect(),
                Opcode::Load => Vec::from_iter(self.spill(&operands[0]).map(ValueRef::Node)),
                Opcode::Call => {
                    let callee = self.program.rewritable_callee(through);
                    let base = match callee.and_then(|callee| returned.get(&callee)) {
                        Some(&Returned::Argument(index)) => &operands[1 + index],
                        Some(&Returned::Variable(address)) => address,
                        None if self.is_search(through) => &operands[1],
                        None => continue,
                    };
                    self.call_bases.insert(result, base);
                    vec![ValueRef::of(base)]
                }
                _ => continue,
            };
            let to = result.index();
            (self.edges).extend(inputs.into_iter().map(|from| Edge { from, to, through }));
        }
    }

    /// Whether a call is a guarded `memchr`, whose result is null or points into its argument.
    fn is_search(&self, call: &Instruction) -> bool {
        self.program.is_checked()
            && self.program.library_function(call) == Some(LibraryFunction::Search)
    }

    /// A node changes at most three times, so this takes linear time.
    fn solve(&mut self) {
        let mut users = vec![Vec::new(); self.nodes.len()];
        for (index, edge) in self.edges.iter().enumerate() {
            self.nodes[edge.to] = Provenance::Unset;
            if let ValueRef::Node(from) = edge.from {
                users[from].push(index);
            }
        }
        for (local, _) in self.body.locals.iter() {
            if let Some(fixed) = self.inside(self.addresses.of_local(local)) {
                self.nodes[local.index()] = fixed;
            }
        }
        let mut pending: Vec<usize> = (0..self.edges.len()).rev().collect();
        while let Some(index) = pending.pop() {
            let edge = self.edges[index];
            let known = self.nodes[edge.to];
            if !matches!(known, Provenance::At(..)) {
                self.nodes[edge.to] = known.join(self.transfer(edge));
                if self.nodes[edge.to] != known {
                    pending.extend(&users[edge.to]);
                }
            }
        }
    }

    /// The provenance that an edge gives its target.
    fn transfer(&self, Edge { from, through, .. }: Edge<'a>) -> Provenance {
        use Opcode::{Load, Phi, Select, Store};
        let input = self.of_input(from);
        match (through.opcode, input.object()) {
            _ if input != Provenance::Unset && self.table_address(through).is_some() => {
                (self.table(through)).map_or(Provenance::Unknown, |_| Provenance::Several)
            }
            (Opcode::GetElementPtr, _) if self.program.terms(through).is_none() => {
                Provenance::Unknown
            }
            // An `alloca` that is not static may not have run yet, or may have run again since.
            (Phi | Select | Load | Store, Some(Object::Slot(slot))) if !self.is_static(slot) => {
                Provenance::Several
            }
            (_, object) => object.map_or(input, Provenance::Within),
        }
    }

    /// Whether a slot has a fixed size and is in the entry block, so that it lasts for the whole call.
    pub fn is_static(&self, slot: LocalId) -> bool {
        let is_fixed = |allocation: &Allocation| allocation.length.is_none();
        self.block_of(slot) == 0 && self.allocations.get(&slot).is_some_and(is_fixed)
    }

    /// The block that defines a local.
    pub fn block_of(&self, local: LocalId) -> usize {
        match self.body.locals[local].definition {
            Definition::Result { block, .. } => block as usize,
            _ => 0,
        }
    }
}
