use ir_runtime::ir;

ir! {
    "define void @f() { ret void }"
}

fn main() {}
