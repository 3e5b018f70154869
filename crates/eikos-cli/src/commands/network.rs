//! `eikos network`.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use eikos::ExecutionOptions;
use eikos::network::algebra::{FloatProbability, Possibility, Probability};
use eikos::network::bif::{self, AsRanking, Reading};
use eikos::network::{DEFAULT_MEMORY_LIMIT, Error, Network, Rational};
use eikos::queries::network::{NetworkError, NetworkQuery, NetworkTask};
use eikos_report::network::{DisplayDomain, ExportRenderer, NetworkRenderer};

use crate::failure::Failure;
use crate::output::Output;

const BYTES_PER_MEGABYTE: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The BIF file, which may be gzipped, or `-` for standard input
    file: PathBuf,
    /// What the tables' numbers are read as
    #[arg(long, value_enum, ignore_case = true, default_value_t = Domain::Probability)]
    domain: Domain,
    /// What was observed
    #[arg(long, value_name = "X=x,Y=y")]
    evidence: Vec<String>,
    /// The variables to ask about [default: all]
    #[arg(long, value_name = "X,Y")]
    query: Vec<String>,
    /// Compute probabilities as exact fractions
    #[arg(long)]
    exact: bool,
    /// For rankings: p has the greatest rank k with p <= epsilon^k [default: 1/10]
    #[arg(long)]
    epsilon: Option<Rational>,
    /// For possibilities: the rule of conditioning [default: minimum]
    #[arg(long, value_enum, ignore_case = true)]
    conditioning: Option<Conditioning>,
    /// Give the joint measure of the queried variables, not each one's marginal
    #[arg(long, group = "task", requires = "query")]
    joint: bool,
    /// Give the most plausible explanation of the evidence: a state for every variable
    #[arg(long, group = "task", visible_alias = "mpe")]
    explanation: bool,
    /// Say whether the observed variables d-separate these from the queried ones
    #[arg(long, group = "task", requires = "query", value_name = "X,Y")]
    separated_from: Vec<String>,
    /// Print the network in another form
    #[arg(long, group = "task", value_enum, ignore_case = true, conflicts_with_all = ["evidence", "query", "domain"])]
    export: Option<Export>,
    /// Refuse a question whose tables need more than this many megabytes
    #[arg(long, value_name = "MB", default_value_t = DEFAULT_MEMORY_LIMIT / BYTES_PER_MEGABYTE)]
    memory: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Domain {
    Probability,
    Ranking,
    Possibility,
}

#[derive(Clone, Copy, ValueEnum)]
enum Conditioning {
    Minimum,
    Product,
}

#[derive(Clone, Copy, ValueEnum)]
enum Export {
    Bif,
    Dot,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Failure> {
    if args.epsilon.is_some() && args.domain != Domain::Ranking {
        return Err(Failure::new("`--epsilon` applies only to rankings").hint("add `--domain ranking`"));
    }
    if args.conditioning.is_some() && args.domain != Domain::Possibility {
        return Err(Failure::new("`--conditioning` applies only to possibilities").hint("add `--domain possibility`"));
    }
    if let Some(format) = args.export {
        let network = load_network(&args, &FloatProbability)?;
        let (text, notes) = match format {
            Export::Bif => bif::write_portable(&network),
            Export::Dot => (network.to_dot(), Vec::new()),
        };
        notes.iter().try_for_each(|note| writeln!(std::io::stderr(), "note: {note}"))?;
        return Ok(out.print(&ExportRenderer(&text))?);
    }
    match (args.domain, args.conditioning) {
        (Domain::Probability, _) if args.exact => answer_query(&args, &Probability, out),
        (Domain::Probability, _) => answer_query(&args, &FloatProbability, out),
        (Domain::Possibility, Some(Conditioning::Product)) => answer_query(&args, &Possibility::Product, out),
        (Domain::Possibility, _) => answer_query(&args, &Possibility::Minimum, out),
        (Domain::Ranking, _) => {
            let epsilon = args.epsilon.clone().unwrap_or_else(|| Rational::new(1, 10));
            answer_query(&args, &AsRanking::new(epsilon)?, out)
        }
    }
}

fn load_network<R: Reading>(args: &Args, reading: &R) -> Result<Network<R::Domain>, Failure> {
    let text = eikos::files::read_text(&args.file)?;
    bif::read(&text, reading).map_err(|error| {
        Failure::new(error.message).with_location(eikos::files::get_display_name(&args.file), &text, error.span)
    })
}

fn answer_query<R: Reading<Domain: DisplayDomain + Clone>>(
    args: &Args,
    reading: &R,
    out: &mut Output,
) -> Result<(), Failure> {
    let network = load_network(args, reading)?;
    let report = build_query(args).run(&network, &ExecutionOptions::default()).map_err(to_failure)?;
    Ok(out.print(&NetworkRenderer { network: &network, report: &report })?)
}

fn build_query(args: &Args) -> NetworkQuery {
    let mut query = NetworkQuery::default();
    (query.targets, query.evidence) = (args.query.clone(), args.evidence.clone());
    query.memory_limit = args.memory.saturating_mul(BYTES_PER_MEGABYTE);
    if !args.separated_from.is_empty() {
        query.task = NetworkTask::SeparatedFrom(args.separated_from.clone());
    } else if args.explanation {
        query.task = NetworkTask::Explanation;
    } else if args.joint {
        query.task = NetworkTask::Joint;
    }
    query
}

fn to_failure(error: NetworkError) -> Failure {
    match error {
        NetworkError::MissingState(_) => Failure::new(error).hint("write it as `VARIABLE=state`"),
        NetworkError::Network(Error::TooLarge { .. }) => {
            Failure::new(error).hint("ask about fewer variables with `--query`, or raise `--memory`")
        }
        _ => error.into(),
    }
}
