//! The maximum of a ratio over the plausible worlds of a list or a grid, exactly.

use super::Finite;
use crate::nonlinear::{create_undefined_error, divide_exactly};
use crate::{Error, Number, Proposition, Ratio, Rational, Region, Relation};

/// Returns the maximum of `ratio` over the worlds of `region` that are within a factor `k` of its best world.
///
/// Each world that is found raises the lower bound to its own value, and bisection lowers the upper bound.
pub(super) fn maximise_ratio(
    backend: &impl Finite,
    ratio: &Ratio,
    region: &Region,
    k: &Rational,
) -> Result<Number, Error> {
    let (space, (_, threshold)) = (backend.space(), backend.compute_threshold(region, k)?);
    let find_value = |set: &Region| match backend.maximise(&region.and(set))? {
        Some(best) if best.value.compare(&threshold)?.is_ge() => Ok::<_, Error>(divide_exactly(
            ratio.numerator().evaluate(&best.world),
            ratio.denominator().evaluate(&best.world),
        )),
        _ => Ok(None),
    };
    let find_value_above =
        |bound: &Rational| find_value(&ratio.compare(space, Relation::Greater, &bound.clone().into())?);
    let (is_finite, is_positive) = (
        ratio.denominator().compare_with_zero(space, Relation::NotEqual)?,
        ratio.numerator().compare_with_zero(space, Relation::Greater)?,
    );
    if let Some(infinity) = find_value(&is_finite.not().and(&is_positive))? {
        return Ok(infinity);
    }
    let Some(Number::Exact(mut reached)) = find_value(&is_finite)? else {
        return find_value(&ratio.find_domain(space)?)?.ok_or_else(create_undefined_error);
    };
    let (mut excluded, mut stride) = (None::<Rational>, Rational::ZERO);
    while let Some(Number::Exact(next)) = find_value_above(&reached)? {
        stride = (stride + &next - &reached) * Rational::from(4);
        let bound =
            excluded.as_ref().map_or_else(|| &next + &stride, |excluded| (&next + excluded) / Rational::from(2));
        reached = match find_value_above(&bound)? {
            Some(Number::Exact(further)) => further,
            _ => {
                excluded = Some(bound);
                next
            }
        };
    }
    Ok(reached.into())
}
