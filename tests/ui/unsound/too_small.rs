use ir_runtime::ir;

type Pair = [u32; 2];

ir! {
    pub fn third(pair: &Pair) -> u32;

    define i32 @third(ptr %pair) {
        %p = getelementptr i32, ptr %pair, i64 2
        %x = load i32, ptr %p
        ret i32 %x
    }
}

fn main() {
    third(&[1, 2]);
}
