//! The large-sample limit of G², and bounds on its tail that need no resampling.

use std::f64::consts::{LN_2, SQRT_2};

use eikos_belief::{Evidence, Rational, Term};
use eikos_solve::Echelon;
use statrs::distribution::{ChiSquared, ContinuousCDF};
use statrs::function::erf::{erfc, erfc_inv};
use statrs::function::gamma::ln_gamma;

use crate::Method;
use crate::design::{Design, Row, RowKind};
use crate::finding::PValue;

/// The limit serves for one inequality while each of these is small. Each adds at most about 0.3 points to a 5% level.
const LIMIT_TOLERANCES: Irregularity = Irregularity { lattice_step: 0.06, skewness: 0.1, influence: 0.4, bias: 0.01 };
/// Up to these, the limit with an allowance still bounds the far tail.
const BOUND_TOLERANCES: Irregularity = Irregularity { lattice_step: 1.0, skewness: 0.6, influence: 1.0, bias: 0.1 };

/// The limit serves for equalities if every count is at least this over the square of the degrees of freedom,
const MIN_LATTICE_COUNT: f64 = 400.0;
/// and at least this,
const MIN_LIMIT_COUNT: f64 = 20.0;
/// and Williams's estimate of the bias of G² is at most this many standard deviations.
const MAX_WILLIAMS_BIAS: f64 = 0.02;
/// From this expected count on, the limit with an allowance bounds the far tail.
const MIN_BOUND_COUNT: f64 = 5.0;

pub(crate) fn compute_normal_tail(z: f64) -> f64 {
    erfc(z / SQRT_2) / 2.0
}

/// The z whose upper normal tail is `p`.
pub(crate) fn compute_normal_quantile(p: f64) -> f64 {
    SQRT_2 * erfc_inv(2.0 * p)
}

pub(crate) fn compute_chi_square_tail(statistic: f64, degrees_of_freedom: f64) -> f64 {
    ChiSquared::new(degrees_of_freedom).map_or(1.0, |distribution| distribution.sf(statistic))
}

/// How far the observed value of one row is from normal. The first three are relative to its standard error.
struct Irregularity {
    /// The spacing of its possible values.
    lattice_step: f64,
    /// Lyapunov's ratio of absolute third moments.
    skewness: f64,
    /// The greatest change that one draw can make, an unseen outcome's included.
    influence: f64,
    /// The relative bias of its estimated variance, which is large where urns have few draws.
    bias: f64,
}

impl Irregularity {
    /// Every measure is NaN or infinite if the row has no variance at `weights`.
    fn measure(design: &Design, row: &Row, weights: &[f64]) -> Self {
        let (mut variance, mut third_moment, mut bias) = (0.0, 0.0, 0.0);
        let (mut lattice_step, mut influence) = (0.0, 0.0_f64);
        for (urn, entries) in design.split_by_urn(row) {
            let draw_count = design.draw_counts[urn];
            let mut cells: Vec<_> = entries.iter().map(|&(cell, a)| (a, weights[cell])).collect();
            if cells.len() < design.urns[urn].len() {
                cells.push((0.0, (1.0 - cells.iter().map(|cell| cell.1).sum::<f64>()).max(0.0)));
            }
            cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mean: f64 = cells.iter().map(|(a, weight)| a * weight).sum();
            let compute_moment = |power| cells.iter().map(|(a, w)| (a - mean).abs().powi(power) * w).sum::<f64>();
            variance += compute_moment(2) / draw_count;
            bias += compute_moment(2) / draw_count.powi(2);
            third_moment += compute_moment(3) / draw_count.powi(2);
            influence = cells.iter().fold(influence, |max, (a, _)| max.max((a - mean).abs() / draw_count));
            // The typical gap between neighbouring values. A rare value does not fill the lattice of the common ones.
            let gaps = cells.array_windows().map(|[lower, upper]| (upper.0 - lower.0, lower.1 + upper.1));
            let (gap_sum, weight_sum) = gaps.fold((0.0, 0.0), |sums, (gap, w)| (sums.0 + gap * w, sums.1 + w));
            lattice_step += gap_sum / weight_sum * compute_moment(2) / draw_count.powi(2);
        }
        let standard_error = variance.sqrt();
        Self {
            lattice_step: lattice_step / variance / standard_error,
            skewness: third_moment / standard_error.powi(3),
            influence: influence / standard_error,
            bias: bias / variance,
        }
    }

    fn is_within(&self, tolerances: &Self) -> bool {
        self.lattice_step <= tolerances.lattice_step
            && self.skewness <= tolerances.skewness
            && self.influence <= tolerances.influence
            && self.bias <= tolerances.bias
    }
}

/// Each cell's count over its urn's fully observed draws.
fn compute_shares(design: &Design) -> Vec<f64> {
    let compute_urn_shares = |urn: &std::ops::Range<usize>| {
        let counts = &design.counts[urn.clone()];
        let total: f64 = counts.iter().sum();
        counts.iter().map(move |count| count / total)
    };
    design.urns.iter().flat_map(compute_urn_shares).collect()
}

/// The rank that the tested rows add to the urns' sums and the assumed rows, all taken as equalities.
fn compute_tested_rank(design: &Design) -> usize {
    // Coefficients are rounded, so the simplest nearby fraction restores the dependencies between rows.
    let to_rational = |a: f64| {
        let [lower, upper] =
            [a - a.abs() * 1e-14, a + a.abs() * 1e-14].map(|x| Rational::from_f64(x).unwrap_or_default());
        if a.fract() == 0.0 { Rational::from(a as i64) } else { Rational::simplest_between(&lower, &upper) }
    };
    let mut echelon = Echelon::new(design.counts.len());
    design.urns.iter().for_each(|urn| echelon.insert(&Term::sum_of(urn.clone()), |variable| variable));
    let mut insert_rows = |is_assumed: bool| {
        for row in design.rows.iter().filter(|row| row.is_assumed == is_assumed) {
            let entries = row.entries.iter().map(|&(variable, a)| (variable, to_rational(a)));
            echelon.insert(&Term::new(entries, Rational::ZERO), |variable| variable);
        }
        echelon.rows().len()
    };
    let assumed_rank = insert_rows(true);
    insert_rows(false) - assumed_rank
}

/// The χ² p-value, if the null has that limit and the counts are large enough for it.
pub(crate) fn compute_limit(design: &Design, statistic: f64) -> Option<PValue> {
    compute_limit_with_rank(design, statistic, || compute_tested_rank(design))
}

/// The same, where `compute_rank` gives the degrees of freedom.
pub(crate) fn compute_limit_with_rank(
    design: &Design,
    statistic: f64,
    compute_rank: impl FnOnce() -> usize,
) -> Option<PValue> {
    let inequality = design.get_tested_inequality();
    let one_sided = PValue::new(compute_normal_tail(statistic.sqrt()), Method::ChiSquare(1));
    if let (Some(row), 1) = (inequality, design.rows.len()) {
        return Irregularity::measure(design, row, &compute_shares(design))
            .is_within(&LIMIT_TOLERANCES)
            .then_some(one_sided);
    }
    let counts = &design.counts[..design.cell_count()];
    let min_count = counts.iter().copied().fold(f64::INFINITY, f64::min);
    let equality_count = design.rows.iter().filter(|row| row.kind == RowKind::Equality).count();
    if design.has_hulls() || min_count < MIN_LIMIT_COUNT || equality_count + inequality.iter().len() < design.rows.len()
    {
        return None;
    }
    let rank = compute_rank().max(1);
    let bias_per_dimension = counts.iter().map(|count| (6.0 * count).recip()).sum::<f64>() / design.dimension() as f64;
    if min_count < MIN_LATTICE_COUNT / (rank * rank) as f64
        || bias_per_dimension * (rank as f64 / 2.0).sqrt() > MAX_WILLIAMS_BIAS
    {
        return None;
    }
    let two_sided = || PValue::new(compute_chi_square_tail(statistic, rank as f64), Method::ChiSquare(rank));
    Some(inequality.map_or_else(two_sided, |_| one_sided))
}

/// Chernoff's bound on P(G² ≥ `statistic`) for any true null, in any design with this saturated `dimension`.
///
/// G² is at most that of the true world, which is a sum of `dimension` conditional binomial ones. For each of those,
/// E exp(λ G² / 2) ≤ (1 − λ)^−ln 2, with equality to first order at one or two draws of a fair coin.
pub(crate) fn bound_uniformly(statistic: f64, dimension: usize) -> f64 {
    let (shape, half) = (LN_2 * dimension.max(1) as f64, statistic / 2.0);
    match half {
        f64::INFINITY => 0.0,
        _ if half > shape => (shape - half + shape * (half / shape).ln()).exp(),
        _ => 1.0,
    }
}

/// Pinsker's lower bound on the G² of an inequality `row`. By Hoeffding's inequality, exp(−bound / 2) is a p-value too.
pub(crate) fn bound_statistic_below(design: &Design, row: &Row) -> f64 {
    let (mut excess, mut spread) = (-row.bound, 0.0);
    for (urn, entries) in design.split_by_urn(row) {
        let (min, max) = design.compute_coefficient_range(urn, entries);
        excess += entries.iter().map(|&(cell, a)| a * design.counts[cell]).sum::<f64>() / design.draw_counts[urn];
        spread += (max - min).powi(2) / design.draw_counts[urn];
    }
    // An urn without draws makes the excess NaN, which `max` drops. The factor below 4 covers rounding.
    (3.999 * excess.max(0.0).powi(2) / spread).max(0.0)
}

/// A conservative p-value for the far tail, beyond the resolution of resampling. The limit is judged at `weights`, or
/// else at the observed shares.
pub(crate) fn bound_tail(design: &Design, statistic: f64, weights: Option<&[f64]>) -> f64 {
    let mut bound = bound_uniformly(statistic, design.dimension());
    let shares = compute_shares(design);
    let weights = weights.unwrap_or(&shares);
    let deflate = |bias: f64, allowance: f64| ((statistic / (1.0 + bias)).sqrt() - allowance).max(0.0);
    if let (Some(row), 1) = (design.get_tested_inequality(), design.rows.len()) {
        bound = bound.min((-bound_statistic_below(design, row) / 2.0).exp());
        let irregularity = Irregularity::measure(design, row, weights);
        if irregularity.is_within(&BOUND_TOLERANCES) {
            let allowance = (irregularity.lattice_step + irregularity.skewness) / 2.0;
            bound = bound.min(compute_normal_tail(deflate(2.0 * irregularity.bias, allowance)));
        }
    }
    let expected_counts =
        (0..design.cell_count()).map(|cell| weights[cell] * design.draw_counts[design.urn_indices[cell]]);
    let min_count = expected_counts.fold(f64::INFINITY, |min, count| if count >= min { min } else { count.max(0.0) });
    if min_count >= MIN_BOUND_COUNT {
        let row_count = design.rows.iter().filter(|row| !(row.is_assumed && row.kind == RowKind::Equality)).count();
        let rank = if design.has_hulls() { design.dimension() } else { row_count.min(design.dimension()) };
        let root = deflate(0.5 / min_count, 0.5 / min_count.sqrt());
        bound = bound.min(compute_chi_square_tail(root * root, rank as f64));
    }
    bound
}

/// A bound on the p-value where some draws are known only through events.
///
/// The likelihood ratio of what was observed is a conditional expectation of that of the full draws. So the mean of its
/// supremum is at most Shtarkov's sum, which Krichevsky and Trofimov's regret bounds, and Markov's inequality applies.
pub(crate) fn bound_with_events(design: &Design, evidence: &Evidence, statistic: f64) -> f64 {
    let mut draw_counts = design.draw_counts.clone();
    for (event, count) in evidence.events() {
        for (index, set) in event.sets.iter().enumerate() {
            // The sum of the greatest powers is at least the number of draws in the event.
            let max_power = event.terms.iter().map(|(powers, _)| powers[index]).max().unwrap_or(0);
            if let Some(cell) = design.find_cell(set[0]) {
                draw_counts[design.urn_indices[cell]] += count as f64 * f64::from(max_power);
            }
        }
    }
    let compute_regret = |(urn, draw_count): (&std::ops::Range<usize>, f64)| {
        let shape = urn.len() as f64 / 2.0;
        // ln Γ(n + shape) − ln Γ(n + ½) is at most this, since ψ(x) < ln x.
        (shape - 0.5) * (draw_count + shape).ln() + ln_gamma(0.5) - ln_gamma(shape)
    };
    (design.urns.iter().zip(draw_counts).map(compute_regret).sum::<f64>() - statistic / 2.0).exp().min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::compute_binomial_deviance;
    use crate::pmf::{Distribution, Pmf};

    #[test]
    fn the_binomial_deviance_has_the_moment_generating_function_that_the_uniform_bound_assumes() {
        let mut pmf = Pmf::default();
        for trial_count in (1..=30).chain([50, 100, 1000]) {
            for p in (0..120).map(|step| 0.5 * 0.93_f64.powi(step)) {
                pmf.fill(Distribution::Binomial { trial_count, weights: [p, 1.0 - p] }, 1e-300);
                let deviance = |y: u64| compute_binomial_deviance([y as f64, (trial_count - y) as f64], [p, 1.0 - p]);
                for lambda in [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99] {
                    let mean: f64 = pmf.iter().map(|(y, mass)| (mass.ln() + lambda * deviance(y) / 2.0).exp()).sum();
                    assert!(mean <= (1.0 - lambda).powf(-LN_2), "{trial_count} draws at {p}, λ = {lambda}: {mean}");
                }
            }
        }
    }
}
