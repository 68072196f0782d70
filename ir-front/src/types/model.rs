//! The model's types as a [`TypeSystem`].

use ir_model::hash::Set;
use ir_model::typing::{Shape, TypeSystem, same_lanes};
use ir_model::{
    Count, Detail, Fields, Instruction, Operand, StructBody, Type, TypeId, Types, Value,
};

use super::flags::{TypeFlagTable, TypeFlags};
use super::{fields, parts};

/// The types of a module, with what has been worked out about them.
#[derive(Debug)]
pub struct ModelTypes<'a> {
    types: &'a mut Types,
    flags: TypeFlagTable,
}

impl<'a> ModelTypes<'a> {
    /// Wraps a module's types. Named structs must not change while it lives.
    pub fn new(types: &'a mut Types) -> Self {
        Self {
            types,
            flags: TypeFlagTable::default(),
        }
    }

    /// The id of a type.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        self.types.intern(ty)
    }

    /// Whether the type is or holds a scalable vector.
    pub fn is_scalable(&self, ty: TypeId) -> bool {
        self.flags(ty).scalable
    }

    /// Whether some part of the type is not known until run time.
    pub fn is_unresolved(&self, ty: TypeId) -> bool {
        match &self.types[ty] {
            Type::Function { result, params, .. } => params
                .iter()
                .chain([result])
                .any(|&part| self.flags(part).is_unresolved),
            _ => self.flags(ty).is_unresolved,
        }
    }

    fn flags(&self, ty: TypeId) -> TypeFlags {
        self.flags.of(self.types, ty)
    }

    /// Whether the outermost layers of two types may be equal. Their parts go on `pending`.
    fn layers_agree(&self, a: TypeId, b: TypeId, pending: &mut Vec<(TypeId, TypeId)>) -> bool {
        let lengths = |a: Option<u64>, b: Option<u64>| a.is_none() || b.is_none() || a == b;
        let named = |ty| matches!(self.types[ty], Type::Named(_));
        let (members, agree) = match (self.shape(a), self.shape(b)) {
            (Shape::Unknown, _) | (_, Shape::Unknown) => return true,
            _ if named(a) || named(b) => return false,
            (Shape::Array { len: m, .. }, Shape::Array { len: n, .. }) => (1, lengths(m, n)),
            (a @ Shape::Vector { .. }, b @ Shape::Vector { .. }) => (1, same_lanes(&a, &b)),
            (left @ Shape::Struct { fields, .. }, right) => (fields, left == right),
            (
                Shape::Function {
                    result: r,
                    params: m,
                    variadic: v,
                },
                Shape::Function {
                    result: s,
                    params: n,
                    variadic: w,
                },
            ) => {
                pending.push((r, s));
                (m, m == n && v == w)
            }
            _ => return false,
        };
        if agree {
            pending
                .extend((0..members).map(|index| (self.member(a, index), self.member(b, index))));
        }
        agree
    }
}

/// The outermost layer of a type.
pub(super) fn shape_of(types: &Types, ty: TypeId) -> Shape<TypeId> {
    let known = |len| match len {
        Count::Known(len) => Some(len),
        Count::Splice(_) => None,
    };
    match types[ty] {
        Type::Int(bits) => Shape::Int(bits),
        Type::Byte(bits) => Shape::Byte(bits),
        Type::Pointer(space) => Shape::Pointer(space),
        Type::Float(kind) => Shape::Float(kind),
        Type::Void => Shape::Void,
        Type::Label => Shape::Label,
        Type::Token => Shape::Token,
        Type::Metadata => Shape::Metadata,
        Type::Amx => Shape::Special,
        Type::Array { len, element } => Shape::Array {
            len: known(len),
            element,
        },
        Type::Vector {
            len,
            scalable,
            element,
        } => Shape::Vector {
            len: known(len),
            scalable,
            element,
        },
        Type::Function {
            result,
            ref params,
            variadic,
        } if !repeats(types, params) => Shape::Function {
            result,
            params: params.len(),
            variadic,
        },
        Type::Struct(ref fields) if repeats(types, &fields.types) => Shape::Unknown,
        Type::Named(id) if matches!(types.structs[id].body, StructBody::Opaque) => {
            Shape::OpaqueStruct
        }
        _ => fields(types, ty).map_or(Shape::Unknown, |fields| Shape::Struct {
            fields: fields.types.len(),
            packed: fields.packed,
        }),
    }
}

fn repeats(types: &Types, members: &[TypeId]) -> bool {
    members
        .iter()
        .any(|&member| matches!(types[member], Type::Repeat(_)))
}

impl std::ops::Deref for ModelTypes<'_> {
    type Target = Types;

    #[inline]
    fn deref(&self) -> &Types {
        self.types
    }
}

impl TypeSystem for ModelTypes<'_> {
    type Type = TypeId;

    fn shape(&self, ty: TypeId) -> Shape<TypeId> {
        shape_of(self.types, ty)
    }

    fn member(&self, ty: TypeId, index: usize) -> TypeId {
        let members = match &self.types[ty] {
            Type::Function { params, .. } => params,
            _ => parts(self.types, ty),
        };
        members.get(index).copied().unwrap_or(TypeId::UNKNOWN)
    }

    fn same(&self, a: TypeId, b: TypeId) -> bool {
        if a.0 == b.0 {
            return true;
        }
        let (mut pending, mut seen) = (vec![(a, b)], Set::default());
        while let Some((a, b)) = pending.pop() {
            if a != b && seen.insert((a, b)) && !self.layers_agree(a, b, &mut pending) {
                return false;
            }
        }
        true
    }

    fn is_sized(&self, ty: TypeId) -> bool {
        !self.flags(ty).is_unsized
    }

    fn spell(&self, ty: TypeId) -> String {
        self.types.spell(ty)
    }

    fn void(&mut self) -> TypeId {
        TypeId::VOID
    }

    fn int(&mut self, bits: u32) -> TypeId {
        if bits == 1 {
            TypeId::I1
        } else {
            self.intern(Type::Int(bits))
        }
    }

    fn pointer(&mut self, address_space: u32) -> TypeId {
        self.types.pointer(address_space)
    }

    fn vector_like(&mut self, like: TypeId, element: TypeId) -> TypeId {
        match self.types[like] {
            Type::Vector { len, scalable, .. } => self.intern(Type::Vector {
                len,
                scalable,
                element,
            }),
            _ => TypeId::UNKNOWN,
        }
    }

    fn pair(&mut self, first: TypeId, second: TypeId) -> TypeId {
        self.intern(Type::Struct(Fields {
            types: vec![first, second],
            packed: false,
        }))
    }

    fn unknown(&mut self) -> TypeId {
        TypeId::UNKNOWN
    }
}

/// The function type of a `call`, `invoke` or `callbr`: the written one, or else the one that its
/// result and arguments spell, in which `_` stays `_` and a repetition is unknown.
pub fn call_type(types: &Types, call: &Instruction) -> Type {
    match (&types[call.head.ty], &call.head.detail) {
        (written @ Type::Function { .. }, _) => written.clone(),
        (_, Detail::Call(detail)) => {
            let written = |argument: &Operand| match argument.value {
                Value::Repeat(_) => TypeId::UNKNOWN,
                _ => argument.ty,
            };
            let params = detail
                .split(&call.operands)
                .arguments
                .iter()
                .map(written)
                .collect();
            Type::Function {
                result: call.head.ty,
                params,
                variadic: false,
            }
        }
        _ => Type::Unknown,
    }
}
