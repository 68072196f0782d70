//! `modules/gcd.ll` for cranelift-jit.

use std::mem::{self, ManuallyDrop};

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};

use crate::modules::Kernel;

pub struct Code {
    module: ManuallyDrop<JITModule>,
    entry: FuncId,
}

impl Code {
    pub fn kernel(&self) -> Kernel {
        // SAFETY: `gcd` gave the function this signature.
        unsafe { mem::transmute(self.module.get_finalized_function(self.entry)) }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the benchmark keeps no kernel past its code.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

pub fn gcd() -> Code {
    let mut module = JITModule::new(
        JITBuilder::with_flags(&[("opt_level", "speed")], default_libcall_names()).unwrap(),
    );
    let mut context = module.make_context();
    context.func.signature.params = vec![AbiParam::new(I64); 5];
    context.func.signature.returns = vec![AbiParam::new(I64)];
    let entry = module
        .declare_function("gcd", Linkage::Export, &context.func.signature)
        .unwrap();
    let callee = module.declare_func_in_func(entry, &mut context.func);

    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
    let [start, done, again] = [(); 3].map(|()| builder.create_block());
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let [ints, floats, out, n, seed] = builder.block_params(start).try_into().unwrap();
    builder.ins().brif(n, again, &[], done, &[]);
    builder.switch_to_block(done);
    builder.ins().return_(&[seed]);
    builder.switch_to_block(again);
    let rest = builder.ins().urem(seed, n);
    let call = builder.ins().call(callee, &[ints, floats, out, rest, n]);
    let result = builder.inst_results(call)[0];
    builder.ins().return_(&[result]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());

    module.define_function(entry, &mut context).unwrap();
    module.finalize_definitions().unwrap();
    Code {
        module: ManuallyDrop::new(module),
        entry,
    }
}
