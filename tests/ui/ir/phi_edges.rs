use ir_runtime::ir;

ir! {
    define i32 @f(i1 %c) {
    entry:
        br i1 %c, label %then, label %join
    then:
        br label %join
    join:
        %r = phi i32 [1, %then]
        ret i32 %r
    }
}

fn main() {}
