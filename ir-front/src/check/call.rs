//! The rules for calls, other than their type rule.

use ir_model::convention::{self, Property::EntryPoint};
use ir_model::opcode::Opcode;
use ir_model::typing::{self, Constraint, Shape, TypeSystem};
use ir_model::{
    Assembly, Attribute, Call, CallOperands, Detail, Flags, Global, Instruction, Operand, Type,
    TypeId, Value,
};

use super::attribute::{Signature, find, has, param_has};
use super::checker::{Checker, Code, producer};
use crate::analysis::cfg::has_repetition;
use crate::analysis::{Position, cfg};
use crate::types::call_type;

/// A call site: the instruction, with its operands and type sorted out.
pub struct CallSite<'a> {
    pub instruction: &'a Instruction,
    pub call: &'a Call,
    pub operands: CallOperands<'a, Operand>,
    /// The function type.
    pub ty: TypeId,
    /// The callee, if it is named.
    pub callee: Option<&'a Global>,
}

impl Checker<'_> {
    pub(super) fn call(&mut self, code: Code<'_>, place: Position, instruction: &Instruction) {
        let Detail::Call(call) = &instruction.head.detail else {
            return;
        };
        let ty = call_type(&self.types, instruction);
        let operands = call.split(&instruction.operands);
        let site = &CallSite {
            instruction,
            call,
            ty: self.types.intern(ty),
            callee: self.global(operands.callee),
            operands,
        };
        let intrinsic = site.callee.filter(|callee| callee.name.is_reserved());
        match (intrinsic, &site.operands.callee.value) {
            (Some(intrinsic), _) => self.intrinsic_call(code, site, intrinsic),
            (_, Value::Assembly(assembly)) => self.assembly(site, assembly),
            (_, Value::Splice(_) | Value::Error) => {}
            _ => self.ordinary_call(site),
        }
        self.call_attributes(code, site);
        self.bundles(site);
        if instruction.head.flags.contains(Flags::MUSTTAIL) {
            self.tail_call(code, place, site);
        }
    }

    fn ordinary_call(&mut self, site: &CallSite<'_>) {
        let Instruction { opcode, span, .. } = *site.instruction;
        self.require(
            opcode != Opcode::CallBr,
            site.operands.callee.span,
            "`callbr` can only call inline assembly",
        );
        let written = site.call.convention.unwrap_or(convention::C);
        self.require(
            !convention::has(written, EntryPoint),
            span,
            "a function of this calling convention is an entry point, and cannot be called",
        );
        // A named callee's own header has been checked for this.
        if site.callee.is_none() {
            let fixed = self.fixed_arguments(site).unwrap_or(usize::MAX);
            for argument in site.operands.arguments.iter().take(fixed) {
                if self.types[argument.ty] != Type::Amx {
                    self.ordinary_type(argument.ty, argument.type_span);
                }
            }
            self.ordinary_type(self.return_type(site.ty), site.instruction.head.type_span);
        }
    }

    /// How many arguments come before the `...`, if the call is variadic.
    fn fixed_arguments(&self, site: &CallSite<'_>) -> Option<usize> {
        match self.types.shape(site.ty) {
            Shape::Function {
                params,
                variadic: true,
                ..
            } => Some(params),
            _ => None,
        }
    }

    fn assembly(&mut self, site: &CallSite<'_>, assembly: &Assembly) {
        let (opcode, span) = (site.instruction.opcode, site.operands.callee.span);
        let labels = match opcode {
            Opcode::CallBr => site.operands.labels.len().saturating_sub(1),
            _ => 0,
        };
        if has_repetition(&site.instruction.operands) {
            return;
        }
        self.require(
            opcode != Opcode::CallBr || !assembly.unwinds,
            span,
            "the assembly of a `callbr` cannot `unwind`",
        );
        let constraints =
            match typing::assembly_fits(&self.types, &assembly.constraints, site.ty, labels) {
                Ok(constraints) => constraints,
                Err(message) => return self.error_once(span, message),
            };
        let constraints = constraints
            .iter()
            .filter(|constraint| Constraint::takes_argument(constraint));
        for (index, (constraint, argument)) in constraints.zip(site.operands.arguments).enumerate()
        {
            let typed = param_has(self.tables, &site.call.attributes, index, "elementtype");
            let message =
                "an argument has `elementtype` exactly if its constraint is indirect, as `*m` is";
            self.require(typed == constraint.indirect, argument.span, message);
        }
    }

    fn call_attributes(&mut self, code: Code<'_>, site: &CallSite<'_>) {
        let attributes = &site.call.attributes;
        let params: Vec<_> = cfg::members(site.operands.arguments)
            .map(|argument| argument.ty)
            .collect();
        let fixed = self.fixed_arguments(site).unwrap_or(params.len());
        let signature = Signature {
            result: self.return_type(site.ty),
            params: &params,
            fixed,
            exact: !has_repetition(site.operands.arguments),
            is_intrinsic_or_asm: site.callee.is_some_and(|callee| callee.name.is_reserved())
                || matches!(
                    site.operands.callee.value,
                    Value::Assembly(_) | Value::Splice(_)
                ),
            owner: None,
        };
        self.attributes(attributes, &signature);
        let arguments = attributes.params.iter().zip(site.operands.arguments);
        for (index, (list, argument)) in arguments.enumerate() {
            if index >= fixed
                && let Some(attribute) = find(self.tables, list, "sret")
            {
                self.error_once(attribute.span, "a variadic argument cannot be `sret`");
            }
            self.special_slot(code, list, argument);
        }
    }

    /// An `inalloca` or `swifterror` argument must come from an `alloca` with the same flag.
    fn special_slot(&mut self, code: Code<'_>, list: &[Attribute], argument: &Operand) {
        let slot = producer(code.body, argument).filter(|slot| slot.opcode == Opcode::Alloca);
        for (name, flag) in [
            ("inalloca", Flags::INALLOCA),
            ("swifterror", Flags::SWIFTERROR),
        ] {
            if has(self.tables, list, name)
                && slot.is_some_and(|slot| !slot.head.flags.contains(flag))
            {
                let message = format!("this is `{name}`, so it must come from `alloca {name}`");
                self.error_once(argument.span, message);
            }
        }
    }
}
