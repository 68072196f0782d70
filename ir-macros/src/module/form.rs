//! The Rust form of IR types.

use ir_model::{
    Attribute, AttributeKind, Count, Fields, FloatKind, Function, Global, StructBody, Type, TypeId,
    Types, attribute, convention,
};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

/// The longest tuple, and the longest parameter list of a host, that `ir-runtime` has traits for.
pub const MAX_FIELDS: usize = 16;
/// LLVM passes an aggregate scalar by scalar, and slows to a halt on large ones.
const MAX_SCALARS: u64 = 4096;
const MAX_DEPTH: usize = 16;

/// An IR type that Rust has too.
#[derive(Clone, PartialEq, Eq)]
pub enum Form {
    Bool,
    Int { bits: u32, unsigned: bool },
    Float { bits: u32 },
    Pointer,
    Array(Box<Form>, u64),
    Tuple(Vec<Form>),
}

/// The forms of a function's parameters and result.
#[derive(Clone)]
pub struct Forms {
    pub params: Vec<Form>,
    /// None for `void`.
    pub result: Option<Form>,
}

impl Forms {
    /// The error says what has no Rust form, as a clause.
    pub fn of(global: &Global, function: &Function, types: &Types) -> Result<Self, String> {
        let Type::Function {
            result,
            params,
            variadic,
        } = &types[global.ty]
        else {
            return Err("its type is unknown".into());
        };
        if *variadic {
            return Err("it is variadic".into());
        }
        if global.symbol.address_space != 0
            || convention::has(function.convention, convention::Property::NotFromRust)
        {
            return Err("code on the host cannot call it".into());
        }
        let attributes = |index| {
            function
                .attributes
                .params
                .get(index)
                .map_or(&[][..], Vec::as_slice)
        };
        Ok(Self {
            params: (params.iter().enumerate())
                .map(|(index, &ty)| Form::with_attributes(ty, attributes(index), types))
                .collect::<Result<_, _>>()?,
            result: (*result != TypeId::VOID)
                .then(|| Form::with_attributes(*result, &function.attributes.result, types))
                .transpose()?,
        })
    }

    /// Whether the parameter at this index and the next can be a slice.
    pub fn has_slice_at(&self, index: usize) -> bool {
        matches!(
            self.params.get(index..),
            Some([Form::Pointer, Form::Int { bits: 64, .. }, ..])
        )
    }
}

impl Form {
    fn with_attributes(
        ty: TypeId,
        attributes: &[Attribute],
        types: &Types,
    ) -> Result<Self, String> {
        let mut form = Self::of_type(ty, types)
            .ok_or_else(|| format!("`{}` has no Rust form", types.spell(ty)))?;
        for attribute in attributes {
            let (AttributeKind::Flag(name) | AttributeKind::Type(name, _)) = &attribute.kind else {
                continue;
            };
            match (name.as_str(), &mut form) {
                ("zeroext", Self::Int { unsigned, .. }) => *unsigned = true,
                _ if attribute.has(attribute::Property::NotFromRust) => {
                    return Err(format!("Rust cannot pass a parameter that is `{name}`"));
                }
                _ => {}
            }
        }
        Ok(form)
    }

    /// The form of a type, if it has one.
    pub fn of_type(ty: TypeId, types: &Types) -> Option<Self> {
        Self::of(ty, types, MAX_DEPTH, &mut { MAX_SCALARS })
    }

    /// Each scalar and each empty struct takes one from `budget`.
    fn of(ty: TypeId, types: &Types, depth: usize, budget: &mut u64) -> Option<Self> {
        let depth = depth.checked_sub(1)?;
        let scalar = match &types[ty] {
            Type::Int(1) => Self::Bool,
            &Type::Int(bits @ (8 | 16 | 32 | 64 | 128)) => Self::Int {
                bits,
                unsigned: false,
            },
            Type::Float(kind @ (FloatKind::Float | FloatKind::Double)) => {
                Self::Float { bits: kind.bits() }
            }
            Type::Pointer(0) => Self::Pointer,
            &Type::Array {
                len: Count::Known(len),
                element,
            }
            | &Type::Vector {
                len: Count::Known(len),
                element,
                scalable: false,
            } => {
                let before = *budget;
                let element = Self::of(element, types, depth, budget)?;
                *budget = before.checked_sub((before - *budget).checked_mul(len.max(1))?)?;
                return Some(Self::Array(Box::new(element), len));
            }
            Type::Struct(fields) => return Self::tuple(fields, types, depth, budget),
            Type::Named(id) => match &types.structs[*id].body {
                StructBody::Fields(fields) => return Self::tuple(fields, types, depth, budget),
                StructBody::Opaque | StructBody::Undefined => return None,
            },
            _ => return None,
        };
        *budget = budget.checked_sub(1)?;
        Some(scalar)
    }

    fn tuple(fields: &Fields, types: &Types, depth: usize, budget: &mut u64) -> Option<Self> {
        if fields.types.len() > MAX_FIELDS {
            return None;
        }
        *budget = budget.checked_sub(fields.types.is_empty().into())?;
        let forms = fields
            .types
            .iter()
            .map(|&field| Self::of(field, types, depth, budget));
        forms.collect::<Option<_>>().map(Self::Tuple)
    }

    /// Whether its values travel by address.
    pub fn in_memory(&self) -> bool {
        matches!(
            self,
            Self::Int { bits: 128, .. } | Self::Array(..) | Self::Tuple(_)
        )
    }

    /// Whether the values of its default type travel just as they are.
    pub fn is_register(&self) -> bool {
        matches!(
            self,
            Self::Int {
                bits: 32 | 64,
                unsigned: false
            } | Self::Float { .. }
                | Self::Pointer
        )
    }

    /// The Rust type that it has where no signature says otherwise.
    pub fn default_type(&self, private: &TokenStream) -> TokenStream {
        match self {
            Self::Int {
                bits,
                unsigned: true,
            } => primitive(&format!("u{bits}"), private),
            _ => self.marker(private),
        }
    }

    /// The type that implements `ir-runtime`'s `Form` for it.
    pub fn marker(&self, private: &TokenStream) -> TokenStream {
        match self {
            Self::Bool => primitive("bool", private),
            Self::Int { bits, .. } => primitive(&format!("i{bits}"), private),
            Self::Float { bits } => primitive(&format!("f{bits}"), private),
            Self::Pointer => quote!(*mut #private::rust::c_void),
            Self::Array(element, len) => {
                let (element, len) = (element.marker(private), Literal::u64_unsuffixed(*len));
                quote!([#element; #len])
            }
            Self::Tuple(fields) => {
                let fields = fields.iter().map(|field| field.marker(private));
                quote!((#(#fields,)*))
            }
        }
    }
}

/// A primitive type, by a path that no user's name shadows.
pub fn primitive(name: &str, private: &TokenStream) -> TokenStream {
    let name = Ident::new(name, Span::call_site());
    quote!(#private::rust::#name)
}

/// `(first, (second, ()))`
pub fn list(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}
