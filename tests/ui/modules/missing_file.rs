use ir_runtime::ir;

ir! {
    mod m { include "/no/such/file.ll" }
}

fn main() {
    m::f();
    let _ = m::module();
}
