use ir_runtime::ir;

ir! {
    pub fn forge(address: usize) -> &'static u8;
    define ptr @forge(i64 %a) { ret ptr null }
}

fn main() {}
