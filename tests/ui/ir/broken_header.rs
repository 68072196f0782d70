use ir_runtime::ir;

ir! {
    define i32 @f(int %n, i32 %m) {
        ret i32 0
    }
}

fn main() {
    ir! { define i32 @g(i32 %n i32 %m) { ret i32 0 } }
    let _: i32 = f(1, 2) + g(1, 2);
}
