//! Why an analysis gave no report.

use std::fmt;

use eikos_num::execution::Interrupted;
use eikos_syntax::Error;

/// A kind of text that an analysis parses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// The plausibility map.
    Map,
    /// The prior of Bayes factors, such as `1/2` or `(2, 3)`.
    Prior,
    /// A formula to assume.
    Assumption,
    /// A formula to test.
    Hypothesis,
    /// A term to estimate.
    Estimate,
    /// A term to estimate, and to give the range of.
    Range,
}

/// Why an analysis gave no report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnalysisError {
    /// The data or a text is wrong.
    Invalid {
        /// The cause. Its span is in the text of `input`.
        error: Box<Error>,
        /// The kind and the text of the input at fault, if one is.
        input: Option<(Input, String)>,
        /// The name of the data set in which it failed.
        data_set: Option<String>,
    },
    /// A question takes the mean of outcomes whose extremes were only seen, not declared. A rare extreme value that
    /// no draw showed would make its error rate far too high.
    UndeclaredExtremes {
        /// The question.
        text: String,
        /// The least and the greatest outcome known.
        extremes: [String; 2],
    },
    /// Every possible world has plausibility 0 in the data set of this name.
    ZeroPlausibility(Option<String>),
    /// The deadline passed, or the analysis was cancelled.
    Interrupted(Interrupted),
}

impl AnalysisError {
    pub(super) fn in_input(error: Error, input: Input, text: &str) -> Self {
        Self::Invalid { error: error.into(), input: Some((input, text.into())), data_set: None }
    }

    pub(super) fn in_data_set(mut self, name: &Option<String>) -> Self {
        if let Self::Invalid { data_set, .. } = &mut self {
            data_set.clone_from(name);
        }
        self
    }
}

impl From<Error> for AnalysisError {
    fn from(error: Error) -> Self {
        Self::Invalid { error: error.into(), input: None, data_set: None }
    }
}

impl fmt::Display for AnalysisError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Invalid { error, .. } => error.fmt(f),
            Self::UndeclaredExtremes { text, extremes: [min, max] } => write!(
                f,
                "`{text}` needs the least and the greatest value that could have occurred; those known run from {min} to {max}"
            ),
            Self::ZeroPlausibility(_) => {
                f.write_str("every possible world has plausibility 0, so nothing can be learnt")
            }
            Self::Interrupted(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for AnalysisError {}
