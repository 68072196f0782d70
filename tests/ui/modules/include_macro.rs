use ir_runtime::ir;

ir! {
    mod m { include!("kernels.ll") }
}

fn main() {}
