//! Axioms, measures on states and decisions as text.

use eikos::decision::{ActResult, ActStatus, Decision, Rule, Score};
use eikos::num::{Number, Rational};
use eikos::plausibility::axioms::Axiom;
use eikos::{AxiomViolation, MeasureSummary};

use crate::format::{abbreviate_statement, align_columns, escape_controls, format_rounded, indent_lines};

pub fn format_axiom(axiom: Axiom, violation: Option<&AxiomViolation>) -> Vec<String> {
    let Some(violation) = violation else { return vec![format!("holds: {}", axiom.description())] };
    let events = violation.events.iter().map(|(label, states)| escape_controls(&format!("{label} = {states}")));
    [format!("fails: {}", violation.reason)].into_iter().chain(indent_lines(events)).collect()
}

pub fn format_summary(summary: &MeasureSummary) -> Vec<String> {
    let statements = summary.statements.iter().map(|statement| abbreviate_statement(&statement.to_string()));
    let rows = Vec::from_iter(summary.rows.iter().map(|(states, value)| vec![value.to_string(), states.to_string()]));
    let unlisted = (summary.unlisted_count > 0)
        .then(|| format!("{} states are too many to list; ask with `value`", summary.unlisted_count));
    statements.chain(align_columns(&rows, &[])).chain(unlisted).collect()
}

/// A short fraction as it is, and anything else in six digits.
fn format_score(number: &Number) -> String {
    match number.as_exact().map(Rational::to_string) {
        Some(exact) if exact.len() <= 13 => exact,
        _ => format!("≈{}", format_rounded(number, 6)),
    }
}

pub fn format_decision(rule: Rule, within: Option<&Rational>, acts: &[String], decision: &Decision) -> Vec<String> {
    let measure = match (rule, decision.0.first().map(|result| &result.score)) {
        (Rule::Maximin, _) => "worst case",
        (Rule::Maximax, _) => "best case",
        (Rule::Regret, _) => "greatest regret",
        (_, Some(Score::Interval(..))) => "expectation, lower to upper",
        _ => "expectation",
    };
    let format_row = |(name, ActResult { score, status }): (&String, &ActResult)| {
        let score = match score {
            Score::Single(number) => format_score(number),
            Score::Interval(lower, upper) => format!("{} to {}", format_score(lower), format_score(upper)),
            Score::Levels(_) => score.to_string(),
        };
        let status = match status {
            ActStatus::Best => "best".into(),
            ActStatus::DominatedBy(dominator) => format!("beaten by {}", acts[*dominator]),
            ActStatus::NeverBest => "never best: which act beats it depends on the probabilities".into(),
        };
        vec![escape_controls(name), score, escape_controls(&status)]
    };
    let header = vec!["act".into(), measure.into(), String::new()];
    let table =
        align_columns(&Vec::from_iter([header].into_iter().chain(acts.iter().zip(&decision.0).map(format_row))), &[]);
    let best = Vec::from_iter(decision.best().into_iter().map(|act| acts[act].as_str())).join(", ");
    let among =
        within.map(|k| format!(" (over the worlds at least 1/{k} as plausible as the best)")).unwrap_or_default();
    [escape_controls(&best) + &among].into_iter().chain(indent_lines(table)).collect()
}
