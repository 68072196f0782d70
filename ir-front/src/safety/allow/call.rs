//! The allowed calls.

use ir_model::intrinsic::{self, Intrinsic, Property};
use ir_model::{
    Attribute, Attributes, Call, Detail, FloatKind, GlobalId, Instruction, Operand, Type, TypeId,
    attribute, convention,
};

use super::AllowList;
use super::header::{function_obstacles, semantic_attribute};
use crate::analysis::{LibraryFunction, MaskedAccess};
use crate::safety::hazard::Hazard;
use crate::types::{call_type, fields};

/// The one allowed intrinsic that takes metadata. It has no effect once hardening has stripped the alias
/// scopes.
pub(super) const DECLARE_ALIAS_SCOPE: &str = "experimental.noalias.scope.decl";
const DATA_CACHE: i128 = 1;

impl<'a> AllowList<'a> {
    /// Checks the call itself. What the callee's body does is added to the caller's verdict later.
    pub(super) fn call(&mut self, instruction: &'a Instruction, copy: Option<usize>) {
        let (Some(callee), Detail::Call(call)) =
            (self.program.callee(instruction), &instruction.head.detail)
        else {
            return self
                .refuse("the proof cannot follow a call through a pointer, or into assembly");
        };
        if !call.bundles.is_empty() {
            return self.refuse("the proof does not cover operand bundles");
        }
        if let Some((_, reason)) = semantic_attribute(self.program, &call.attributes) {
            return self.refuse(reason);
        }
        let global = &self.program.tables.globals[callee];
        let name = global.name.text().unwrap_or_default();
        let known = (self.program.intrinsic(instruction))
            .filter(|_| !intrinsic::family_has(name, Property::EffectsFromLlvm));
        let problem = if !name.starts_with(b"llvm.") {
            self.mismatch(callee, call, instruction, copy)
        } else if call.convention.is_some_and(|it| it != convention::C) {
            Some("is an intrinsic, and takes its arguments by C's convention")
        } else if let Some(intrinsic) = known {
            return self.intrinsic(intrinsic, instruction);
        } else {
            self.target_intrinsic(name, instruction)
        };
        match problem {
            Some(problem) => self.refuse(format!("`@{}` {problem}", global.name)),
            None if self.program.library.contains_key(&callee) => self.library_call(instruction),
            None => {}
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, call: &'a Instruction) {
        let name = intrinsic.name;
        if let Some(kind) = self.program.memory_intrinsic(call) {
            return self.memory_intrinsic(kind, call);
        } else if let Some(access) = MaskedAccess::of(self.program, call) {
            return self.masked_access(access, call);
        } else if self.program.is_relative_load(call) {
            return self.relative_load(call);
        }
        let result = self.pointers.body.result_type(call);
        let is_wide = result.and_then(|ty| self.program.type_info.bits(ty)) > Some(128);
        match (name, &call.operands[1..]) {
            _ if is_wide && intrinsic.has(Property::UpTo128Bits) => {
                self.refuse(format!("LLVM may abort on `@llvm.{name}` of over 128 bits"));
            }
            (_, arguments) if intrinsic.has(Property::TotalOnWords) => {
                if !self.has_c_types(intrinsic, result, arguments) {
                    self.refuse(format!(
                        "the proof covers `@llvm.{name}` only in the types that C has it in"
                    ));
                }
            }
            _ if intrinsic.has(Property::Total) || intrinsic.has(Property::Frozen) => {}
            (_, [_, exponent])
                if intrinsic.has(Property::IntExponent)
                    && self.program.type_info.lane(exponent.ty) == TypeId::I32 => {}
            (_, [value, flag]) if intrinsic.has(Property::PoisonFlag) => {
                self.poison_flag(name, value, flag)
            }
            ("prefetch", [_, _, _, cache])
                if self.each_lane(cache, &|cache| cache == DATA_CACHE) => {}
            ("assume", [_]) => self.hazard(true, Hazard::Assumption),
            _ if intrinsic.has(Property::Traps) => self.hazard(true, Hazard::Trap),
            _ => self.refuse(format!(
                "`@llvm.{name}` is not among the harmless intrinsics"
            )),
        }
    }

    /// Whether an intrinsic is called in the types for which the C library has a function.
    fn has_c_types(
        &self,
        intrinsic: Intrinsic,
        result: Option<TypeId>,
        arguments: &[Operand],
    ) -> bool {
        let types = &self.program.tables.types;
        let parts = result.and_then(|ty| fields(types, ty));
        let results = parts.map_or(result.as_slice(), |parts| &parts.types);
        let is_word = |ty| match types[ty] {
            Type::Int(bits) if intrinsic.has(Property::LongLongResult) => bits == 64,
            Type::Int(bits) => bits == 32 || bits == 64 && parts.is_none(),
            Type::Float(kind) => matches!(kind, FloatKind::Float | FloatKind::Double),
            _ => false,
        };
        arguments.iter().all(|it| is_word(it.ty)) && results.iter().all(|&ty| is_word(ty))
    }

    /// Why a call of a function that is no intrinsic is not allowed, as the rest of a sentence about the callee.
    fn mismatch(
        &self,
        callee: GlobalId,
        call: &'a Call,
        instruction: &Instruction,
        copy: Option<usize>,
    ) -> Option<&'static str> {
        let (program, types) = (self.program, &self.program.tables.types);
        let is_known = || program.hosts.contains(&callee) || program.library.contains_key(&callee);
        let Some(function) = program
            .function(callee)
            .filter(|function| function.defined || is_known())
        else {
            return Some(
                match LibraryFunction::named(types, &program.tables.globals[callee]) {
                    Some((_, false)) => "is not declared with the type that the C library gives it",
                    Some((_, true)) => {
                        "is guarded with `memchr`, and this module gives that name another meaning"
                    }
                    None => {
                        "is neither a function of this module, a Rust function, nor one of the C library's that the proof knows"
                    }
                },
            );
        };
        let borrows = (program.rust.borrows.get(&callee)).is_some_and(|it| !it.is_empty());
        if call_type(types, instruction) != types[program.tables.globals[callee].ty] {
            Some("has another type than this call gives it")
        } else if call.convention.unwrap_or(convention::C) != function.convention
            || !self.extends_alike(&call.attributes, &function.attributes)
        {
            Some("takes its arguments by another convention than this call passes them")
        } else if !function.defined && !function_obstacles(program, callee).is_empty() {
            Some(
                "is declared with a type, a convention or an attribute that the proof does not cover",
            )
        } else if borrows && copy.is_none() {
            Some("relies on being given a valid reference or slice")
        } else {
            None
        }
    }

    /// Whether a call has `zeroext` or `signext` only where its callee does. Hardening cannot strip them, as
    /// other callers rely on them. If the call has neither, LLVM uses the callee's.
    fn extends_alike(&self, call: &'a Attributes, callee: &'a Attributes) -> bool {
        let extension = |list: &'a [Attribute]| {
            let mut attributes = self.program.tables.attributes(list);
            attributes
                .find(|it| it.has(attribute::Property::Extends))
                .map(Attribute::name)
        };
        let agree =
            |call, callee| extension(call).is_none_or(|name| extension(callee) == Some(name));
        let mut params = call.params.iter().zip(&callee.params);
        agree(&call.result, &callee.result) && params.all(|(call, callee)| agree(call, callee))
    }
}
