//! Rust's types, functions and strings, as LLVM's.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use inkwell::module::Linkage;
use ir_model::typing::Shape;

use super::Items;
use crate::boundary::rust::{mark_host_only, symbol_for};
use crate::emit::failure::{Result, bail, c_string};
use crate::emit::splice::{Container, RustFunction, RustType, ScalarType};
use crate::llvm::ir::{Build, Class, Cursor, Ty, Val};

impl<'ctx> Items<'ctx> {
    /// A type with Rust's size. For a `getelementptr`, it has just the parts that the indices name,
    /// and each `.field` is member 1 of a packed struct, between two runs of padding.
    pub(super) fn rust_layout(&self, rust: &RustType) -> Ty<'ctx> {
        let byte = self.context.int_type(8);
        let unit = match rust.align {
            ..=8 => self.context.int_type(8 * rust.align as u32),
            align => byte.vector(align as u32, false),
        };
        let memory = || unit.array((rust.size / rust.align) as u64);
        let mut ty = rust
            .scalar
            .map_or_else(memory, |scalar| self.scalar_type(scalar));
        let mut inner_size = rust.size;
        for &container in rust.containers.iter().rev() {
            (ty, inner_size) = match container {
                Container::Array { len } => (ty.array(len as u64), inner_size * len),
                Container::Struct { size, offset } => {
                    let [before, after] =
                        [offset, size - offset - inner_size].map(|len| byte.array(len as u64));
                    (self.context.struct_type(&[before, ty, after], true), size)
                }
            };
        }
        ty
    }

    fn scalar_type(&self, scalar: ScalarType) -> Ty<'ctx> {
        match scalar {
            ScalarType::Int(bits) => self.context.int_type(bits),
            ScalarType::Float(kind) => self.context.float_type(kind),
            ScalarType::Pointer => self.context.pointer_type(0),
        }
    }

    /// The type of a Rust function that rustc has not checked against its call.
    pub(crate) fn rust_signature(&self, function: &RustFunction) -> Option<Ty<'ctx>> {
        let (result, params) = function.signature.as_ref()?;
        let params: Vec<_> = params.iter().map(|&it| self.scalar_type(it)).collect();
        let result = result.map_or(self.context.void_type(), |it| self.scalar_type(it));
        Some(result.function(&params, false))
    }

    /// The function of type `ty` through which this module calls a Rust function.
    pub(crate) fn rust_function(&self, function: &RustFunction, ty: Ty<'ctx>) -> Result<Val<'ctx>> {
        let Some(address) = function.pointer else {
            return self.import(function.name, ty, function.thunk);
        };
        let mut params = ty.params();
        params.insert(0, self.context.pointer_type(0));
        let thunk_type = ty.result().function(&params, false);
        let thunk = self.import(function.name, thunk_type, function.thunk)?;
        let pointer = self.import("pointer", self.context.int_type(8), address)?;
        let name = c_string(&[thunk.name(), pointer.name()].join(&b'/'))?;
        if let Some(known) = self
            .unit
            .find(&name)
            .filter(|known| known.value_type() == ty)
        {
            return Ok(known);
        }
        let forwarder = self.unit.add_function(&name, ty, None);
        forwarder.as_global().set_linkage(Linkage::Private);
        let builder = Cursor::at_end(self.context.append_block(forwarder)).builder();
        let own = (0..forwarder.param_count()).map(|index| forwarder.param(index));
        let arguments: Vec<_> = [pointer].into_iter().chain(own).collect();
        let result = Build(&builder).call(thunk_type, thunk, &arguments);
        builder.build_return((result.ty().shape() != Shape::Void).then_some(&result))?;
        Ok(forwarder)
    }

    /// Declares a function or a variable that the JIT will find at this address.
    fn import(&self, name: &str, ty: Ty<'ctx>, address: usize) -> Result<Val<'ctx>> {
        let symbol = symbol_for(name, ty, address);
        match self.unit.find(symbol) {
            Some(known) if known.value_type() == ty => return Ok(known),
            Some(_) => bail!("the module has its own {symbol:?}, but that name is reserved"),
            None => mark_host_only(self.unit),
        }
        Ok(match ty.is_function() {
            true => self.unit.add_function(symbol, ty, None),
            false => self.unit.add_variable(symbol, ty, 0),
        })
    }

    /// A private constant that holds the text and a NUL. A module has one for each text.
    pub(super) fn string_constant(&self, text: &[u8]) -> Result<Val<'ctx>> {
        let value = self.context.string(&[text, b"\0"].concat());
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text);
        let name = c_string(format!("str.{hash:016x}").as_bytes())?;
        let holds_text =
            |known: &Val<'ctx>| known.class() == Class::Variable && known.operands().eq([value]);
        if let Some(known) = self.unit.find(&name).filter(holds_text) {
            return Ok(known);
        }
        let global = self.unit.add_variable(&name, value.ty(), 0).as_global();
        global.set_initializer(&value);
        global.set_constant(true);
        global.set_linkage(Linkage::Private);
        global.set_unnamed_addr(true);
        Ok(Val::of(&global))
    }

    /// A raw pointer, as a constant of the pointer type `ty`.
    pub(super) fn address_constant(&self, address: usize, ty: Ty<'ctx>) -> Val<'ctx> {
        mark_host_only(self.unit);
        (self.context.int_type(usize::BITS).int(address as u64)).int_to_ptr(ty)
    }
}
