use ir_runtime::ir;

ir! {
    define void @f(ptr %p) {
        store i8 1, ptr %p; store i8 2, ptr %p
        ret void
    }
}

fn main() {}
