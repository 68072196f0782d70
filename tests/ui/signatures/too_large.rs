ir_runtime::ir! {
    fn first(words: &[u32; 4_000_000_000_000_000_000]) -> u32;

    define i32 @first(ptr %words) {
        %word = load i32, ptr %words
        ret i32 %word
    }
}

fn main() {}
