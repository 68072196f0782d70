use ir_runtime::inkwell::{builder::Builder, values::*};
use ir_runtime::{Error, ir};

mod table {
    pub struct Slot {
        pub len: u16,
        pub total: f64,
        pub names: Vec<String>,
        pub next: Box<Slot>,
        pub links: [Box<Slot>; 2],
        _hash: u64,
    }
}
use table::Slot;

fn types<'c>(builder: &Builder<'c>, p: PointerValue<'c>, x: FloatValue<'c>) -> Result<(), Error> {
    ir!(builder => {
        %len = load #<Slot>.len, ptr #p
        %more = add i32 %len, 1
        store #<Slot>.len %more, ptr #p
        store #<Slot>.total %len, ptr #p
        store #<Slot>.len #x, ptr #p
        %odd = add i24 %len, 1
    })?;
    ir!(builder => {
        %names = load #<Slot>.names, ptr #p
        %more = add i64 %names, 1
    })?;
    ir!(builder => add i64 #x, 1)?;
    Ok(())
}

fn paths<'c>(builder: &Builder<'c>, p: PointerValue<'c>) -> Result<(), Error> {
    ir!(builder => load #<Slot>.size, ptr #p)?;
    ir!(builder => load #<Slot>._hash, ptr #p)?;
    ir!(builder => load #<Row>.len, ptr #p)?;
    ir!(builder => load #<Slot>.next.len, ptr #p)?;
    ir!(builder => load #<Slot>.links[0].len, ptr #p)?;
    ir!(builder => getelementptr #<Slot>, ptr #p, i64 0, i32 1)?;
    ir!(builder => getelementptr #<Slot>, ptr #p, i64 0, .names, i64 1)?;
    Ok(())
}

fn grammar<'c>(builder: &Builder<'c>, p: PointerValue<'c>) -> Result<(), Error> {
    ir!(builder => getelementptr #<Slot>, ptr #p, .len)?;
    ir!(builder => getelementptr #<Slot>.len, ptr #p)?;
    ir!(builder => add i64 #<Slot>, 1)?;
    ir!(builder => load #<Slot.len, ptr #p)?;
    Ok(())
}

fn main() {}
