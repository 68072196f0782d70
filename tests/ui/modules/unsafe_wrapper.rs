use ir_runtime::ir;

ir! {
    define i32 @read(ptr %p) {
        %r = load i32, ptr %p
        ret i32 %r
    }
}

fn main() {
    read(std::ptr::null_mut());
}
