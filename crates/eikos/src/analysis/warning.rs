//! What a reader of a report must know in order not to be misled.

use super::{Analysis, DataSetResult, HypothesisResult};
use crate::Note;

/// Something about a whole analysis that would otherwise mislead.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The draws are taken to be independent.
    IndependentDraws,
    /// The draws came in clusters, which are taken to be independent. Verdicts and ranges are of the pooled counts.
    IndependentClusters,
    /// These outcomes were seen and not declared, so others may be missing.
    InferredOutcomes(Vec<String>),
    /// The error rates assume one look at the data.
    SingleLook,
    /// There are this many tests, and each has its own chance of error.
    UnadjustedTests(usize),
    /// The intervals of the weights use the assumptions only to cut off impossible values.
    ConservativeWeights,
    /// A note from reading the table, or from a statement.
    Note(Note),
}

impl Warning {
    /// Returns the name of the variant in snake case, by which programs identify it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::IndependentDraws => "independent_draws",
            Self::IndependentClusters => "independent_clusters",
            Self::InferredOutcomes(_) => "inferred_outcomes",
            Self::SingleLook => "single_look",
            Self::UnadjustedTests(_) => "unadjusted_tests",
            Self::ConservativeWeights => "conservative_weights",
            Self::Note(_) => "note",
        }
    }
}

pub(super) fn collect_warnings(analysis: &Analysis, results: &[DataSetResult]) -> Vec<Warning> {
    let Analysis { options, questions, .. } = analysis;
    let has_clusters = analysis.data_sets.iter().any(|data_set| !data_set.cluster_counts.is_empty());
    let tests = results.iter().flat_map(|result| &result.hypotheses).filter_map(HypothesisResult::get_test);
    let test_count = tests.filter(|test| test.method.depends_on_data()).count();
    let warnings = [
        Some(if has_clusters { Warning::IndependentClusters } else { Warning::IndependentDraws }),
        (!analysis.inferred_outcomes.is_empty()).then(|| Warning::InferredOutcomes(analysis.inferred_outcomes.clone())),
        (!options.is_anytime && (test_count > 0 || !questions.terms.is_empty())).then_some(Warning::SingleLook),
        (test_count > 1 && options.adjustment.is_none()).then_some(Warning::UnadjustedTests(test_count)),
        (!questions.assumptions.is_empty() && !analysis.has_named_data_sets()).then_some(Warning::ConservativeWeights),
    ];
    let mut warnings: Vec<_> = warnings.into_iter().flatten().collect();
    #[cfg(feature = "files")]
    warnings.extend(
        analysis.table.iter().flat_map(|table| &table.notes).map(|note| Warning::Note(Note::Table(note.clone()))),
    );
    for note in results.iter().flat_map(DataSetResult::replies).flat_map(|reply| &reply.notes) {
        if !warnings.iter().any(|warning| matches!(warning, Warning::Note(other) if other == note)) {
            warnings.push(Warning::Note(note.clone()));
        }
    }
    warnings
}
