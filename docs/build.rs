//! Cuts the Rust blocks out of the guide for inkwell users, so that its test compiles the very code
//! that the page shows.

use std::path::PathBuf;
use std::{env, fs, io};

const GUIDE: &str = "docs/inkwell.md";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={GUIDE}");
    let page = fs::read_to_string(GUIDE)?;
    let blocks: Vec<_> = page
        .split("```")
        .filter_map(|block| block.strip_prefix("rust"))
        .collect();

    // The first block is the setting. The rest are methods, with inkwell and with `ir!` by turns.
    let (setting, methods) = blocks.split_first().expect("the guide has code");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for (first, file) in ["with_inkwell.rs", "with_ir.rs"].into_iter().enumerate() {
        let methods: String = methods.iter().skip(first).step_by(2).copied().collect();
        fs::write(
            out.join(file),
            format!("{setting} impl<'ctx> Compiler<'ctx> {{ {methods} }}"),
        )?;
    }
    Ok(())
}
