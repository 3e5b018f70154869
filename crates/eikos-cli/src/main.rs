//! The `eikos` command-line tool.

mod commands;
mod failure;
mod limits;
mod output;
mod progress;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser, Subcommand};

use crate::failure::Failure;
use crate::limits::run_with_timeout;
use crate::output::{Output, Status};

/// Learning and reasoning when the probabilities are unknown.
///
/// With no command, the language of scripts at a prompt.
#[derive(Parser)]
#[command(name = "eikos", version, after_help = Status::HELP)]
struct Cli {
    /// Print each answer as one line of JSON
    #[arg(long, global = true)]
    json: bool,
    /// Stop as undecided after this many seconds; for `defaults`, in each query [default: none; 60 for `valid`]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = limits::parse_seconds)]
    timeout: Option<Duration>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Test hypotheses about tables of draws or counts, and estimate with confidence intervals
    Learn(Box<commands::learn::Args>),
    /// Find the sample size that a finding needs, or its power at a given size
    Power(Box<commands::power::Args>),
    /// Run a script
    Run(commands::run::Args),
    /// Check the proofs in a file that `--proof` wrote
    Verify(commands::verify::Args),
    /// Draw from a true world, and watch belief converge beside a Bayesian's
    Simulate(commands::simulate::Args),
    /// Prove a formula true in every model, or find a countermodel
    Valid(commands::valid::Args),
    /// Ask what follows from a knowledge base of defaults
    Defaults(commands::defaults::Args),
    /// Compute the marginals of a Bayesian network
    Network(commands::network::Args),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

fn dispatch_command(Cli { command, timeout, .. }: Cli, out: &mut Output) -> Result<(), Failure> {
    if matches!(command, None | Some(Command::Learn(_) | Command::Power(_) | Command::Run(_))) {
        limits::configure_thread_pool()?;
    }
    let Some(command) = command else { return commands::prompt::run(timeout, out) };
    match command {
        Command::Learn(args) => run_with_timeout(timeout, out, |out| commands::learn::run(*args, out)),
        Command::Power(args) => run_with_timeout(timeout, out, |out| commands::power::run(*args, out)),
        Command::Run(args) => run_with_timeout(timeout, out, |out| commands::run::run(args, out)),
        Command::Verify(args) => run_with_timeout(timeout, out, |out| commands::verify::run(args, out)),
        Command::Simulate(args) => run_with_timeout(timeout, out, |out| commands::simulate::run(args, out)),
        Command::Network(args) => run_with_timeout(timeout, out, |out| commands::network::run(args, out)),
        Command::Valid(args) => commands::valid::run(args, timeout, out),
        Command::Defaults(args) => commands::defaults::run(args, timeout, out),
        Command::Completions { shell } => {
            // The generator panics if its writer fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "eikos", &mut script);
            Ok(out.write_all(&script)?)
        }
    }
}

/// Exact arithmetic makes many small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let thread = limits::spawn_thread(|| {
        let mut out = Output::new(cli.json);
        let result = dispatch_command(cli, &mut out);
        out.finish(result)
    });
    match thread {
        Ok(thread) => thread.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)).into(),
        Err(error) => Output::new(false).finish(Err(error.into())).into(),
    }
}
