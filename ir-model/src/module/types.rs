//! Types, interned.

use std::ops::Index;

use nanoserde::{DeBin, DeBinErr, SerBin};

use super::{Count, Name, SpliceId, StructId, Table, TypeId};
use crate::Span;
use crate::hash::Map;

/// How deeply types, constants and inline metadata may nest.
pub const MAX_DEPTH: usize = 256;

/// The message for nesting past [`MAX_DEPTH`].
pub fn too_deep() -> String {
    format!("types, constants, metadata and control flow nest at most {MAX_DEPTH} deep")
}

/// One type. Typed pointers are read as `ptr`, and `%T = type i32` as `i32`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Type {
    /// `void`
    Void,
    /// `label`
    Label,
    /// `token`
    Token,
    /// `metadata`
    Metadata,
    /// `x86_amx`
    Amx,
    /// An integer of this many bits.
    Int(u32),
    /// `b8`: this many bits of raw memory, which may hold a pointer or be partly poison.
    Byte(u32),
    /// A floating-point type.
    Float(FloatKind),
    /// A pointer into this address space.
    Pointer(u32),
    /// `[4 x i8]`
    Array {
        /// How many elements.
        len: Count,
        /// Their type.
        element: TypeId,
    },
    /// `<4 x i8>` or `<vscale x 4 x i8>`
    Vector {
        /// How many elements.
        len: Count,
        /// `vscale x`
        scalable: bool,
        /// Their type.
        element: TypeId,
    },
    /// A literal struct.
    Struct(Fields),
    /// `%T`
    Named(StructId),
    /// `i32 (ptr, ...)`
    Function {
        /// What it returns.
        result: TypeId,
        /// What it takes.
        params: Vec<TypeId>,
        /// `...`
        variadic: bool,
    },
    /// `#ty`
    Splice(SpliceId),
    /// `#( … ),*` among parameters or fields: these types, once for each item of their splices.
    Repeat(Vec<TypeId>),
    /// `_`: whatever type the operand, callee or hole has.
    Infer,
    /// Not known at compile time, or lost to a mistake that has been reported. It fits everywhere.
    Unknown,
}

impl Type {
    /// The length of a vector.
    pub fn lanes(&self) -> Option<Count> {
        match *self {
            Self::Vector { len, .. } => Some(len),
            _ => None,
        }
    }

    /// The types directly inside this one. A named struct has none; see [`Types::parts`].
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (single, list) = match self {
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(*element), &[][..]),
            Self::Struct(Fields { types, .. }) | Self::Repeat(types) => (None, &types[..]),
            Self::Function { result, params, .. } => (Some(*result), &params[..]),
            _ => (None, &[][..]),
        };
        single.into_iter().chain(list.iter().copied())
    }
}

keywords! {
    /// A floating-point format.
    FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
        X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    /// The width in bits.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// The contents of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Fields {
    /// The type of each field.
    pub types: Vec<TypeId>,
    /// `<{ … }>`
    pub packed: bool,
}

/// `%T = type …`
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct NamedStruct {
    /// The name, without `%`.
    pub name: Name,
    /// What it holds.
    pub body: StructBody,
    /// The name at its definition, or at its first use if there is none.
    pub span: Span,
}

/// What a named struct holds.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum StructBody {
    /// Not defined here: a mistake in a module, and a look-up in a fragment.
    Undefined,
    /// `type opaque`
    Opaque,
    /// `type { … }`
    Fields(Fields),
}

/// The types of one module.
#[derive(Clone, Debug)]
pub struct Types {
    list: Table<TypeId, Type>,
    /// Empty at run time, where nothing is interned.
    ids: Map<Type, TypeId>,
    /// The named structs.
    pub structs: Table<StructId, NamedStruct>,
}

impl TypeId {
    /// [`Type::Unknown`]
    pub const UNKNOWN: Self = Self(0);
    /// `_`
    pub const INFER: Self = Self(1);
    /// `void`
    pub const VOID: Self = Self(2);
    /// `label`
    pub const LABEL: Self = Self(3);
    /// `i1`
    pub const I1: Self = Self(4);
    /// `i32`
    pub const I32: Self = Self(5);
    /// `ptr`
    pub const PTR: Self = Self(6);
}

impl Types {
    /// The id of a type.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self
            .ids
            .entry(ty)
            .or_insert_with_key(|ty| self.list.push(ty.clone()))
    }

    /// The id of a pointer type.
    pub fn pointer(&mut self, address_space: u32) -> TypeId {
        match address_space {
            0 => TypeId::PTR,
            _ => self.intern(Type::Pointer(address_space)),
        }
    }

    /// The types directly inside a type, the fields of a named struct included.
    pub fn parts(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        let fields = match self[ty] {
            Type::Named(id) => match &self.structs[id].body {
                StructBody::Fields(fields) => &fields.types[..],
                _ => &[],
            },
            _ => &[],
        };
        self[ty].parts().chain(fields.iter().copied())
    }

    /// Every type.
    pub fn all(&self) -> &Table<TypeId, Type> {
        &self.list
    }
}

impl Default for Types {
    fn default() -> Self {
        use Type::{Infer, Int, Label, Pointer, Unknown, Void};
        let mut types = Self {
            list: Table::default(),
            ids: Map::default(),
            structs: Table::default(),
        };
        for ty in [Unknown, Infer, Void, Label, Int(1), Int(32), Pointer(0)] {
            types.intern(ty);
        }
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.list[id]
    }
}

impl SerBin for Types {
    fn ser_bin(&self, output: &mut Vec<u8>) {
        self.list.ser_bin(output);
        self.structs.ser_bin(output);
    }
}

impl DeBin for Types {
    fn de_bin(offset: &mut usize, bytes: &[u8]) -> Result<Self, DeBinErr> {
        let (list, structs) = DeBin::de_bin(offset, bytes)?;
        Ok(Self {
            list,
            ids: Map::default(),
            structs,
        })
    }
}
