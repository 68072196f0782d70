use ir_runtime::ir;

ir! {
    declare i32 @helper(i32)
    define i32 @f(i32 %n) {
        %r = call i32 @helpr(i32 %n)
        ret i32 %r
    }
}

fn main() {}
