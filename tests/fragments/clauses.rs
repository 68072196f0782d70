//! Splices that have the right Rust type for a clause, but a value that does not suit it.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Linkage;
use ir_runtime::ir;

use crate::Bench;

#[test]
fn a_linkage_that_a_function_cannot_have_is_refused() {
    let context = Context::create();
    let (module, builder) = (context.create_module("m"), context.create_builder());
    for (linkage, problem) in [
        (Linkage::DLLExport, "no longer has"),
        (Linkage::Common, "only a variable"),
    ] {
        let error = ir!(builder, module => define #linkage void @g() { ret void }).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[test]
fn a_plain_node_is_no_debug_location() {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let node = context.metadata_node(&[]);
    let error = ir!(bench.builder => ret i32 0, !dbg #node).unwrap_err();
    assert!(error.to_string().contains("`DILocation`"), "{error}");
}
