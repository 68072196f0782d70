//! What `ir!` costs a user's `cargo build`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, mem};

use tempfile::TempDir;

use crate::race::{Pair, race, timed};
use crate::report::{Target, duration, heading, judged, line};

const BENCHES: &str = env!("CARGO_MANIFEST_DIR");
const IR_RUNTIME: &str = concat!(
    "ir-runtime = { path = '",
    env!("CARGO_MANIFEST_DIR"),
    "/../ir-runtime' }"
);
/// Its quickest build: one target, and LLVM as a shared library.
const INKWELL: &str = r#"inkwell = { version = "0.11", default-features = false, features = ["llvm22-1-prefer-dynamic", "no-libffi-linking"] }"#;

/// Opcodes, each with inkwell's method.
const OPERATIONS: [(&str, &str); 4] = [
    ("add", "int_add"),
    ("xor", "xor"),
    ("mul", "int_mul"),
    ("sub", "int_sub"),
];

/// Prints the module that the library builds.
const PRINTER: &str = r#"fn main() {
    print!("{}", user::build(&ir_runtime::inkwell::context::Context::create()).unwrap().to_string());
}"#;
const BUILD: &str = "use ir_runtime::inkwell::{context::Context, module::Module};
pub fn build(context: &Context) -> Result<Module<'_>, Box<dyn std::error::Error>>";

pub fn against_inkwell() {
    heading("rustc on one function, against the same inkwell calls by hand");
    // The first size expands to calls, and the second to data.
    for (size, target) in [(900, Target::None), (2000, Target::Speed(5.0))] {
        for profile in ["dev", "release"] {
            let ours = Package::library(&with_macro(&chain(size)), profile);
            let peer = Package::library(&chain_by_hand(size), profile);
            assert!(ours.output() == peer.output(), "the modules differ");
            line(
                &format!("{size} instructions, {profile}"),
                race(|| ours.rebuild().seconds, || peer.rebuild().seconds),
                target,
            );
        }
    }
}

pub fn against_llvm_as() {
    heading("rustc on 1,000 functions from `clang -O0`, against `llvm-as`");
    let package = Package::library(&with_macro(r#"include "program.ll""#), "dev");
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&package.folder);
        assert!(command.status().unwrap().success(), "{program} fails");
    };
    let source: String = (0..1000).map(c_function).collect();
    fs::write(package.folder.path().join("program.c"), source).unwrap();
    run("clang-22", &["-S", "-emit-llvm", "program.c"]);

    let text = fs::read_to_string(package.folder.path().join("program.ll")).unwrap();
    let instructions = |text: &str| text.matches("\n  ").count();
    let count = instructions(&text);
    assert_eq!(instructions(&package.output()), count);

    let mut mebibytes = 0.0_f64;
    let pair = race(
        || {
            let usage = package.rebuild();
            mebibytes = mebibytes.max(usage.mebibytes);
            usage.seconds
        },
        || timed(|| run("llvm-as-22", &["program.ll"])).1,
    );
    line(&format!("{count} instructions"), pair, Target::Cost(40.0));
    let peak = judged(&format!("{mebibytes:.0} MiB"), mebibytes <= 1024.0, "1 GiB");
    println!("  peak memory: {peak}");
}

/// About 100 instructions without optimisation. Each function calls an earlier one.
fn c_function(index: usize) -> String {
    let (callee, factor) = (index / 2, index % 61 + 3);
    format!(
        "struct row{index} {{ long key; int count; double weight; }};
        long f{index}(void *data, long len, long seed) {{
            struct row{index} *rows = data;
            long total = seed;
            for (long i = 0; i < len; i++) {{
                if (rows[i].key % {factor} == 0)
                    total += rows[i].count * {factor} + (total >> 3);
                else
                    rows[i].weight = rows[i].weight * 0.5 + (double)(total ^ {index});
                rows[i].count += total & 255;
                rows[i].key ^= (total - len) * seed + 1;
            }}
            return len > 1 ? f{callee}(data, len / 2, total) - seed : total;
        }}\n"
    )
}

pub fn scaling() {
    println!("\nrustc on large modules, in a debug build");
    let [small, large] = [2000, 20_000].map(|size| {
        let package = Package::library(&with_macro(&chain(size)), "dev");
        assert_eq!(package.output().matches("\n  %v").count(), size);
        let usage = package.rebuild();
        println!(
            "  {size} instructions: {}, {:.0} MiB",
            duration(usage.seconds),
            usage.mebibytes
        );
        usage
    });
    for (what, growth) in [
        ("time", large.seconds / small.seconds),
        ("memory", large.mebibytes / small.mebibytes),
    ] {
        println!(
            "  ten times the IR: {}",
            judged(&format!("{growth:.1}x the {what}"), growth <= 12.0, "12x")
        );
    }
    let bytes: String = (0..1 << 20)
        .map(|index| format!("\\{:02X}", index % 31))
        .collect();
    let words: Vec<_> = (0..1 << 18).map(|index| format!("i32 {index}")).collect();
    for (what, value) in [
        ("a string", format!("[1048576 x i8] c\"{bytes}\"")),
        (
            "a list of `i32`",
            format!("[262144 x i32] [{}]", words.join(", ")),
        ),
    ] {
        let package = Package::library(
            &with_macro(&format!("r#\"@data = constant {value}\"#")),
            "dev",
        );
        assert!(package.output().contains(&value), "the array differs");
        println!(
            "  a 1 MiB array as {what}: {}",
            duration(package.rebuild().seconds)
        );
    }
}

pub fn clean() {
    heading("A clean build of the README's example, against a crate with inkwell alone");
    let readme = fs::read_to_string(Path::new(BENCHES).join("../README.md")).unwrap();
    let example = readme
        .split("```")
        .find_map(|block| block.strip_prefix("rust\n"));
    for (profile, most) in [("dev", 2.0), ("release", 3.0)] {
        let package = |dependency, main| Package {
            profile,
            ..Package::new(dependency, main)
        };
        let ours = package(IR_RUNTIME, example.expect("the README has an example"));
        let peer = package(
            INKWELL,
            r#"fn main() { print!("{}", inkwell::context::Context::create().i8_type()) }"#,
        );
        let pair = Pair {
            ours: ours.build(&[]).seconds,
            peer: peer.build(&[]).seconds,
        };
        // The example checks its own answer.
        ours.output();
        assert!(peer.output().contains("i8"));
        line(profile, pair, Target::Cost(most));
    }
}

fn with_macro(items: &str) -> String {
    format!(
        "ir_runtime::ir! {{ mod chain {{ {items} }} }}\n{BUILD} {{ Ok(chain::module().build(context)?) }}"
    )
}

/// Each instruction with the numbers of its result and its operands. Values 0 and 1 are parameters.
fn steps(size: usize) -> impl Iterator<Item = (&'static (&'static str, &'static str), [usize; 3])> {
    OPERATIONS
        .iter()
        .cycle()
        .zip((2..size + 2).map(|value| [value, value - 1, value - 2]))
}

fn chain(size: usize) -> String {
    let mut text = "define i64 @chain(i64 %v0, i64 %v1) {\nentry:\n".to_owned();
    for ((opcode, _), [value, left, right]) in steps(size) {
        writeln!(text, "%v{value} = {opcode} i64 %v{left}, %v{right}").unwrap();
    }
    format!("{text}ret i64 %v{}\n}}", size + 1)
}

fn chain_by_hand(size: usize) -> String {
    let mut text = format!(
        r#"{BUILD} {{
        let (module, builder, int) = (context.create_module("chain"), context.create_builder(), context.i64_type());
        let function = module.add_function("chain", int.fn_type(&[int.into(); 2], false), None);
        builder.position_at_end(context.append_basic_block(function, "entry"));
        let [v0, v1] = [0, 1].map(|index| function.get_params()[index].into_int_value());
        v0.set_name("v0");
        v1.set_name("v1");"#
    );
    for ((_, method), [value, left, right]) in steps(size) {
        writeln!(
            text,
            r#"let v{value} = builder.build_{method}(v{left}, v{right}, "v{value}")?;"#
        )
        .unwrap();
    }
    format!(
        "{text}builder.build_return(Some(&v{}))?;\nOk(module) }}",
        size + 1
    )
}

struct Usage {
    seconds: f64,
    /// The peak of the largest process.
    mebibytes: f64,
}

/// A user's package, out of reach of this one's cargo configuration.
struct Package {
    folder: TempDir,
    target: PathBuf,
    profile: &'static str,
}

impl Package {
    fn new(dependency: &str, main: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let manifest =
            format!("[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{dependency}");
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        fs::create_dir(folder.path().join("src")).unwrap();
        fs::write(folder.path().join("src/main.rs"), main).unwrap();
        let package = Self {
            target: folder.path().join("target"),
            folder,
            profile: "dev",
        };
        assert!(package.cargo("fetch").status().unwrap().success());
        package
    }

    /// Its dependencies stay built from one run to the next.
    fn library(source: &str, profile: &'static str) -> Self {
        let target = Path::new(BENCHES).join("target/users");
        let package = Self {
            target,
            profile,
            ..Self::new(IR_RUNTIME, PRINTER)
        };
        fs::write(package.folder.path().join("src/lib.rs"), source).unwrap();
        package
    }

    fn cargo(&self, command: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([command, "--quiet"]).current_dir(&self.folder);
        cargo
            .env("CARGO_TARGET_DIR", &self.target)
            .env("CARGO_INCREMENTAL", "0");
        cargo
    }

    fn output(&self) -> String {
        let output = self
            .cargo("run")
            .args(["--profile", self.profile])
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Compiles the library alone, as after an edit.
    fn rebuild(&self) -> Usage {
        let path = self.folder.path().join("src/lib.rs");
        fs::write(&path, fs::read_to_string(&path).unwrap() + "\n").unwrap();
        self.build(&["--lib"])
    }

    fn build(&self, arguments: &[&str]) -> Usage {
        let mut cargo = self.cargo("build");
        cargo
            .args(["--offline", "--profile", self.profile])
            .args(arguments);
        let (usage, seconds) = timed(|| {
            let (process, mut status) = (cargo.spawn().unwrap().id().cast_signed(), 1);
            // SAFETY: `rusage` is plain numbers, and both pointers are to live variables.
            unsafe {
                let mut usage = mem::zeroed();
                libc::wait4(process, &mut status, 0, &mut usage);
                (status == 0).then_some(usage)
            }
        });
        // Linux counts in KiB.
        Usage {
            seconds,
            mebibytes: usage.expect("cargo succeeds").ru_maxrss as f64 / 1024.0,
        }
    }
}
