//! The objects in memory, and their sizes.

use ir_model::{Count, Detail, Global, GlobalId, Instruction, LocalId, SpliceId, TypeId, Value};

use super::{TypeInfo, signed};

/// What a pointer can be derived from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    /// The `alloca` with this result.
    Slot(LocalId),
    Global(GlobalId),
    /// Whatever this parameter points into.
    Param(LocalId),
}

/// The memory of one object.
#[derive(Clone, Copy)]
pub struct Allocation {
    /// Its element type; none for plain data from Rust.
    pub ty: Option<TypeId>,
    /// Its size in bytes, or that of each element if it has a `length`.
    pub size: u64,
    pub length: Option<Length>,
    pub align: u64,
    pub writable: bool,
}

/// A number of elements that is known only at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Local(LocalId),
    Splice(SpliceId),
    /// The wrapper passes the size of a borrow in bytes, and its element counts as having none.
    Passed,
}

impl Allocation {
    /// The allocation of a variable that has an initialiser.
    pub fn of_variable(type_info: &TypeInfo, global: &Global) -> Option<Self> {
        let variable = global.variable()?;
        let (ty, length) = type_info.split_spliced_array(global.ty);
        let size = type_info.sizes.of(ty)?;
        variable.initializer.as_ref().map(|_| Self {
            ty: Some(ty),
            size: size.size,
            length: length.map(Length::Splice),
            align: global.symbol.align.unwrap_or(size.align),
            writable: !variable.constant,
        })
    }

    /// The allocation that an `alloca` makes.
    pub fn of_slot(type_info: &TypeInfo, alloca: &Instruction) -> Option<Self> {
        let (ty, spliced) = type_info.split_spliced_array(alloca.head.ty);
        let align = match alloca.head.detail {
            Detail::Alloca {
                align: Some(Count::Known(align)),
                ..
            } => align,
            Detail::Alloca { .. } => type_info.sizes.of(ty)?.align,
            _ => return None,
        };
        let (count, length) = match (alloca.operands.first(), spliced) {
            (None, _) => (1, spliced.map(Length::Splice)),
            (Some(count), None) if type_info.bits(count.ty)? <= 64 => match count.value {
                Value::Local(local) => (1, Some(Length::Local(local))),
                Value::Splice(splice) => (1, Some(Length::Splice(splice))),
                _ => (u64::try_from(signed(type_info.types, count)?).ok()?, None),
            },
            _ => return None,
        };
        let size = count.checked_mul(type_info.sizes.of(ty)?.size)?;
        (size < 1 << 61).then_some(Self {
            ty: Some(ty),
            size,
            length,
            align,
            writable: true,
        })
    }

    /// The number of bytes that it has whatever its length.
    pub fn min_size(self) -> u64 {
        if self.length.is_some() { 0 } else { self.size }
    }
}
