ir_runtime::ir! {
    define internal void @take([2000 x i8] %bytes) { ret void }

    define void @give() {
        call void @take([2000 x i8] zeroinitializer)
        ret void
    }
}

fn main() {}
