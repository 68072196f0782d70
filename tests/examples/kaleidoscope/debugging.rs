//! `--debug`, under gdb.

use crate::example;
use crate::support::gdb;

const PROGRAM: &str = "\
extern printd(x);
def total(n scale)
  var sum = 0 in
    (for i = 1, i < n in
      sum = sum + i * scale) +
    printd(sum);
total(3, 10);
";

#[test]
#[ignore = "needs gdb"]
fn gdb_shows_the_variables() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("total.ks"), PROGRAM).unwrap();
    let script = [
        ("break total.ks:5", ""),
        ("run", "total (n=3, scale=10) at total.ks:5"),
        ("continue", "sum = sum + i * scale"),
        ("info locals", "i = 2\nsum = 10\n"),
        ("set variable sum = 1000", ""),
        ("delete", ""),
        ("continue", "1050.000000"),
    ];
    let (program, arguments) = (example("kaleidoscope"), ["--debug", "total.ks"]);
    gdb::assert_session(folder.path(), program.get_program(), &arguments, &script);
}
