//! `eikos simulate`.

use std::io::{self, Write};
use std::path::PathBuf;

use eikos::ExecutionOptions;
use eikos::num::{ParseRationalError, Rational};
use eikos::queries::simulation::{Simulation, SimulationError};
use eikos_report::SimulationRenderer;

use crate::failure::Failure;
use crate::output::{Output, PLOT, check_destinations, write_file};
use crate::progress::Progress;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  eikos simulate --truth 0.5,0.3,0.2 --grid 10 --plot belief.svg")]
pub struct Args {
    /// The weights that the draws come from
    #[arg(long, required = true, value_name = "WEIGHTS", value_delimiter = ',', value_parser = parse_number)]
    truth: Vec<Rational>,
    /// The learners think only multiples of 1/N possible [default: all distributions]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    grid: Option<u64>,
    /// The learners think only these worlds possible; repeat it for each
    #[arg(long, value_name = "WEIGHTS", conflicts_with = "grid", value_parser = parse_numbers)]
    world: Vec<Vec<Rational>>,
    /// The agent's map: uniform, entropy, centre_of_mass, simplicity or 'dirichlet (2, 3)'
    #[arg(long, value_name = "MAP", default_value = "uniform")]
    plausibility: String,
    /// The parameters of the Bayesian's Dirichlet prior, or one for all outcomes
    #[arg(long, value_name = "PARAMETERS", default_value = "1", value_delimiter = ',', value_parser = parse_number)]
    prior: Vec<Rational>,
    /// The posterior probability from which the Bayesian believes
    #[arg(long, value_name = "P", default_value = "0.95", value_parser = parse_number)]
    threshold: Rational,
    /// Follow belief in the ball of this radius [default: 0.05, or among finitely many the true world itself]
    #[arg(long, value_name = "RADIUS", value_parser = parse_number)]
    epsilon: Option<Rational>,
    /// The draws in each run
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    draws: u64,
    /// The number of runs
    #[arg(long, value_name = "N", default_value_t = 1000)]
    runs: u64,
    /// The same seed gives the same output
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the shares of runs after each number of draws as a CSV table
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Draw those shares
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

fn parse_number(text: &str) -> Result<Rational, ParseRationalError> {
    text.trim().parse()
}

fn parse_numbers(text: &str) -> Result<Vec<Rational>, ParseRationalError> {
    text.split(',').map(parse_number).collect()
}

impl Args {
    fn to_simulation(&self) -> Simulation {
        let mut simulation = Simulation::new(self.truth.clone());
        simulation.grid = self.grid;
        simulation.worlds = self.world.clone();
        simulation.plausibility = self.plausibility.clone();
        simulation.prior = self.prior.clone();
        simulation.threshold = self.threshold.clone();
        simulation.epsilon = self.epsilon.clone();
        (simulation.draws, simulation.runs, simulation.seed) = (self.draws, self.runs, self.seed);
        simulation
    }
}

fn to_failure(error: SimulationError) -> Failure {
    let hint = "give one weight for each outcome, summing to exactly 1, as in 1/3,1/6,0.5";
    match error {
        SimulationError::Truth(error) => Failure::new(error).with_context("--truth").hint(hint),
        SimulationError::World(error) => Failure::new(error).with_context("--world").hint(hint),
        SimulationError::Plausibility { statement, error } => {
            Failure::from_source_error(error, "--plausibility", &statement)
        }
        error => error.into(),
    }
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Failure> {
    check_destinations(args.plot.iter().map(|path| (path, PLOT)), &[])?;
    let progress = Progress::for_steps(args.runs as usize, "runs");
    let report = args.to_simulation().run(&ExecutionOptions::default(), || progress.advance(1)).map_err(to_failure)?;
    drop(progress);
    let renderer = SimulationRenderer::new(&report);
    if let Some(path) = &args.plot {
        write_file(path, &renderer.draw_plot()?)?;
    }
    if args.csv && !out.is_json() {
        renderer.format_note().iter().try_for_each(|note| writeln!(io::stderr(), "{note}"))?;
        return Ok(out.write_all(renderer.format_csv().as_bytes())?);
    }
    Ok(out.print(&renderer)?)
}
