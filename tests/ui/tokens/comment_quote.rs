use ir_runtime::ir;

ir! {
    define void @f(ptr %p) {
        ; a 3.5" disk
        store i8 1, ptr %p
        ; and a 5.25" one
        ret void
    }
}

fn main() {}
