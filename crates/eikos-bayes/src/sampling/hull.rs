//! Membership in the convex hull of some vertices, by the dual simplex method in floats.
//!
//! With the centroid as the origin, x is inside exactly if min Σλⱼ subject to Σλⱼvⱼ = x and λ ≥ 0 is at most 1. Every
//! dual iterate y has y·vⱼ ≤ 1 for all j, so the method stops with a separating cut as soon as y·x exceeds 1.

use eikos_num::execution::checkpoint;
use eikos_space::{Hull, run_vectorised};
use rand::{RngExt, SeedableRng};

use super::layout::{Layout, Row, average_points};
use super::proposal::Proposal;
use super::{Rng, Sampler, Work};
use crate::affine::AffineHull;

/// Entries of a pivot row and infeasibilities below this count as 0.
const TOLERANCE: f64 = 1e-9;
/// The costs differ from 1 by up to this, which breaks the ties that could make the method cycle.
const COST_PERTURBATION: f64 = 1e-9;
const MAX_PIVOTS_PER_DIMENSION: usize = 100;
/// The number of samples whose cuts are kept, to reject later samples without a linear program.
const CUT_SAMPLE_COUNT: usize = 500;
const MAX_CUT_COUNT: usize = 100;

pub struct HullOracle {
    /// Each coordinate relative to the centroid, and scaled to the extent of the vertices, as a function of the weights.
    coordinates: Vec<Row>,
    /// For each coordinate, its value at each vertex.
    vertex_rows: Vec<Vec<f64>>,
    costs: Vec<f64>,
    cuts: Vec<Row>,
}

#[inline(always)]
fn add_multiple(sums: &mut [f64], factor: f64, addends: &[f64]) {
    sums.iter_mut().zip(addends).for_each(|(sum, addend)| *sum += factor * addend);
}

impl HullOracle {
    pub fn new(hull: &Hull, layout: &Layout, sampler: Sampler) -> Self {
        let AffineHull { vertices, independent_columns, .. } = AffineHull::new(hull);
        let points = vertices.iter().map(|vertex| independent_columns.iter().map(|&i| vertex[i].to_f64()).collect());
        let (points, rng) = (Vec::<Vec<f64>>::from_iter(points), &mut Rng::seed_from_u64(sampler.seed));
        let (mut coordinates, mut vertex_rows) = (Vec::new(), Vec::new());
        for (index, (&column, mean)) in independent_columns.iter().zip(average_points(&points)).enumerate() {
            let extent = points.iter().map(|point| (point[index] - mean).abs()).fold(f64::MIN_POSITIVE, f64::max);
            coordinates
                .push(layout.convert_row([(hull.outcomes()[column], extent.recip())].into_iter(), -mean / extent));
            vertex_rows.push(points.iter().map(|point| (point[index] - mean) / extent).collect());
        }
        let costs = points.iter().map(|_| 1.0 + COST_PERTURBATION * rng.random::<f64>()).collect();
        let mut oracle = Self { coordinates, vertex_rows, costs, cuts: Vec::new() };
        let (target, mut weights) = (Proposal::from_target(layout), layout.compute_mean());
        for _ in 0..CUT_SAMPLE_COUNT {
            checkpoint();
            target.draw_sample(rng, &mut weights, &mut Vec::new());
            if oracle.cuts.len() < MAX_CUT_COUNT && oracle.find_known_cut(&weights, &mut 0.0).is_none() {
                oracle.cuts.extend(oracle.find_cut(&weights, &mut 0.0));
            }
        }
        oracle
    }

    pub fn find_known_cut(&self, weights: &[f64], work: &mut Work) -> Option<&Row> {
        let known = self.cuts.iter().position(|cut| cut.evaluate(weights) > 0.0);
        *work += (known.map_or(self.cuts.len(), |index| index + 1) * self.coordinates.len()) as Work;
        known.map(|index| &self.cuts[index])
    }

    /// Returns a row that is at most 0 on the hull and positive at `weights`, unless that is inside.
    pub fn find_cut(&self, weights: &[f64], work: &mut Work) -> Option<Row> {
        let point: Vec<_> = self.coordinates.iter().map(|row| row.evaluate(weights)).collect();
        let normal = run_vectorised(
            #[inline(always)]
            || self.find_separating_normal(&point, work),
        )?;
        let mut cut = Row { coefficients: Vec::new(), constant: -1.0 };
        for (y, row) in normal.iter().zip(&self.coordinates) {
            cut.coefficients.extend(row.coefficients.iter().map(|&(index, a)| (index, y * a)));
            cut.constant += y * row.constant;
        }
        Some(cut.normalise())
    }

    /// The basis starts with artificial unit columns, each of which must leave it.
    #[inline(always)]
    fn find_separating_normal(&self, point: &[f64], work: &mut Work) -> Option<Vec<f64>> {
        let (dimension, vertex_count) = (point.len(), self.costs.len());
        let mut inverse = vec![0.0; dimension * dimension];
        inverse.iter_mut().step_by(dimension + 1).for_each(|entry| *entry = 1.0);
        let (mut solution, mut normal, mut is_artificial) =
            (point.to_vec(), vec![0.0; dimension], vec![true; dimension]);
        let (mut reduced_costs, mut pivot_row, mut objective) = (self.costs.clone(), vec![0.0; vertex_count], 0.0);
        let (mut leaving_row, mut vertex) = (vec![0.0; dimension], vec![0.0; dimension]);
        for _ in 0..MAX_PIVOTS_PER_DIMENSION * dimension {
            *work += (vertex_count * (dimension + 8) / 4 + dimension * dimension + 40) as Work;
            let infeasibility = |i: usize| if is_artificial[i] { solution[i].abs() } else { -solution[i] };
            let leaving = (0..dimension).max_by(|&i, &j| infeasibility(i).total_cmp(&infeasibility(j)))?;
            if infeasibility(leaving) <= TOLERANCE {
                return None;
            }
            let sign = solution[leaving].signum();
            leaving_row.copy_from_slice(&inverse[leaving * dimension..][..dimension]);
            pivot_row.fill(0.0);
            for (entry, row) in leaving_row.iter().zip(&self.vertex_rows) {
                add_multiple(&mut pivot_row, sign * entry, row);
            }
            let (mut entering, mut step) = (None, f64::MAX);
            for (index, (&entry, &cost)) in pivot_row.iter().zip(&reduced_costs).enumerate() {
                if (entry > TOLERANCE) & (cost < step * entry) {
                    (entering, step) = (Some(index), cost / entry);
                }
            }
            let entering = entering?;
            add_multiple(&mut normal, sign * step, &leaving_row);
            objective += step * solution[leaving].abs();
            if objective > 1.0 {
                return Some(normal);
            }
            add_multiple(&mut reduced_costs, -step, &pivot_row);
            let (pivot, leaving_value) = (sign * pivot_row[entering], solution[leaving]);
            vertex.iter_mut().zip(&self.vertex_rows).for_each(|(x, row)| *x = row[entering]);
            for (index, row) in inverse.chunks_exact_mut(dimension).enumerate() {
                let entry: f64 = row.iter().zip(&vertex).map(|(a, x)| a * x).sum();
                let factor = (f64::from(index == leaving) - entry) / pivot;
                add_multiple(row, factor, &leaving_row);
                solution[index] += factor * leaving_value;
            }
            is_artificial[leaving] = false;
        }
        None
    }
}
