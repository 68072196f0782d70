use ir_runtime::ir;

ir! {
    define void @f(ptr %p) {
        store i8 1, ptr %p; store i8 2, ptr %p
        store i8 3, ptr %p; no space before this comment
        ret i8 0
    }
}

fn main() {}
