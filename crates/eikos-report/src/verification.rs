//! The result of checking a proof file.

use std::io::{self, Write};

use eikos::check::Unchecked;
use eikos::queries::verification::Verification;
use serde::Serialize;

use crate::json::write_json_line;
use crate::{Render, abbreviate_statement, pluralize};

#[derive(Serialize)]
struct EntryRecord<'a> {
    query: &'static str,
    label: &'a str,
    claims: Vec<ClaimRecord>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unchecked: &'a [Unchecked],
}

#[derive(Serialize)]
struct ClaimRecord {
    claim: String,
    plausibility: String,
    confirmed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

fn list_records(verification: &Verification) -> impl Iterator<Item = EntryRecord<'_>> {
    verification.entries.iter().map(|(entry, results)| {
        let linear = entry.proofs.iter().map(|proof| (proof.to_string(), proof.problem.describe_plausibility()));
        let nonlinear =
            entry.nonlinear_proofs.iter().map(|proof| (proof.to_string(), proof.problem.describe_plausibility()));
        let claims = linear.chain(nonlinear).zip(results).map(|((claim, plausibility), result)| ClaimRecord {
            claim,
            plausibility,
            confirmed: result.is_ok(),
            reason: result.as_ref().err().map(ToString::to_string),
        });
        EntryRecord { query: "verify", label: &entry.label, claims: claims.collect(), unchecked: &entry.unchecked }
    })
}

/// Labels come from the file, and a line break in one could imitate a result.
fn remove_control_characters(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Render for Verification {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let mut unchecked_count = 0;
        for EntryRecord { label, claims, unchecked, .. } in list_records(self) {
            writeln!(out, "# {}", abbreviate_statement(&remove_control_characters(label)))?;
            for group in claims.chunk_by(|a, b| a.plausibility == b.plausibility) {
                writeln!(out, "  plausibility: {}", remove_control_characters(&group[0].plausibility))?;
                for ClaimRecord { claim, reason, .. } in group {
                    let claim = remove_control_characters(claim);
                    match reason {
                        None => writeln!(out, "  confirmed: {claim}")?,
                        Some(reason) => writeln!(out, "  rejected: {claim}\n    {reason}")?,
                    }
                }
            }
            unchecked.iter().try_for_each(|step| writeln!(out, "  not covered: {step}"))?;
            unchecked_count += u128::from(!unchecked.is_empty());
        }
        let (total, rejected_count) = (self.count_proofs(), self.count_rejected());
        write!(out, "{} confirmed, {rejected_count} rejected", pluralize((total - rejected_count) as u128, "claim"))?;
        if unchecked_count > 0 {
            write!(out, "; {} not fully covered", pluralize(unchecked_count, "answer"))?;
        }
        writeln!(out)
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        list_records(self).try_for_each(|record| write_json_line(out, &record))
    }
}
