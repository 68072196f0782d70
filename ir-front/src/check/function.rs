//! The headers of functions.

use ir_model::convention::{self, Property};
use ir_model::typing::{Shape, TypeSystem};
use ir_model::{Function, Global, Type, TypeId};

use super::attribute::{Signature, find, param_has};
use super::checker::Checker;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn function(&mut self, global: &Global, function: &Function) {
        let (span, is_intrinsic) = (global.span, global.name.is_reserved());
        self.require(
            !is_intrinsic || !function.defined,
            span,
            "names that start with `llvm.` are kept for intrinsics, which cannot be defined",
        );
        self.intrinsic_declaration(global);
        for operand in [&function.prefix, &function.prologue, &function.personality]
            .into_iter()
            .flatten()
        {
            self.constant(operand);
        }
        if let Some(personality) = &function.personality {
            self.require(
                function.defined,
                personality.span,
                "a declaration cannot have a `personality`",
            );
        }
        let Type::Function {
            result,
            params,
            variadic,
        } = self.types[global.ty].clone()
        else {
            return;
        };
        let spans = function.param_spans.iter().copied();
        let located = params.iter().copied().zip(spans);
        for (ty, span) in located.chain([(result, function.result_span)]) {
            self.require(
                ty != TypeId::INFER,
                span,
                "nothing tells this type; write it, or splice it as `#ty`",
            );
            if !is_intrinsic {
                self.ordinary_type(ty, span);
            }
        }
        let exact = self.types.shape(global.ty) != Shape::Unknown;
        let params: Vec<_> = params
            .iter()
            .flat_map(|param| match &self.types[*param] {
                Type::Repeat(members) => members.clone(),
                _ => vec![*param],
            })
            .collect();
        let signature = Signature {
            result,
            params: &params,
            fixed: params.len(),
            exact,
            is_intrinsic_or_asm: is_intrinsic,
            owner: Some(global),
        };
        self.attributes(&function.attributes, &signature);
        let returns_value = !matches!(self.types.shape(result), Shape::Void | Shape::Unknown);
        let mut lists = function.attributes.params.iter();
        if returns_value && let Some(sret) = lists.find_map(|list| find(self.tables, list, "sret"))
        {
            self.error_once(
                sret.span,
                "a function with an `sret` parameter must return `void`",
            );
        }
        let demands = |property| convention::has(function.convention, property);
        self.require(
            !demands(Property::ReturnsVoid) || !returns_value,
            function.result_span,
            "a function of this calling convention must return `void`",
        );
        self.require(
            !demands(Property::NotVariadic) || !variadic,
            span,
            "a function of this calling convention cannot be variadic",
        );
        if function.convention == convention::X86_INTERRUPT && !params.is_empty() {
            self.require(
                param_has(self.tables, &function.attributes, 0, "byval"),
                span,
                "the first parameter of an interrupt handler must be `byval`",
            );
        }
    }

    /// Refuses the types that only intrinsics may take or return.
    pub(super) fn ordinary_type(&mut self, ty: TypeId, span: Span) {
        if matches!(self.types[ty], Type::Token | Type::Metadata | Type::Amx) {
            self.error_once(
                span,
                format!(
                    "only an intrinsic can take or return `{}`",
                    self.types.spell(ty)
                ),
            );
        }
    }
}
