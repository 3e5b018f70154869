//! The supremum of a ratio t over the plausible worlds: the c at which the fit of t > c falls to the threshold.
//!
//! The strict comparison leaves out the worlds at which t is 0/0. The root deviance is nearly linear in c, or in ln |c|
//! if t has one sign, so the secant method takes few fits. Both ends of the result are proved.

use super::Nonlinear;
use crate::backend::Backend;
use crate::{
    Condition, Constraint, Error, Map, Model, Number, Proposition, Ratio, Rational, Region, Relation, Term,
    UndecidedReason, Worlds,
};
use eikos_nonlinear::Goal;
use eikos_num::{Enclosure, Interval};

const MAX_TRIALS: usize = 400;
/// The relative width at which the search stops, and the most that it is widened to where fits are too close to call.
const RESOLUTIONS: (f64, f64) = (2e-11, 1e-6);
/// The most that one step multiplies the distance by, until a value is excluded.
const MAX_GROWTH: f64 = 8.0;
/// After this many values that are all plausible, the end may be the extreme value of the ratio.
const TRIALS_BEFORE_EXTREME: usize = 2;
/// The maximum number of boxes for one value, and for one at which the set of worlds may end.
const MAX_BOXES: (usize, usize) = (3000, 64);
/// Where the set of worlds ends at a fraction, these are tried in turn as the relative width of the enclosure.
const END_WIDTHS: [f64; 3] = [1e-10, 1e-8, 1e-6];

pub(crate) fn create_undefined_error() -> Error {
    Error::Invalid("the term is 0/0 at every world that is plausible enough".into())
}

/// Returns `numerator` / `denominator`, or `None` for 0/0.
pub(crate) fn divide_exactly(numerator: Rational, denominator: Rational) -> Option<Number> {
    match (denominator.is_zero(), numerator.sign()) {
        (false, _) => Some((numerator / denominator).into()),
        (true, sign) => sign.is_ne().then(|| if sign.is_gt() { Number::Infinity } else { Number::NegativeInfinity }),
    }
}

/// One tested value, on the scale of the search, with its root deviance less that of the threshold.
#[derive(Clone, Copy)]
struct Trial {
    position: f64,
    excess: f64,
}

struct EndSearch<'a> {
    backend: &'a Nonlinear<'a>,
    ratio: &'a Ratio,
    region: &'a Region,
    /// −ln k.
    threshold: Interval,
    /// The bounds on the height of `region`.
    whole: (f64, f64),
    /// 1 or −1 if the ratio has that sign throughout, and otherwise 0.
    sign: f64,
}

impl EndSearch<'_> {
    fn to_value(&self, position: f64) -> f64 {
        if self.sign == 0.0 { position } else { self.sign * (self.sign * position).exp() }
    }

    fn to_position(&self, value: f64) -> f64 {
        if self.sign == 0.0 { value } else { self.sign * value.abs().ln() }
    }

    fn compare(&self, relation: Relation, value: Rational) -> Result<Region, Error> {
        Ok(self.ratio.compare(self.backend.model().space(), relation, &value.into())?)
    }

    /// Returns whether `set` has a plausible world, if that is proved, and ln of its fit approximately.
    fn probe(&self, set: &Region, max_boxes: usize) -> Result<(Option<bool>, f64), Error> {
        let part = self.region.and(set);
        if part.is_linear() || self.whole.1 == f64::NEG_INFINITY {
            let ln_fit = match self.backend.log10_ratio(&part, self.region)? {
                Number::NegativeInfinity => return Ok((Some(false), f64::NEG_INFINITY)),
                fit => fit.to_interval() * Interval::from(10.0).ln(),
            };
            return Ok(((ln_fit - self.threshold).sign().map(|sign| sign.is_gt()), ln_fit.midpoint().min(0.0)));
        }
        let level = Interval::new(self.whole.0, self.whole.1) + self.threshold;
        let (cutoff, sufficient) = level.endpoints().ok_or(UndecidedReason::NonlinearGap)?;
        // The cutoff leaves room for rounding the sum of the components' bounds.
        let optimum = &self
            .backend
            .solve(&part, Goal { cutoff: cutoff - 1e-14 * cutoff.abs(), sufficient, max_boxes, ..Goal::default() })?
            .1;
        let is_plausible =
            (optimum.lower >= sufficient || optimum.upper < cutoff).then_some(optimum.lower >= sufficient);
        Ok((is_plausible, (optimum.lower - self.whole.0).min(0.0)))
    }

    fn is_plausible(&self, set: &Region) -> Result<bool, Error> {
        Ok(self.probe(set, MAX_BOXES.1)?.0 == Some(true))
    }

    /// Returns the greatest value that the ratio could have, if a plausible world has it or tends to it.
    fn find_extreme(&self) -> Result<Option<Number>, Error> {
        let (space, model) = (self.backend.model().space(), self.backend.model());
        let compare_numerator = |relation| self.ratio.numerator().compare_with_zero(space, relation);
        let compare_denominator = |relation| self.ratio.denominator().compare_with_zero(space, relation);
        if self.sign < 0.0 {
            let is_zero = compare_numerator(Relation::Equal)?.and(&compare_denominator(Relation::Greater)?);
            return Ok(self.is_plausible(&is_zero)?.then(|| Rational::ZERO.into()));
        }
        let has_pole =
            |relation| self.is_plausible(&compare_denominator(Relation::Equal)?.and(&compare_numerator(relation)?));
        // The plausible worlds of a concave problem are convex, so a negative denominator rises to 0 along a segment.
        let is_convex = self.region.is_convex()
            && model.evidence().events().next().is_none()
            && self.ratio.denominator().as_linear().is_some();
        let is_infinite = has_pole(Relation::Greater)?
            || is_convex && has_pole(Relation::Less)? && self.is_plausible(&compare_denominator(Relation::Less)?)?;
        Ok(is_infinite.then_some(Number::Infinity))
    }

    /// Returns the position of the ratio at the best world, which may be infinite or NaN, and a finite one near it with
    /// its standard error.
    fn find_start(&self) -> Result<(f64, f64, f64), Error> {
        let model = self.backend.model();
        let best = self.backend.approximate_maximiser(self.region)?.ok_or_else(create_undefined_error)?;
        let mut weights: Vec<_> = best.world.iter().map(Number::approx).collect();
        let best_value = self.ratio.evaluate(&weights);
        let counts: Vec<_> = (0..weights.len()).map(|outcome| model.evidence().count(outcome) as f64).collect();
        let standard_error = self.ratio.smooth_and_estimate_error(model.space(), &counts, &mut weights);
        let value = self.ratio.evaluate(&weights);
        let scale = if self.sign == 0.0 { standard_error } else { standard_error / value.abs() };
        let or_default = |x: f64, default: f64| if x.is_finite() { x } else { default };
        Ok((self.to_position(best_value), or_default(self.to_position(value), 0.0), or_default(scale, 1.0).max(1e-12)))
    }

    fn find_supremum(&self) -> Result<Number, Error> {
        let (best, smoothed, scale) = self.find_start()?;
        let target = (-2.0 * self.threshold.midpoint()).sqrt();
        if best.is_nan()
            && self.probe(&self.ratio.find_domain(self.backend.model().space())?, MAX_BOXES.0)?.0 == Some(false)
        {
            return Err(create_undefined_error());
        }
        let origin = if best.is_finite() { best } else { smoothed };
        let (mut last, mut position) =
            (best.is_finite().then_some(Trial { position: best, excess: -target }), origin + target * scale);
        let (mut inner, mut outer) = (f64::NEG_INFINITY, f64::INFINITY);
        let (mut resolution, mut simplest, mut reach, mut last_width) =
            (RESOLUTIONS.0, None, target * scale, f64::INFINITY);
        let mut has_tried_extreme = false;
        for trial_count in 0..MAX_TRIALS {
            let is_unbounded = outer == f64::INFINITY
                && (trial_count >= TRIALS_BEFORE_EXTREME || best.is_nan() || best == f64::INFINITY);
            if is_unbounded
                && !std::mem::replace(&mut has_tried_extreme, true)
                && let Some(extreme) = self.find_extreme()?
            {
                return Ok(extreme);
            }
            let Some(value) =
                Rational::from_f64(self.to_value(position)).filter(|_| self.sign == 0.0 || position.abs() < 700.0)
            else {
                break;
            };
            let (is_plausible, ln_fit) = self.probe(&self.compare(Relation::Greater, value)?, MAX_BOXES.0)?;
            let trial = Trial { position, excess: (-2.0 * ln_fit).sqrt() - target };
            match is_plausible {
                Some(true) => inner = position,
                Some(false) => outer = position,
                None if trial.excess.abs() < 1e-3 && resolution < RESOLUTIONS.1 => {
                    resolution *= if last.is_some_and(|last| last.excess.abs() < 1e-7) { 4.0 } else { 1.0 }
                }
                None if let Some(end) = self.try_simplest_value((inner, position), &mut simplest)? => return Ok(end),
                None => return self.enclose(inner, outer).ok_or(UndecidedReason::NonlinearGap.into()),
            }
            let margin = resolution * if self.sign == 0.0 { position.abs().max(scale * 1e-3) } else { 1.0 };
            if trial.excess.is_infinite()
                && let Some(exact) = self.try_simplest_value((inner, outer), &mut simplest)?
            {
                return Ok(exact);
            } else if outer - inner <= 2.5 * margin {
                return Ok(Interval::new(self.to_value(inner), self.to_value(outer)).into());
            }
            let is_informative = trial.excess.is_finite() && ln_fit < -1e-9;
            let secant = last
                .filter(|_| is_informative)
                .map(|last| position - trial.excess * (position - last.position) / (trial.excess - last.excess));
            last = if is_informative { Some(trial) } else { last };
            // Every third step must halve the bracket, or is a bisection.
            let is_stalled = trial_count % 3 == 2
                && outer - inner > std::mem::replace(&mut last_width, outer - inner) / 2.0
                && trial.excess.abs() > 1e-3;
            position = match secant.filter(|secant| (inner - margin..=outer + margin).contains(secant) && !is_stalled) {
                _ if is_plausible.is_none() => {
                    position + if position - inner > outer - position { -margin } else { margin }
                }
                Some(secant) => secant
                    .clamp(position - MAX_GROWTH * reach, position + MAX_GROWTH * reach)
                    .max(inner + margin)
                    .min(outer - margin),
                None if (outer - inner).is_finite() => inner.midpoint(outer),
                None => position + if outer.is_finite() { -2.0 * reach } else { 2.0 * reach },
            };
            reach = reach.max((position - origin).abs());
        }
        self.enclose(inner, outer).ok_or(UndecidedReason::RangeIterationLimit.into())
    }

    /// Returns the values between two positions, if they are close enough to be an answer.
    fn enclose(&self, inner: f64, outer: f64) -> Option<Number> {
        let values = Interval::new(self.to_value(inner), self.to_value(outer));
        values.has_relative_width(4.0 * RESOLUTIONS.1).then(|| values.into())
    }

    /// Returns the supremum if it is the simplest fraction in the `bracket`, as it often is where the set of worlds ends.
    fn try_simplest_value(&self, bracket: (f64, f64), last: &mut Option<Rational>) -> Result<Option<Number>, Error> {
        let [Some(lower), Some(upper)] =
            [bracket.0, bracket.1].map(|end| Rational::from_f64(self.to_value(end)).filter(|_| end.is_finite()))
        else {
            return Ok(None);
        };
        let value = Rational::simplest_between(&lower, &upper);
        if last.replace(value.clone()).as_ref() == Some(&value) {
            return Ok(None);
        }
        let reaches = self
            .compare(Relation::GreaterOrEqual, value.clone())?
            .and(&self.ratio.find_domain(self.backend.model().space())?);
        if !self.is_plausible(&reaches)? {
            return Ok(None);
        }
        // Where the ratio only touches its extreme, no box excludes a greater value, but one excludes a nearby value.
        for width in [0.0].into_iter().chain(END_WIDTHS) {
            let bound = &value + Rational::from_f64(width * value.to_f64().abs().max(0.1)).unwrap_or_default();
            match self
                .probe(
                    &self.compare(Relation::Greater, bound.clone())?,
                    if width == 0.0 { MAX_BOXES.1 } else { MAX_BOXES.0 },
                )?
                .0
            {
                Some(true) => break,
                Some(false) if width == 0.0 => return Ok(Some(value.into())),
                Some(false) => return Ok(Some(Interval::from(&value).hull(&(&bound).into()).into())),
                None => {}
            }
        }
        Ok(None)
    }
}

impl Nonlinear<'_> {
    /// Returns the supremum of `ratio` over the worlds of `region` that are within a factor `k` > 1 of its supremum.
    pub(super) fn find_range_end(&self, ratio: &Ratio, region: &Region, k: &Rational) -> Result<Number, Error> {
        let sign = f64::from(ratio.find_sign(self.model().space()));
        let optimum = &self.solve(region, Goal::default())?.1;
        EndSearch {
            backend: self,
            ratio,
            region,
            whole: (optimum.lower, optimum.upper),
            threshold: -Interval::from(k).ln(),
            sign,
        }
        .find_supremum()
    }

    /// Returns the supremum of `ratio` over the best worlds of `region`.
    pub(super) fn maximise_at_best_worlds(&self, ratio: &Ratio, region: &Region) -> Result<Number, Error> {
        let (best, space) = (self.find_best_worlds(region)?, self.model().space());
        let evaluate = |world: &[Number]| {
            let weights = ratio.outcomes().map(|outcome| world[outcome].as_exact()).all(|weight| weight.is_some());
            if weights {
                let weights: Vec<_> =
                    world.iter().map(|weight| weight.as_exact().cloned().unwrap_or_default()).collect();
                return Ok(divide_exactly(
                    ratio.numerator().evaluate(&weights),
                    ratio.denominator().evaluate(&weights),
                ));
            }
            let weights: Vec<_> = world.iter().map(Number::to_interval).collect();
            match [ratio.numerator(), ratio.denominator()].map(|polynomial| polynomial.evaluate(&weights)) {
                [numerator, Interval::ZERO] => Ok(divide_exactly(
                    (numerator.sign().ok_or(UndecidedReason::NonlinearTie)? as i32).into(),
                    Rational::ZERO,
                )),
                [numerator, denominator] if denominator.sign().is_some() => Ok(Some((numerator / denominator).into())),
                _ => Err(Error::from(UndecidedReason::NonlinearTie)),
            }
        };
        let mut values = best.worlds.iter().map(|world| evaluate(world)).collect::<Result<Vec<_>, _>>()?;
        for tied_set in &best.tied_sets {
            let mut world = vec![None; space.outcome_count()];
            tied_set
                .fixed
                .iter()
                .filter(|entry| entry.0.len() == 1)
                .for_each(|(set, weight)| world[set[0]] = Some(weight.clone()));
            if ratio.outcomes().all(|outcome| world[outcome].is_some()) {
                values.push(evaluate(&Vec::from_iter(
                    world.into_iter().map(|weight| weight.unwrap_or_else(|| Rational::ZERO.into())),
                ))?);
                continue;
            }
            // The tied worlds are all those of the region with the fixed weights, and without evidence they all tie.
            let fix_weight = |(set, weight): &(Vec<usize>, Number)| {
                Some(Constraint::equal(Term::sum_of(set.iter().copied()), weight.as_exact()?.clone().into()).into())
            };
            let equations: Vec<_> =
                tied_set.fixed.iter().map(fix_weight).collect::<Option<_>>().ok_or(UndecidedReason::NonlinearTie)?;
            let tied =
                Model::new(space.clone(), Worlds::Simplex, Map::Uniform)?.announce(&region.and_all(equations))?;
            values.push(tied.map(|model| model.maximise_ratio(ratio, &2.into())).transpose()?);
        }
        values.into_iter().flatten().max_by(|a, b| a.approx().total_cmp(&b.approx())).ok_or_else(create_undefined_error)
    }
}
