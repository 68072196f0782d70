use ir_runtime::ir;

ir! {
    #[cfg(false)]
    use twice;
    declare i32 @twice(i32)
    define i32 @f(i32 %x) {
        %r = call i32 @twice(i32 %x)
        ret i32 %r
    }
}

fn main() {}
