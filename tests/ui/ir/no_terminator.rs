use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
    entry:
        %x = add i32 %n, 1
    exit:
        ret i32 %n
    }
}

fn main() {}
