//! Calls to intrinsics.

use ir_model::intrinsic::{self, Intrinsic, Property, Slot};
use ir_model::opcode::Opcode;
use ir_model::typing::{Shape, TypeSystem, counted};
use ir_model::{Function, Global, GlobalKind, Operand, Type, TypeId, Value};

use super::attribute::{find, spelled_arguments};
use super::call::CallSite;
use super::checker::{Checker, Code};
use crate::analysis::cfg::has_repetition;
use crate::diagnostic::nearest_intrinsic;

impl Checker<'_> {
    /// LLVM upgrades a declaration even if nothing calls it, and crashes if its type is none of the known forms.
    pub(super) fn intrinsic_declaration(&mut self, global: &Global) {
        let known = global.name.text().and_then(intrinsic::find);
        let Some(intrinsic) = known.filter(|intrinsic| intrinsic.is_upgraded()) else {
            return;
        };
        let Shape::Function { result, params, .. } = self.types.shape(global.ty) else {
            return;
        };
        let params = (0..params).map(|index| self.types.member(global.ty, index));
        let types: Vec<_> = [result].into_iter().chain(params).collect();

        // LLVM upgrades `memcpy` and its like only if they have as many parameters as their old form.
        let untouched = (intrinsic.has(Property::CopiesMemory)
            || intrinsic.has(Property::FillsMemory))
            && intrinsic.forms[1].len() != types.len();
        if !untouched && !intrinsic.admits(&self.types, &types) {
            let (name, found) = (intrinsic.name, self.types.spell(global.ty));
            let expected = parameters(intrinsic);
            let result = intrinsic.forms[0][0].describe(&position_name);
            let message = format!(
                "`@llvm.{name}` takes {expected} and returns {result}, but this is `{found}`"
            );
            self.error(global.span, message);
        }
    }

    /// The position of the first type that does not fit. The result mostly follows from the arguments, so it comes last.
    fn first_mismatch(&self, form: &[Slot], types: &[TypeId]) -> Option<usize> {
        (1..form.len())
            .chain([0])
            .find(|&position| !form[position].admits(&self.types, types[position], types))
    }

    pub(super) fn intrinsic_call(&mut self, code: Code<'_>, site: &CallSite<'_>, callee: &Global) {
        let name = callee.name.text().unwrap_or_default();
        let span = site.operands.callee.span;
        if let Some(function) = callee.function() {
            if self.is_reported(callee.span) {
                return;
            }
            if !self.types.same(callee.ty, site.ty) && !has_repetition(site.operands.arguments) {
                let [declared, called] = [callee.ty, site.ty].map(|ty| self.types.spell(ty));
                let message = format!(
                    "`@{}` is declared as `{declared}`, but is called as `{called}`",
                    callee.name
                );
                self.error(span, message)
                    .note(callee.span, "it is declared");
                return;
            }
            self.declared_literals(site, function);
        }
        if let Some(intrinsic) = intrinsic::find(name) {
            let invoked = site.instruction.opcode != Opcode::Call && intrinsic.name != "donothing";
            self.require(
                !invoked,
                site.instruction.span,
                "this intrinsic never unwinds or branches; use `call`",
            );
            if has_repetition(site.operands.arguments) {
                // LLVM upgrades a module without checking the arguments. A fragment is never upgraded.
                let message =
                    "this intrinsic has an old form, so its arguments must be written out";
                self.require(
                    self.is_fragment() || !intrinsic.is_upgraded(),
                    span,
                    message,
                );
            } else if self.signature(code, site, intrinsic) {
                self.intrinsic_limits(code, site, intrinsic);
            }
        } else if name.starts_with(b"llvm.experimental.constrained.") {
            self.constrained_modes(site);
        } else if matches!(callee.kind, GlobalKind::Undefined) && intrinsic::is_unknown(name) {
            let known = self
                .can_elaborate()
                .then(|| nearest_intrinsic(name))
                .flatten();
            let fix = known.map_or(String::new(), |known| format!("; did you mean `@{known}`?"));
            self.error(
                span,
                format!("LLVM has no intrinsic `@{}`{fix}", callee.name),
            );
        }
    }

    /// Checks a call against the form of its length, and tells whether it fits.
    fn signature(&mut self, code: Code<'_>, site: &CallSite<'_>, intrinsic: Intrinsic) -> bool {
        let (name, arguments) = (intrinsic.name, site.operands.arguments);
        let mut types = vec![self.return_type(site.ty)];
        for argument in arguments {
            types.push(self.actual_type(code.body, argument));
        }
        let variadic = matches!(self.types[site.ty], Type::Function { variadic: true, .. });
        let mut forms = intrinsic.forms.iter();
        let Some(form) = forms.find(|form| form.len() == types.len() && !variadic) else {
            self.wrong_count(site, intrinsic, variadic);
            return false;
        };
        if let Some(position) = self.first_mismatch(form, &types) {
            let spell = |position: usize| format!("`{}`", self.types.spell(types[position]));
            let (expected, found) = (form[position].describe(&spell), spell(position));
            let (span, message) = match position.checked_sub(1) {
                Some(index) => (
                    arguments[index].span,
                    format!(
                        "argument {position} of `@llvm.{name}` must be {expected}, \
                    but this is {found}"
                    ),
                ),
                None => (
                    site.instruction.head.type_span,
                    format!("`@llvm.{name}` returns {expected} here, not {found}"),
                ),
            };
            self.error_once(span, message);
            return false;
        }
        for (slot, argument) in form[1..].iter().zip(arguments) {
            if matches!(slot, Slot::Literal(_) | Slot::DoubleLiteral) {
                self.literal(argument);
            }
        }
        true
    }

    fn wrong_count(&mut self, site: &CallSite<'_>, intrinsic: Intrinsic, variadic: bool) {
        let expected = parameters(intrinsic);
        let found = if variadic {
            "is variadic".into()
        } else {
            format!("has {}", site.operands.arguments.len())
        };
        let message = format!(
            "`@llvm.{}` takes {expected}, but this call {found}",
            intrinsic.name
        );
        self.error(site.operands.callee.span, message);
    }

    fn literal(&mut self, argument: &Operand) {
        let fits = matches!(argument.value, Value::Float(_)) || self.may_be_literal(argument);
        self.require(
            fits,
            argument.span,
            "this argument of the intrinsic must be a literal (it is `immarg`)",
        );
    }

    /// Checks the arguments for the parameters that a declaration marks `immarg`.
    fn declared_literals(&mut self, site: &CallSite<'_>, function: &Function) {
        let lists = function.attributes.params.iter();
        for (list, argument) in lists.zip(site.operands.arguments) {
            if find(self.tables, list, "immarg").is_none() {
                continue;
            }
            self.literal(argument);
            let range = find(self.tables, list, "range")
                .map(spelled_arguments)
                .unwrap_or_default();
            if let [_, start, end] = range.as_slice()
                && let (Ok(start), Ok(end)) = (start.parse::<i128>(), end.parse::<i128>())
                && start < end
            {
                self.within(argument, start, end - 1);
            }
        }
    }
}

/// How many arguments an intrinsic takes, and which.
fn parameters(intrinsic: Intrinsic) -> String {
    let params: Vec<_> = intrinsic.forms[0][1..]
        .iter()
        .map(|slot| slot.describe(&position_name))
        .collect();
    match params.len() {
        0 => "no arguments".into(),
        count => format!("{} ({})", counted(count, "argument"), params.join("; ")),
    }
}

fn position_name(position: usize) -> String {
    match position {
        0 => "the result's type".into(),
        _ => format!("the type of argument {position}"),
    }
}
