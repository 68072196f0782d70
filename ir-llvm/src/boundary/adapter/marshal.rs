//! Moves IR values into and out of their forms. `Form` in `ir-runtime` does the same for Rust values.
//!
//! These functions recurse over types, whose depth the macro bounds.

use ir_model::typing::Shape;

use crate::codegen::{Rewriter, built};
use crate::llvm::ir::{Build, Ty, Val};

/// Whether values of this type travel in memory.
pub(super) fn in_memory(ty: Ty<'_>) -> bool {
    !matches!(
        ty.shape(),
        Shape::Void | Shape::Int(..=64) | Shape::Float(_) | Shape::Pointer(_)
    )
}

/// The type of the argument that carries a value.
pub(super) fn register_type(ty: Ty<'_>) -> Ty<'_> {
    match ty.shape() {
        _ if in_memory(ty) => ty.context().pointer_type(0),
        Shape::Int(..32) => ty.context().int_type(32),
        _ => ty,
    }
}

/// The type that LLVM lays out as Rust does the packed form.
pub(super) fn packed_type(ty: Ty<'_>) -> Ty<'_> {
    match ty.shape() {
        Shape::Int(1) => ty.context().int_type(8),
        Shape::Array { len, element } | Shape::Vector { len, element, .. } => {
            packed_type(element).array(len.unwrap_or(0))
        }
        Shape::Struct { .. } => {
            let fields: Vec<_> = ty.parts().into_iter().map(packed_type).collect();
            ty.context().struct_type(&fields, true)
        }
        _ => ty,
    }
}

impl<'ctx> Rewriter<'_, 'ctx> {
    /// The argument for a value.
    pub(super) fn send(&self, value: Val<'ctx>) -> Val<'ctx> {
        if !in_memory(value.ty()) {
            return self.convert(value, register_type(value.ty()));
        }
        let slot = self.alloca(packed_type(value.ty()));
        self.store_packed(value, slot);
        slot
    }

    /// The value of an argument.
    pub(super) fn receive(&self, register: Val<'ctx>, ty: Ty<'ctx>) -> Val<'ctx> {
        if !in_memory(ty) {
            return self.convert(register, ty);
        }
        let packed = self.load(packed_type(ty), register);
        packed.set_alignment(1);
        self.convert(packed, ty)
    }

    pub(super) fn store_packed(&self, value: Val<'ctx>, address: Val<'ctx>) {
        let packed = self.convert(value, packed_type(value.ty()));
        self.store(packed, address).set_alignment(1);
    }

    /// Rebuilds a value, member by member, as a type that differs in its containers and in the widths of
    /// its integers.
    fn convert(&self, value: Val<'ctx>, to: Ty<'ctx>) -> Val<'ctx> {
        let build = Build(&self.builder);
        let members = match to.shape() {
            _ if value.ty() == to => return value,
            Shape::Array { len, element } | Shape::Vector { len, element, .. } => {
                vec![element; len.unwrap_or(0) as usize]
            }
            Shape::Struct { .. } => to.parts(),
            _ => {
                let to = to.zero().as_int().get_type();
                return built((self.builder).build_int_cast_sign_flag(
                    value.as_int(),
                    to,
                    false,
                    "",
                ));
            }
        };
        (members.into_iter().enumerate()).fold(to.zero(), |whole, (index, ty)| {
            let lane = self.context.int_type(32).int(index as u64);
            let member = match value.ty().shape() {
                Shape::Vector { .. } => build.extract_element(value, lane),
                _ => build.extract_part(value, index),
            };
            let member = self.convert(member, ty);
            match to.shape() {
                Shape::Vector { .. } => {
                    built((self.builder).build_insert_element(whole, member, lane.as_int(), ""))
                }
                _ => build.insert_part(whole, member, index),
            }
        })
    }
}
