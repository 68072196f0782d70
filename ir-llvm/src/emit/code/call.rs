//! `call`, `invoke` and `callbr`.

use ir_model::attribute::Property::{NotFromRust, Relocates};
use ir_model::opcode::Opcode;
use ir_model::typing::Shape;
use ir_model::{Call, GlobalKind, Head, Name, SpliceId, Value};
use smallvec::SmallVec;

use super::BodyWriter;
use super::operand::Use;
use crate::emit::failure::{Failure, Result, bail};
use crate::emit::splice::Spliced;
use crate::llvm::ir::{Bundle, Slot, Ty, Val};

/// What is called. Some callees exist only once the call's type is known.
#[derive(Clone, Copy)]
enum Callee<'ctx> {
    Value(Val<'ctx>),
    Intrinsic(&'static Name),
    /// A Rust function whose type rustc has checked against the call.
    Rust(SpliceId),
    Assembly(&'static ir_model::Assembly),
}

impl<'ctx> BodyWriter<'_, 'ctx> {
    pub(super) fn call(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        call: &'static Call,
        uses: &[Use],
    ) -> Result<Val<'ctx>> {
        let (callee, written) = (
            self.callee(uses[0], call)?,
            self.items.written_type(head.ty)?,
        );
        // A module's calls were checked at compile time, where an `allow` may have permitted a mismatch.
        let is_unchecked = self.items.is_fragment || self.items.has_rust_types;
        let function = match callee {
            Callee::Value(value) if is_unchecked && value.is_function() => Some(value),
            _ => None,
        };
        let known = written
            .filter(|ty| matches!(ty.shape(), Shape::Function { .. }))
            .or(function.map(Val::value_type));

        let mut values =
            self.operands(&uses[1..], |index, _| known?.params().get(index).copied())?;
        let argument_uses = call.split(uses).arguments;
        let ty = match known {
            Some(ty) => ty,
            None => self.type_from_arguments(callee, written, &values[..argument_uses.len()])?,
        };
        let convention = match function {
            Some(function) => agree_with(function, written, call.convention)?,
            None => call.convention.unwrap_or(0),
        };
        let labels = if opcode == Opcode::CallBr {
            call.labels as usize - 1
        } else {
            0
        };
        values.insert(0, self.callee_of_type(callee, ty, labels)?);
        self.check(opcode, head, ty, &values)?;
        self.check_callee(head, call, ty, &values)?;

        let built = self.build_call(opcode, call, ty, &values);
        built.set_call_convention(convention);
        let positions = argument_uses.iter().map(|argument| argument.position - 1);
        let added = (self.items).add_attributes(built, &call.attributes, positions);
        // SAFETY: the call was built above, and no local is bound to it yet.
        added.inspect_err(|_| unsafe { built.delete() })?;
        Ok(built)
    }

    fn callee(&mut self, operand: Use, call: &Call) -> Result<Callee<'ctx>> {
        match operand.value() {
            Some(Value::Assembly(assembly)) => return Ok(Callee::Assembly(assembly)),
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
        self.evaluate_as(operand, None).map(Callee::Value)
    }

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

    /// `labels` is how many labels assembly may jump to.
    fn callee_of_type(
        &mut self,
        callee: Callee<'ctx>,
        ty: Ty<'ctx>,
        labels: usize,
    ) -> Result<Val<'ctx>> {
        match callee {
            Callee::Value(value) => Ok(value),
            Callee::Intrinsic(name) => self.items.intrinsic(name, ty),
            Callee::Rust(id) => match self.items.splice(id)? {
                Spliced::Function(function) => self.items.rust_function(function, ty),
                _ => Err(Failure::Unreachable),
            },
            Callee::Assembly(assembly) => {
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

    /// What the checker cannot know of a fragment's callee.
    fn check_callee(
        &self,
        head: &Head,
        call: &Call,
        ty: Ty<'ctx>,
        values: &[Val<'ctx>],
    ) -> Result<()> {
        if !self.items.is_fragment {
            return Ok(());
        }
        if let (Some(result), Shape::Void) = (head.result, ty.result().shape())
            && let name @ Name::Text(_) = &self.code.scope.locals[result].name
        {
            bail!("this callee returns `void`, so there is no value to name `%{name}`");
        }
        let parts = call.split(values);
        if !parts.callee.is_function() {
            return Ok(());
        }
        let immediate = |index| parts.callee.named_attribute(Slot::Param(index), "immarg");
        match (0..parts.arguments.len())
            .find(|&index| !parts.arguments[index].is_constant() && immediate(index).is_some())
        {
            Some(index) => bail!(
                "argument {} of this intrinsic must be a constant",
                index + 1
            ),
            None => Ok(()),
        }
    }

    fn build_call(
        &self,
        opcode: Opcode,
        call: &Call,
        ty: Ty<'ctx>,
        values: &[Val<'ctx>],
    ) -> Val<'ctx> {
        let parts = call.split(values);
        let mut inputs = parts.inputs;
        let mut bundle = |bundle: &ir_model::Bundle| {
            Bundle::new(
                &bundle.tag,
                inputs
                    .split_off(..bundle.inputs as usize)
                    .unwrap_or_default(),
            )
        };
        let bundles: Vec<Bundle> = call.bundles.iter().map(&mut bundle).collect();
        let (build, callee, arguments) = (self.build(), *parts.callee, parts.arguments);
        match opcode {
            Opcode::Invoke => build.invoke(ty, callee, arguments, &bundles, parts.labels),
            Opcode::CallBr => build.call_br(ty, callee, arguments, &bundles, parts.labels),
            _ => build.call(ty, callee, arguments, &bundles),
        }
    }
}

/// Checks what a call says against the function that it calls, and gives the convention to use.
fn agree_with<'ctx>(
    function: Val<'ctx>,
    written: Option<Ty<'ctx>>,
    convention: Option<u32>,
) -> Result<u32> {
    let (ty, name) = (function.value_type(), || {
        format!("`@{}`", function.name_text())
    });
    let own = function.function_convention();
    match (written, convention) {
        (Some(written), _)
            if written != ty && matches!(written.shape(), Shape::Function { .. }) =>
        {
            Err(Failure::wrong_type(name(), written, ty))
        }
        (Some(written), _) if written != ty && written != ty.result() => Err(Failure::wrong_type(
            format_args!("the result of {}", name()),
            written,
            ty.result(),
        )),
        (_, Some(written)) if written != own => bail!(
            "this call has the convention `cc {written}`, but {} has `cc {own}`",
            name()
        ),
        _ => Ok(own),
    }
}
