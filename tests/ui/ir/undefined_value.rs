use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
        %total = add i32 %n, 1
        ret i32 %totl
    }
}

fn main() {
    let _: i32 = f(1);
}
