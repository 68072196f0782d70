use ir_runtime::ir;

ir! {
    pub fn first(pair: (u8, f32)) -> u8;
    define i8 @first({ i8, double } %pair) { ret i8 0 }
}

fn main() {}
