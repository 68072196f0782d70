//! The target, and the CPUs that a module is compiled for.

use std::cmp::Reverse;
use std::process::Command;

use inkwell::targets::{self, InitializationConfig, TargetMachine, TargetTriple};
use ir_model::feature::{self, Feature, Registers};

use crate::codegen::Backend;
use crate::{Error, ErrorKind};

/// What differs between the architectures.
pub(super) struct Architecture {
    /// The first part of its triples.
    pub(super) name: &'static str,
    pub(super) features: &'static [Feature],
    /// The CPU that has none of them.
    baseline: &'static str,
    default_cpus: &'static [&'static str],
    /// The instruction for a tail call.
    pub(super) jump: &'static str,
}

const ARCHITECTURES: &[Architecture] = &[
    Architecture {
        name: "x86_64",
        features: feature::X86,
        baseline: "x86-64",
        default_cpus: &["x86-64-v3", "x86-64-v4"],
        jump: "jmp",
    },
    Architecture {
        name: "aarch64",
        features: feature::AARCH64,
        baseline: "generic",
        default_cpus: &[],
        jump: "b",
    },
];

/// What the user's crate is built for.
pub(super) struct Target {
    rustc: String,
    /// As LLVM spells it.
    pub(super) triple: String,
    pub(super) architecture: &'static Architecture,
    /// The CPU that Rust's own code is compiled for.
    pub(super) own: Cpu,
}

/// A CPU, reduced to the features that a program can detect, so that its code uses no others.
#[derive(Clone)]
pub(super) struct Cpu {
    /// The CPU to tune for.
    pub(super) name: String,
    pub(super) features: Vec<&'static Feature>,
}

impl Target {
    pub(super) fn new(rustc: &str, triple: &str, features: &str) -> Result<Self, Error> {
        let has_narrow_pointers = triple.ends_with("x32") || triple.ends_with("ilp32");
        let architecture = (ARCHITECTURES.iter())
            .find(|it| triple.split('-').next() == Some(it.name) && !has_narrow_pointers)
            .ok_or_else(|| {
                unsupported(format!(
                    "`#[aot]` compiles for 64-bit x86-64 and AArch64, but the target is `{triple}`"
                ))
            })?;
        targets::Target::initialize_all(&InitializationConfig::default());
        // Without a version, LLVM assumes a macOS that has no thread-locals.
        let triple = TargetTriple::create(&triple.replace("-darwin", "-macosx11"));
        let triple = TargetMachine::normalize_triple(&triple);
        Ok(Self {
            rustc: rustc.to_owned(),
            triple: triple.as_str().to_string_lossy().into_owned(),
            architecture,
            own: architecture.cpu("generic", features.split(',').collect()),
        })
    }

    pub(super) fn is_apple(&self) -> bool {
        self.triple.contains("-apple-")
    }

    /// The CPUs to compile for, best first, and last the target's own.
    pub(super) fn cpus(
        &self,
        listed: Option<&[String]>,
        needed: &[&Feature],
    ) -> Result<Vec<Cpu>, Error> {
        let names = match listed {
            Some(names) => names.iter().map(String::as_str).collect(),
            None => self.architecture.default_cpus.to_vec(),
        };
        let mut cpus = vec![self.own.clone()];
        for name in names {
            if let Some(cpu) = self.look_up(name)? {
                cpus.push(self.own.with(cpu.name, &cpu.features));
            }
        }
        // Any machine that has the registers which a function needs must get a variant that has them.
        for registers in needed.iter().filter_map(|feature| feature.registers) {
            let all = self.architecture.features.iter();
            let features: Vec<_> = all.filter(|it| registers.contains(&it.name)).collect();
            cpus.push(self.own.with(self.own.name.clone(), &features));
        }
        let mut distinct: Vec<Cpu> = Vec::new();
        for cpu in cpus {
            if !distinct
                .iter()
                .any(|it| it.includes(&cpu) && cpu.includes(it))
            {
                distinct.push(cpu);
            }
        }
        let all = self.architecture.features.iter();
        let registers: Vec<_> = all.filter_map(|feature| feature.registers).collect();
        distinct.sort_by_key(|cpu| {
            let usable = registers.iter().filter(|it| cpu.has_registers(it));
            Reverse((usable.count(), cpu.features.len()))
        });
        Ok(distinct)
    }

    /// None for a CPU of another architecture, so that one list serves every target.
    fn look_up(&self, name: &str) -> Result<Option<Cpu>, Error> {
        if name == "native" {
            let problem = "`native` cannot be used, as the program picks its CPU when it runs";
            return Err(unsupported(problem.into()));
        }
        if let Some(cpu) = self.ask_rustc(self.architecture, name)? {
            return Ok(Some(cpu));
        }
        for other in (ARCHITECTURES.iter()).filter(|it| it.name != self.architecture.name) {
            if self.ask_rustc(other, name)?.is_some() {
                return Ok(None);
            }
        }
        Err(unsupported(format!(
            "`{}` is not a CPU of x86-64 or AArch64; `rustc --print target-cpus` lists them",
            name.escape_debug()
        )))
    }

    /// The architecture's CPU of this name, if it has one. LLVM's C API does not list a CPU's features.
    fn ask_rustc(&self, architecture: &Architecture, name: &str) -> Result<Option<Cpu>, Error> {
        if matches!(name, "" | "help") || name.contains('\0') {
            return Ok(None);
        }
        let output = Command::new(&self.rustc)
            .args(["--print=cfg", &format!("-Ctarget-cpu={name}")])
            .arg(format!("--target={}-unknown-linux-gnu", architecture.name))
            .output()
            .map_err(|error| unsupported(format!("cannot run `{}`: {error}", self.rustc)))?;
        // For an unknown name, it only passes on LLVM's warning.
        let warnings = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() || warnings.contains("not a recognized processor") {
            return Ok(None);
        }
        let settings = String::from_utf8_lossy(&output.stdout);
        let features = (settings.lines())
            .filter_map(|line| line.strip_prefix("target_feature=\"")?.strip_suffix('"'));
        Ok(Some(architecture.cpu(name, features.collect())))
    }

    /// A backend for `cpu`, which counts as absent each `needed` feature that no guard can provide.
    pub(super) fn backend(&self, cpu: &Cpu, needed: &[&Feature]) -> Result<Backend, Error> {
        let absent = needed.iter().filter(|feature| !cpu.may_have(feature));
        let features: Vec<_> = (absent.map(|feature| format!("-{}", feature.name)))
            .chain(cpu.switches())
            .collect();
        Backend::new(
            &self.triple,
            self.architecture.baseline,
            &features.join(","),
        )
    }
}

impl Architecture {
    /// `features` are Rust's names.
    fn cpu(&self, name: &str, features: Vec<&str>) -> Cpu {
        let is_on = |feature: &&Feature| feature.rust.is_some_and(|it| features.contains(&it));
        Cpu {
            name: name.to_owned(),
            features: self.features.iter().filter(is_on).collect(),
        }
    }
}

impl Cpu {
    pub(super) fn has(&self, feature: &Feature) -> bool {
        self.features.contains(&feature)
    }

    pub(super) fn includes(&self, other: &Self) -> bool {
        other.features.iter().all(|feature| self.has(feature))
    }

    /// Whether a function that has the feature can be guarded, and called from this CPU's code.
    pub(super) fn may_have(&self, feature: &Feature) -> bool {
        let has_registers = feature.registers.is_none_or(|it| self.has_registers(it));
        self.has(feature) || feature.rust.is_some() && has_registers
    }

    fn has_registers(&self, registers: Registers) -> bool {
        (registers.iter()).all(|&name| self.features.iter().any(|it| it.name == name))
    }

    pub(super) fn with(&self, name: String, more: &[&'static Feature]) -> Self {
        let new = more.iter().filter(|feature| !self.has(feature));
        let features = self.features.iter().chain(new).copied().collect();
        Self { name, features }
    }

    /// Its features as LLVM takes them, such as `+avx`.
    pub(super) fn switches(&self) -> Vec<String> {
        let switch = |feature: &&Feature| format!("+{}", feature.name);
        self.features.iter().map(switch).collect()
    }
}

fn unsupported(message: String) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}
