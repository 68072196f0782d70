use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
        ret i64 0
    }
}

fn main() {}
