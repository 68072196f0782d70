use ir_runtime::ir;

fn printf(_: *const u8) -> i32 {
    0
}

ir! {
    use printf;
    declare i32 @printf(ptr, ...)
}

fn main() {}
