use ir_runtime::ir;

ir! {
    pub fn identiy(x: i32) -> i32;
    pub unsafe fn abs(x: i32) -> i32;
    declare i32 @abs(i32)
    define i32 @identity(i32 %x) { ret i32 %x }
}

fn main() {}
