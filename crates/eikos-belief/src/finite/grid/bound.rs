//! A rigorous Lagrangian upper bound on the plausibility in a block. It prunes, so it is trusted.
//!
//! For any multipliers λ of the cuts (≥ 0 on inequalities), and any point p of the block's ranges, each point k of the
//! block has ln pla(k) − ln pla(p) ≤ Σ [gᵢ(kᵢ) − gᵢ(pᵢ)] − Σ λ·cut(p), where
//! gᵢ(k) = nᵢ ln k + h(k)/H(p) − k Σ λ aᵢ, and h is one term of the entropy, since ln H ≤ ln H(p) + H/H(p) − 1.
//! Each gᵢ is concave, so a few differences bound its increase. Floats choose λ and p, and intervals evaluate the
//! bound.

use super::block::Block;
use crate::factors::Factors;
use eikos_num::{Enclosure, F64_BITS, Field, Interval};
use eikos_solve::search::{Problem, Row};

/// A point within a block's bounds whose urns have the right sums, and a bound on the increase from it.
pub(super) struct Bound<'a> {
    steps: &'a [i64],
    counts: &'a [Interval],
    pub point: Vec<i64>,
    /// 1/H(p) for the variables of an entropy, and otherwise 0.
    inverse_entropy: Vec<Interval>,
    cost: Vec<Interval>,
    /// The multiplier of each cut.
    pub multipliers: Vec<f64>,
    /// A bound on each gᵢ(kᵢ) − gᵢ(pᵢ).
    max_gains: Vec<f64>,
    /// A bound on ln pla(k) − ln pla(p).
    pub max_increase: f64,
}

fn to_interval(k: i64) -> Interval {
    (k as f64).into()
}

/// −x ln x at x = k/steps.
fn entropy_term(k: i64, steps: i64) -> Interval {
    let x = to_interval(k) / to_interval(steps);
    if k == 0 { Interval::ZERO } else { -(x * x.ln()) }
}

/// Encloses the change in −x ln x, in a form that does not cancel on a fine grid.
fn entropy_change(from: i64, to: i64, steps: i64) -> Interval {
    if from == 0 || to == 0 {
        return entropy_term(to, steps) - entropy_term(from, steps);
    }
    -(to_interval(to) * ln_ratio(to, from) + to_interval(to - from) * ln_ratio(from, steps)) / to_interval(steps)
}

/// Returns the optimum of the continuous relaxation in steps, and the multiplier of each cut. `None` if proved
/// infeasible.
fn solve_relaxation(factors: &Factors, steps: &[i64], block: &Block) -> Option<(Vec<f64>, Vec<f64>)> {
    let (variable_count, scale) = (steps.len(), |i: usize| steps[i] as f64);
    let is_free = |i: usize| block.lower[i] < block.upper[i];
    let (mut rows, mut cut_indices) = (Vec::new(), Vec::new());
    for (index, cut) in block.cuts.iter().enumerate() {
        let (free, fixed): (Vec<_>, Vec<_>) = cut.entries.iter().partition(|(i, _)| is_free(*i));
        if !free.is_empty() {
            let fixed_part: f64 =
                fixed.iter().map(|(i, a): &&(usize, Interval)| a.midpoint() * block.lower[*i] as f64).sum();
            let entries = free.iter().map(|(i, a)| (*i, a.midpoint() * scale(*i))).collect();
            rows.push(Row { entries, bound: -cut.constant.midpoint() - fixed_part, is_equality: cut.is_equality });
            cut_indices.push(index);
        }
    }
    let mut start = Vec::with_capacity(variable_count);
    for i in 0..variable_count {
        // A fixed variable still contributes to its entropy, and the method needs it to be positive.
        let (lower, upper) = (block.lower[i] as f64 / scale(i), block.upper[i] as f64 / scale(i));
        let mut add_bound =
            |sign: f64, bound: f64, equal| rows.push(Row { entries: vec![(i, sign)], bound, is_equality: equal });
        if !is_free(i) {
            add_bound(1.0, lower.max(1e-3 / scale(i)), true);
        }
        (is_free(i) && lower > 0.0).then(|| add_bound(-1.0, -lower, false));
        (is_free(i) && upper < 1.0).then(|| add_bound(1.0, upper, false));
        start.push((0.5 * (lower + upper)).max(1e-3 / scale(i)));
    }
    for urn in &factors.urns {
        let sum: f64 = start[urn.clone()].iter().sum();
        start[urn.clone()].iter_mut().for_each(|x| *x /= sum);
    }
    let counts = factors.objective.counts.iter().enumerate().map(|(i, n)| if is_free(i) { n.to_f64() } else { 0.0 });
    let problem = Problem { counts: counts.collect(), entropies: &factors.objective.entropies, rows };
    let estimate = problem.solve(start, F64_BITS, if steps.iter().any(|&steps| steps > 100_000) { 42 } else { 26 });
    let mut multipliers = vec![0.0; block.cuts.len()];
    for (&index, &y) in cut_indices.iter().zip(&estimate.multipliers).filter(|(_, y)| y.is_finite()) {
        multipliers[index] = if block.cuts[index].is_equality { y } else { y.max(0.0) };
    }
    if !estimate.converged {
        // Farkas: the block is empty if Σ λ·cut is positive all over its ranges.
        let ranges = compute_costs(block, &multipliers).into_iter().enumerate();
        let terms = ranges.map(|(i, cost)| cost * Interval::new(block.lower[i] as f64, block.upper[i] as f64));
        let constants = block.cuts.iter().zip(&multipliers).map(|(cut, &y)| cut.constant * Interval::from(y));
        if Interval::sum(terms.chain(constants)).lower() > 0.0 {
            return None;
        }
    }
    Some((estimate.point.iter().enumerate().map(|(i, x)| x * scale(i)).collect(), multipliers))
}

fn compute_costs(block: &Block, multipliers: &[f64]) -> Vec<Interval> {
    let mut costs = vec![Interval::ZERO; block.lower.len()];
    for (cut, &y) in block.cuts.iter().zip(multipliers) {
        cut.entries.iter().for_each(|(i, a)| costs[*i] += a * Interval::from(y));
    }
    costs
}

impl<'a> Bound<'a> {
    /// Bounds `block`, whose bounds must be propagated. Returns `None` if it is proved infeasible.
    pub fn new(factors: &Factors, steps: &'a [i64], counts: &'a [Interval], block: &Block) -> Option<Self> {
        let bounds = || block.lower.iter().zip(&block.upper);
        // With no cut and at most two steps of freedom, the greedy moves need no relaxation to start from.
        let is_easy = block.lower == block.upper
            || (block.cuts.len() == factors.urns.len() && bounds().all(|(lower, upper)| upper - lower <= 2));
        let (relaxed, mut multipliers) = match is_easy {
            true => {
                (bounds().map(|(lower, upper)| lower.midpoint(*upper) as f64).collect(), vec![0.0; block.cuts.len()])
            }
            false => solve_relaxation(factors, steps, block)?,
        };
        let urns = factors.urns.len();
        multipliers[..urns].fill(0.0);
        let point =
            relaxed.iter().enumerate().map(|(i, k)| (k.round() as i64).clamp(block.lower[i], block.upper[i])).collect();
        let (inverse_entropy, cost) = (vec![Interval::ZERO; steps.len()], compute_costs(block, &multipliers));
        let mut bound = Self {
            steps,
            counts,
            point,
            inverse_entropy,
            cost,
            multipliers: Vec::new(),
            max_gains: Vec::new(),
            max_increase: 0.0,
        };
        for (urn, multiplier) in factors.urns.iter().zip(&mut multipliers) {
            *multiplier = bound.balance_urn(urn.clone(), !factors.objective.entropies.is_empty(), block, &relaxed)?;
            urn.clone().for_each(|i| bound.cost[i] += Interval::from(*multiplier));
        }
        bound.max_gains = (0..steps.len())
            .map(|i| bound.bound_gain(i, block.upper[i]).max(bound.bound_gain(i, block.lower[i])))
            .collect();
        let cuts = block.cuts.iter().zip(multipliers.iter().copied()).skip(urns);
        let slack = cuts.map(|(cut, y)| cut.evaluate(&bound.point) * Interval::from(-y));
        bound.max_increase = Interval::sum(slack.chain(bound.max_gains.iter().map(|&gain| gain.into()))).upper();
        Some(Self { multipliers, ..bound })
    }

    /// Encloses the amount by which gᵢ(`value`) is below its bound. Also returns whether gᵢ is proved lower there than at
    /// the point, so that it decreases beyond.
    pub fn enclose_loss(&self, i: usize, value: i64) -> (Interval, bool) {
        let change =
            if value == self.point[i] { Interval::ZERO } else { self.lagrangian_change(i, self.point[i], value) };
        (Interval::from(self.max_gains[i]) - change, change.upper() < 0.0)
    }

    /// gᵢ(to) − gᵢ(from).
    fn lagrangian_change(&self, i: usize, from: i64, to: i64) -> Interval {
        let mut change = self.cost[i] * to_interval(from - to);
        if self.counts[i] != Interval::ZERO {
            change += self.counts[i] * ln_ratio(to, from);
        }
        if self.inverse_entropy[i] != Interval::ZERO {
            change += self.inverse_entropy[i] * entropy_change(from, to, self.steps[i]);
        }
        change
    }

    /// Greedily adjusts the point so that `urn` has the right sum, and returns the multiplier of that sum.
    fn balance_urn(
        &mut self,
        urn: std::ops::Range<usize>,
        has_entropy: bool,
        block: &Block,
        relaxed: &[f64],
    ) -> Option<f64> {
        let mut missing = self.steps[urn.start] - self.point[urn.clone()].iter().sum::<i64>();
        // Rounding leaves less than one step for each variable, and more only where the relaxation failed.
        for i in urn.clone().filter(|_| missing.unsigned_abs() > urn.len() as u64).collect::<Vec<_>>() {
            let moved = (self.point[i] + missing).clamp(block.lower[i], block.upper[i]);
            missing -= moved - std::mem::replace(&mut self.point[i], moved);
        }
        let linearise_entropy = |bound: &mut Self| {
            let sum = Interval::sum(urn.clone().map(|i| entropy_term(bound.point[i], bound.steps[i])));
            bound.inverse_entropy[urn.clone()].fill(if has_entropy {
                Interval::from(1.0) / sum
            } else {
                Interval::ZERO
            });
        };
        linearise_entropy(self);
        let moves = |bound: &Self, i: usize| {
            let k = bound.point[i];
            // Among equal moves, stay near the relaxed point, which satisfies the cuts.
            let tie_break = 1e-7 * (relaxed[i] - k as f64).clamp(-1.0, 1.0) / (bound.steps[i] as f64).powi(2);
            let gain = |to: i64| {
                (block.lower[i]..=block.upper[i]).contains(&to).then(|| bound.lagrangian_change(i, k, to).midpoint())
            };
            [gain(k + 1).map(|gain| gain + tie_break), gain(k - 1).map(|gain| gain - tie_break)]
                .map(|gain| gain.unwrap_or(f64::NEG_INFINITY))
        };
        let mut max_gains: Vec<_> = urn.clone().map(|i| moves(self, i)).collect();
        let best = |max_gains: &[[f64; 2]], direction: usize| {
            let allowed =
                max_gains.iter().map(|gain| gain[direction]).enumerate().filter(|&(_, gain)| gain != f64::NEG_INFINITY);
            allowed.max_by(|a, b| a.1.total_cmp(&b.1))
        };
        for swaps in 0.. {
            let (up, down) = (best(&max_gains, 0), best(&max_gains, 1));
            let improves =
                up.zip(down).is_some_and(|(up, down)| up.0 != down.0 && up.1 + down.1 > 1e-6 * up.1.abs() + 1e-9);
            if missing == 0 && (!improves || swaps > 2 * urn.len()) {
                linearise_entropy(self);
                let limits =
                    [up.map(|up| up.1), down.map(|down| -down.1)].into_iter().flatten().filter(|end| end.is_finite());
                return Some(limits.reduce(f64::midpoint).unwrap_or(0.0));
            }
            let (index, step) = if missing >= 0 { (up?.0, 1) } else { (down?.0, -1) };
            self.point[urn.start + index] += step;
            missing -= step;
            max_gains[index] = moves(self, urn.start + index);
        }
        None
    }

    /// Bounds the increase of gᵢ from the point towards `end`: its first difference, times the distance over which it
    /// increases.
    fn bound_gain(&self, i: usize, end: i64) -> f64 {
        let (from, direction, distance) = (self.point[i], (end - self.point[i]).signum(), (end - self.point[i]).abs());
        let slope =
            |offset: i64| self.lagrangian_change(i, from + direction * offset, from + direction * (offset + 1)).upper();
        let first = if distance == 0 { 0.0 } else { slope(0).max(0.0) };
        let mut length = 1;
        while first > 0.0 && length < distance && slope(length) > 0.0 {
            length *= 2;
        }
        (Interval::from(first) * to_interval(length.min(distance))).upper()
    }

    /// Reduced-cost fixing: removes the values of each variable at which the bound decreases by more than `margin`.
    pub fn tighten_block(&self, block: &mut Block, margin: f64) {
        for (i, &from) in self.point.iter().enumerate() {
            // Once a concave function is below its value at the point, it only decreases.
            let threshold = (Interval::from(self.max_gains[i]) - Interval::from(margin)).lower().min(0.0);
            for end in [&mut block.lower[i], &mut block.upper[i]] {
                let (direction, distance) = ((*end - from).signum(), (*end - from).abs());
                let mut lengths = std::iter::successors(Some(1), |length| Some(length + 1 + length / 2))
                    .take_while(|&n| n <= distance);
                if let Some(length) = lengths
                    .find(|length| self.lagrangian_change(i, from, from + direction * length).upper() < threshold)
                {
                    *end = from + direction * (length - 1);
                }
            }
        }
    }
}

/// ln(to/from), which stays accurate where they are close: t − t²/2 + t³/3 is within t⁴/2 of ln(1 + t) for |t| ≤ ½.
fn ln_ratio(to: i64, from: i64) -> Interval {
    let t = to_interval(to - from) / to_interval(from);
    if t.midpoint().abs() > 1e-4 {
        return (to_interval(to) / to_interval(from)).ln();
    }
    t - t * t / to_interval(2) + t * t * t / to_interval(3) + t * t * t * t * Interval::new(-0.5, 0.5)
}
