use ir_runtime::ir;

ir! {
    define i32 @f(i1 %c) {
    entry:
        br i1 %c, label %then, label %join
    then:
        %x = add i32 1, 2
        br label %join
    join:
        ret i32 %x
    }
}

fn main() {}
