use ir_runtime::ir;

ir! {
    mod m;
}

fn main() {}
