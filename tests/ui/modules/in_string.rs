use ir_runtime::ir;

ir! {
    r#"
        define i32 @f(i32 %n) {
            ret i32 %m ; it's text
        }
    "#
}

fn main() {
    f(1);
}
