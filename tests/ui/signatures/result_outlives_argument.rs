use ir_runtime::ir;

ir! {
    mod m {
        #[unsafe(trusted)]
        pub fn same(p: &u8) -> &u8;
        define ptr @same(ptr %p) { ret ptr %p }
    }
}

fn main() {
    let code = m::module().compile(&ir_runtime::Jit::new().unwrap()).unwrap();
    let result = {
        let byte = 1;
        code.same(&byte)
    };
    println!("{result}");
}
