//! What all `Jit`s in a process share: facts about the CPU, and idle target machines.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Mutex, OnceLock};

use inkwell::OptimizationLevel;
use inkwell::module::Module;
use inkwell::support::get_llvm_version;
use inkwell::targets::{
    CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};

use super::lower::replace_unrunnable;
use crate::codegen::{Opt, adopt_target, forget_cpu};
use crate::llvm::orc::{Machine, lock};
use crate::{Error, ErrorKind};

pub(super) struct Host {
    pub(super) triple: String,
    pub(super) layout: String,
    /// The versions and the CPU that machine code is tied to.
    pub(super) identity: String,
    cpu: String,
    features: String,
    absent_features: HashSet<String>,
    /// A machine builds its tables on first use, which takes longer than compiling a small module.
    idle: Mutex<Vec<(OptimizationLevel, Machine)>>,
}

impl Host {
    pub(super) fn get() -> Result<&'static Self, Error> {
        static HOST: OnceLock<Result<Host, Error>> = OnceLock::new();
        HOST.get_or_init(Self::detect)
            .as_ref()
            .map_err(Error::clone)
    }

    fn detect() -> Result<Self, Error> {
        Target::initialize_native(&InitializationConfig::default()).map_err(|why| no_jit(&why))?;
        let triple = TargetMachine::get_default_triple()
            .as_str()
            .to_string_lossy()
            .into_owned();
        let cpu = TargetMachine::get_host_cpu_name().to_string();
        let features = TargetMachine::get_host_cpu_features().to_string();
        let version = concat!(env!("CARGO_PKG_VERSION"), "+", env!("IR_SOURCE_DIGEST"));
        let llvm = get_llvm_version();
        let absent = features
            .split(',')
            .filter_map(|feature| feature.strip_prefix('-'));
        let mut host = Self {
            identity: format!("{version} {llvm:?} {triple} {cpu} {features}"),
            absent_features: absent.map(str::to_owned).collect(),
            layout: String::new(),
            idle: Mutex::default(),
            triple,
            cpu,
            features,
        };
        host.layout = host.with_machine(Opt::Default, |machine| {
            let layout = machine.get_target_data().get_data_layout();
            Ok(layout.as_str().to_string_lossy().into_owned())
        })?;
        Ok(host)
    }

    /// Lends `work` a machine that no other thread is using.
    pub(super) fn with_machine<T>(
        &self,
        opt: Opt,
        work: impl FnOnce(&TargetMachine) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let level = opt.level();
        let kept = {
            let mut idle = lock(&self.idle);
            let position = idle.iter().rposition(|(own, _)| *own == level);
            position.map(|position| idle.remove(position).1)
        };
        let machine = kept.map_or_else(|| self.new_machine(level), Ok)?;
        let result = work(&machine);
        lock(&self.idle).push((level, machine));
        result
    }

    /// A machine that is not shared with other modules.
    pub(super) fn new_machine(&self, level: OptimizationLevel) -> Result<Machine, Error> {
        let triple = TargetTriple::create(&self.triple);
        let target = Target::from_triple(&triple).map_err(|why| no_jit(&why.to_string()))?;
        // Code lands anywhere in memory, so it must be position-independent.
        let (relocation, model) = (RelocMode::PIC, CodeModel::Small);
        target
            .create_target_machine(&triple, &self.cpu, &self.features, level, relocation, model)
            .map(Machine)
            .ok_or_else(|| no_jit("it has no target machine"))
    }

    /// Aims a module at this CPU. A function that was written for one that can do more will panic.
    pub(super) fn adopt(&self, module: &Module<'_>, opt: Opt) -> Result<(), Error> {
        self.with_machine(opt, |machine| adopt_target(module, machine))?;
        replace_unrunnable(module, self)?;
        forget_cpu(module);
        Ok(())
    }

    pub(super) fn cpu(&self) -> &str {
        &self.cpu
    }

    pub(super) fn lacks(&self, feature: &str) -> bool {
        self.absent_features.contains(feature)
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.triple, self.cpu)
    }
}

fn no_jit(why: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("the JIT cannot start: {why}"),
    )
}
