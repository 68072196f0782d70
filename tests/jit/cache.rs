//! `cache_dir`.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, panic};

use ir_runtime::inkwell::context::Context;
use ir_runtime::{ErrorKind, Jit, JitBuilder, Opt, ir};
use tempfile::tempdir;

use crate::{call, child_task, compile, rerun, sample};

fn cached(folder: &Path) -> JitBuilder {
    Jit::builder().cache_dir(folder)
}

fn constant(jit: JitBuilder, value: i32) -> i32 {
    let text = format!("define i32 @f() {{ ret i32 {value} }}");
    call!(
        compile(&jit.build().unwrap(), text).unwrap(),
        "f",
        fn() -> i32
    )
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let list = |folder: &Path| {
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    list(folder).flat_map(|shard| list(&shard)).collect()
}

fn set_age(file: &Path, seconds: u64) -> SystemTime {
    let file = fs::File::options().write(true).open(file).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds))
        .unwrap();
    file.metadata().unwrap().modified().unwrap()
}

#[test]
fn a_hit_writes_nothing_and_other_ir_or_options_miss() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    assert_eq!(constant(cached(folder), 1), 1);
    let entry = files(folder).remove(0);
    let written = set_age(&entry, 60);
    assert_eq!(constant(cached(folder), 1), 1);
    assert_eq!(entry.metadata().unwrap().modified().unwrap(), written);
    assert_eq!(constant(cached(folder), 2), 2);
    assert_eq!(constant(cached(folder).opt(Opt::None), 2), 2);
    assert_eq!(files(folder).len(), 3);
}

#[test]
fn an_entry_holds_no_host_address() {
    static VALUES: [i32; 2] = [10, 20];
    let folder = tempdir().unwrap();
    for value in &VALUES {
        // SAFETY: the declaration has this type, and is only read.
        let jit = unsafe { cached(folder.path()).symbol("value", (&raw const *value).cast()) }
            .build()
            .unwrap();
        let text = "@value = external global i32  define i32 @f() { %r = load i32, ptr @value  ret i32 %r }";
        assert_eq!(
            call!(compile(&jit, text).unwrap(), "f", fn() -> i32),
            *value
        );
    }
    assert_eq!(files(folder.path()).len(), 1);
}

#[test]
fn a_quoted_module_is_keyed_on_its_splices_and_keeps_its_rust_side() {
    ir! {
        #[checked]
        mod scale(factor: i8) {
            use super::negate;

            declare i8 @negate(i8)

            define i8 @apply(i8 %x) {
                %scaled = mul nsw i8 %x, #factor
                %result = call i8 @negate(i8 %scaled)
                ret i8 %result
            }
        }
    }
    let folder = tempdir().unwrap();
    let jit = cached(folder.path()).build().unwrap();
    let compile = |factor| scale::module(factor).compile(&jit).unwrap();
    assert_eq!(compile(2).apply(5), -10);
    let entry = files(folder.path()).remove(0);
    let written = set_age(&entry, 60);
    let cached = compile(2);
    assert_eq!(entry.metadata().unwrap().modified().unwrap(), written);
    assert_eq!(cached.apply(7), -14);
    assert!(panic::catch_unwind(|| cached.apply(100)).is_err());
    assert_eq!(compile(3).apply(5), -15);
    assert_eq!(files(folder.path()).len(), 2);
}

fn negate(x: i8) -> i8 {
    -x
}

#[test]
fn quoted_modules_that_differ_only_in_an_opcode_have_their_own_entries() {
    // Both come from one place, so that their names, lines and tables are the same.
    macro_rules! apply {
        ($jit:expr, $($opcode:ident)*) => {[$({
            ir! { mod binary { define i32 @f(i32 %x, i32 %y) { %r = $opcode i32 %x, %y ret i32 %r } } }
            binary::module().compile($jit).unwrap().f(5, 3)
        }),*]};
    }
    let folder = tempdir().unwrap();
    let jit = cached(folder.path()).build().unwrap();
    assert_eq!(apply!(&jit, add sub), [8, 2]);
}

#[test]
fn a_damaged_or_foreign_entry_is_a_miss() {
    let [folder, other] = [(); 2].map(|()| tempdir().unwrap());
    constant(cached(folder.path()), 1);
    constant(cached(other.path()), 2);
    let entry = files(folder.path()).remove(0);
    let whole = fs::read(&entry).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut damaged = vec![vec![], fs::read(files(other.path()).remove(0)).unwrap()];
    for _ in 0..20 {
        let (mut flipped, at) = (whole.clone(), random.usize(..whole.len()));
        flipped[at] ^= 1 << random.u8(..8);
        damaged.extend([flipped, whole[..at].to_vec()]);
    }
    for bytes in damaged {
        fs::write(&entry, bytes).unwrap();
        assert_eq!(constant(cached(folder.path()), 1), 1);
        assert_eq!(fs::read(&entry).unwrap(), whole);
    }
}

#[test]
fn the_oldest_entries_make_room_and_other_files_stay() {
    let folder = tempdir().unwrap();
    constant(cached(folder.path()), 1);
    let entry = files(folder.path()).remove(0);
    fs::remove_file(&entry).unwrap();
    let paths = ["new.ircache", "old.ircache", "notes.txt"].map(|name| entry.with_file_name(name));
    for (age, path) in (1..).zip(&paths) {
        fs::File::create(path).unwrap().set_len(10 << 20).unwrap();
        set_age(path, age * 100);
    }
    constant(cached(folder.path()), 1);
    assert!(entry.exists());
    assert_eq!(paths.map(|path| path.exists()), [true, false, true]);
}

#[test]
fn processes_share_a_folder() {
    if let Some(folder) = child_task() {
        return (0..60)
            .for_each(|round| assert_eq!(constant(cached(folder.as_ref()), round / 2), round / 2));
    }
    let folder = tempdir().unwrap();
    let mut command = rerun(&[], folder.path().to_str().unwrap());
    command.stdout(std::process::Stdio::null());
    for mut child in [(); 2].map(|()| command.spawn().unwrap()) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(files(folder.path()).len(), 30);
}

#[test]
fn a_folder_that_cannot_be_made_is_an_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = cached(file.path()).build().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(
        error.to_string().contains(file.path().to_str().unwrap()),
        "{error}"
    );
}

#[test]
fn temporary_files_of_killed_writers_are_swept() {
    let folder = tempdir().unwrap();
    let shard = folder.path().join("3");
    fs::create_dir(&shard).unwrap();
    let paths =
        [(".ir-1-0.tmp", 600), (".ir-2-0.tmp", 0), ("other.tmp", 600)].map(|(name, age)| {
            let path = shard.join(name);
            fs::write(&path, "half").unwrap();
            set_age(&path, age);
            path
        });
    constant(cached(folder.path()), 1);
    assert_eq!(paths.map(|path| path.exists()), [false, true, true]);
}

#[test]
fn a_nul_or_a_line_break_in_a_name_hides_nothing_from_the_key() {
    let folder = tempdir().unwrap();
    let jit = cached(folder.path()).build().unwrap();
    for name in ["a\0", "a\0b", "a\n"] {
        for value in [1, 2] {
            let text = format!("define i32 @f() {{ ret i32 {value} }}");
            let context = Context::create();
            let module = sample(&context, text);
            module.set_name(name);
            assert_eq!(call!(jit.compile(module).unwrap(), "f", fn() -> i32), value);
        }
    }
}

#[test]
fn an_invalid_module_is_an_error_with_a_cache_too() {
    let (folder, context) = (tempdir().unwrap(), Context::create());
    let module = context.create_module("unfinished");
    let function = module.add_function("f", context.void_type().fn_type(&[], false), None);
    context.append_basic_block(function, "empty");
    let error = cached(folder.path()).build().unwrap().compile(module);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Invalid);
}
