//! The work of `eikos power`: the size that a study needs, or its power at a given size.

mod truth;

use eikos_belief::{Condition, Progress, Rational};
use eikos_num::execution::ExecutionOptions;
use eikos_stats::{Level, Power, PowerStudy, Procedure};
use eikos_syntax::{Error, Formula, Span};

pub use self::truth::Truth;
use crate::analysis::{AnalysisError, Questions, Source};

/// The default number of simulated studies at each size. A power of 80% then has a standard error of 0.6 points.
pub const DEFAULT_RUN_COUNT: u64 = 4000;
/// The default number of looks at an anytime study.
pub const DEFAULT_LOOK_COUNT: u64 = 10;

/// What is fixed, the other being found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// The chance of the true finding.
    Power(f64),
    /// The draws in each urn.
    Trials(u64),
}

/// A planned study.
#[non_exhaustive]
pub struct PowerQuery {
    /// The urns and their true weights.
    pub truth: Truth,
    /// The assumptions, and one hypothesis.
    pub questions: Questions,
    /// What is fixed.
    pub goal: Goal,
    /// The error rate of the finding.
    pub level: Rational,
    /// If set, the finding is an anytime one, and the data are looked at this many times.
    pub look_count: Option<u64>,
    /// The number of simulated studies at each size.
    pub run_count: u64,
    /// The seed of the simulation.
    pub seed: u64,
    /// Called with the number of tests of one simulation that are done, and their total number.
    pub progress: Option<Progress>,
}

/// The result of a [`PowerQuery`], with the parameters that it depends on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PowerReport {
    /// The sample size, and the rate of each finding.
    pub power: Power,
    /// The text of the hypothesis.
    pub hypothesis: String,
    /// [`PowerQuery::goal`].
    pub goal: Goal,
    /// [`PowerQuery::level`].
    pub level: Rational,
    /// [`PowerQuery::look_count`].
    pub look_count: Option<u64>,
}

impl PowerQuery {
    /// A study with one look, at the 5% level.
    pub fn new(truth: Truth, questions: Questions, goal: Goal) -> Self {
        let level = Rational::new(1, 20);
        Self { truth, questions, goal, level, look_count: None, run_count: DEFAULT_RUN_COUNT, seed: 0, progress: None }
    }

    /// Simulates it.
    ///
    /// # Errors
    /// [`AnalysisError::Invalid`] unless there is one hypothesis, every formula is about the weights, and the truth
    /// satisfies the assumptions; or if no size has the power. [`AnalysisError::Interrupted`] as `options` say.
    pub fn run(self, options: &ExecutionOptions) -> Result<PowerReport, AnalysisError> {
        let create_error = |message: &dyn std::fmt::Display| Error::new(Span::default(), message);
        let mut analysis = self.truth.analysis;
        analysis.questions = self.questions;
        let [hypothesis] = &analysis.questions.hypotheses[..] else {
            return Err(create_error(&"a study needs exactly one hypothesis").into());
        };
        let (session, _) = analysis.create_prior()?;
        let mut model = session.model()?.clone();
        let truth = truth::normalise(model.space(), self.truth.weights)?;
        let resolve = |source: &Source<Formula>| {
            let region = session.resolve_region(&source.to_reference())?;
            region.ok_or_else(|| source.locate(create_error(&"only a formula about the weights has an error rate")))
        };
        for assumption in &analysis.questions.assumptions {
            let region = resolve(assumption)?;
            let announced =
                model.announce(&region).map_err(|error| create_error(&error))?.filter(|_| region.contains(&truth));
            let message = format_args!("the truth does not satisfy `{}`", assumption.text);
            model = announced.ok_or_else(|| assumption.locate(create_error(&message)))?;
        }
        let level = Level::new(&self.level).map_err(|error| create_error(&error))?;
        let study = PowerStudy {
            model: &model,
            hypothesis: &resolve(hypothesis)?,
            truth: &truth,
            procedure: Procedure { level, is_anytime: self.look_count.is_some(), ..Procedure::default() },
            look_count: self.look_count.unwrap_or(1),
            run_count: self.run_count,
            seed: self.seed,
            progress: self.progress.as_ref(),
        };
        let result = options.run(|| match self.goal {
            Goal::Power(target) => study.find_trials(target),
            Goal::Trials(trials) => study.simulate(trials),
        });
        let power = result.map_err(AnalysisError::Interrupted)?.map_err(|error| create_error(&error))?;
        let hypothesis = hypothesis.text.clone();
        Ok(PowerReport { power, hypothesis, goal: self.goal, level: self.level, look_count: self.look_count })
    }
}
