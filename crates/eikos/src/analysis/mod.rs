//! The whole of `eikos learn`: from counts to findings, estimates and warnings.
//!
//! ```
//! use eikos::ExecutionOptions;
//! use eikos::analysis::Analysis;
//! use eikos::stats::Finding;
//!
//! let report = Analysis::from_counts([
//!     ("treatment", [("stroke", 45), ("none", 179)]),
//!     ("control", [("stroke", 28), ("none", 199)]),
//! ])?
//! .with_hypothesis("w(treatment.stroke) > w(control.stroke)")?
//! .with_estimate("w(treatment.stroke) - w(control.stroke)")?
//! .run(&ExecutionOptions::default())?;
//!
//! let results = &report.data_sets[0];
//! assert_eq!(results.hypotheses[0].get_test().map(|test| test.finding), Some(Finding::Supported));
//! assert!(results.terms[0].get_estimate().is_some_and(|estimate| estimate.low.approx() > 0.0));
//! # Ok::<(), eikos::analysis::AnalysisError>(())
//! ```

mod error;
#[cfg(feature = "files")]
mod model;
mod report;
mod run;
mod script;
#[cfg(feature = "files")]
mod table;
mod warning;

use std::str::FromStr;

use eikos_bayes::Precision;
use eikos_belief::{Progress, Rational, Urn};
use eikos_stats::Adjustment;
use eikos_syntax::{Error, Formula, Plausibility, Span, StatementKind, Term, parse_script};

pub use self::error::{AnalysisError, Input};
pub use self::report::{BayesFactorProduct, DataSetResult, HypothesisResult, ModelFit, Report, TermResult};
pub use self::warning::Warning;

/// A question or an assumption, with the text that it was parsed from.
#[derive(Clone, Debug)]
pub struct Source<T> {
    /// What kind of input it is.
    pub input: Input,
    /// The text.
    pub text: String,
    /// Its meaning.
    pub value: T,
}

impl<T: FromStr<Err = Error>> Source<T> {
    pub(super) fn parse(input: Input, text: &str) -> Result<Self, AnalysisError> {
        let value = text.parse().map_err(|error| AnalysisError::in_input(error, input, text))?;
        Ok(Self { input, text: text.into(), value })
    }
}

impl<T> Source<T> {
    pub(crate) fn locate(&self, error: Error) -> AnalysisError {
        AnalysisError::in_input(error, self.input, &self.text)
    }
}

/// Counts that are analysed on their own.
#[derive(Clone, Debug, Default)]
pub struct DataSet {
    /// Its name, if there are several.
    pub name: Option<String>,
    /// Outcomes, numbered across the urns, with their counts. Those not listed are 0.
    pub counts: Vec<(usize, u64)>,
    /// The number of clusters of each urn. It is empty if the draws are independent.
    pub cluster_counts: Vec<u64>,
    /// For pairs of outcomes, the sum over clusters of the product of their counts.
    pub cross_products: Vec<(usize, usize, u128)>,
}

/// The options of an analysis.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The error rate of each finding and interval: 1/20 by default.
    pub level: Rational,
    /// Whether findings and intervals must stay valid however often the data are looked at.
    pub is_anytime: bool,
    /// How the p-values of all the hypotheses and data sets are adjusted together.
    pub adjustment: Option<Adjustment>,
    /// If set, ranges are found too, over the worlds at least 1/`within` as plausible as the best.
    pub within: Option<Rational>,
    /// If set, verdicts and ranges allow only the weights that are multiples of 1/`grid`.
    pub grid: Option<u64>,
    /// Whether each named data set gets its best worlds even though something is asked of it.
    pub always_finds_best: bool,
    /// If set, each hypothesis about the weights gets a Bayes factor, which is sampled to this precision if need be.
    pub bayes_precision: Option<Precision>,
    /// Whether replies carry explanations.
    pub explain: bool,
    /// Whether replies carry proofs, for [`Report::to_proof_file`].
    pub keeps_proofs: bool,
    /// Called with the number of data sets that are done, and their total number.
    pub data_set_progress: Option<Progress>,
    /// Called with the number of worlds that a scan of a grid has evaluated, and their total number.
    pub scan_progress: Option<Progress>,
    /// Called with the number of resamples that a test has drawn, and their maximum number.
    pub resampling_progress: Option<Progress>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            level: Rational::new(1, 20),
            is_anytime: false,
            adjustment: None,
            within: None,
            grid: None,
            always_finds_best: false,
            bayes_precision: None,
            explain: false,
            keeps_proofs: false,
            data_set_progress: None,
            scan_progress: None,
            resampling_progress: None,
        }
    }
}

/// What is assumed and asked. It can be parsed before any data are read.
#[derive(Clone, Debug, Default)]
pub struct Questions {
    /// The plausibility map, unless it is uniform.
    pub map: Option<Source<Plausibility>>,
    /// The parameters of the prior of Bayes factors, unless all are 1.
    pub prior: Option<Source<Vec<Vec<Rational>>>>,
    /// The parameters that formulas and terms may use, besides those of a model.
    pub parameters: Vec<String>,
    /// What is assumed.
    pub assumptions: Vec<Source<Formula>>,
    /// What is tested.
    pub hypotheses: Vec<Source<Formula>>,
    /// What is estimated. Those whose input is [`Input::Range`] also get a range.
    pub terms: Vec<Source<Term>>,
}

impl Questions {
    /// Parses `text` as this kind of `input`, and adds it.
    ///
    /// # Errors
    /// [`AnalysisError::Invalid`] if `text` does not parse.
    pub fn add(&mut self, input: Input, text: &str) -> Result<(), AnalysisError> {
        match input {
            Input::Assumption => self.assumptions.push(Source::parse(input, text)?),
            Input::Hypothesis => self.hypotheses.push(Source::parse(input, text)?),
            Input::Estimate | Input::Range => self.terms.push(Source::parse(input, text)?),
            Input::Prior => {
                let text = if text.contains(',') && !text.contains('(') {
                    format!("prior ({text})")
                } else {
                    format!("prior {text}")
                };
                let statements = parse_script(&text).map_err(|error| AnalysisError::in_input(error, input, &text))?;
                if let Some(StatementKind::Prior(value)) = statements.into_iter().next().map(|statement| statement.kind)
                {
                    self.prior = Some(Source { input, text, value });
                }
            }
            Input::Map => {
                let text = format!("plausibility {text}");
                let statements = parse_script(&text).map_err(|error| AnalysisError::in_input(error, input, &text))?;
                self.map = match statements.into_iter().next().map(|statement| statement.kind) {
                    Some(StatementKind::Plausibility(Plausibility::Uniform)) => None,
                    Some(StatementKind::Plausibility(value)) => Some(Source { input, text, value }),
                    _ => None,
                };
            }
        }
        Ok(())
    }
}

/// Data, and what is asked of them.
#[derive(Clone)]
pub struct Analysis {
    /// What is assumed and asked of every data set.
    pub questions: Questions,
    /// The options.
    pub options: Options,
    urns: Vec<Urn>,
    data_sets: Vec<DataSet>,
    /// The table that the data came from, without its counts.
    #[cfg(feature = "files")]
    table: Option<crate::table::Counts>,
    /// The outcomes that were seen in a table and not declared.
    inferred_outcomes: Vec<String>,
    model: Option<ParametricModel>,
}

/// A model that is tested, and is then the first assumption.
#[derive(Clone)]
struct ParametricModel {
    formula: Source<Formula>,
    parameters: Vec<String>,
    /// The number of parameters that data can identify.
    rank: usize,
}

impl Analysis {
    /// An analysis of each of `data_sets`, whose outcomes are those of `urns`.
    pub fn new(urns: Vec<Urn>, data_sets: Vec<DataSet>) -> Self {
        Self {
            questions: Questions::default(),
            options: Options::default(),
            urns,
            data_sets,
            #[cfg(feature = "files")]
            table: None,
            inferred_outcomes: Vec::new(),
            model: None,
        }
    }

    /// An analysis of named urns, each with every outcome that it could give and its count.
    ///
    /// # Errors
    /// [`AnalysisError::Invalid`] if there is no urn, an urn has no outcome, or a name is repeated.
    pub fn from_counts<Counts: IntoIterator<Item = (impl Into<String>, u64)>>(
        urns: impl IntoIterator<Item = (impl Into<String>, Counts)>,
    ) -> Result<Self, AnalysisError> {
        let mut counts = Vec::new();
        let create_urn = |(name, outcomes): (_, Counts)| {
            Urn::named(
                name,
                outcomes.into_iter().map(|(outcome, count)| (outcome, counts.push((counts.len(), count))).0),
            )
        };
        let urns: Vec<_> = urns.into_iter().map(create_urn).collect();
        eikos_belief::Space::new(urns.clone()).map_err(|error| Error::new(Span::default(), error))?;
        Ok(Self::new(urns, vec![DataSet { counts, ..DataSet::default() }]))
    }

    fn with_input(mut self, input: Input, text: &str) -> Result<Self, AnalysisError> {
        self.questions.add(input, text).map(|()| self)
    }

    /// Assumes `formula`.
    ///
    /// # Errors
    /// [`AnalysisError::Invalid`] if it does not parse.
    pub fn with_assumption(self, formula: &str) -> Result<Self, AnalysisError> {
        self.with_input(Input::Assumption, formula)
    }

    /// Asks for the finding and the verdict on `formula`.
    ///
    /// # Errors
    /// [`AnalysisError::Invalid`] if it does not parse.
    pub fn with_hypothesis(self, formula: &str) -> Result<Self, AnalysisError> {
        self.with_input(Input::Hypothesis, formula)
    }

    /// Asks for the estimate and the confidence interval of `term`.
    ///
    /// # Errors
    /// [`AnalysisError::Invalid`] if it does not parse.
    pub fn with_estimate(self, term: &str) -> Result<Self, AnalysisError> {
        self.with_input(Input::Estimate, term)
    }

    /// Asks for the Bayes factor of each hypothesis, under `prior`, such as `1` or `(2, 3)`.
    ///
    /// # Errors
    /// [`AnalysisError::Invalid`] if it does not parse.
    pub fn with_bayes_factors(mut self, prior: &str) -> Result<Self, AnalysisError> {
        self.options.bayes_precision.get_or_insert_default();
        self.with_input(Input::Prior, prior)
    }

    /// The urns.
    pub fn urns(&self) -> &[Urn] {
        &self.urns
    }

    /// The data sets.
    pub fn data_sets(&self) -> &[DataSet] {
        &self.data_sets
    }

    /// Whether the data sets have names. They then get no estimates or ranges of their weights.
    pub fn has_named_data_sets(&self) -> bool {
        self.data_sets.iter().any(|data_set| data_set.name.is_some())
    }

    /// Whether the weights are the subject: there is one data set, or nothing else is asked.
    pub fn reports_weights(&self) -> bool {
        !self.has_named_data_sets() || self.questions.terms.is_empty() && self.questions.hypotheses.is_empty()
    }
}
