//! Variables, strings, pointers and debug records, and the splices that stand in a global's or a call's clauses.

use std::ffi::{CStr, c_char};

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Linkage;
use ir_runtime::ir;

use crate::{Bench, Outcome};

#[test]
fn a_variable_is_defined_once() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, module) = (&bench.builder, &bench.module);
    let (name, n) = ("table", 3);
    let declared = ir!(builder, module => @table = external constant [3 x i32])?;
    let define =
        |values: [i32; 3]| ir!(builder, module => @#name = private constant [#n x i32] #values);
    assert_eq!(
        (define([5, 6, 7])?, define([5, 6, 7])?),
        (declared, declared)
    );
    let error = define([0, 0, 0]).unwrap_err().to_string();
    assert!(error.contains("different definition"), "{error}");
    ir!(builder, module => @short = constant [2 x i32] #{[1, 2, 3]}).unwrap_err();
    assert!(module.get_global("short").is_none());
    ir!(builder => {
        %at = getelementptr i32, ptr #declared, i32 #{bench.param(0)}
        %value = load i32, ptr %at
        ret i32 %value
    })?;
    assert_eq!(bench.run([0, 2])?, [5, 7]);
    Ok(())
}

#[test]
fn strings_and_pointers_are_operands() -> Outcome {
    unsafe fn length(text: *const c_char) -> i32 {
        unsafe { CStr::from_ptr(text) }.count_bytes() as i32
    }
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let mut total = 100;
    let (address, owned) = (&raw mut total, String::from("héllo"));
    let names = ir!(bench.builder, bench.module => @names = constant [2 x ptr] #{["hi", "héllo"]})?;
    ir!(bench.builder => {
        %at = getelementptr ptr, ptr #names, i32 #{bench.param(0)}
        %name = load ptr, ptr %at
        %a = call i32 #length(ptr %name)
        %b = call i32 #length(ptr #{c"hi"})
        %c = call i32 #length(ptr #owned)
        %bc = add i32 %b, %c
        store i32 %bc, ptr #address
        ret i32 %a
    })?;
    assert_eq!(bench.module.get_globals().count(), 3);
    assert_eq!((bench.run([0, 1])?, total), ([2, 6], 8));
    Ok(())
}

#[test]
fn clauses_take_splices() -> Outcome {
    let context = Context::create();
    let (module, builder) = (context.create_module("m"), context.create_builder());
    let (int, linkage, bytes) = (context.i32_type(), Linkage::Internal, 24);
    let range = context.metadata_node(&[int.const_zero().into(), int.const_int(9, false).into()]);
    let single = context.metadata_node(&[context.i64_type().const_int(8, false).into()]);
    ir!(builder, module => @count = #linkage global i32 0, !mine #single)?;
    ir!(builder, module => define #linkage #int @f(ptr dereferenceable(#bytes) %p) {
        %q = load ptr, ptr %p, !align #single
        %x = load i32, ptr %q, !range #range
        ret i32 %x
    })?;
    module.verify().unwrap();
    let text = module.to_string();
    for part in [
        "@count = internal global i32 0, !mine !0",
        "define internal i32 @f(ptr dereferenceable(24) %p)",
        "!align !0",
        "!range !1",
        "!0 = !{i64 8}",
        "!1 = !{i32 0, i32 9}",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let string = context.metadata_string("no node");
    let error = ir!(builder, module => @other = global i32 0, !mine #string).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("`#string` is not a metadata node"),
        "{error}"
    );
    Ok(())
}

#[test]
fn block_addresses() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, f) = (&bench.builder, bench.function);
    let (entry, blocks) = (
        builder.get_insert_block().unwrap(),
        ["a", "b"].map(|name| context.append_basic_block(f, name)),
    );
    let table = ir!(builder, bench.module => @table = constant [2 x ptr] [#(ptr blockaddress(#f, #blocks)),*])?;
    let error = ir!(builder => freeze ptr blockaddress(@f, #entry)).unwrap_err();
    assert!(error.to_string().contains("entry block"), "{error}");
    ir!(builder => {
        %at = getelementptr ptr, ptr #table, i32 #{bench.param(0)}
        %to = load ptr, ptr %at
        indirectbr ptr %to, [#(label #blocks),*]
    })?;
    for (block, value) in blocks.into_iter().zip([10, 20]) {
        builder.position_at_end(block);
        ir!(builder => ret i32 #value)?;
    }
    assert_eq!(bench.run([0, 1])?, [10, 20]);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn debug_records_go_where_the_builder_is() -> Outcome {
    use ir_runtime::inkwell::debug_info::*;
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, a, flags) = (&bench.builder, bench.param(0), DIFlags::ZERO);
    let (info, unit) = bench.module.create_debug_info_builder(
        true, DWARFSourceLanguage::C, "f.c", ".", "", false, "", 0, "", DWARFEmissionKind::Full, 0, false, false, "", "",
    );
    let (file, int) = (unit.get_file(), info.create_basic_type("int", 32, 5, flags).unwrap().as_type());
    let ty = info.create_subroutine_type(file, None, &[], flags);
    let function = info.create_function(file.as_debug_info_scope(), "f", None, file, 1, ty, false, true, 1, flags, false);
    bench.function.set_subprogram(function);
    let scope = function.as_debug_info_scope();
    let variable = info.create_auto_variable(scope, "x", file, 1, int, true, flags, 0);
    let (expression, location) = (info.create_expression(vec![]), info.create_debug_location(&context, 2, 1, scope, None));

    ir!(builder => #dbg_value(i32 #a, #variable, #expression, #location))?;
    let sum = ir!(builder => {
        %sum = add i32 #a, 1, !dbg #location
        #dbg_value(i32 %sum, #variable, #expression, #location)
        %0 = add i32 %sum, 1
        yield %0
    })?;
    let ret = ir!(builder => ret i32 #sum)?;
    builder.position_before(&ret);
    ir!(builder => #dbg_value(i32 7, #variable, #expression, #location))?;
    let error = ir!(builder => #dbg_declare(_ #a, #variable, #expression, #location)).unwrap_err();
    assert!(error.to_string().contains("pointer"), "{error}");
    info.finalize();
    let code = bench.code();
    let starts: Vec<_> = code[1..].iter().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(starts, [
        "#dbg_value(i32 %a", "%sum = add i32 %a", "#dbg_value(i32 %sum", "%0 = add i32 %sum", "#dbg_value(i32 7", "ret i32 %0",
    ]);
    assert!(code[2].contains("!dbg"), "{code:?}");
    Ok(())
}
