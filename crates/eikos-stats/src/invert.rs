//! One end of a confidence interval: where the one-sided p-value falls to its level.

use crate::Method;
use crate::finding::PValue;
use crate::tail::compute_normal_quantile;

/// The maximum number of tests for one end. The search then returns a value that was rejected, or the extent.
const MAX_EVALUATIONS: usize = 100;
/// The most that one step multiplies the distance by, until a value is rejected.
const MAX_GROWTH: f64 = 8.0;

/// How closely an end is located, in units of the normal quantile of p, and as a fraction of its distance.
fn get_tolerance(method: Method) -> f64 {
    match method {
        Method::Bootstrap(_) | Method::Permutation(_) => 0.04,
        Method::Enumeration(_) | Method::ExactUnconditional => 1e-3,
        _ => 1e-7,
    }
}

/// One tested value: its distance from the estimate, and the normal quantile of its p less that of the level.
#[derive(Clone, Copy)]
struct Trial {
    distance: f64,
    excess: f64,
}

/// The distance from the estimate at which `test` first gives p ≤ `level`, with the last p-value; or `None` if it does
/// not up to `extent`. `standard_error` sets the first trial.
///
/// The normal quantile of p is nearly linear in the distance, so regula falsi (in its Illinois form) takes few tests.
pub(crate) fn find_end<E>(
    extent: f64,
    standard_error: f64,
    level: f64,
    mut test: impl FnMut(f64) -> Result<PValue, E>,
) -> Result<(Option<f64>, PValue), E> {
    let target = compute_normal_quantile(level);
    let (mut accepted, mut rejected) = (Trial { distance: 0.0, excess: -target }, None::<Trial>);
    let mut distance = (target * standard_error).min(extent);
    let (mut was_rejected, mut informative) = (None, None);
    for _ in 0..MAX_EVALUATIONS {
        eikos_num::execution::checkpoint();
        let p_value = test(distance)?;
        let is_trivial = matches!(p_value.method, Method::Tie | Method::Impossible | Method::Assumed);
        let reported = *informative.insert(informative.filter(|_| is_trivial).unwrap_or(p_value));
        let trial = Trial { distance, excess: compute_normal_quantile(p_value.p.min(0.5)) - target };
        let (is_rejected, tolerance) = (p_value.p <= level, get_tolerance(reported.method));
        if !is_rejected && distance >= extent {
            return Ok((None, reported));
        }
        if trial.excess.abs() <= tolerance {
            // The last step is taken only outwards.
            return Ok((Some((distance * (target / (target + trial.excess)).max(1.0)).min(extent)), reported));
        }
        let is_repeated = was_rejected.replace(is_rejected) == Some(is_rejected);
        if is_rejected {
            rejected = Some(trial);
            accepted.excess /= if is_repeated { 2.0 } else { 1.0 };
        } else {
            accepted = trial;
            rejected.iter_mut().filter(|_| is_repeated).for_each(|trial| trial.excess /= 2.0);
        }
        let Some(outer) = rejected else {
            distance =
                (distance * (target / (target + trial.excess)).min(MAX_GROWTH) * (1.0 + tolerance / 4.0)).min(extent);
            continue;
        };
        let width = outer.distance - accepted.distance;
        // Near the extent the end's own digits are those of what remains.
        if width <= tolerance / 2.0 * outer.distance.min(extent - accepted.distance + 0.01 * outer.distance) {
            return Ok((Some(outer.distance), reported));
        }
        let fraction = if outer.excess.is_finite() { accepted.excess / (accepted.excess - outer.excess) } else { 0.7 };
        distance = accepted.distance + fraction.clamp(tolerance, 1.0 - tolerance) * width;
    }
    Ok((rejected.map(|trial| trial.distance), informative.unwrap_or(PValue::from_bound(1.0))))
}
