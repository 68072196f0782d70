use ir_runtime::ir;

ir! {
    declare fastcc i32 @quick(i32)
    define i32 @f(i32 %n) {
        %r = call i32 @quick(i32 %n)
        ret i32 %r
    }
}

fn main() {}
