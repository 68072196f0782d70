//! What the IR needs of a reference whose type only rustc knows. The wrapper then has rustc check that
//! the type meets it, so a wrong guess here is a compile error and never a hole in the proof.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::{GlobalId, Id, LocalId, Table};

use super::versions::{Version, versions};
use super::{Borrow, Mode, RustSide};
use crate::analysis::{Checked, Object, PointerAnalysis, Program, Term, ValueRanges, ValueRef};
use crate::layout::Layout;

/// The size that a referent is assumed to have while its real size is being inferred. Any bounded offset fits.
const ASSUMED_SIZE: u64 = 1 << 48;

/// A parameter that may be a reference or a slice, to a type that the macro cannot see into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpaqueBorrow {
    /// The index of the `ptr` among the IR function's parameters.
    pub param: usize,
    /// Whether the next parameter counts its elements.
    pub slice: bool,
    /// Whether it is `&mut`, unless an alias hides that.
    pub mutable: Option<bool>,
}

/// How the accesses that a pointer may reach use it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Demand {
    is_followed: bool,
    writes: bool,
    /// The size of the widest atomic access, or 0.
    atomic: u64,
}

/// The borrows that each function needs its opaque parameters to be, in their order. A parameter that the
/// IR does not follow is left out, and may have any type.
pub fn infer_borrows(
    module: &Checked,
    rust: &RustSide,
    opaque: &Map<GlobalId, Vec<OpaqueBorrow>>,
    mode: Mode,
) -> Map<GlobalId, Vec<Borrow>> {
    let mut assumed = rust.clone();
    for (&function, params) in opaque {
        let borrows = assumed.borrows.entry(function).or_default();
        borrows.extend(params.iter().map(|opaque| Borrow {
            param: opaque.param,
            slice: opaque.slice,
            size: if opaque.slice { 0 } else { ASSUMED_SIZE },
            ..Borrow::default()
        }));
    }
    let layout = Layout::host();
    let program = Program::new(module, &layout, &assumed, Mode::Checked);
    let versions = versions(&program);
    let demands = demands(&program, &versions);
    let of_function = |(&function, params): (&GlobalId, &Vec<OpaqueBorrow>)| {
        let version = &versions[program.bodies[&function]];
        let layouts = (mode == Mode::Plain).then(|| layouts(&program, &version.pointers));
        let borrow = |opaque: &OpaqueBorrow| {
            let param = version.pointers.body.params[opaque.param];
            let demand = demands[version.index][param.index()];
            let atomic = demand.atomic > 0 && opaque.mutable != Some(true);
            let layout = layouts.as_ref().map(|layouts| layouts[param]);
            let (size, align) = layout.unwrap_or((0, 1));
            demand.is_followed.then_some(Borrow {
                param: opaque.param,
                slice: opaque.slice,
                mutable: demand.writes && !atomic && opaque.mutable != Some(false),
                atomic,
                size_is_passed: mode == Mode::Checked,
                size,
                align: if atomic { demand.atomic } else { align },
            })
        };
        (function, params.iter().filter_map(borrow).collect())
    };
    opaque.iter().map(of_function).collect()
}

/// The demand on each node of each version. It flows back from accesses, along edges and through calls.
fn demands(program: &Program, versions: &[Version]) -> Vec<Vec<Demand>> {
    let mut sources = Map::<(usize, usize), Vec<(usize, usize)>>::default();
    let mut pending = Vec::new();
    for version in versions {
        let node = |input: ValueRef| Some((version.index, input.node()?));
        for edge in &version.pointers.edges {
            (sources.entry((version.index, edge.to)).or_default()).extend(node(edge.from));
        }
        for (position, instruction) in version.pointers.instructions() {
            let access = program.access(instruction).filter(|access| access.atomic);
            for followed in program.dereferences(version.pointers.body, instruction) {
                let demand = Demand {
                    is_followed: true,
                    writes: followed.writes,
                    atomic: access.map_or(0, |access| access.size),
                };
                pending.extend(node(ValueRef::of(followed.pointer)).map(|node| (node, demand)));
            }
            if let Some(&copy) = version.calls.get(&position) {
                let params = &versions[copy].pointers.body.params;
                for (param, argument) in params.iter().zip(&instruction.operands[1..]) {
                    let sources = sources.entry((copy, param.index())).or_default();
                    sources.extend(node(ValueRef::of(argument)));
                }
            }
        }
    }
    let empty = |version: &Version| vec![Demand::default(); version.pointers.nodes.len()];
    let mut demands: Vec<_> = versions.iter().map(empty).collect();
    while let Some((node, added)) = pending.pop() {
        let known = &mut demands[node.0][node.1];
        let joined = Demand {
            is_followed: true,
            writes: known.writes || added.writes,
            atomic: known.atomic.max(added.atomic),
        };
        if std::mem::replace(known, joined) != joined {
            let sources = sources.get(&node).into_iter().flatten();
            pending.extend(sources.map(|&source| (source, joined)));
        }
    }
    demands
}

/// The size and the alignment that each parameter's type needs if there are no guards. A reference's must
/// hold every offset that is used, and a slice's element the stride that it is indexed by.
fn layouts(program: &Program, pointers: &PointerAnalysis) -> Table<LocalId, (u64, u64)> {
    let ranges = ValueRanges::new(program, pointers);
    let mut layouts = pointers.body.locals.map(|_| (0, 1));
    let mut need = |object, size: u64, align: u64| {
        if let Some(Object::Param(param)) = object {
            let known = &mut layouts[param];
            *known = (size.max(known.0), align.max(known.1));
        }
    };
    let is_slice = |object| (pointers.allocation(object)).is_some_and(|it| it.length.is_some());
    for ((block, _), instruction) in pointers.instructions() {
        if let Some(access) = program.access(instruction) {
            let pointer = &instruction.operands[access.pointer];
            let offsets = ranges
                .offsets(pointer, block)
                .filter(|it| !is_slice(it.object));
            let end = offsets.map_or(0, |offsets| offsets.max + access.size);
            need(pointers.of(pointer).object(), end, access.align);
        } else if let (Opcode::GetElementPtr, Some(result)) =
            (instruction.opcode, instruction.head.result)
            && let Some(object) = pointers.of_result(instruction).object()
        {
            let from_start = instruction.operands[0].local().map(Object::Param) == Some(object);
            let size = match program.terms(instruction).as_deref() {
                _ if !is_slice(object) => {
                    ranges.result_offsets(result, block).map_or(0, |it| it.max)
                }
                Some(&[Term::Scaled(_, stride), ..]) if from_start => stride,
                _ => 0,
            };
            need(Some(object), size, 1);
        }
    }
    layouts
}
