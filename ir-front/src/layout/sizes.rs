//! Sizes, alignments and field offsets.

use std::cell::RefCell;

use ir_model::hash::Map;
use ir_model::{Count, Fields, Type, TypeId, Types};

use super::Layout;
use crate::types::{Memo, fields};

/// A type's sizes and alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeSize {
    /// The store size: the bytes that a load or a store accesses.
    pub store_size: u64,
    /// The allocation size, with padding: the distance between the elements of an array.
    pub size: u64,
    /// The ABI alignment.
    pub align: u64,
}

impl TypeSize {
    fn new(store_size: u64, align: u64) -> Option<Self> {
        let size = store_size.checked_next_multiple_of(align)?;
        // LLVM counts bits in 64 bits, and wraps around beyond.
        (size < 1 << 61).then_some(Self {
            store_size,
            size,
            align,
        })
    }
}

/// Computes the sizes of a module's types, each only once.
#[derive(Debug)]
pub struct Sizes<'a> {
    types: &'a Types,
    layout: &'a Layout,
    sizes: Memo<Option<TypeSize>>,
    offsets: RefCell<Map<TypeId, Vec<u64>>>,
}

impl<'a> Sizes<'a> {
    /// Measures `types` by `layout`.
    pub fn new(types: &'a Types, layout: &'a Layout) -> Self {
        Self {
            types,
            layout,
            sizes: Memo::default(),
            offsets: RefCell::default(),
        }
    }

    /// The layout.
    pub fn layout(&self) -> &'a Layout {
        self.layout
    }

    /// A type's sizes and alignment; none if it is unsized, scalable or spliced, or takes 2^61 bytes or more.
    pub fn of(&self, ty: TypeId) -> Option<TypeSize> {
        self.sizes
            .get(self.types, ty, |ty, parts| self.measure(ty, parts))
    }

    /// Where a field of a struct starts.
    pub fn offset(&self, ty: TypeId, field: usize) -> Option<u64> {
        self.of(ty)?;
        let offsets = &mut *self.offsets.borrow_mut();
        let offsets = offsets.entry(ty).or_insert_with(|| {
            let mut offsets = Vec::new();
            if let Some(fields) = fields(self.types, ty) {
                let parts: Vec<_> = fields.types.iter().map(|&field| self.of(field)).collect();
                self.structure(fields, &parts, |offset| offsets.push(offset));
            }
            offsets
        });
        offsets.get(field).copied()
    }

    fn measure(&self, ty: TypeId, parts: &[Option<TypeSize>]) -> Option<TypeSize> {
        let layout = self.layout;
        match self.types[ty] {
            Type::Int(bits) | Type::Byte(bits) => {
                // The next wider integer that is listed decides, or else the widest.
                let distance =
                    |&(&listed, _): &(&u32, &u64)| (listed < bits, listed.abs_diff(bits));
                let (_, &align) = layout.integers.iter().min_by_key(distance)?;
                TypeSize::new(u64::from(bits).div_ceil(8), align)
            }
            Type::Float(kind) => Self::listed(&layout.floats, kind.bits().into()),
            Type::Pointer(space) => {
                let pointer = layout.pointer(space);
                TypeSize::new(u64::from(pointer.bits).div_ceil(8), pointer.align)
            }
            Type::Vector {
                len: Count::Known(len),
                scalable: false,
                element,
            } => {
                let lane = match self.types[element] {
                    Type::Int(bits) | Type::Byte(bits) => bits,
                    Type::Float(kind) => kind.bits(),
                    Type::Pointer(space) => layout.pointer(space).bits,
                    _ => return None,
                };
                Self::listed(&layout.vectors, len.checked_mul(lane.into())?)
            }
            Type::Array {
                len: Count::Known(len),
                ..
            } => {
                let element = parts[0]?;
                TypeSize::new(len.checked_mul(element.size)?, element.align)
            }
            _ => self.structure(fields(self.types, ty)?, parts, |_| ()),
        }
    }

    /// Floats and vectors that the layout does not list are aligned naturally.
    fn listed(aligns: &Map<u32, u64>, bits: u64) -> Option<TypeSize> {
        let store_size = bits.div_ceil(8);
        let listed = u32::try_from(bits).ok().and_then(|bits| aligns.get(&bits));
        let align = listed.map_or(store_size.next_power_of_two(), |&align| align);
        TypeSize::new(store_size, align)
    }

    fn structure(
        &self,
        fields: &Fields,
        parts: &[Option<TypeSize>],
        mut place: impl FnMut(u64),
    ) -> Option<TypeSize> {
        let (mut end, mut align) = (0_u64, 1);
        for part in parts {
            let part = (*part)?;
            if !fields.packed {
                end = end.checked_next_multiple_of(part.align)?;
                align = align.max(part.align);
            }
            place(end);
            end = end.checked_add(part.size)?;
        }
        let least = if fields.packed {
            1
        } else {
            self.layout.aggregate_align
        };
        TypeSize::new(end.checked_next_multiple_of(align)?, align.max(least))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn structure(types: &mut Types, fields: &[TypeId], packed: bool) -> TypeId {
        types.intern(Type::Struct(Fields {
            types: fields.to_vec(),
            packed,
        }))
    }

    #[test]
    fn fields_are_padded_as_the_layout_says() {
        let mut types = Types::default();
        let fields = [8, 64, 128, 24].map(|bits| types.intern(Type::Int(bits)));
        let [padded, packed] = [false, true].map(|packed| structure(&mut types, &fields, packed));
        for (layout, ty, offsets, size) in [
            (Layout::default(), padded, [0, 4, 12, 28], 32),
            (Layout::host(), padded, [0, 8, 16, 32], 48),
            (Layout::default(), packed, [0, 1, 9, 25], 29),
        ] {
            let sizes = Sizes::new(&types, &layout);
            assert_eq!(
                [0, 1, 2, 3].map(|field| sizes.offset(ty, field)),
                offsets.map(Some)
            );
            assert_eq!(sizes.of(ty).map(|size| size.size), Some(size));
        }
    }

    #[test]
    fn doubling_ends_in_no_size_rather_than_a_wrong_one() {
        let mut types = Types::default();
        let mut chain = vec![TypeId::I32];
        for depth in 0..20_000 {
            chain.push(structure(&mut types, &[chain[depth]; 2], false));
        }
        let layout = Layout::host();
        let sizes = Sizes::new(&types, &layout);
        assert_eq!(sizes.of(chain[20_000]), None);
        assert_eq!(sizes.of(chain[58]).map(|size| size.size), Some(1 << 60));
        assert_eq!(sizes.of(chain[59]), None);
    }
}
