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
        define i64 @counted(i64 %turns) {
            var i64 %sum = 0
            for i64 %i = 0 to %turns {
                %odd = trunc i64 %i to i1
                if i1 %odd {
                    %sum = add i64 %sum, %i
                }
            }
            ret i64 %sum
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let turns = std::env::args().nth(1).unwrap().parse()?;
    let jit = Jit::builder().debug(true).opt(Opt::None).build()?;
    let code = kernels::module().compile(&jit)?;
    println!("{}", code.outer(turns));
    assert_eq!(code.counted(2), 1);
    Ok(())
}
