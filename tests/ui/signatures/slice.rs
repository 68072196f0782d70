use ir_runtime::ir;

ir! {
    pub unsafe fn total(values: &[f32]) -> f32;
    define float @total(ptr %values, i32 %len) { ret float 0.0 }
}

fn main() {}
