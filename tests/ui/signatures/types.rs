use ir_runtime::ir;

ir! {
    pub fn identity(x: u64) -> f32;
    define i32 @identity(i32 %x) { ret i32 %x }
}

fn main() {}
