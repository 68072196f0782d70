use ir_runtime::ir;

ir! {
    #[inline]
    define void @f() { ret void }
}

fn main() {
    f();
}
