//! Constants, and values that splices bring.

use ir_model::hash::Set;
use ir_model::typing::{self, Shape};
use ir_model::{Float, FloatKind, Int, Operand, SpliceId, Type, Value};
use smallvec::SmallVec;

use super::Items;
use super::expression::wrapped_global;
use crate::emit::failure::{Failure, Result, bail, invalid};
use crate::emit::splice::{RustData, Spliced};
use crate::llvm::ir::{Owner, Ty, Val, scratch};

impl<'ctx> Items<'ctx> {
    /// The value of an operand that is not a local. It is none if the operand needs a type, as a
    /// literal does, and `ty` gives none.
    #[inline]
    pub(crate) fn value(
        &mut self,
        operand: &'static Operand,
        ty: Option<Ty<'ctx>>,
    ) -> Result<Option<Val<'ctx>>> {
        match (&operand.value, ty) {
            (&Value::Splice(id), _) => match self.single_value(id) {
                Some(value) => self
                    .check_spliced(value, ty, &|| self.describe(id))
                    .map(Some),
                None => self.spliced_value(id, ty),
            },
            // The commonest literal needs no check, as the parser has cut it to its type.
            (Value::Int(int), Some(ty))
                if let Type::Int(bits) = self.plan.tables.types[operand.ty] =>
            {
                Ok(Some(integer(int, ty, bits)))
            }
            _ => self.other_value(operand, ty),
        }
    }

    #[inline(never)]
    fn other_value(
        &mut self,
        operand: &'static Operand,
        ty: Option<Ty<'ctx>>,
    ) -> Result<Option<Val<'ctx>>> {
        let value = match (&operand.value, ty) {
            (Value::Int(int), Some(ty))
                if let Shape::Int(bits) = ty.shape()
                    && int.fits(bits) =>
            {
                return Ok(Some(integer(int, ty, bits)));
            }
            (&Value::Global(id), _) => self.global(id)?,
            (Value::SplicedBlockAddress(parts), _) => self.spliced_block_address(parts)?,
            (Value::Int(_) | Value::Float(_), Some(ty))
                if let Some(number) = self.as_float(operand, ty) =>
            {
                self.data(&RustData::Float(number), ty, &|| "this literal".into())?
            }
            (&Value::Bool(value), None) => self.context.int_type(1).int(value.into()),
            (_, Some(ty)) => self.literal(&operand.value, ty)?,
            (_, None) => return Ok(None),
        };
        match ty {
            Some(ty) if ty != value.ty() => {
                Err(Failure::wrong_type("this constant", ty, value.ty()))
            }
            _ => Ok(Some(value)),
        }
    }

    /// A number of a spliced or inferred type, if that turns out to be a float or a vector of them. It is
    /// then rounded as a Rust float is, but an integer must fit exactly.
    fn as_float(&self, operand: &Operand, ty: Ty<'ctx>) -> Option<Float> {
        let is_open = matches!(
            self.plan.tables.types[operand.ty],
            Type::Splice(_) | Type::Infer | Type::Unknown
        );
        match (&operand.value, ty.lane().unwrap_or(ty).shape()) {
            (&Value::Float(number), Shape::Float(_))
                if is_open && number.kind == FloatKind::Double =>
            {
                Some(number)
            }
            (&Value::Int(Int::Small(int)), Shape::Float(kind)) if is_open => {
                let number = Float {
                    kind: FloatKind::Double,
                    bits: (int as f64).to_bits().into(),
                };
                let is_exact = int.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS
                    && (kind.bits() >= 64 || number.exactly(kind).is_some());
                is_exact.then_some(number)
            }
            _ => None,
        }
    }

    /// The type to give an operand when nothing around it has one.
    pub(crate) fn default_type(&self, operand: &Operand) -> Result<Ty<'ctx>> {
        match &operand.value {
            &Value::Splice(id) => match self.splice(id)? {
                Spliced::Data(data) => self.rust_type(data),
                _ => None,
            },
            Value::String(bytes) => Some(self.context.int_type(8).array(bytes.len() as u64)),
            Value::Null => Some(self.context.pointer_type(0)),
            _ => None,
        }
        .ok_or_else(|| invalid!("nothing here says what type `_` stands for; write it out"))
    }

    /// An operand that must be a constant.
    pub(crate) fn constant(&mut self, operand: &'static Operand) -> Result<Val<'ctx>> {
        let ty = self.written_type(operand.ty)?;
        let value = match self.value(operand, ty)? {
            Some(value) => value,
            None => self
                .value(operand, Some(self.default_type(operand)?))?
                .ok_or(Failure::Unreachable)?,
        };
        match operand.value {
            Value::Splice(id) if !value.is_constant() => {
                Err(self.splice_error(id, "must be a constant here"))
            }
            _ => Ok(value),
        }
    }

    pub(super) fn constants(&mut self, operands: &'static [Operand]) -> Result<Vec<Val<'ctx>>> {
        let mut values = Vec::with_capacity(operands.len());
        for operand in operands {
            self.expand(operand, |items, operand, _| {
                items.constant(operand).map(|value| values.push(value))
            })?;
        }
        Ok(values)
    }

    #[inline(never)]
    fn spliced_value(&self, id: SpliceId, ty: Option<Ty<'ctx>>) -> Result<Option<Val<'ctx>>> {
        match (self.splice(id)?, ty) {
            (&Spliced::Value(value), _) => self
                .check_spliced(value, ty, &|| self.describe(id))
                .map(Some),
            (Spliced::Data(data), Some(ty)) => self.data(data, ty, &|| self.describe(id)).map(Some),
            (Spliced::Data(_), None) => Ok(None),
            _ => Err(self.splice_error(id, "is no value")),
        }
    }

    /// Checks that a value from Rust has the type that is expected, if any, and may be used here.
    #[inline]
    pub(crate) fn check_spliced(
        &self,
        value: Val<'ctx>,
        ty: Option<Ty<'ctx>>,
        what: &dyn Fn() -> String,
    ) -> Result<Val<'ctx>> {
        let has_type = match ty {
            Some(ty) => value.ty() == ty,
            None => value.ty().context() == self.context,
        };
        let is_usable = has_type
            && match value.owner() {
                Owner::Function(function) => function.is_some() && function == self.function,
                Owner::Module(unit) => unit == self.unit,
                Owner::Operands => self.has_globals_of(value),
                Owner::Context => true,
            };
        match is_usable {
            true => Ok(value),
            false => Err(self.unusable(value, ty, &what())),
        }
    }

    /// Why [`check_spliced`](Self::check_spliced) refuses a value.
    #[cold]
    fn unusable(&self, value: Val<'ctx>, ty: Option<Ty<'ctx>>, what: &str) -> Failure {
        let name = |function: Option<Val<'ctx>>| {
            function.map_or("no function".into(), |function| {
                format!("`@{}`", function.name_text())
            })
        };
        match (ty, value.owner()) {
            _ if value.ty().context() != self.context => {
                invalid!("{what} belongs to another context")
            }
            (Some(ty), _) if ty != value.ty() => Failure::wrong_type(what, ty, value.ty()),
            (_, Owner::Function(owner)) if owner.is_none_or(|it| it.unit() == self.unit) => {
                invalid!(
                    "{what} belongs to another function: it is in {}, and the builder is in {}",
                    name(owner),
                    name(self.function)
                )
            }
            _ => invalid!("{what} belongs to another module"),
        }
    }

    /// Whether each global in a constant is one of this module's.
    #[inline(never)]
    fn has_globals_of(&self, constant: Val<'ctx>) -> bool {
        let mut pending: SmallVec<[Val<'ctx>; 4]> = smallvec::smallvec![constant];
        let mut seen = None::<Set<_>>;
        while let Some(value) = pending.pop() {
            match value.owner() {
                Owner::Module(unit) if unit != self.unit => return false,
                Owner::Operands if seen.get_or_insert_default().insert(value) => {
                    pending.extend(value.operands())
                }
                _ => {}
            }
        }
        true
    }

    fn literal(&mut self, value: &'static Value, ty: Ty<'ctx>) -> Result<Val<'ctx>> {
        if let (Value::Int(_) | Value::Float(_), Some(element)) = (value, ty.lane()) {
            // The checker lets this through only for a spliced type, which the literal takes.
            return Ok(self.literal(value, element)?.splat(ty));
        }
        let parts = match value {
            Value::Aggregate(..) | Value::Splat(_) => self.constants(value.parts())?,
            _ => Vec::new(),
        };
        let part_types: SmallVec<[Ty<'ctx>; 4]> = match value {
            &Value::Data { element, .. } => smallvec::smallvec![self.ty(element)?],
            _ => parts.iter().map(|part| part.ty()).collect(),
        };
        typing::constant_fits(&self.context, value, &part_types, ty)?;

        Ok(match (value, ty.shape()) {
            (Value::Int(int), Shape::Int(bits)) if int.fits(bits) => integer(int, ty, bits),
            (Value::Int(int), Shape::Byte(bits)) if int.fits(bits) => byte(int, ty, bits),
            (Value::Int(_), _) => bail!("this literal does not fit in `{ty}`"),
            (&Value::Bool(value), _) => ty.int(value.into()),
            (Value::Float(literal), Shape::Float(kind)) => match literal.exactly(kind) {
                Some(bits) => float(Float { kind, bits }, ty)?,
                None => bail!("`{ty}` cannot hold this literal exactly"),
            },
            (Value::Null | Value::None | Value::Zero, _) => ty.zero(),
            (Value::Undef, _) => ty.undef(),
            (Value::Poison, _) => ty.poison(),
            (Value::String(bytes), Shape::Array { len, element }) => {
                match len == Some(bytes.len() as u64) {
                    true => packed(bytes, element)?,
                    false => packed(&[bytes, &b"\0"[..]].concat(), element)?,
                }
            }
            (Value::Data { bytes, .. }, _) => packed(bytes, part_types[0])?,
            (Value::Aggregate(..), _) => aggregate(&parts, ty),
            (Value::Splat(_), Shape::Vector { .. }) => parts[0].splat(ty),
            (Value::Expression(expression), _) => self.expression(expression)?,
            (Value::BlockAddress { function, label }, _) => self.block_address(*function, label)?,
            (&Value::DsoLocalEquivalent(id), _) => self.local_equivalent(id)?,
            (&Value::NoCfi(id), _) => wrapped_global("no_cfi", self.global(id)?)?,
            (Value::Metadata(metadata), _) => match self.metadata(metadata)? {
                Some(metadata) => self.context.metadata_value(metadata),
                None => bail!("`null` cannot be passed as metadata"),
            },
            _ => bail!("this is no constant of type `{ty}`"),
        })
    }
}

#[inline]
pub(super) fn integer<'ctx>(int: &Int, ty: Ty<'ctx>, bits: u32) -> Val<'ctx> {
    match *int {
        Int::Small(small) if bits <= 64 => ty.int(small as u64 & (u64::MAX >> (64 - bits))),
        _ => wide_integer(int, ty, bits),
    }
}

#[cold]
fn wide_integer<'ctx>(int: &Int, ty: Ty<'ctx>, bits: u32) -> Val<'ctx> {
    ty.wide_int(&int.words(bits))
}

/// A constant of a byte type.
pub(super) fn byte<'ctx>(int: &Int, ty: Ty<'ctx>, bits: u32) -> Val<'ctx> {
    integer(int, ty.context().int_type(bits), bits).bit_cast(ty)
}

/// A float with exactly these bits.
pub(super) fn float(value: Float, ty: Ty<'_>) -> Result<Val<'_>> {
    let words = [value.bits as u64, (value.bits >> 64) as u64];
    match value.kind {
        FloatKind::Double if !f64::from_bits(words[0]).is_nan() => {
            Ok(ty.real(f64::from_bits(words[0])))
        }
        // LLVM folds no bitcast to this type.
        FloatKind::PpcFp128 => scratch::constant(ty, &[], &[], |_| {
            format!("0xM{:016X}{:016X}", words[0], words[1])
        })
        .map_err(Failure::invalid),
        kind => Ok(ty
            .context()
            .int_type(kind.bits())
            .wide_int(&words)
            .bit_cast(ty)),
    }
}

/// An array, a vector or a struct whose parts have the right types.
pub(super) fn aggregate<'ctx>(parts: &[Val<'ctx>], ty: Ty<'ctx>) -> Val<'ctx> {
    match ty.shape() {
        // LLVM's parser reads `[]` as poison.
        Shape::Array { .. } if parts.is_empty() => ty.poison(),
        Shape::Array { element, .. } => element.array_of(parts),
        Shape::Vector { .. } => Val::vector_of(parts),
        _ => ty.struct_of(parts),
    }
}

fn packed<'ctx>(bytes: &[u8], element: Ty<'ctx>) -> Result<Val<'ctx>> {
    let bits = match element.shape() {
        Shape::Int(8) => return Ok(element.context().string(bytes)),
        Shape::Int(bits) | Shape::Byte(bits) => bits,
        Shape::Float(kind) => kind.bits(),
        _ => bail!("`{element}` is no plain number"),
    };
    let int = element.context().int_type(bits);
    let number = |bytes: &[u8]| {
        bytes
            .iter()
            .rfold(0, |high, &byte| high << 8 | u64::from(byte))
    };
    let elements: Vec<_> = bytes
        .chunks(bits as usize / 8)
        .map(|bytes| int.int(number(bytes)).bit_cast(element))
        .collect();
    Ok(element.array_of(&elements))
}
