use ir_runtime::ir;

ir! {
    target datalayout = "e-q:banana"
    define i32 @f(i32 %n) {
        ret i32 %n
    }
}

fn main() {}
