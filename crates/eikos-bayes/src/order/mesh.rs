//! An adaptive mesh that is fine only where the integrand matters.
//!
//! The tape is run on upper bounds of each cell's mass, in logarithms, and then in reverse. That gives the share of the
//! integral in which a variable lies in a cell. Cells are halved until the variables with a share are smooth on them.
//! Only the width of the final enclosure depends on this, and never its truth.

use eikos_num::Interval;
use eikos_num::execution::checkpoint;

use super::density::{Density, Knot, bound_curvature};
use super::tape::{Operation, Side, Tape};
use super::{Family, NotApplicable};
use crate::logarithm::{add_logarithms, sum_logarithms};

/// The maximum sum of the growths of the variables that matter in a cell, which bounds that of their product.
const MAX_CELL_GROWTH: f64 = 10.0;
/// The growth that stands for each variable expected in a cell. Nested integrals within one cell lose digits.
const GROWTH_PER_OCCUPANT: f64 = 3.0;
/// The maximum number of cells times operations, summed over the rounds of refinement.
const MAX_WORK: usize = 200_000_000;
/// The same in one round, which bounds the memory.
const MAX_TABLE_SIZE: usize = 12_000_000;
const MAX_CELL_COUNT: usize = 200_000;

/// The maximum magnitude of a knot, which keeps the powers of a width within range.
const MAX_COORDINATE: f64 = 1e8;

/// What is known of one density on one cell.
#[derive(Clone, Copy)]
pub struct CellBounds {
    /// A proved upper bound on the logarithm of its mass.
    pub ln_upper: f64,
    ln_lower: f64,
    /// It is `None` if a bound of the variable may be within the cell.
    growth: Option<f64>,
    /// Whether it needs a series, and not only `ln_upper`.
    pub is_relevant: bool,
}

/// The interval between two knots, where `None` is infinite.
pub struct Cell {
    pub left: Option<Knot>,
    pub right: Option<Knot>,
    pub curvature: f64,
    pub bounds: Vec<CellBounds>,
}

pub struct Mesh<'a> {
    family: Family,
    densities: &'a [Density],
    tape: &'a Tape,
    pub cells: Vec<Cell>,
    work: usize,
}

fn accumulate_logarithms(values: &[f64], side: Side) -> Vec<f64> {
    let (mut sums, mut total) = (values.to_vec(), f64::NEG_INFINITY);
    let accumulate = |value: &mut f64| {
        total = add_logarithms(total, *value);
        *value = total;
    };
    if side == Side::Below {
        sums.iter_mut().for_each(accumulate)
    } else {
        sums.iter_mut().rev().for_each(accumulate)
    }
    sums
}

fn combine(first: &[f64], second: &[f64], operation: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    first.iter().zip(second).map(|(&a, &b)| operation(a, b)).collect()
}

impl<'a> Mesh<'a> {
    pub fn new(family: Family, densities: &'a [Density], tape: &'a Tape) -> Self {
        let bounds = densities.iter().flat_map(|density| density.lower_bound.iter().chain(&density.upper_bound));
        let mut points: Vec<_> = bounds.flat_map(|bound| [bound.lower(), bound.upper()]).collect();
        // Beyond every mode, each tail has a finite bound.
        let extremes = || densities.iter().map(|density| density.mode).chain(points.iter().copied());
        let ends = [extremes().fold(f64::INFINITY, f64::min) - 1.0, extremes().fold(f64::NEG_INFINITY, f64::max) + 1.0];
        points.extend(ends);
        points.sort_by(f64::total_cmp);
        points.dedup();
        let knots = points.into_iter().map(|t| Some(Knot::new(family, t)));
        let knots: Vec<_> = [None].into_iter().chain(knots).chain([None]).collect();
        let mut mesh = Self { family, densities, tape, cells: Vec::new(), work: 0 };
        mesh.cells = knots.windows(2).map(|ends| mesh.create_cell(ends[0], ends[1])).collect();
        mesh
    }

    fn create_cell(&self, left: Option<Knot>, right: Option<Knot>) -> Cell {
        let (start, end) = (left.map_or(f64::NEG_INFINITY, |knot| knot.t), right.map_or(f64::INFINITY, |knot| knot.t));
        let curvature = left.zip(right).map_or(f64::INFINITY, |_| bound_curvature(self.family, start, end));
        let bound_density = |density: &Density| {
            let mut bounds = CellBounds {
                ln_upper: f64::NEG_INFINITY,
                ln_lower: f64::NEG_INFINITY,
                growth: None,
                is_relevant: false,
            };
            let Density { lower_bound, upper_bound, .. } = density;
            if lower_bound.is_some_and(|bound| end <= bound.lower())
                || upper_bound.is_some_and(|bound| start >= bound.upper())
            {
                return bounds;
            }
            bounds.ln_upper = density.bound_ln_mass(left.as_ref(), right.as_ref());
            if lower_bound.is_some_and(|bound| start < bound.upper())
                || upper_bound.is_some_and(|bound| end > bound.lower())
            {
                return bounds;
            }
            bounds.growth = Some(f64::INFINITY);
            if let Some((left, right)) = left.zip(right) {
                let [(left_ln, left_slope), (right_ln, right_slope)] =
                    [left, right].map(|knot| density.evaluate_ln(&knot));
                let slope = Interval::from(0.5 * (left_slope.midpoint() + right_slope.midpoint()));
                bounds.ln_lower = left_ln.lower().min(right_ln.lower()) + (end - start).ln();
                bounds.growth = Some(density.bound_growth(slope, (0.5 * (end - start)).into(), curvature));
            }
            bounds
        };
        Cell { left, right, curvature, bounds: self.densities.iter().map(bound_density).collect() }
    }

    /// Runs the tape on the logarithm that `select` takes from each cell. Variables in one cell count as ordered.
    fn run_forward(&self, select: impl Fn(&CellBounds) -> f64) -> Vec<Vec<f64>> {
        let mut values: Vec<Vec<f64>> = Vec::with_capacity(self.tape.0.len());
        for operation in &self.tape.0 {
            checkpoint();
            values.push(match *operation {
                Operation::Density(variable) => self.cells.iter().map(|cell| select(&cell.bounds[variable])).collect(),
                Operation::Product(first, second) => combine(&values[first], &values[second], |a, b| a + b),
                Operation::Sum(first, second) => combine(&values[first], &values[second], add_logarithms),
                Operation::Integral(operand, side) => accumulate_logarithms(&values[operand], side),
            });
        }
        values
    }

    /// Returns, for each variable and cell, the logarithm of the derivative of the total by its mass there.
    fn run_backward(&self, values: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let mut adjoints = vec![Vec::new(); values.len()];
        adjoints[values.len() - 1] = vec![0.0; self.cells.len()];
        for operation in self.tape.0[self.densities.len()..].iter().rev() {
            checkpoint();
            let adjoint = adjoints.pop().unwrap_or_default();
            let mut add_to = |operand: usize, addend: Vec<f64>| {
                let sum = &mut adjoints[operand];
                *sum = if sum.is_empty() { addend } else { combine(sum, &addend, add_logarithms) };
            };
            match *operation {
                Operation::Density(_) => (),
                Operation::Product(first, second) => {
                    add_to(first, combine(&adjoint, &values[second], |a, b| a + b));
                    add_to(second, combine(&adjoint, &values[first], |a, b| a + b));
                }
                Operation::Sum(first, second) => {
                    add_to(first, adjoint.clone());
                    add_to(second, adjoint);
                }
                Operation::Integral(operand, Side::Below) => {
                    add_to(operand, accumulate_logarithms(&adjoint, Side::Above))
                }
                Operation::Integral(operand, Side::Above) => {
                    add_to(operand, accumulate_logarithms(&adjoint, Side::Below))
                }
            }
        }
        adjoints
    }

    /// Refines the mesh until every variable with a share above e^−`depth` in a cell is smooth there. Its cells' growths
    /// are then at most `growth_scale` times [`MAX_CELL_GROWTH`].
    ///
    /// Returns the logarithm of the total that the shares are of.
    pub fn refine(&mut self, depth: f64, growth_scale: f64) -> Result<f64, NotApplicable> {
        loop {
            let table_size = self.cells.len() * self.tape.0.len();
            self.work += table_size;
            if self.cells.len() > MAX_CELL_COUNT || table_size > MAX_TABLE_SIZE || self.work > MAX_WORK {
                return Err(NotApplicable);
            }
            let sum_last = |values: &[Vec<f64>]| sum_logarithms(values[values.len() - 1].iter().copied());
            let lower_total = sum_last(&self.run_forward(|bounds| bounds.ln_lower));
            let values = self.run_forward(|bounds| bounds.ln_upper);
            let (upper_total, adjoints) = (sum_last(&values), self.run_backward(&values));
            if !lower_total.is_finite() || !upper_total.is_finite() {
                return Err(NotApplicable);
            }
            let old_cells = std::mem::take(&mut self.cells);
            let old_count = old_cells.len();
            for (index, mut cell) in old_cells.into_iter().enumerate() {
                let mut growth = 0.0;
                for (bounds, adjoint) in cell.bounds.iter_mut().zip(&adjoints) {
                    let ln_part = bounds.ln_upper + adjoint[index];
                    bounds.is_relevant = bounds.growth.is_some() && ln_part >= lower_total - depth;
                    if let Some(own) = bounds.growth.filter(|_| bounds.is_relevant) {
                        growth += own + GROWTH_PER_OCCUPANT * (ln_part - upper_total).exp();
                    }
                }
                match self.choose_split(&cell).filter(|_| growth > MAX_CELL_GROWTH * growth_scale) {
                    Some(knot) => self
                        .cells
                        .extend([self.create_cell(cell.left, Some(knot)), self.create_cell(Some(knot), cell.right)]),
                    None => self.cells.push(cell),
                }
            }
            if self.cells.len() == old_count {
                return Ok(lower_total);
            }
        }
    }

    fn choose_split(&self, cell: &Cell) -> Option<Knot> {
        let t = match (cell.left, cell.right) {
            (Some(left), Some(right)) => Some(0.5 * (left.t + right.t)).filter(|&t| left.t < t && t < right.t)?,
            (None, Some(right)) => right.t - 1.0 - 0.5 * right.t.abs(),
            // A Gamma density falls doubly exponentially.
            (Some(left), None) if self.family == Family::Gamma => left.t + 1.0,
            (Some(left), None) => left.t + 1.0 + 0.5 * left.t.abs(),
            (None, None) => 0.0,
        };
        Some(t).filter(|t| t.abs() <= MAX_COORDINATE).map(|t| Knot::new(self.family, t))
    }
}
