use ir_runtime::ir;

ir! {
    declare i32 @pair(i32, i32)
    define i32 @f(i32 %n) {
        %r = call i32 @pair(i32 %n)
        ret i32 %r
    }
}

fn main() {}
