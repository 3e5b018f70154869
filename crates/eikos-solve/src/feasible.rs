//! Feasibility of a system of linear constraints.

use crate::search::{Problem, Row};
use crate::{Constraint, Dictionary, Echelon, Sense, Term};
use eikos_num::{F64_BITS, Rational};

/// Up to this many entries in the tableau, exact pivoting is faster than a floating-point search.
const MAX_EXACT_TABLEAU_SIZE: usize = 400;
/// Rows whose multiplier is below this fraction of the largest are left out of the likely conflict.
const MIN_CONFLICT_MULTIPLIER: f64 = 1e-6;
/// The error, relative to the largest multiplier, within which a multiplier is rounded to a simple rational.
const MULTIPLIER_TOLERANCE: f64 = 1e-7;
/// A point is rounded only if no row is violated by more than this times its largest coefficient.
const MAX_ROUNDED_VIOLATION: f64 = 1e-5;
/// An inequality with less slack than this is made an equation before rounding.
const ACTIVE_SLACK: f64 = 1e-11;
/// The interior-point method stops at a relative duality gap of 2^−`GAP_BITS`.
const GAP_BITS: u32 = 36;

/// Returns a point with `variable_count` non-negative coordinates that satisfies all `rows`.
///
/// # Errors
///
/// If there is none, returns the indices of rows that are infeasible together with the equalities.
pub fn find_feasible_point(variable_count: usize, rows: &[Constraint]) -> Result<Vec<Rational>, Vec<usize>> {
    solve_by_row_generation(variable_count, rows, 0..rows.len())
        .map_err(|conflict| conflict.into_iter().map(|(row, _)| row).collect())
}

/// Returns a feasible point of `rows`, which must imply x ≤ 1, or `None`. A large system is first solved in floats.
pub fn find_bounded_feasible_point(variable_count: usize, rows: &[Constraint]) -> Option<Vec<Rational>> {
    match solve_in_floats(variable_count, rows) {
        FloatResult::Feasible(point) => return Some(point),
        FloatResult::Infeasible(_) => return None,
        FloatResult::LikelyConflict(chosen) => {
            solve_by_row_generation(variable_count, rows, chosen.into_iter()).ok()?
        }
    };
    find_feasible_point(variable_count, rows).ok()
}

/// Returns a multiplier for each of `rows`, which must imply x ≤ 1, such that no point of \[0, 1\]ⁿ satisfies their
/// weighted sum, or `None` if they are feasible. The multiplier of an inequality is not negative.
pub fn find_farkas_multipliers(variable_count: usize, rows: &[Constraint]) -> Option<Vec<Rational>> {
    let likely_conflict = match solve_in_floats(variable_count, rows) {
        FloatResult::Feasible(_) => return None,
        FloatResult::Infeasible(multipliers) => return Some(multipliers),
        FloatResult::LikelyConflict(chosen) => chosen,
    };
    // The dictionary keeps no multiplier for an equality, so each becomes two inequalities.
    let solve = |chosen: Vec<usize>| {
        let signs = |row: usize| [1, -1].into_iter().take(if rows[row].sense == Sense::Equal { 2 } else { 1 });
        let sides: Vec<_> = chosen.into_iter().flat_map(|row| signs(row).map(move |sign| (row, sign))).collect();
        let to_inequality = |&(row, sign): &(usize, i32)| Constraint {
            term: rows[row].term.clone() * &sign.into(),
            sense: rows[row].sense.max(Sense::LessOrEqual),
        };
        let inequalities: Vec<_> = sides.iter().map(to_inequality).collect();
        let mut multipliers = vec![Rational::ZERO; rows.len()];
        for (side, multiplier) in solve_by_row_generation(variable_count, &inequalities, 0..sides.len()).err()? {
            multipliers[sides[side].0] += multiplier * Rational::from(sides[side].1);
        }
        Some(multipliers)
    };
    solve(likely_conflict).or_else(|| solve((0..rows.len()).collect()))
}

/// What a floating-point search establishes. The first two are verified exactly.
enum FloatResult {
    Feasible(Vec<Rational>),
    /// The Farkas multipliers.
    Infeasible(Vec<Rational>),
    /// The rows that limit the margin. There are none for a system that is too small to search.
    LikelyConflict(Vec<usize>),
}

fn solve_in_floats(variable_count: usize, rows: &[Constraint]) -> FloatResult {
    if variable_count * rows.len() <= MAX_EXACT_TABLEAU_SIZE {
        return FloatResult::LikelyConflict(Vec::new());
    }
    let (interior_point, multipliers) = find_max_margin_point(variable_count, rows);
    // Rounding is exact work, which is wasted on a point that is far from feasible.
    let is_nearly_satisfied = |row: &Constraint| {
        let norm = row.term.coefficients().iter().fold(0.0, |maximum: f64, (_, a)| maximum.max(a.to_f64().abs()));
        let value = row.term.evaluate(&interior_point, 0);
        (if row.sense == Sense::Equal { value.abs() } else { value }) <= MAX_ROUNDED_VIOLATION * norm
    };
    if rows.iter().all(is_nearly_satisfied)
        && let Some(point) = round_to_feasible_point(&interior_point, rows)
    {
        return FloatResult::Feasible(point);
    }
    let max_multiplier = multipliers.iter().fold(0.0, |maximum: f64, multiplier| maximum.max(multiplier.abs()));
    let multipliers: Vec<_> = multipliers.iter().map(|multiplier| multiplier / max_multiplier).collect();
    round_to_farkas_certificate(rows, &multipliers).map_or_else(
        || {
            FloatResult::LikelyConflict(
                (0..rows.len()).filter(|&i| multipliers[i].abs() > MIN_CONFLICT_MULTIPLIER).collect(),
            )
        },
        FloatResult::Infeasible,
    )
}

/// Returns, in floats, the point that satisfies the inequalities with the greatest margin, and the multipliers of the
/// rows.
fn find_max_margin_point(variable_count: usize, rows: &[Constraint]) -> (Vec<f64>, Vec<f64>) {
    // Each inequality has its own variable for the margin plus 1, and equations chain those together. One shared
    // variable would be a dense column, which would fill in the normal equations.
    let is_strict = rows.iter().any(|row| row.sense == Sense::Less);
    let (mut problem, mut margins) =
        (Problem { counts: vec![0.0; variable_count], entropies: &[], rows: Vec::new() }, Vec::new());
    for exact in rows {
        let mut row = Row::<f64>::from_constraint(exact, F64_BITS);
        if exact.sense == Sense::Less || (!is_strict && !row.is_equality) {
            let norm = row.entries.iter().fold(0.0, |maximum: f64, (_, a)| maximum.max(a.abs()));
            row.entries.push((problem.counts.len(), norm));
            row.bound += norm;
            margins.push(problem.counts.len());
            problem.counts.push(1.0);
        }
        problem.rows.push(row);
    }
    let equate_margins =
        |&[i, j]: &[usize; 2]| Row { entries: vec![(i, 1.0), (j, -1.0)], bound: 0.0, is_equality: true };
    problem.rows.extend(margins.array_windows().map(equate_margins));
    let start =
        (0..problem.counts.len()).map(|i| if i < variable_count { 1.0 / variable_count as f64 } else { 0.5 }).collect();
    let mut estimate = problem.solve(start, F64_BITS, GAP_BITS);
    estimate.point.truncate(variable_count);
    estimate.multipliers.truncate(rows.len());
    (estimate.point, estimate.multipliers)
}

/// Returns simple rationals near `multipliers`, which are at most 1 in magnitude, if they weight `rows` to a sum that is
/// infeasible on \[0, 1\]ⁿ.
fn round_to_farkas_certificate(rows: &[Constraint], multipliers: &[f64]) -> Option<Vec<Rational>> {
    let (mut coefficients, mut constant, mut is_strict) = (Vec::new(), Rational::ZERO, false);
    let mut rounded = vec![Rational::ZERO; rows.len()];
    for ((row, &multiplier), rounded) in rows.iter().zip(multipliers).zip(&mut rounded) {
        let [lower, upper] = [-1.0, 1.0].map(|sign| Rational::from_f64(multiplier + sign * MULTIPLIER_TOLERANCE));
        let multiplier = Rational::simplest_between(&lower?, &upper?);
        if multiplier.is_positive() || row.sense == Sense::Equal {
            coefficients.extend(row.term.coefficients().iter().map(|(variable, a)| (*variable, a * &multiplier)));
            constant += row.term.constant() * &multiplier;
            is_strict |= row.sense == Sense::Less;
            *rounded = multiplier;
        }
    }
    let sum = Term::new(coefficients, constant);
    let minimum =
        sum.coefficients().iter().map(|(_, a)| a).filter(|a| a.is_negative()).sum::<Rational>() + sum.constant();
    (minimum.is_positive() || (minimum.is_zero() && is_strict)).then_some(rounded)
}

/// Returns a rational point near `interior_point` that satisfies every row exactly, if rounding finds one.
pub(crate) fn round_to_feasible_point(interior_point: &[f64], rows: &[Constraint]) -> Option<Vec<Rational>> {
    const DENOMINATOR: i64 = 1 << 44;
    let point: Vec<_> =
        interior_point.iter().map(|x| Rational::new((x * DENOMINATOR as f64).round() as i64, DENOMINATOR)).collect();
    let is_nearly_active =
        |row: &&Constraint| row.sense == Sense::LessOrEqual && row.term.evaluate(interior_point, 0) > -ACTIVE_SLACK;
    let mut active_rows: Vec<_> =
        rows.iter().filter(|row| row.sense == Sense::Equal || is_nearly_active(row)).collect();
    active_rows.sort_by_key(|row| row.term.coefficients().len());
    // Elimination is cheaper if all but a few of the largest variables keep their rounded values.
    let mut order: Vec<_> = (0..point.len()).collect();
    order.sort_by(|&i, &j| interior_point[j].total_cmp(&interior_point[i]));
    let adjust = |adjusted_count: usize| {
        let (mut fixed, mut equations, mut point) = (vec![None; point.len()], Echelon::new(point.len()), point.clone());
        order[adjusted_count..].iter().for_each(|&i| fixed[i] = Some(Term::from(point[i].clone())));
        for row in &active_rows {
            let term = row.term.substitute_variables(|i| fixed[i].as_ref());
            equations.insert(&term, |variable| interior_point[variable].max(0.0).to_bits());
        }
        equations.back_substitute(&mut point, 0, |_| true);
        (!point.iter().any(Rational::is_negative) && rows.iter().all(|row| row.is_satisfied_by(&point)))
            .then_some(point)
    };
    let is_wide = point.len() > 8 * active_rows.len();
    is_wide.then(|| adjust(2 * active_rows.len())).flatten().or_else(|| adjust(point.len()))
}

/// Solves the rows with the `chosen` indices. An inequality enters the dictionary only once it is violated.
fn solve_by_row_generation(
    variable_count: usize,
    rows: &[Constraint],
    chosen: impl Iterator<Item = usize>,
) -> Result<Vec<Rational>, Vec<(usize, Rational)>> {
    let (mut added, mut pending): (Vec<_>, Vec<_>) = chosen.partition(|&row| rows[row].sense == Sense::Equal);
    let (mut system, mut loaded_count) = (Dictionary::new(variable_count), 0);
    loop {
        added[loaded_count..].iter().for_each(|&row| system.add(&rows[row]));
        loaded_count = added.len();
        if !system.solve() {
            return Err(system
                .conflicting_constraints()
                .map(|(index, multiplier)| (added[index], multiplier))
                .collect());
        }
        let point = system.to_point();
        added.extend(pending.extract_if(.., |row| !rows[*row].is_satisfied_by(&point)).take(variable_count));
        if added.len() == loaded_count {
            return Ok(point);
        }
    }
}
