//! Where instructions go: before others, in the entry block, and with the builder's debug location.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::debug_info::{
    AsDIScope, DIFlags, DIFlagsConstants, DWARFEmissionKind, DWARFSourceLanguage,
};
use ir_runtime::inkwell::memory_buffer::MemoryBuffer;
use ir_runtime::inkwell::values::BasicValue;
use ir_runtime::ir;

use crate::{Bench, Outcome};

#[test]
fn a_fragment_goes_before_an_instruction() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, x) = (&bench.builder, bench.param(0));
    builder.position_before(&ir!(builder => ret i32 #x)?);
    ir!(builder => { %one = add i32 #x, 1 rust void () { ir!(builder => { %two = add i32 #x, 2 })? } })?;
    ir!(builder => { %three = add i32 #x, 3 })?;
    assert_eq!(
        bench.code(),
        [
            "entry:",
            "%one = add i32 %a, 1",
            "%two = add i32 %a, 2",
            "%three = add i32 %a, 3",
            "ret i32 %a"
        ]
    );
    Ok(())
}

#[test]
fn branches_before_an_instruction_take_the_rest_of_the_block_along() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, x) = (&bench.builder, bench.param(0));
    let (i, next) = ir!(builder => {
    start:
        br label %loop
    loop:
        %i = phi i32 [0, %start], [%next, %loop]
        %next = add i32 %i, 1
        %more = icmp slt i32 %next, 5
        br i1 %more, label %loop, label %done
    done:
        %last = phi i32 [%next, %loop]
        ret i32 %last
    unused:
        yield %i, %next
    })?;
    ir!(builder => unreachable)?;

    builder.position_before(&next.as_instruction_value().unwrap());
    ir!(builder => {
        %found = icmp eq i32 #i, #x
        br i1 %found, label %leave, label %on
    leave:
        ret i32 -1
    on:
    })?;
    ir!(builder => { %marker = freeze i32 #i })?;
    let code = bench.code();
    let on = code.iter().position(|line| line == "on:").unwrap();
    assert_eq!(
        code[on + 1..on + 3],
        ["%marker = freeze i32 %i", "%next = add i32 %i, 1"]
    );
    assert_eq!(bench.run([3, 9])?, [-1, 5]);
    Ok(())
}

#[test]
fn a_slot_in_a_long_loop_takes_constant_stack() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, turns) = (&bench.builder, bench.param(0));
    ir!(builder => {
    start:
        br label %loop
    loop:
        %i = phi i32 [0, %start], [%next, %loop]
        %slot = alloca [64 x i8]
        store volatile i32 %i, ptr %slot
        %next = add i32 %i, 1
        %more = icmp slt i32 %next, #turns
        br i1 %more, label %loop, label %done
    done:
        %sized = alloca i8, i32 %next
        ret i32 %next
    })?;
    let code = bench.code();
    assert_eq!(code[1], "%slot = alloca [64 x i8], align 1");
    assert_eq!(
        code[code.len() - 2],
        "%sized = alloca i8, i32 %next, align 1"
    );
    let sized = bench
        .function
        .get_last_basic_block()
        .unwrap()
        .get_first_instruction()
        .unwrap();
    sized.erase_from_basic_block();
    assert_eq!(bench.run([10_000_000])?, [10_000_000]);
    Ok(())
}

#[test]
fn instructions_have_the_builders_debug_location_and_a_function_does_not() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, module, x) = (&bench.builder, &bench.module, bench.param(0));
    let (language, kind) = (DWARFSourceLanguage::C, DWARFEmissionKind::Full);
    let (info, unit) = module.create_debug_info_builder(
        true, language, "a.c", ".", "", false, "", 0, "", kind, 0, false, false, "", "",
    );
    let (file, flags) = (unit.get_file(), DIFlags::ZERO);
    let ty = info.create_subroutine_type(file, None, &[], flags);
    let scope = info.create_function(
        unit.as_debug_info_scope(),
        "f",
        None,
        file,
        1,
        ty,
        false,
        true,
        1,
        flags,
        false,
    );
    bench.function.set_subprogram(scope);
    let location = info.create_debug_location(&context, 7, 3, scope.as_debug_info_scope(), None);
    builder.set_current_debug_location(location);

    let helper = ir!(builder, module => define private i32 @helper(i32 %x) { ret i32 %x })?;
    assert_eq!(builder.get_current_debug_location(), Some(location));
    let go_to = |line| {
        let scope = scope.as_debug_info_scope();
        builder
            .set_current_debug_location(info.create_debug_location(&context, line, 1, scope, None));
    };
    let operand = || {
        go_to(50);
        ir!(builder => freeze i32 #x)
    };
    let (after_splice, after_hole, after_setting) = ir!(builder => {
        %p = add i32 #{operand()?}, 1
        %o = rust i32 () { operand()? }
        %q = add i32 %o, 1
        rust void () { go_to(9) }
        %r = add i32 %o, 2
        yield %p, %q, %r
    })?;
    let lines = [after_splice, after_hole, after_setting].map(|value| {
        value
            .as_instruction()
            .unwrap()
            .get_debug_location()
            .unwrap()
            .get_line()
    });
    assert_eq!(lines, [7, 7, 9]);
    ir!(builder => { br label %next next: %r = call i32 #helper(i32 #x) ret i32 %r })?;
    info.finalize();
    assert_eq!(
        bench
            .code()
            .iter()
            .filter(|line| line.contains("!dbg"))
            .count(),
        8
    );
    assert!(!helper.to_string().contains("!dbg"));
    Ok(())
}

#[test]
fn debug_records_keep_their_places_in_a_block_that_is_split() -> Outcome {
    let context = Context::create();
    let record = |value| format!("#dbg_value(i32 {value}, !4, !DIExpression(), !5)");
    let [of_phi, of_early, of_late, of_last] = ["%i", "%early", "%late", "%last"].map(record);
    let text = format!(
        r#"define i32 @f(i1 %c) !dbg !3 {{
        entry:
            br label %loop
        loop:
            %i = phi i32 [0, %entry], [%last, %loop]
            {of_phi}
            %early = add i32 %i, 1
            {of_early}
            %late = add i32 %early, 2
            {of_late}
            %last = add i32 %late, 3
            {of_last}
            br i1 %c, label %loop, label %done
        done:
            ret i32 %last
        }}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!2}}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
        !1 = !DIFile(filename: "a.c", directory: ".")
        !2 = !{{i32 2, !"Debug Info Version", i32 3}}
        !3 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{{}}), unit: !0, spFlags: DISPFlagDefinition)
        !4 = !DILocalVariable(name: "v", scope: !3)
        !5 = !DILocation(line: 1, scope: !3)"#
    );
    let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "records");
    let module = context.create_module_from_ir(buffer).unwrap();
    let (function, builder) = (module.get_function("f").unwrap(), context.create_builder());
    builder.position_before(
        &function.get_basic_blocks()[1]
            .get_instructions()
            .nth(2)
            .unwrap(),
    );
    ir!(builder => { br label %rest rest: })?;

    let bench = Bench {
        context: &context,
        module,
        builder,
        function,
    };
    let code = bench.code();
    let starts: Vec<_> = code
        .iter()
        .map(|line| line.split([',', '=']).next().unwrap().trim())
        .collect();
    assert_eq!(
        starts[2..14],
        [
            "loop:",
            "%i",
            "#dbg_value(i32 %i",
            "%early",
            "#dbg_value(i32 %early",
            "br label %rest",
            "rest:",
            "%late",
            "#dbg_value(i32 %late",
            "%last",
            "#dbg_value(i32 %last",
            "br i1 %c",
        ]
    );
    Ok(())
}
