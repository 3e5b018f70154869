//! A reply as lines of text.

use eikos::belief::{Best, Constraint, Space, TiedSet};
use eikos::logic::{create_weight_term, format_constraint};
use eikos::num::{Number, Rational, Verdict};
use eikos::{Answer, Explanation, Reply, Show, WorldSet};

use super::{bayes, estimates, findings, measures};
use crate::format::{
    abbreviate_statement, align_columns, escape_controls, format_decimal, format_fit, format_number,
    format_power_of_ten, format_strength, indent_lines,
};

/// The maximum number of tied worlds or constraints that are printed. JSON has them all.
const MAX_LISTED_ITEMS: usize = 30;

/// The maximum number of weights on one line.
const MAX_INLINE_WEIGHTS: usize = 8;

pub fn format_reply(space: &Space, reply: &Reply) -> Vec<String> {
    let mut lines = reply.answer.as_ref().map_or_else(Vec::new, |answer| format_answer(space, answer));
    lines.extend(format_explanations(space, reply));
    lines.extend(reply.notes.iter().map(|note| format!("note: {}", escape_controls(&note.to_string()))));
    lines
}

fn format_weight(space: &Space, outcome: usize) -> String {
    escape_controls(&create_weight_term(space, outcome).to_string())
}

/// Whether the weight of `outcome` is 1 less a parameter.
fn is_complement(space: &Space, outcome: usize) -> bool {
    outcome.checked_sub(space.observable().outcome_count()).is_some_and(|offset| offset % 2 == 1)
}

/// Formats a world after `label`: on the same line, or one weight a line if it is large.
fn format_world(label: &str, space: &Space, weights: &[Number]) -> Vec<String> {
    let cells = weights
        .iter()
        .enumerate()
        .filter(|entry| !is_complement(space, entry.0))
        .map(|(outcome, x)| vec![format_weight(space, outcome), format!("= {}", format_number(x))]);
    let label = if label.is_empty() { String::new() } else { format!("{}: ", escape_controls(label)) };
    if cells.clone().count() <= MAX_INLINE_WEIGHTS {
        return vec![label + &Vec::from_iter(cells.map(|cell| cell.join(" "))).join(", ")];
    }
    let lines = align_columns(&Vec::from_iter(cells), &[]);
    if label.is_empty() { lines } else { [label.trim_end().into()].into_iter().chain(indent_lines(lines)).collect() }
}

fn to_numbers(weights: &[Rational]) -> Vec<Number> {
    weights.iter().cloned().map(Number::from).collect()
}

fn format_omitted_count(item_count: usize) -> Option<String> {
    (item_count > MAX_LISTED_ITEMS).then(|| format!("… and {} more", item_count - MAX_LISTED_ITEMS))
}

pub fn describe_tied_set(space: &Space, tied_set: &TiedSet) -> String {
    let sum =
        |outcomes: &[usize]| Vec::from_iter(outcomes.iter().map(|&outcome| format_weight(space, outcome))).join(" + ");
    let fixed = Vec::from_iter(
        tied_set
            .fixed
            .iter()
            .filter(|entry| !entry.0.iter().any(|&outcome| is_complement(space, outcome)))
            .map(|(outcomes, total)| format!("{} = {}", sum(outcomes), format_number(total))),
    );
    if fixed.is_empty() { "many worlds tie".into() } else { format!("many worlds tie, with {}", fixed.join(", ")) }
}

fn format_best(space: &Space, best: &Best, names: &[String]) -> Vec<String> {
    let tie_count = best.worlds.len();
    let mut lines =
        Vec::from_iter((!best.attained).then(|| "no world is best; they grow more plausible towards".into()));
    lines.extend((tie_count > 1).then(|| format!("{tie_count} worlds tie")));
    for (index, weights) in best.worlds.iter().enumerate().take(MAX_LISTED_ITEMS) {
        let number = (tie_count > 1 && weights.len() > MAX_INLINE_WEIGHTS).then(|| format!("world {}", index + 1));
        lines.extend(format_world(names.get(index).or(number.as_ref()).map_or("", String::as_str), space, weights));
    }
    lines.extend(format_omitted_count(tie_count));
    for tied_set in &best.tied_sets {
        lines.push(describe_tied_set(space, tied_set));
        lines.extend(format_world("one of them", space, &tied_set.example));
    }
    lines
}

fn format_model(space: &Space, show: &Show) -> Vec<String> {
    let mut lines =
        Vec::from_iter(show.declarations.iter().map(|declaration| abbreviate_statement(&declaration.to_string())));
    lines.push(if show.draws.is_empty() {
        "no draws".into()
    } else {
        escape_controls(&format!("draws {}", Vec::from_iter(show.draws.iter().map(ToString::to_string)).join(", ")))
    });
    lines.extend(show.events.iter().map(|event| format!("event {}", abbreviate_statement(&event.to_string()))));
    lines.extend(
        show.announcements.iter().map(|formula| format!("announced {}", abbreviate_statement(&formula.to_string()))),
    );
    if !show.ranked.is_empty() {
        let header = ["world".into(), "fit".into()]
            .into_iter()
            .chain((0..space.outcome_count()).map(|outcome| format_weight(space, outcome)));
        let rows = show.ranked.iter().map(|(name, weights, fit)| {
            let weights = weights.iter().map(ToString::to_string);
            [name.clone(), format_power_of_ten(fit.approx())].into_iter().chain(weights).collect()
        });
        lines.extend(align_columns(&Vec::from_iter([header.collect()].into_iter().chain(rows)), &[]));
    }
    lines.extend(
        show.best
            .iter()
            .flat_map(|worlds| ["best".into()].into_iter().chain(indent_lines(format_best(space, worlds, &[])))),
    );
    lines
}

/// Each new kind of answer needs an arm here, which the lint enforces.
#[warn(clippy::wildcard_enum_match_arm)]
pub fn format_answer(space: &Space, answer: &Answer) -> Vec<String> {
    vec![match answer {
        Answer::Check { verdict: Verdict::Undecided(reason), .. } | Answer::Undecided { reason, .. } => {
            format!("undecided: {reason}")
        }
        Answer::Check { verdict, witness, .. } => {
            let failure = if answer.is_failed_assertion() { ": the assertion fails" } else { "" };
            let witness =
                witness.iter().flat_map(|witness| format_world("counterexample", space, &to_numbers(witness)));
            return [format!("{verdict}{failure}")].into_iter().chain(witness).collect();
        }
        Answer::Best(worlds, names) => return format_best(space, worlds, names),
        Answer::Strength(log10) => format!("{} (log10 = {})", format_strength(log10), format_number(log10)),
        Answer::Fit(log10) => format!("{} (log10 = {})", format_fit(log10), format_number(log10)),
        Answer::Range { range, .. } => format!("{} to {}", format_number(&range.lower), format_number(&range.upper)),
        Answer::Test(test) => {
            return findings::format_test(test).into_iter().chain(findings::format_caveat(test)).collect();
        }
        Answer::Estimate { estimate, .. } => return estimates::format_estimate(estimate),
        Answer::AnytimeStrength { log10, test } => {
            return [findings::format_anytime_strength(*log10, test)]
                .into_iter()
                .chain(findings::format_test(test))
                .collect();
        }
        Answer::MeasureSummary(summary) => return measures::format_summary(summary),
        Answer::Value(value) => escape_controls(&value.to_string()),
        Answer::Axiom { axiom, violation } => return measures::format_axiom(*axiom, violation.as_ref()),
        Answer::Decide { rule, within, acts, decision } => {
            return measures::format_decision(*rule, within.as_ref(), acts, decision);
        }
        Answer::Show(model) => return format_model(space, model),
        Answer::Ask { belief, strength } => match (strength, answer.undecided_reason()) {
            (Ok(log10), None) => format!("{belief}: {}", format_strength(log10)),
            (Ok(log10), Some(reason)) => format!("{belief} ({reason}): {}", format_strength(log10)),
            (Err(reason), _) => format!("{belief}: its strength is undecided ({reason})"),
        },
        Answer::BayesFactor(factor) => return bayes::format_bayes_factor(factor),
        Answer::Attitude(belief) => belief.to_string(),
        _ => format!("{answer:?}"),
    }]
}

fn describe_world_set(set: WorldSet) -> String {
    match set {
        WorldSet::Formula(true) => "where it holds".into(),
        WorldSet::Formula(false) => "where it fails".into(),
        WorldSet::Belief { index, holds } => {
            let belief = index.map_or("the belief".into(), |index| format!("belief {}", index + 1));
            format!("{} {belief}", if holds { "for" } else { "against" })
        }
        _ => "of all".into(),
    }
}

#[warn(clippy::wildcard_enum_match_arm)]
fn format_explanation(space: &Space, explanation: &Explanation) -> Vec<String> {
    let format_constraints = |heading: String, constraints: &[Constraint]| {
        let lines = constraints
            .iter()
            .take(MAX_LISTED_ITEMS)
            .map(|constraint| escape_controls(&format_constraint(space, constraint)));
        Vec::from_iter([heading].into_iter().chain(indent_lines(lines.chain(format_omitted_count(constraints.len())))))
    };
    match explanation {
        Explanation::Expansion(formula, constraints) => {
            format_constraints(format!("{} means", abbreviate_statement(&formula.to_string())), constraints)
        }
        Explanation::Residuals(residuals) => {
            let format_cell = |residual: &eikos::Residual| {
                let (cell, expected) =
                    (escape_controls(&residual.cell.join(", ")), format_decimal(residual.expected, 4));
                format!("  {cell}: {} seen, {expected} expected ({:+.1})", residual.observed, residual.adjusted)
            };
            ["the cells that depart most, with their adjusted residuals:".into()]
                .into_iter()
                .chain(residuals.iter().map(format_cell))
                .collect()
        }
        Explanation::Maximiser(set, maximiser) => {
            let Some(maximiser) = maximiser else {
                return vec![format!("there is no world {}", describe_world_set(*set))];
            };
            let limit = if maximiser.attained { "" } else { ", in the limit" };
            let mut lines = format_world(&format!("best {}{limit}", describe_world_set(*set)), space, &maximiser.world);
            if !maximiser.active_constraints.is_empty() {
                lines.extend(indent_lines(format_constraints("held back by".into(), &maximiser.active_constraints)));
            }
            lines
        }
        _ => vec![format!("{explanation:?}")],
    }
}

pub fn format_explanations(space: &Space, reply: &Reply) -> Vec<String> {
    reply.explanations.iter().flat_map(|explanation| format_explanation(space, explanation)).collect()
}
