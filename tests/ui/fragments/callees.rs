use ir_runtime::inkwell::{builder::Builder, values::IntValue};
use ir_runtime::{Error, ir};

fn half(x: f64) -> f64 {
    x / 2.0
}

unsafe extern "C" fn narrow(_: u8) {}

fn owned(_: String) {}

fn emit<'c>(builder: &Builder<'c>, x: IntValue<'c>, mut count: i64) -> Result<(), Error> {
    ir!(builder => call i64 #half(i64 #x))?;
    ir!(builder => call double #half(double 1.0, double 2.0))?;
    ir!(builder => call void #narrow(i64 #x))?;
    ir!(builder => call void #narrow())?;
    ir!(builder => call _ #owned(_ #x))?;
    ir!(builder => call i64 #{|n: i64| n + count}(i64 #x))?;
    ir!(builder => call void #{|| count += 1}())?;
    ir!(builder => #dbg_value(i64 #x, #x, !DIExpression(), !0))?;
    Ok(())
}

fn main() {}
