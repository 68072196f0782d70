use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
        %0 = add i32 %n, 1
        ret i32 %0
    }
}

fn main() {}
