//! Answers as plain data that derive [`Serialize`]. They are the one source of the JSON of statements and analyses.
//!
//! Each field has the name of its JSON key, which the manual's page on JSON describes.
#![allow(missing_docs, reason = "the fields are the documented JSON keys")]

mod answers;
mod bayes;
mod findings;
mod measures;

use eikos::Reply;
use eikos::belief::Space;
use serde::Serialize;

pub use self::answers::{AnswerRecord, BestRecord, RankedWorldRecord, TiedSetRecord, WorldRecord};
pub use self::bayes::BayesFactorRecord;
pub use self::findings::{DispersionRecord, EstimateRecord, TestRecord};
pub use self::measures::{ActRecord, RankedStatesRecord, ScoreRecord};
pub use crate::json::{NumberRecord, OrderedMap};
use crate::text::answers::format_explanations;

/// One answer, which is one line of JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The line number of the statement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The name of the data set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<String>,
    pub query: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    #[serde(flatten)]
    pub answer: AnswerRecord,
    /// Why any part of the answer is undecided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The steps of the answer that the independent checker does not cover.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<eikos::check::Unchecked>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub explanation: Vec<String>,
}

impl Record {
    pub(crate) fn new(query: &'static str, answer: AnswerRecord) -> Self {
        let (notes, unchecked, explanation) = (Vec::new(), Vec::new(), Vec::new());
        Self { line: None, each: None, query, formula: None, answer, reason: None, notes, unchecked, explanation }
    }

    /// Converts `reply`, whose outcomes are those of `space`. Returns `None` if it has no answer.
    pub(crate) fn from_reply(space: &Space, reply: &Reply) -> Option<Self> {
        let answer = reply.answer.as_ref()?;
        Some(Self {
            reason: answer.undecided_reason().map(|reason| reason.to_string()),
            notes: to_strings(&reply.notes),
            unchecked: reply.proofs.unchecked.clone(),
            explanation: format_explanations(space, reply),
            ..Self::new(answer.query().name(), AnswerRecord::new(space, answer))
        })
    }
}

/// The whole report of an analysis.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReportRecord {
    /// The answers of each data set in turn, and then the products of their Bayes factors.
    pub records: Vec<Record>,
    pub warnings: Vec<WarningRecord>,
    /// A script that reproduces the answers.
    pub script: String,
}

/// A [`Warning`](eikos::analysis::Warning).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WarningRecord {
    /// Its [name](eikos::analysis::Warning::name).
    pub kind: &'static str,
    pub message: String,
}

fn to_strings(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
