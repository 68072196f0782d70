//! What a write does to the file that was there.

use std::fs;
use std::path::Path;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Error, ErrorKind, Output};

use crate::{GCD, assert_contains, assert_error, sample};

fn write(text: &str, path: &Path) -> Result<(), Error> {
    Output::new(&sample(&Context::create(), text)).write(path)
}

#[test]
fn a_failed_write_names_the_path() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.ll")).unwrap();
    for name in ["missing/a.ll", "folder.ll"] {
        let path = folder.path().join(name);
        assert_error(write(GCD, &path), ErrorKind::Io, &[path.to_str().unwrap()]);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_failure_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.o");
    fs::write(&path, "old").unwrap();
    assert_error(
        write(r#"module asm "frobnicate""#, &path),
        ErrorKind::Compile,
        &["a.o", "frobnicate"],
    );

    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_error(write(GCD, &path), ErrorKind::Io, &["a.o", "read-only"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}

#[test]
#[cfg(unix)]
fn a_reader_of_the_old_file_sees_no_change() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ll");
    fs::write(&path, "old").unwrap();
    let reader = fs::File::open(&path).unwrap();
    write(GCD, &path).unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
}

#[test]
#[cfg(unix)]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (link, file) = (folder.path().join("link.ll"), folder.path().join("real"));
    symlink("real", &link).unwrap();
    write("", &link).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();

    write(GCD, &link).unwrap();
    assert!(link.is_symlink());
    assert_contains(&fs::read_to_string(&file).unwrap(), &["@gcd"]);
    assert_eq!(
        fs::metadata(&file).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
#[cfg(unix)]
fn a_cycle_of_links_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("self.ll");
    std::os::unix::fs::symlink("self.ll", &link).unwrap();
    assert_error(write(GCD, &link), ErrorKind::Io, &["self.ll"]);
}
