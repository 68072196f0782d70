//! A module and its interface, compiled from data for other targets.

use ir_front::check::Lints;
use ir_front::diagnostic::Diagnostics;
use ir_front::parse::Grammar;
use ir_front::source::{Source, Sources};
use ir_model::interface::{CompileUnit, Entry, Interface};
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::memory_buffer::MemoryBuffer;

const TEXT: &str = "
    @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @finish, ptr null }]
    declare i8 @report(i8)
    define internal void @finish() { call i8 @report(i8 0)  ret void }
    define i8 @relay(i8 %x) { %r = call i8 @report(i8 %x)  ret i8 %r }";

#[test]
fn an_object_has_the_table_and_imports_its_hosts() {
    let sources = Sources::from(Source::file("unit.ll", TEXT.as_bytes()));
    let mut diagnostics = Diagnostics::default();
    let checked = ir_front::analyse(
        &sources,
        Grammar::Module,
        Lints::default(),
        &mut diagnostics,
    );
    let (plan, steps) = ir_front::plan(checked.ok().unwrap(), &sources);
    let interface = Interface {
        entries: vec![Entry {
            name: "relay".into(),
            exclusive: Vec::new(),
        }],
        proved: Vec::new(),
        hosts: vec!["report".into()],
    };
    let unit = Box::leak(Box::new(CompileUnit {
        plan,
        steps,
        interface,
    }));
    for (triple, machine) in [
        ("x86_64-unknown-linux-gnu", 62),
        ("aarch64-unknown-linux-gnu", 183),
    ] {
        let object = ir_llvm::compile_object(unit, triple, "").unwrap();
        assert_eq!(object[18], machine, "ELF's `e_machine`");
        let (buffer, context) = (
            MemoryBuffer::create_from_memory_range_copy(&object, "object"),
            Context::create(),
        );
        let file = buffer.create_binary_file(Some(&context)).unwrap();
        let (mut symbols, mut names) = (file.get_symbols().unwrap(), Vec::new());
        while let Some(symbol) = symbols.next_symbol() {
            names.extend(
                symbol
                    .get_name()
                    .map(|name| name.to_string_lossy().into_owned()),
            );
        }
        for name in ["ir.table", "ir.in_rust.report", "atexit"] {
            assert!(names.iter().any(|own| own == name), "{name} in {names:?}");
        }
    }
}
