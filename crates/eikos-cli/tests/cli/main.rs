//! `eikos run`, `eikos learn` and the prompt, through the binary.

mod bayes;
mod learn;
#[cfg(unix)]
mod manual;
mod measures;
#[cfg(unix)]
mod output;
mod parameters;
mod proofs;
mod ratios;
#[cfg(all(unix, feature = "browser-tests"))]
mod report;
mod scripts;
mod statistics;
#[cfg(unix)]
mod terminal;
mod valid;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

const FIXTURE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests");

fn create_command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_eikos"));
    command
        .args(arguments)
        .current_dir(FIXTURE_DIRECTORY)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Standard output, then standard error, then the exit status.
fn run_eikos(arguments: &[&str], input: &str) -> String {
    let mut child = create_command(arguments).spawn().unwrap();
    // It may have rejected its arguments and exited.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    format!("{out}{error}[exit {}]\n", output.status.code().unwrap())
}

fn list_answers(arguments: &[&str], input: &str, query: &str) -> Vec<Value> {
    let output = run_eikos(&[arguments, &["--json"]].concat(), input);
    assert!(output.ends_with("[exit 0]\n"), "{output}");
    output
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|answer| answer["query"] == query)
        .collect()
}

fn assert_close(actual: &Value, expected: f64) {
    let actual = actual.as_f64().or(actual["approx"].as_f64()).unwrap();
    assert!((actual / expected - 1.0).abs() < 1e-4, "{actual} is not {expected}");
}

fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => format!("{FIXTURE_DIRECTORY}/snapshots"), prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}
