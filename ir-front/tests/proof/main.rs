//! The proof's verdicts, on the `.ll` files beside this one.
//!
//! A line that starts with `; ===` begins a new module. Every line that stands in the way of an
//! exported function has a comment with part of the reason: after `; hazard:` if `#[checked]` removes
//! it, and after `; refused:` if it stays. Declarations named `@host…` have Rust functions behind
//! them. Parameters named `%slice…` and `%ref…` are `&[i32]` and `&[i32; 4]`, or `&mut` with `_mut`.
//! With `_huge`, what they point to has `u64::MAX` bytes, and with `_atomic` they are of `AtomicI32`.

#[path = "../cases/rust_parts.rs"]
mod rust_parts;

use std::collections::BTreeMap;

use ir_front::check::{Checked, Lints};
use ir_front::diagnostic::Diagnostics;
use ir_front::parse::Grammar;
use ir_front::safety::{Borrow, Mode, Proof, RustSide, Verdict, note_where_checked_helps, prove};
use ir_front::source::{Source, Sources};
use ir_model::{Body, GlobalId, Name};

struct Judged {
    module: Checked,
    sources: Sources,
    proof: Proof,
}

impl Judged {
    fn new(text: &str, mode: Mode) -> Self {
        let sources = Sources::from(Source {
            opaque: rust_parts::rust_parts(text.as_bytes()),
            ..Source::file("test.ll", text)
        });
        let (lints, mut diagnostics) = (
            Lints {
                allow_undefined_behavior: true,
                ..Lints::default()
            },
            Diagnostics::default(),
        );
        let Ok(module) = ir_front::analyse(&sources, Grammar::Module, lints, &mut diagnostics)
        else {
            panic!("{}", diagnostics.into_sorted()[0].render(&sources))
        };
        let hosts = module
            .tables
            .globals
            .iter()
            .filter(|(_, global)| global.name.to_string().starts_with("host"));
        let rust = RustSide {
            hosts: hosts.map(|(id, _)| id).collect(),
            borrows: module
                .bodies
                .iter()
                .map(|body| (body.function.unwrap(), borrows(body)))
                .collect(),
        };
        let (module, mut proof) = prove(module, &sources, &rust, mode);
        if mode == Mode::Plain {
            note_where_checked_helps(&mut proof, &module, &rust);
        }
        let module = ir_front::check::check(
            module.into_module(),
            Grammar::Module,
            lints,
            &mut diagnostics,
        )
        .unwrap_or_else(|_| panic!("guards: {}", diagnostics.into_sorted()[0].render(&sources)));
        Self {
            module,
            sources,
            proof,
        }
    }

    fn id(&self, name: &str) -> GlobalId {
        let mut globals = self.module.tables.globals.iter();
        globals
            .find(|(_, global)| global.name == Name::Text(name.into()))
            .unwrap()
            .0
    }

    fn verdict(&self, name: &str) -> &Verdict {
        &self.proof.verdicts[&self.id(name)]
    }

    /// The reasons on each line, and whether `#[checked]` would help there.
    fn obstacles(&self) -> BTreeMap<u32, (String, bool)> {
        let is_exported = |id| !self.module.tables.globals[id].symbol.linkage.is_local();
        let verdicts = self
            .proof
            .verdicts
            .iter()
            .filter(|(id, _)| is_exported(**id));
        let mut lines = BTreeMap::<_, (String, bool)>::new();
        for obstacle in verdicts.flat_map(|(_, verdict)| &verdict.obstacles) {
            let (reasons, helps) = lines
                .entry(self.sources.locate(obstacle.span).line)
                .or_default();
            reasons.push_str(&obstacle.reason);
            *helps |= obstacle.checked_helps;
        }
        lines
    }
}

fn borrows(body: &Body) -> Vec<Borrow> {
    let names = body
        .params
        .iter()
        .map(|&param| body.locals[param].name.to_string());
    let borrow = |(param, name): (usize, String)| {
        let (slice, mutable) = (name.starts_with("slice"), name.contains("_mut"));
        let size = match (slice, name.contains("_huge")) {
            (_, true) => u64::MAX,
            (true, _) => 4,
            _ => 16,
        };
        (slice || name.starts_with("ref")).then_some(Borrow {
            param,
            slice,
            mutable,
            size,
            align: 4,
            atomic: name.contains("_atomic"),
            size_is_passed: false,
        })
    };
    names.enumerate().filter_map(borrow).collect()
}

fn check(file: &str) {
    let mut failures = Vec::new();
    for text in file.split("\n; ===").map(|module| format!("; {module}")) {
        let [plain, checked] =
            [Mode::Plain, Mode::Checked].map(|mode| Judged::new(&text, mode).obstacles());
        for (number, line) in (1..).zip(text.lines()) {
            let found = (plain.get(&number), checked.get(&number));
            let is_right = match (
                line.split_once("; hazard: "),
                line.split_once("; refused: "),
                found,
            ) {
                (Some((_, part)), _, (Some((reason, true)), None)) => reason.contains(part),
                (_, Some((_, part)), (Some(_), Some((reason, false)))) => reason.contains(part),
                (hazard, refusal, (None, None)) => hazard.or(refusal).is_none(),
                _ => false,
            };
            if !is_right {
                failures.push(format!("{line}\n    without and with guards: {found:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn ranges() {
    check(include_str!("ranges.ll"));
}

#[test]
fn values() {
    check(include_str!("values.ll"));
}

#[test]
fn memory() {
    check(include_str!("memory.ll"));
}

#[test]
fn calls() {
    check(include_str!("calls.ll"));
}

#[test]
fn kernels() {
    check(include_str!("kernels.ll"));
}

#[test]
fn modules() {
    check(include_str!("modules.ll"));
}

#[test]
fn hosts_and_mutable_globals_count_for_every_caller() {
    let judged = Judged::new(
        "@count = global i32 0
         @flag = global i32 0
         @mixed = global i32 0
         @local = global i32 0
         @table = constant i32 1
         declare void @host()
         define void @reports() { call void @host()  ret void }
         define void @counts() { store i32 1, ptr @count  ret void }
         define void @both() { call void @reports()  call void @counts()  call void @both()  ret void }
         define i32 @reads() { %x = load i32, ptr @table  ret i32 %x }
         define i32 @swaps() { %x = atomicrmw xchg ptr @flag, i32 1 seq_cst  ret i32 %x }
         define i32 @mixes() { %x = atomicrmw xchg ptr @mixed, i32 1 seq_cst  ret i32 %x }
         define void @signals() { store atomic i32 1, ptr @local syncscope(\"singlethread\") seq_cst, align 4  ret void }
         define void @clears() { store i32 0, ptr @mixed  ret void }",
        Mode::Plain,
    );
    let names = [
        "reports", "counts", "both", "reads", "swaps", "mixes", "signals", "clears",
    ];
    let having = |test: fn(&Verdict) -> bool| {
        names
            .into_iter()
            .filter(|name| test(judged.verdict(name)))
            .collect::<Vec<_>>()
    };
    assert_eq!(having(Verdict::is_safe), names);
    assert_eq!(
        having(|verdict| verdict.needs_lock),
        ["counts", "both", "mixes", "signals", "clears"]
    );
    let reaches_host = |name: &&str| {
        let reached = judged.proof.reachable_from([judged.id(name)]);
        reached.contains(&judged.id("host"))
    };
    assert_eq!(
        names.into_iter().filter(reaches_host).collect::<Vec<_>>(),
        ["reports", "both"]
    );
    assert!(judged.proof.proved.contains(&"host".to_owned()));
}

#[test]
fn no_result_carries_a_slot_out_of_its_frame() {
    let judged = Judged::new(
        "declare ptr @memchr(ptr, i32, i64)
         define ptr @found() { %slot = alloca i32  %q = call ptr @memchr(ptr %slot, i32 0, i64 4)  ret ptr %q }
         define ptr @same(ptr %p) { ret ptr %p }
         define ptr @own(ptr %p, i1 %c) { %slot = alloca i32  %q = select i1 %c, ptr %p, ptr %slot  ret ptr %q }
         define ptr @passed() { %slot = alloca i32  %q = call ptr @same(ptr %slot)  ret ptr %q }",
        Mode::Checked,
    );
    for name in ["own", "passed", "found"] {
        assert_eq!(
            judged.verdict(name).obstacles[0].reason,
            "the address of a stack slot escapes"
        );
    }
}

#[test]
fn long_chains_of_calls_blocks_and_pointers_overflow_no_stack() {
    let count = 5000;
    let calls = (0..count).map(|n| {
        format!(
            "define void @f{n}() {{ call void @f{}()  ret void }}\n",
            n + 1
        )
    });
    let blocks = (0..count).map(|n| {
        format!(
            "b{n}: %p{0} = getelementptr i8, ptr %p{n}, i64 0  br label %b{0}\n",
            n + 1
        )
    });
    let text = format!(
        "{}define void @f{count}() {{ %p0 = alloca i8  br label %b0\n{}b{count}: load i8, ptr %p{count}  ret void }}",
        calls.collect::<String>(),
        blocks.collect::<String>(),
    );
    let plain = Judged::new(&text, Mode::Plain);
    assert_eq!(
        plain.verdict("f0").obstacles[0].reason,
        "the slot may be read before it is written"
    );
    assert!(Judged::new(&text, Mode::Checked).verdict("f0").is_safe());
}

#[test]
fn a_long_chain_reaches_the_host_of_each_function() {
    let count = 3000;
    let link = |n| {
        format!(
            "declare void @host{n}()
             define void @f{n}() {{ call void @host{n}()  call void @f{}()  ret void }}\n",
            n + 1
        )
    };
    let chain: String = (0..count).map(link).collect();
    let text = format!("{chain}define void @f{count}() {{ ret void }}");
    let judged = Judged::new(&text, Mode::Plain);
    assert_eq!(judged.proof.proved.len(), 2 * count + 1);
    let reached = judged.proof.reachable_from([judged.id("f1000")]);
    assert!(reached.contains(&judged.id("host2999")));
    assert!(!reached.contains(&judged.id("host999")));
}
