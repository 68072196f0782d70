use ir_runtime::ir;

ir! {
    pub fn wide(x: u128);
    define void @wide(i256 %x) { ret void }
}

fn main() {}
