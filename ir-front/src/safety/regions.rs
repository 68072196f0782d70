//! Regions: the sets of objects and pointers that may meet, across the whole module.

use ir_model::opcode::Opcode;
use ir_model::{Flags, Id, Instruction, Operand, Value};

use super::measure::Term;
use super::origin::{Link, Object, Origin, Source};
use super::program::{Bulk, Length, MAX_ALIGN, Program, Room};
use super::versions::Version;

/// What holds of all the pointers and objects in a region.
#[derive(Clone, Copy, Default)]
pub(super) struct Region {
    /// Divides every offset and size. Counting in these rather than in bytes makes the guard of
    /// `slice[i]` the `i < len` that LLVM knows how to remove.
    divisor: u64,
    /// The greatest alignment that an access claims.
    pub claimed_align: u64,
    /// The least alignment of memory from Rust, if there is any.
    pub rust_align: Option<u64>,
    pub has_slot: bool,
    /// Some bytes may be padding, or part of a pointer.
    pub has_gaps: bool,
    /// An address may wrap around, so comparing offsets is not comparing addresses.
    pub may_wrap: bool,
}

impl Region {
    /// The number of bytes in which offsets and sizes are counted.
    pub fn unit(self) -> u64 {
        self.divisor.max(1)
    }

    fn absorb(&mut self, other: Self) {
        self.divisor = gcd(self.divisor, other.divisor);
        self.claimed_align = self.claimed_align.max(other.claimed_align);
        self.rust_align = self.rust_align.into_iter().chain(other.rust_align).min();
        self.has_slot |= other.has_slot;
        self.has_gaps |= other.has_gaps;
        self.may_wrap |= other.may_wrap;
    }
}

/// A union-find over the globals, and then the nodes of each version.
pub(super) struct Regions {
    parents: Vec<usize>,
    regions: Vec<Region>,
    /// The first member of each version.
    starts: Vec<usize>,
}

impl Regions {
    pub fn new(program: &Program, versions: &[Version]) -> Self {
        let mut count = program.tables.globals.len();
        let starts = versions.iter().map(|version| {
            count += version.pointers.nodes();
            count - version.pointers.nodes()
        });
        let starts = starts.collect();
        let mut regions = Self {
            parents: (0..count).collect(),
            regions: vec![Region::default(); count],
            starts,
        };
        for (id, _) in program.tables.globals.iter() {
            regions.add(
                Some(id.index()),
                program
                    .variable(id)
                    .map(|room| holding(program, room))
                    .unwrap_or_default(),
            );
        }
        for index in 0..versions.len() {
            Survey {
                program,
                versions,
                index,
                regions: &mut regions,
            }
            .run();
        }
        for member in 0..count {
            regions.parents[member] = regions.find(member);
        }
        regions
    }

    /// A number that two pointers share exactly if they are in one region.
    pub fn id(&self, index: usize, version: &Version, pointer: &Operand) -> Option<usize> {
        self.member(index, version, Source::of(pointer))
            .map(|member| self.parents[member])
    }

    /// The region of a pointer in the version with this index.
    pub fn of(&self, index: usize, version: &Version, pointer: &Operand) -> Region {
        self.id(index, version, pointer)
            .map(|id| self.regions[id])
            .unwrap_or_default()
    }

    pub fn of_object(&self, index: usize, object: Object) -> Region {
        let member = match object {
            Object::Variable(id) => id.index(),
            Object::Slot(local) | Object::Borrowed(local) | Object::Lent(local) => {
                self.starts[index] + local.index()
            }
        };
        self.regions[self.parents[member]]
    }

    fn member(&self, index: usize, version: &Version, source: Source) -> Option<usize> {
        match source {
            Source::Node(node) => version
                .pointers
                .of_node(node)
                .is_bounded()
                .then(|| self.starts[index] + node),
            Source::Constant(operand) => match version.pointers.of(operand) {
                Origin::At(Object::Variable(id), _) => Some(id.index()),
                _ => None,
            },
        }
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    fn add(&mut self, member: Option<usize>, facts: Region) {
        if let Some(root) = member.map(|member| self.find(member)) {
            self.regions[root].absorb(facts);
        }
    }

    fn unite(&mut self, a: Option<usize>, b: Option<usize>) {
        if let Some((a, b)) = a.zip(b) {
            let (root, other) = (self.find(a), self.find(b));
            self.parents[other] = root;
            self.add(Some(root), self.regions[other]);
        }
    }
}

/// Adds what one version does.
struct Survey<'a> {
    program: &'a Program<'a>,
    versions: &'a [Version<'a>],
    index: usize,
    regions: &'a mut Regions,
}

impl Survey<'_> {
    fn run(&mut self) {
        let pointers = &self.versions[self.index].pointers;
        for (local, _) in pointers.body.locals.iter() {
            if let Some(object @ (Object::Slot(own) | Object::Borrowed(own))) =
                pointers.of_node(local.index()).object()
                && let Some(room) = pointers.room(object).filter(|_| own == local)
            {
                let mut facts = Region {
                    has_slot: room.ty.is_some(),
                    ..holding(self.program, room)
                };
                // A slot starts as zeros, padding and all.
                facts.has_gaps = false;
                self.regions
                    .add(self.member(Source::Node(local.index())), facts);
            }
        }
        pointers.links.iter().for_each(|&link| self.link(link));
        for (position, instruction) in pointers.instructions() {
            self.instruction(position, instruction);
        }
    }

    fn member(&self, source: Source) -> Option<usize> {
        self.regions
            .member(self.index, &self.versions[self.index], source)
    }

    fn link(&mut self, Link { from, to, through }: Link) {
        let to = self.member(Source::Node(to));
        self.regions.unite(self.member(from), to);
        if through.opcode == Opcode::Call {
            // The offset of a result is worked out from its address, which may be any.
            let anywhere = Region {
                divisor: 1,
                may_wrap: true,
                ..Region::default()
            };
            self.regions.add(to, anywhere);
        }
        if through.opcode != Opcode::GetElementPtr {
            return;
        }
        let is_bounded = through.head.flags.intersects(Flags::INBOUNDS | Flags::NUSW);
        for term in self
            .program
            .measures
            .terms(through.head.ty, &through.operands[1..])
            .unwrap_or_default()
        {
            let (divisor, is_small) = match term {
                // Offsets count modulo 2^64, so only a term that is far too large loses its divisors.
                Term::Constant(bytes) => {
                    ((bytes as i64).unsigned_abs(), i32::try_from(bytes).is_ok())
                }
                Term::Scaled(index, stride) => {
                    (stride, self.is_length(&through.operands[0], index))
                }
            };
            self.regions.add(
                to,
                Region {
                    divisor,
                    may_wrap: !is_bounded && !is_small,
                    ..Region::default()
                },
            );
        }
    }

    /// Whether `index` is the length of the slice that `base` points into.
    fn is_length(&self, base: &Operand, index: &Operand) -> bool {
        let pointers = &self.versions[self.index].pointers;
        let length = pointers
            .of(base)
            .object()
            .and_then(|object| pointers.room(object)?.length);
        matches!(index.value, Value::Local(local) if length == Some(Length::Local(local)))
    }

    fn instruction(&mut self, position: (usize, usize), instruction: &Instruction) {
        let version = &self.versions[self.index];
        let operands = &instruction.operands;
        for operand in operands
            .iter()
            .filter(|operand| matches!(operand.value, Value::Expression(_)))
        {
            if let Origin::At(_, divisor) = version.pointers.of(operand) {
                self.regions.add(
                    self.member(Source::of(operand)),
                    Region {
                        divisor,
                        ..Region::default()
                    },
                );
            }
        }
        if let Some(touch) = self.program.touch(instruction) {
            let address = &operands[touch.pointer];
            let traits = self.program.measures.traits(touch.ty);
            // A guard widens an odd integer to whole bytes, and a spill is only read as a pointer.
            let has_gaps = touch.writes
                && traits.whole
                && !traits.dense
                && version.pointers.spill(address).is_none();
            let facts = Region {
                claimed_align: touch.align.min(MAX_ALIGN),
                has_gaps,
                ..Region::default()
            };
            self.regions.add(self.member(Source::of(address)), facts);
        } else if self.program.bulk(instruction) == Some(Bulk::Copy) {
            self.regions.unite(
                self.member(Source::of(&operands[1])),
                self.member(Source::of(&operands[2])),
            );
        } else if let Some(&copy) = version.calls.get(&position) {
            for (param, argument) in self.versions[copy]
                .pointers
                .body
                .params
                .iter()
                .zip(&operands[1..])
            {
                let param =
                    self.regions
                        .member(copy, &self.versions[copy], Source::Node(param.index()));
                self.regions.unite(self.member(Source::of(argument)), param);
            }
        }
    }
}

/// What an object brings to its region.
fn holding(program: &Program, room: Room) -> Region {
    let is_full = |ty| {
        program.measures.traits(ty).dense
            && program
                .measures
                .extent(ty)
                .is_some_and(|extent| extent.stored == extent.size)
    };
    Region {
        divisor: room.size,
        rust_align: room.ty.is_none().then_some(room.align),
        has_gaps: !room.ty.is_none_or(is_full),
        ..Region::default()
    }
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
