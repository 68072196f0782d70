use ir_runtime::ir;

#[allow(non_camel_case_types)]
type u8 = bool;

ir! {
    #![checked]
    pub fn clear(flags: &mut [u8]);
    define void @clear(ptr %flags, i64 %len) {
        store i8 2, ptr %flags
        ret void
    }
}

fn main() {}
