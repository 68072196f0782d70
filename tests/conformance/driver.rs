// The `main` of a batch's scratch crate, which also defines `CASES`.

use std::ffi::c_void;
use std::{env, fs, process, ptr};

use ir_runtime::inkwell::{context::Context, module::Module};
use ir_runtime::{Error, Jit, Opt};

struct Case {
    build: fn(&Context) -> Result<Module<'_>, Error>,
    /// It drops the code before it returns, which runs the module's destructors.
    run: Option<fn(&Jit, *mut c_void) -> u8>,
}

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments[0].as_str() {
        "build" => build_all(),
        "None" => run(Opt::None, arguments[1].parse().unwrap()),
        _ => run(Opt::Default, arguments[1].parse().unwrap()),
    }
}

fn build_all() {
    for (index, case) in CASES {
        eprintln!("building case {index}");
        match (case.build)(&Context::create()) {
            Ok(module) => fs::write(
                format!("{index}.ll"),
                &*module.print_to_string().to_string_lossy(),
            ),
            Err(error) => fs::write(format!("{index}.txt"), error.to_string()),
        }
        .unwrap();
    }
}

fn run(opt: Opt, wanted: usize) {
    let (_, case) = CASES.iter().find(|(index, _)| *index == wanted).unwrap();
    let mut argv = [c"program".as_ptr(), ptr::null()];
    let status = case.run.unwrap()(
        &Jit::builder().opt(opt).build().unwrap(),
        argv.as_mut_ptr().cast(),
    );
    process::exit(status.into());
}
