//! Adjustment of many p-values together.

use crate::Test;

/// What an adjustment keeps at the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adjustment {
    /// Holm's procedure: the chance of any false finding.
    Holm,
    /// Benjamini and Hochberg's procedure: the expected share of findings that are false, if the tests are independent
    /// or positively dependent.
    BenjaminiHochberg,
}

impl Adjustment {
    /// Sets the adjusted p-value and the finding of each of `tests`. `untested_count` more questions, which were
    /// undecided, count with p = 1. An answer that does not depend on the data is no test, and stays as it is.
    pub fn apply<'a>(self, tests: impl IntoIterator<Item = &'a mut Test>, untested_count: usize) {
        let mut tests: Vec<_> = tests.into_iter().filter(|test| test.method.depends_on_data()).collect();
        tests.sort_by(|a, b| a.p.total_cmp(&b.p));
        let family_size = (tests.len() + untested_count) as f64;
        let assign = |test: &mut Test, p: f64| {
            test.adjusted_p = Some(p);
            test.conclude(p);
            p
        };
        let ranked = tests.into_iter().enumerate().map(|(rank, test)| (rank as f64, test));
        match self {
            Self::Holm => {
                ranked.fold(0.0, |min, (rank, test)| assign(test, (test.p * (family_size - rank)).clamp(min, 1.0)))
            }
            Self::BenjaminiHochberg => {
                ranked.rev().fold(1.0, |max, (rank, test)| assign(test, (test.p * family_size / (rank + 1.0)).min(max)))
            }
        };
    }
}
