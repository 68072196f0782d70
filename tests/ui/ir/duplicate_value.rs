use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
        %x = add i32 %n, 1
        %x = add i32 %n, 2
        ret i32 %x
    }
}

fn main() {}
