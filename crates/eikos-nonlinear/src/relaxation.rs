//! The convex relaxation of a component on a box: its multipliers, and where to branch.

use crate::interior::{Derivatives, Domain, InteriorPoint, Settings};
use eikos_check::nonlinear::{Bounds, BoxStep, Gate, LogRow, Program, Row};
use eikos_num::{Interval, Rational};
use eikos_solve::{Constraint, Sense, Term};

const MAX_ITERATIONS: usize = 40;
/// A range narrower than this fraction of its ends is taken as a point.
const MIN_RELATIVE_WIDTH: f64 = 1e-13;
/// The relaxation is solved to this fraction of the gap between the box's bound and the level.
const RELATIVE_TOLERANCE: f64 = 1e-3;
/// The maximum of rows × variables for which an exact linear program is solved.
const MAX_EXACT_SIZE: usize = 100_000;

/// The solution of a relaxation.
pub(crate) struct Relaxation {
    /// The value of each variable.
    pub values: Vec<f64>,
    /// The multipliers of the linear rows, and of the logarithmic ones.
    pub rows: Vec<(usize, f64)>,
    pub logs: Vec<(usize, f64)>,
    /// For each variable, how much splitting its range is expected to lower the bound.
    pub scores: Vec<f64>,
}

/// Returns the index of the first row of each gate in [`Program::relax_gates`], and then the number of rows.
pub(crate) fn list_first_rows(program: &Program) -> Vec<usize> {
    let advance = |next: &mut usize, gate: &Gate| {
        *next += gate.count_rows();
        Some(*next)
    };
    [0].into_iter().chain(program.gates.iter().scan(0, advance)).collect()
}

fn get_width(range: Interval) -> f64 {
    range.upper() - range.lower()
}

pub(crate) fn is_point(range: Interval) -> bool {
    get_width(range) <= MIN_RELATIVE_WIDTH * range.upper().abs().max(range.lower().abs()) + 1e-200
}

/// The relaxation has the program's variables, and then ln x for each factor x of a logarithmic row.
struct Lifting {
    ranges: Vec<Interval>,
    rows: Vec<Row<f64>>,
    /// The variable of each logarithmic row with the sign that orients it. They follow the rows of the gates.
    log_rows: Vec<(usize, f64)>,
    /// Each factor with the variable of its logarithm.
    logarithms: Vec<(usize, usize)>,
}

impl Lifting {
    fn new(program: &Program, bounds: &Bounds) -> Self {
        let rows = program.relax_gates(&bounds.ranges, |x| x.is_finite().then_some(x));
        let mut lifting = Self { ranges: bounds.ranges.clone(), rows, log_rows: Vec::new(), logarithms: Vec::new() };
        let mut variables: Vec<_> = program.constraints.iter().map(|constraint| constraint.0).collect();
        variables.sort_unstable();
        variables.dedup();
        let mut logarithm_of = vec![None; bounds.ranges.len()];
        for variable in variables {
            let is_usable = |row: &LogRow| {
                row.exponents.len() > 2 && row.exponents.iter().all(|entry| bounds.ranges[entry.0].lower() > 0.0)
            };
            let Some(row) = program.to_log_row(variable).filter(is_usable) else { continue };
            let sign = if bounds.ranges[variable].upper() <= 0.0 { 1.0 } else { -1.0 };
            let mut get_logarithm = |factor: usize| {
                *logarithm_of[factor].get_or_insert_with(|| {
                    let range = bounds.ranges[factor];
                    lifting.logarithms.push((factor, lifting.ranges.len()));
                    lifting.ranges.push(Interval::new(range.lower().ln(), range.upper().ln()));
                    lifting.ranges.len() - 1
                })
            };
            let entries =
                row.exponents.iter().map(|&(factor, exponent)| (get_logarithm(factor), sign * exponent)).collect();
            let (constant, is_equality) =
                (sign * row.coefficient.to_f64().ln(), bounds.ranges[variable] == Interval::ZERO);
            lifting.rows.push(Row { entries, constant, is_equality });
            lifting.log_rows.push((variable, sign));
        }
        for &(factor, logarithm) in lifting.logarithms.iter().filter(|entry| !is_point(lifting.ranges[entry.0])) {
            let (x, t) = (lifting.ranges[factor], lifting.ranges[logarithm]);
            let slope = get_width(t) / get_width(x);
            let secant = Row {
                entries: vec![(factor, slope), (logarithm, -1.0)],
                constant: t.lower() - slope * x.lower(),
                is_equality: false,
            };
            lifting.rows.push(secant);
        }
        lifting
    }
}

/// Solves the relaxation of `program` on `bounds`, to a precision that suits a bound `gap` above the level.
pub(crate) fn solve_relaxation(program: &Program, bounds: &Bounds, gap: f64) -> Option<Relaxation> {
    let Lifting { ranges, rows, log_rows, logarithms } = Lifting::new(program, bounds);
    let free: Vec<_> = (0..ranges.len()).filter(|&variable| !is_point(ranges[variable])).collect();
    let mut columns = vec![None; ranges.len()];
    free.iter().enumerate().for_each(|(column, &variable)| columns[variable] = Some(column));
    let kept_rows: Vec<_> = (0..rows.len())
        .filter(|&row| rows[row].entries.iter().any(|entry| columns[entry.0].is_some() && entry.1 != 0.0))
        .collect();
    let concave_rows: Vec<_> =
        logarithms.iter().filter_map(|&(factor, logarithm)| columns[factor].zip(columns[logarithm])).collect();
    let (mut counts, mut slopes) = (vec![0.0; ranges.len()], vec![0.0; ranges.len()]);
    (0..program.counts.len())
        .for_each(|i| (counts[i], slopes[i]) = (program.counts[i].midpoint(), program.totals[i].midpoint()));
    logarithms.iter().for_each(|&(factor, logarithm)| slopes[logarithm] = -std::mem::take(&mut counts[factor]));

    let mut values: Vec<_> = ranges.iter().map(|range| range.midpoint()).collect();
    let domains =
        free.iter().map(|&variable| Domain::Bounded(ranges[variable].lower(), ranges[variable].upper())).collect();
    let is_equality =
        kept_rows.iter().map(|&row| rows[row].is_equality).chain(concave_rows.iter().map(|_| false)).collect();
    let settings = Settings {
        initial_barrier: gap.min(1e6),
        tolerance: RELATIVE_TOLERANCE * gap.min(1.0),
        max_iterations: MAX_ITERATIONS,
        min_curvature: gap.min(1.0),
    };
    let start = free.iter().map(|&variable| values[variable]).collect();
    let differentiate = |point: &[f64], multipliers: &[f64], derivatives: &mut Derivatives| {
        free.iter().zip(point).for_each(|(&variable, &x)| values[variable] = x);
        let Derivatives { gradient, residuals, jacobian, hessian } = derivatives;
        gradient.clear();
        residuals.clear();
        jacobian.clear();
        hessian.clear();
        for (column, (&variable, &x)) in free.iter().zip(point).enumerate() {
            gradient.push(slopes[variable] - if counts[variable] > 0.0 { counts[variable] / x } else { 0.0 });
            hessian.extend((counts[variable] > 0.0).then(|| (column, column, counts[variable] / (x * x))));
        }
        for row in kept_rows.iter().map(|&row| &rows[row]) {
            jacobian
                .extend(row.entries.iter().filter_map(|&(variable, a)| Some((residuals.len(), columns[variable]?, a))));
            residuals.push(row.entries.iter().map(|&(variable, a)| a * values[variable]).sum::<f64>() + row.constant);
        }
        for &(x, t) in &concave_rows {
            jacobian.extend([(residuals.len(), t, 1.0), (residuals.len(), x, -point[x].recip())]);
            hessian.push((x, x, multipliers[residuals.len()] / (point[x] * point[x])));
            residuals.push(point[t] - point[x].ln());
        }
        jacobian.iter().for_each(|&(row, column, a)| gradient[column] += multipliers[row] * a);
    };
    let iterate = InteriorPoint::new(domains, is_equality).solve(start, settings, differentiate)?;
    free.iter().zip(&iterate.point).for_each(|(&variable, &x)| values[variable] = x);
    let mut multipliers = vec![0.0; rows.len()];
    kept_rows
        .iter()
        .zip(&iterate.multipliers)
        .filter(|entry| entry.1.is_finite())
        .for_each(|(&row, &multiplier)| multipliers[row] = multiplier);

    let (first_rows, mut scores) = (list_first_rows(program), vec![0.0; ranges.len()]);
    for (index, gate) in program.gates.iter().enumerate() {
        let price = multipliers[first_rows[index]..first_rows[index + 1]].iter().sum::<f64>();
        let error = match *gate {
            Gate::Product(left, right) => values[program.weight_count + index] - values[left] * values[right],
            Gate::Entropy(weight) => {
                values[program.weight_count + index] + values[weight] * values[weight].max(f64::MIN_POSITIVE).ln()
            }
            Gate::Sum(_) => continue,
        };
        gate.inputs().for_each(|input| scores[input] += (price * error).abs());
    }
    let gate_row_count = first_rows[program.gates.len()];
    for (secant, multiplier) in rows.iter().zip(&multipliers).skip(gate_row_count + log_rows.len()) {
        let (factor, logarithm) = (secant.entries[0].0, secant.entries[1].0);
        scores[factor] += (multiplier * (values[factor].ln() - values[logarithm])).abs();
    }
    let logs = log_rows
        .iter()
        .zip(&multipliers[gate_row_count..])
        .map(|(&(variable, sign), multiplier)| (variable, sign * multiplier));
    let rows = multipliers[..gate_row_count].iter().copied().enumerate().filter(|entry| entry.1 != 0.0);
    Some(Relaxation { values, rows: rows.collect(), logs: logs.collect(), scores })
}

/// Returns a step that closes `bounds` if its linear relaxation is infeasible in exact arithmetic, strictness included.
pub(crate) fn refute_exactly(program: &Program, bounds: &Bounds) -> Option<BoxStep> {
    if bounds.ranges.len() * program.gates.len() > MAX_EXACT_SIZE {
        return None;
    }
    // Each variable is lower + width × t, for t from 0 to 1.
    let to_term = |(index, range): (usize, &Interval)| {
        let lower = Rational::from_f64(range.lower())?;
        Some(Term::new([(index, Rational::from_f64(range.upper())? - &lower)], lower))
    };
    let variables: Vec<_> = bounds.ranges.iter().enumerate().map(to_term).collect::<Option<_>>()?;
    let to_constraint = |row: Row<Rational>| Constraint {
        term: Term::new(row.entries, row.constant).substitute_variables(|variable| variables.get(variable)),
        sense: if row.is_equality { Sense::Equal } else { Sense::LessOrEqual },
    };
    let mut rows: Vec<_> =
        program.relax_gates(&bounds.ranges, Rational::from_f64).into_iter().map(to_constraint).collect();
    let gate_row_count = rows.len();
    for (index, range) in bounds.ranges.iter().enumerate() {
        let get_sense =
            |end: f64| if end == 0.0 && bounds.is_nonzero[index] { Sense::Less } else { Sense::LessOrEqual };
        rows.push(Constraint {
            term: Term::variable(index) - Term::from(Rational::ONE),
            sense: get_sense(range.upper()),
        });
        rows.extend(
            (get_sense(range.lower()) == Sense::Less)
                .then(|| Constraint { term: -Term::variable(index), sense: Sense::Less }),
        );
    }
    let multipliers = eikos_solve::find_farkas_multipliers(variables.len(), &rows)?.into_iter().take(gate_row_count);
    let multipliers: Vec<_> = multipliers.enumerate().filter(|entry| !entry.1.is_zero()).collect();
    bounds.is_refuted_by(program, &multipliers).then_some(BoxStep::Farkas(multipliers))
}
