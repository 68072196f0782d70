use ir_runtime::ir;

ir! {
    define i64 @f(i32 %n) {
        %w = add i64 %n, 1
        ret i64 %w
    }
}

fn main() {}
