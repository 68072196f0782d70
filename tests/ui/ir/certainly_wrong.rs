use ir_runtime::ir;

ir! {
    @fixed = constant i32 1
    define i32 @f(i32 %n) {
        %a = shl i32 %n, 32
        %b = udiv i32 %a, 0
        store i32 %b, ptr @fixed
        ret i32 %b
    }
}

fn main() {}
