use ir_runtime::ir;

ir! {
    pub fn identity(x: i32) -> i32
    define i32 @identity(i32 %x) { ret i32 %x }

    pub fn generic<T>(x: T);

    #[trusted]
    pub fn other();
}

fn main() {
    identity(1);
}
