//! What passes LLVM's verifier, and would then crash it.

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::support::get_llvm_version;
use ir_runtime::{ErrorKind, Jit, ir};

use crate::{accepted, assembly, compile, refused, sample};

#[test]
fn module_flags_and_linker_options() {
    for (list, node, expected) in [
        (
            "module.flags",
            r#"i32 2, !"PIE Level", !"big""#,
            "`PIE Level` must be an integer",
        ),
        (
            "module.flags",
            r#"i32 1, !"Code Model", i32 99"#,
            "from 0 to 4",
        ),
        (
            "module.flags",
            r#"i32 1, !"Dwarf Version", float 4.0"#,
            "`Dwarf Version`",
        ),
        ("module.flags", r#"i32 1, !"target-abi", i32 1"#, "a string"),
        (
            "module.flags",
            r#"i32 1, !"override-stack-alignment", i32 24"#,
            "power of two",
        ),
        ("linker.options", "i32 1, i32 2", "list of strings"),
        ("dependent-libraries", "", "list of strings"),
    ] {
        refused(
            &format!("!llvm.{list} = !{{!0}}\n!0 = !{{{node}}}"),
            expected,
        );
    }
}

#[test]
fn an_intrinsic_whose_lanes_disagree() {
    refused(
        "declare <2 x float> @llvm.ldexp.v2f32.i32(<2 x float>, i32)
         define <2 x float> @f(<2 x float> %x, i32 %e) {
             %r = call <2 x float> @llvm.ldexp.v2f32.i32(<2 x float> %x, i32 %e)
             ret <2 x float> %r
         }",
        "cannot have the type",
    );
}

#[test]
fn an_intrinsic_is_not_taken_for_one_that_its_name_starts_with() {
    let text = "declare void @llvm.memset.element.unordered.atomic.p0.i64(ptr, i8, i64, i32)
        define void @f(ptr %p, i64 %n) {
            call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 64 %p, i8 0, i64 %n, i32 64)
            ret void
        }";
    let error = compile(ir_runtime::Opt::None, text).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn patch_points() {
    let patch = |arguments: &str| {
        format!(
            "declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
             define void @f(ptr %p, [2 x i64] %pair) {{
                 call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, {arguments})
                 ret void
             }}"
        )
    };
    accepted(&patch("i32 16, ptr null, i32 1, ptr %p"));
    accepted(&patch(
        "i32 13, ptr inttoptr (i64 81985529216486895 to ptr), i32 0",
    ));
    refused(&patch("i32 16, ptr null, i32 3, ptr %p"), "fewer arguments");
    refused(&patch("i32 16, ptr %p, i32 0"), "constant address");
    refused(
        &patch("i32 2, ptr inttoptr (i64 8 to ptr), i32 0"),
        "at least 13 bytes",
    );
    refused(&patch("i32 -1, ptr null, i32 0"), "limited");
    refused(
        &patch("i32 16, ptr null, i32 0, [2 x i64] %pair"),
        "`[2 x i64]`",
    );
}

#[test]
fn the_exceptions_of_windows() {
    refused(
        "declare void @llvm.x86.seh.ehguard(ptr)
         define void @f(ptr %p) { call void @llvm.x86.seh.ehguard(ptr %p)  ret void }",
        "`@llvm.x86.seh`",
    );
    let landing = "declare i32 @__CxxFrameHandler3(...)
        declare void @g()
        define void @f() personality ptr @__CxxFrameHandler3 {
            invoke void @g() to label %done unwind label %pad
        pad:
            %p = landingpad { ptr, i32 } cleanup
            unreachable
        done:
            ret void
        }";
    refused(landing, "uses funclets");
    let on_windows = format!("target triple = \"x86_64-pc-windows-msvc\"\n{landing}");
    assert!(
        assembly(&on_windows)
            .unwrap_err()
            .to_string()
            .contains("uses funclets")
    );
    let funclet = on_windows.replace(
        "landingpad { ptr, i32 } cleanup",
        "cleanuppad within none []",
    );
    assert!(assembly(&funclet).unwrap().contains(".seh_handler"));
}

#[test]
fn debug_info() {
    let text = r#"
        define void @f() !dbg !3 {
            %slot = alloca i32
            #dbg_declare(ptr %slot, !5, !DIExpression(), !7)
            ret void, !dbg !7
        }
        !llvm.dbg.cu = !{!1}
        !llvm.module.flags = !{!0}
        !0 = !{i32 2, !"Debug Info Version", i32 3}
        !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
        !2 = !DIFile(filename: "f.c", directory: "")
        !3 = distinct !DISubprogram(name: "f", scope: !2, type: !4, spFlags: DISPFlagDefinition, unit: !1)
        !4 = !DISubroutineType(types: !{})
        !5 = !DILocalVariable(name: "a, type: b", scope: !3, type: !6)
        !6 = !DIDerivedType(tag: DW_TAG_typedef, name: "t", baseType: !8)
        !7 = !DILocation(line: 1, scope: !3)
        !8 = !DICompositeType(tag: DW_TAG_structure_type, name: "s", elements: !{})"#;
    let jit = Jit::builder().debug(true).build().unwrap();
    let compile = |text: &str| jit.compile(sample(&Context::create(), text));
    compile(text).unwrap();
    // LLVM 23's parser refuses this itself.
    let untyped = (get_llvm_version().0 < 23).then_some((", type: !4", "", "needs a `type`"));
    for (from, to, expected) in untyped.into_iter().chain([
        (", type: !6", "", "needs a `type`"),
        ("scope: !2", "scope: !3", "is its own `scope`"),
        ("baseType: !8", "baseType: !6", "is its own `baseType`"),
        (
            "scope: !3)",
            "scope: !9)  !9 = distinct !DILexicalBlock(scope: !3, file: !4)",
            "`!DIFile`",
        ),
        ("elements: !{}", "elements: !{!0}", "`elements`"),
    ]) {
        let text = text.replace(from, to);
        let error = compile(&text).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(assembly(&text).unwrap_err(), error);
    }

    // A file is made from a copy, in which LLVM's reader has moved this import to its function.
    let import = "!DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !3, entity: !8)";
    let text = text.replace("FullDebug", &format!("FullDebug, imports: !{{{import}}}"));
    match get_llvm_version().0 {
        ..23 => {
            let error = compile(&text).unwrap_err();
            assert!(error.to_string().contains("`retainedNodes`"), "{error}");
        }
        // Its parser has dropped the debug info as invalid.
        _ => drop(compile(&text).unwrap()),
    }
    assembly(&text).unwrap();
}

#[test]
fn a_mistyped_intrinsic_of_one_target_never_reaches_the_reader() {
    ir! {
        mod typed {
            declare <4 x i32> @llvm.aarch64.neon.smax.v4i32(<4 x i32>, <4 x i32>)
        }
        mod mistyped {
            declare i32 @llvm.aarch64.neon.bfdot.v2f32.v8i8()
        }
    }
    let context = Context::create();
    typed::module().build(&context).unwrap();
    let error = mistyped::module().build(&context).unwrap_err().to_string();
    assert!(error.contains("no current form has that type"), "{error}");
}

#[test]
fn loop_metadata() {
    let counting = |nodes: &str| {
        format!(
            "define void @f(ptr %p, i32 %n) {{
             entry:
                 br label %loop
             loop:
                 %i = phi i32 [0, %entry], [%next, %loop]
                 store volatile i32 %i, ptr %p
                 %next = add i32 %i, 1
                 %more = icmp ult i32 %next, %n
                 br i1 %more, label %loop, label %done, !llvm.loop !0
             done:
                 ret void
             }}
             !0 = distinct !{{!0, {nodes}}}"
        )
    };
    for (nodes, expected) in [
        ("null", "holds `null`"),
        ("!{}", "is empty"),
        (r#"!{!"llvm.loop.vectorize.width", null}"#, "holds `null`"),
        (r#"!{!"llvm.loop.unroll.count", !"four"}"#, "one integer"),
        (
            r#"!{!"llvm.loop.unroll.count", i32 2000000000}"#,
            "at most 4096",
        ),
        (
            r#"!{!"llvm.loop.unroll.followup_all", !{!"llvm.loop.align"}}"#,
            "`llvm.loop.align` takes",
        ),
    ] {
        refused(&counting(nodes), expected);
    }
    accepted(&counting(
        r#"!{!"llvm.loop.unroll.count", i32 4}, !{!"llvm.loop.mustprogress"}"#,
    ));
}

#[test]
fn attributes_and_attachments_of_a_function() {
    for (written, expected) in [
        (r#""stack-probe-size"="0""#, "from 1 to"),
        (r#""patchable-function-entry"="2000000000""#, "to 4096"),
        ("!section_prefix !{i8 1, i8 2}", "two strings"),
        ("!func_sanitize !{}", "two integers"),
        ("!pcsections !{i32 3}", "must hold names"),
    ] {
        refused(
            &format!("define void @f() {written} {{ ret void }}"),
            expected,
        );
    }
    accepted(
        r#"define void @f() "patchable-function-entry"="5" !section_prefix !{!"section_prefix", !"hot"} { ret void }"#,
    );
}

#[test]
fn arguments_of_intrinsics_that_llvm_takes_on_trust() {
    for (call, expected) in [
        (
            "i64 @llvm.read_register.i64(metadata !{i32 1})",
            "the register's name",
        ),
        ("ptr @llvm.frameaddress.p0(i32 2000000000)", "1024 frames"),
        (
            "i8192 @llvm.smul.fix.i8192(i8192 1, i8192 1, i32 3)",
            "4096 bits",
        ),
    ] {
        refused(
            &format!("define void @f() {{ call {call}  ret void }}"),
            expected,
        );
    }
}
