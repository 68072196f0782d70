use ir_runtime::ir;

type Sample = f32;

ir! {
    #![checked]
    pub fn first(samples: &[Sample]) -> f32;
    define float @first(ptr %samples, i64 %len) {
        %x = load float, ptr %samples
        ret float %x
    }
}

fn main() {}
