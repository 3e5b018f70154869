//! The fields of each kind of answer.

use eikos::Answer;
use eikos::belief::{Best, Number, Space, TiedSet, World};
use serde::Serialize;

use super::{
    ActRecord, BayesFactorRecord, EstimateRecord, NumberRecord, OrderedMap, RankedStatesRecord, TestRecord, measures,
    to_strings,
};
use crate::text::answers::describe_tied_set;

/// The weight of each outcome.
pub type WorldRecord = OrderedMap<NumberRecord>;

/// The fields that depend on [`Record::query`](super::Record::query).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[serde(untagged)]
pub enum AnswerRecord {
    /// `check`, or any undecided question.
    Verdict {
        verdict: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        witness: Option<WorldRecord>,
        #[serde(skip_serializing_if = "Option::is_none")]
        parameters: Option<WorldRecord>,
    },
    Best(BestRecord),
    /// `strength` or `fit`.
    Ratio {
        log10: NumberRecord,
    },
    AnytimeStrength {
        log10: NumberRecord,
        #[serde(flatten)]
        test: TestRecord,
    },
    Test(TestRecord),
    BayesFactor(Box<BayesFactorRecord>),
    Estimate(Box<EstimateRecord>),
    Range {
        term: String,
        within: NumberRecord,
        low: NumberRecord,
        high: NumberRecord,
    },
    /// `show` on a learning model.
    Model {
        declarations: Vec<String>,
        draws: Vec<String>,
        events: Vec<String>,
        announcements: Vec<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        ranked: Vec<RankedWorldRecord>,
        #[serde(flatten)]
        best: Option<BestRecord>,
    },
    /// `show` on states.
    Measure {
        declarations: Vec<String>,
        ranked: Vec<RankedStatesRecord>,
        unlisted: usize,
    },
    Value {
        value: String,
    },
    Axiom {
        axiom: &'static str,
        holds: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        breach: Option<&'static str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        events: Option<OrderedMap<String>>,
    },
    Decision {
        rule: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        within: Option<NumberRecord>,
        acts: Vec<String>,
        scores: Vec<ActRecord>,
    },
    Ask {
        belief: String,
        log10: Option<NumberRecord>,
    },
    /// The fit of a model with parameters.
    ModelFit {
        g_squared: Option<f64>,
        df: usize,
        aic: Option<f64>,
        bic: Option<f64>,
    },
    /// The data of an analysis.
    Counts {
        counts: OrderedMap<u64>,
    },
}

/// The most plausible worlds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BestRecord {
    pub attained: bool,
    pub worlds: Vec<WorldRecord>,
    /// The parameters of each world.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<Vec<WorldRecord>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flat: Vec<TiedSetRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
}

/// Best worlds that are too many to list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TiedSetRecord {
    pub description: String,
    pub example: WorldRecord,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<WorldRecord>,
}

/// A listed world with its fit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankedWorldRecord {
    pub name: String,
    pub weights: WorldRecord,
    pub log10: NumberRecord,
}

fn convert_world<'a, N>(space: &Space, weights: &'a [N]) -> WorldRecord
where
    NumberRecord: From<&'a N>,
{
    (0..space.observable().outcome_count())
        .map(|outcome| (space.label(outcome), NumberRecord::from(&weights[outcome])))
        .collect()
}

fn convert_parameters<'a, N>(space: &Space, weights: &'a [N]) -> Option<WorldRecord>
where
    NumberRecord: From<&'a N>,
{
    let parameters =
        space.list_parameters().map(|outcome| (space.label(outcome), NumberRecord::from(&weights[outcome])));
    space.has_parameters().then(|| parameters.collect())
}

impl BestRecord {
    fn new(space: &Space, best: &Best, names: &[String]) -> Self {
        let convert_tied_set = |set: &TiedSet| TiedSetRecord {
            description: describe_tied_set(space, set),
            example: convert_world(space, &set.example),
            parameters: convert_parameters(space, &set.example),
        };
        Self {
            attained: best.attained,
            worlds: best.worlds.iter().map(|weights| convert_world(space, weights)).collect(),
            parameters: space
                .has_parameters()
                .then(|| best.worlds.iter().filter_map(|weights| convert_parameters(space, weights)).collect()),
            flat: best.tied_sets.iter().map(convert_tied_set).collect(),
            names: names.to_vec(),
        }
    }
}

impl AnswerRecord {
    /// Each new kind of answer needs an arm here, which the lint enforces.
    #[warn(clippy::wildcard_enum_match_arm)]
    pub(super) fn new(space: &Space, answer: &Answer) -> Self {
        let convert_ranked_world = |(name, weights, fit): &(String, World, Number)| RankedWorldRecord {
            name: name.clone(),
            weights: convert_world(space, weights),
            log10: fit.into(),
        };
        match answer {
            Answer::Check { verdict, witness, .. } => Self::Verdict {
                verdict: verdict.to_string(),
                witness: witness.as_ref().map(|witness| convert_world(space, witness)),
                parameters: witness.as_ref().and_then(|witness| convert_parameters(space, witness)),
            },
            Answer::Undecided { .. } => Self::Verdict { verdict: "undecided".into(), witness: None, parameters: None },
            Answer::Best(best, names) => Self::Best(BestRecord::new(space, best, names)),
            Answer::Strength(log10) | Answer::Fit(log10) => Self::Ratio { log10: log10.into() },
            Answer::AnytimeStrength { log10, test } => Self::AnytimeStrength {
                log10: if log10.is_finite() {
                    NumberRecord::from_float(*log10)
                } else {
                    NumberRecord::from_exact(*log10, log10)
                },
                test: test.into(),
            },
            Answer::BayesFactor(factor) => Self::BayesFactor(Box::new((&**factor).into())),
            Answer::Test(test) => Self::Test(test.into()),
            Answer::Estimate { term, estimate } => Self::Estimate(EstimateRecord::new(term, estimate).into()),
            Answer::Range { term, within, range } => Self::Range {
                term: term.to_string(),
                within: within.into(),
                low: (&range.lower).into(),
                high: (&range.upper).into(),
            },
            Answer::Show(show) => Self::Model {
                declarations: to_strings(&show.declarations),
                draws: to_strings(&show.draws),
                events: to_strings(&show.events),
                announcements: to_strings(&show.announcements),
                ranked: show.ranked.iter().map(convert_ranked_world).collect(),
                best: show.best.as_ref().map(|best| BestRecord::new(space, best, &[])),
            },
            Answer::MeasureSummary(summary) => measures::convert_summary(summary),
            Answer::Value(value) => Self::Value { value: value.to_string() },
            Answer::Axiom { axiom, violation } => measures::convert_axiom(*axiom, violation.as_ref()),
            Answer::Decide { rule, within, acts, decision } => {
                measures::convert_decision(*rule, within.as_ref(), acts, decision)
            }
            Answer::Ask { belief, strength } => {
                Self::Ask { belief: belief.to_string(), log10: strength.as_ref().ok().map(Into::into) }
            }
            Answer::Attitude(belief) => Self::Ask { belief: belief.to_string(), log10: None },
            _ => Self::Value { value: format!("{answer:?}") },
        }
    }
}
