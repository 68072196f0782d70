//! Refuses valid IR that would crash a target's back end instead of raising an error in it.

use inkwell::targets::TargetMachine;
use ir_model::FloatKind;
use ir_model::typing::Shape;

use super::{Check, triple};
use crate::codegen::contents::Contents;
use crate::llvm::ir::Ty;

/// Each family of target intrinsics and types, and how the names of the targets that have it start.
const TARGET_FAMILIES: &[(&str, &[&str])] = &[
    ("aarch64", &["aarch64", "arm64"]),
    ("amdgcn", &["amdgcn"]),
    ("arm", &["arm", "thumb"]),
    ("bpf", &["bpf"]),
    ("dx", &["dxil"]),
    ("hexagon", &["hexagon"]),
    ("loongarch", &["loongarch"]),
    ("mips", &["mips"]),
    ("nvvm", &["nvptx"]),
    ("ppc", &["ppc"]),
    ("r600", &["r600", "amdgcn"]),
    ("riscv", &["riscv"]),
    ("s390", &["systemz"]),
    ("spv", &["spirv"]),
    ("ve", &["ve"]),
    ("wasm", &["wasm"]),
    ("x86", &["x86"]),
    ("xcore", &["xcore"]),
];

/// Families of intrinsics that need a profiler, link-time optimisation or another scheme of
/// exceptions, or that only LLVM's own passes may insert.
const UNLOWERED_INTRINSICS: &[&str] = &[
    "icall.branch.funnel",
    "instrprof",
    "public.type.test",
    "type.checked.load",
    "type.test",
    "x86.seh",
    "xray",
    "eh.sjlj.setup.dispatch",
];

/// Families of intrinsics for the exceptions of Windows.
const WINDOWS_INTRINSICS: &[&str] = &[
    "eh.exceptioncode",
    "eh.exceptionpointer",
    "eh.recoverfp",
    "seh",
];

/// Intrinsics whose tokens every target can deal with.
const TOKEN_INTRINSICS: &[&str] = &["coro", "experimental.gc"];

/// Triples where other tokens have a meaning: for funclets, `preallocated` or convergence.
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
            Some(family.and_then(targets_of_family).unwrap_or_default())
        }
        _ => None,
    }
}

fn targets_of_family(family: &str) -> Option<&'static [&'static str]> {
    TARGET_FAMILIES
        .iter()
        .find(|(own, _)| *own == family)
        .map(|&(_, targets)| targets)
}

/// Fails if the module uses an intrinsic or a type of another target, or something that none has.
pub(super) fn check(contents: &Contents<'_>, machine: &TargetMachine) -> Check {
    (contents.obstacle.clone())
        .or_else(|| contents.unlowered(machine))
        .or_else(|| contents.foreign(machine))
        .or_else(|| contents.stray_token(machine))
        .map_or(Ok(()), Err)
}

impl Contents<'_> {
    fn unlowered(&self, machine: &TargetMachine) -> Option<String> {
        let is_used = |family: &&&str| self.uses_family(family);
        let family = UNLOWERED_INTRINSICS.iter().find(is_used).or_else(|| {
            let family = WINDOWS_INTRINSICS.iter().find(is_used);
            family.filter(|_| !triple(machine).contains("-windows"))
        })?;
        Some(format!("no machine code can be made for `@llvm.{family}`"))
    }

    fn stray_token(&self, machine: &TargetMachine) -> Option<String> {
        self.types
            .iter()
            .find(|ty| matches!(ty.shape(), Shape::Token))?;
        let triple = triple(machine);
        let is_lowered = TOKEN_INTRINSICS
            .iter()
            .any(|family| self.uses_family(family))
            || TOKEN_TRIPLES.iter().any(|part| triple.contains(part));
        (!is_lowered).then(|| format!("`token` values, as funclets, `preallocated` and convergence control use, do not exist on {triple}"))
    }

    fn foreign(&self, machine: &TargetMachine) -> Option<String> {
        let target = machine.get_target();
        let target = target.get_name().to_string_lossy();
        let lacks = |targets: &[&str]| !targets.iter().any(|start| target.starts_with(start));
        let intrinsics = self.intrinsics.iter().map(|it| &it.name).filter(|name| {
            let family = name.split('.').next().unwrap_or_default();
            targets_of_family(family).is_some_and(lacks)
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
