//! The Rust types that may be spliced, with one trait for each place in the grammar.

use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use inkwell::basic_block::BasicBlock;
use inkwell::debug_info::{DIExpression, DILocalVariable, DILocation, DISubprogram};
use inkwell::types::*;
use inkwell::values::*;
use ir_model::{Float, FloatKind, Int};

use super::class;
use super::repeat::Single;
use crate::emit::code::from_inkwell;
use crate::emit::splice::{RustData, SpliceValue, Spliced};
use crate::emit::{Argument, RustFunction};
use crate::llvm::ir::{Ty, Val};

/// The value of a splice. `C` is its class: that of the value itself, or of the values of a type.
pub struct Splice<'ctx, C> {
    pub(super) value: SpliceValue<Spliced<'ctx>>,
    class: PhantomData<C>,
}

impl<'ctx, C> Splice<'ctx, C> {
    #[inline]
    pub(super) fn new(value: SpliceValue<Spliced<'ctx>>) -> Self {
        Self {
            value,
            class: PhantomData,
        }
    }

    /// A Rust function, as a callee.
    pub fn function(function: RustFunction) -> Self {
        Self::new(SpliceValue::One(Spliced::Function(Box::new(function))))
    }

    /// The data that a module's splice gave.
    pub fn argument(self) -> Argument {
        Argument(self.value.map(|spliced| match spliced {
            Spliced::Data(data) => data,
            _ => unreachable!("`Data` and `Count` give data, and a module splices nothing else"),
        }))
    }
}

macro_rules! role_trait {
    ($(#[$doc:meta])* $role:ident, $message:tt, $label:tt) => {
        $(#[$doc])*
        #[diagnostic::on_unimplemented(message = $message, label = $label)]
        pub trait $role<'ctx> {
            /// The class of the value, or for a type, of its values.
            type Class: Default;

            /// Its value.
            fn splice(&self) -> Splice<'ctx, Self::Class>;
        }
    };
}

macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident: $message:tt, $label:tt;)*) => {$(
        role_trait!($(#[$doc])* $role, $message, $label);
        roles!(@through $role: &T, &mut T, Box<T>, Rc<T>, Arc<T>);
    )*};
    (@through $role:ident: $($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'ctx, T: $role<'ctx> + ?Sized> $role<'ctx> for $pointer {
            type Class = T::Class;

            #[inline]
            fn splice(&self) -> Splice<'ctx, T::Class> {
                T::splice(self)
            }
        }
    )*};
}

roles! {
    /// An operand of a fragment.
    Operand: "`{Self}` cannot be spliced as an operand",
        "expected an inkwell value, or a Rust number, `bool`, string, raw pointer, slice or array";
    /// An operand of a module.
    Data: "`{Self}` cannot be spliced into a module", "expected a Rust number, `bool`, string, raw pointer, slice or array";
    /// A type.
    Type: "`{Self}` cannot be spliced as a type", "expected an inkwell type, such as `IntType` or `BasicTypeEnum`";
    /// A length or an alignment.
    Count: "`{Self}` cannot be spliced as a length or an alignment", "expected a Rust integer";
    /// A label.
    Label: "`{Self}` cannot be spliced as a label", "expected a `BasicBlock`";
    /// What is called.
    Callee: "`{Self}` cannot be spliced as a callee", "expected a `FunctionValue` or a `PointerValue`";
    /// The predicate of an `icmp`.
    IntPredicate: "`{Self}` cannot be spliced as the predicate of `icmp`", "expected an `IntPredicate`";
    /// The predicate of an `fcmp`.
    FloatPredicate: "`{Self}` cannot be spliced as the predicate of `fcmp`", "expected a `FloatPredicate`";
    /// A binary operation or a cast.
    Opcode: "`{Self}` cannot be spliced as an opcode", "expected an `InstructionOpcode`";
    /// The name after `@`.
    Name: "`{Self}` cannot be spliced as a name", "expected a string";
    /// The linkage of a global.
    Linkage: "`{Self}` cannot be spliced as a linkage", "expected a `Linkage`";
    /// The node of an attachment.
    Metadata: "`{Self}` cannot be spliced as a metadata node", "expected a `MetadataValue`, a `DILocation` or a `DISubprogram`";
    /// The variable of a debug record.
    DebugVariable: "`{Self}` cannot be spliced as the variable of a debug record", "expected a `DILocalVariable`";
    /// The expression of a debug record.
    DebugExpression: "`{Self}` cannot be spliced as the expression of a debug record", "expected a `DIExpression`";
    /// The location of a debug record.
    DebugLocation: "`{Self}` cannot be spliced as the location of a debug record", "expected a `DILocation`";
}

/// For each class of written type, a role that takes only those of `$base` which may have that type.
macro_rules! typed_roles {
    ($base:ident; $($role:ident, $class:ident: $message:tt, $label:tt;)*) => {$(
        role_trait!(
            #[doc = concat!("An operand whose written type is of the class `", stringify!($class), "`.")]
            $role, $message, $label
        );

        #[diagnostic::do_not_recommend]
        impl<'ctx, T: $base<'ctx, Class: class::MayBe<class::$class>> + ?Sized> $role<'ctx> for T {
            type Class = T::Class;

            #[inline]
            fn splice(&self) -> Splice<'ctx, T::Class> {
                $base::splice(self)
            }
        }
    )*};
}

typed_roles! {
    Operand;
    IntOperand, Int: "`{Self}` cannot be spliced as an integer", "expected an `IntValue`, or a Rust integer or `bool`";
    FloatOperand, Float: "`{Self}` cannot be spliced as a float", "expected a `FloatValue`, an `f32` or an `f64`";
    PointerOperand, Pointer: "`{Self}` cannot be spliced as a `ptr`", "expected a `PointerValue`, a raw pointer or a string";
    ArrayOperand, Array: "`{Self}` cannot be spliced as an array", "expected an `ArrayValue`, or a Rust slice or array";
    StructOperand, Struct: "`{Self}` cannot be spliced as a struct", "expected a `StructValue`";
}

typed_roles! {
    Data;
    IntData, Int: "`{Self}` cannot be spliced into a module as an integer", "expected a Rust integer or `bool`";
    FloatData, Float: "`{Self}` cannot be spliced into a module as a float", "expected an `f32` or an `f64`";
    PointerData, Pointer: "`{Self}` cannot be spliced into a module as a `ptr`", "expected a raw pointer or a string";
    ArrayData, Array: "`{Self}` cannot be spliced into a module as an array", "expected a Rust slice or array";
    StructData, Struct: "`{Self}` cannot be spliced into a module as a struct", "write `{{ … }}`, and splice each field";
}

/// For each role, its types with their classes, and what such a splice gives.
macro_rules! splices {
    ($($role:ident |$this:ident| $value:expr, { $($ty:ty => $class:ident),* $(,)? })*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<'ctx> $role<'ctx> for $ty {
            type Class = class::$class;

            #[inline]
            fn splice(&self) -> Splice<'ctx, class::$class> {
                let $this = self;
                Splice::new(SpliceValue::One($value))
            }
        }
    )*)*};
}

/// The same, for types that no other role has and that are [`Single`].
macro_rules! single_splices {
    ($($role:ident |$this:ident| $value:expr, { $($ty:ty => $class:ident),* $(,)? })*) => {$(
        splices!($role |$this| $value, { $($ty => $class),* });
        $(
            #[allow(clippy::extra_unused_lifetimes, reason = "not every type has one")]
            impl<'ctx> Single for $ty {}
        )*
    )*};
}

single_splices! {
    Operand |value| Spliced::Value(Val::of(value)), {
        IntValue<'ctx> => Int, FloatValue<'ctx> => Float, PointerValue<'ctx> => Pointer, VectorValue<'ctx> => Vector,
        ScalableVectorValue<'ctx> => ScalableVector, ArrayValue<'ctx> => Array, StructValue<'ctx> => Struct,
        FunctionValue<'ctx> => Pointer, GlobalValue<'ctx> => Pointer, PhiValue<'ctx> => Basic,
        CallSiteValue<'ctx> => Basic, InstructionValue<'ctx> => Basic, MetadataValue<'ctx> => Basic,
        BasicValueEnum<'ctx> => Basic, AnyValueEnum<'ctx> => Basic, AggregateValueEnum<'ctx> => Basic,
        BasicMetadataValueEnum<'ctx> => Basic,
    }
    Type |ty| Spliced::Type(Ty::of(ty)), {
        IntType<'ctx> => Int, FloatType<'ctx> => Float, PointerType<'ctx> => Pointer, VectorType<'ctx> => Vector,
        ScalableVectorType<'ctx> => ScalableVector, ArrayType<'ctx> => Array, StructType<'ctx> => Struct,
        VoidType<'ctx> => Instruction, FunctionType<'ctx> => Basic, MetadataType<'ctx> => Basic,
        BasicTypeEnum<'ctx> => Basic, AnyTypeEnum<'ctx> => Basic, BasicMetadataTypeEnum<'ctx> => Basic,
    }
    Label |block| Spliced::Value(Val::of_block(*block)), { BasicBlock<'ctx> => Block }
}

splices! {
    Operand |value| Spliced::Value(Val::of(value)), { dyn BasicValue<'ctx> + '_ => Basic }
    Type |ty| Spliced::Type(Ty::of(ty)), { dyn BasicType<'ctx> + '_ => Basic }
    Callee |callee| Spliced::Value(Val::of(callee)), {
        FunctionValue<'ctx> => Pointer, PointerValue<'ctx> => Pointer, GlobalValue<'ctx> => Pointer,
        BasicValueEnum<'ctx> => Pointer, AnyValueEnum<'ctx> => Pointer,
    }
    IntPredicate |predicate| Spliced::IntPredicate(*predicate), { inkwell::IntPredicate => Basic }
    FloatPredicate |predicate| Spliced::FloatPredicate(*predicate), { inkwell::FloatPredicate => Basic }
    Linkage |linkage| Spliced::Linkage(*linkage), { inkwell::module::Linkage => Basic }
    Metadata |node| Spliced::Value(Val::of(node)), { MetadataValue<'ctx> => Basic }
    Metadata |node| Spliced::Debug(node.into()), { DILocation<'ctx> => Basic, DISubprogram<'ctx> => Basic }
    DebugVariable |node| Spliced::Debug(node.into()), { DILocalVariable<'ctx> => Basic }
    DebugExpression |node| Spliced::Debug(node.into()), { DIExpression<'ctx> => Basic }
    DebugLocation |node| Spliced::Debug(node.into()), { DILocation<'ctx> => Basic }
    Opcode |opcode| Spliced::Opcode(from_inkwell(*opcode)), { InstructionOpcode => Basic }
    Name |name| Spliced::Name(name[..].into()), { str => Basic, String => Basic, std::borrow::Cow<'_, str> => Basic }
}

/// Rust data that can be an element of a list.
#[diagnostic::on_unimplemented(message = "a list of `{Self}` cannot be spliced as a constant")]
pub trait Element {
    /// Its value, without the Rust type.
    fn to_data(&self) -> RustData;
}

/// For each class, the types of Rust data that are constants of it.
macro_rules! data {
    ($($class:ident |$this:ident| $data:expr, { $($(for[$($generics:tt)*])? type $ty:ty),* })*) => {$($(
        impl<$($($generics)*)?> Element for $ty {
            #[inline]
            fn to_data(&self) -> RustData {
                let $this = self;
                $data
            }
        }

        data!(@role Operand, $class, [$($($generics)*)?] $ty);
        data!(@role Data, $class, [$($($generics)*)?] $ty);
    )*)*};
    (@role $role:ident, $class:ident, [$($generics:tt)*] $ty:ty) => {
        #[diagnostic::do_not_recommend]
        impl<'ctx, $($generics)*> $role<'ctx> for $ty {
            type Class = class::$class;

            #[inline]
            fn splice(&self) -> Splice<'ctx, class::$class> {
                Splice::new(SpliceValue::One(Spliced::Data(self.to_data())))
            }
        }
    };
}

macro_rules! integers {
    ($($ty:ty),*) => {
        data!(Int |int| RustData::Int(to_int(*int), Self::BITS), { $(type $ty),* });
        single_splices!(Count |count| Spliced::Data(count.to_data()), { $($ty => Int),* });
    };
}

integers!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
);

data! {
    Int |value| RustData::Bool(*value), { type bool }
    Float |value| RustData::Float(Float { kind: FloatKind::Float, bits: value.to_bits().into() }), { type f32 }
    Float |value| RustData::Float(Float::from(*value)), { type f64 }
    Pointer |text| RustData::Text(text.as_bytes().into()), { type str, type String }
    Pointer |text| RustData::Text(text.to_bytes().into()), { type CStr, type CString }
    Pointer |pointer| RustData::Address(pointer.expose_provenance()), { for[T] type *const T, for[T] type *mut T }
    Pointer |pointer| RustData::Address(pointer.as_ptr().expose_provenance()), { for[T] type NonNull<T> }
    Array |items| RustData::List(items.iter().map(Element::to_data).collect()), {
        for[T: Element] type [T], for[T: Element, const N: usize] type [T; N], for[T: Element] type Vec<T>
    }
}

impl<T: Element + ?Sized> Element for &T {
    fn to_data(&self) -> RustData {
        T::to_data(self)
    }
}

impl Single for bool {}
impl Single for f32 {}
impl Single for f64 {}
impl Single for &str {}
impl Single for &CStr {}
impl<T> Single for *const T {}
impl<T> Single for *mut T {}

#[inline]
fn to_int(int: impl TryInto<i128> + TryInto<u128> + Copy) -> Int {
    TryInto::<i128>::try_into(int)
        .map(Int::Small)
        .unwrap_or_else(|_| {
            let big = TryInto::<u128>::try_into(int).unwrap_or_default();
            Int::from_magnitude(false, vec![big as u64, (big >> 64) as u64])
        })
}
