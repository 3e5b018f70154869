//! The maximum of a linear term on a level set of F, as one convex program.
//!
//! A search in `f64` proposes a primal and a dual solution. The lower bound is the value at a point that is proved
//! feasible, and the upper bound is that of weak duality. Neither needs the active set.

use super::Program;
use crate::feasible::round_to_feasible_point;
use crate::search::{LevelSearch, Proposal};
use crate::{Constraint, Echelon, Rational, Sense, Term, find_farkas_multipliers};
use eikos_num::{BigInterval, Enclosure, F64_BITS, Field, INITIAL_BIG_FLOAT_BITS, Interval, Real};
use std::cmp::Ordering;

/// Near a vertex, a variable below this is rounded to zero.
const MAX_ROUNDED_VARIABLE: f64 = 1e-11;

/// The maximum of a term on a [`LevelSet`].
#[derive(Clone, Debug, PartialEq)]
pub enum LevelMaximum {
    /// It is this value, at a vertex of the constraints.
    Exact(Rational),
    /// It is in this interval, which usually has ten digits.
    Enclosed(Interval),
}

/// The feasible points of a program at which e^F is at least a given fraction of its maximum.
#[derive(Debug)]
pub struct LevelSet {
    program: Program,
    search: LevelSearch,
    /// Whether each variable is fixed at zero, and is a placeholder in the search.
    is_removed: Vec<bool>,
    equations: Echelon,
    /// The level T, minus Σ nᵢ ln cᵢ for the centre c. Measuring F from there avoids cancellation.
    level: BigInterval,
    /// A point of the set, and each of its violations, none of which is positive.
    anchor: Vec<Interval>,
    anchor_violations: Vec<Interval>,
}

/// Converts the finite `x` exactly, for arithmetic at a precision of `bits`. Any other value becomes zero.
fn from_f64<E: Enclosure>(x: f64, bits: u32) -> E {
    let x = if x.is_finite() { x } else { 0.0 };
    E::from_point(&if bits > F64_BITS { E::Point::from_float(&x.into(), bits) } else { x.into() })
}

impl LevelSet {
    /// Creates the set of `program` on which e^F is at least 1/`ratio` of its maximum, where `maximum` encloses that of
    /// F. Returns `None` if the objective has events, or if the search finds no point in the interior of the set.
    pub fn new(mut program: Program, maximum: &BigInterval, ratio: &Rational) -> Option<Self> {
        let depth = BigInterval::from_rational(ratio, INITIAL_BIG_FLOAT_BITS).ln();
        (program.objective.events.is_empty() && depth.to_interval().lower() > 0.0).then_some(())?;
        program.rows.iter_mut().for_each(|row| row.sense = row.sense.min(Sense::LessOrEqual));
        let (level, depth) = (maximum - &depth, depth.to_interval().midpoint());
        Self::find_anchor(program.clone(), &level, depth).or_else(|| {
            program.detect_implicit_equalities().ok()?.has_changed.then(|| Self::find_anchor(program, &level, depth))?
        })
    }

    fn find_anchor(program: Program, level: &BigInterval, depth: f64) -> Option<Self> {
        let (problem, is_removed) = program.to_float_problem::<f64>(F64_BITS);
        let start = program.initial_point::<f64>(F64_BITS).0.into_iter().map(|x| x.max(1e-9)).collect();
        let search = LevelSearch::new(problem, start, depth)?;
        let (centre, mut equations) = (search.centre(), Echelon::new(is_removed.len()));
        let mut equalities: Vec<_> = program.rows.iter().filter(|row| row.sense == Sense::Equal).collect();
        equalities.sort_by_key(|row| row.term.coefficients().len());
        equalities.iter().for_each(|row| equations.insert(&row.term, |i| centre[i].to_bits()));
        let to_big_interval = |x: f64| from_f64::<BigInterval>(x, INITIAL_BIG_FLOAT_BITS);
        let counts = program.objective.positive_counts();
        let offset = BigInterval::sum(
            counts.map(|(i, n)| to_big_interval(centre[i]).ln().mul_rational(n, INITIAL_BIG_FLOAT_BITS)),
        );
        let (level, anchor, anchor_violations) = (level - offset, Vec::new(), Vec::new());
        let mut set = Self { program, search, is_removed, equations, level, anchor, anchor_violations };
        set.anchor = set.project(set.search.centre(), F64_BITS);
        set.anchor_violations = set.enclose_violations(&set.anchor, F64_BITS);
        set.anchor_violations.iter().all(|violation| violation.upper() <= 0.0).then_some(set)
    }

    /// Encloses the solution of the equalities whose free variables are those of `point`.
    fn project<E: Enclosure>(&self, point: &[f64], bits: u32) -> Vec<E> {
        let mut x: Vec<_> = point.iter().map(|&x| from_f64(x, bits)).collect();
        self.equations.back_substitute(&mut x, bits, |_| true);
        x
    }

    /// Encloses T − F(`x`).
    fn enclose_shortfall<E: Enclosure>(&self, x: &[E], bits: u32) -> E {
        let (objective, centre) = (&self.program.objective, self.search.centre());
        let power = |(i, n): (usize, _)| (x[i].clone() / &from_f64(centre[i], bits)).ln().mul_rational(n, bits);
        let entropy = |urn: &Vec<usize>| {
            (-E::sum(urn.iter().map(|&i| &x[i]).filter(|x| x.sign() != Some(Ordering::Equal)).map(|x| x.ln() * x))).ln()
        };
        E::from_big_interval(&self.level)
            - &E::sum(objective.positive_counts().map(power).chain(objective.entropies.iter().map(entropy)))
    }

    /// Encloses, at `x`, the convex functions that are at most 0 on the set: T − F, each −xᵢ, and the inequalities.
    fn enclose_violations<E: Enclosure>(&self, x: &[E], bits: u32) -> Vec<Interval> {
        let rows =
            self.program.rows.iter().filter(|row| row.sense != Sense::Equal).map(|row| row.term.evaluate(x, bits));
        let violations = [self.enclose_shortfall(x, bits)].into_iter().chain(x.iter().map(|x| -x.clone())).chain(rows);
        violations.map(|violation| violation.to_interval()).collect()
    }

    /// Returns a lower bound on the maximum of `term`: its value after the step from `point` towards the anchor that, by
    /// convexity, removes every violation.
    fn bound_below<E: Enclosure>(&self, term: &Term, point: &[f64], bits: u32) -> f64 {
        let x = self.project::<E>(point, bits);
        let pairs = self.enclose_violations(&x, bits).into_iter().zip(&self.anchor_violations);
        let steps = pairs.filter(|(violation, _)| violation.upper() > 0.0).map(|(violation, anchor)| {
            let violation = Interval::from(violation.upper());
            (violation / (violation - Interval::from(anchor.upper()))).upper()
        });
        // The step is infinite if `x` is outside the domain of F.
        let (step, value) = (steps.fold(0.0, f64::max), term.evaluate(&x, bits).to_interval());
        if step < 1.0 {
            (value + (term.evaluate(&self.anchor, 0) - value) * Interval::from(step)).lower()
        } else {
            f64::NEG_INFINITY
        }
    }

    /// Returns an upper bound on the maximum of `term`.
    ///
    /// On the set, θ·t ≤ θ·t + F − T − Σ λ·row. With each ln H replaced by a tangent, the right side is a constant plus
    /// Σ nᵢ ln xᵢ − zᵢxᵢ, whose terms are maximised separately.
    fn bound_above<E: Enclosure>(
        &self,
        term: &Term,
        point: &[f64],
        (weight, multipliers): &(f64, Vec<f64>),
        bits: u32,
    ) -> f64 {
        let (objective, convert) = (&self.program.objective, |x: f64| from_f64::<E>(x, bits));
        let (one, weight) = (convert(1.0), convert(weight.max(0.0)));
        let (mut costs, mut constants) = (vec![E::zero(); point.len()], vec![-E::from_big_interval(&self.level)]);
        for (row, &multiplier) in self.program.rows.iter().zip(multipliers) {
            let multiplier = convert(if row.sense == Sense::Equal { multiplier } else { multiplier.max(0.0) });
            row.term.coefficients().iter().for_each(|(i, a)| costs[*i] += &multiplier.mul_rational(a, bits));
            constants.push(-multiplier.mul_rational(row.term.constant(), bits));
        }
        term.coefficients().iter().for_each(|(i, a)| costs[*i] -= &weight.mul_rational(a, bits));
        for urn in &objective.entropies {
            // For any positive h and y, H(x) ≤ Σ y − 1 − Σ x ln y and ln H ≤ ln h − 1 + H/h, where 1 = Σ x. Without a
            // count, the best y makes zᵢ zero.
            let h = -urn.iter().map(|&i| point[i] * point[i].ln()).sum::<f64>();
            let mut tangents = Vec::new();
            for &i in urn {
                let y = if objective.counts[i].is_positive() {
                    point[i]
                } else {
                    (-h * (costs[i].to_interval().lower() + 1.0)).exp()
                };
                let y = convert(y.max(1e-300));
                costs[i] += &(y.ln() / &convert(h) + &one);
                tangents.push(y);
            }
            constants.push(convert(h).ln() + &((E::sum(tangents.into_iter()) - &one) / &convert(h)));
        }
        for (i, (count, cost)) in objective.counts.iter().zip(costs).enumerate().filter(|(i, _)| !self.is_removed[*i]) {
            if count.is_zero() {
                // Each variable is at most 1.
                constants.push((-cost).hull(&E::zero()));
            } else {
                let count = E::from_rational(count, bits);
                constants.extend([(count.clone() / &(cost * &convert(self.search.centre()[i]))).ln() * &count, -count]);
            }
        }
        (E::sum(constants.into_iter()) / &weight + &E::from_rational(term.constant(), bits)).to_interval().upper()
    }

    /// Returns the maximum of `term` over the constraints alone, if a point of the set near `point` attains it. No
    /// feasible point exceeds `limit`.
    fn find_exact_maximum(&self, term: &Term, point: &[f64], limit: &Rational) -> Option<Rational> {
        let round = |(&x, &is_removed): (&f64, &bool)| if is_removed || x < MAX_ROUNDED_VARIABLE { 0.0 } else { x };
        let point: Vec<_> = point.iter().zip(&self.is_removed).map(round).collect();
        let vertex = round_to_feasible_point(&point, &self.program.rows)?;
        (self.enclose_shortfall(&Vec::from_iter(vertex.iter().map(Interval::from)), F64_BITS).upper() <= 0.0)
            .then_some(())?;
        let value = term.evaluate_exact(&vertex);
        let is_maximal = value == *limit || {
            let rows =
                self.program.rows.iter().cloned().chain([Constraint::less_than(value.clone().into(), term.clone())]);
            find_farkas_multipliers(vertex.len(), &Vec::from_iter(rows)).is_some()
        };
        is_maximal.then_some(value)
    }

    /// Returns the maximum of `term`, which must be at most `limit` at every feasible point, or `None` if the search
    /// does not converge.
    pub fn maximise(&self, term: &Term, limit: &Rational) -> Option<LevelMaximum> {
        // Aiming above the rounding error of F is cheaper than a step towards the anchor.
        let margin = self.anchor_violations[0].upper() - self.anchor_violations[0].lower();
        match self.solve_and_certify::<Interval>(term, limit, margin, F64_BITS)? {
            LevelMaximum::Enclosed(enclosure) if !enclosure.has_ten_digits() => self
                .solve_and_certify::<BigInterval>(term, limit, 0.0, INITIAL_BIG_FLOAT_BITS)
                .or(Some(LevelMaximum::Enclosed(enclosure))),
            maximum => Some(maximum),
        }
    }

    /// Searches for the maximum at `margin` above the level, and evaluates its bounds at a precision of `bits`.
    fn solve_and_certify<E: Enclosure>(
        &self,
        term: &Term,
        limit: &Rational,
        margin: f64,
        bits: u32,
    ) -> Option<LevelMaximum> {
        let coefficients: Vec<_> = term.coefficients().iter().map(|(i, a)| (*i, a.to_f64())).collect();
        let (mut exact, mut lower, mut upper) = (None, f64::NEG_INFINITY, f64::INFINITY);
        self.search.maximise(
            &coefficients,
            self.level.to_interval().midpoint() + margin,
            |Proposal { point, dual }| {
                match dual {
                    None => exact = self.find_exact_maximum(term, point, limit),
                    Some(dual) => {
                        lower = lower.max(self.bound_below::<E>(term, point, bits));
                        upper = upper.min(self.bound_above::<E>(term, point, &dual, bits));
                    }
                }
                exact.is_some() || Interval::new(lower, upper).has_ten_digits()
            },
        );
        let enclosure = Some(Interval::new(lower, upper)).filter(|enclosure| enclosure.endpoints().is_some());
        exact.map(LevelMaximum::Exact).or(enclosure.map(LevelMaximum::Enclosed))
    }
}
