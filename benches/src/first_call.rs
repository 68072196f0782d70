//! The time from nothing to the end of the first call, against inkwell's own engine.

use std::env;
use std::process::Command;
use std::time::Instant;

use ir_runtime::inkwell::attributes::AttributeLoc;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::passes::PassBuilderOptions;
use ir_runtime::inkwell::targets::{
    self, CodeModel, InitializationConfig, RelocMode, TargetMachine,
};
use ir_runtime::inkwell::{self, OptimizationLevel};
use ir_runtime::{Jit, JitBuilder, Opt};

use crate::cranelift;
use crate::modules::{Data, Kernel, Module, survey, survey_by_size};
use crate::race::{race, timed};
use crate::report::{Target, heading, line};

/// The argument that makes the benchmark time one first call, and print the seconds.
pub const CHILD: &str = "--first-call";
/// Small, so that the time is the compiler's.
const N: i64 = 16;

pub fn optimised() {
    heading("To the first call, against `default<O2>` and MCJIT");
    survey(Target::None, Target::Speed(2.0), |module| {
        race(
            || ours(module, Jit::builder()),
            || mcjit(module, OptimizationLevel::Default).compiling,
        )
    });
}

pub fn unoptimised() {
    let ours = |module: &Module| ours(module, Jit::builder().opt(Opt::None));
    heading("To the first call with `Opt::None`, against unoptimised MCJIT");
    survey(Target::None, Target::None, |module| {
        race(
            || ours(module),
            || mcjit(module, OptimizationLevel::None).compiling,
        )
    });
    heading("The same, counting the time to build and verify MCJIT's module");
    survey(Target::None, Target::Speed(1.3), |module| {
        race(
            || ours(module),
            || mcjit(module, OptimizationLevel::None).total(),
        )
    });
}

pub fn tiered() {
    let ours = |module: &Module| {
        let (jit, creating) = timed(|| Jit::builder().opt(Opt::Tiered).build().unwrap());
        let seconds = first_call(
            module,
            || (module.compile)(&jit).unwrap(),
            |code, data| code(data, N),
        );
        // The second tier must not run in the peer's turn.
        jit.wait();
        creating + seconds
    };
    heading("To the first call with `Opt::Tiered`, against `default<O2>` and MCJIT");
    survey_by_size(Target::None, [8.0, 15.0].map(Target::Speed), |module| {
        race(
            || ours(module),
            || mcjit(module, OptimizationLevel::Default).compiling,
        )
    });
}

pub fn cached() {
    let folder = tempfile::tempdir().unwrap();
    let cached = |module: &Module| ours(module, Jit::builder().cache_dir(folder.path()));
    heading("To the first call with a warm cache, against `default<O2>` and MCJIT");
    survey(Target::None, Target::Speed(30.0), |module| {
        cached(module);
        race(
            || cached(module),
            || mcjit(module, OptimizationLevel::Default).compiling,
        )
    });

    heading("To the first call of gcd, against cranelift-jit at `opt_level=speed`");
    let gcd = Module::named("gcd");
    let peer = || {
        first_call(gcd, cranelift::gcd, |code, data| {
            data.call(code.kernel(), N)
        })
    };
    line("warm cache", race(|| cached(gcd), peer), Target::None);
    line(
        "cold, `Opt::None`",
        race(|| ours(gcd, Jit::builder().opt(Opt::None)), peer),
        Target::None,
    );
    line(
        "cold",
        race(|| ours(gcd, Jit::builder()), peer),
        Target::None,
    );
}

pub fn in_fresh_process() {
    heading("The very first call in a process, against `default<O2>` and MCJIT");
    for name in ["gcd", "saxpy", "quicksort"] {
        let child = |side| {
            let output = Command::new(env::current_exe().unwrap())
                .args([CHILD, side, name])
                .output()
                .unwrap();
            String::from_utf8_lossy(&output.stdout)
                .parse()
                .expect("the child prints a time")
        };
        line(
            name,
            race(|| child("ours"), || child("peer")),
            Target::Speed(1.5),
        );
    }
}

pub fn as_child(side: &str, module: &str) {
    match side {
        "ours" => print!("{}", ours(Module::named(module), Jit::builder())),
        _ => print!(
            "{}",
            mcjit(Module::named(module), OptimizationLevel::Default).total()
        ),
    }
}

/// The seconds to `compile` and `call`. Checking the answer and freeing the code are not counted.
fn first_call<C>(
    module: &Module,
    compile: impl FnOnce() -> C,
    call: impl FnOnce(&C, &mut Data) -> u64,
) -> f64 {
    let mut seconds = 0.0;
    module.check(N, |data| {
        let start = Instant::now();
        let code = compile();
        let result = call(&code, data);
        seconds = start.elapsed().as_secs_f64();
        result
    });
    seconds
}

fn ours(module: &Module, jit: JitBuilder) -> f64 {
    first_call(
        module,
        || (module.compile)(&jit.build().unwrap()).unwrap(),
        |code, data| code(data, N),
    )
}

struct PeerTimes {
    /// Making the context, and building and verifying the module.
    building: f64,
    compiling: f64,
}

impl PeerTimes {
    fn total(self) -> f64 {
        self.building + self.compiling
    }
}

fn mcjit(module: &Module, level: OptimizationLevel) -> PeerTimes {
    let (context, creating) = timed(Context::create);
    let (built, building) = timed(|| (module.build)(&context).unwrap());
    let compile = || {
        if level != OptimizationLevel::None {
            optimise_for_host(&built);
        }
        built.create_jit_execution_engine(level).unwrap()
    };
    let compiling = first_call(module, compile, |engine, data| {
        // SAFETY: every module exports a kernel under its own name, and the engine outlives the call.
        data.call(
            unsafe { engine.get_function::<Kernel>(module.name).unwrap().as_raw() },
            N,
        )
    });
    PeerTimes {
        building: creating + building,
        compiling,
    }
}

fn optimise_for_host(module: &inkwell::module::Module<'_>) {
    targets::Target::initialize_native(&InitializationConfig::default()).unwrap();
    let (cpu, features) = (
        TargetMachine::get_host_cpu_name().to_string(),
        TargetMachine::get_host_cpu_features().to_string(),
    );
    let triple = TargetMachine::get_default_triple();
    let machine = targets::Target::from_triple(&triple)
        .unwrap()
        .create_target_machine(
            &triple,
            &cpu,
            &features,
            OptimizationLevel::Default,
            RelocMode::Default,
            CodeModel::JITDefault,
        )
        .unwrap();
    module.set_triple(&triple);
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    // MCJIT makes a machine of its own, and learns of the CPU only from attributes.
    for (key, value) in [
        ("target-cpu", &cpu),
        ("tune-cpu", &cpu),
        ("target-features", &features),
    ] {
        let attribute = module.get_context().create_string_attribute(key, value);
        module
            .get_functions()
            .for_each(|function| function.add_attribute(AttributeLoc::Function, attribute));
    }
    module
        .run_passes("default<O2>", &machine, PassBuilderOptions::create())
        .unwrap();
}
