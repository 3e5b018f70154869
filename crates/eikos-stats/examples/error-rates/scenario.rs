//! What is simulated, and the hypotheses that scenarios share.

use eikos_stats::belief::{Constraint, Rational, Region, Term};

/// What is counted.
#[derive(Clone)]
pub enum Question {
    /// Contradictions of a true hypothesis.
    Size(Region),
    /// Contradictions of a false hypothesis, with the power of the standard test.
    Power(Region, f64),
    /// Intervals that miss the term's true value.
    Coverage(Term),
}

#[derive(Clone)]
pub struct Scenario {
    pub name: String,
    pub description: String,
    /// The weights of each urn.
    pub truth: Vec<Vec<f64>>,
    /// The draws of each urn, in each look or row.
    pub draw_counts: Vec<u64>,
    pub given: Region,
    pub question: Question,
    pub level: Rational,
    /// With more than one cumulative look, the procedure is anytime, and a run counts if any look does.
    pub look_count: u64,
    /// The rows of each urn, and the coefficient of variation of the first outcome's odds between them.
    pub rows: Option<(u64, f64)>,
    /// The chance that a draw of one of an urn's first two outcomes is reported only as that set.
    pub coarsening: f64,
}

impl Scenario {
    /// `draw_counts` is repeated over the urns.
    pub fn new(name: &str, description: &str, truth: Vec<Vec<f64>>, draw_counts: &[u64], question: Question) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            draw_counts: draw_counts.iter().copied().cycle().take(truth.len()).collect(),
            truth,
            given: Region::everything(),
            question,
            level: Rational::new(1, 20),
            look_count: 1,
            rows: None,
            coarsening: 0.0,
        }
    }

    pub fn with_given(self, given: Region) -> Self {
        Self { given, ..self }
    }
}

/// Urns of two outcomes, the first of which has each rate.
pub fn create_rates(rates: impl IntoIterator<Item = f64>) -> Vec<Vec<f64>> {
    rates.into_iter().map(|rate| vec![rate, 1.0 - rate]).collect()
}

/// The rate of an urn among urns of two outcomes.
pub fn get_rate(urn: usize) -> Term {
    Term::variable(2 * urn)
}

pub fn from_thousandths(thousandths: i64) -> Term {
    Rational::new(thousandths, 1000).into()
}

pub fn at_most(left: Term, right: Term) -> Region {
    Constraint::at_most(left, right).into()
}

pub fn equal(left: Term, right: Term) -> Region {
    Constraint::equal(left, right).into()
}

/// Each rate stands in `relation` to the next.
pub fn create_chain(urn_count: usize, relation: fn(Term, Term) -> Region) -> Region {
    Region::all((1..urn_count).map(|urn| relation(get_rate(urn - 1), get_rate(urn))))
}
