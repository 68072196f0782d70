use ir_runtime::ir;

ir! {
    pub fn forge(address: usize) -> &'static u8;
    pub fn identity(x: u32) -> char;
    define ptr @forge(i64 %a) { ret ptr null }
    define i32 @identity(i32 %x) { ret i32 %x }
}

fn main() {}
