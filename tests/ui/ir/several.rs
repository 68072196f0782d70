use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
        %a = add i32 %n, %missing
        %b = fadd i32 %a, %a
        %c = frobnicate i32 %b
        %d = add i32 %c, 1
        ret i8 0
    }
}

fn main() {
    let _: i32 = f(1);
}
