//! Alias sets: the objects and the pointers that may point into them, across the whole module.

use ir_model::hash::Set;
use ir_model::opcode::Opcode;
use ir_model::{Flags, GlobalId, Id, Instruction, Operand, Value};

use super::versions::Version;
use crate::analysis::program::MAX_ALIGN;
use crate::analysis::{
    Edge, Length, MaskedAccess, MemoryIntrinsic, Object, Program, Provenance, Term, ValueRef, gcd,
};

/// What is true of all the pointers and objects in one set.
#[derive(Clone, Copy, Default)]
pub(super) struct AliasSet {
    /// Divides every offset and size. Counting in these rather than in bytes makes the guard of
    /// `slice[i]` the `i < len` that LLVM knows how to remove.
    divisor: u64,
    /// Divides the size of every access. If a wrapper passes a size, which may be any number, the unit must
    /// divide this too, so that rounding the size down loses no valid access.
    granule: u64,
    has_passed_size: bool,
    /// The size of the atomics that Rust shares, if there are any; 0 if they differ.
    pub atomic_size: Option<u64>,
    /// The greatest alignment that an access claims.
    pub claimed_align: u64,
    /// The least alignment of memory from Rust, if there is any.
    pub rust_align: Option<u64>,
    pub has_slot: bool,
    /// Some bytes may be padding, or part of a pointer.
    pub has_padding: bool,
    /// An address may wrap around, so offsets may compare differently from addresses.
    pub may_wrap: bool,
}

impl AliasSet {
    /// The number of bytes in which offsets and sizes are counted.
    pub fn unit(self) -> u64 {
        match self.has_passed_size {
            true => gcd(self.divisor, self.granule).max(1),
            false => self.divisor.max(1),
        }
    }

    fn merge(&mut self, other: Self) {
        self.divisor = gcd(self.divisor, other.divisor);
        self.granule = gcd(self.granule, other.granule);
        self.has_passed_size |= other.has_passed_size;
        let sizes = self.atomic_size.into_iter().chain(other.atomic_size);
        self.atomic_size = sizes.reduce(|a, b| if a == b { a } else { 0 });
        self.claimed_align = self.claimed_align.max(other.claimed_align);
        self.rust_align = self.rust_align.into_iter().chain(other.rust_align).min();
        self.has_slot |= other.has_slot;
        self.has_padding |= other.has_padding;
        self.may_wrap |= other.may_wrap;
    }
}

/// A union-find whose members are the globals, and then the provenance nodes of each version.
pub(super) struct AliasSets {
    parents: Vec<usize>,
    sets: Vec<AliasSet>,
    /// The first member of each version.
    starts: Vec<usize>,
    /// The tables whose targets have been put in one set.
    tables: Set<GlobalId>,
}

impl AliasSets {
    pub fn new(program: &Program, versions: &[Version]) -> Self {
        let (mut count, mut starts) = (program.tables.globals.len(), Vec::new());
        for version in versions {
            starts.push(count);
            count += version.pointers.nodes.len();
        }
        let mut sets = Self {
            parents: (0..count).collect(),
            sets: vec![AliasSet::default(); count],
            starts,
            tables: Set::default(),
        };
        for (id, _) in program.tables.globals.iter() {
            if let Some(variable) = program.variable(id)
                && let Some(ty) = variable.ty
            {
                let set = &mut sets.sets[id.index()];
                set.divisor = variable.size;
                set.has_padding = !program.type_info.fills_its_size(ty);
            }
        }
        for version in versions {
            for (local, allocation) in &version.pointers.allocations {
                // A slot has no undefined padding, because it starts as zeros.
                let set = &mut sets.sets[sets.starts[version.index] + local.index()];
                (set.divisor, set.has_slot) = (allocation.size, allocation.ty.is_some());
                set.rust_align = allocation.ty.is_none().then_some(allocation.align);
                set.has_passed_size = allocation.length == Some(Length::Passed);
            }
            let is_called_by_rust = version.pointers.bounded_params.is_empty();
            let borrows = program
                .rust
                .borrows
                .get(&version.function)
                .filter(|_| is_called_by_rust);
            for borrow in borrows.into_iter().flatten().filter(|it| it.atomic) {
                let param = version.pointers.body.params[borrow.param];
                sets.sets[sets.starts[version.index] + param.index()].atomic_size =
                    Some(borrow.align);
            }
        }
        for version in versions {
            for &edge in &version.pointers.edges {
                sets.add_edge(program, version, edge);
            }
            for (position, instruction) in version.pointers.instructions() {
                let copy = version.calls.get(&position).map(|&copy| &versions[copy]);
                sets.add_instruction(program, version, instruction, copy);
            }
        }
        for member in 0..count {
            sets.parents[member] = sets.find(member);
        }
        sets
    }

    /// A number that two pointers share exactly if they are in one set.
    pub fn id(&self, version: &Version, pointer: &Operand) -> Option<usize> {
        Some(self.parents[self.member(version, ValueRef::of(pointer))?])
    }

    pub fn of(&self, version: &Version, pointer: &Operand) -> AliasSet {
        (self.id(version, pointer)).map_or_else(AliasSet::default, |id| self.sets[id])
    }

    /// The set of an object in the version with this index.
    pub fn of_object(&self, version: usize, object: Object) -> AliasSet {
        let member = match object {
            Object::Global(id) => id.index(),
            Object::Slot(local) | Object::Param(local) => self.starts[version] + local.index(),
        };
        self.sets[self.parents[member]]
    }

    fn member(&self, version: &Version, input: ValueRef) -> Option<usize> {
        match (input, version.pointers.of_input(input)) {
            (_, Provenance::Unknown) => None,
            (ValueRef::Node(node), _) => Some(self.starts[version.index] + node),
            (_, Provenance::At(Object::Global(id), _)) => Some(id.index()),
            _ => None,
        }
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Merges into a member's set the facts that `fill` writes into an empty one.
    fn add(&mut self, member: Option<usize>, fill: &dyn Fn(&mut AliasSet)) {
        if let Some(root) = member.map(|member| self.find(member)) {
            let mut facts = AliasSet::default();
            fill(&mut facts);
            self.sets[root].merge(facts);
        }
    }

    fn unite(&mut self, a: Option<usize>, b: Option<usize>) {
        if let Some((a, b)) = a.zip(b) {
            let (root, other) = (self.find(a), self.find(b));
            self.parents[other] = root;
            let facts = self.sets[other];
            self.sets[root].merge(facts);
        }
    }

    fn add_edge(&mut self, program: &Program, version: &Version, Edge { from, to, through }: Edge) {
        let to = self.member(version, ValueRef::Node(to));
        if let Some(table) = version.pointers.table(through) {
            return self.add_targets(program, table, to);
        }
        self.unite(self.member(version, from), to);
        if through.opcode == Opcode::Call {
            // The offset of a result is computed from its address, which may be anything.
            self.add(to, &|set| (set.divisor, set.may_wrap) = (1, true));
        } else if through.opcode == Opcode::GetElementPtr {
            let no_wrap = through.head.flags.intersects(Flags::INBOUNDS | Flags::NUSW);
            let object = version.pointers.of_input(from).object();
            let length = object.and_then(|object| version.pointers.allocation(object)?.length);
            for term in program.terms(through).unwrap_or_default() {
                let is_small = match term {
                    Term::Constant(bytes) => i32::try_from(bytes).is_ok(),
                    Term::Scaled(index, _) => {
                        length.is_some() && length == index.local().map(Length::Local)
                    }
                };
                let (divisor, may_wrap) = (term.divisor(), !no_wrap && !is_small);
                self.add(to, &|set| (set.divisor, set.may_wrap) = (divisor, may_wrap));
            }
        }
    }

    /// Puts a pointer that is read from a table in one set with all that the table points to.
    fn add_targets(&mut self, program: &Program, table: GlobalId, pointer: Option<usize>) {
        let entries = &program.pointer_tables[&table].entries;
        // After the first time, any one target stands for all.
        let is_first = self.tables.insert(table);
        let count = if is_first { entries.len() } else { 1 };
        for entry in &entries[..count] {
            self.unite(Some(entry.target.index()), pointer);
            self.add(pointer, &|set| set.divisor = entry.offset);
        }
    }

    /// `copy` is the version that the instruction calls, if it calls a copy.
    fn add_instruction(
        &mut self,
        program: &Program,
        version: &Version,
        instruction: &Instruction,
        copy: Option<&Version>,
    ) {
        let operands = &instruction.operands;
        let member =
            |sets: &Self, index: usize| sets.member(version, ValueRef::of(&operands[index]));
        for (index, operand) in operands.iter().enumerate() {
            if let Value::Expression(_) = operand.value
                && let Provenance::At(_, offset) = version.pointers.of(operand)
            {
                self.add(member(self, index), &|set| set.divisor = offset);
            }
        }
        for followed in program.dereferences(version.pointers.body, instruction) {
            let member = self.member(version, ValueRef::of(followed.pointer));
            self.add(member, &|set| set.granule = followed.granule);
        }
        if let Some(access) = program.access(instruction) {
            let flags = program.type_info.flags(access.ty);
            // A guard widens an odd integer to whole bytes, and a spill is only read as a pointer.
            let is_spill = version.pointers.spill(&operands[access.pointer]).is_some();
            self.add(member(self, access.pointer), &|set| {
                set.claimed_align = access.align.min(MAX_ALIGN);
                set.has_padding = access.writes && flags.whole_bytes && !flags.dense && !is_spill;
            });
        } else if program.memory_intrinsic(instruction) == Some(MemoryIntrinsic::Copy) {
            self.unite(member(self, 1), member(self, 2));
        } else if let Some(access) = MaskedAccess::of(program, instruction)
            && let Some((base, terms)) = access.base(program, version.pointers.body, instruction)
        {
            // Guards count each lane's offset in units too.
            let steps = terms.into_iter().map(Term::divisor);
            let divisor = steps.fold(access.lane_size.unwrap_or(1), gcd);
            self.add(self.member(version, ValueRef::of(base)), &|set| {
                set.divisor = divisor
            });
        } else if let Some(copy) = copy {
            for (argument, param) in (1..).zip(&copy.pointers.body.params) {
                let param = self.member(copy, ValueRef::Node(param.index()));
                self.unite(member(self, argument), param);
            }
        }
    }
}
