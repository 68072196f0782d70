use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
        br label %exti
    exit:
        ret i32 %n
    }
}

fn main() {}
