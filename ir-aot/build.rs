//! Run by Cargo, this writes down its own command line for the target. Run with that, it is the compiler.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    if let [_, rustc, triple, features] = &Vec::from_iter(env::args())[..] {
        return Ok(ir_llvm::aot::main(rustc, triple, features));
    }
    let program = env::current_exe()?;
    // The path is out of date once the target folder has moved.
    println!("cargo::rerun-if-changed={}", program.display());
    let command = [
        program
            .to_str()
            .ok_or("the target folder's path is not UTF-8")?,
        &env::var("RUSTC")?,
        &env::var("TARGET")?,
        &env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default(),
    ];
    let source = format!(
        "/// Calls `machine_code!`, with the compiler's command line ahead of its input.
        #[macro_export]
        macro_rules! with_compiler {{
            ($runtime:tt $($input:tt)*) => {{
                $runtime::__private::machine_code! {{ {command:?} $runtime $($input)* }}
            }};
        }}"
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("command.rs"), source)?;
    Ok(ExitCode::SUCCESS)
}
