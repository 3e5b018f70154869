//! `cargo xtask`: maintenance of the workspace.

mod layering;

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};

const USAGE: &str = "usage: cargo xtask TASK [ARGUMENTS FOR CARGO]

  test       the layering check, then the unit, property, doc and snapshot tests
  bench      all three of these:
  bench crates [WORD]
             only the criterion benchmarks; a word selects some
  bench scaling [--seed N] [CASES]
             only each statement and command, at two sizes
  bench peers [--seed N] [--data DIRECTORY] [WORKLOADS]
             only the binary beside its peers, which are installed from PyPI under target/
  bench backends [--features mpfr]
             not part of `bench`: time, memory and agreement of the numeric backends; the feature adds rug
  error-rates [--seed N] [--runs N] [--designs N] [PREFIXES]
             simulates false findings, power and coverage, on named and random designs; a prefix selects some
  layering   fails if a crate depends on one that it should know nothing of";

/// Everything that builds with cargo and a C++ compiler alone. `--all-features` adds the checks in MPFR and Chromium.
const FEATURES: &str = "--features=eikos-num/num";

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

type TaskResult<T = ()> = Result<T, Box<dyn Error>>;

fn create_cargo_command() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(ROOT);
    command
}

fn run_on_workspace(subcommand: &str, arguments: &[String]) -> TaskResult {
    run_command(create_cargo_command().args([subcommand, "--workspace", FEATURES]).args(arguments))
}

fn run_command(command: &mut Command) -> TaskResult {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

fn read_metadata() -> TaskResult<serde_json::Value> {
    let output = create_cargo_command().args(["metadata", "--no-deps", "--format-version=1"]).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn run_benchmarks(arguments: &[String]) -> TaskResult {
    let bench_crates = |rest: &[String]| run_on_workspace("bench", &[&["--bench".into(), "*".into()], rest].concat());
    match arguments.split_first().map(|(part, rest)| (part.as_str(), rest)) {
        Some(("crates", rest)) => bench_crates(rest),
        Some(("peers", rest)) => time_binary("compare.py", rest),
        Some(("scaling", rest)) => time_binary("scaling.py", rest),
        Some(("backends", rest)) => run_command(
            create_cargo_command().args(["run", "--release", "-peikos-belief", "--example=backends"]).args(rest),
        ),
        Some(_) => Err(USAGE.into()),
        None => bench_crates(&[])
            .and_then(|()| time_binary("scaling.py", &[]))
            .and_then(|()| time_binary("compare.py", &[])),
    }
}

fn time_binary(script: &str, arguments: &[String]) -> TaskResult {
    let metadata = read_metadata()?;
    let target = Path::new(metadata["target_directory"].as_str().ok_or("cargo names no target directory")?);
    let (python, scripts) = (target.join("peers/bin/python"), Path::new(ROOT).join("xtask/peers"));
    run_command(create_cargo_command().args(["build", "--release"]))?;
    run_command(Command::new("python3").args(["-m", "venv"]).arg(target.join("peers")))?;
    run_command(Command::new(&python).args(["-m", "pip", "install", "-qr"]).arg(scripts.join("requirements.txt")))?;
    run_command(Command::new(&python).arg(scripts.join(script)).arg(target.join("release/eikos")).args(arguments))
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("test", rest)) => layering::check_dependencies().and_then(|()| run_on_workspace("test", rest)),
        Some(("bench", rest)) => run_benchmarks(rest),
        Some(("error-rates", rest)) => run_command(
            create_cargo_command()
                .args(["run", "--release", "--package=eikos-stats", "--example=error-rates", "--"])
                .args(rest),
        ),
        Some(("layering", [])) => layering::check_dependencies(),
        _ => Err(USAGE.into()),
    };
    result.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
