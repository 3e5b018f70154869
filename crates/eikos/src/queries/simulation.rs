//! Simulates draws from a true world, and records how the beliefs of the paper's agent and of a Bayesian converge.
//!
//! ```
//! use eikos::ExecutionOptions;
//! use eikos::num::Rational;
//! use eikos::queries::simulation::Simulation;
//!
//! let mut simulation = Simulation::new(vec![Rational::new(3, 4), Rational::new(1, 4)]);
//! (simulation.grid, simulation.runs) = (Some(4), 10);
//! let report = simulation.run(&ExecutionOptions::default(), || ())?;
//! let [agent, _bayesian] = &report.results.records;
//! assert_eq!(agent.believing.last(), Some(&10));
//! # Ok::<(), eikos::queries::simulation::SimulationError>(())
//! ```

use eikos_belief::{Map, Rational, Space, World, Worlds};
use eikos_space::SpaceError;
use eikos_stats::simulate::{Experiment, Results};
use eikos_syntax::{Error, Name, StatementKind};

use crate::{ExecutionOptions, Interrupted, Session};

/// The parameters of a simulation on one urn, whose outcomes are named 1, 2, ….
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// The weights that the draws come from.
    pub truth: Vec<Rational>,
    /// The number of steps of a grid of possible worlds. With neither it nor `worlds`, all distributions are possible.
    pub grid: Option<u64>,
    /// The weights of each possible world. If it is not empty, `grid` is ignored.
    pub worlds: Vec<Vec<Rational>>,
    /// The agent's map, as the argument of a `plausibility` statement.
    pub plausibility: String,
    /// The parameters of the Bayesian's Dirichlet prior: one for each outcome, or one for all.
    pub prior: Vec<Rational>,
    /// The posterior probability from which the Bayesian believes.
    pub threshold: Rational,
    /// The radius of the ball around the truth; see [`Experiment::radius`].
    pub epsilon: Option<Rational>,
    /// The number of draws in each run.
    pub draws: u64,
    /// The number of runs.
    pub runs: u64,
    /// The seed of the random number generator.
    pub seed: u64,
}

/// The result of a [`Simulation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SimulationReport {
    /// The validated parameters.
    pub experiment: Experiment,
    /// [`Simulation::plausibility`].
    pub plausibility: String,
    /// The records of both learners.
    pub results: Results,
}

/// Why a [`Simulation`] failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// [`Simulation::truth`] is not a distribution.
    #[error(transparent)]
    Truth(SpaceError),
    /// An entry of [`Simulation::worlds`] is not a distribution over the same outcomes.
    #[error(transparent)]
    World(SpaceError),
    /// [`Simulation::plausibility`] is not a map.
    #[error("{error}")]
    Plausibility {
        /// The `plausibility` statement that the span of `error` refers to.
        statement: String,
        /// The cause.
        error: Error,
    },
    /// Another parameter is out of range.
    #[error(transparent)]
    Model(#[from] eikos_belief::Error),
    /// The execution options stopped the simulation.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

impl Simulation {
    /// Creates a simulation of 1,000 runs of 10,000 draws from `truth`, with a uniform map and a uniform prior.
    pub fn new(truth: Vec<Rational>) -> Self {
        Self {
            truth,
            grid: None,
            worlds: Vec::new(),
            plausibility: "uniform".into(),
            prior: vec![Rational::ONE],
            threshold: Rational::new(95, 100),
            epsilon: None,
            draws: 10_000,
            runs: 1000,
            seed: 0,
        }
    }

    /// Executes the runs in parallel, and calls `on_run_finished` after each.
    ///
    /// # Errors
    ///
    /// Returns a [`SimulationError`] if a parameter is invalid, or if `options` interrupt the runs.
    pub fn run(
        &self,
        options: &ExecutionOptions,
        on_run_finished: impl Fn() + Sync,
    ) -> Result<SimulationReport, SimulationError> {
        let experiment = self.build_experiment()?;
        let results = options.run(|| experiment.run(on_run_finished))??;
        Ok(SimulationReport { experiment, plausibility: self.plausibility.clone(), results })
    }

    fn build_experiment(&self) -> Result<Experiment, SimulationError> {
        let outcomes: Vec<_> = (1..=self.truth.len()).map(|outcome| outcome.to_string()).collect();
        let space = Space::single(&outcomes).map_err(SimulationError::Truth)?;
        let truth = World::new(&space, self.truth.clone()).map_err(SimulationError::Truth)?;
        let listed = self.worlds.iter().map(|weights| World::new(&space, weights.clone()));
        let mut listed = listed.collect::<Result<Vec<_>, _>>().map_err(SimulationError::World)?;
        listed.sort_unstable();
        listed.dedup();
        let worlds =
            if listed.is_empty() { self.grid.map_or(Worlds::Simplex, Worlds::Grid) } else { Worlds::List(listed) };
        let statement = format!("plausibility {}", self.plausibility);
        let map =
            parse_map(&outcomes, &statement).map_err(|error| SimulationError::Plausibility { statement, error })?;
        let prior = self.prior.iter().map(Rational::to_f64);
        Ok(Experiment {
            prior: if self.prior.len() == 1 {
                prior.cycle().take(space.outcome_count()).collect()
            } else {
                prior.collect()
            },
            threshold: self.threshold.to_f64(),
            radius: self.epsilon.as_ref().map(Rational::to_f64),
            draws: self.draws,
            runs: self.runs,
            seed: self.seed,
            map,
            space,
            truth,
            worlds,
        })
    }
}

/// Every map that a simulation supports is defined on a grid, so a session on a one-step grid can resolve `statement`.
fn parse_map(outcomes: &[String], statement: &str) -> Result<Map, Error> {
    let mut session = Session::new();
    let names = outcomes.iter().map(|outcome| Name::from(outcome.as_str())).collect();
    session.execute(&StatementKind::Outcomes(None, names).into())?;
    session.execute(&StatementKind::Worlds(eikos_syntax::Worlds::Grid(1)).into())?;
    session.run(statement)?;
    Ok(session.model()?.map().clone())
}
