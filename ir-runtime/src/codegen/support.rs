//! Refuses valid IR that would crash a target's back end instead of raising an error in it.

use inkwell::module::Module;
use inkwell::targets::TargetMachine;
use ir_core::model::FloatKind;
use ir_core::typing::Shape;

use super::contents::Contents;
use super::generate::module_error;
use crate::llvm::ir::Ty;
use crate::{Error, ErrorKind};

/// Each family of target intrinsics, and how the names of the targets that have it start.
const TARGET_INTRINSICS: &[(&str, &[&str])] = &[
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

/// How the names of the targets that have a type start, unless all do.
fn targets_with(ty: Ty<'_>) -> Option<&'static [&'static str]> {
    match ty.shape() {
        Shape::Vector { scalable: true, .. } => Some(&["aarch64", "arm64", "riscv"]),
        Shape::Float(FloatKind::PpcFp128) => Some(&["ppc"]),
        Shape::Float(FloatKind::X86Fp80) => Some(&["x86"]),
        Shape::Special if ty.to_string() == "x86_amx" => Some(&["x86"]),
        Shape::Special => Some(&["aarch64", "arm64", "riscv", "amdgcn", "spirv", "dxil"]),
        _ => None,
    }
}

/// Fails if the module uses an intrinsic or a type of another target.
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
        let target = machine.get_target();
        let target = target.get_name().to_string_lossy();
        let lacks = |targets: &[&str]| !targets.iter().any(|start| target.starts_with(start));
        let intrinsics = self.intrinsics.iter().filter(|name| {
            let family = name.split('.').next().unwrap_or_default();
            TARGET_INTRINSICS
                .iter()
                .any(|&(own, targets)| own == family && lacks(targets))
        });
        let types = self
            .types
            .iter()
            .filter(|&&ty| targets_with(ty).is_some_and(lacks));
        let intrinsics = intrinsics.map(|name| format!("the intrinsic `@llvm.{name}`"));
        let types = types.map(|ty| format!("the type `{ty}`"));
        match intrinsics.chain(types).min() {
            Some(foreign) => {
                let problem = format!("{foreign} does not exist on {target}");
                Err(module_error(ErrorKind::Unsupported, module, &problem))
            }
            None => Ok(()),
        }
    }
}
