//! Guards never fire on programs from csmith that are free of undefined behaviour.

use std::fs;
use std::path::Path;
use std::process::Command;

use ir_front::safety::Mode;
use ir_runtime::Opt;

use crate::support::command::printed;
use crate::support::jit::jit;
use crate::{outcome, text};

/// Makes `main` give the checksum, or print it when it is compiled natively.
const DRIVER: &str = r#"
#include <stdio.h>
#define printf(...) ((void)0)
#define main generated
#include "generated.c"
#undef main
#undef printf
int main(void) {
    generated();
#ifdef NATIVE
    return printf("%d", crc32_context) < 0;
#else
    return crc32_context;
#endif
}
"#;

fn clang(folder: &Path, arguments: &[&str]) -> String {
    let mut clang = Command::new("clang");
    clang.args(["-w", "-I/usr/include/csmith", "driver.c"]);
    printed(clang.args(arguments).current_dir(folder)).0
}

/// None if the program runs for long, as some never end, or if it is undefined after all: some
/// take the address of a field in a packed struct, and access that as if it were aligned.
fn native_checksum(folder: &Path) -> Option<i32> {
    clang(
        folder,
        &[
            "-DNATIVE",
            "-fsanitize=undefined",
            "-fsanitize-trap",
            "-o",
            "native",
        ],
    );
    let mut native = Command::new("timeout");
    let output = native.args(["1", "./native"]).current_dir(folder).output();
    String::from_utf8(output.unwrap().stdout).ok()?.parse().ok()
}

/// `IR_SEEDS` asks for more programs.
#[test]
#[ignore = "needs csmith and clang"]
fn guarded_programs_give_the_native_checksum() {
    let count = std::env::var("IR_SEEDS").map_or(4, |count| count.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("driver.c"), DRIVER).unwrap();
    let programs = (1_u64..).filter_map(|seed| {
        let mut csmith = Command::new("csmith");
        csmith.args([
            "--no-argc",
            "-o",
            "generated.c",
            "--seed",
            &seed.to_string(),
        ]);
        printed(csmith.current_dir(folder));
        Some((seed, native_checksum(folder)?))
    });
    let mut wrong = Vec::new();
    for (seed, expected) in programs.take(count) {
        for level in ["-O1", "-O2", "-O3"] {
            let ir = clang(folder, &[level, "-S", "-emit-llvm", "-o", "-"]);
            let (module, _) = text::blueprint(ir.as_bytes(), &[], Mode::Checked).unwrap();
            let opt = if seed % 2 == 0 {
                Opt::None
            } else {
                Opt::Default
            };
            let code = module.compile(&jit(opt)).unwrap();
            // SAFETY: `main` has this type, and the program is free of undefined behaviour.
            let found = outcome(|| unsafe {
                let main: unsafe extern "C-unwind" fn() -> i32 =
                    std::mem::transmute(code.0.entry(0));
                main()
            });
            if found != Ok(expected) {
                wrong.push(format!("seed {seed} at {level}: {found:?}, not {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
