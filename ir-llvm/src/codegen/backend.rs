//! A CPU to compile for, and a pool of target machines for it.

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex};

use inkwell::OptimizationLevel;
use inkwell::targets::{
    CodeModel, InitializationConfig, RelocMode, Target, TargetData, TargetMachine, TargetTriple,
};
use ir_model::hash::Set;

use super::Opt;
use crate::emit::Setting;
use crate::llvm::orc::{Machine, lock};
use crate::{Error, ErrorKind};

pub(crate) struct Backend {
    pub(crate) triple: String,
    pub(crate) cpu: String,
    pub(crate) features: String,
    /// The features that are turned off.
    pub(super) absent: Set<String>,
    layout: String,
    code_model: CodeModel,
    /// A machine builds its tables on first use, which takes longer than compiling a small module.
    idle: Mutex<Vec<(OptimizationLevel, Machine)>>,
}

impl Backend {
    /// For the CPU that this process runs on.
    pub(crate) fn native() -> Result<Arc<Self>, Error> {
        static NATIVE: LazyLock<Result<Arc<Backend>, Error>> = LazyLock::new(|| {
            Target::initialize_native(&InitializationConfig::default()).map_err(unsupported)?;
            let triple = TargetMachine::get_default_triple();
            let cpu = TargetMachine::get_host_cpu_name().to_string();
            let features = TargetMachine::get_host_cpu_features().to_string();
            Backend::new(&triple.as_str().to_string_lossy(), &cpu, &features).map(Arc::new)
        });
        NATIVE.clone()
    }

    /// The triple's target must have been initialised.
    pub(crate) fn new(triple: &str, cpu: &str, features: &str) -> Result<Self, Error> {
        let absent = features.split(',').filter_map(|it| it.strip_prefix('-'));
        let mut backend = Self {
            triple: triple.to_owned(),
            cpu: cpu.to_owned(),
            features: features.to_owned(),
            absent: absent.map(str::to_owned).collect(),
            layout: String::new(),
            code_model: CodeModel::Small,
            idle: Mutex::default(),
        };
        backend.layout = backend.with_machine(Opt::Default, |machine| {
            let layout = machine.get_target_data().get_data_layout();
            Ok(layout.as_str().to_string_lossy().into_owned())
        })?;
        Ok(backend)
    }

    /// The same backend with another code model.
    #[cfg(feature = "aot")]
    pub(crate) fn with_code_model(self, code_model: CodeModel) -> Self {
        let idle = Mutex::default();
        Self {
            code_model,
            idle,
            ..self
        }
    }

    pub(crate) fn layout(&self) -> TargetData {
        TargetData::create(&self.layout)
    }

    /// How to build a recipe for this target, with or without line tables.
    pub(crate) fn setting(&self, lines: bool) -> Setting<'_> {
        let target = Some((&*self.triple, &*self.layout));
        Setting { target, lines }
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
        let result = work(&machine.0);
        lock(&self.idle).push((level, machine));
        result
    }

    /// A machine that is not shared with other modules.
    pub(super) fn new_machine(&self, level: OptimizationLevel) -> Result<Machine, Error> {
        let triple = TargetTriple::create(&self.triple);
        let target = Target::from_triple(&triple).map_err(unsupported)?;
        // Code lands anywhere in memory, so it must be position-independent.
        let (relocation, model) = (RelocMode::PIC, self.code_model);
        target
            .create_target_machine(&triple, &self.cpu, &self.features, level, relocation, model)
            .map(Machine)
            .ok_or_else(|| unsupported("it has no target machine"))
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.triple, self.cpu)
    }
}

fn unsupported(why: impl fmt::Display) -> Error {
    let message = format!("LLVM cannot generate code for the target: {why}");
    Error::new(ErrorKind::Unsupported, message)
}
