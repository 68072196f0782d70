//! Sets up the machine that an output is for, and moves modules to it.

use std::iter;
use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::targets::{
    CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};
use inkwell::values::FunctionValue;
use ir_model::hash::Set;

use crate::boundary::rust::is_host_only;
use crate::codegen;
use crate::error::{Error, ErrorKind};
use crate::llvm::ir::Unit;
use crate::llvm::target::warnings_of;
use crate::sort;

/// The object formats that a triple can end in, and how the names of the targets that write each
/// one start. Every target that has no format of its own writes ELF.
const OBJECT_FORMATS: &[(&str, &[&str])] = &[
    ("xcoff", &["ppc"]),
    ("coff", &["x86", "aarch64", "arm", "thumb", "mips"]),
    ("goff", &["systemz"]),
    ("macho", &["x86", "aarch64", "arm", "thumb"]),
    ("spirv", &["spirv"]),
    ("wasm", &["wasm"]),
];
const APPLE_SYSTEMS: &[&str] = &[
    "darwin",
    "macos",
    "ios",
    "tvos",
    "watchos",
    "xros",
    "visionos",
    "driverkit",
    "bridgeos",
];

/// The settings of an output that choose its target machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct TargetOptions {
    pub(super) triple: Option<String>,
    pub(super) cpu: Option<String>,
    pub(super) features: Option<String>,
}

impl TargetOptions {
    /// LLVM treats some triples and features as fatal errors, here already.
    pub(super) fn machine(&self, level: OptimizationLevel) -> Result<TargetMachine, Error> {
        static INITIALISE: Once = Once::new();
        INITIALISE.call_once(|| Target::initialize_all(&InitializationConfig::default()));

        let triple = match &self.triple {
            Some(triple) if triple.contains('\0') => return Err(unknown_triple(triple)),
            Some(triple) => TargetMachine::normalize_triple(&TargetTriple::create(triple)),
            None => TargetMachine::get_default_triple(),
        };
        let unknown = || unknown_triple(self.triple.as_deref().unwrap_or_default());
        let target = Target::from_triple(&triple).map_err(|_| unknown())?;
        check_object_format(&text(&triple), &target)?;
        let (cpu, features) = self.cpu_and_features(&target)?;
        target
            .create_target_machine(
                &triple,
                &cpu,
                &features,
                level,
                RelocMode::PIC,
                CodeModel::Default,
            )
            .ok_or_else(unknown)
    }

    /// Fails if LLVM does not know the triple, the CPU or a feature. It can be a fatal error too.
    pub(super) fn check_names(&self) -> Result<(), Error> {
        let create = |options: &Self| options.machine(OptimizationLevel::None).map(drop);
        // The host's own names come from LLVM.
        let named = Self {
            cpu: self.cpu.clone().filter(|cpu| cpu != "native"),
            ..self.clone()
        };
        if named.cpu.is_some() || named.features.is_some() {
            let probe = named.clone();
            // LLVM only warns, with lines such as `'x' is not a recognized processor for this target`.
            let warnings = warnings_of(move || create(&probe))?;
            if let Some(warning) = warnings
                .lines()
                .find(|line| line.contains("not a recognized"))
            {
                let problem = warning.split(" (ignoring").next().unwrap_or(warning);
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    problem.replace('\'', "`"),
                ));
            }
        }
        create(self)
    }

    fn cpu_and_features(&self, target: &Target) -> Result<(String, String), Error> {
        let unsupported = |message| Err(Error::new(ErrorKind::Unsupported, message));
        let features = self
            .features
            .as_deref()
            .unwrap_or_default()
            .replace(' ', "");
        // LLVM would take a feature without a sign as one to turn off.
        if let Some(bare) = features
            .split(',')
            .find(|it| !it.is_empty() && !it.starts_with(['+', '-']))
        {
            return unsupported(format!(
                "the feature `{bare}` needs a sign: `+{bare}` or `-{bare}`"
            ));
        }
        let is_host =
            || Target::from_triple(&TargetMachine::get_default_triple()).as_ref() == Ok(target);
        match self.cpu.as_deref().unwrap_or_default() {
            "native" if is_host() => Ok((
                TargetMachine::get_host_cpu_name().to_string(),
                join_features(
                    &TargetMachine::get_host_cpu_features().to_string(),
                    &features,
                ),
            )),
            "native" => unsupported(
                "the CPU `native` is the host's, but the target is another architecture".into(),
            ),
            "help" => unsupported("`help` is not a CPU; `llc -mcpu=help` lists them".into()),
            cpu if cpu.contains('\0') => unsupported("the name of a CPU cannot hold a NUL".into()),
            cpu => Ok((cpu.to_owned(), features)),
        }
    }
}

/// LLVM crashes on most pairs of an architecture and an object format that it cannot write.
fn check_object_format(triple: &str, target: &Target) -> Result<(), Error> {
    let name = target.get_name().to_string_lossy();
    let system = triple.split('-').nth(2).unwrap_or_default();
    let on = |systems: &[&str]| systems.iter().any(|start| system.starts_with(start));
    let is = |targets: &[&str]| targets.iter().any(|start| name.starts_with(start));
    let fits = match OBJECT_FORMATS
        .iter()
        .find(|(format, _)| triple.ends_with(format))
    {
        Some(("xcoff", targets)) => is(targets) && on(&["aix"]),
        Some((_, targets)) => is(targets),
        None if triple.ends_with("elf") => !is(&["wasm"]),
        None => !(is(&["ppc"]) && on(APPLE_SYSTEMS)),
    };
    fits.then_some(()).ok_or_else(|| {
        let message = format!("LLVM's {name} target cannot write the object format of `{triple}`");
        Error::new(ErrorKind::Unsupported, message)
    })
}

fn join_features(first: &str, second: &str) -> String {
    format!("{first},{second}").trim_matches(',').to_owned()
}

fn unknown_triple(triple: &str) -> Error {
    let mut known: Vec<String> = iter::successors(Target::get_first(), Target::get_next)
        .map(|target| target.get_name().to_string_lossy().replace('-', "_"))
        .filter(|name| Target::from_triple(&TargetTriple::create(name)).is_ok())
        .collect();
    sort::by(&mut known, Ord::cmp);
    let message = format!(
        "unknown target `{}`: expected a triple such as `aarch64-unknown-linux-gnu`, starting with \
         an architecture that this LLVM has: {}",
        triple.escape_debug(),
        known.join(", ")
    );
    Error::new(ErrorKind::Unsupported, message)
}

pub(super) fn text(triple: &TargetTriple) -> String {
    triple.as_str().to_string_lossy().into_owned()
}

/// The machine, as messages name it.
pub(super) fn describe(machine: &TargetMachine) -> String {
    let triple = text(&machine.get_triple());
    match machine.get_cpu().to_string().as_str() {
        "" => format!("`{triple}`"),
        cpu => format!("`{triple}` with the CPU `{cpu}`"),
    }
}

/// Gives `module` the triple, layout, CPU and features of `machine`.
pub(super) fn retarget(module: &Module<'_>, machine: &TargetMachine) -> Result<(), Error> {
    let foreign = codegen::triple_of(module).is_some()
        && Target::from_triple(&module.get_triple()).ok() != Some(machine.get_target());
    if foreign {
        codegen::forget_cpu(module);
    }
    if linker_dialect(&module.get_triple()) != linker_dialect(&machine.get_triple())
        && codegen::triple_of(module).is_some()
    {
        codegen::forget_linker_options(module);
    }
    for function in module
        .get_functions()
        .filter(|it| it.get_first_basic_block().is_some())
    {
        set_cpu(function, module, machine);
    }
    check_own_cpus(module, machine)?;
    module.set_triple(&machine.get_triple());
    codegen::adopt_target(module, machine)
}

/// Fails if a module that describes the host is for another target: that of `machine`, or else its own.
pub(super) fn check_host_only(
    module: &Module<'_>,
    machine: Option<&TargetMachine>,
) -> Result<(), Error> {
    let triple = machine.map_or_else(|| module.get_triple(), TargetMachine::get_triple);
    // The vendor and the system's version make no difference to a layout.
    let platform = |triple: &TargetTriple| {
        let triple = text(&TargetMachine::normalize_triple(triple));
        let parts: Vec<_> = triple.split('-').collect();
        let unversioned = |part: &str| {
            part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
                .to_owned()
        };
        (
            parts[0].to_owned(),
            parts.get(2).map(|it| unversioned(it)),
            triple.ends_with("32"),
        )
    };
    if !is_host_only(Unit::of(module))
        || text(&triple).is_empty()
        || platform(&triple) == platform(&TargetMachine::get_default_triple())
    {
        return Ok(());
    }
    let problem = format!(
        "it uses Rust's types, functions or addresses, which describe this machine, so it cannot be written for `{}`",
        text(&triple)
    );
    Err(codegen::module_error(
        ErrorKind::Unsupported,
        module,
        &problem,
    ))
}

/// Apple's systems, Windows and the rest each have their own syntax for linker options.
fn linker_dialect(triple: &TargetTriple) -> [bool; 2] {
    ["-apple", "-windows"].map(|system| text(triple).contains(system))
}

/// Fails if a function names a CPU that LLVM does not know.
fn check_own_cpus(module: &Module<'_>, machine: &TargetMachine) -> Result<(), Error> {
    let cpus: Set<_> = (module.get_functions())
        .filter(|function| function.get_first_basic_block().is_some())
        .filter_map(|function| function.get_string_attribute(AttributeLoc::Function, "target-cpu"))
        .map(|cpu| cpu.get_string_value().to_string_lossy().into_owned())
        .filter(|cpu| *cpu != machine.get_cpu().to_string())
        .collect();
    cpus.into_iter().try_for_each(|cpu| {
        let options = TargetOptions {
            triple: Some(text(&machine.get_triple())),
            cpu: Some(cpu),
            features: None,
        };
        (options.check_names())
            .map_err(|error| codegen::module_error(error.kind(), module, &error.to_string()))
    })
}

/// A function's attributes override the machine, and they are all that `.ll` and `.bc` files keep.
fn set_cpu(function: FunctionValue<'_>, module: &Module<'_>, machine: &TargetMachine) {
    let set = |key, value: &str| {
        let attribute = module.get_context().create_string_attribute(key, value);
        function.add_attribute(AttributeLoc::Function, attribute);
    };
    let cpu = machine.get_cpu().to_string();
    if !cpu.is_empty() {
        function.remove_string_attribute(AttributeLoc::Function, "tune-cpu");
        set("target-cpu", &cpu);
    }
    let features = machine.get_feature_string().to_string_lossy();
    if !features.is_empty() {
        let own = function.get_string_attribute(AttributeLoc::Function, "target-features");
        let own = own.map(|own| own.get_string_value().to_string_lossy().into_owned());
        set(
            "target-features",
            &join_features(&own.unwrap_or_default(), &features),
        );
    }
}
