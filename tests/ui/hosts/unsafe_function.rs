use ir_runtime::ir;

unsafe fn twice(x: i32) -> i32 {
    x * 2
}

ir! {
    use twice;
    declare i32 @twice(i32)
    define i32 @f(i32 %x) {
        %r = call i32 @twice(i32 %x)
        ret i32 %r
    }
}

fn main() {}
