//! The fields of axioms, measures on states and decisions.

use eikos::decision::{ActResult, ActStatus, Decision, Rule, Score};
use eikos::num::Rational;
use eikos::plausibility::axioms::Axiom;
use eikos::{AxiomViolation, MeasureSummary};
use serde::Serialize;

use super::{AnswerRecord, NumberRecord, to_strings};

/// A set of states, with the value of each.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankedStatesRecord {
    pub states: String,
    pub value: String,
}

/// The result of one act.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ActRecord {
    pub act: String,
    #[serde(flatten)]
    pub score: ScoreRecord,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beaten_by: Option<String>,
}

/// A [`Score`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[serde(untagged)]
pub enum ScoreRecord {
    Single { score: NumberRecord },
    Levels { levels: Vec<NumberRecord> },
    Interval { low: NumberRecord, high: NumberRecord },
}

pub(super) fn convert_summary(summary: &MeasureSummary) -> AnswerRecord {
    let rows = summary.rows.iter();
    AnswerRecord::Measure {
        declarations: to_strings(&summary.statements),
        ranked: rows
            .map(|(states, value)| RankedStatesRecord { states: states.to_string(), value: value.to_string() })
            .collect(),
        unlisted: summary.unlisted_count,
    }
}

pub(super) fn convert_axiom(axiom: Axiom, violation: Option<&AxiomViolation>) -> AnswerRecord {
    AnswerRecord::Axiom {
        axiom: axiom.name(),
        holds: violation.is_none(),
        breach: violation.map(|violation| violation.reason),
        events: violation
            .map(|violation| violation.events.iter().map(|(label, states)| (*label, states.to_string())).collect()),
    }
}

pub(super) fn convert_decision(
    rule: Rule,
    within: Option<&Rational>,
    acts: &[String],
    decision: &Decision,
) -> AnswerRecord {
    let convert_act = |(name, result): (&String, &ActResult)| ActRecord {
        act: name.clone(),
        score: match &result.score {
            Score::Single(score) => ScoreRecord::Single { score: score.into() },
            Score::Levels(levels) => ScoreRecord::Levels { levels: levels.iter().map(Into::into).collect() },
            Score::Interval(low, high) => ScoreRecord::Interval { low: low.into(), high: high.into() },
        },
        beaten_by: if let ActStatus::DominatedBy(index) = result.status { Some(acts[index].clone()) } else { None },
    };
    AnswerRecord::Decision {
        rule: rule.name(),
        within: within.map(Into::into),
        acts: decision.best().into_iter().map(|index| acts[index].clone()).collect(),
        scores: acts.iter().zip(&decision.0).map(convert_act).collect(),
    }
}
