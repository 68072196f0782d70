use ir_runtime::inkwell::{builder::Builder, types::IntType, values::IntValue};
use ir_runtime::{Error, ir};

fn emit<'c>(builder: &Builder<'c>, x: IntValue<'c>, ty: IntType<'c>) -> Result<IntValue<'c>, Error> {
    let count = ir!(builder => call #ty @llvm.ctpopp(#ty #x))?;
    let (sum, _) = ir!(builder => {
        %sum = add i32 #count, 1
        %wide = add i64 %sum, #x
        br label %nxt
    next:
        yield %sum, %wide
    })?;
    ir!(builder => {
        br label %second
    third:
        rust void (%late) { drop(late) }
        ret void
    second:
        %late = freeze i32 #sum
        br label %third
    })?;
    Ok(sum)
}

fn main() {}
