//! First-order bounds on a box: multiples of valid rows, which leave one function of each variable to maximise.

use super::program::compute_divergence;
use super::{Bounds, Gate, Program};
use crate::Rational;
use eikos_num::{Enclosure, Field, Interval};

/// The number of tangents of an entropy, evenly spaced over its weight's range.
const TANGENT_COUNT: usize = 3;

/// Σ a x + c ≤ 0, or = 0, which holds throughout a box.
#[derive(Clone, Debug)]
pub struct Row<T> {
    /// Variables with their coefficients. One may repeat.
    pub entries: Vec<(usize, T)>,
    /// The constant c.
    pub constant: T,
    /// Whether it is an equation.
    pub is_equality: bool,
}

/// Σ e ln x + c, which has the sign of a difference of two positive monomials.
#[derive(Clone, Debug)]
pub struct LogRow {
    /// Each factor x, with e = ±1. One may repeat.
    pub exponents: Vec<(usize, f64)>,
    /// The ratio of the monomials' coefficients, whose logarithm is c.
    pub coefficient: Rational,
}

impl Gate {
    /// Returns the number of its rows in [`Program::relax_gates`].
    pub fn count_rows(&self) -> usize {
        match self {
            Self::Sum(_) => 1,
            Self::Product(..) => 4,
            Self::Entropy(_) => TANGENT_COUNT,
        }
    }
}

impl Program {
    /// Returns the linear relaxation of each gate on `ranges`: its definition, McCormick's envelopes, or tangents.
    ///
    /// `convert` gives the value of a float, or `None` if it is not finite. A row that needs one is left empty.
    pub fn relax_gates<T: Field>(&self, ranges: &[Interval], convert: impl Fn(f64) -> Option<T>) -> Vec<Row<T>> {
        let (one, mut rows) = (T::from_rational(&Rational::ONE, 0), Vec::new());
        let inequality = |parts: Option<(Vec<(usize, T)>, T)>| {
            let (entries, constant) = parts.unwrap_or((Vec::new(), T::zero()));
            Row { entries, constant, is_equality: false }
        };
        for (gate, variable) in self.gates.iter().zip(self.weight_count..) {
            match *gate {
                Gate::Sum(ref term) => {
                    let summands = term.coefficients.iter().map(|(input, a)| (*input, T::from_rational(a, 0)));
                    let entries = summands.chain([(variable, -one.clone())]).collect();
                    rows.push(Row { entries, constant: T::from_rational(&term.constant, 0), is_equality: true });
                }
                // (x − a)(y − b) has a known sign if a and b are ends of the ranges.
                Gate::Product(left, right) => rows.extend([(0, 0), (1, 1), (0, 1), (1, 0)].map(|(i, j)| {
                    let get_end =
                        |factor: usize, end: usize| convert([ranges[factor].lower(), ranges[factor].upper()][end]);
                    let orient = |value: T| if i == j { value } else { -value };
                    inequality(get_end(left, i).zip(get_end(right, j)).map(|(a, b)| {
                        let constant = orient(-(a.clone() * &b));
                        (vec![(left, orient(b)), (right, orient(a)), (variable, orient(-one.clone()))], constant)
                    }))
                })),
                // −x ln x ≤ q − x (1 + ln q) for every q > 0.
                Gate::Entropy(weight) => rows.extend((0..TANGENT_COUNT).map(|index| {
                    let (lower, upper) = (ranges[weight].lower(), ranges[weight].upper());
                    let point = lower + (upper - lower) * (index as f64 + 0.5) / TANGENT_COUNT as f64;
                    let slope = convert((Interval::from(point).ln() + Interval::from(1.0)).lower());
                    inequality(
                        slope
                            .zip(convert(point))
                            .map(|(slope, point)| (vec![(variable, one.clone()), (weight, slope)], -point)),
                    )
                })),
            }
        }
        rows
    }

    /// Returns `variable` in logarithms, if it is a difference of two monomials.
    pub fn to_log_row(&self, variable: usize) -> Option<LogRow> {
        let Gate::Sum(term) = self.gates.get(variable.checked_sub(self.weight_count)?)? else { return None };
        let [first, second] = match (&term.coefficients[..], term.constant.is_zero()) {
            ([(x, a), (y, b)], true) => [(Some(*x), a), (Some(*y), b)],
            ([(x, a)], false) => [(Some(*x), a), (None, &term.constant)],
            _ => return None,
        };
        let (positive, negative) = if first.1.is_positive() { (first, second) } else { (second, first) };
        let (mut pending, mut exponents) =
            (Vec::from_iter(positive.0.map(|x| (x, 1.0)).into_iter().chain(negative.0.map(|x| (x, -1.0)))), Vec::new());
        while let Some((factor, exponent)) = pending.pop() {
            match factor.checked_sub(self.weight_count).map(|gate| &self.gates[gate]) {
                Some(&Gate::Product(left, right)) => pending.extend([(left, exponent), (right, exponent)]),
                _ => exponents.push((factor, exponent)),
            }
        }
        (positive.1.is_positive() && negative.1.is_negative())
            .then(|| LogRow { exponents, coefficient: positive.1 / -negative.1 })
    }
}

/// f(x) = `value` + `slope` (x − `point`) + `count` ψ(x / `point`), where ψ(t) = ln t − t + 1 ≤ 0.
struct Expansion {
    point: f64,
    value: Interval,
    slope: Interval,
    /// A lower bound on the coefficient of ln x.
    count: f64,
}

/// Returns an upper bound on `slope` d − `curvature` d² / 2 for d in `range`.
pub(super) fn maximise_parabola(slope: Interval, curvature: f64, range: Interval) -> f64 {
    let half_curvature = Interval::from(curvature) * Interval::from(0.5);
    let evaluate = |d: f64| ((slope - half_curvature * Interval::from(d)) * Interval::from(d)).upper();
    if curvature > 0.0 {
        (slope * range).upper().min((slope * slope / (half_curvature * Interval::from(4.0))).upper())
    } else {
        evaluate(range.lower()).max(evaluate(range.upper()))
    }
}

/// Returns k such that `count` ψ(x / `point`) ≤ −k (x − `point`)² / 2 for all positive x up to `max`.
///
/// It follows from ψ(1 + δ) ≤ −δ² / (2 + 4δ/3), which is Padé's bound on the logarithm.
pub(super) fn bound_curvature(count: f64, point: Interval, max: f64) -> f64 {
    let far = point.hull(&max.into()).upper();
    let denominator = point * (point + Interval::from(2.0) * Interval::from(far)) / Interval::from(3.0);
    (Interval::from(count) / denominator).lower().max(0.0)
}

impl Expansion {
    /// Returns an upper bound on f − `value` over `range`.
    fn maximise(&self, range: Interval) -> f64 {
        let point = Interval::from(self.point);
        if self.count >= 0.0 {
            return maximise_parabola(self.slope, bound_curvature(self.count, point, range.upper()), range - point);
        }
        let evaluate = |x: Interval| {
            (self.slope * (x - point) + Interval::from(self.count) * compute_divergence(x / point)).upper()
        };
        evaluate(range.lower().into()).max(evaluate(range.upper().into()))
    }

    /// Restricts `variable` to where f is at least `value` − `gap`.
    fn contract(&self, bounds: &mut Bounds, variable: usize, gap: Interval) -> Option<()> {
        let (point, range) = (Interval::from(self.point), bounds.ranges[variable]);
        if self.count >= 0.0 {
            bounds.contract_by_slope(variable, point, self.slope, gap)?;
        }
        if self.count > 0.0 {
            // By Padé's bound, δ² ≤ 2γ (1 + 2δ/3). Also ln t ≥ −1 − γ, and log₂ e < 1.45.
            let gamma = (gap + Interval::from((self.slope * (range - point)).upper())) / Interval::from(self.count);
            let shift = gamma * Interval::from(2.0) / Interval::from(3.0);
            let radius = (shift * shift + gamma * Interval::from(2.0)).sqrt();
            let floor =
                point * Interval::from(0.5_f64.powi(((gamma.upper() + 1.0) * 1.45).ceil().clamp(0.0, 2000.0) as i32));
            let lower = (point + point * (shift - radius)).lower().max(floor.lower());
            bounds.restrict(variable, lower, (point + point * (shift + radius)).upper())?;
        }
        Some(())
    }
}

impl Bounds {
    /// Restricts `variable` to where `slope` (x − `point`) ≥ −`gap`.
    pub(super) fn contract_by_slope(
        &mut self,
        variable: usize,
        point: Interval,
        slope: Interval,
        gap: Interval,
    ) -> Option<()> {
        let end = point - gap / slope;
        if slope.lower() > 0.0 {
            self.restrict(variable, end.lower(), f64::INFINITY)
        } else {
            self.restrict(variable, f64::NEG_INFINITY, end.upper())
        }
    }

    /// Records the upper bound `height`. Returns its distance above `level`, or `None` if it is below.
    pub(super) fn update_height(&mut self, height: f64, level: f64) -> Option<Interval> {
        self.height = self.height.min(height);
        (self.height >= level).then(|| Interval::from(height) - Interval::from(level))
    }

    /// Bounds the height by a Lagrangian, and removes what that puts below `level`. Returns `None` if nothing remains.
    ///
    /// `rows` has the multipliers of [`Program::relax_gates`] by index, and `logs` those of [`Program::to_log_row`] by
    /// variable. One that is invalid for its row is taken as 0.
    pub fn apply_dual(
        &mut self,
        program: &Program,
        level: f64,
        rows: &[(usize, f64)],
        logs: &[(usize, f64)],
    ) -> Option<()> {
        // The Lagrangian is the height less Σ linear x + Σ logarithmic ln x + Σ summands.
        let (mut linear, mut summands) = (vec![Interval::ZERO; self.ranges.len()], Vec::new());
        let mut logarithmic = linear.clone();
        let relaxation =
            if rows.is_empty() { Vec::new() } else { program.relax_gates(&self.ranges, |x| Some(Interval::from(x))) };
        for &(index, multiplier) in rows {
            let Some(row) = relaxation.get(index).filter(|row| row.is_equality || multiplier >= 0.0) else { continue };
            row.entries.iter().for_each(|&(variable, a)| linear[variable] += a * Interval::from(multiplier));
            summands.push(-row.constant * Interval::from(multiplier));
        }
        for &(variable, multiplier) in logs {
            let is_valid = |row: &LogRow| {
                let has_sign = if multiplier > 0.0 {
                    self.ranges[variable].upper() <= 0.0
                } else {
                    self.ranges[variable].lower() >= 0.0
                };
                has_sign && row.exponents.iter().all(|&(factor, _)| self.is_positive(factor))
            };
            let Some(row) = program.to_log_row(variable).filter(is_valid) else { continue };
            row.exponents.iter().for_each(|&(factor, sign)| logarithmic[factor] += Interval::from(sign * multiplier));
            summands.push(-Interval::from(&row.coefficient).ln() * Interval::from(multiplier));
        }
        let mut expansions = Vec::new();
        for (variable, range) in self.ranges.iter().enumerate() {
            let (count, rate) =
                (program.counts[variable] - logarithmic[variable], program.totals[variable] + linear[variable]);
            if [program.counts[variable], program.totals[variable], logarithmic[variable], linear[variable]]
                == [Interval::ZERO; 4]
            {
                continue;
            }
            let point = match (count.lower() > 0.0, rate.midpoint() > 0.0) {
                (true, true) => (count.midpoint() / rate.midpoint()).max(range.lower()).min(range.upper()),
                (false, true) if count == Interval::ZERO => range.lower(),
                _ => range.upper(),
            };
            let x = Interval::from(point);
            let log_part =
                if logarithmic[variable] == Interval::ZERO { Interval::ZERO } else { logarithmic[variable] * x.ln() };
            let log_slope = if count == Interval::ZERO { count } else { count / x };
            let value = program.evaluate_summand(variable, x) - log_part - linear[variable] * x;
            let expansion = Expansion { point, value, slope: log_slope - rate, count: count.lower() };
            summands.extend([expansion.value, expansion.maximise(*range).max(0.0).into()]);
            expansions.push((variable, expansion));
        }
        let gap = self.update_height(Interval::sum(summands.into_iter()).upper(), level)?;
        expansions.iter().try_for_each(|(variable, expansion)| expansion.contract(self, *variable, gap))?;
        self.propagate(program)
    }

    /// Returns true if the rows of [`Program::relax_gates`], times `multipliers`, have no solution in the box.
    pub fn is_refuted_by(&self, program: &Program, multipliers: &[(usize, Rational)]) -> bool {
        let rows = program.relax_gates(&self.ranges, Rational::from_f64);
        let (mut coefficients, mut minimum, mut is_strict) =
            (vec![Rational::ZERO; self.ranges.len()], Rational::ZERO, false);
        for (index, multiplier) in multipliers {
            let Some(row) = rows.get(*index).filter(|row| row.is_equality || !multiplier.is_negative()) else {
                return false;
            };
            row.entries.iter().for_each(|(variable, a)| coefficients[*variable] += a * multiplier);
            minimum += &row.constant * multiplier;
        }
        for (variable, a) in coefficients.iter().enumerate().filter(|(_, a)| !a.is_zero()) {
            let range = self.ranges[variable];
            let Some(end) = Rational::from_f64(if a.is_positive() { range.lower() } else { range.upper() }) else {
                return false;
            };
            is_strict |= end.is_zero() && self.is_nonzero[variable];
            minimum += a * end;
        }
        minimum.is_positive() || minimum.is_zero() && is_strict
    }
}
