//! Output that cannot be written.

use std::process::Command;

use crate::{FIXTURE_DIRECTORY, create_command};

const LEARN: &str = "learn data/stents.csv --column outcome --by group";

#[test]
fn a_closed_pipe_ends_in_silence() {
    let mut child = create_command(&Vec::from_iter(LEARN.split(' '))).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_write_that_fails_leaves_the_old_file() {
    let directory = tempfile::tempdir().unwrap();
    let report = directory.path().join("report.html");
    std::fs::write(&report, "old").unwrap();
    // A limit on the size of files stands in for a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {LEARN} --report \"$1\"");
    let mut shell = Command::new("sh");
    let output = shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_eikos")])
        .arg(&report)
        .current_dir(FIXTURE_DIRECTORY)
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write"));
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(report).unwrap(), "old");
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
}
