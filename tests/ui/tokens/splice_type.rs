use ir_runtime::ir;

ir! {
    mod m(name: String) {
        define i32 @f() { ret i32 #name }
    }
}

fn main() {}
