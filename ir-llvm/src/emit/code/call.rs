//! `call`, `invoke` and `callbr`.

use std::sync::LazyLock;

use ir_model::attribute::Property::{NotFromRust, Relocates};
use ir_model::opcode::Opcode;
use ir_model::{Call, CallOperands, Flags, GlobalKind, Head, Name, SpliceId, TypeId, Value};
use smallvec::SmallVec;

use super::operand::Use;
use super::{BodyWriter, Values};
use crate::emit::failure::{Failure, Result, bail};
use crate::emit::splice::Spliced;
use crate::llvm::ir::{Bundle, Ctx, Slot, Ty, Val};

/// What is called. Some callees exist only once the call's type is known.
#[derive(Clone, Copy)]
enum Callee<'ctx> {
    Value(Val<'ctx>),
    /// A function of the user's module, whose type and convention the call takes.
    Function(Val<'ctx>),
    Intrinsic(&'static Name),
    /// A Rust function whose type rustc has checked against the call.
    Rust(SpliceId),
    Assembly(&'static ir_model::Assembly),
}

impl<'ctx> BodyWriter<'_, 'ctx> {
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        call: &'static Call,
        indices: &[i32],
    ) -> Result<Val<'ctx>> {
        let callee = self.callee(Use::single(self.items.plan, indices[0], 0), call)?;
        let written = self.items.written_type(head.ty)?;
        // A module's calls were checked at compile time, where an `allow` may have permitted a mismatch.
        let is_unchecked = self.items.is_fragment || self.items.has_rust_types;
        let function = match callee {
            Callee::Function(function) => Some(function),
            Callee::Value(value) if is_unchecked && value.is_function() => Some(value),
            _ => None,
        };
        let known = match written {
            Some(ty) if ty.is_function() => written,
            _ => function.map(Val::value_type),
        };
        let mut params = SmallVec::new();
        if let Some(ty) = known {
            ty.write_params(&mut params);
        }

        // The first value is the callee, which may not exist until the call's type is known.
        let mut values = Values::new();
        values.push(self.body.function);
        self.operands(opcode, &params, &indices[1..], &mut values)?;
        let values = &mut values[..];
        let arguments = call.split(values).arguments;
        let (ty, has_exact_arguments) = match known {
            Some(ty) => (ty, have_types(arguments, &params)),
            // Without a written result, an intrinsic may have a type of its own.
            None => (
                self.type_from_arguments(callee, written, arguments)?,
                written.is_some(),
            ),
        };
        let result = ty.result();
        let convention = match function {
            Some(function) => check_signature(function, written, result, call.convention)?,
            None => call.convention.unwrap_or(0),
        };
        values[0] = match callee {
            Callee::Value(value) | Callee::Function(value) => value,
            _ => self.callee_of_type(callee, ty, opcode, call)?,
        };

        let parts = call.split(values);
        let is_direct = function.is_some() || parts.callee.is_function();
        // The type rule is slow, and has nothing to find in a plain call whose arguments match exactly.
        let is_plain = opcode == Opcode::Call
            && is_direct
            && call.bundles.is_empty()
            && !head.flags.intersects(Flags::FAST)
            && result.is_returnable();
        if !(is_plain && has_exact_arguments) {
            self.check(opcode, head, ty, values)?;
        }
        if self.items.is_fragment {
            self.check_name(head, result)?;
            if is_direct && parts.callee.intrinsic_id() != 0 {
                check_immediates(*parts.callee, parts.arguments)?;
            }
        }

        let built = self.build_call(opcode, call, ty, &parts);
        if convention != 0 {
            built.set_call_convention(convention);
        }
        if has_attributes(call) {
            let added = self.add_call_attributes(built, call, indices);
            // SAFETY: the call was built above, and no local is bound to it yet.
            added.inspect_err(|_| unsafe { built.delete() })?;
        }
        Ok(built)
    }

    #[inline(never)]
    fn add_call_attributes(
        &mut self,
        built: Val<'ctx>,
        call: &'static Call,
        indices: &[i32],
    ) -> Result<()> {
        let uses = self.uses(indices)?;
        let positions = call
            .split(&uses)
            .arguments
            .iter()
            .map(|argument| argument.position - 1);
        (self.items).add_attributes(built, &call.attributes, positions)
    }

    #[inline]
    fn callee(&mut self, operand: Use, call: &Call) -> Result<Callee<'ctx>> {
        match operand.value() {
            Some(Value::Assembly(assembly)) => return Ok(Callee::Assembly(assembly)),
            // A function is a pointer, so unless the call names an address space there is no type to check.
            Some(&Value::Splice(id))
                if let Some(function) = self.items.single_value(id)
                    && operand.ty() == Some(TypeId::PTR)
                    && function.is_function()
                    && function.unit() == self.items.unit =>
            {
                return Ok(Callee::Function(function));
            }
            Some(&Value::Splice(id))
                if let Spliced::Function(function) = self.items.splice(id)? =>
            {
                let mut attributes = call.attributes.params.iter().flatten();
                if call.convention.is_some_and(|convention| convention != 0)
                    || attributes.any(|it| it.has(Relocates) || it.has(NotFromRust))
                {
                    let problem = "is a Rust function, so its call takes no convention, nor an attribute such as `byval`";
                    return Err(self.items.splice_error(id, problem));
                }
                return match self.items.rust_signature(function) {
                    Some(ty) => self.items.rust_function(function, ty).map(Callee::Value),
                    None => Ok(Callee::Rust(id)),
                };
            }
            Some(&Value::Global(id)) => {
                let global = &self.items.plan.tables.globals[id];
                if matches!(global.kind, GlobalKind::Undefined)
                    && self.items.is_intrinsic(&global.name)
                {
                    return Ok(Callee::Intrinsic(&global.name));
                }
            }
            _ => {}
        }
        match self.evaluate(operand, None)? {
            Some(value) => Ok(Callee::Value(value)),
            None => self.evaluate_as(operand, None).map(Callee::Value),
        }
    }

    #[inline(never)]
    fn type_from_arguments(
        &self,
        callee: Callee<'ctx>,
        result: Option<Ty<'ctx>>,
        arguments: &[Val<'ctx>],
    ) -> Result<Ty<'ctx>> {
        let params: SmallVec<[Ty<'ctx>; 8]> =
            arguments.iter().map(|argument| argument.ty()).collect();
        match (result, callee) {
            (Some(result), _) => self.items.function_type(result, &params, false),
            (None, Callee::Intrinsic(name)) => self.items.intrinsic_type(name, &params),
            (None, _) => bail!(
                "the callee is no function but a pointer, so `_` cannot stand for what it returns"
            ),
        }
    }

    #[inline(never)]
    fn callee_of_type(
        &mut self,
        callee: Callee<'ctx>,
        ty: Ty<'ctx>,
        opcode: Opcode,
        call: &Call,
    ) -> Result<Val<'ctx>> {
        match callee {
            Callee::Value(value) | Callee::Function(value) => Ok(value),
            Callee::Intrinsic(name) => self.items.intrinsic(name, ty),
            Callee::Rust(id) => match self.items.splice(id)? {
                Spliced::Function(function) => self.items.rust_function(function, ty),
                _ => Err(Failure::Unreachable),
            },
            Callee::Assembly(assembly) => {
                // The first label of a `callbr` is where it falls through to.
                let labels = match opcode {
                    Opcode::CallBr => call.labels as usize - 1,
                    _ => 0,
                };
                ir_model::typing::assembly_fits(
                    &self.items.context,
                    &assembly.constraints,
                    ty,
                    labels,
                )
                .map_err(Failure::invalid)?;
                Ok(ty.assembly(assembly))
            }
        }
    }

    /// A call that turns out to return `void` must not name its result.
    #[inline]
    fn check_name(&self, head: &Head, ty: Ty<'ctx>) -> Result<()> {
        match head
            .result
            .map(|result| &self.body.scope.locals[result].name)
        {
            Some(name @ Name::Text(_)) if ty == self.items.context.void_type() => {
                bail!("this callee returns `void`, so there is no value to name `%{name}`")
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn build_call(
        &self,
        opcode: Opcode,
        call: &Call,
        ty: Ty<'ctx>,
        parts: &CallOperands<'_, Val<'ctx>>,
    ) -> Val<'ctx> {
        let mut inputs = parts.inputs;
        let mut bundles = Vec::new();
        for bundle in &call.bundles {
            let own = inputs.split_off(..bundle.inputs as usize);
            bundles.push(Bundle::new(&bundle.tag, own.unwrap_or_default()));
        }
        let (build, callee, arguments) = (self.build(), *parts.callee, parts.arguments);
        match opcode {
            Opcode::Invoke => build.invoke(ty, callee, arguments, &bundles, parts.labels),
            Opcode::CallBr => build.call_br(ty, callee, arguments, &bundles, parts.labels),
            _ if bundles.is_empty() => build.call(ty, callee, arguments),
            _ => build.call_with_bundles(ty, callee, arguments, &bundles),
        }
    }
}

#[inline]
fn have_types<'ctx>(values: &[Val<'ctx>], types: &[Ty<'ctx>]) -> bool {
    values.len() == types.len() && (values.iter().zip(types)).all(|(value, &ty)| value.ty() == ty)
}

#[inline]
fn has_attributes(call: &Call) -> bool {
    let ir_model::Attributes {
        function,
        result,
        params,
    } = &call.attributes;
    !(function.is_empty() && result.is_empty() && params.iter().all(Vec::is_empty))
}

/// Checks that an intrinsic gets a constant for each parameter that is `immarg`.
#[inline(never)]
fn check_immediates<'ctx>(intrinsic: Val<'ctx>, arguments: &[Val<'ctx>]) -> Result<()> {
    static IMMARG: LazyLock<u32> =
        LazyLock::new(|| Ctx::attribute_kind("immarg").unwrap_or_default());
    for (index, argument) in arguments.iter().enumerate() {
        if !argument.is_constant() && intrinsic.attribute(Slot::Param(index), *IMMARG).is_some() {
            bail!(
                "argument {} of this intrinsic must be a constant",
                index + 1
            );
        }
    }
    Ok(())
}

/// Checks what a call says against the function that it calls, and gives the convention to use.
/// `written` is a function type or a result type, and `result` is the call's result either way.
#[inline]
fn check_signature<'ctx>(
    function: Val<'ctx>,
    written: Option<Ty<'ctx>>,
    result: Ty<'ctx>,
    convention: Option<u32>,
) -> Result<u32> {
    let name = || format!("`@{}`", function.name_text());
    if let Some(written) = written
        && written != result
        && written != function.value_type()
    {
        return Err(match written.is_function() {
            true => Failure::wrong_type(name(), written, function.value_type()),
            false => Failure::wrong_type(format_args!("the result of {}", name()), written, result),
        });
    }
    match (convention, function.function_convention()) {
        (Some(written), own) if written != own => bail!(
            "this call has the convention `cc {written}`, but {} has `cc {own}`",
            name()
        ),
        (_, own) => Ok(own),
    }
}
