//! The structure of a region, in negation normal form.

use std::sync::Arc;

use eikos_num::execution::checkpoint;
use eikos_space::{Constraint, Hull, NonlinearAtom, Proposition, Region, Sense, Table, Term};
use rustc_hash::{FxHashMap, FxHashSet};

/// The top level of a region.
pub enum View {
    Constant(bool),
    All(Vec<Region>),
    Any(Vec<Region>),
    Leaf(Leaf),
}

/// A region without connectives. A `bool` is false if the region is the negation of the other fields.
pub enum Leaf {
    Inequality(Constraint),
    Equality(Term, bool),
    Table(Arc<Table>, bool),
    Hull(Arc<Hull>, bool),
    Nonlinear(Arc<NonlinearAtom>, bool),
}

pub fn classify_region(region: &Region) -> View {
    let negation = region.not();
    if let Some(truth) = region.as_constant() {
        return View::Constant(truth);
    } else if region.conjuncts() != std::slice::from_ref(region) {
        return View::All(region.conjuncts().to_vec());
    } else if negation.conjuncts() != std::slice::from_ref(&negation) {
        return View::Any(negation.conjuncts().iter().map(Region::not).collect());
    }
    let classify_leaf = |region: &Region, holds: bool| match region.as_constraint() {
        Some(Constraint { term, sense: Sense::Equal }) => Some(Leaf::Equality(term, holds)),
        Some(constraint) => Some(Leaf::Inequality(constraint)),
        None => (region.as_table().map(|table| Leaf::Table(table.clone(), holds)))
            .or_else(|| region.as_hull().map(|hull| Leaf::Hull(hull.clone(), holds)))
            .or_else(|| region.as_nonlinear().map(|atom| Leaf::Nonlinear(atom, holds))),
    };
    View::Leaf(
        classify_leaf(region, true).or_else(|| classify_leaf(&negation, false)).expect("every kind of leaf is listed"),
    )
}

/// Returns `region` with each leaf for which `replace` returns a region replaced by that.
pub fn replace_leaves(region: &Region, mut replace: impl FnMut(&Region, Leaf) -> Option<Region>) -> Region {
    type Replace<'a> = dyn FnMut(&Region, Leaf) -> Option<Region> + 'a;
    fn visit(region: &Region, replace: &mut Replace, cache: &mut FxHashMap<Region, Region>) -> Region {
        if let Some(result) = cache.get(region) {
            return result.clone();
        }
        checkpoint();
        let result = match classify_region(region) {
            View::Constant(_) => region.clone(),
            View::All(parts) => Region::all(parts.iter().map(|part| visit(part, replace, cache))),
            View::Any(parts) => Region::any(parts.iter().map(|part| visit(part, replace, cache))),
            View::Leaf(leaf) => replace(region, leaf).unwrap_or_else(|| region.clone()),
        };
        cache.insert(region.clone(), result.clone());
        result
    }
    visit(region, &mut replace, &mut FxHashMap::default())
}

/// Lists the distinct leaves of `region` from left to right, each with the polarity that it has there.
pub fn list_leaves(region: &Region) -> Vec<(Region, Leaf)> {
    let (mut pending, mut seen, mut leaves) = (vec![region.clone()], FxHashSet::default(), Vec::new());
    while let Some(region) = pending.pop() {
        match seen.insert(region.clone()).then(|| classify_region(&region)) {
            Some(View::All(parts) | View::Any(parts)) => pending.extend(parts.into_iter().rev()),
            Some(View::Leaf(leaf)) => leaves.push((region, leaf)),
            Some(View::Constant(_)) | None => (),
        }
    }
    leaves
}
