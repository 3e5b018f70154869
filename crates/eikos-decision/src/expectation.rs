//! The generic expectation.

use eikos_num::execution::checkpoint;

use crate::{Event, Piecewise};

/// Definition 5.1: plausibilities and utilities, with a ⊗ that joins them, a ⊕, and an order on the results.
pub trait ExpectationDomain {
    /// A plausibility value.
    type Plausibility;
    /// The utility of an act in a state.
    type Utility;
    /// An expectation.
    type Value;

    /// a ⊕ b.
    fn plus(&self, a: Self::Value, b: Self::Value) -> Self::Value;

    /// Pl(X = x) ⊗ x.
    fn times(&self, plausibility: Self::Plausibility, utility: &Self::Utility) -> Self::Value;

    /// Returns true if `b` is at least as good as `a`. The order may be partial.
    fn at_most(&self, a: &Self::Value, b: &Self::Value) -> bool;

    /// Returns true if `a` is strictly better than `b`.
    fn is_preferred(&self, a: &Self::Value, b: &Self::Value) -> bool {
        self.at_most(b, a) && !self.at_most(a, b)
    }
}

/// Returns E(X) = ⊕ Pl(X = x) ⊗ x over the values x of `act`, or `None` if it has none.
pub fn expectation<D: ExpectationDomain>(
    domain: &D,
    plausibility: impl Fn(&Event) -> D::Plausibility,
    act: &Piecewise<D::Utility>,
) -> Option<D::Value> {
    checkpoint();
    let terms = act.cells().iter().map(|(event, utility)| domain.times(plausibility(event), utility));
    terms.reduce(|sum, term| domain.plus(sum, term))
}
