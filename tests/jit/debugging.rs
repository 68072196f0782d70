//! `IR_DUMP`, gdb and perf.

use ir_runtime::{Jit, Opt};

use crate::{call, child_task, compile, printed, rerun};

const NESTED: &str = r#"
define internal i32 @inner(i32 %x) nounwind !dbg !3 {
    %r = mul i32 %x, 8, !dbg !5
    ret i32 %r, !dbg !6
}
define i32 @outer(i32 %x) nounwind !dbg !4 {
    %r = call i32 @inner(i32 %x), !dbg !7
    ret i32 %r, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "nested.ll", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "inner", file: !1, line: 2, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "outer", file: !1, line: 6, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocation(line: 3, scope: !3)
!6 = !DILocation(line: 4, scope: !3)
!7 = !DILocation(line: 7, scope: !4)
!8 = !DISubroutineType(types: !{})"#;

fn run_nested(opt: Opt) {
    let code = compile(&Jit::builder().opt(opt).build().unwrap(), NESTED).unwrap();
    assert_eq!(call!(code, "outer", fn(i32) -> i32, 2), 16);
}

#[test]
fn the_dump_shows_what_is_asked_for() {
    if child_task().is_some() {
        return run_nested(Opt::Default);
    }
    let dump = |value| printed(rerun(&[], "dump").env("IR_DUMP", value)).1;
    let all = dump("1");
    let (before, after) = all
        .split_once("; === sample: IR after optimisation")
        .unwrap();
    assert!(
        before.contains("IR before optimisation") && before.contains("mul i32 %x, 8"),
        "{all}"
    );
    assert!(
        after.contains("shl i32 %x, 3") && after.contains("outer:") && after.contains("link took"),
        "{all}"
    );
    assert!(dump("time").lines().all(|line| line.ends_with(" ms")));
    assert!(dump("asm,typo").contains("`typo` is none of"));
    assert_eq!(dump(""), "");
}

#[test]
#[cfg(target_os = "linux")]
fn perf_is_told_where_functions_are() {
    let jit = Jit::builder().debug(true).build().unwrap();
    let text =
        "define private void @profiled() { ret void }  define ptr @address() { ret ptr @profiled }";
    let address = call!(compile(&jit, text).unwrap(), "address", fn() -> *const u8).addr();
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let line = map
        .lines()
        .find(|line| line.ends_with(" profiled"))
        .unwrap();
    let [start, size] =
        [0, 1].map(|field| usize::from_str_radix(line.split(' ').nth(field).unwrap(), 16).unwrap());
    assert!(start == address && (1..=16).contains(&size), "{line}");
}

#[test]
#[ignore = "needs gdb"]
fn gdb_breaks_steps_and_unwinds() {
    if child_task().is_some() {
        return run_nested(Opt::None);
    }
    let script = [
        "set breakpoint pending on",
        "break nested.ll:3",
        "run",
        "backtrace",
        "next",
        "frame",
    ];
    let mut gdb = vec!["gdb", "-batch", "-nx"];
    gdb.extend(
        script
            .iter()
            .flat_map(|command| ["-ex", command])
            .chain(["--args"]),
    );
    let (output, _) = printed(rerun(&gdb, "gdb").env("IR_DEBUG", "1"));
    for expected in [
        "inner () at nested.ll:3",
        "outer () at nested.ll:7",
        "run_nested",
        "inner () at nested.ll:4",
    ] {
        assert!(output.contains(expected), "{output}");
    }
}
