//! The symbols that this crate defines for the linker clash with nothing, wherever it is linked.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::command::printed;
use crate::support::scratch::{CHECKOUT, Scratch};
use crate::{by_path, detached};

/// One crate's source, as a program and as a library. `answer` compiles before and during the exit.
const SOURCE: &str = r#"
ir_runtime::ir! {
    mod early { define i32 @f() { ret i32 40 } }
    mod late { define i32 @f() { ret i32 2 } }
}

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> i32;
}

#[unsafe(no_mangle)]
pub extern "C" fn answer() {
    extern "C" fn handler() {
        println!("{}", late::f());
    }
    println!("{}", early::f());
    assert_eq!(atexit(handler), 0);
}
"#;

fn exports_cxa_atexit(file: &std::path::Path) -> bool {
    let mut nm = Command::new("nm");
    let (symbols, _) = printed(nm.args(["--dynamic", "--defined-only"]).arg(file));
    symbols.contains("__cxa_atexit")
}

#[test]
#[ignore = "needs a build of its own"]
fn two_copies_share_a_program_with_link_time_optimisation() {
    let manifest = format!(
        "edition = '2024'
        [dependencies]
        ir-runtime = {{ {} }}
        other = {{ package = 'ir-llvm', path = 'other/ir-llvm' }}
        [workspace]
        exclude = ['other']
        [profile.dev]
        lto = true",
        by_path()
    );
    let scratch = Scratch::with_manifest("two-copies", &manifest);
    let other = scratch.path().join("other");
    fs::create_dir(&other).unwrap();
    let mut copy = Command::new("cp");
    copy.args(["-r", "ir-llvm", "ir-model", "ir-probe"])
        .arg(&other);
    printed(copy.current_dir(CHECKOUT));
    let root = fs::read_to_string(format!("{CHECKOUT}/Cargo.toml")).unwrap();
    let shared = &root[root.find("[workspace.package]").unwrap()..root.find("[package]").unwrap()];
    scratch.write("other/Cargo.toml", shared.replace("0.1.0", "0.2.0"));
    let main = "fn main() { other::jit::Engine::new(Default::default()).unwrap(); answer() }";
    scratch.write("src/main.rs", format!("{SOURCE}{main}"));

    let program = scratch.build();
    assert_eq!(printed(&mut detached(&program)).0, "40\n2\n");
    assert!(exports_cxa_atexit(&program));
}

#[test]
#[ignore = "needs a build of its own"]
fn a_programs_own_cxa_atexit_wins() {
    let own = r#"
    #[unsafe(no_mangle)]
    extern "C" fn __cxa_atexit(_: usize, _: usize, _: usize) -> i32 { 0 }
    fn main() { answer() }"#;
    let scratch = Scratch::new("own-atexit");
    scratch.write("src/main.rs", format!("{SOURCE}{own}"));
    assert_eq!(printed(&mut detached(scratch.build())).0, "40\n");
}

#[test]
#[ignore = "needs a build of its own"]
fn a_cdylib_keeps_its_exit_handlers_and_exports_no_cxa_atexit() {
    let (scratch, library) = cdylib("plugin", SOURCE);
    assert!(!exports_cxa_atexit(&library));

    scratch.write("host.c", "void answer(void); int main(void) { answer(); }");
    // Naming glibc first puts it before the library in the loader's order.
    for before in [&[][..], &["-lc"]] {
        let mut cc = Command::new("cc");
        cc.args(["host.c", "-o", "host"]).args(before).arg(&library);
        printed(cc.current_dir(scratch.path()));
        let (output, _) = printed(&mut detached(scratch.path().join("host")));
        assert_eq!(output, "40\n2\n");
    }
}

#[test]
#[ignore = "needs a build of its own"]
fn a_cdylib_may_exit_while_a_thread_writes_files() {
    let source = r#"
    ir_runtime::ir! {
        mod count {
            define void @f(ptr %values, i64 %len) {
                for i64 %i = 0 to %len {
                    %value = getelementptr i64, ptr %values, i64 %i
                    store i64 %i, ptr %value
                }
                ret void
            }
        }
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn start() {
        let (sender, written) = std::sync::mpsc::channel();
        std::thread::spawn(move || loop {
            let output = count::module().opt(ir_runtime::Opt::Full);
            if let Err(error) = output.bytes(ir_runtime::Format::Object) {
                println!("{error}");
            }
            _ = sender.send(());
        });
        written.recv().unwrap();
    }"#;
    // The handler is registered before LLVM is loaded, so it runs after all of LLVM's destructors.
    let host = r#"
    #include <dlfcn.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    static void linger(void) { usleep(300000); puts("exited"); }
    int main(int count, char **arguments) {
        atexit(linger);
        ((void (*)(void))dlsym(dlopen(arguments[1], RTLD_NOW), "start"))();
    }"#;
    let (scratch, library) = cdylib("writer", source);
    scratch.write("host.c", host);
    let mut cc = Command::new("cc");
    printed(
        cc.args(["host.c", "-o", "host", "-ldl"])
            .current_dir(scratch.path()),
    );
    let mut host = detached(scratch.path().join("host"));
    let (output, _) = printed(host.arg(library).env("MALLOC_PERTURB_", "165"));
    assert_eq!(output, "exited\n");
}

/// Builds a cdylib, and gives its package and its file.
fn cdylib(name: &str, source: &str) -> (Scratch, PathBuf) {
    let manifest = format!(
        "edition = '2024'\n[lib]\ncrate-type = ['cdylib']\n[dependencies]\nir-runtime = {{ {} }}",
        by_path()
    );
    let scratch = Scratch::with_manifest(name, &manifest);
    scratch.write("src/lib.rs", source);
    let library = scratch.build().with_file_name(format!("lib{name}.so"));
    (scratch, library)
}
