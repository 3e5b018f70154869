//! Maximum-likelihood estimates with confidence intervals: the values that the test does not contradict.

use eikos_belief::{
    Condition, Constraint, Error, Map, Measure, Model, Number, Range, Ratio, Rational, Relation, Space, Term, Worlds,
};

use crate::calibrate::Calibrated;
use crate::design::{Design, Row};
use crate::finding::PValue;
use crate::invert::find_end;
use crate::parts::compute_statistic;
use crate::sample::to_likelihood_model;
use crate::{Dispersion, Level, Method, Procedure};

/// Each test behind an interval takes resamples until this many exceedances are expected: 3,000 resamples at 95%.
const MAX_EXCEEDANCES: f64 = 75.0;

/// An end within this fraction of its distance from 0, or a ratio's from 1, is checked against the test of that value,
/// so that the two agree.
const NO_EFFECT_CHECK_DISTANCE: f64 = 0.15;

/// The distance at which the search of an unbounded term stops, on a linear and on a logarithmic scale.
const MAX_DISTANCES: (f64, f64) = (1e12, 60.0);

/// One end of a confidence interval.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// The least or greatest value that the term can take, which the data do not exclude.
    Extreme(Number),
    /// Where the p-value crosses the level.
    Approximate(f64),
}

impl End {
    /// The nearest double.
    pub fn approx(&self) -> f64 {
        match self {
            Self::Extreme(value) => value.approx(),
            Self::Approximate(value) => *value,
        }
    }
}

/// The estimate of a term, and its equal-tailed confidence interval at 1 − level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The term's value at the best world of the likelihood, unless the best worlds differ in it or it is 0/0.
    pub value: Option<Number>,
    /// The lower end.
    pub low: End,
    /// The upper end.
    pub high: End,
    /// The chance that the interval misses the true value is at most this.
    pub level: Level,
    /// The test that was inverted. If the ends differ in it, one with sampling error is named.
    pub method: Method,
    /// How clustered rows were allowed for, if there are any.
    pub dispersion: Option<Dispersion>,
}

/// The least and greatest value of `ratio` at the best worlds of the likelihood `model`, unless it is 0/0 there.
fn find_best_values(model: &Model, ratio: &Ratio) -> Result<Option<Range>, Error> {
    let (space, evidence) = (model.space(), model.evidence());
    let Some(term) = ratio.as_linear() else {
        // The only invalid input that is left is a ratio without a value.
        return match model.find_ratio_range(ratio, &Rational::ONE) {
            Err(Error::Invalid(_)) => Ok(None),
            range => range.map(Some),
        };
    };
    let count_draws =
        |urn: usize| space.ranges()[urn].clone().map(|o| Rational::from(evidence.count(o))).sum::<Rational>();
    let mut value = term.constant().clone();
    for entries in term.coefficients().chunk_by(|a, b| space.urn_of(a.0) == space.urn_of(b.0)) {
        let draw_count = count_draws(space.urn_of(entries[0].0));
        if draw_count.is_zero() || !evidence.is_fully_observed() || model.announced().as_constant().is_none() {
            return model.range(term, &Rational::ONE).map(Some);
        }
        value += entries.iter().map(|(outcome, a)| a * Rational::from(evidence.count(*outcome))).sum::<Rational>()
            / draw_count;
    }
    Ok(Some(Range { lower: value.clone().into(), upper: value.into() }))
}

/// The least and greatest value of `ratio` that the announcements of `model` allow.
fn find_extent(model: &Model, ratio: &Ratio) -> Result<Range, Error> {
    if let (Some(term), Some(_)) = (ratio.as_linear(), model.announced().as_constant()) {
        let (low, high) = model.space().bound_term(term);
        return Ok(Range { lower: low.into(), upper: high.into() });
    }
    // Without draws every world ties.
    let prior = Model::new(model.space().clone(), Worlds::Simplex, Map::Uniform)?.announce(model.announced())?;
    prior
        .ok_or_else(|| Error::Invalid("the announcements leave no distribution".into()))?
        .find_ratio_range(ratio, &8.into())
}

/// Bounds on `ratio` that need no search.
fn bound_extent(space: &Space, ratio: &Ratio) -> Range {
    match (ratio.as_linear().map(|term| space.bound_term(term)), ratio.find_sign(space)) {
        (Some((lower, upper)), _) => Range { lower: lower.into(), upper: upper.into() },
        (None, sign) => Range {
            lower: if sign > 0 { Rational::ZERO.into() } else { Number::NegativeInfinity },
            upper: if sign < 0 { Rational::ZERO.into() } else { Number::Infinity },
        },
    }
}

fn to_rational(number: &Number) -> Rational {
    number.as_exact().cloned().or_else(|| Rational::from_f64(number.approx())).unwrap_or_default()
}

/// The method to report for two ends.
fn choose_method(methods: [Method; 2]) -> Method {
    let get_priority = |method: &Method| match method {
        Method::Tie | Method::Impossible | Method::Assumed => 0,
        Method::Bootstrap(_) | Method::Permutation(_) => 2,
        _ => 1,
    };
    methods.into_iter().max_by_key(get_priority).unwrap_or(Method::Tie)
}

/// How the tested value falls with the distance from the estimate. The normal quantile of p is nearly linear in that.
enum Scale {
    /// The estimate less distance × unit. The unit lets floats hold the distance.
    Linear { best: Rational, unit: Rational },
    /// This estimate, which is not 0, times or over exp(distance).
    Logarithmic(f64),
    /// This unit over the distance, for an infinite estimate.
    Reciprocal(f64),
}

impl Scale {
    fn get_value(&self, distance: f64) -> Option<Rational> {
        match *self {
            Self::Linear { ref best, ref unit } => Some(best - Rational::from_f64(distance)? * unit),
            Self::Logarithmic(best) => Rational::from_f64(best * (-best.signum() * distance).exp()),
            Self::Reciprocal(unit) => Rational::from_f64(unit / distance),
        }
    }

    /// The distance at which `value` is tested. It is at most [`MAX_DISTANCES`] if that is never reached.
    fn get_distance(&self, value: &Number) -> f64 {
        match *self {
            Self::Linear { .. } if *value == Number::NegativeInfinity => MAX_DISTANCES.0,
            Self::Linear { ref best, ref unit } => ((best - to_rational(value)) / unit).to_f64(),
            Self::Logarithmic(best) => (best.signum() * (best / value.approx()).abs().ln()).min(MAX_DISTANCES.1),
            Self::Reciprocal(unit) => (unit / value.approx().max(0.0)).min(MAX_DISTANCES.0),
        }
    }
}

/// The search for the lower end of an interval. The upper end is the lower one of the negated term.
struct LowerEnd<'a> {
    procedure: &'a Procedure<'a>,
    model: &'a Model,
    ratio: Ratio,
    /// The least value at a best world, and a lower bound on all values.
    best: Number,
    extent: Number,
    /// Whether that bound is known to be the infimum.
    is_extent_tight: bool,
}

impl LowerEnd<'_> {
    /// The p-value of `ratio` ≤ `value`. With `is_full`, it is the one that [`Procedure::test`] would double.
    fn test(&self, value: Rational, is_full: bool) -> Result<Calibrated, Error> {
        let null = self.ratio.compare(self.model.space(), Relation::LessOrEqual, &value.into())?;
        let level = self.procedure.level.get() / 2.0;
        let (procedure, max_exceedances) = match is_full {
            true => (*self.procedure, crate::procedure::MAX_EXCEEDANCES),
            false => (Procedure { is_batch: true, ..*self.procedure }, MAX_EXCEEDANCES),
        };
        match compute_statistic(self.model, &null)? {
            0.0 => Ok((PValue::new(1.0, Method::Tie), None)),
            statistic => procedure.compute_p_value(self.model, &null, statistic, (level, level), max_exceedances),
        }
    }

    /// Returns the scale, the standard error on it, and the value that means no effect.
    fn choose_scale(&self) -> (Scale, f64, Rational) {
        let (space, evidence, best) = (self.model.space(), self.model.evidence(), to_rational(&self.best));
        let design = Design::from_evidence(space, evidence);
        let mut shares = design.compute_smoothed_shares();
        if let Some(term) = self.ratio.as_linear() {
            let unit = term.coefficients().iter().map(|(_, a)| a.abs()).max().unwrap_or(Rational::ONE);
            let row = Row::from_constraint(&Constraint::at_most(term.clone(), Term::default()), false);
            return (Scale::Linear { best, unit }, design.compute_variance(&row, &shares).sqrt(), Rational::ZERO);
        }
        let standard_error = self.ratio.smooth_and_estimate_error(space, &design.counts, &mut shares);
        let standard_error = if standard_error.is_normal() { standard_error } else { 1.0 };
        let (smoothed, sign) = (self.ratio.evaluate(&shares).abs().max(f64::MIN_POSITIVE), self.ratio.find_sign(space));
        let (scale, standard_error) = match self.best.approx() {
            f64::INFINITY => (Scale::Reciprocal(smoothed), standard_error / smoothed),
            value if sign != 0 && value != 0.0 => (Scale::Logarithmic(value), standard_error / smoothed),
            _ => (Scale::Linear { best, unit: Rational::from_f64(standard_error).unwrap_or(Rational::ONE) }, 1.0),
        };
        (scale, standard_error, sign.into())
    }

    /// Returns the infimum of the ratio, or else the bound on it.
    fn tighten_extent(&self) -> Result<Number, Error> {
        match (!self.is_extent_tight).then(|| find_extent(self.model, &self.ratio)) {
            None | Some(Err(Error::Undecided(_))) => Ok(self.extent.clone()),
            Some(range) => Ok(range?.lower),
        }
    }

    /// Returns the estimate, or the simplest fraction in its enclosure, if the ratio is impossible below that.
    fn find_extreme_at_best(&self) -> Result<Option<Rational>, Error> {
        let enclosure = self.best.to_interval();
        let ends = Rational::from_f64(enclosure.lower()).zip(Rational::from_f64(enclosure.upper()));
        let simplest = || ends.map(|(lower, upper)| Rational::simplest_between(&lower, &upper));
        let Some(best) = self.best.as_exact().cloned().or_else(simplest).filter(|_| !self.is_extent_tight) else {
            return Ok(None);
        };
        let below = self.ratio.compare(self.model.space(), Relation::Less, &best.clone().into())?;
        Ok(self.model.is_empty(&below)?.is_true().then_some(best))
    }

    fn find(&self) -> Result<(End, Method, Option<Dispersion>), Error> {
        let (level, (scale, standard_error, no_effect)) = (self.procedure.level.get() / 2.0, self.choose_scale());
        let extent = scale.get_distance(&self.extent);
        if extent <= 0.0 || self.best == Number::NegativeInfinity {
            return Ok((End::Extreme(self.extent.clone()), Method::Tie, None));
        } else if let Some(extreme) = self.find_extreme_at_best()? {
            return Ok((End::Extreme(extreme.into()), Method::Tie, None));
        }
        let get_value = |distance: f64| match (scale.get_value(distance), &self.extent) {
            (Some(value), extreme) if distance < extent || *extreme == Number::NegativeInfinity => value,
            (_, extreme) => to_rational(extreme),
        };
        let (mut dispersion, mut has_left_extent) = (None, false);
        let test = |distance: f64| {
            let calibrated = self.test(get_value(distance), false)?;
            dispersion = calibrated.1.or(dispersion);
            has_left_extent |= calibrated.0.method == Method::Assumed;
            Ok::<_, Error>(calibrated.0)
        };
        let (mut distance, PValue { method, .. }) = find_end(extent, standard_error, level, test)?;
        let to_no_effect = scale.get_distance(&no_effect.clone().into());
        if let Some(distance) = &mut distance
            && (*distance - to_no_effect).abs() < NO_EFFECT_CHECK_DISTANCE * *distance
            && to_no_effect < extent
        {
            let is_rejected = self.test(no_effect, true)?.0.p <= level;
            if is_rejected == (*distance >= to_no_effect) {
                *distance = to_no_effect * if is_rejected { 0.999 } else { 1.001 };
            }
        }
        let value = distance.filter(|&distance| distance < extent).map(|distance| get_value(distance).to_f64());
        let infimum = if value.is_none() || has_left_extent { self.tighten_extent()? } else { self.extent.clone() };
        Ok((
            value
                .filter(|&value| value > infimum.approx() || self.is_extent_tight)
                .map_or(End::Extreme(infimum), End::Approximate),
            method,
            dispersion,
        ))
    }
}

impl Procedure<'_> {
    /// The estimate of `term` from the draws of `model`, and the values c for which `term = c` is not contradicted.
    /// An anytime procedure gives a confidence sequence.
    ///
    /// # Errors
    /// As for [`Self::test`], and [`Error::Space`] if `term` names an outcome that the model lacks.
    pub fn estimate(&self, model: &Model, term: &Term) -> Result<Estimate, Error> {
        self.estimate_ratio(model, &term.clone().into())
    }

    /// The same for `ratio`, whose estimate and ends may be infinite. Where the data make it 0/0, it has no estimate.
    ///
    /// # Errors
    /// As for [`Self::estimate`].
    pub fn estimate_ratio(&self, model: &Model, ratio: &Ratio) -> Result<Estimate, Error> {
        model.space().check_outcomes(ratio.outcomes())?;
        let model = &to_likelihood_model(model, &model.announced().relax_strict_constraints())?;
        let is_linear = ratio.as_linear().is_some() && model.announced().is_linear();
        let extent = if is_linear { find_extent(model, ratio)? } else { bound_extent(model.space(), ratio) };
        let best = find_best_values(model, ratio)?;
        let find_lower_end = |ratio: Ratio, best: Option<Number>, extent: Number| {
            let search = LowerEnd {
                procedure: self,
                model,
                ratio,
                best: best.clone().unwrap_or(Number::Infinity),
                extent,
                is_extent_tight: is_linear,
            };
            if best.is_some() { search.find() } else { Ok((End::Extreme(search.tighten_extent()?), Method::Tie, None)) }
        };
        let (least, greatest) = best.map(|best| (best.lower, best.upper)).unzip();
        let (low, low_method, low_dispersion) = find_lower_end(ratio.clone(), least.clone(), extent.lower)?;
        let (high, high_method, high_dispersion) =
            find_lower_end(-ratio.clone(), greatest.clone().map(|value| -value), -extent.upper)?;
        Ok(Estimate {
            value: least
                .zip(greatest)
                .filter(|(least, greatest)| least.compare(greatest).is_none_or(|order| order.is_eq()))
                .map(|values| values.0),
            low,
            high: match high {
                End::Extreme(value) => End::Extreme(-value),
                End::Approximate(value) => End::Approximate(-value),
            },
            level: self.level,
            method: choose_method([low_method, high_method]),
            dispersion: low_dispersion.or(high_dispersion),
        })
    }
}
