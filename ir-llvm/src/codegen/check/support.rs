//! Refuses valid IR that would crash a target's back end instead of raising an error in it.

use inkwell::targets::TargetMachine;
use ir_model::FloatKind;
use ir_model::intrinsic::{self, Property};
use ir_model::typing::Shape;

use super::{Check, triple};
use crate::codegen::contents::Contents;
use crate::llvm::ir::Ty;

/// Triples where `token` values have a meaning outside intrinsics: for funclets, `preallocated` or convergence.
const TOKEN_TRIPLES: &[&str] = &["-windows", "wasm", "amdgcn", "nvptx", "spirv", "dxil"];

/// How the names of the targets that have a type start, unless all do.
fn targets_with(ty: Ty<'_>) -> Option<&'static [&'static str]> {
    match ty.shape() {
        Shape::Vector { scalable: true, .. } => Some(&["aarch64", "arm64", "riscv"]),
        Shape::Float(FloatKind::PpcFp128) => Some(&["ppc"]),
        Shape::Float(FloatKind::X86Fp80) => Some(&["x86"]),
        Shape::Special if ty.to_string() == "x86_amx" => Some(&["x86"]),
        Shape::Special => {
            let text = ty.to_string();
            let family = text
                .split(['"', '.'])
                .nth(1)
                .map(|family| if family == "spirv" { "spv" } else { family });
            Some(family.and_then(intrinsic::targets).unwrap_or_default())
        }
        _ => None,
    }
}

/// Fails if the module uses an intrinsic or a type of another target, or something that none has.
pub(super) fn check(contents: &Contents<'_>, machine: &TargetMachine) -> Check {
    (contents.obstacle.clone())
        .or_else(|| contents.unlowered(machine))
        .or_else(|| contents.foreign(machine))
        .or_else(|| contents.stray_token(machine))
        .or_else(|| contents.stray_convention(machine))
        .map_or(Ok(()), Err)
}

impl Contents<'_> {
    /// The first family of intrinsics that the module uses and that has a property.
    fn family_with(&self, property: Property) -> Option<&'static str> {
        // Most modules use none, and need not search the table.
        self.intrinsics.first()?;
        let mut families = intrinsic::families(property).map(|start| start.trim_end_matches('.'));
        families.find(|family| self.uses_family(family))
    }

    fn unlowered(&self, machine: &TargetMachine) -> Option<String> {
        let family = self.family_with(Property::Unlowered).or_else(|| {
            let family = self.family_with(Property::WindowsOnly);
            family.filter(|_| !triple(machine).contains("-windows"))
        })?;
        Some(format!("no machine code can be made for `@llvm.{family}`"))
    }

    fn stray_convention(&self, machine: &TargetMachine) -> Option<String> {
        (self.has_guard_check && !triple(machine).contains("-windows"))
            .then(|| "the convention `cfguard_checkcc` exists only on Windows".to_owned())
    }

    fn stray_token(&self, machine: &TargetMachine) -> Option<String> {
        self.types
            .iter()
            .find(|ty| matches!(ty.shape(), Shape::Token))?;
        let triple = triple(machine);
        let is_lowered = self.family_with(Property::PortableTokens).is_some()
            || TOKEN_TRIPLES.iter().any(|part| triple.contains(part));
        (!is_lowered).then(|| format!("`token` values, as funclets, `preallocated` and convergence control use, do not exist on {triple}"))
    }

    fn foreign(&self, machine: &TargetMachine) -> Option<String> {
        let target = machine.get_target();
        let target = target.get_name().to_string_lossy();
        let lacks = |targets: &[&str]| !targets.iter().any(|start| target.starts_with(start));
        let intrinsics = self.intrinsics.iter().map(|it| &it.name).filter(|name| {
            let family = name.split('.').next().unwrap_or_default();
            intrinsic::targets(family).is_some_and(lacks)
        });
        let types = self
            .types
            .iter()
            .filter(|&&ty| targets_with(ty).is_some_and(lacks));
        let intrinsics = intrinsics.map(|name| format!("the intrinsic `@llvm.{name}`"));
        let types = types.map(|ty| format!("the type `{ty}`"));
        let foreign = intrinsics.chain(types).min()?;
        Some(format!("{foreign} does not exist on {target}"))
    }
}
