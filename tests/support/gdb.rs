//! Sessions of gdb.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use super::command::printed;

/// Debugs a program in `folder`. `script` has each command, with what gdb's answer to it must contain.
pub fn assert_session(folder: &Path, program: &OsStr, arguments: &[&str], script: &[(&str, &str)]) {
    let commands: String = (script.iter())
        .map(|(command, _)| format!("echo (gdb)\\n\n{command}\n"))
        .collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("set breakpoint pending on\n{commands}")).unwrap();
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx", "-x"]).arg(file.path());
    gdb.arg("--args").arg(program).args(arguments);
    let (output, _) = printed(gdb.current_dir(folder));

    let answers: Vec<_> = output.split("(gdb)").skip(1).collect();
    assert_eq!(answers.len(), script.len(), "{output}");
    for (answer, (command, expected)) in answers.iter().zip(script) {
        assert!(
            answer.contains(expected),
            "`{command}` must show `{expected}`:\n{output}"
        );
    }
}
