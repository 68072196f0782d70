use ir_runtime::ir;

ir! {
    mod m(n: i32) {
        define i32 @f() { ret i32 #n }
    }
}

fn main() {
    m::f();
}
