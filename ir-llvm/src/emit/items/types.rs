//! Types.

use ir_model::typing::{self, Shape};
use ir_model::{Fields, Id, Name, SpliceId, StructBody, StructId, Type, TypeId};

use super::Items;
use crate::emit::failure::{Failure, Result, bail, c_string, invalid};
use crate::emit::splice::Spliced;
use crate::llvm::ir::Ty;

impl<'ctx> Items<'ctx> {
    /// A written type; none for `_`.
    #[inline]
    pub(crate) fn written_type(&mut self, id: TypeId) -> Result<Option<Ty<'ctx>>> {
        if id == TypeId::INFER || id == TypeId::UNKNOWN {
            Ok(None)
        } else {
            self.ty(id).map(Some)
        }
    }

    #[inline]
    pub(crate) fn ty(&mut self, id: TypeId) -> Result<Ty<'ctx>> {
        match *self.types.get(id.index()) {
            Some(ty) => Ok(ty),
            None => self.add_type(id),
        }
    }

    #[inline(never)]
    fn add_type(&mut self, id: TypeId) -> Result<Ty<'ctx>> {
        let written = &self.plan.tables.types[id];
        let ty = match *written {
            Type::Int(bits) => self.context.int_type(bits),
            Type::Pointer(space) => self.context.pointer_type(space),
            Type::Splice(splice) => self.spliced_type(splice)?,
            _ => self.other_type(id)?,
        };
        // A type in a repetition may differ between iterations, but a named struct is made only once.
        if self.iteration.is_none() || matches!(written, Type::Named(_)) {
            *self.types.entry(id.index()) = Some(ty);
        }
        Ok(ty)
    }

    #[inline(never)]
    fn spliced_type(&self, id: SpliceId) -> Result<Ty<'ctx>> {
        match *self.splice(id)? {
            Spliced::Type(ty) if ty.context() == self.context => Ok(ty),
            // `var _ %x = #value` names the value's splice as its type.
            Spliced::Value(value) if value.ty().context() == self.context => Ok(value.ty()),
            Spliced::Data(ref data) => (self.rust_type(data))
                .ok_or_else(|| self.splice_error(id, "has no type; write one in place of `_`")),
            _ => Err(self.splice_error(id, "belongs to another context")),
        }
    }

    /// Out of line, so that the commonest types need neither a large stack frame nor a jump table.
    #[inline(never)]
    fn other_type(&mut self, id: TypeId) -> Result<Ty<'ctx>> {
        Ok(match &self.plan.tables.types[id] {
            &Type::Byte(bits) => self.context.byte_type(bits),
            &Type::Float(kind) => self.context.float_type(kind),
            Type::Void => self.context.void_type(),
            Type::Label => self.context.label_type(),
            Type::Token => self.context.token_type(),
            Type::Metadata => self.context.metadata_type(),
            Type::Amx => self.context.amx_type(),
            &Type::Array { len, element } => {
                let (count, element) = (self.count(len)?, self.ty(element)?);
                let len = Some(count);
                self.check_parts(Shape::Array { len, element }, &[])?;
                element.array(count)
            }
            &Type::Vector {
                len,
                scalable,
                element,
            } => {
                let (count, element) = (self.count(len)?, self.ty(element)?);
                let shape = Shape::Vector {
                    len: Some(count),
                    scalable,
                    element,
                };
                self.check_parts(shape, &[])?;
                element.vector(count as u32, scalable)
            }
            Type::Struct(fields) => self
                .context
                .struct_type(&self.fields(fields)?.1, fields.packed),
            &Type::Named(named) => self.named_struct(named)?,
            Type::Function {
                result,
                params,
                variadic,
            } => {
                let (result, params) = (self.ty(*result)?, self.type_list(params)?);
                self.function_type(result, &params, *variadic)?
            }
            _ => bail!("`_` cannot stand for this type; write it out"),
        })
    }

    pub(crate) fn function_type(
        &self,
        result: Ty<'ctx>,
        params: &[Ty<'ctx>],
        variadic: bool,
    ) -> Result<Ty<'ctx>> {
        self.check_parts(
            Shape::Function {
                result,
                params: params.len(),
                variadic,
            },
            params,
        )?;
        Ok(result.function(params, variadic))
    }

    fn named_struct(&mut self, id: StructId) -> Result<Ty<'ctx>> {
        let named = &self.plan.tables.types.structs[id];
        let name = c_string(self.symbol(&named.name)?)?;
        let (shape, types) = match &named.body {
            StructBody::Undefined => {
                let missing = || invalid!("the context has no struct named `%{}`", named.name);
                return self.context.find_struct(&name).ok_or_else(missing);
            }
            StructBody::Opaque => (Shape::OpaqueStruct, Vec::new()),
            StructBody::Fields(fields) => self.fields(fields)?,
        };
        // Names belong to the context, and LLVM would add a suffix each time that a module is built there.
        let is_same = |known: &Ty<'ctx>| known.shape() == shape && known.parts() == types;
        if let Some(known) = self.context.find_struct(&name).filter(is_same) {
            return Ok(known);
        }
        let ty = self.context.new_struct(&name);
        if let Shape::Struct { packed, .. } = shape {
            ty.set_fields(&types, packed);
        }
        Ok(ty)
    }

    fn fields(&mut self, fields: &'static Fields) -> Result<(Shape<Ty<'ctx>>, Vec<Ty<'ctx>>)> {
        let types = self.type_list(&fields.types)?;
        let shape = Shape::Struct {
            fields: types.len(),
            packed: fields.packed,
        };
        self.check_parts(shape, &types)?;
        Ok((shape, types))
    }

    fn type_list(&mut self, ids: &'static [TypeId]) -> Result<Vec<Ty<'ctx>>> {
        let mut types = Vec::with_capacity(ids.len());
        self.each_type(ids, |items, id, _| items.ty(id).map(|ty| types.push(ty)))?;
        Ok(types)
    }

    fn check_parts(&self, shape: Shape<Ty<'ctx>>, members: &[Ty<'ctx>]) -> Result<()> {
        typing::well_formed(&self.context, shape, members).map_err(Failure::invalid)
    }

    /// The name to give LLVM, which is empty for one that LLVM numbers itself.
    #[inline]
    pub(crate) fn symbol<'a>(&'a self, name: &'a Name) -> Result<&'a [u8]> {
        match name {
            Name::Text(text) => Ok(text),
            Name::Number(_) => Ok(b""),
            &Name::Splice(id) => match self.splice(id)? {
                Spliced::Name(name) => Ok(name.as_bytes()),
                _ => Err(self.splice_error(id, "is no name")),
            },
        }
    }
}
