//! Moves IR values into and out of their forms. `Form` in `ir-runtime` does the same for Rust values.

use inkwell::AddressSpace;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::ContextRef;
use inkwell::types::{BasicType, BasicTypeEnum as Type};
use inkwell::values::{AggregateValueEnum, BasicValue, BasicValueEnum as Value, PointerValue};

use crate::llvm::ir::Val;

type Result<T> = std::result::Result<T, BuilderError>;

/// Emits conversions where its builder stands. It recurses over types, whose depth the macro bounds.
pub(super) struct Marshal<'ctx> {
    pub(super) context: ContextRef<'ctx>,
    pub(super) builder: Builder<'ctx>,
}

/// Whether values of this type travel in memory.
pub(super) fn in_memory(ty: Type<'_>) -> bool {
    match ty {
        Type::IntType(int) => int.get_bit_width() > 64,
        Type::FloatType(_) | Type::PointerType(_) => false,
        _ => true,
    }
}

impl<'ctx> Marshal<'ctx> {
    /// The type of the argument that carries a value.
    pub(super) fn register_type(&self, ty: Type<'ctx>) -> Type<'ctx> {
        match ty {
            _ if in_memory(ty) => self.context.ptr_type(AddressSpace::default()).into(),
            Type::IntType(int) if int.get_bit_width() < 32 => self.context.i32_type().into(),
            _ => ty,
        }
    }

    /// The argument for a value.
    pub(super) fn send(&self, value: Value<'ctx>) -> Result<Value<'ctx>> {
        let ty = value.get_type();
        if !in_memory(ty) {
            return self.resize(value, self.register_type(ty));
        }
        let slot = self.slot(ty)?;
        self.store(value, slot)?;
        Ok(slot.into())
    }

    /// The value of an argument.
    pub(super) fn receive(&self, register: Value<'ctx>, ty: Type<'ctx>) -> Result<Value<'ctx>> {
        if in_memory(ty) {
            self.load(ty, register.into_pointer_value())
        } else {
            self.resize(register, ty)
        }
    }

    /// A stack slot for a packed value.
    pub(super) fn slot(&self, ty: Type<'ctx>) -> Result<PointerValue<'ctx>> {
        self.builder.build_alloca(self.packed_type(ty), "")
    }

    /// Writes a packed value.
    pub(super) fn store(&self, value: Value<'ctx>, address: PointerValue<'ctx>) -> Result<()> {
        let packed = self.convert(value, self.packed_type(value.get_type()))?;
        Val::of(&self.builder.build_store(address, packed)?).set_alignment(1);
        Ok(())
    }

    fn load(&self, ty: Type<'ctx>, address: PointerValue<'ctx>) -> Result<Value<'ctx>> {
        let packed = self.builder.build_load(self.packed_type(ty), address, "")?;
        Val::of(&packed).set_alignment(1);
        self.convert(packed, ty)
    }

    /// The type that LLVM lays out as Rust does the packed form.
    fn packed_type(&self, ty: Type<'ctx>) -> Type<'ctx> {
        match ty {
            Type::IntType(int) if int.get_bit_width() == 1 => self.context.i8_type().into(),
            Type::ArrayType(array) => self
                .packed_type(array.get_element_type())
                .array_type(array.len())
                .into(),
            Type::VectorType(vector) => self
                .packed_type(vector.get_element_type())
                .array_type(vector.get_size())
                .into(),
            Type::StructType(fields) => {
                let packed: Vec<_> = fields
                    .get_field_types_iter()
                    .map(|field| self.packed_type(field))
                    .collect();
                self.context.struct_type(&packed, true).into()
            }
            _ => ty,
        }
    }

    /// Rebuilds a value, member by member, as another type with the same scalars.
    fn convert(&self, value: Value<'ctx>, to: Type<'ctx>) -> Result<Value<'ctx>> {
        let members = match to {
            _ if value.get_type() == to => return Ok(value),
            Type::ArrayType(array) => vec![array.get_element_type(); array.len() as usize],
            Type::VectorType(vector) => vec![vector.get_element_type(); vector.get_size() as usize],
            Type::StructType(fields) => fields.get_field_types(),
            _ => return self.resize(value, to),
        };
        (0..)
            .zip(members)
            .try_fold(to.const_zero(), |whole, (index, member)| {
                let member = self.convert(self.extract(value, index)?, member)?;
                self.insert(whole, member, index)
            })
    }

    /// Changes the width of an integer. Other scalars have their type already.
    fn resize(&self, value: Value<'ctx>, to: Type<'ctx>) -> Result<Value<'ctx>> {
        Ok(match (value, to) {
            (Value::IntValue(int), Type::IntType(to)) => self
                .builder
                .build_int_cast_sign_flag(int, to, false, "")?
                .into(),
            _ => value,
        })
    }

    fn extract(&self, whole: Value<'ctx>, index: u32) -> Result<Value<'ctx>> {
        match whole {
            Value::VectorValue(vector) => {
                self.builder
                    .build_extract_element(vector, self.lane(index), "")
            }
            _ => self
                .builder
                .build_extract_value(aggregate(whole), index, ""),
        }
    }

    fn insert(&self, whole: Value<'ctx>, member: Value<'ctx>, index: u32) -> Result<Value<'ctx>> {
        let builder = &self.builder;
        Ok(match whole {
            Value::VectorValue(vector) => builder
                .build_insert_element(vector, member, self.lane(index), "")?
                .into(),
            _ => builder
                .build_insert_value(aggregate(whole), member, index, "")?
                .as_basic_value_enum(),
        })
    }

    fn lane(&self, index: u32) -> inkwell::values::IntValue<'ctx> {
        self.context.i32_type().const_int(index.into(), false)
    }
}

fn aggregate(value: Value<'_>) -> AggregateValueEnum<'_> {
    match value {
        Value::ArrayValue(array) => array.into(),
        _ => value.into_struct_value().into(),
    }
}
