//! Pointers as an underlying object plus an offset.

use ir_model::opcode::Opcode;
use ir_model::{Body, Flags, Int, LocalId, Operand, Table, Type, TypeId, Types, Value};

use super::{Allocation, ControlFlow, Object, TypeInfo};
use crate::types::fields;

/// The object that a pointer is computed from, and where in it the pointer is.
#[derive(Clone, Copy)]
pub struct Address {
    pub object: Object,
    /// The distance from the object's start in bytes, if that is a constant and no step overflowed.
    pub offset: Option<i64>,
    /// The largest offset after any step. In an object of this size, no step can make poison.
    /// None if a step goes before the start, breaks `nuw`, or is over a type that the proof lacks.
    pub max_offset: Option<u64>,
}

impl Address {
    /// Its offset, if that is a constant and every step stays within an allocation's guaranteed size.
    pub fn offset_within(self, allocation: Allocation) -> Option<u64> {
        (self.max_offset? <= allocation.min_size()).then_some(self.offset? as u64)
    }
}

/// The addresses of the pointers in one body. They are followed through scalar `getelementptr` and
/// `bitcast`, and through nothing else.
pub struct Addresses<'a> {
    type_info: &'a TypeInfo<'a>,
    locals: Table<LocalId, Option<Address>>,
}

impl<'a> Addresses<'a> {
    pub fn new(type_info: &'a TypeInfo<'a>, body: &Body, flow: &ControlFlow) -> Self {
        let locals = body.locals.map(|_| None);
        let mut addresses = Self { type_info, locals };
        for &param in &body.params {
            addresses.locals[param] = start_of(Object::Param(param));
        }
        for (_, instruction) in flow.reachable(body) {
            let head = &instruction.head;
            let Some(result) = head.result else { continue };
            addresses.locals[result] = match instruction.opcode {
                Opcode::Alloca => start_of(Object::Slot(result)),
                _ if !matches!(type_info.types[body.locals[result].ty], Type::Pointer(_)) => None,
                opcode => addresses.derive(opcode, head.flags, head.ty, &instruction.operands),
            };
        }
        addresses
    }

    /// For constants, outside any body.
    pub fn of_constants(type_info: &'a TypeInfo<'a>) -> Self {
        let locals = Table::default();
        Self { type_info, locals }
    }

    pub fn of_local(&self, local: LocalId) -> Option<Address> {
        self.locals[local]
    }

    /// The address of an operand, which may be a constant expression.
    pub fn of(&self, pointer: &Operand) -> Option<Address> {
        match (&pointer.value, &self.type_info.types[pointer.ty]) {
            (&Value::Local(local), _) => self.locals[local],
            (&Value::Global(global), _) => start_of(Object::Global(global)),
            (Value::Expression(step), Type::Pointer(_)) => {
                let mut address = self.derive(step.opcode, step.flags, step.ty, &step.operands)?;
                address.max_offset.take_if(|_| step.in_range.is_some());
                Some(address)
            }
            _ => None,
        }
    }

    fn derive(
        &self,
        opcode: Opcode,
        flags: Flags,
        ty: TypeId,
        operands: &[Operand],
    ) -> Option<Address> {
        let (base, indices) = operands.split_first()?;
        match opcode {
            Opcode::BitCast => return self.of(base),
            Opcode::GetElementPtr => {}
            _ => return None,
        }
        let mut address = self.of(base)?;
        let unknown = Address {
            offset: None,
            max_offset: None,
            ..address
        };
        let (Some(terms), &Type::Pointer(space)) = (
            self.type_info.terms(ty, indices),
            &self.type_info.types[base.ty],
        ) else {
            return Some(unknown);
        };
        let layout = self.type_info.sizes.layout();
        let bits = layout.pointer(space).index_bits.min(64);
        for term in terms {
            let (Term::Constant(bytes), Some(start)) = (term, address.offset) else {
                return Some(unknown);
            };
            let end = i128::from(start) + bytes;
            address.offset = matches!(end >> (bits - 1), 0 | -1).then_some(end as i64);
            let forward = u64::try_from(end)
                .ok()
                .filter(|_| bytes >= 0 || !flags.contains(Flags::NUW));
            address.max_offset = address.max_offset.zip(forward).map(|(a, b)| a.max(b));
        }
        address
            .max_offset
            .take_if(|_| !self.type_info.is_indexable(ty));
        Some(address)
    }
}

fn start_of(object: Object) -> Option<Address> {
    Some(Address {
        object,
        offset: Some(0),
        max_offset: Some(0),
    })
}

/// What one index of a `getelementptr` adds, in bytes.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    Constant(i128),
    /// An index times a stride.
    Scaled(&'a Operand, u64),
}

impl Term<'_> {
    /// A number of bytes that divides the term, modulo 2^64.
    pub fn divisor(self) -> u64 {
        match self {
            Self::Constant(bytes) => (bytes as i64).unsigned_abs(),
            Self::Scaled(_, stride) => stride,
        }
    }
}

impl TypeInfo<'_> {
    /// What each index of a `getelementptr` over `ty` adds.
    pub fn terms<'o>(&self, mut ty: TypeId, mut indices: &'o [Operand]) -> Option<Vec<Term<'o>>> {
        // An address within the first `[#n x T]` does not depend on the length.
        if let ((element, Some(_)), [first, rest @ ..]) = (self.split_spliced_array(ty), indices)
            && signed(self.types, first) == Some(0)
        {
            (ty, indices) = (element, rest);
        }
        self.sizes.of(ty)?;
        let mut terms = Vec::with_capacity(indices.len());
        for index in indices {
            self.bits(index.ty)?;
            let constant = signed(self.types, index).and_then(|value| i64::try_from(value).ok());
            match self.types[ty] {
                _ if terms.is_empty() => {}
                Type::Array { element, .. } => ty = element,
                // A vector's lanes are packed, so they have offsets only if they fill whole bytes.
                Type::Vector { element, .. } if self.flags(ty).whole_bytes => ty = element,
                _ => {
                    let field = usize::try_from(constant?).ok()?;
                    terms.push(Term::Constant(self.sizes.offset(ty, field)?.into()));
                    ty = fields(self.types, ty)?.types[field];
                    continue;
                }
            }
            let stride = self.sizes.of(ty)?.size;
            terms.push(match constant {
                Some(value) => Term::Constant(i128::from(value) * i128::from(stride)),
                None => Term::Scaled(index, stride),
            });
        }
        Some(terms)
    }

    /// Whether the proof covers a `getelementptr` over this type.
    pub fn is_indexable(&self, ty: TypeId) -> bool {
        self.flags(self.split_spliced_array(ty).0).supported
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
