//! What a call must observe beyond its type rule.

use super::attribute::{Signature, find, has};
use super::checker::{Checker, Code, Place, header, is_reserved, producer};
use super::function::convention_rules;
use super::operand::has_repetition;
use crate::layout::Sizes;
use crate::model::*;
use crate::opcode::Opcode;
use crate::typing::{self, Constraint, Shape, TypeSystem};

/// A call, taken apart.
pub struct Site<'a> {
    pub instruction: &'a Instruction,
    pub call: &'a Call,
    pub operands: CallOperands<'a, Operand>,
    /// The function type.
    pub ty: TypeId,
    /// The callee, if it is named.
    pub callee: Option<&'a Global>,
}

impl Checker<'_> {
    pub(super) fn call(&mut self, code: Code<'_>, place: Place, instruction: &Instruction) {
        let Detail::Call(call) = &instruction.head.detail else {
            return;
        };
        let ty = typing::call_type(&self.types, instruction);
        let operands = call.split(&instruction.operands);
        let site = &Site {
            instruction,
            call,
            ty: self.types.intern(ty),
            callee: self.global(operands.callee),
            operands,
        };
        match (
            site.callee.filter(|callee| is_reserved(callee)),
            &site.operands.callee.value,
        ) {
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

    fn ordinary_call(&mut self, site: &Site<'_>) {
        let Instruction {
            opcode,
            span,
            ref head,
            ..
        } = *site.instruction;
        self.require(
            opcode != Opcode::CallBr,
            site.operands.callee.span,
            "`callbr` can only call inline assembly",
        );
        let callable = site
            .call
            .convention
            .is_none_or(|convention| convention_rules(convention).callable);
        self.require(
            callable,
            span,
            "a function of this calling convention is an entry point, and cannot be called",
        );
        let arguments = site
            .operands
            .arguments
            .iter()
            .map(|argument| (argument.ty, argument.type_span));
        for (ty, span) in arguments.chain([(self.returns(site.ty), head.type_span)]) {
            // A named callee's own header has been checked for this.
            if site.callee.is_none() {
                self.ordinary_type(ty, span);
            }
            self.require(
                !self.is_huge_vector(ty),
                span,
                "a call cannot pass a vector that is aligned to more than 2^32 bytes",
            );
        }
    }

    fn is_huge_vector(&self, ty: TypeId) -> bool {
        matches!(
            self.types[ty],
            Type::Vector {
                len: Count::Known(4096..),
                ..
            }
        ) && Sizes::new(&self.types, &self.layout)
            .of(ty)
            .is_some_and(|extent| extent.align > 1 << 32)
    }

    fn assembly(&mut self, site: &Site<'_>, assembly: &Assembly) {
        let (opcode, span) = (site.instruction.opcode, site.operands.callee.span);
        let labels = if opcode == Opcode::CallBr {
            site.operands.labels.len().saturating_sub(1)
        } else {
            0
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
            let typed = site
                .call
                .attributes
                .params
                .get(index)
                .is_some_and(|list| has(self.tables, list, "elementtype"));
            let message =
                "an argument has `elementtype` exactly if its constraint is indirect, as `*m` is";
            self.require(typed == constraint.indirect, argument.span, message);
        }
    }

    fn call_attributes(&mut self, code: Code<'_>, site: &Site<'_>) {
        let attributes = &site.call.attributes;
        let params: Vec<_> = super::flow::members(site.operands.arguments)
            .map(|argument| argument.ty)
            .collect();
        let (fixed, variadic) = match self.types.shape(site.ty) {
            Shape::Function {
                params,
                variadic: true,
                ..
            } => (params, true),
            _ => (params.len(), false),
        };
        let signature = Signature {
            result: self.returns(site.ty),
            params: &params,
            fixed,
            exact: !has_repetition(site.operands.arguments),
            special: site.callee.is_some_and(is_reserved)
                || matches!(
                    site.operands.callee.value,
                    Value::Assembly(_) | Value::Splice(_)
                ),
            owner: None,
        };
        self.attributes(attributes, &signature);
        let declared = site.callee.and_then(header).filter(|_| !signature.special);
        if let Some(attribute) = find(self.tables, &attributes.function, "speculatable")
            && (declared.is_some_and(|callee| {
                !has(self.tables, &callee.attributes.function, "speculatable")
            }) || matches!(site.operands.callee.value, Value::Local(_)))
        {
            self.error_once(
                attribute.span,
                "a call can be `speculatable` only if its callee is",
            );
        }
        for (index, (list, argument)) in attributes
            .params
            .iter()
            .zip(site.operands.arguments)
            .enumerate()
            .filter(|(_, (list, _))| !list.is_empty())
        {
            if variadic
                && index >= fixed
                && let Some(attribute) = find(self.tables, list, "sret")
            {
                self.error_once(attribute.span, "a variadic argument cannot be `sret`");
            }
            let slot =
                producer(code.body, argument).filter(|producer| producer.opcode == Opcode::Alloca);
            for (name, flag) in [
                ("inalloca", Flags::INALLOCA),
                ("swifterror", Flags::SWIFTERROR),
            ] {
                if slot.is_some_and(|slot| !slot.head.flags.contains(flag))
                    && has(self.tables, list, name)
                {
                    self.error_once(
                        argument.span,
                        format!("this argument is `{name}`, so it must come from `alloca {name}`"),
                    );
                }
            }
        }
    }
}
