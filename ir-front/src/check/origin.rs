//! Which object a pointer stems from, and how far into it the pointer is.

use ir_model::layout::Sizes;
use ir_model::opcode::Opcode;
use ir_model::typing::fields;
use ir_model::{
    Body, Count, Definition, GlobalId, Int, LocalId, Operand, Table, Type, TypeId, Types, Value,
};

use super::dominators::Dominators;

/// What a pointer may stem from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// The `alloca` with this result.
    Slot(LocalId),
    /// A global of any kind.
    Global(GlobalId),
    /// Whatever the parameter with this index points to.
    Param(u32),
}

/// Where a pointer stems from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The object.
    pub object: Object,
    /// The distance from its start in bytes, if that is a constant and no step on the way overflowed.
    pub offset: Option<i64>,
    /// Whether the offset holds wherever the module may run; see [`Extent::certain`](ir_model::layout::Extent::certain).
    pub certain: bool,
}

/// The origins of the pointers of one body. They are followed through scalar `getelementptr` and
/// `bitcast`, whatever their flags, and through nothing else.
#[derive(Debug)]
pub struct Origins<'a> {
    types: &'a Types,
    sizes: &'a Sizes<'a>,
    locals: Table<LocalId, Option<Origin>>,
}

impl<'a> Origins<'a> {
    /// Follows the pointers in the reachable blocks of a body whose locals have their types.
    pub fn new(
        types: &'a Types,
        sizes: &'a Sizes<'a>,
        body: &Body,
        dominators: &Dominators,
    ) -> Self {
        let locals = body
            .locals
            .map(|local| match (local.definition, &types[local.ty]) {
                (Definition::Param(index), Type::Pointer(_)) => {
                    Some(Origin::start(Object::Param(index)))
                }
                _ => None,
            });
        let mut origins = Self {
            types,
            sizes,
            locals,
        };
        let blocks = dominators
            .order
            .iter()
            .filter_map(|&node| body.blocks.get(node));
        for instruction in blocks.flat_map(|block| &block.instructions) {
            let Some(result) = instruction.head.result else {
                continue;
            };
            origins.locals[result] = match instruction.opcode {
                Opcode::Alloca => Some(Origin::start(Object::Slot(result))),
                _ if !matches!(types[body.locals[result].ty], Type::Pointer(_)) => None,
                opcode => origins.derive(opcode, instruction.head.ty, &instruction.operands),
            };
        }
        origins
    }

    /// The origin of a local.
    pub fn of_local(&self, local: LocalId) -> Option<Origin> {
        self.locals[local]
    }

    /// The origin of an operand, which may be a constant expression.
    pub fn of(&self, pointer: &Operand) -> Option<Origin> {
        match &pointer.value {
            Value::Local(local) => self.locals[*local],
            Value::Global(global) => Some(Origin::start(Object::Global(*global))),
            Value::Expression(expression) if matches!(self.types[pointer.ty], Type::Pointer(_)) => {
                self.derive(expression.opcode, expression.ty, &expression.operands)
            }
            _ => None,
        }
    }

    fn derive(&self, opcode: Opcode, ty: TypeId, operands: &[Operand]) -> Option<Origin> {
        match (opcode, operands) {
            (Opcode::BitCast, [pointer]) => self.of(pointer),
            (Opcode::GetElementPtr, [base, indices @ ..]) => {
                let origin = self.of(base)?;
                let offset = self.displace(origin.offset, base.ty, ty, indices);
                let certain =
                    origin.certain && self.sizes.of(ty).is_some_and(|extent| extent.certain);
                Some(Origin {
                    offset,
                    certain,
                    ..origin
                })
            }
            _ => None,
        }
    }

    fn displace(
        &self,
        start: Option<i64>,
        pointer: TypeId,
        mut ty: TypeId,
        indices: &[Operand],
    ) -> Option<i64> {
        let Type::Pointer(space) = self.types[pointer] else {
            return None;
        };
        let bits = self.sizes.layout().pointer(space).index_bits.min(64);
        let mut offset = start?;
        for (position, index) in indices.iter().enumerate() {
            let index = i64::try_from(signed(self.types, index)?).ok()?;
            let step = match (position, &self.types[ty]) {
                (0, _) => index.checked_mul(self.sizes.of(ty)?.size as i64)?,
                (
                    _,
                    &Type::Array { element, .. }
                    | &Type::Vector {
                        element,
                        len: Count::Known(_),
                        ..
                    },
                ) => {
                    let extent = self.sizes.of(element)?;
                    // The elements of a vector are packed, so only those without padding have offsets.
                    if matches!(self.types[ty], Type::Vector { .. })
                        && !self.is_dense(element, extent.size)
                    {
                        return None;
                    }
                    ty = element;
                    index.checked_mul(extent.size as i64)?
                }
                _ => {
                    let field = usize::try_from(index).ok()?;
                    let step = self.sizes.offset(ty, field)?;
                    ty = fields(self.types, ty)?.types[field];
                    step as i64
                }
            };
            offset = offset
                .checked_add(step)
                .filter(|offset| matches!(offset >> (bits - 1), 0 | -1))?;
        }
        Some(offset)
    }

    fn is_dense(&self, element: TypeId, size: u64) -> bool {
        match self.types[element] {
            Type::Int(bits) => u64::from(bits) == size * 8,
            Type::Float(kind) => u64::from(kind.bits()) == size * 8,
            _ => false,
        }
    }
}

impl Origin {
    fn start(object: Object) -> Self {
        Self {
            object,
            offset: Some(0),
            certain: true,
        }
    }
}

/// The value of a scalar integer literal, read as signed.
pub fn signed(types: &Types, operand: &Operand) -> Option<i128> {
    let Type::Int(bits) = types[operand.ty] else {
        return None;
    };
    let value = match operand.value {
        Value::Int(Int::Small(value)) => value,
        Value::Bool(truth) => truth.into(),
        Value::Zero => 0,
        _ => return None,
    };
    let spare = 128_u32.saturating_sub(bits);
    Some(value.checked_shl(spare)? >> spare)
}
