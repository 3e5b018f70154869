//! The linear part of c-inference: penalties under which given witnesses cost less than given competitors.

use std::collections::{BTreeMap, BTreeSet};

use eikos_solve::{Constraint, Term, find_feasible_point};

use crate::Rational;

/// The acceptance constraint of the query, or of one conditional.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AcceptanceConstraint {
    Query,
    Conditional(usize),
}

impl AcceptanceConstraint {
    /// The amount by which a competitor must exceed the witness. Penalties are scalable, so a strict margin can be 1.
    pub fn margin(self) -> Rational {
        if self == Self::Query { Rational::ZERO } else { Rational::ONE }
    }
}

/// For each constraint, the conditionals that its witness falsifies.
pub(super) type WitnessAssignment = BTreeMap<AcceptanceConstraint, BTreeSet<usize>>;
/// The penalty of each active conditional.
pub(super) type Penalties = BTreeMap<usize, Rational>;

/// Finds η ≥ 0 with η(competitor) − η(witness) ≥ margin for each of `competitors`, or else a conflict.
pub(super) fn solve_penalties(
    active_conditionals: &BTreeSet<usize>,
    witnesses: &WitnessAssignment,
    competitors: &[(AcceptanceConstraint, &[usize])],
) -> Result<Penalties, WitnessAssignment> {
    let columns = Vec::from_iter(active_conditionals.iter().copied());
    let column = |i: &usize| columns.partition_point(|other| other < i);
    let row = |&(constraint, competitor): &(AcceptanceConstraint, &[usize])| {
        let witness = Term::sum_of(witnesses.get(&constraint).into_iter().flatten().map(column));
        Constraint::at_most(witness + Term::from(constraint.margin()), Term::sum_of(competitor.iter().map(column)))
    };
    let rows: Vec<_> = competitors.iter().map(row).collect();
    let conflict = match find_feasible_point(columns.len(), &rows) {
        Ok(point) => return Ok(columns.iter().copied().zip(point).collect()),
        Err(conflict) => conflict,
    };
    let (terms, competitors): (Vec<_>, Vec<_>) =
        conflict.into_iter().map(|row| (&rows[row].term, competitors[row])).unzip();
    Err(find_farkas_multipliers(columns.len(), &terms)
        .map_or_else(|| witnesses.clone(), |weights| extract_conflict(witnesses, &competitors, &weights)))
}

/// Returns non-negative weights under which `terms`, each required to be ≤ 0, sum to at least 1 for all penalties.
fn find_farkas_multipliers(size: usize, terms: &[&Term]) -> Option<Vec<Rational>> {
    let at_least = |bound, entry: &dyn Fn(&Term) -> Rational| {
        let sum = Term::new(terms.iter().map(|term| entry(term)).enumerate(), Rational::ZERO);
        Constraint::at_most(Term::from(bound), sum)
    };
    let columns = (0..size).map(|i| at_least(Rational::ZERO, &|term| term.coefficient(i).cloned().unwrap_or_default()));
    let rows: Vec<_> = columns.chain([at_least(Rational::ONE, &|term| term.constant().clone())]).collect();
    find_feasible_point(terms.len(), &rows).ok()
}

/// By Farkas's lemma, the weighted competitors pay each penalty no more often than the weighted witnesses, yet must
/// cost more. Any witnesses that pay as often fail in the same way, so the conflict omits what they pay beyond that.
fn extract_conflict(
    witnesses: &WitnessAssignment,
    competitors: &[(AcceptanceConstraint, &[usize])],
    multipliers: &[Rational],
) -> WitnessAssignment {
    let (mut weights, mut uncovered) = (BTreeMap::<_, Rational>::new(), Penalties::new());
    for ((constraint, competitor), multiplier) in
        competitors.iter().zip(multipliers).filter(|(_, multiplier)| !multiplier.is_zero())
    {
        *weights.entry(*constraint).or_default() += multiplier;
        competitor.iter().for_each(|&i| *uncovered.entry(i).or_default() += multiplier);
    }
    let mut conflict = WitnessAssignment::new();
    for (constraint, weight) in weights {
        for &i in witnesses.get(&constraint).into_iter().flatten() {
            if let Some(amount) = uncovered.get_mut(&i).filter(|amount| amount.is_positive()) {
                *amount -= &weight;
                conflict.entry(constraint).or_default().insert(i);
            }
        }
    }
    conflict
}

/// Returns the least positive multiple of `penalties` in which all are integers.
pub(super) fn scale_to_integers(penalties: &Penalties) -> Penalties {
    let unit = penalties.values().fold(Rational::ZERO, |unit, penalty| unit.gcd(penalty));
    penalties.iter().map(|(&i, penalty)| (i, if unit.is_zero() { Rational::ZERO } else { penalty / &unit })).collect()
}
