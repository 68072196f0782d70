use inkwell::OptimizationLevel;
use inkwell::context::Context;
use ir_runtime::{Jit, ir};

ir! {
    declare double @cbrt(double)
    define double @root(double %x) {
        %r = call double @cbrt(double %x)
        ret double %r
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::create();
    let (module, builder) = (context.create_module("own"), context.create_builder());
    let i32 = context.i32_type();
    let function = module.add_function("twice", i32.fn_type(&[i32.into()], false), None);
    builder.position_at_end(context.append_basic_block(function, "entry"));
    let x = function.get_first_param().unwrap();
    let sum = ir!(builder => add i32 #x, #x)?;
    builder.build_return(Some(&sum))?;

    let ours = Jit::new()?.compile(module.clone())?.get::<fn(i32) -> i32>("twice")?;
    let engine = module.create_jit_execution_engine(OptimizationLevel::None)?;
    // SAFETY: the types are those of the functions, which are defined for every argument.
    unsafe {
        let theirs = engine.get_function::<unsafe extern "C" fn(i32) -> i32>("twice")?;
        println!("ORC {}, MCJIT {}, root {:.0}", ours.call(21), theirs.call(21), root(27.0));
    }
    Ok(())
}
