//! What can be told of a parameter from the spelling of its type.

use ir_front::safety::Borrow;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprLit, Lit, PathArguments, Type};

use super::form::primitive;

/// A reference to numbers, or to arrays of them, or a slice of either: memory that the proof may know of.
pub struct PlainBorrow {
    number: &'static str,
    width: u64,
    /// The length of each array, from the innermost out.
    lengths: Vec<usize>,
    slice: bool,
    mutable: bool,
}

/// The width of `usize` is the target's, which the macro is not told. Slices already assume 64 bits.
const NUMBERS: [(&str, u64); 20] = [
    ("i8", 1),
    ("u8", 1),
    ("i16", 2),
    ("u16", 2),
    ("i32", 4),
    ("u32", 4),
    ("f32", 4),
    ("i64", 8),
    ("u64", 8),
    ("f64", 8),
    ("isize", 8),
    ("usize", 8),
    ("i128", 16),
    ("u128", 16),
    ("c_char", 1),
    ("c_uchar", 1),
    ("c_int", 4),
    ("c_uint", 4),
    ("c_float", 4),
    ("c_double", 8),
];

/// Types that IR may read as numbers, but not write.
const READ_ONLY: [(&str, u64); 3] = [("bool", 1), ("char", 4), ("str", 1)];

impl PlainBorrow {
    pub fn of(ty: &Type) -> Option<Self> {
        Self::spelled(ty).filter(|borrow| borrow.describe(0).is_some())
    }

    /// Whether a type borrows plain data of more than `isize::MAX` bytes, which cannot exist.
    pub fn is_too_large(ty: &Type) -> bool {
        Self::spelled(ty).is_some_and(|borrow| borrow.describe(0).is_none())
    }

    fn spelled(ty: &Type) -> Option<Self> {
        let Type::Reference(reference) = peel(ty) else {
            return None;
        };
        let (mut element, slice) = match peel(&reference.elem) {
            Type::Slice(slice) => (peel(&slice.elem), true),
            referent => (referent, false),
        };
        let mut lengths = Vec::new();
        while let Type::Array(array) = element {
            lengths.insert(0, length(&array.len)?);
            element = peel(&array.elem);
        }
        let Type::Path(path) = element else {
            return None;
        };
        let last = &path.path.segments.last()?.ident;
        let mutable = reference.mutability.is_some();
        let (number, width) = (NUMBERS.into_iter())
            .chain(READ_ONLY.into_iter().filter(|_| !mutable))
            .find(|(name, _)| last == name)?;
        Some(Self {
            number,
            width,
            lengths,
            slice,
            mutable,
        })
    }

    /// The borrow as the proof takes it, if it is the IR parameter with this index.
    pub fn describe(&self, param: usize) -> Option<Borrow> {
        let size = (self.lengths.iter())
            .try_fold(self.width, |size, &len| size.checked_mul(len as u64))
            .filter(|&size| isize::try_from(size).is_ok())?;
        Some(Borrow {
            param,
            slice: self.slice || self.number == "str",
            mutable: self.mutable,
            size,
            align: self.width,
            ..Borrow::default()
        })
    }

    /// The type that was taken to be meant. A wrapper passes its argument as this type, so that a user's
    /// own `u8` cannot mislead the proof.
    pub fn assumed_type(&self, private: &TokenStream) -> TokenStream {
        let number = primitive(self.number, private);
        let element = self
            .lengths
            .iter()
            .fold(number, |element, len| quote!([#element; #len]));
        let referent = if self.slice {
            quote!([#element])
        } else {
            element
        };
        let mutable = self.mutable.then(|| quote!(mut));
        quote!(&#mutable #referent)
    }

    /// A check that the target lays the number out as was assumed.
    pub fn layout_check(&self, private: &TokenStream) -> Option<TokenStream> {
        let (number, width) = (primitive(self.number, private), self.width as usize);
        (width > 4).then(|| quote!(const { #private::assert_width::<#number>(#width) };))
    }
}

/// Whether a type is `&[T]`, `&mut [T]` or `&str`.
pub fn is_slice(ty: &Type) -> bool {
    let Type::Reference(reference) = peel(ty) else {
        return false;
    };
    match peel(&reference.elem) {
        Type::Slice(_) => true,
        Type::Path(path) => path.path.is_ident("str"),
        _ => false,
    }
}

/// Whether a type may be a reference or a slice whose extent its spelling does not give.
pub fn may_be_opaque_borrow(ty: &Type) -> bool {
    match peel(ty) {
        Type::Reference(_) => PlainBorrow::of(ty).is_none() && owner_hint(ty).is_none(),
        Type::Path(path) => (path.path.segments.last()).is_some_and(|last| last.ident != "NonNull"),
        _ => false,
    }
}

/// Whether a reference is `&mut`; none for a type that is not spelled as a reference.
pub fn is_mutable(ty: &Type) -> Option<bool> {
    match peel(ty) {
        Type::Reference(reference) => Some(reference.mutability.is_some()),
        _ => None,
    }
}

pub fn is_reference(ty: &Type) -> bool {
    matches!(peel(ty), Type::Reference(_))
}

/// What to write in place of a `Vec`, a `String` or a smart pointer, or of a reference to one.
pub fn owner_hint(ty: &Type) -> Option<String> {
    let (owner, reference) = match peel(ty) {
        Type::Reference(reference) => (peel(&reference.elem), Some(reference)),
        owner => (owner, None),
    };
    let Type::Path(path) = owner else {
        return None;
    };
    let last = path.path.segments.last()?;
    let inner = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.first().map(ToTokens::to_token_stream),
        _ => None,
    };
    let contents = match (last.ident.to_string().as_str(), inner) {
        ("String", None) => "str".to_owned(),
        ("Vec", Some(element)) => format!("[{element}]"),
        ("Box" | "Rc" | "Arc", Some(inner)) => inner.to_string(),
        _ => return None,
    };
    let is_mutable = reference.is_some_and(|reference| reference.mutability.is_some());
    let (name, mutable) = (&last.ident, if is_mutable { "mut " } else { "" });
    let problem = match reference {
        Some(_) => format!("this reference points to the `{name}` itself, not to what it holds"),
        None => format!("IR cannot own a `{name}`"),
    };
    let parts = match contents == "str" || contents.starts_with('[') && !contents.contains(';') {
        true => "a `ptr` and an `i64`",
        false => "a `ptr`",
    };
    Some(format!(
        "{problem}; pass `&{mutable}{contents}`, which is {parts} in IR"
    ))
}

/// Whether a type may be another name for a slice.
pub fn may_be_alias(ty: &Type) -> bool {
    let is_number = |path: &syn::Path| NUMBERS.iter().any(|(name, _)| path.is_ident(name));
    matches!(peel(ty), Type::Path(path) if !is_number(&path.path))
}

fn peel(mut ty: &Type) -> &Type {
    loop {
        ty = match ty {
            Type::Group(group) => &group.elem,
            Type::Paren(parenthesised) => &parenthesised.elem,
            _ => return ty,
        };
    }
}

fn length(expression: &Expr) -> Option<usize> {
    match expression {
        Expr::Group(group) => length(&group.expr),
        Expr::Lit(ExprLit {
            lit: Lit::Int(len), ..
        }) => len.base10_parse().ok(),
        _ => None,
    }
}
