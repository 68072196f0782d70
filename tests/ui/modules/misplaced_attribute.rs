use ir_runtime::ir;

ir! {
    #[checked]
    define void @f() { ret void }
}

fn main() {
    f();
}
