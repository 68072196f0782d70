//! The integers of a function in SSA form, with its integer variables promoted as `mem2reg` would.
//!
//! The function itself is not changed. Node `n` is local `n`, and the phis that promotion needs follow.

use ir_model::opcode::Opcode;
use ir_model::{Id, LocalId, Operand, Table, Type, TypeId};

use super::cfg::label;
use super::promotable::promotable_slots;
use super::{PointerAnalysis, Program, ValueRef};

/// Promotion is skipped if there are more blocks times variables than this, which bounds its time.
const MAX_BLOCK_VARIABLES: usize = 1 << 16;
/// Each round removes the redundant phis of at least one level of loops. Any that are left only cost precision.
const ROUNDS: usize = 6;

/// A `phi`, written or added. One with no inputs is a variable's value before its first store.
pub struct Phi<'a> {
    pub node: usize,
    /// Each value, with the reachable block that it comes from.
    pub inputs: Vec<(ValueRef<'a>, usize)>,
}

pub struct Ssa<'a> {
    /// The type of each node.
    pub types: Vec<TypeId>,
    /// The phis of each block.
    pub phis: Vec<Vec<Phi<'a>>>,
    /// The block that defines each node.
    pub blocks: Vec<usize>,
    /// The value that each promoted load and each redundant phi stands for.
    replacements: Vec<Option<ValueRef<'a>>>,
}

impl<'a> Ssa<'a> {
    /// `order` has the reachable blocks, in reverse postorder.
    pub fn new(program: &Program, pointers: &PointerAnalysis<'a>, order: &[usize]) -> Self {
        let body = pointers.body;
        let locals = || body.locals.iter();
        let mut ssa = Self {
            types: locals().map(|(_, local)| local.ty).collect(),
            phis: body.blocks.iter().map(|_| Vec::new()).collect(),
            blocks: locals().map(|(id, _)| pointers.block_of(id)).collect(),
            replacements: vec![None; body.locals.len()],
        };
        for ((block, _), phi) in pointers.instructions() {
            if let (Opcode::Phi, Some(result)) = (phi.opcode, phi.head.result) {
                let pairs = phi.operands.chunks_exact(2);
                let inputs =
                    pairs.filter_map(|pair| Some((ValueRef::of(&pair[0]), label(body, &pair[1])?)));
                let inputs =
                    inputs.filter(|&(_, from)| pointers.flow.dominators.is_reachable(from));
                ssa.phis[block].push(Phi {
                    node: result.index(),
                    inputs: inputs.collect(),
                });
            }
        }
        let is_integer = |ty: &Type| matches!(ty, Type::Int(_));
        let slots = promotable_slots(program, body, pointers.flow, is_integer);
        let mut types = Vec::new();
        let indices = slots.map(|ty| {
            types.push((*ty)?);
            Some(types.len() - 1)
        });
        if !types.is_empty() && types.len() * order.len() <= MAX_BLOCK_VARIABLES {
            ssa.promote(pointers, order, &indices, &types);
        }
        ssa.remove_redundant_phis(order);
        ssa
    }

    /// The value that an operand has.
    pub fn value(&self, operand: &'a Operand) -> ValueRef<'a> {
        self.resolve(ValueRef::of(operand))
    }

    pub fn resolve(&self, mut input: ValueRef<'a>) -> ValueRef<'a> {
        while let ValueRef::Node(node) = input
            && let Some(replacement) = self.replacements[node]
        {
            input = replacement;
        }
        input
    }

    /// Gives each variable a phi wherever paths meet, and each load the value that its variable then has.
    /// `indices` has the position in `types` of each slot that is a variable.
    fn promote(
        &mut self,
        pointers: &PointerAnalysis<'a>,
        order: &[usize],
        indices: &Table<LocalId, Option<usize>>,
        types: &[TypeId],
    ) {
        let (body, flow) = (pointers.body, pointers.flow);
        let written: Vec<usize> = self.phis.iter().map(Vec::len).collect();
        let variable = |address: &Operand| indices[address.local()?];
        let mut at_end: Vec<Vec<ValueRef>> = vec![Vec::new(); body.blocks.len()];
        for &block in order {
            let mut values = match flow.cfg.predecessors[block][..] {
                [only] => at_end[only].clone(),
                _ => types.iter().map(|&ty| self.add_phi(block, ty)).collect(),
            };
            for instruction in &body.blocks[block].instructions {
                let operands = &instruction.operands[..];
                match (instruction.opcode, operands, instruction.head.result) {
                    (Opcode::Store, [value, address], _) if let Some(index) = variable(address) => {
                        values[index] = self.value(value)
                    }
                    (Opcode::Load, [address], Some(result))
                        if let Some(index) = variable(address) =>
                    {
                        self.replacements[result.index()] = Some(values[index]);
                    }
                    _ => {}
                }
            }
            at_end[block] = values;
        }
        for &block in order {
            let predecessors = flow.cfg.predecessors[block].iter().copied();
            let predecessors = predecessors.filter(|&from| flow.dominators.is_reachable(from));
            for (index, phi) in self.phis[block][written[block]..].iter_mut().enumerate() {
                phi.inputs = predecessors
                    .clone()
                    .map(|from| (at_end[from][index], from))
                    .collect();
            }
        }
    }

    fn add_phi(&mut self, block: usize, ty: TypeId) -> ValueRef<'a> {
        let node = self.types.len();
        self.types.push(ty);
        self.blocks.push(block);
        self.replacements.push(None);
        self.phis[block].push(Phi {
            node,
            inputs: Vec::new(),
        });
        ValueRef::Node(node)
    }

    /// A phi whose inputs are itself and one other value is that value.
    fn remove_redundant_phis(&mut self, order: &[usize]) {
        for round in 0..=ROUNDS {
            for &block in order {
                let mut phis = std::mem::take(&mut self.phis[block]);
                phis.retain_mut(|phi| {
                    for (input, _) in &mut phi.inputs {
                        *input = self.resolve(*input);
                    }
                    let inputs = phi.inputs.iter().map(|&(input, _)| input);
                    let mut others = inputs.filter(|&input| input != ValueRef::Node(phi.node));
                    // The last round only brings the inputs up to date.
                    let first = others.next().filter(|_| round < ROUNDS);
                    self.replacements[phi.node] =
                        first.filter(|&first| others.all(|other| other == first));
                    self.replacements[phi.node].is_none()
                });
                self.phis[block] = phis;
            }
        }
    }
}
