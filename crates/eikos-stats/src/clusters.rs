//! Rao and Scott's design effect: how much more the clusters of an urn vary than independent draws would.
//!
//! Counts are divided by it, and by a further factor for its own uncertainty, which turns χ² into F.

use eikos_belief::{Error, Evidence, Space};
use rustc_hash::FxHashMap;

use crate::design::{Design, Row};
use crate::tail::compute_chi_square_tail;

/// With fewer clusters than this, an urn is pooled unless they differ beyond chance.
pub const MIN_CLUSTER_COUNT: u64 = 5;
/// The level of that test of homogeneity.
const HOMOGENEITY_LEVEL: f64 = 0.02;
/// The least degrees of freedom of a design effect, however unequal the clusters' sizes are.
const MIN_DEGREES_OF_FREEDOM: f64 = 0.5;

/// Sums over the clusters (rows, days, litters) in which draws came. They add up across shards.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clusters {
    /// By urn.
    cluster_counts: FxHashMap<usize, u64>,
    /// Σ yᵢ yⱼ by pair of outcomes i ≤ j.
    cross_products: std::collections::BTreeMap<(usize, usize), u128>,
}

/// How a finding or an interval allows for clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dispersion {
    /// The clusters of the urns involved, summed over those urns.
    pub cluster_count: u64,
    /// The estimated variance over that of independent draws. It is `None` if every urn had too few clusters to
    /// estimate it, and they did not differ beyond chance, so that they were pooled.
    pub design_effect: Option<f64>,
}

impl Clusters {
    /// Adds `count` clusters that hold draws from `urn`.
    pub fn add_clusters(&mut self, urn: usize, count: u64) {
        let total = self.cluster_counts.entry(urn).or_default();
        *total = total.saturating_add(count);
    }

    /// Adds the sum over clusters of the product of two outcomes' counts.
    pub fn add_cross_product(&mut self, first: usize, second: usize, sum: u128) {
        let total = self.cross_products.entry((first.min(second), first.max(second))).or_default();
        *total = total.saturating_add(sum);
    }

    /// Adds each plain draw of `evidence` as a cluster of its own.
    pub fn add_independent_draws(&mut self, space: &Space, evidence: &Evidence) {
        for (outcome, count) in evidence.counts() {
            self.add_clusters(space.urn_of(outcome), count);
            self.add_cross_product(outcome, outcome, count.into());
        }
    }

    /// The number of clusters of `urn`.
    pub fn get_cluster_count(&self, urn: usize) -> u64 {
        self.cluster_counts.get(&urn).copied().unwrap_or(0)
    }

    /// Each pair of outcomes, in order, with the sum of its products.
    pub fn cross_products(&self) -> impl Iterator<Item = (usize, usize, u128)> + '_ {
        self.cross_products.iter().map(|(&(first, second), &sum)| (first, second, sum))
    }

    /// Checks that the sums could come from the plain draws of `evidence`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if an outcome's sum of squares is below its count or above the square of that, or an urn has
    /// more clusters than draws.
    pub fn validate(&self, space: &Space, evidence: &Evidence) -> Result<(), Error> {
        space.check_outcomes(self.cross_products.keys().map(|&(_, second)| second))?;
        for (urn, outcomes) in space.ranges().iter().enumerate() {
            let mut draw_count = 0;
            for outcome in outcomes.clone() {
                let count = u128::from(evidence.count(outcome));
                let squares = self.cross_products.get(&(outcome, outcome)).copied().unwrap_or(0);
                draw_count += count;
                if !(count..=count * count).contains(&squares) {
                    let (label, max) = (space.label(outcome), count * count);
                    let message = format!("the sum of squares of `{label}` must be in {count}..={max}, got {squares}");
                    return Err(Error::Invalid(message));
                }
            }
            let cluster_count = u128::from(self.get_cluster_count(urn));
            if !(draw_count.min(1)..=draw_count).contains(&cluster_count) {
                let label = space.label(outcomes.start);
                let message =
                    format!("the urn of `{label}` has {draw_count} draws, so it cannot have {cluster_count} clusters");
                return Err(Error::Invalid(message));
            }
        }
        Ok(())
    }

    /// The sums by the cells of `design`.
    pub(crate) fn aggregate(&self, space: &Space, design: &Design) -> CellMoments {
        let mut products = FxHashMap::default();
        let mut cluster_counts = vec![0; design.urns.len()];
        for &(outcome, cell) in &design.outcome_cells {
            cluster_counts[design.urn_indices[cell]] = self.get_cluster_count(space.urn_of(outcome));
            for (&(_, other), &sum) in self.cross_products.range((outcome, 0)..(outcome + 1, 0)) {
                let Some(other_cell) = design.find_cell(other) else { continue };
                let multiplicity = if cell == other_cell && outcome != other { 2.0 } else { 1.0 };
                *products.entry((cell.min(other_cell), cell.max(other_cell))).or_insert(0.0) +=
                    multiplicity * sum as f64;
            }
        }
        CellMoments::new(design, &cluster_counts, products.into_iter().map(|((i, j), sum)| (i, j, sum)).collect())
    }

    /// For each outcome, the sums of it and the rest of its urn.
    pub(crate) fn aggregate_by_outcome(&self, space: &Space) -> Vec<RateSums> {
        let (mut squares, mut margins) = (vec![0.0; space.outcome_count()], vec![0.0; space.outcome_count()]);
        for (first, second, sum) in self.cross_products().filter(|&(i, j, _)| space.urn_of(i) == space.urn_of(j)) {
            margins[first] += sum as f64;
            *(if first == second { &mut squares[first] } else { &mut margins[second] }) += sum as f64;
        }
        let aggregate_urn = |(urn, outcomes): (usize, &std::ops::Range<usize>)| {
            let (total, squares, margins) = (margins[outcomes.clone()].iter().sum::<f64>(), &squares, &margins);
            outcomes.clone().map(move |outcome| {
                let (square, margin) = (squares[outcome], margins[outcome]);
                let squares = [square, total - 2.0 * margin + square];
                RateSums { cluster_count: self.get_cluster_count(urn), squares, cross_product: margin - square }
            })
        };
        space.ranges().iter().enumerate().flat_map(aggregate_urn).collect()
    }
}

/// The sums of an urn with two cells.
#[derive(Clone, Copy)]
pub(crate) struct RateSums {
    cluster_count: u64,
    squares: [f64; 2],
    cross_product: f64,
}

impl RateSums {
    /// The same with the cells exchanged.
    pub fn swap(self) -> Self {
        Self { squares: [self.squares[1], self.squares[0]], ..self }
    }
}

/// What the clusters of one urn show.
#[derive(Clone, Copy, Default)]
struct UrnDispersion {
    cluster_count: u64,
    draw_count: f64,
    /// N − Σ n² / N: the expected sum of squared residuals of independent draws, over the variance of one.
    normaliser: f64,
    /// The mean of the generalised design effects, or their mean weighted by themselves if that is greater.
    design_effect: f64,
    degrees_of_freedom: f64,
    /// False if the urn is pooled.
    is_estimated: bool,
}

impl UrnDispersion {
    /// A large cluster pulls the urn's shares towards its own, which hides its residual. The exact correction needs the
    /// cubes of the sizes, so their skew is judged from `effective_count` = N² / Σ n². Equal sizes need none.
    fn correct_for_leverage(&mut self, effective_count: f64) {
        let skew = (self.cluster_count as f64 / effective_count).clamp(1.0, effective_count.max(1.0)).powf(0.25);
        let normaliser = self.draw_count * (1.0 - (2.0 * skew - 1.0) / effective_count);
        if normaliser > 0.0 {
            self.design_effect *= self.normaliser / normaliser;
            self.normaliser = normaliser;
        }
    }
}

/// The sums of a design's cells, with what they show about each urn.
pub(crate) struct CellMoments {
    /// Σ yᵢ yⱼ for cells i ≤ j.
    products: Vec<(usize, usize, f64)>,
    shares: Vec<f64>,
    urns: Vec<UrnDispersion>,
}

/// The design effect of each urn, for the caller to divide the counts by.
pub(crate) struct Scaling {
    pub design_effects: Vec<f64>,
    pub dispersion: Option<Dispersion>,
}

impl Scaling {
    /// Divides every count of `design` by the greatest design effect, and returns what that makes of `statistic`.
    pub fn apply_uniformly(&self, design: &mut Design, statistic: f64) -> f64 {
        let max_effect = self.design_effects.iter().copied().fold(1.0, f64::max);
        design.scale(&vec![max_effect; self.design_effects.len()]);
        statistic / max_effect
    }
}

/// The χ² with `rank` degrees of freedom that is as rare as `statistic` is under rank × F(rank, ν), over `statistic`.
/// For one degree it is Wallace's approximation, which errs on the safe side.
fn compute_deflation(statistic: f64, rank: f64, degrees_of_freedom: f64) -> f64 {
    let nu = degrees_of_freedom;
    let multiplier = nu * ((8.0 * nu + 1.0) / (8.0 * nu + 3.0)).powi(2) + (rank - 1.0) / 2.0;
    let statistic = statistic.max(1e-9);
    (multiplier * (statistic / nu).ln_1p() / statistic).min(1.0)
}

impl CellMoments {
    /// For the design that [`Design::from_rate`] makes of `counts`.
    pub fn from_rate(counts: [f64; 2], RateSums { cluster_count, squares, cross_product }: RateSums) -> Self {
        let products = vec![(0, 0, squares[0]), (0, 1, cross_product), (1, 1, squares[1])];
        Self::new(&Design::from_rate(counts, 0.5), &[cluster_count], products)
    }

    fn new(design: &Design, cluster_counts: &[u64], mut products: Vec<(usize, usize, f64)>) -> Self {
        products.sort_unstable_by_key(|&(i, j, _)| (i, j));
        let mut urns = vec![UrnDispersion::default(); design.urns.len()];
        let mut shares = vec![0.0; design.cell_count()];
        for ((urn, cells), &cluster_count) in urns.iter_mut().zip(&design.urns).zip(cluster_counts) {
            (urn.cluster_count, urn.draw_count) = (cluster_count, design.counts[cells.clone()].iter().sum());
            cells.clone().for_each(|cell| shares[cell] = design.counts[cell] / urn.draw_count.max(1.0));
        }
        // With S the products scaled by 1 / √(pᵢ pⱼ), and u = √p, the residual matrix is P S P for P = I − u uᵀ.
        let (mut margins, mut sums) = (vec![0.0; shares.len()], vec![(0.0, 0.0); urns.len()]);
        for &(i, j, sum) in
            products.iter().filter(|&&(i, j, sum)| sum > 0.0 && design.urn_indices[i] == design.urn_indices[j])
        {
            let (trace, squared_norm) = &mut sums[design.urn_indices[i]];
            margins[i] += sum;
            if i == j {
                *trace += sum / shares[i]
            } else {
                margins[j] += sum
            }
            *squared_norm += if i == j { 1.0 } else { 2.0 } * sum * sum / (shares[i] * shares[j]);
        }
        let mut homogeneity_tests = Vec::new();
        for ((urn, cells), (trace, squared_norm)) in urns.iter_mut().zip(&design.urns).zip(sums) {
            let size_squares: f64 = margins[cells.clone()].iter().sum();
            let seen = || cells.clone().filter(|&cell| shares[cell] > 0.0);
            let dimension = seen().count() as f64 - 1.0;
            if urn.cluster_count < 2 || size_squares <= urn.draw_count {
                urn.cluster_count = 0;
                continue;
            }
            urn.normaliser = urn.draw_count - size_squares / urn.draw_count;
            urn.degrees_of_freedom = (urn.draw_count.powi(2) / size_squares - 1.0).max(MIN_DEGREES_OF_FREEDOM);
            let trace = ((trace - size_squares) / urn.normaliser).max(0.0);
            urn.design_effect = if dimension > 0.0 { trace / dimension } else { 1.0 };
            // The subtraction below loses the square of the clusters' size in precision.
            if dimension > 1.0 && urn.degrees_of_freedom > 2.0 && size_squares < 1e6 * urn.draw_count {
                let margin_norm: f64 = seen().map(|cell| margins[cell].powi(2) / shares[cell]).sum();
                let squares = (squared_norm - 2.0 * margin_norm + size_squares.powi(2)) / urn.normaliser.powi(2);
                let nu = urn.degrees_of_freedom;
                let unbiased_squares = (squares - trace * trace / nu) * nu * nu / ((nu - 1.0) * (nu + 2.0));
                urn.design_effect = urn.design_effect.max(unbiased_squares / trace);
            }
            if urn.cluster_count >= MIN_CLUSTER_COUNT {
                urn.is_estimated = true;
                urn.correct_for_leverage(urn.draw_count.powi(2) / size_squares);
            } else if dimension > 0.0 {
                let comparisons = (urn.cluster_count - 1) as f64;
                homogeneity_tests.push((trace * comparisons, dimension * comparisons));
            }
        }
        // Urns with few clusters are judged together, since what makes one vary usually makes the others vary too.
        let joint_test = homogeneity_tests.iter().fold((0.0, 0.0), |sum, test| (sum.0 + test.0, sum.1 + test.1));
        let is_rejected =
            |(statistic, degrees): (f64, f64), level: f64| compute_chi_square_tail(statistic, degrees) < level;
        let level_each = HOMOGENEITY_LEVEL / homogeneity_tests.len() as f64;
        if is_rejected(joint_test, HOMOGENEITY_LEVEL)
            || homogeneity_tests.iter().any(|&test| is_rejected(test, level_each))
        {
            urns.iter_mut().for_each(|urn| urn.is_estimated = urn.cluster_count > 0);
        }
        Self { products, shares, urns }
    }

    /// The sandwich variance of `row` over its multinomial one, with Satterthwaite's degrees of freedom.
    fn estimate_row_effect(&self, design: &Design, row: &Row) -> (f64, f64) {
        let (mut influences, mut independent) = (vec![0.0; self.shares.len()], vec![0.0; self.urns.len()]);
        for (urn, entries) in design.split_by_urn(row).filter(|&(urn, _)| self.urns[urn].draw_count > 0.0) {
            let (cells, dispersion) = (design.urns[urn].clone(), &self.urns[urn]);
            let mean: f64 = entries.iter().map(|&(cell, a)| a * self.shares[cell]).sum();
            entries.iter().for_each(|&(cell, a)| influences[cell] = a);
            for cell in cells {
                let deviation = influences[cell] - mean;
                independent[urn] += deviation * deviation * self.shares[cell] / dispersion.draw_count;
                let scale = (dispersion.draw_count * dispersion.normaliser).sqrt();
                influences[cell] = if dispersion.is_estimated { deviation / scale } else { 0.0 };
            }
        }
        let (mut variances, mut covariance) = (vec![0.0; self.urns.len()], 0.0);
        for &(i, j, sum) in &self.products {
            let term = if i == j { 1.0 } else { 2.0 } * influences[i] * influences[j] * sum;
            let urn = design.urn_indices[i];
            *(if urn == design.urn_indices[j] { &mut variances[urn] } else { &mut covariance }) += term;
        }
        let estimated = || self.urns.iter().zip(&variances).filter(|(urn, _)| urn.is_estimated);
        let pooled: f64 = self.urns.iter().zip(&independent).filter(|(urn, _)| !urn.is_estimated).map(|(_, v)| v).sum();
        let variance = pooled + variances.iter().sum::<f64>() + covariance;
        let min_degrees = estimated().map(|(urn, _)| urn.degrees_of_freedom).fold(f64::INFINITY, f64::min);
        let spread: f64 = estimated().map(|(urn, variance)| variance * variance / urn.degrees_of_freedom).sum();
        // Clusters that span urns are one sample, not several.
        let degrees = if covariance == 0.0 && spread > 0.0 { variance * variance / spread } else { min_degrees };
        let independent: f64 = independent.iter().sum();
        (
            if independent > 0.0 { variance.max(0.0) / independent } else { 1.0 },
            degrees.clamp(MIN_DEGREES_OF_FREEDOM, 1e12),
        )
    }

    /// The scaling for a test of `design`, whose pooled counts give `statistic`. No count is ever scaled up.
    pub fn compute_scaling(&self, design: &Design, statistic: f64) -> Scaling {
        let cluster_count = self.urns.iter().map(|urn| urn.cluster_count).sum();
        let estimated = || self.urns.iter().filter(|urn| urn.is_estimated);
        let mut design_effects = vec![1.0; self.urns.len()];
        if estimated().next().is_none() {
            let dispersion = (cluster_count > 0).then_some(Dispersion { cluster_count, design_effect: None });
            return Scaling { design_effects, dispersion };
        }
        let design_effect = if let [row] = &design.rows[..]
            && row.is_linear()
        {
            let (effect, degrees) = self.estimate_row_effect(design, row);
            design_effects.fill((effect / compute_deflation(statistic / effect.max(1e-9), 1.0, degrees)).max(1.0));
            effect
        } else {
            let degrees: f64 = estimated().map(|urn| urn.degrees_of_freedom).sum();
            let mean = estimated().map(|urn| urn.design_effect * urn.degrees_of_freedom).sum::<f64>() / degrees;
            let rank = design.rows.iter().filter(|row| !row.is_assumed).count().min(design.dimension());
            let deflation = compute_deflation(statistic / mean.max(1e-9), rank as f64, degrees);
            for (effect, urn) in design_effects.iter_mut().zip(&self.urns).filter(|(_, urn)| urn.is_estimated) {
                // An urn's own estimate is too often low, and many such errors would add up.
                *effect = (urn.design_effect.max(mean) / deflation).max(1.0);
            }
            mean
        };
        Scaling { design_effects, dispersion: Some(Dispersion { cluster_count, design_effect: Some(design_effect) }) }
    }
}
