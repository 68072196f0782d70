use ir_runtime::ir;

fn twice(x: i32, y: i32) -> i32 {
    x * y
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
