//! The sizes and shapes of types, and which of them the proof supports.

use std::ops::Range;

use ir_model::opcode::Opcode;
use ir_model::typing::width::{MAX_WIDTH, SCALAR, check_together, check_value};
use ir_model::{Count, FloatKind, Instruction, SpliceId, Type, TypeId, Types};

use super::signed;
use crate::layout::{Layout, Sizes, TypeSize};
use crate::types::{Memo, WidthTable, fields};

/// Some operations on wider integers take LLVM minutes.
const MAX_BITS: u32 = 1024;
const MAX_LANE_BITS: u32 = 128;
const MAX_DEPTH: u32 = 64;
/// Under `#[checked]`, a pointer is passed with the four values of its bounds.
const POINTER_PARAMETER_WIDTH: u64 = 5 * SCALAR;

/// The sizes, widths and flags of a module's types, each computed only once.
pub struct TypeInfo<'a> {
    pub types: &'a Types,
    pub sizes: Sizes<'a>,
    flags: Memo<MemoryFlags>,
    widths: WidthTable,
}

/// The properties of a type that follow from those of its parts.
#[derive(Clone, Copy, Default)]
pub struct MemoryFlags {
    /// The proof covers it: it is made of integers, `half`, `float`, `double`, `ptr` and vectors of numbers.
    pub supported: bool,
    /// Each number in it fills whole bytes.
    pub whole_bytes: bool,
    /// It has no padding, no pointer and no partial byte, so a store initialises every byte.
    pub dense: bool,
    depth: u32,
}

impl<'a> TypeInfo<'a> {
    pub fn new(types: &'a Types, layout: &'a Layout) -> Self {
        Self {
            types,
            sizes: Sizes::new(types, layout),
            flags: Memo::default(),
            widths: WidthTable::default(),
        }
    }

    pub fn flags(&self, ty: TypeId) -> MemoryFlags {
        self.flags.get(self.types, ty, |ty, parts| {
            self.combine(ty, parts).unwrap_or_default()
        })
    }

    /// The size and alignment of a supported type.
    pub fn size_of(&self, ty: TypeId) -> Option<TypeSize> {
        self.sizes.of(ty).filter(|_| self.flags(ty).supported)
    }

    /// Whether a value of this type initialises every byte of its allocation with a number.
    pub fn fills_its_size(&self, ty: TypeId) -> bool {
        self.flags(ty).dense && (self.size_of(ty)).is_some_and(|size| size.store_size == size.size)
    }

    /// The element type and the length of `[#n x T]`. Any other type is returned as it is.
    pub fn split_spliced_array(&self, ty: TypeId) -> (TypeId, Option<SpliceId>) {
        match self.types[ty] {
            Type::Array {
                len: Count::Splice(len),
                element,
            } => (element, Some(len)),
            _ => (ty, None),
        }
    }

    /// Whether a type is supported, and small enough to be the type of a value.
    pub fn fits_a_value(&self, ty: TypeId) -> bool {
        self.flags(ty).supported && self.width(ty) <= MAX_WIDTH
    }

    /// Fails if no machine code can be made for a value of this type.
    pub fn check_width(&self, ty: TypeId) -> Result<(), String> {
        check_value(self.width(ty), || self.types.spell(ty))
    }

    /// Fails if no machine code can be made for a function of this type.
    pub fn check_signature(&self, result: TypeId, params: &[TypeId]) -> Result<(), String> {
        (params.iter().chain([&result])).try_for_each(|&ty| self.check_width(ty))?;
        check_together("parameters", params.iter().map(|&ty| self.width(ty)))
    }

    fn width(&self, ty: TypeId) -> u64 {
        self.widths.of(self.types, ty)
    }

    /// Whether values of these types are few and small enough to be passed in one call.
    pub fn fit_a_call(&self, params: &[TypeId]) -> bool {
        let width = |&ty: &TypeId| match ty {
            TypeId::PTR => POINTER_PARAMETER_WIDTH,
            _ => self.width(ty),
        };
        check_together("parameters", params.iter().map(width)).is_ok()
    }

    /// The element type of a vector. Any other type is returned as it is.
    pub fn lane(&self, ty: TypeId) -> TypeId {
        match self.types[ty] {
            Type::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// The bytes in each lane of a vector of numbers, of a fixed or a spliced length, if they fill them.
    pub fn lane_size(&self, ty: TypeId) -> Option<u64> {
        let size = self.size_of(self.number_in_lanes(ty)?)?.store_size;
        (self.flags(self.lane(ty)).dense && size.is_power_of_two()).then_some(size)
    }

    /// Whether a type is `<#n x T>`, and `<1 x T>` is supported. Its width is tested when it is built.
    pub fn is_spliced_vector(&self, ty: TypeId) -> bool {
        matches!(self.types[ty].lanes(), Some(Count::Splice(_)))
            && self.number_in_lanes(ty).is_some()
    }

    /// Whether a type is a vector of `ptr` that is neither scalable nor too wide for a value.
    pub fn is_pointer_vector(&self, ty: TypeId) -> bool {
        matches!(
            self.types[ty],
            Type::Vector {
                element: TypeId::PTR,
                scalable: false,
                ..
            }
        ) && self.width(ty) <= MAX_WIDTH
    }

    fn number_in_lanes(&self, ty: TypeId) -> Option<TypeId> {
        use FloatKind::{Double, Float, Half};
        let Type::Vector {
            element,
            scalable: false,
            ..
        } = self.types[ty]
        else {
            return None;
        };
        matches!(
            self.types[element],
            Type::Int(..=MAX_LANE_BITS) | Type::Float(Half | Float | Double)
        )
        .then_some(element)
    }

    /// The length of a supported vector; 1 for any other type.
    pub fn lanes(&self, ty: TypeId) -> u64 {
        match self.types[ty].lanes() {
            Some(Count::Known(len)) => len,
            _ => 1,
        }
    }

    /// The width of an integer, or of each lane of a vector of them.
    pub fn bits(&self, ty: TypeId) -> Option<u32> {
        match self.types[self.lane(ty)] {
            Type::Int(bits) => Some(bits),
            _ => None,
        }
    }

    fn combine(&self, ty: TypeId, parts: &[MemoryFlags]) -> Option<MemoryFlags> {
        let store_size = self.sizes.of(ty)?.store_size;
        let leaf = |supported, whole, dense| MemoryFlags {
            supported,
            whole_bytes: whole,
            dense,
            depth: 0,
        };
        let (copies, members) = match &self.types[ty] {
            &Type::Int(bits) => return Some(leaf(bits <= MAX_BITS, bits % 8 == 0, bits % 8 == 0)),
            Type::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double) => {
                return Some(leaf(true, true, true));
            }
            Type::Pointer(0) => return Some(leaf(true, true, false)),
            &Type::Vector {
                len: Count::Known(_),
                element,
                ..
            } => {
                let bits = self.bits(element);
                let supported = self.number_in_lanes(ty).is_some() && self.width(ty) <= MAX_WIDTH;
                let whole = bits.is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
                return Some(leaf(supported, whole, whole));
            }
            Type::Array {
                len: Count::Known(len),
                element,
            } => (*len, std::slice::from_ref(element)),
            _ => (1, &fields(self.types, ty)?.types[..]),
        };
        let filled: Option<u64> = members
            .iter()
            .map(|&member| Some(self.sizes.of(member)?.store_size))
            .sum();
        let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or(0);
        Some(MemoryFlags {
            supported: depth <= MAX_DEPTH && parts.iter().all(|part| part.supported),
            whole_bytes: parts.iter().all(|part| part.whole_bytes),
            dense: parts.iter().all(|part| part.dense) && filled? * copies == store_size,
            depth,
        })
    }

    /// The number of numbers and pointers in a value, if it is known and the type fits a value.
    pub fn scalars(&self, ty: TypeId) -> Option<usize> {
        self.fits_a_value(ty).then_some(())?;
        match self.types[ty] {
            Type::Array { len, element } | Type::Vector { len, element, .. } => match len {
                Count::Known(len) => Some(len as usize * self.scalars(element)?),
                Count::Splice(_) => None,
            },
            _ => match fields(self.types, ty) {
                Some(fields) => fields.types.iter().map(|&field| self.scalars(field)).sum(),
                None => Some(1),
            },
        }
    }

    /// Which [`scalars`](Self::scalars) of its first operand an `extractvalue` or an `insertvalue` selects.
    /// None for any other instruction, or if an index is spliced.
    pub fn field_scalars(&self, instruction: &Instruction) -> Option<Range<usize>> {
        let (mut ty, indices) = match (instruction.opcode, &instruction.operands[..]) {
            (Opcode::ExtractValue, [whole, indices @ ..])
            | (Opcode::InsertValue, [whole, _, indices @ ..]) => (whole.ty, indices),
            _ => return None,
        };
        let mut start = 0;
        for index in indices {
            let index = signed(self.types, index)? as usize;
            if let Type::Array { element, .. } = self.types[ty] {
                (start, ty) = (start + index * self.scalars(element)?, element);
            } else {
                let members = &fields(self.types, ty)?.types;
                for &earlier in &members[..index] {
                    start += self.scalars(earlier)?;
                }
                ty = members[index];
            }
        }
        Some(start..start + self.scalars(ty)?)
    }

    /// Whether an array of `ty` has a `wanted` at `offset`, and at every `step` bytes from there.
    pub fn has_type_at(&self, mut ty: TypeId, offset: u64, step: u64, wanted: TypeId) -> bool {
        let repeats = |ty| (self.size_of(ty)).is_some_and(|size| step.is_multiple_of(size.size));
        while !repeats(ty) {
            let Type::Array { element, .. } = self.types[ty] else {
                return false;
            };
            ty = element;
        }
        let start = || Some((ty, offset.checked_rem(self.size_of(ty)?.size)?));
        std::iter::successors(start(), |&(ty, offset)| self.part_at(ty, offset))
            .any(|part| part == (wanted, 0))
    }

    /// The element or the field that holds the byte at `offset`, and the byte's offset in it.
    fn part_at(&self, ty: TypeId, offset: u64) -> Option<(TypeId, u64)> {
        if let Type::Array { element, .. } = self.types[ty] {
            let inside = offset < self.sizes.of(ty)?.size;
            return Some((element, offset.checked_rem(self.sizes.of(element)?.size)?))
                .filter(|_| inside);
        }
        let members = &fields(self.types, ty)?.types;
        let (mut first, mut end) = (0, members.len());
        while first + 1 < end {
            let middle = first.midpoint(end);
            match self.sizes.offset(ty, middle)? <= offset {
                true => first = middle,
                false => end = middle,
            }
        }
        let (member, rest) = (*members.get(first)?, offset - self.sizes.offset(ty, first)?);
        (rest < self.sizes.of(member)?.size).then_some((member, rest))
    }

    /// The offset of each number, vector and pointer in a value.
    pub fn leaves(&self, ty: TypeId) -> Vec<u64> {
        let (mut leaves, mut pending) = (Vec::new(), vec![(ty, 0)]);
        while let Some((ty, start)) = pending.pop() {
            if let Type::Array {
                len: Count::Known(len),
                element,
            } = self.types[ty]
            {
                let stride = self.sizes.of(element).map_or(0, |size| size.size);
                pending.extend((0..len).map(|index| (element, start + index * stride)));
            } else if let Some(fields) = fields(self.types, ty) {
                let place = |(index, &field)| Some((field, start + self.sizes.offset(ty, index)?));
                pending.extend(fields.types.iter().enumerate().filter_map(place));
            } else {
                leaves.push(start);
            }
        }
        leaves
    }
}
