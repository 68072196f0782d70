use ir_runtime::ir;

fn twice(x: f64) -> f64 {
    x * 2.0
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
