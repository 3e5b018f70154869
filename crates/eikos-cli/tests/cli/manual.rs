//! Runs each `console` block of the manual, and compares what it prints. `INSTA_UPDATE=always` rewrites the pages.

use std::path::Path;
use std::process::Command;

use crate::FIXTURE_DIRECTORY;

fn assert_current(name: &str, text: &str) {
    let path = format!("{FIXTURE_DIRECTORY}/../docs/{name}");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return std::fs::write(path, text).unwrap();
    }
    let old = std::fs::read_to_string(path).unwrap();
    old.lines().zip(text.lines()).for_each(|(old, new)| assert_eq!(old, new, "docs/{name} is out of date"));
    assert_eq!(old.len(), text.len(), "docs/{name} is out of date");
}

fn run_shell(command: &str, directory: &Path) -> String {
    let binary_directory = Path::new(env!("CARGO_BIN_EXE_eikos")).parent().unwrap();
    let path = format!("{}:{}", binary_directory.display(), std::env::var("PATH").unwrap());
    // The binary under test is the one that `cargo run` would build.
    let command = &command.replace("cargo run --", "eikos");
    let output = Command::new("sh").args(["-c", command]).env("PATH", path).current_dir(directory).output().unwrap();
    assert!(output.status.success(), "{command}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a page's commands in a new directory that looks like the repository's top, and returns that directory.
fn check_page(name: &str, expected_command_count: usize) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(FIXTURE_DIRECTORY, directory.path().join("tests")).unwrap();
    let page = std::fs::read_to_string(format!("{FIXTURE_DIRECTORY}/../docs/{name}")).unwrap();
    let (mut text, mut command, mut is_console, mut command_count) = (String::new(), String::new(), false, 0);
    for line in page.split_inclusive('\n') {
        if !is_console || line.starts_with("```") {
            is_console = line == "```console\n";
            text += line;
        } else if line.starts_with("$ ") || !command.is_empty() {
            text += line;
            command += line;
            if !line.ends_with("\\\n") {
                text += &run_shell(&std::mem::take(&mut command)[2..], directory.path());
                command_count += 1;
            }
        }
    }
    assert_eq!(command_count, expected_command_count);
    assert_current(name, &text);
    directory
}

#[test]
fn the_tutorial_leads_from_a_table_to_a_report() {
    let directory = check_page("tutorial.md", 5);
    let read = |name| std::fs::read_to_string(directory.path().join(name)).unwrap();
    assert!(read("stents.html").contains("the data support it"));
    assert_current("stents.svg", &read("stents.svg"));
}

#[test]
fn the_readme_answers_its_question() {
    check_page("../README.md", 1);
}

#[test]
fn the_recipes_run() {
    check_page("statistics.md", 7);
}

#[test]
fn the_bayes_factors_run() {
    check_page("bayes.md", 3);
}

#[test]
fn ratio_recipes_match_their_output() {
    check_page("ratios.md", 8);
}

#[test]
fn parameter_recipes_match_their_output() {
    check_page("parameters.md", 4);
}

#[test]
fn the_simulations_run() {
    check_page("simulate.md", 2);
}

#[test]
fn the_page_on_proofs_is_current() {
    check_page("proofs.md", 3);
}
