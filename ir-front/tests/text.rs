//! What the files under `tests/errors` cannot hold: inputs at the limits, and bytes that are not text.

use ir_front::check::Lints;
use ir_front::diagnostic::Diagnostics;
use ir_front::parse::Grammar;
use ir_front::source::{MAX_BYTES, Source, Sources};
use ir_model::{
    AttributeKind, Float, FloatKind, GlobalKind, Int, MAX_DEPTH, Metadata, Module, Value,
};

/// The module, or its rendered mistakes. It is read on a stack of 2 MB.
fn read_source(source: Source) -> Result<Module, Vec<String>> {
    let read = move || {
        let (sources, mut diagnostics) = (Sources::from(source), Diagnostics::default());
        match ir_front::analyse(
            &sources,
            Grammar::Module,
            Lints::default(),
            &mut diagnostics,
        ) {
            Ok(checked) => Ok(checked.into_module()),
            Err(_) => Err(diagnostics
                .into_sorted()
                .iter()
                .map(|error| error.render(&sources))
                .collect()),
        }
    };
    std::thread::Builder::new()
        .stack_size(2_000_000)
        .spawn(read)
        .unwrap()
        .join()
        .unwrap()
}

fn read(text: impl Into<Vec<u8>>) -> Result<Module, Vec<String>> {
    read_source(Source::file("a.ll", text))
}

#[track_caller]
fn only_error(text: impl Into<Vec<u8>>) -> String {
    let mut errors = read(text).map(drop).unwrap_err();
    assert_eq!(errors.len(), 1, "{errors:#?}");
    errors.remove(0)
}

fn first_initializer(module: &Module) -> Value {
    match &module.tables.globals[module.tables.order[0]].kind {
        GlobalKind::Variable(variable) => variable.initializer.clone().unwrap().value,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn constant(text: &str) -> Value {
    first_initializer(&read(format!("@a = global {text}")).unwrap())
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
        [open.repeat(depth), core.into(), close.repeat(depth)].concat()
    }
    fn chain(open: &str, close: &str, depth: usize) -> String {
        let links = (1..=depth).map(|n| format!("%t{n} = type {open} %t{} {close}\n", n - 1));
        format!(
            "%t0 = type i8\n{}@a = global %t{depth} zeroinitializer",
            links.collect::<String>()
        )
    }
    let shapes: [fn(usize) -> String; 8] = [
        |depth| format!("@a = global {} undef", nest("[1 x ", "i8", "]", depth)),
        |depth| format!("@a = global {} undef", nest("{", "i8", "}", depth)),
        |depth| format!("@a = global {} null", nest("void (", "i8", ")*", depth)),
        |depth| {
            format!(
                "@a = global {}",
                nest("ptr getelementptr (i8, ", "ptr @a", ", i32 1)", depth)
            )
        },
        |depth| format!("!0 = {}", nest("!{", "", "}", depth)),
        |depth| chain("{", "}", depth),
        |depth| chain("[1 x", "]", depth),
        |depth| {
            let opens: String = (1..=depth).rev().map(|n| format!("%t{n} {{ ")).collect();
            format!(
                "{}\n@b = global {opens} i8 1 {}",
                chain("{", "}", depth),
                "}".repeat(depth)
            )
        },
    ];
    for (index, shape) in shapes.iter().enumerate() {
        assert_eq!(read(shape(MAX_DEPTH)).err(), None, "shape {index}");
        for depth in [MAX_DEPTH + 1, 20 * MAX_DEPTH] {
            let errors = read(shape(depth)).map(drop).unwrap_err();
            assert!(
                errors.iter().all(|error| error.contains("256 deep")),
                "shape {index}: {errors:#?}"
            );
        }
    }
}

#[test]
fn numbered_metadata_may_form_a_long_chain() {
    let links: String = (0..20_000)
        .map(|n| format!("!{n} = !{{!{}}}\n", n + 1))
        .collect();
    assert_eq!(
        read(links + "!20000 = !{}").unwrap().tables.nodes.len(),
        20_001
    );
}

#[test]
fn too_much_text_is_refused() {
    assert!(only_error(vec![b' '; MAX_BYTES + 1]).contains("at most 16 MiB"));
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    let errors = read("@a = ?\n".repeat(1500)).map(drop).unwrap_err();
    assert_eq!(errors.len(), 1001);
    assert!(errors[1000].starts_with("500 more mistakes"));
}

#[test]
fn huge_types_take_no_room() {
    assert!(matches!(
        constant("[4294967295 x i8] zeroinitializer"),
        Value::Zero
    ));
    assert!(matches!(
        constant("i8388608 -1"),
        Value::Int(Int::Small(-1))
    ));
    assert!(
        only_error(format!("@a = global i8388608 {}", "9".repeat(1 << 20))).contains("hexadecimal")
    );
}

#[test]
fn long_arrays_are_packed() {
    let elements: Vec<_> = (-50..50).map(|n| format!("i16 {n}")).collect();
    let Value::Data { bytes, .. } = constant(&format!("[100 x i16] [{}]", elements.join(", ")))
    else {
        panic!("not packed");
    };
    assert_eq!(
        bytes,
        (-50..50).flat_map(i16::to_le_bytes).collect::<Vec<_>>()
    );
    let inexact = format!(
        "@a = global [100 x float] [{}float 1.0e99]",
        "float 0.5, ".repeat(99)
    );
    assert!(only_error(inexact).contains("a.ll:1:1123"));
}

#[test]
fn integers_have_the_bits_that_llvm_gives_them() {
    for (literal, bits, words) in [
        ("i8 300", 8, &[44][..]),
        ("i8 -200", 8, &[56]),
        ("i32 s0x0FF", 32, &[0xFFFF_FFFF]),
        ("i32 u0xFF", 32, &[255]),
        ("i65 -1", 65, &[u64::MAX, 1]),
        (
            "i129 340282366920938463463374607431768211457",
            129,
            &[1, 0, 1],
        ),
        (
            "i192 -340282366920938463463374607431768211456",
            192,
            &[0, 0, u64::MAX],
        ),
    ] {
        assert!(
            matches!(constant(literal), Value::Int(int) if int.words(bits) == words),
            "{literal}"
        );
    }
    let fits = |value| Int::Small(value).fits(8);
    assert_eq!([-129, -128, 255, 256].map(fits), [false, true, true, false]);
}

#[test]
fn floats_convert_only_when_nothing_is_lost() {
    let double = |bits| Float {
        kind: FloatKind::Double,
        bits,
    };
    assert_eq!(Float::from(1.5).exactly(FloatKind::Half), Some(0x3E00));
    assert_eq!(Float::from(0.1).exactly(FloatKind::Float), None);
    assert_eq!(
        Float::from(0.1).rounded(FloatKind::Float),
        Some(0.1f32.to_bits().into())
    );
    assert_eq!(Float::from(1e300).rounded(FloatKind::Float), None);
    assert_eq!(
        double(0x7FF0_0000_2000_0000).exactly(FloatKind::Float),
        Some(0x7F80_0001),
        "stays signalling"
    );
    assert_eq!(
        double(0x7FF8_0000_0000_0001).exactly(FloatKind::Float),
        None
    );
    let one = constant("fp128 0xL00000000000000003FFF000000000000");
    assert!(matches!(one, Value::Float(float) if float.bits == 0x3FFF << 112));
}

#[test]
fn strings_do_not_depend_on_line_ends() {
    assert!(
        matches!(constant("[4 x i8] c\"a\r\n\\0D\\\\\""), Value::String(bytes) if bytes == b"a\n\r\\")
    );
}

#[test]
fn only_tokens_get_a_final_nul() {
    let source = Source::file("a.rs", "@s = constant [3 x i8] c\"hi\"");
    assert!(read_source(source.clone()).is_err());
    let module = read_source(Source {
        from_tokens: true,
        ..source
    })
    .unwrap();
    assert!(matches!(first_initializer(&module), Value::String(bytes) if bytes == b"hi\0"));
}

#[test]
fn comments_may_be_in_any_encoding() {
    assert!(read(b"; caf\xE9 \xD6\xD0\0\r/* \xFF\n */ @a = global i8 0 ; \x80").is_ok());
    assert!(only_error(b"\xFF\xFE;\0").contains("UTF-16"));
    assert!(only_error(b"BC\xC0\xDE").contains("llvm-dis"));
}

#[test]
fn the_caret_stands_under_the_mistake() {
    let rendered = only_error("\n\t@\"中文\" = global int 0 ; é");
    let excerpt =
        " --> a.ll:2:17\n2 |     @\"中文\" = global int 0 ; é\n  |                      ^^^";
    assert!(rendered.ends_with(excerpt), "{rendered}");
    let rendered = only_error(b"@a = global int 0 ; \xFF\x1B");
    assert!(
        rendered.ends_with("int 0 ; \u{FFFD}\u{FFFD}\n  |             ^^^"),
        "{rendered}"
    );
}

#[test]
fn a_long_line_is_shown_around_the_mistake() {
    let filler = format!("/* {} */", "é".repeat(5000));
    let rendered = only_error(format!("{filler} @a = global int 0 {filler}"));
    let [_, place, line, carets] = rendered.lines().collect::<Vec<_>>()[..] else {
        panic!("{rendered}")
    };
    assert_eq!(place, " --> a.ll:1:5020");
    assert!(
        line.starts_with("1 | ...é") && line.ends_with("é...") && line.len() < 250,
        "{line}"
    );
    assert_eq!(
        line[..line.find("int").unwrap()].chars().count(),
        carets.find('^').unwrap()
    );
}

#[test]
fn positions_count_from_where_a_string_starts_in_its_file() {
    let source = Source::file("a.rs", "@a = global i8 0 @a = global i8 1");
    let errors = read_source(Source {
        line: 7,
        column: 10,
        ..source
    })
    .map(drop)
    .unwrap_err();
    assert!(
        errors[0].contains("a.rs:7:28") && errors[0].ends_with("the first definition is at line 7"),
        "{errors:?}"
    );
}

#[test]
fn debug_info_is_dropped() {
    let module = read(
        "define void @f(i32 %a) !dbg !1 {
         top:
           #dbg_value(i32 %a, !2, !DIExpression(), !3)
           tail call void @llvm.dbg.value(metadata i32 %a, metadata !2, metadata !DIExpression()), !dbg !3
           br label %next, !dbg !99, !llvm.loop !4
         next:
           br label %next, !llvm.loop !5
         }
         declare void @llvm.dbg.value(metadata, metadata, metadata) #1
         !llvm.dbg.cu = !{!0}
         !llvm.module.flags = !{!7}
         !0 = distinct !DICompileUnit(language: DW_LANG_C, flags: DIFlagA | DIFlagB)
         !3 = !DILocation(line: 1, scope: !1)
         !4 = distinct !{!4, !3}
         !5 = distinct !{!5, !3, !{!\"llvm.loop.mustprogress\"}}
         !7 = !{i32 2, !\"Debug Info Version\", i32 3}",
    )
    .unwrap();
    assert_eq!(
        (
            module.tables.globals.len(),
            module.tables.named_metadata.len()
        ),
        (1, 0)
    );
    let [top, next] = [0, 1].map(|block| &module.bodies[0].blocks[block].instructions);
    assert!(top.len() == 1 && top[0].head.attachments.is_empty());
    assert_eq!(
        module.tables.nodes[next[0].head.attachments[0].node]
            .operands
            .len(),
        2
    );
}

#[test]
fn old_attributes_and_flags_are_upgraded() {
    let module = read(
        "declare void @f() argmemonly readonly #0
         attributes #0 = { align=16 cold }
         !llvm.module.flags = !{!0}
         !0 = !{i32 7, !\"PIC Level\", i32 2}",
    )
    .unwrap();
    let tables = &module.tables;
    let global = &tables.globals[tables.order[0]];
    let GlobalKind::Function(function) = &global.kind else {
        panic!()
    };
    assert_eq!(
        function.attributes.function[0].kind,
        AttributeKind::Spelled("memory(argmem: read)".into())
    );
    assert_eq!(global.symbol.align, Some(16));
    let behaviour = &tables.nodes[tables.named_metadata[0].nodes[0]].operands[0];
    assert!(
        matches!(behaviour, Metadata::Value(it) if matches!(it.value, Value::Int(Int::Small(8))))
    );
}

#[test]
fn spaces_from_a_web_page_count_as_spaces_except_in_strings() {
    let plain =
        "@a = global [4 x i8] c\"\u{A0}é\" ; \"\ndefine i8 @f() {\nstart:\n  ret i8 -12 /* \" */ }";
    let spaces = [
        "\u{A0}",
        "\u{2003}",
        "\u{202F}",
        "\u{3000}",
        "\u{2028}",
        " \u{200B}",
    ];
    let mut texts = spaces.map(|space| plain.replace(' ', space)).to_vec();
    for invisible in ["\u{AD}", "\u{200B}", "\u{200D}", "\u{2060}", "\u{FEFF}"] {
        let mut text = plain.to_owned();
        for piece in ["@", "glo", "] c", "\n", "start", "-1"] {
            text = text.replace(piece, &format!("{piece}{invisible}"));
        }
        texts.push(text);
    }
    for text in texts {
        let value = first_initializer(&read(text.as_str()).unwrap());
        assert!(
            matches!(value, Value::String(bytes) if bytes == "\u{A0}é".as_bytes()),
            "{text}"
        );
    }
    let error = only_error("@a\u{A0}=\u{3000}global ptr @b\u{200B}c");
    assert!(
        error.contains("`@bc`") && error.contains("a.ll:1:17"),
        "{error}"
    );
}

#[test]
fn a_decimal_is_rounded_once_to_its_type() {
    for (literal, bits) in [
        ("half 0.1", 0x2E66),
        ("float 0.1", 0x3DCC_CCCD),
        // Through a `double`, this would tie and round down.
        ("float 1.00000005960464477539062500001", 0x3F80_0001),
        ("x86_fp80 0.1", 0x3FFB_CCCC_CCCC_CCCC_CCCD),
        ("float -0x1.8p-1", 0xBF40_0000),
        ("float -snan(0x1)", 0xFF80_0001),
        ("double +qnan", 0x7FF8 << 48),
    ] {
        assert!(
            matches!(constant(literal), Value::Float(float) if float.bits == bits),
            "{literal}"
        );
    }
}
