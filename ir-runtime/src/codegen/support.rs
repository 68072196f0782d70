//! Refuses valid IR that would crash a target's back end instead of raising an error in it.

use inkwell::module::Module;
use inkwell::targets::TargetMachine;
use ir_core::model::FloatKind;
use ir_core::typing::Shape;

use super::contents::Contents;
use super::generate::module_error;
use crate::llvm::ir::Ty;
use crate::{Error, ErrorKind};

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

/// Intrinsics that need a profiler, link-time optimisation or another scheme of exceptions.
const UNLOWERED_INTRINSICS: &[&str] = &[
    "icall.branch.funnel",
    "instrprof",
    "public.type.test",
    "type.checked.load",
    "type.test",
    "xray",
    "eh.sjlj.setup.dispatch",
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
pub(crate) fn check_support(module: &Module<'_>, machine: &TargetMachine) -> Result<(), Error> {
    Contents::of(module).check_support(module, machine)
}

impl Contents<'_> {
    /// [`check_support`] for a module that has been walked already.
    pub(crate) fn check_support(
        &self,
        module: &Module<'_>,
        machine: &TargetMachine,
    ) -> Result<(), Error> {
        let problem = (self.obstacle.clone())
            .or_else(|| self.unlowered())
            .or_else(|| self.foreign(machine))
            .or_else(|| self.stray_token(machine));
        problem.map_or(Ok(()), |problem| {
            Err(module_error(ErrorKind::Unsupported, module, &problem))
        })
    }

    fn unlowered(&self) -> Option<String> {
        let family = UNLOWERED_INTRINSICS
            .iter()
            .find(|family| self.uses_intrinsic(family))?;
        Some(format!("no machine code can be made for `@llvm.{family}`"))
    }

    fn stray_token(&self, machine: &TargetMachine) -> Option<String> {
        self.types
            .iter()
            .find(|ty| matches!(ty.shape(), Shape::Token))?;
        let triple = machine.get_triple().as_str().to_string_lossy().into_owned();
        let is_lowered = TOKEN_INTRINSICS
            .iter()
            .any(|family| self.uses_intrinsic(family))
            || TOKEN_TRIPLES.iter().any(|part| triple.contains(part));
        (!is_lowered).then(|| format!("`token` values, as funclets, `preallocated` and convergence control use, do not exist on {triple}"))
    }

    fn foreign(&self, machine: &TargetMachine) -> Option<String> {
        let target = machine.get_target();
        let target = target.get_name().to_string_lossy();
        let lacks = |targets: &[&str]| !targets.iter().any(|start| target.starts_with(start));
        let intrinsics = self.intrinsics.iter().filter(|name| {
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
