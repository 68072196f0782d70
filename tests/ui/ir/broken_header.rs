use ir_runtime::ir;

ir! {
    define i32 @f(int %n, i32 %m) {
        ret i32 0
    }
}

fn main() {
    let _: i32 = f(1, 2);
}
