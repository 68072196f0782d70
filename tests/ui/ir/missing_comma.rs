use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
        %r = add i32 %n 2
        ret i32 %r
    }
}

fn main() {}
