//! `eikos power`.

use std::path::Path;

use eikos::ExecutionOptions;
use eikos::analysis::{AnalysisError, Input, Questions};
use eikos::num::Rational;
use eikos::queries::power::{DEFAULT_LOOK_COUNT, DEFAULT_RUN_COUNT, Goal, PowerQuery, Truth};

use super::learn::{InputArgs, locate_error, parse_level};
use crate::failure::Failure;
use crate::output::Output;
use crate::progress::Progress;

/// The power that is sought unless `--power` or `--trials` is given.
const DEFAULT_POWER: f64 = 0.8;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  eikos power --truth a=0.10,b=0.12 --ask 'w(b.yes) > w(a.yes)' --power 0.8",
    mut_arg("files", |arg| arg.required(false).hide(true).conflicts_with("truth")),
    mut_arg("trials", |arg| arg.long("trials-column")),
    mut_arg("each", |arg| arg.hide(true).conflicts_with("truth")),
    mut_arg("cluster", |arg| arg.hide(true).conflicts_with("truth"))
)]
pub struct Args {
    /// Rates of `yes` such as a=0.10,b=0.12; weights such as die.1=1/2,die.2=1/2; or a table of weights or pilot data
    #[arg(long, value_name = "WEIGHTS|FILE")]
    truth: String,
    /// The hypothesis, as for `learn`
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    ask: String,
    /// Assume this, as for `learn`
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    given: Vec<String>,
    /// Find the observations in each group that give this chance of the true finding [default: 0.8]
    #[arg(long, value_name = "CHANCE")]
    power: Option<Rational>,
    /// Give the power and the error rate with this many observations in each group
    #[arg(long = "trials", value_name = "N", conflicts_with = "power", value_parser = clap::value_parser!(u64).range(1..=eikos::stats::MAX_TRIALS))]
    trial_count: Option<u64>,
    /// The accepted chance of a false finding
    #[arg(long, value_name = "RATE", default_value = "0.05", value_parser = parse_level)]
    level: Rational,
    /// Plan for findings that stay valid however often you look; a study stops at its first finding
    #[arg(long)]
    anytime: bool,
    /// The number of equally spaced looks under --anytime
    #[arg(long, value_name = "N", requires = "anytime", default_value_t = DEFAULT_LOOK_COUNT, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    looks: u64,
    /// The number of simulated studies at each size
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RUN_COUNT, value_parser = clap::value_parser!(u64).range(100..=1_000_000))]
    runs: u64,
    /// The seed of the simulation
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    table: InputArgs,
}

/// `--truth` is a list unless it names a file. A file is a table of weights unless an option says how to count it.
fn read_truth(args: &mut Args) -> Result<Truth, Failure> {
    let path = Path::new(&args.truth);
    if args.truth.contains('=') && !path.exists() {
        return args.truth.parse().map_err(|error| Failure::from_error_with_hint(error).with_context("--truth"));
    }
    if args.table.to_layout() == Default::default() {
        return Truth::read(path).map_err(|error| Failure::from_error_with_hint(error).with_context("--truth"));
    }
    args.table.files = vec![path.into()];
    Ok(Truth::from_pilot(args.table.read_tables(None)?))
}

fn describe_error(error: AnalysisError) -> Failure {
    match error {
        AnalysisError::Invalid { error, input, .. } => {
            locate_error(*error, input.as_ref().map(|(input, text)| (*input, text.as_str())))
        }
        AnalysisError::UndeclaredExtremes { .. } => Failure::new(error).hint("list them with `--outcomes`"),
        error => Failure::new(error),
    }
}

pub fn run(mut args: Args, out: &mut Output) -> Result<(), Failure> {
    let mut questions = Questions::default();
    args.given.iter().try_for_each(|text| questions.add(Input::Assumption, text)).map_err(describe_error)?;
    questions.add(Input::Hypothesis, &args.ask).map_err(describe_error)?;
    let target = args.power.as_ref().map_or(DEFAULT_POWER, Rational::to_f64);
    let mut query =
        PowerQuery::new(read_truth(&mut args)?, questions, args.trial_count.map_or(Goal::Power(target), Goal::Trials));
    let progress = Progress::for_steps(1, "study");
    (query.level, query.look_count) = (args.level.clone(), args.anytime.then_some(args.looks));
    (query.run_count, query.seed, query.progress) =
        (args.runs, args.seed, progress.create_message_callback("simulated tests"));
    let report = query.run(&ExecutionOptions::default()).map_err(describe_error)?;
    drop(progress);
    Ok(out.print(&report)?)
}
