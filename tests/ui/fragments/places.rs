use ir_runtime::inkwell::{builder::Builder, module::Module};
use ir_runtime::{Error, ir};

fn emit<'c>(builder: &Builder<'c>, module: &Module<'c>) -> Result<(), Error> {
    ir!(builder => declare void @f())?;
    ir!(builder, module => ret void)?;
    ir!(module => ret void)?;
    Ok(())
}

fn main() {}
