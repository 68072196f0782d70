use ir_runtime::inkwell::builder::Builder;
use ir_runtime::{Error, ir};

fn emit(builder: &Builder<'_>) -> Result<(), Error> {
    ir!(builder => { %unchecked = rust i32 () { ir!(builder => freeze i32 0) } })?;
    ir!(builder => { %nothing = rust i32 () { ir!(builder => freeze i32 0)?; } })?;
    Ok(())
}

fn main() {}
