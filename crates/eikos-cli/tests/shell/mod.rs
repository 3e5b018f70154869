//! Running the binary on one input file.

use std::process::Command;

/// For each command line: the line, what it printed to either stream, and its exit status. `text` is saved as `name`.
pub fn record_transcript(name: &str, text: &str, lines: &[&str]) -> String {
    let working_directory = tempfile::tempdir().unwrap();
    std::fs::write(working_directory.path().join(name), text).unwrap();
    let run = |line: &&str| {
        let output = Command::new(env!("CARGO_BIN_EXE_eikos"))
            .args(line.split(' '))
            .current_dir(&working_directory)
            .output()
            .unwrap();
        let combined_output = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        format!("$ eikos {line}\n{combined_output}[exit {}]\n", output.status.code().unwrap())
    };
    lines.iter().map(run).collect::<Vec<_>>().join("\n")
}
