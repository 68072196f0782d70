use ir_runtime::{Jit, Opt, ir};

ir! {
    mod kernels {
        define i64 @outer(i64 %turns) {
            %more = add i64 %turns, 1
            %mixed = call i64 @inner(i64 %more)
            %r = lshr i64 %mixed, 1
            ret i64 %r
        }
        include "ir/inner.ll"
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let turns = std::env::args().nth(1).unwrap().parse()?;
    let jit = Jit::builder().debug(true).opt(Opt::None).build()?;
    println!("{}", kernels::module().compile(&jit)?.outer(turns));
    Ok(())
}
