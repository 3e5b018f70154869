//! The likelihood-ratio test of a hypothesis, with the options that tests and estimates share.

use eikos_belief::{Error, Measure, Model, NonlinearAtom, Proposition, Region, UndecidedReason};

use crate::calibrate::Calibrated;
use crate::curved::condition_on_rows;
use crate::finding::PValue;
use crate::parts::{self, compute_statistic, split_equality};
use crate::resample::Resolution;
use crate::sample::to_likelihood_model;
use crate::{Clusters, Finding, Level, Method, Null, Progress, Sides, Test, anytime};

/// A narrow finding takes resamples until this many exceedances are expected at the level: 6,000 resamples at 5%.
pub(crate) const MAX_EXCEEDANCES: f64 = 300.0;

/// How findings and confidence intervals are made. They use the likelihood alone, over all the distributions that a
/// model's announcements leave, whatever its worlds and map.
#[derive(Clone, Copy, Default)]
pub struct Procedure<'a> {
    /// The error rate of each finding and interval.
    pub level: Level,
    /// Whether that rate must hold however often the data are looked at.
    pub is_anytime: bool,
    /// The clusters in which the model's plain draws came, if they are not independent.
    pub clusters: Option<&'a Clusters>,
    /// The number of tests that an [`Adjustment`](crate::Adjustment) will cover. Resampling then resolves p-values down
    /// to the level over that number.
    pub family_size: Option<usize>,
    /// Whether this is one of many tests. Resampling then stops as soon as the finding is clear, so p has fewer digits.
    pub is_batch: bool,
    /// Told how many of at most how many resamples have been drawn.
    pub progress: Option<&'a Progress>,
}

/// Whether the draws of `model` support or contradict `hypothesis` at `level`, at one look.
///
/// # Errors
/// As for [`Procedure::test`].
pub fn test(model: &Model, hypothesis: &Region, level: Level) -> Result<Test, Error> {
    Procedure { level, ..Procedure::default() }.test(model, hypothesis)
}

/// The same with an error rate that holds however often it is asked.
///
/// # Errors
/// As for [`Procedure::test`].
pub fn anytime_test(model: &Model, hypothesis: &Region, level: Level) -> Result<Test, Error> {
    Procedure { level, is_anytime: true, ..Procedure::default() }.test(model, hypothesis)
}

impl Procedure<'_> {
    /// Whether the draws of `model` support or contradict `hypothesis`.
    ///
    /// # Errors
    /// [`Error::Undecided`] if a fit is undecided or the search of a disjunction is past its budget, and
    /// [`Error::Invalid`] if an anytime test involves draws that are known only as sets or events.
    pub fn test(&self, model: &Model, hypothesis: &Region) -> Result<Test, Error> {
        let model = &to_likelihood_model(model, model.announced())?;
        // One side holds the best world, and so has p = 1.
        let mut method = Method::Tie;
        for (null, region) in [(Null::Hypothesis, hypothesis.clone()), (Null::Negation, hypothesis.not())] {
            match compute_statistic(model, &region) {
                Ok(0.0) => {}
                Ok(statistic) => return self.test_null(model, null, &region, statistic),
                Err(Error::Undecided(UndecidedReason::HullComplement)) => method = Method::InsideMixture,
                Err(error) => return Err(error),
            }
        }
        let sides = get_sides(hypothesis);
        Ok(self.create_test(Null::Hypothesis, sides, 0.0, (PValue::new(1.0, method), None)))
    }

    fn test_null(&self, model: &Model, null: Null, region: &Region, statistic: f64) -> Result<Test, Error> {
        if self.clusters.is_none()
            && let Some((rows, equal)) = condition_on_rows(model, region)?
        {
            return self.test_null(&rows, null, &equal, statistic);
        }
        let level = self.level.get();
        let levels = (level / self.family_size.unwrap_or(1).max(1) as f64, level);
        let mut sides = get_sides(region);
        if statistic.is_infinite() && is_unsatisfiable(model, region)? {
            let method = if null == Null::Hypothesis { Method::Unsatisfiable } else { Method::Tautology };
            return Ok(self.create_test(null, sides, statistic, (PValue::new(1.0, method), None)));
        }
        let (mut region, mut tail_count) = (region.clone(), 1.0);
        if let Some(half_space) = find_violated_half_space(model, &region, statistic)? {
            // The assumptions may leave nothing on the other side of the equality, and then it has no tail.
            if model.is_empty(&half_space.and(&region.not()))?.is_true() {
                sides = Sides::One;
            } else {
                tail_count = 2.0;
            }
            region = half_space;
        }
        let levels = (levels.0 / tail_count, levels.1 / tail_count);
        let (mut p_value, dispersion) = self.compute_p_value(model, &region, statistic, levels, MAX_EXCEEDANCES)?;
        p_value.p = (tail_count * p_value.p).min(1.0);
        Ok(self.create_test(null, sides, statistic, (p_value, dispersion)))
    }

    /// The p-value of `null`, whose positive G² in the likelihood `model` is `statistic`. See [`Resolution`] for the rest.
    pub(crate) fn compute_p_value(
        &self,
        model: &Model,
        null: &Region,
        statistic: f64,
        levels: (f64, f64),
        max_exceedances: f64,
    ) -> Result<Calibrated, Error> {
        if statistic.is_infinite() {
            let method = if model.is_empty(null)?.into_result()? { Method::Assumed } else { Method::Impossible };
            return Ok((PValue::new(0.0, method), None));
        }
        if self.is_anytime {
            let (ln_strength, dispersion) = anytime::compute_ln_strength(model, null, self.clusters)?;
            return Ok((PValue::new((-ln_strength).exp().min(1.0), Method::Anytime), dispersion));
        }
        let resolution =
            Resolution { levels, max_exceedances, is_precise: !self.is_batch, incumbent: 0.0, progress: self.progress };
        parts::compute_p_value(model, null, statistic, self.clusters, resolution)
    }

    fn create_test(&self, null: Null, sides: Sides, g_squared: f64, (p_value, dispersion): Calibrated) -> Test {
        let PValue { p, method, is_upper_bound } = p_value;
        let (finding, level) = (Finding::Unsettled, self.level);
        let mut test =
            Test { finding, p, method, level, null, sides, g_squared, is_upper_bound, dispersion, adjusted_p: None };
        test.conclude(p);
        test
    }
}

fn get_sides(null: &Region) -> Sides {
    let is_comparison = |region: &Region| {
        region.as_constraint().is_some()
            || region.as_nonlinear().is_some_and(|atom| matches!(*atom, NonlinearAtom::Comparison { .. }))
    };
    match [null.clone(), null.not()].iter().find(|region| is_comparison(region)) {
        Some(comparison) if split_equality(comparison).is_some() => Sides::Two,
        Some(_) => Sides::One,
        None => Sides::Joint,
    }
}

/// Whether `region` is empty even without the announcements of `model`.
fn is_unsatisfiable(model: &Model, region: &Region) -> Result<bool, Error> {
    Ok(to_likelihood_model(model, &Region::everything())?.is_empty(region)?.is_true())
}

/// If `null` is one equality, the closed side of it that excludes the best world, and so has the same `statistic`.
pub(crate) fn find_violated_half_space(model: &Model, null: &Region, statistic: f64) -> Result<Option<Region>, Error> {
    for half_space in split_equality(null).filter(|_| statistic.is_finite()).into_iter().flatten().rev() {
        // Under assumptions that are not convex, a side can fit better than its edge.
        if compute_statistic(model, &half_space)? >= statistic * (1.0 - 1e-8) - 1e-9 * f64::from(!null.is_linear()) {
            return Ok(Some(half_space));
        }
    }
    Ok(None)
}
