//! `#[aot]` modules, from the package in `aot/`, against the JIT, Cranelift and plain Rust.

use std::cell::RefCell;
use std::ffi::{CString, c_void};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, mem};

use ir_runtime::Jit;

use crate::cranelift;
use crate::modules::{Data, Kernel, Module, survey};
use crate::race::{Pair, race, race_calls, timed};
use crate::report::{Target, heading, judged, line};

const BENCHES: &str = env!("CARGO_MANIFEST_DIR");
const N: i64 = 4096;
/// The modules that `aot/safe.rs` has in Rust.
#[rustfmt::skip]
const VECTORISED: [&str; 8] = [
    "blend", "extremes", "grey", "hamming", "matrix_product", "saxpy", "stencil", "total",
];

pub fn run() {
    let folder = build();
    processes(&folder.join("with-aot"), &folder.join("plain"));

    let library = Library::open(&folder.join("libir_bench_aot.so"));
    let data = RefCell::new(Data::new());
    let compare = |module: &Module, peer: &dyn Fn(&mut Data, i64) -> u64| {
        let ours = library.kernel(module.name);
        module.check(N, |data| data.call(ours, N));
        module.check(N, |data| peer(data, N));
        race_calls(
            module.name,
            || data.borrow_mut().call(ours, N),
            || peer(&mut data.borrow_mut(), N),
        )
    };

    heading("The speed of `#[aot]` code, against the JIT's");
    let jit = Jit::new().unwrap();
    survey(Target::None, Target::Speed(0.9), |module| {
        compare(module, &(module.compile)(&jit).unwrap())
    });

    heading("Vector kernels under `#[aot]`, against safe Rust for the default CPU");
    let pairs = VECTORISED.map(|name| {
        let safe = library.kernel(&format!("safe_{name}"));
        let pair = compare(Module::named(name), &|data, n| data.call(safe, n));
        line(&format!("  {name}"), pair, Target::None);
        pair
    });
    line(
        "geometric mean",
        Pair::geometric_mean(&pairs),
        Target::Speed(2.0),
    );
}

/// Builds the package, and gives the folder of its programs.
fn build() -> PathBuf {
    let (package, target) = (
        Path::new(BENCHES).join("aot"),
        Path::new(BENCHES).join("target/aot"),
    );
    fs::copy(
        Path::new(BENCHES).join("Cargo.lock"),
        package.join("Cargo.lock"),
    )
    .unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--quiet", "--release", "--target-dir"])
        .arg(&target);
    // The empty flags override the benchmark's own `target-cpu`.
    cargo.current_dir(package).env("RUSTFLAGS", "");
    cargo.env("BENCH_MODULES", concat!(env!("OUT_DIR"), "/modules.rs"));
    assert!(cargo.status().unwrap().success());
    target.join("release")
}

fn processes(ours: &Path, plain: &Path) {
    heading("The first call under `#[aot]`, against cranelift-jit compiling gcd");
    for (name, result) in [("gcd", "6 "), ("hamming", "32 ")] {
        let first_call = || {
            let output = Command::new(ours).arg(name).output().unwrap().stdout;
            let output = String::from_utf8(output).unwrap();
            let seconds = output.trim().strip_prefix(result);
            seconds.expect("the result is right").parse().unwrap()
        };
        let pair = race(first_call, || timed(cranelift::gcd).1);
        line(
            &format!("{name}, in a new process"),
            pair,
            Target::Speed(20.0),
        );
    }

    heading("A process that makes one `#[aot]` call, against plain Rust");
    let seconds = |program: &Path| {
        let (status, seconds) = timed(|| Command::new(program).stdout(Stdio::null()).status());
        assert!(status.unwrap().success());
        seconds
    };
    line(
        "time",
        race(|| seconds(ours), || seconds(plain)),
        Target::Cost(1.2),
    );

    let Pair { ours: used, peer } = race(|| peak_kibibytes(ours), || peak_kibibytes(plain));
    let outcome = judged(&format!("{:6.2}x", used / peer), used <= 1.2 * peer, "1.2x");
    println!("  {:42}{used:>7} KiB{peer:>7} KiB  {outcome}", "memory");

    let [size, peer] = [ours, plain].map(|it| fs::metadata(it).unwrap().len() as i64 / 1024);
    let outcome = judged(
        &format!("{:+6} KiB", size - peer),
        size - peer <= 200,
        "200 KiB",
    );
    println!("  {:42}{size:>7} KiB{peer:>7} KiB  {outcome}", "file");
}

/// What the program says of itself. The figure that `wait4` gives would include this process's own.
fn peak_kibibytes(program: &Path) -> f64 {
    let status = Command::new(program)
        .arg("--status")
        .output()
        .unwrap()
        .stdout;
    let status = String::from_utf8(status).unwrap();
    let mut words = status
        .split_whitespace()
        .skip_while(|&word| word != "VmHWM:");
    words
        .nth(1)
        .expect("Linux reports the peak")
        .parse()
        .unwrap()
}

/// A shared library, which stays loaded.
struct Library(*mut c_void);

impl Library {
    fn open(path: &Path) -> Self {
        let path = CString::new(path.to_str().unwrap()).unwrap();
        // SAFETY: the library is our own, and has no initialisers but Rust's.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW) };
        assert!(!handle.is_null(), "cannot load {path:?}");
        Self(handle)
    }

    fn kernel(&self, name: &str) -> Kernel {
        let name = CString::new(name).unwrap();
        // SAFETY: all that the library exports is a kernel.
        let kernel: Option<Kernel> = unsafe { mem::transmute(libc::dlsym(self.0, name.as_ptr())) };
        kernel.expect("the library has the kernel")
    }
}
