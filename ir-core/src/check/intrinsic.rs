//! Calls to intrinsics.

use super::attribute::{find, spelled_arguments};
use super::call::Site;
use super::checker::{Checker, Code, header, producer};
use super::operand::has_repetition;
use super::origin::signed;
use crate::intrinsic::{self, Intrinsic, Slot};
use crate::model::*;
use crate::opcode::Opcode;
use crate::typing::{Constness, Shape, TypeSystem, counted};

/// The literal arguments that have limits: the intrinsic, the argument's index, and the range.
const LIMITS: &[(&str, usize, i128, i128)] = &[
    ("prefetch", 1, 0, 1),
    ("prefetch", 2, 0, 3),
    ("prefetch", 3, 0, 1),
    ("is.fpclass", 1, 0, 1023),
    ("experimental.get.vector.length", 1, 1, i32::MAX as i128),
];

/// The strings that constrained operations take as their rounding mode, predicate or exception behaviour.
const MODES: &str = "round.dynamic round.tonearest round.tonearestaway round.downward round.upward round.towardzero \
    fpexcept.ignore fpexcept.maytrap fpexcept.strict oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une";

impl Checker<'_> {
    pub(super) fn intrinsic_call(&mut self, code: Code<'_>, site: &Site<'_>, callee: &Global) {
        let (name, span) = (
            callee.name.text().unwrap_or_default(),
            site.operands.callee.span,
        );
        if let Some(function) = header(callee) {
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
            if !has_repetition(site.operands.arguments) && self.signature(code, site, intrinsic) {
                self.particulars(code, site, intrinsic);
            }
        } else if name.starts_with(b"llvm.experimental.constrained.") {
            self.constrained_modes(site);
        } else if matches!(callee.kind, GlobalKind::Undefined) && intrinsic::is_unknown(name) {
            let fix = intrinsic::suggestion(name)
                .map_or(String::new(), |known| format!("; did you mean `@{known}`?"));
            self.error(
                span,
                format!("LLVM has no intrinsic `@{}`{fix}", callee.name),
            );
        }
    }

    /// Checks a call against the form of its length, and tells whether it fits.
    fn signature(&mut self, code: Code<'_>, site: &Site<'_>, intrinsic: Intrinsic) -> bool {
        let (name, arguments) = (intrinsic.name, site.operands.arguments);
        let mut types = vec![self.returns(site.ty)];
        types.extend(
            arguments
                .iter()
                .map(|argument| self.actual_type(code.body, argument)),
        );
        let variadic = matches!(self.types[site.ty], Type::Function { variadic: true, .. });
        let Some(form) = intrinsic
            .forms
            .iter()
            .find(|form| form.len() == types.len() && !variadic)
        else {
            let params = &intrinsic.forms[0][1..];
            let describe = |slot: &Slot| {
                slot.describe(&|position| {
                    if position == 0 {
                        "the result's type".into()
                    } else {
                        format!("the type of argument {position}")
                    }
                })
            };
            let list: Vec<_> = params.iter().map(describe).collect();
            let list = if list.is_empty() {
                String::new()
            } else {
                format!(" ({})", list.join("; "))
            };
            let found = if variadic {
                "is variadic".into()
            } else {
                format!("has {}", arguments.len())
            };
            let message = format!(
                "`@llvm.{name}` takes {}{list}, but this call {found}",
                counted(params.len(), "argument")
            );
            self.error(site.operands.callee.span, message);
            return false;
        };
        // The arguments come first, as the result mostly follows from them.
        let misfit = (1..form.len())
            .chain([0])
            .find(|&position| !form[position].admits(&self.types, types[position], &types));
        if let Some(position) = misfit {
            let spell = |position: usize| format!("`{}`", self.types.spell(types[position]));
            let (expected, found) = (form[position].describe(&spell), spell(position));
            match position {
                0 => self.error_once(site.instruction.head.type_span, format!("`@llvm.{name}` returns {expected} here, not {found}")),
                _ => self.error_once(arguments[position - 1].span, format!("argument {position} of `@llvm.{name}` must be {expected}, but this is {found}")),
            }
            return false;
        }
        for (slot, argument) in form[1..].iter().zip(arguments) {
            if matches!(slot, Slot::Literal(_) | Slot::DoubleLiteral) {
                self.literal(argument);
            }
        }
        true
    }

    fn literal(&mut self, argument: &Operand) {
        let fits = matches!(argument.value, Value::Float(_))
            || matches!(
                self.constness(argument),
                Constness::Int(_) | Constness::Unknown
            );
        self.require(
            fits,
            argument.span,
            "this argument of the intrinsic must be a literal (it is `immarg`)",
        );
    }

    /// The parameters that a declaration marks `immarg`.
    fn declared_literals(&mut self, site: &Site<'_>, function: &Function) {
        for (list, argument) in function
            .attributes
            .params
            .iter()
            .zip(site.operands.arguments)
        {
            if find(self.tables, list, "immarg").is_none() {
                continue;
            }
            self.literal(argument);
            let range = find(self.tables, list, "range")
                .map(spelled_arguments)
                .unwrap_or_default();
            if let ([_, start, end], Some(value)) =
                (range.as_slice(), signed(&self.types, argument))
                && let (Ok(start), Ok(end)) = (start.parse::<i128>(), end.parse::<i128>())
                && start < end
                && !(start..end).contains(&value)
                && !matches!(self.constness(argument), Constness::Int(unsigned) if (start..end).contains(&unsigned.into()))
            {
                self.error_once(
                    argument.span,
                    format!(
                        "this argument must be from {start} to {}, but is {value}",
                        end - 1
                    ),
                );
            }
        }
    }

    /// The rules that a signature cannot state.
    fn particulars(&mut self, code: Code<'_>, site: &Site<'_>, intrinsic: Intrinsic) {
        let (name, arguments) = (intrinsic.name, site.operands.arguments);
        for &(_, index, least, most) in LIMITS.iter().filter(|limit| limit.0 == name) {
            if let Some(value) = signed(&self.types, &arguments[index])
                .filter(|value| !(least..=most).contains(value))
            {
                self.error_once(arguments[index].span, format!("this argument of `@llvm.{name}` must be from {least} to {most}, but is {value}"));
            }
        }
        let (result, result_span) = (
            self.types.lane(self.returns(site.ty)),
            site.instruction.head.type_span,
        );
        match (name, arguments, result) {
            ("bswap", _, Shape::Int(bits)) => self.require(
                bits % 16 == 0,
                result_span,
                "`@llvm.bswap` needs an even number of bytes",
            ),
            ("scmp" | "ucmp", _, Shape::Int(1)) => self.error_once(
                result_span,
                "the result is -1, 0 or 1, so it needs at least 2 bits",
            ),
            ("stepvector", _, Shape::Int(..8)) => self.error_once(
                result_span,
                "`@llvm.stepvector` needs elements of at least 8 bits",
            ),
            ("lifetime.start" | "lifetime.end", [slot], _) => {
                let fits = match producer(code.body, slot) {
                    Some(producer) => matches!(producer.opcode, Opcode::Alloca | Opcode::Rust),
                    None => !self.is_plain(code, slot) || matches!(slot.value, Value::Poison),
                };
                self.require(
                    fits,
                    slot.span,
                    "a lifetime marker takes the result of an `alloca` itself",
                );
            }
            ("threadlocal.address", [variable], _) => {
                let fits = match self.global(variable) {
                    Some(global) => {
                        global.symbol.thread_local.is_some()
                            || matches!(global.kind, GlobalKind::Undefined)
                    }
                    None => !self.is_plain(code, variable),
                };
                self.require(
                    fits,
                    variable.span,
                    "`@llvm.threadlocal.address` takes a `thread_local` global",
                );
            }
            _ => {}
        }
    }

    /// Whether an operand is just what it seems: no splice, expression or undefined name.
    fn is_plain(&self, code: Code<'_>, operand: &Operand) -> bool {
        match operand.value {
            Value::Local(local) => code.body.locals[local].definition != Definition::Missing,
            _ => self.constness(operand) != Constness::Unknown,
        }
    }

    fn constrained_modes(&mut self, site: &Site<'_>) {
        for argument in site.operands.arguments {
            if let Value::Metadata(metadata) = &argument.value {
                let known = matches!(&**metadata, Metadata::String(mode) if MODES.split_whitespace().any(|known| known.as_bytes() == mode));
                let message = "expected a mode such as `!\"round.dynamic\"` or `!\"fpexcept.strict\"`, or a predicate";
                self.require(known, argument.span, message);
            }
        }
    }
}
