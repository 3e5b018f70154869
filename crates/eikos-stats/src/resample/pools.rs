//! Urns that the binding rows force to share one distribution, and otherwise leave free.

use eikos_solve::find_connected_components;

use super::worlds::Candidate;
use crate::design::{Design, Row};
use crate::rank::compute_rank;

/// Relative to coefficients of at most 1, a value below this is 0.
const TOLERANCE: f64 = 1e-9;

/// If `row` says f(first urn) = f(second urn), returns the two urns and f's coefficients relative to the last cell's.
fn find_contrast(design: &Design, row: &Row) -> Option<([usize; 2], Vec<f64>)> {
    let mut parts = design.split_by_urn(row);
    let (first, second) = (parts.next()?, parts.next()?);
    let cell_count = design.urns[first.0].len();
    if first.1.len() + second.1.len() < row.entries.len() || design.urns[second.0].len() != cell_count {
        return None;
    }
    let [mut coefficients, others] = [first, second].map(|(urn, entries)| {
        let mut dense = vec![0.0; cell_count];
        entries.iter().for_each(|&(cell, a)| dense[cell - design.urns[urn].start] = a);
        dense
    });
    if coefficients.iter().zip(others).any(|(a, b)| (a + b - row.bound).abs() > TOLERANCE) {
        return None;
    }
    let last = coefficients.pop()?;
    coefficients.iter_mut().for_each(|a| *a -= last);
    Some(([first.0, second.0], coefficients))
}

/// The urns of `rows`, if those pool all of them.
fn find_pool(design: &Design, rows: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
    let mut contrasts = rows.map(|index| find_contrast(design, &design.rows[index])).collect::<Option<Vec<_>>>()?;
    contrasts.sort_by_key(|(urns, _)| *urns);
    let mut urns: Vec<_> = contrasts.iter().flat_map(|(urns, _)| *urns).collect();
    urns.sort_unstable();
    urns.dedup();
    let pairs = contrasts.chunk_by(|a, b| a.0 == b.0);
    let equal_pairs = pairs.filter(|pair| {
        compute_rank(pair.iter().map(|(_, vector)| vector.clone()).collect(), TOLERANCE) == pair[0].1.len()
    });
    let links = equal_pairs.map(|pair| pair[0].0).chain(urns.iter().map(|&urn| [urn, urn]));
    (find_connected_components(links).len() == 1).then_some(urns)
}

/// The pools of a candidate. Their common distribution is a nuisance that conditioning on their totals removes.
pub(super) fn find_pools(candidate: &Candidate) -> Vec<Vec<usize>> {
    let design = &candidate.design;
    if !design.has_integer_counts() {
        return Vec::new();
    }
    let binding = candidate.find_binding_rows();
    let components = find_connected_components(
        binding.iter().map(|&index| design.split_by_urn(&design.rows[index]).map(|(urn, _)| urn)),
    );
    let pools =
        components.iter().filter_map(|members| find_pool(design, members.iter().map(|&member| binding[member])));
    pools.collect()
}
