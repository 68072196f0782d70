//! Rust data as constants.

use ir_model::typing::Shape;
use ir_model::{Float, FloatKind, Int};

use super::Items;
use super::constant::{aggregate, byte, float, integer};
use crate::emit::failure::{Result, invalid};
use crate::emit::splice::RustData;
use crate::llvm::ir::{Ty, Val};

impl<'ctx> Items<'ctx> {
    /// Data as a constant of a type that it must fit. A number fills every lane of a vector.
    pub(crate) fn data(
        &self,
        data: &RustData,
        ty: Ty<'ctx>,
        what: &dyn Fn() -> String,
    ) -> Result<Val<'ctx>> {
        let mismatch = |why: &str| invalid!("expected `{ty}`, but {} is {data}{why}", what());
        match (data, ty.shape()) {
            (RustData::Int(int, _), Shape::Int(bits)) if int.fits(bits) => {
                Ok(integer(int, ty, bits))
            }
            (RustData::Int(int, _), Shape::Byte(bits)) if int.fits(bits) => Ok(byte(int, ty, bits)),
            (&RustData::Bool(value), Shape::Int(_)) => Ok(ty.int(value.into())),
            (RustData::Float(value), Shape::Float(kind)) => match value.rounded(kind) {
                Some(bits) => float(Float { kind, bits }, ty),
                None => Err(mismatch(", which does not fit")),
            },
            (RustData::Int(..), Shape::Int(_) | Shape::Byte(_)) => {
                Err(mismatch(", which does not fit"))
            }
            (
                RustData::List(items),
                Shape::Array { len, element }
                | Shape::Vector {
                    len,
                    element,
                    scalable: false,
                },
            ) if len == Some(items.len() as u64) => {
                let part = |(index, item)| {
                    self.data(item, element, &|| format!("element {index} of {}", what()))
                };
                let parts: Result<Vec<_>> = items.iter().enumerate().map(part).collect();
                Ok(aggregate(&parts?, ty))
            }
            (RustData::Text(text), Shape::Pointer(0)) => self.string_constant(text),
            (&RustData::Address(address), Shape::Pointer(_)) => {
                Ok(self.address_constant(address, ty))
            }
            (RustData::List(_), _) => Err(mismatch("")),
            (_, Shape::Vector { element, .. }) => Ok(self.data(data, element, what)?.splat(ty)),
            _ => Err(mismatch("")),
        }
    }

    /// The IR type of the Rust type; none for an empty list.
    pub(crate) fn rust_type(&self, data: &RustData) -> Option<Ty<'ctx>> {
        Some(match data {
            &RustData::Int(_, bits) => self.context.int_type(bits),
            RustData::Float(value) => self.context.float_type(value.kind),
            RustData::Bool(_) => self.context.int_type(1),
            RustData::Text(_) | RustData::Address(_) => self.context.pointer_type(0),
            RustData::Type(rust) => self.rust_layout(rust),
            RustData::List(items) => self.rust_type(items.first()?)?.array(items.len() as u64),
        })
    }
}

impl std::fmt::Display for RustData {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            RustData::Int(Int::Small(value), _) => write!(f, "the integer {value}"),
            RustData::Int(..) => write!(f, "an integer of 128 bits"),
            RustData::Float(value) if value.kind == FloatKind::Float => {
                write!(f, "the `f32` {:?}", f32::from_bits(value.bits as u32))
            }
            RustData::Float(value) => {
                write!(f, "the `f64` {:?}", f64::from_bits(value.bits as u64))
            }
            RustData::Bool(_) => write!(f, "a `bool`"),
            RustData::Text(_) => write!(f, "a string"),
            RustData::Address(_) => write!(f, "a pointer"),
            RustData::Type(_) => write!(f, "a type"),
            RustData::List(items) => write!(f, "a list of length {}", items.len()),
        }
    }
}
