use ir_runtime::ir;

ir! {
    @s = constant [4 x i8] c"hi\0A\00"
    @t = constant [1 x i8] c"\FF"
    @h = constant half 0xH3C00
    @i.1e = constant i8 0
}

fn main() {}
