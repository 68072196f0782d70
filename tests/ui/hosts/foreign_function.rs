use ir_runtime::ir;

unsafe extern "C" {
    fn abs(x: i32) -> i32;
}

extern "C" fn twice(x: f64) -> f64 {
    x * 2.0
}

ir! {
    use {abs, twice};
    declare i32 @abs(i32)
    declare i32 @twice(i32)
    define i32 @f(i32 %x) {
        %a = call i32 @abs(i32 %x)
        %r = call i32 @twice(i32 %a)
        ret i32 %r
    }
}

fn main() {}
