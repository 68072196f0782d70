//! Each kind of splice, and the types that results come out as.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, VectorType};
use ir_runtime::inkwell::values::*;
use ir_runtime::inkwell::{AddressSpace, FloatPredicate, IntPredicate};
use ir_runtime::{Opt, ir};

use crate::{Bench, Outcome};

#[test]
fn one_instruction_gives_its_value() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, x) = (&bench.builder, bench.param(0));
    let sum: IntValue = ir!(builder => add nsw i32 #x, 1)?;
    let ret: InstructionValue = ir!(builder => ret i32 #sum)?;
    assert_eq!(ret.get_opcode(), InstructionOpcode::Return);
    assert_eq!(
        bench.code(),
        ["entry:", "%0 = add nsw i32 %a, 1", "ret i32 %0"]
    );
    Ok(())
}

#[test]
fn a_result_follows_the_rust_type_of_its_type() -> Outcome {
    let context = Context::create();
    let ty = context.i64_type();
    let bench = Bench::of(&context, ty, 2);
    let (builder, x, y) = (&bench.builder, bench.param(0), bench.param(1));
    let (quotient, rest): (IntValue, IntValue) = ir!(builder => {
        %q = sdiv #ty #x, #y
        %r = srem #ty #x, #y
        yield %q, %r
    })?;
    let any = ty.as_basic_type_enum();
    let sum: BasicValueEnum = ir!(builder => add #any #quotient, #rest)?;
    let less: IntValue = ir!(builder => icmp slt #ty #sum, 0)?;
    let wide: IntValue = ir!(builder => zext _ #less to #ty)?;
    let total: IntValue = ir!(builder => sub _ #wide, #sum)?;
    ir!(builder => ret _ #total)?;
    let f = bench.compile(Opt::None)?.get::<fn(i64, i64) -> i64>("f")?;
    assert_eq!(unsafe { [f.call(17, 5), f.call(-17, 5)] }, [-5, 6]);
    Ok(())
}

#[test]
fn floats_vectors_and_pointers_come_out_as_themselves() -> Outcome {
    let context = Context::create();
    let (float, pointer) = (
        context.f32_type(),
        context.ptr_type(AddressSpace::default()),
    );
    let (vector, lanes) = (float.vec_type(4), 4_usize);
    let bench = Bench::new(&context, float.fn_type(&[pointer.into()], false));
    let (builder, p) = (&bench.builder, bench.param(0));
    let weights = [1.0_f32, 2.0, 3.0, 4.0];

    let second: PointerValue = ir!(builder => getelementptr inbounds #float, #pointer #p, i64 1)?;
    let loaded: VectorValue = ir!(builder => load <#lanes x float>, ptr #second, align #{lanes})?;
    let scaled: VectorValue = ir!(builder => fmul #vector #loaded, #weights)?;
    let positive: VectorValue = ir!(builder => fcmp ogt #vector #scaled, 0.0)?;
    let kept: VectorValue = ir!(builder => select _ #positive, _ #scaled, _ zeroinitializer)?;
    let sum: FloatValue =
        ir!(builder => call #float @llvm.vector.reduce.fadd(#float 0.5, _ #kept))?;
    ir!(builder => ret #float #sum)?;

    let f = bench
        .compile(Opt::None)?
        .get::<fn(*const f32) -> f32>("f")?;
    assert_eq!(unsafe { f.call([9.0, 1.0, -1.0, 1.0, 2.0].as_ptr()) }, 12.5);
    Ok(())
}

#[test]
fn rust_data_becomes_a_constant_of_the_written_type() -> Outcome {
    let context = Context::create();
    let bench = Bench::new(
        &context,
        context
            .void_type()
            .fn_type(&[context.ptr_type(AddressSpace::default()).into()], false),
    );
    let (builder, p) = (&bench.builder, bench.param(0));
    let (bytes, grid, tenth) = (b"hi".to_vec(), [[1, 2], [3, 4]], 0.1_f64);
    ir!(builder => {
        store i8 #{255_u32}, ptr #p
        store i8 #{-128_i64}, ptr #p
        store i128 #{u128::MAX - 1}, ptr #p
        store i256 #{-2}, ptr #p
        store i1 #{true}, ptr #p
        store float #tenth, ptr #p
        store [#{bytes.len()} x i8] #bytes, ptr #p
        store [2 x <2 x i16>] #grid, ptr #p
        store _ #{7_u16}, ptr #p
        store { i8, [1 x i8] } { i8 #{bytes[0]}, [1 x i8] #{bytes[1..]} }, ptr #p
        ret void
    })?;
    let stored: Vec<_> = bench
        .code()
        .iter()
        .filter_map(|line| Some(line.split_once(", ptr")?.0.to_owned()))
        .collect();
    assert_eq!(
        stored,
        [
            "store i8 -1",
            "store i8 -128",
            "store i128 -2",
            "store i256 -2",
            "store i1 true",
            &format!("store float {}", printed_tenth(&context)),
            "store [2 x i8] c\"hi\"",
            "store [2 x <2 x i16>] [<2 x i16> <i16 1, i16 2>, <2 x i16> <i16 3, i16 4>]",
            "store i16 7",
            "store { i8, [1 x i8] } { i8 104, [1 x i8] c\"i\" }",
        ]
    );
    Ok(())
}

#[test]
fn predicates_and_opcodes_are_spliced() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 2);
    let (builder, x, y) = (&bench.builder, bench.param(0), bench.param(1));
    let (int, float) = (IntPredicate::ULE, FloatPredicate::UNE);
    let (operation, cast) = (InstructionOpcode::Mul, InstructionOpcode::SIToFP);
    ir!(builder => {
        %product = #operation nsw i32 #x, #y
        %real = #cast i32 %product to double
        %p = icmp #int i32 %product, 3
        %q = fcmp #float double %real, 1.0
        ret i32 %product
    })?;
    assert_eq!(
        bench.code()[1..5],
        [
            "%product = mul nsw i32 %a, %b",
            "%real = sitofp i32 %product to double",
            "%p = icmp ule i32 %product, 3",
            "%q = fcmp une double %real, 1.000000e+00",
        ]
    );
    Ok(())
}

#[test]
fn a_cast_to_the_same_type_is_the_value() -> Outcome {
    let context = Context::create();
    let ty = context.i32_type();
    let bench = Bench::of(&context, ty, 1);
    let (builder, x) = (&bench.builder, bench.param(0).into_int_value());
    let same = ir!(builder => { %same = zext nneg _ #x to #ty yield %same })?;
    assert_eq!(same, x);
    ir!(builder => ret i32 #same)?;
    assert_eq!(bench.code(), ["entry:", "ret i32 %a"]);
    Ok(())
}

#[test]
fn an_operation_on_constants_stays_an_instruction() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 0);
    let (builder, one) = (&bench.builder, context.i32_type().const_int(1, false));
    ir!(builder => { %three = add nsw i32 #one, 2 ret i32 %three })?;
    assert_eq!(
        bench.code(),
        ["entry:", "%three = add nsw i32 1, 2", "ret i32 %three"]
    );
    Ok(())
}

#[test]
fn a_splice_runs_once_just_before_its_instruction_and_may_emit() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, x) = (&bench.builder, bench.param(0));
    let mut runs = 0;
    ir!(builder => {
        %first = add i32 #x, 1
        %third = add i32 %first, #{ runs += 1; ir!(builder => { %second = mul i32 #x, 2 yield %second })? }
        ret i32 %third
    })?;
    assert_eq!(runs, 1);
    assert_eq!(
        bench.code()[1..4],
        [
            "%first = add i32 %a, 1",
            "%second = mul i32 %a, 2",
            "%third = add i32 %first, %second"
        ]
    );
    Ok(())
}

#[test]
fn names_are_looked_up_in_the_module() -> Outcome {
    let context = Context::create();
    let int = context.i32_type();
    let bench = Bench::of(&context, int, 1);
    let pair = context.opaque_struct_type("struct.pair");
    pair.set_body(&[int.into(), int.into()], false);
    let values = [3, 40].map(|value| int.const_int(value, false).into());
    bench
        .module
        .add_global(pair, None, "table")
        .set_initializer(&pair.const_named_struct(&values));
    let (builder, x, name) = (&bench.builder, bench.param(0), String::from("table"));
    ir!(builder => {
        %at = getelementptr %struct.pair, ptr @table, i32 0, i32 #{1}
        %second = load i32, ptr %at, !invariant.load !{}
        %first = load i32, ptr @#name
        %product = mul i32 %first, #x
        %sum = add i32 %product, %second
        ret i32 %sum
    })?;
    assert!(bench.code()[2].contains("!invariant.load"));
    assert_eq!(bench.run([0, 2])?, [40, 46]);
    Ok(())
}

#[test]
fn intrinsics_are_declared_and_mangled_from_their_operands() -> Outcome {
    let context = Context::create();
    let (short, vector) = (context.i16_type(), context.i32_type().vec_type(4));
    let bench = Bench::new(
        &context,
        context
            .void_type()
            .fn_type(&[short.into(), vector.into()], false),
    );
    let builder = &bench.builder;
    for v in [bench.param(0), bench.param(1), bench.param(0)] {
        let ty = v.get_type();
        let count = ir!(builder => call #ty @llvm.ctpop(#ty #v))?;
        assert_eq!(count.get_type(), ty);
        assert_eq!(
            ir!(builder => call _ @llvm.smax(_ #v, _ #count))?.get_type(),
            ty
        );
    }
    ir!(builder => { call void @llvm.donothing() ret void })?;
    bench.code();
    let names: Vec<_> = bench
        .module
        .get_functions()
        .map(|f| f.get_name().to_str().unwrap().to_owned())
        .collect();
    assert_eq!(
        names,
        [
            "f",
            "llvm.ctpop.i16",
            "llvm.smax.i16",
            "llvm.ctpop.v4i32",
            "llvm.smax.v4i32",
            "llvm.donothing"
        ]
    );
    Ok(())
}

#[test]
fn a_call_inherits_its_callees_type_and_convention() -> Outcome {
    let context = Context::create();
    let int = context.i32_type();
    let bench = Bench::of(&context, int, 1);
    let (builder, module, x) = (&bench.builder, &bench.module, bench.param(0));
    let callee = ir!(builder, module => define private fastcc i32 @less(i32 %a, i32 %b) {
        %r = sub i32 %a, %b
        ret i32 %r
    })?;
    let args = [x, int.const_int(2, false).into()];
    let first = ir!(builder => call _ #callee(#(_ #args),*))?;
    let second = ir!(builder => call i32 @less(_ #first, _ 10))?;
    let pointer = callee.as_global_value().as_pointer_value();
    let third =
        ir!(builder => call fastcc #{callee.get_type()} #pointer(#(#int #{[second, second]}),*))?;
    ir!(builder => { %r = add i32 #second, #third ret i32 %r })?;
    assert_eq!(
        bench
            .code()
            .iter()
            .filter(|line| line.contains("call fastcc i32 @less"))
            .count(),
        3
    );
    assert_eq!(bench.run([20])?, [8]);
    Ok(())
}

#[test]
fn a_variadic_callee_takes_further_arguments() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 1);
    let (builder, module, x) = (&bench.builder, &bench.module, bench.param(0));
    let snprintf = ir!(builder, module => declare i32 @snprintf(ptr, i64, ptr, ...))?;
    let format = builder.build_global_string_ptr("%d", "format").unwrap();
    ir!(builder => { %len = call i32 #snprintf(ptr null, _ 0, _ #format, _ #x) ret i32 %len })?;
    assert_eq!(bench.run([7, -1234])?, [1, 5]);
    Ok(())
}

#[test]
fn repetitions_give_cases_edges_and_indices() -> Outcome {
    let context = Context::create();
    let ty = context.i32_type();
    let bench = Bench::of(&context, ty, 1);
    let (builder, tag) = (&bench.builder, bench.param(0));
    let block = |name| context.append_basic_block(bench.function, name);
    let (keys, arms, otherwise, join) = (
        vec![3, 5],
        [block("three"), block("five")],
        block("other"),
        block("join"),
    );
    ir!(builder => switch i32 #tag, label #otherwise [ #(i32 #keys, label #arms)* ])?;
    let blocks = [arms[0], arms[1], otherwise];
    for block in blocks {
        builder.position_at_end(block);
        ir!(builder => br label #join)?;
    }

    builder.position_at_end(join);
    let values = (0..3).map(|index| 10 * index);
    let v: IntValue = ir!(builder => phi #ty #([#values, #blocks]),*)?;
    let open: PhiValue = ir!(builder => phi #ty)?;
    open.add_incoming(&blocks.map(|block| (&tag as &dyn BasicValue, block)));
    let path = &[1_u32, 0][..];
    ir!(builder => {
        %nested = insertvalue { i8, [1 x i32] } poison, i32 #v, #(#path),*
        %slot = alloca { i8, [1 x i32] }
        store _ %nested, ptr %slot
        %at = getelementptr { i8, [1 x i32] }, ptr %slot, i32 0, #(i32 #path),*
        %v = load i32, ptr %at
        %sum = add i32 %v, #open
        ret i32 %sum
    })?;
    assert_eq!(bench.run([3, 5, 7])?, [3, 15, 27]);
    Ok(())
}

#[test]
fn repetitions_give_parameters() -> Outcome {
    let context = Context::create();
    let bench = Bench::of(&context, context.i32_type(), 0);
    let (builder, module, name) = (&bench.builder, &bench.module, "pow");
    let types: Vec<BasicTypeEnum> = vec![context.f64_type().into(); 2];
    let external = ir!(builder, module => declare double @#name(#(#types),*))?;
    assert_eq!(
        external.get_type().print_to_string().to_string(),
        "double (double, double)"
    );
    let none: [BasicMetadataTypeEnum; 0] = [];
    let other =
        ir!(builder, module => declare void @other(#(#none),*, i8 signext, #(#types noundef),*))?;
    assert!(
        other
            .print_to_string()
            .to_string()
            .contains("@other(i8 signext, double noundef, double noundef)")
    );
    Ok(())
}

#[test]
fn a_literal_takes_a_spliced_float_type() -> Outcome {
    let context = Context::create();
    let (ty, lanes) = (context.f32_type(), context.f64_type().vec_type(2));
    let bench = Bench::of(&context, ty, 1);
    let (builder, x) = (&bench.builder, bench.param(0));
    ir!(builder => fneg #lanes -3)?;
    assert!(ir!(builder => fadd #ty #x, 16777217).is_err());
    ir!(builder => {
        %sum = fadd #ty #x, 1
        %tenth = fmul _ %sum, 0.1
        ret _ %tenth
    })?;
    // LLVM 19 prints each lane, and later versions a `splat`.
    let splat = VectorType::const_vector(&[context.f64_type().const_float(-3.0); 2]);
    assert_eq!(
        bench.code()[1..4],
        [
            &format!("%0 = fneg {}", splat.print_to_string().to_string()),
            "%sum = fadd float %a, 1.000000e+00",
            &format!("%tenth = fmul float %sum, {}", printed_tenth(&context))
        ]
    );
    Ok(())
}

/// The `float` nearest to 0.1, which LLVM 23 prints in decimal and earlier versions in hexadecimal.
fn printed_tenth(context: &Context) -> String {
    let printed = context.f32_type().const_float(0.1).print_to_string();
    printed.to_string().replace("float ", "")
}
