//! The likelihood alone, and draws from a world.

use eikos_belief::{Condition, Error, Map, Model, Product, Region, Worlds};
use eikos_num::Interval;
use rand::{Rng, RngExt};
use rand_distr::{Binomial, Distribution};

/// The model over all the distributions in `within` whose plausibility is the likelihood of another's evidence.
pub(crate) fn to_likelihood_model(model: &Model, within: &Region) -> Result<Model, Error> {
    if matches!((model.worlds(), model.map()), (Worlds::Simplex, Map::Uniform)) && model.announced() == within {
        // A clone shares the work done on earlier questions.
        return Ok(model.clone());
    }
    let free = Model::new(model.space().clone(), Worlds::Simplex, Map::Uniform)?.observe(model.evidence())?;
    free.announce(within)?.ok_or_else(|| Error::Invalid("the announcements leave no distribution".into()))
}

/// ln of a plausibility, as a float to simulate or to draw with.
pub fn approximate_ln(plausibility: &Product) -> f64 {
    if plausibility.is_zero() { f64::NEG_INFINITY } else { plausibility.ln::<Interval>(0).midpoint() }
}

/// Fills `counts` with those of so many draws from a distribution, in time that does not grow with the draws.
pub fn multinomial(random: &mut impl Rng, draws: u64, weights: &[f64], counts: &mut [u64]) {
    let (mut remaining, mut mass) = (draws, weights.iter().sum::<f64>());
    let last = weights.iter().rposition(|&weight| weight > 0.0);
    for (index, (count, weight)) in counts.iter_mut().zip(weights).enumerate() {
        let share = (weight / mass).min(1.0);
        *count = match Some(index) == last {
            true => remaining,
            false if remaining <= 24 => (0..remaining).filter(|_| random.random::<f64>() < share).count() as u64,
            false => Binomial::new(remaining, share).map_or(0, |binomial| binomial.sample(random)),
        };
        (remaining, mass) = (remaining - *count, mass - weight);
    }
}

/// Steps `cells` of `counts` to the next way of sharing their total. After the last it returns false, back at the first.
pub(crate) fn next_composition(counts: &mut [u64], cells: &[usize]) -> bool {
    let Some(index) = cells.iter().position(|&cell| counts[cell] > 0) else { return false };
    let (moved, next) = (std::mem::take(&mut counts[cells[index]]), cells.get(index + 1));
    next.iter().for_each(|&&next| counts[next] += 1);
    counts[cells[0]] = moved - u64::from(next.is_some());
    next.is_some()
}
