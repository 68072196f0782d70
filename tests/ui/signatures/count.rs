use ir_runtime::ir;

ir! {
    #[link_name = "identity"]
    pub fn many(x: i32, y: i32) -> i32;
    #[link_name = "identity"]
    pub fn few() -> i32;
    pub fn identity(x: i32);
    define i32 @identity(i32 %x) { ret i32 %x }
}

fn main() {
    let _: i32 = many(1, 2) + few();
}
