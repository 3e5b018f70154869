//! The result of a validity query.

use std::io::{self, Write};

use eikos::queries::validity::ValidityReport;
use serde::Serialize;

use crate::Render;
use crate::json::write_json_line;

#[derive(Serialize)]
struct ValidityRecord<'a> {
    query: &'static str,
    verdict: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reduced: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    countermodel: Option<&'a str>,
}

impl Render for ValidityReport {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        // If a countermodel follows, the whole output must be a valid script.
        let comment = if self.refutation.is_some() { "# " } else { "" };
        self.reduced.iter().try_for_each(|reduced| writeln!(out, "{comment}reduced: {reduced}"))?;
        match (&self.refutation, self.verdict.into_result()) {
            (Some(refutation), _) => write!(out, "# not valid: it fails in this model\n{}", refutation.script),
            (_, Err(reason)) => writeln!(out, "undecided: {reason}"),
            _ => writeln!(out, "valid: true at every world of every model"),
        }
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let record = ValidityRecord {
            query: "valid",
            verdict: self.verdict.to_string(),
            reason: self.verdict.into_result().err().map(|reason| reason.to_string()),
            reduced: self.reduced.as_ref().map(ToString::to_string),
            countermodel: self.refutation.as_ref().map(|refutation| refutation.script.as_str()),
        };
        write_json_line(out, &record)
    }
}
