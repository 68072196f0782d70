//! `--debug`, under gdb.

use std::process::Command;

use crate::example;
use crate::support::command::printed;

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
        ("set breakpoint pending on", ""),
        ("break total.ks:5", ""),
        ("run", "total (n=3, scale=10) at total.ks:5"),
        ("continue", "sum = sum + i * scale"),
        ("info locals", "i = 2\nsum = 10\n"),
        ("set variable sum = 1000", ""),
        ("delete", ""),
        ("continue", "1050.000000"),
    ];
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx"]).current_dir(folder.path());
    for (command, _) in script {
        gdb.args(["-ex", "echo (gdb)\\n", "-ex", command]);
    }
    gdb.arg("--args").arg(example("kaleidoscope").get_program());
    let (output, _) = printed(gdb.args(["--debug", "total.ks"]));

    let answers: Vec<_> = output.split("(gdb)").skip(1).collect();
    assert_eq!(answers.len(), script.len(), "{output}");
    for (answer, (command, expected)) in answers.iter().zip(script) {
        assert!(
            answer.contains(expected),
            "`{command}` must show `{expected}`:\n{output}"
        );
    }
}
