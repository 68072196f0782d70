//! The allowed calls.

use ir_model::intrinsic::{self, Intrinsic, Property};
use ir_model::{
    Attribute, Attributes, Call, Detail, FloatKind, GlobalId, Instruction, Type, TypeId, attribute,
    convention,
};

use super::AllowList;
use super::global::{function_obstacles, semantic_attribute};
use crate::analysis::{LibraryFunction, MaskedAccess};
use crate::safety::hazard::Hazard;
use crate::types::{call_type, fields};

/// The one allowed intrinsic that takes metadata. It has no effect once hardening has stripped the alias
/// scopes.
pub(super) const SCOPE: &str = "experimental.noalias.scope.decl";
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
        if let Some(bulk) = self.program.bulk(call) {
            return self.bulk(bulk, call);
        } else if let Some(access) = MaskedAccess::of(self.program, call) {
            return self.masked_access(access, call);
        } else if self.program.is_relative_load(call) {
            return self.relative_load(call);
        }
        let result = call
            .head
            .result
            .map(|result| self.pointers.body.locals[result].ty);
        let is_wide = result.and_then(|ty| self.program.measures.bits(ty)) > Some(128);
        match (name, &call.operands[1..]) {
            _ if is_wide && intrinsic.has(Property::UpTo128Bits) => {
                self.refuse(format!("LLVM may abort on `@llvm.{name}` of over 128 bits"));
            }
            (_, arguments) if intrinsic.has(Property::TotalOnWords) => {
                let parts = result.and_then(|ty| fields(&self.program.tables.types, ty));
                let results = parts.map_or(result.as_slice(), |parts| &parts.types);
                let is_word = |ty| match self.program.tables.types[ty] {
                    Type::Int(bits) if intrinsic.has(Property::LongLongResult) => bits == 64,
                    Type::Int(bits) => bits == 32 || bits == 64 && parts.is_none(),
                    Type::Float(kind) => matches!(kind, FloatKind::Float | FloatKind::Double),
                    _ => false,
                };
                if !(arguments
                    .iter()
                    .map(|it| it.ty)
                    .chain(results.iter().copied()))
                .all(is_word)
                {
                    self.refuse(format!(
                        "the proof covers `@llvm.{name}` only in the types that C has it in"
                    ));
                }
            }
            _ if intrinsic.has(Property::Total) || intrinsic.has(Property::Frozen) => {}
            (_, [_, exponent])
                if intrinsic.has(Property::IntExponent)
                    && self.program.measures.lane(exponent.ty) == TypeId::I32 => {}
            (_, [value, flag]) if intrinsic.has(Property::PoisonFlag) => {
                self.poison_flag(name, value, flag)
            }
            ("prefetch", [_, _, _, cache])
                if self.each_lane(cache, |cache| cache == DATA_CACHE) => {}
            ("assume", [_]) => self.hazard(true, Hazard::Assumption),
            _ if intrinsic.has(Property::Traps) => self.hazard(true, Hazard::Trap),
            _ => self.refuse(format!(
                "`@llvm.{name}` is not among the harmless intrinsics"
            )),
        }
    }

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
        let borrows = program
            .rust
            .borrows
            .get(&callee)
            .is_some_and(|borrows| !borrows.is_empty());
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
        let has = |list, name: &str| {
            self.program
                .tables
                .attributes(list)
                .any(|attribute| attribute.name() == name)
        };
        let agree = |call, callee| {
            attribute::with(attribute::Property::Extends)
                .all(|name| !has(call, name) || has(callee, name))
        };
        let param = |index| {
            callee
                .params
                .get(index)
                .map_or(&[] as &[Attribute], Vec::as_slice)
        };
        agree(&call.result, &callee.result)
            && call
                .params
                .iter()
                .enumerate()
                .all(|(index, list)| agree(list, param(index)))
    }
}
