use ir_runtime::ir;

fn show(byte: &u8) {
    println!("{byte}");
}

ir! {
    use show;
    declare void @show(ptr)
    define void @f() {
        call void @show(ptr null)
        ret void
    }
}

fn main() {}
