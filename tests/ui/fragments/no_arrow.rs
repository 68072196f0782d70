use ir_runtime::inkwell::builder::Builder;
use ir_runtime::{Error, ir};

struct Compiler<'c> {
    builder: Builder<'c>,
}

fn emit(compiler: &Compiler<'_>) -> Result<(), Error> {
    ir!(compiler.builder, ret void)?;
    ir!(&compiler.builder -> ret void)?;
    ir!(ret void)?;
    Ok(())
}

fn main() {}
