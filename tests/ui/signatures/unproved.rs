use ir_runtime::ir;

ir! {
    pub fn divide(a: u32, b: u32) -> u32;
    define i32 @divide(i32 %a, i32 %b) {
        %r = udiv i32 %a, %b
        ret i32 %r
    }
}

fn main() {
    divide(1, 2);
}
