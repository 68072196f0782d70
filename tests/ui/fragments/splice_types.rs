use ir_runtime::inkwell::{builder::Builder, types::IntType, values::IntValue};
use ir_runtime::{Error, ir};

fn emit<'c>(builder: &Builder<'c>, x: IntValue<'c>, ty: IntType<'c>) -> Result<(), Error> {
    ir!(builder => add i32 #ty, 1)?;
    ir!(builder => add #x 2, 1)?;
    ir!(builder => br label #x)?;
    ir!(builder => call i32 #x())?;
    ir!(builder => icmp #{"eq"} i32 #x, 1)?;
    ir!(builder => alloca [#x x i8])?;
    ir!(builder => call void @f(#(i32 #{[ty, ty]}),*))?;
    Ok(())
}

fn main() {}
