//! What a test concludes.

use std::fmt;

use eikos_belief::{Error, Rational};

use crate::Dispersion;

/// The least level.
pub const MIN_LEVEL: f64 = 1e-8;

/// The greatest chance of a false finding that is accepted: 5% by default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level(f64);

impl Level {
    /// Converts `level` to a float.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it is from [`MIN_LEVEL`] to 1/2.
    pub fn new(level: &Rational) -> Result<Self, Error> {
        match level.to_f64() {
            level @ MIN_LEVEL..=0.5 => Ok(Self(level)),
            _ => Err(Error::Invalid(format!("a level is an error rate from {MIN_LEVEL:e} to 0.5, such as 0.05"))),
        }
    }

    /// The chance.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(0.05)
    }
}

/// What the data say of a hypothesis φ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The p-value of `not φ` is at most the level.
    Supported,
    /// The p-value of φ is at most the level.
    Contradicted,
    /// Neither is.
    Unsettled,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Supported => "supported",
            Self::Contradicted => "contradicted",
            Self::Unsettled => "unsettled",
        })
    }
}

/// Where a p-value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The likelihood is as high on one side as on the other, so p is 1.
    Tie,
    /// The announcements leave no world on one side, so p is 0.
    Assumed,
    /// The draws are impossible on one side, so p is 0.
    Impossible,
    /// No distribution satisfies the hypothesis, so there is nothing to test, and p is 1.
    Unsatisfiable,
    /// Every distribution satisfies the hypothesis, so there is nothing to test, and p is 1.
    Tautology,
    /// The best world is inside a mixture, whose outside has no list of facets to test. p is taken as 1.
    InsideMixture,
    /// The binomial tail of one rate.
    ExactBinomial,
    /// The supremum of the tail of G² over the nuisance of two rates.
    ExactUnconditional,
    /// The χ² limit of G² with these degrees of freedom.
    ChiSquare(usize),
    /// The sum over all of this many possible resamples.
    Enumeration(u64),
    /// The share among this many seeded resamples from a null world.
    Bootstrap(u64),
    /// The same where some urns are resampled conditionally on their pooled totals.
    Permutation(u64),
    /// An upper bound on the tail.
    TailBound,
    /// One over the anytime strength.
    Anytime,
}

impl Method {
    /// Whether the answer rests on the draws, and so has a chance of error.
    pub fn depends_on_data(self) -> bool {
        !matches!(self, Self::Assumed | Self::Unsatisfiable | Self::Tautology)
    }

    /// The number of random resamples behind the p-value, if it has sampling error.
    pub fn get_sample_count(self) -> Option<u64> {
        if let Self::Bootstrap(count) | Self::Permutation(count) = self { Some(count) } else { None }
    }
}

/// Which side of a hypothesis φ was tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Null {
    /// φ, so a small p contradicts it.
    Hypothesis,
    /// `not φ`, so a small p supports it.
    Negation,
}

/// In which directions the data can depart from the null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    /// The null is one inequality, or one equality of which the assumptions leave one side.
    One,
    /// The null is one equality, and p doubles the smaller tail.
    Two,
    /// The null is several comparisons.
    Joint,
}

/// A finding with its grounds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Test {
    /// The conclusion.
    pub finding: Finding,
    /// The p-value of the null. That of the other side is 1.
    pub p: f64,
    /// How that was found.
    pub method: Method,
    /// What it was compared with.
    pub level: Level,
    /// The side that does not hold the best world.
    pub null: Null,
    /// Whether p is one-sided or two-sided.
    pub sides: Sides,
    /// The likelihood-ratio statistic of the pooled counts: the null against all that the assumptions allow.
    pub g_squared: f64,
    /// Whether the true p-value may be far smaller.
    pub is_upper_bound: bool,
    /// How clustered rows were allowed for, if there are any.
    pub dispersion: Option<Dispersion>,
    /// The p-value after an [`Adjustment`](crate::Adjustment), on which the finding then rests.
    pub adjusted_p: Option<f64>,
}

impl Test {
    /// Sets the finding that `p` gives at the test's level.
    pub(crate) fn conclude(&mut self, p: f64) {
        self.finding = match self.null {
            _ if p > self.level.0 => Finding::Unsettled,
            Null::Hypothesis => Finding::Contradicted,
            Null::Negation => Finding::Supported,
        };
    }
}

/// The p-value of one null.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PValue {
    pub p: f64,
    pub method: Method,
    pub is_upper_bound: bool,
}

impl PValue {
    pub fn new(p: f64, method: Method) -> Self {
        Self { p, method, is_upper_bound: false }
    }

    pub fn from_bound(p: f64) -> Self {
        Self { p, method: Method::TailBound, is_upper_bound: true }
    }

    pub fn max(self, other: Option<Self>) -> Self {
        other.filter(|other| other.p > self.p).unwrap_or(self)
    }

    /// Replaces an upper bound by `bound` if that is smaller.
    pub fn tighten(self, bound: f64) -> Self {
        if self.is_upper_bound && bound < self.p { Self::from_bound(bound) } else { self }
    }
}
