use ir_runtime::ir;

ir! {
    define i32 @f(i32 %n) {
        %r = call i32 @llvm.ctpopp.i32(i32 %n)
        ret i32 %r
    }
}

fn main() {}
