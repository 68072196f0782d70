use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) { ret i32 0 }
    define i32 @f(i32 %n) {
        ret i32 %n
    }
}

fn main() {
    f(1);
}
