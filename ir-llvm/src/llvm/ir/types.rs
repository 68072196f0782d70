//! Types, and the context that makes them.

use std::ffi::CStr;

use inkwell::context::{AsContextRef, ContextRef};
use inkwell::llvm_sys::LLVMTypeKind::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;
use inkwell::llvm_sys::{LLVMContext, LLVMType, LLVMTypeKind};
use inkwell::types::{AnyType, AsTypeRef, BasicType};
use ir_model::FloatKind;
use ir_model::typing::{Shape, TypeSystem};
use smallvec::SmallVec;

use crate::llvm::bind::{Lift, Lower, bind, handle};

handle! {
    /// A context.
    Ctx(LLVMContext)
}

handle! {
    /// A type of any kind.
    Ty(LLVMType)
}

/// Identifies a type outside its context, as its text does, and is far quicker to make.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct TypeKey {
    words: SmallVec<[u64; 12]>,
    /// The structs and special types in it, as text.
    spelled: Vec<String>,
}

impl TypeKey {
    /// A struct's name may mean another type in each context.
    pub(crate) fn has_named_struct(&self) -> bool {
        self.spelled.iter().any(|text| text.contains('%'))
    }
}

// The default bindings are LLVM 22's, which lack these.
#[cfg(llvm_at_least = "23")]
unsafe extern "C" {
    fn LLVMByteTypeInContext(context: *mut LLVMContext, bits: u32) -> LLVMTypeRef;
    fn LLVMGetByteTypeWidth(ty: LLVMTypeRef) -> u32;
}

impl<'ctx> Ctx<'ctx> {
    pub(crate) fn of(context: impl AsContextRef<'ctx>) -> Self {
        Lift::lift(context.as_ctx_ref())
    }

    pub(crate) fn inkwell(self) -> ContextRef<'ctx> {
        // SAFETY: the context lives for 'ctx.
        unsafe { ContextRef::new(self.lower()) }
    }

    #[inline]
    pub(crate) fn int_type(self, bits: u32) -> Ty<'ctx> {
        match bits {
            32 => self.i32_type(),
            64 => self.i64_type(),
            _ => self.any_int_type(bits),
        }
    }

    pub(crate) fn float_type(self, kind: FloatKind) -> Ty<'ctx> {
        let make = match kind {
            FloatKind::Half => LLVMHalfTypeInContext,
            FloatKind::BFloat => LLVMBFloatTypeInContext,
            FloatKind::Float => LLVMFloatTypeInContext,
            FloatKind::Double => LLVMDoubleTypeInContext,
            FloatKind::X86Fp80 => LLVMX86FP80TypeInContext,
            FloatKind::Fp128 => LLVMFP128TypeInContext,
            FloatKind::PpcFp128 => LLVMPPCFP128TypeInContext,
        };
        // SAFETY: the context is live.
        Lift::lift(unsafe { make(self.lower()) })
    }

    bind! {
        /// From now on, local values get no names. LLVM can then parse no text in this context.
        pub(crate) fn discard_names(self) = LLVMContextSetDiscardValueNames(self, true);
        pub(crate) fn void_type(self) -> Ty<'ctx> = LLVMVoidTypeInContext(self);
        pub(crate) fn label_type(self) -> Ty<'ctx> = LLVMLabelTypeInContext(self);
        pub(crate) fn token_type(self) -> Ty<'ctx> = LLVMTokenTypeInContext(self);
        pub(crate) fn metadata_type(self) -> Ty<'ctx> = LLVMMetadataTypeInContext(self);
        pub(crate) fn amx_type(self) -> Ty<'ctx> = LLVMX86AMXTypeInContext(self);
        fn i32_type(self) -> Ty<'ctx> = LLVMInt32TypeInContext(self);
        fn i64_type(self) -> Ty<'ctx> = LLVMInt64TypeInContext(self);
        fn any_int_type(self, bits: u32) -> Ty<'ctx> = LLVMIntTypeInContext(self, bits);
        #[cfg(llvm_at_least = "23")]
        pub(crate) fn byte_type(self, bits: u32) -> Ty<'ctx> = LLVMByteTypeInContext(self, bits);
        /// Before LLVM 23, raw memory is held in integers.
        #[cfg(not(llvm_at_least = "23"))]
        pub(crate) fn byte_type(self, bits: u32) -> Ty<'ctx> = LLVMIntTypeInContext(self, bits);
        pub(crate) fn pointer_type(self, space: u32) -> Ty<'ctx> = LLVMPointerTypeInContext(self, space);
        pub(crate) fn struct_type(self, fields: &[Ty<'ctx>], packed: bool) -> Ty<'ctx> =
            LLVMStructTypeInContext(self, fields, fields.len(), packed);
        /// A new opaque struct. LLVM adds a suffix if the name is taken.
        pub(crate) fn new_struct(self, name: &CStr) -> Ty<'ctx> = LLVMStructCreateNamed(self, name);
        pub(crate) fn find_struct(self, name: &CStr) -> Option<Ty<'ctx>> = LLVMGetTypeByName2(self, name);
    }
}

impl<'ctx> Ty<'ctx> {
    #[inline]
    pub(crate) fn of(ty: &(impl AsTypeRef + ?Sized)) -> Self {
        Lift::lift(ty.as_type_ref())
    }

    pub(crate) fn vector(self, len: u32, scalable: bool) -> Self {
        if scalable {
            self.scalable_vector(len)
        } else {
            self.fixed_vector(len)
        }
    }

    #[inline]
    pub(crate) fn is_int(self) -> bool {
        matches!(self.kind(), LLVMIntegerTypeKind)
    }

    #[inline]
    pub(crate) fn is_pointer(self) -> bool {
        matches!(self.kind(), LLVMPointerTypeKind)
    }

    #[inline]
    pub(crate) fn is_function(self) -> bool {
        matches!(self.kind(), LLVMFunctionTypeKind)
    }

    #[inline]
    pub(crate) fn is_returnable(self) -> bool {
        !matches!(self.kind(), LLVMLabelTypeKind | LLVMMetadataTypeKind)
    }

    #[inline]
    pub(crate) fn shape(self) -> Shape<Self> {
        match self.kind() {
            LLVMIntegerTypeKind => Shape::Int(self.width()),
            LLVMPointerTypeKind => Shape::Pointer(self.address_space()),
            kind => self.other_shape(kind),
        }
    }

    fn other_shape(self, kind: LLVMTypeKind) -> Shape<Self> {
        match kind {
            LLVMVoidTypeKind => Shape::Void,
            LLVMLabelTypeKind => Shape::Label,
            LLVMTokenTypeKind => Shape::Token,
            LLVMMetadataTypeKind => Shape::Metadata,
            LLVMHalfTypeKind => Shape::Float(FloatKind::Half),
            LLVMBFloatTypeKind => Shape::Float(FloatKind::BFloat),
            LLVMFloatTypeKind => Shape::Float(FloatKind::Float),
            LLVMDoubleTypeKind => Shape::Float(FloatKind::Double),
            LLVMX86_FP80TypeKind => Shape::Float(FloatKind::X86Fp80),
            LLVMFP128TypeKind => Shape::Float(FloatKind::Fp128),
            LLVMPPC_FP128TypeKind => Shape::Float(FloatKind::PpcFp128),
            LLVMArrayTypeKind => Shape::Array {
                len: Some(self.array_len()),
                element: self.element(),
            },
            LLVMVectorTypeKind | LLVMScalableVectorTypeKind => Shape::Vector {
                len: Some(self.vector_len().into()),
                scalable: kind == LLVMScalableVectorTypeKind,
                element: self.element(),
            },
            LLVMStructTypeKind if self.is_opaque() => Shape::OpaqueStruct,
            LLVMStructTypeKind => Shape::Struct {
                fields: self.field_count(),
                packed: self.is_packed(),
            },
            LLVMFunctionTypeKind => Shape::Function {
                result: self.result(),
                params: self.param_count(),
                variadic: self.is_variadic(),
            },
            // LLVM 22's bindings see a byte type as `x86_amx`, and only 23's have a kind for it.
            #[cfg(llvm_at_least = "23")]
            _ if kind != LLVMTargetExtTypeKind && self != self.context().amx_type() => {
                Shape::Byte(self.byte_width())
            }
            _ => Shape::Special,
        }
    }

    /// The element of a vector type.
    pub(crate) fn lane(self) -> Option<Self> {
        matches!(self.kind(), LLVMVectorTypeKind | LLVMScalableVectorTypeKind)
            .then(|| self.element())
    }

    /// The parameters of a function type.
    #[inline]
    pub(crate) fn params(self) -> SmallVec<[Self; 8]> {
        let mut params = SmallVec::new();
        self.write_params(&mut params);
        params
    }

    /// Replaces a list with the parameters of a function type, which saves copying them.
    #[inline]
    pub(crate) fn write_params(self, params: &mut SmallVec<[Self; 8]>) {
        let count = self.param_count();
        if count > params.capacity() {
            params.grow(count);
        }
        // SAFETY: the buffer has room for every parameter, LLVM writes each, and `Ty` is a transparent pointer.
        unsafe {
            LLVMGetParamTypes(self.lower(), params.as_mut_ptr().cast());
            params.set_len(count);
        }
    }

    pub(crate) fn key(self) -> TypeKey {
        let mut key = TypeKey::default();
        self.add_to_key(&mut key);
        key
    }

    fn add_to_key(self, key: &mut TypeKey) {
        let shape = self.shape();
        key.words.push(self.kind() as u64);
        match shape {
            Shape::Int(number) | Shape::Byte(number) | Shape::Pointer(number) => {
                key.words.push(number.into())
            }
            Shape::Array { len, element } | Shape::Vector { len, element, .. } => {
                key.words.push(len.unwrap_or_default());
                element.add_to_key(key);
            }
            Shape::Function {
                result,
                params,
                variadic,
            } => {
                key.words.push(params as u64 * 2 + u64::from(variadic));
                result.add_to_key(key);
                self.params().iter().for_each(|param| param.add_to_key(key));
            }
            Shape::Struct { .. } | Shape::OpaqueStruct | Shape::Special => {
                // No width is this large, so the entry cannot be taken for a byte type's.
                key.words.push(u64::MAX);
                key.spelled.push(self.to_string());
            }
            _ => {}
        }
    }

    bind! {
        fn kind(self) -> LLVMTypeKind = LLVMGetTypeKind(self);
        fn width(self) -> u32 = LLVMGetIntTypeWidth(self) where self.is_int();
        #[cfg(llvm_at_least = "23")]
        fn byte_width(self) -> u32 = LLVMGetByteTypeWidth(self);
        fn address_space(self) -> u32 = LLVMGetPointerAddressSpace(self) where self.is_pointer();
        fn array_len(self) -> u64 = LLVMGetArrayLength2(self) where self.kind() == LLVMArrayTypeKind;
        fn vector_len(self) -> u32 = LLVMGetVectorSize(self);
        fn element(self) -> Self = LLVMGetElementType(self);
        fn is_opaque(self) -> bool = LLVMIsOpaqueStruct(self) where self.kind() == LLVMStructTypeKind;
        fn is_packed(self) -> bool = LLVMIsPackedStruct(self) where self.kind() == LLVMStructTypeKind;
        fn is_variadic(self) -> bool = LLVMIsFunctionVarArg(self) where self.is_function();
        fn field_count(self) -> usize = LLVMCountStructElementTypes(self) where self.kind() == LLVMStructTypeKind;
        fn param_count(self) -> usize = LLVMCountParamTypes(self) where self.is_function();
        fn fixed_vector(self, len: u32) -> Self = LLVMVectorType(self, len);
        fn scalable_vector(self, len: u32) -> Self = LLVMScalableVectorType(self, len);

        pub(crate) fn context(self) -> Ctx<'ctx> = LLVMGetTypeContext(self);
        pub(crate) fn is_sized(self) -> bool = LLVMTypeIsSized(self);
        pub(crate) fn array(self, len: u64) -> Self = LLVMArrayType2(self, len);
        /// The type of functions that return this one.
        pub(crate) fn function(self, params: &[Self], variadic: bool) -> Self =
            LLVMFunctionType(self, params, params.len(), variadic);
        pub(crate) fn result(self) -> Self = LLVMGetReturnType(self) where self.is_function();
        pub(crate) fn field(self, index: usize) -> Self = LLVMStructGetTypeAtIndex(self, index) where index < self.field_count();
        pub(crate) fn set_fields(self, fields: &[Self], packed: bool) = LLVMStructSetBody(self, fields, fields.len(), packed) where self.is_opaque();
    }
}

impl std::fmt::Display for Ty<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = self.print_to_string();
        let text = text.to_string_lossy();
        // LLVM prints a named struct with its definition.
        f.write_str(text.split_once(" = type ").map_or(&text, |(name, _)| name))
    }
}

// SAFETY: the handle is a live type.
unsafe impl AsTypeRef for Ty<'_> {
    #[inline]
    fn as_type_ref(&self) -> LLVMTypeRef {
        Lower::lower(*self)
    }
}

// SAFETY: as above.
unsafe impl<'ctx> AnyType<'ctx> for Ty<'ctx> {}

// SAFETY: the type rules let only first-class types reach inkwell's builder.
unsafe impl<'ctx> BasicType<'ctx> for Ty<'ctx> {}

impl<'ctx> TypeSystem for Ctx<'ctx> {
    type Type = Ty<'ctx>;

    #[inline]
    fn shape(&self, ty: Ty<'ctx>) -> Shape<Ty<'ctx>> {
        ty.shape()
    }

    fn member(&self, ty: Ty<'ctx>, index: usize) -> Ty<'ctx> {
        if ty.is_function() {
            ty.params()[index]
        } else {
            ty.field(index)
        }
    }

    #[inline]
    fn same(&self, a: Ty<'ctx>, b: Ty<'ctx>) -> bool {
        a == b
    }

    fn is_sized(&self, ty: Ty<'ctx>) -> bool {
        ty.is_sized()
    }

    fn spell(&self, ty: Ty<'ctx>) -> String {
        ty.to_string()
    }

    fn void(&mut self) -> Ty<'ctx> {
        self.void_type()
    }

    fn int(&mut self, bits: u32) -> Ty<'ctx> {
        self.int_type(bits)
    }

    fn pointer(&mut self, address_space: u32) -> Ty<'ctx> {
        self.pointer_type(address_space)
    }

    fn vector_like(&mut self, like: Ty<'ctx>, element: Ty<'ctx>) -> Ty<'ctx> {
        element.vector(like.vector_len(), like.kind() == LLVMScalableVectorTypeKind)
    }

    fn pair(&mut self, first: Ty<'ctx>, second: Ty<'ctx>) -> Ty<'ctx> {
        self.struct_type(&[first, second], false)
    }
}
