//! Runs a tape on piecewise polynomial bounds, for any positive parameters.

use std::cell::LazyCell;

use eikos_num::execution::parallel;
use rayon::prelude::*;

use super::density::{Density, Expansion, create_mass_bound};
use super::mesh::{Cell, CellBounds, Mesh};
use super::piece::{Piece, integrate_pieces};
use super::tape::{Operation, Side, Tape};
use super::{Family, NotApplicable, Variable};
use crate::value::Value;

/// The negated logarithm of the share of the integral below which a density gets only a constant bound.
const NEGLIGIBLE_DEPTH: f64 = 33.0;
/// The [width](Value::measure_width) that ends the refinement.
const TARGET_WIDTH: f64 = 2e-11;
/// The width that is still accepted when refinement gains no more.
const MAX_WIDTH: f64 = 1e-9;
const MAX_ATTEMPT_COUNT: usize = 3;
const CELLS_PER_CHUNK: usize = 1024;
/// The maximum number of operations on series, which bounds both the time and the memory.
const MAX_SERIES_OPERATIONS: usize = 2_000_000;

/// Encloses the total integral of `tape` on the densities of `variables`.
pub fn enclose_integral(family: Family, variables: &[Variable], tape: &Tape) -> Result<Value, NotApplicable> {
    let densities: Vec<_> = variables.iter().map(|variable| Density::new(family, variable)).collect();
    let mut mesh = Mesh::new(family, &densities, tape);
    let total: Value = variables.iter().map(|variable| variable.integrate_without_bounds(family)).product();
    // The shares of the mesh count the variables in one cell as ordered, which overstates the total.
    let (mut depth, mut growth_scale) = (NEGLIGIBLE_DEPTH + 0.5 * variables.len() as f64, 1.0);
    let (mut best, mut best_width) = (None, MAX_WIDTH);
    for _ in 0..MAX_ATTEMPT_COUNT {
        let Ok(ln_estimate) = mesh.refine(depth, growth_scale) else { break };
        let Some(value) = run_tape(family, &densities, tape, &mesh.cells) else { break };
        let (width, overstatement) =
            ((value.clone() / total.clone()).measure_width(), ln_estimate - value.ln().lower());
        if width <= best_width {
            (best, best_width) = (Some(value), width);
        }
        if width <= TARGET_WIDTH {
            break;
        }
        (depth, growth_scale) = (depth.max(NEGLIGIBLE_DEPTH + overstatement.min(depth)) + 3.0, 0.6 * growth_scale);
    }
    best.ok_or(NotApplicable)
}

/// Bounds each of `densities` on `cell`.
fn bound_densities(family: Family, densities: &[Density], cell: &Cell) -> Vec<Piece> {
    let expansion =
        LazyCell::new(|| cell.left.zip(cell.right).map(|(left, right)| Expansion::new(family, left.t, right.t)));
    let bound_density = |(density, bounds): (&Density, &CellBounds)| {
        let series = bounds.is_relevant.then(|| density.expand_series(expansion.as_ref()?, cell.curvature)).flatten();
        series.unwrap_or_else(|| {
            if bounds.ln_upper == f64::NEG_INFINITY { Piece::default() } else { create_mass_bound(bounds.ln_upper) }
        })
    };
    densities.iter().zip(&cell.bounds).map(bound_density).collect()
}

fn run_tape(family: Family, densities: &[Density], tape: &Tape, cells: &[Cell]) -> Option<Value> {
    let series_count = cells.iter().flat_map(|cell| &cell.bounds).filter(|bounds| bounds.is_relevant).count();
    if series_count * tape.0.len() / densities.len() > MAX_SERIES_OPERATIONS {
        return None;
    }
    let mut pieces = vec![Vec::with_capacity(cells.len()); densities.len()];
    for chunk in cells.chunks(CELLS_PER_CHUNK) {
        let bound_cell = |cell| bound_densities(family, densities, cell);
        let columns: Vec<_> = parallel(|scope| chunk.par_iter().map(|cell| scope.enter(|| bound_cell(cell))).collect());
        columns
            .into_iter()
            .for_each(|column| pieces.iter_mut().zip(column).for_each(|(pieces, piece)| pieces.push(piece)));
    }
    let function = tape.evaluate(|operation, functions: &[Vec<Piece>]| {
        let pair_up = |first: usize, second: usize| functions[first].iter().zip(&functions[second]);
        Some(match operation {
            Operation::Density(variable) => std::mem::take(&mut pieces[variable]),
            Operation::Product(first, second) => pair_up(first, second).map(|(a, b)| a.multiply(b)).collect(),
            Operation::Sum(first, second) => pair_up(first, second).map(|(a, b)| a.add(b)).collect(),
            Operation::Integral(operand, side) => integrate_pieces(&functions[operand], side).0,
        })
    })?;
    Some(integrate_pieces(&function, Side::Below).1.to_enclosure().into())
}
