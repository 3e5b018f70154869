//! Pearl's System Z, on events.

use eikos_num::execution::checkpoint;

use super::Weighted;
use crate::algebra::{Rank, Ranking};
use crate::{Event, Piecewise, Proposition};

/// The default "if V then normally U".
#[derive(Clone, Debug)]
pub struct Normally {
    verifying: Event,
    falsifying: Event,
}

impl Normally {
    /// Creates the default with this `conclusion` and the antecedent `given`.
    pub fn new(conclusion: &Event, given: &Event) -> Self {
        Self { verifying: given.and(conclusion), falsifying: given.difference(conclusion) }
    }
}

/// Entry k holds the states that falsify no default of layer k or above. The last holds the possible states.
fn compute_tolerance_layers(size: usize, mut remaining: Vec<&Normally>) -> Vec<Event> {
    let mut layers = Vec::new();
    loop {
        let defaults = remaining.iter().inspect(|_| checkpoint());
        let (compliant, count) = (
            defaults.fold(Event::all(size), |compliant, next| compliant.difference(&next.falsifying)),
            remaining.len(),
        );
        remaining.retain(|default| !default.verifying.intersects(&compliant));
        layers.push(compliant);
        if remaining.len() == count {
            return layers;
        }
    }
}

/// Returns the least ranking of `size` states that accepts all `defaults`: the rank of a state is 1 more than the
/// highest layer that it falsifies.
///
/// # Errors
///
/// If no state is possible, returns the indices of a minimal inconsistent subset.
pub fn system_z(size: usize, defaults: &[Normally]) -> Result<Weighted<Ranking>, Vec<usize>> {
    let ranks = Piecewise::first_match(
        size,
        compute_tolerance_layers(size, defaults.iter().collect()).into_iter().zip((0..).map(Rank::new)),
    );
    Weighted::normalise(Ranking, &ranks, Event::all(size)).ok_or_else(|| {
        let mut conflict: Vec<_> = (0..defaults.len()).collect();
        for candidate in 0..defaults.len() {
            let others = conflict.iter().filter(|&&index| index != candidate).map(|&index| &defaults[index]);
            if compute_tolerance_layers(size, others.collect()).iter().all(Event::is_empty) {
                conflict.retain(|&index| index != candidate);
            }
        }
        conflict
    })
}
