use ir_runtime::ir;

ir! {
    define i64 @f(i32 %n) {
        %r = trunc i32 %n to i64
        ret i64 %r
    }
}

fn main() {}
