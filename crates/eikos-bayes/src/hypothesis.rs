//! A hypothesis within an encompassing model, and its masses.

use eikos_num::Rational;
use eikos_solve::find_connected_components;
use eikos_space::{Constraint, Proposition, Region, Sense, Space};

use crate::affine::AffineHull;
use crate::dirichlet::Dirichlet;
use crate::mass::{Mass, compute_mass};
use crate::options::MAX_SHAPE;
use crate::region::{Leaf, replace_leaves};
use crate::sampling::Sampler;
use crate::value::Value;
use crate::{BayesError, BayesFactor, Options};

/// The maximum [width](Value::measure_width) at which 1 − p is used for a complement that could be integrated.
const MAX_COMPLEMENT_WIDTH: f64 = 2e-10;
/// The maximum relative variance, or width, at which 1 − p is used for a complement that is past the budget.
const MAX_FALLBACK_ERROR: f64 = 0.1;

/// The mass of a hypothesis within the encompassing model.
#[derive(Clone)]
pub struct ConditionalMass {
    pub mass: Mass,
    /// The mass of the negation, unless that is zero or was not found.
    pub complement: Option<Value>,
}

/// A hypothesis with its prior mass, which serves any number of data sets.
pub struct Hypothesis {
    model: EncompassingModel,
    parameters: Vec<Rational>,
    prior_mass: ConditionalMass,
}

struct EncompassingModel {
    space: Space,
    hypothesis: Region,
    assumptions: Region,
    /// Outcomes of one class have equal coefficients in every constraint.
    classes: Vec<usize>,
    options: Options,
}

impl Hypothesis {
    /// Computes the prior mass of the worlds of `space` in `hypothesis`, among those in `assumptions`.
    ///
    /// # Errors
    ///
    /// [`BayesError::NoPriorMass`], [`BayesError::NoEncompassingMass`] or [`BayesError::InfiniteDensity`] if the factor
    /// is undefined; [`BayesError::Undecided`] past the budget; and others if the arguments do not fit `space`.
    pub fn new(space: &Space, hypothesis: &Region, assumptions: &Region, options: Options) -> Result<Self, BayesError> {
        space.check_outcomes(hypothesis.max_outcome().into_iter().chain(assumptions.max_outcome()))?;
        let parameters = options.prior.expand_parameters(space)?;
        let (hypothesis, assumptions) = (expose_equalities(hypothesis), expose_equalities(assumptions));
        let assumptions = select_relevant_conjuncts(space, &assumptions, &hypothesis);
        let [in_hypothesis, in_assumptions] =
            [&hypothesis, &assumptions].map(|region| region.find_symmetry_classes(parameters.len()));
        let mut indices = rustc_hash::FxHashMap::default();
        let pairs = in_hypothesis.into_iter().zip(in_assumptions).enumerate();
        let classes = pairs.map(|(outcome, pair)| *indices.entry(pair).or_insert(outcome)).collect();
        let model = EncompassingModel { space: space.clone(), hypothesis, assumptions, classes, options };
        let prior_mass = model.compute_conditional_mass(&parameters, model.create_sampler().divide_variance(2))?;
        Ok(Self { model, parameters, prior_mass })
    }

    /// Computes the Bayes factor from `counts`, which has the number of draws of each outcome.
    ///
    /// # Errors
    ///
    /// [`BayesError::CountLength`] or [`BayesError::TooManyDraws`] if `counts` is invalid,
    /// [`BayesError::NoPriorMass`] if the factor would be infinite, and
    /// [`BayesError::Undecided`] past the budget.
    pub fn compute_bayes_factor(&self, counts: &[u64]) -> Result<BayesFactor, BayesError> {
        if counts.len() != self.parameters.len() {
            return Err(BayesError::CountLength { expected: self.parameters.len(), actual: counts.len() });
        }
        if counts.iter().all(|&count| count == 0) {
            return Ok(BayesFactor::without_data(&self.prior_mass));
        }
        let parameters: Vec<_> =
            self.parameters.iter().zip(counts).map(|(a, &count)| a + Rational::from(count)).collect();
        let sampler = self.model.create_sampler().fork(counts).subtract_variance(self.prior_mass.mass.value.variance);
        let posterior_mass = self.model.compute_conditional_mass(&parameters, sampler)?;
        if posterior_mass.mass.order < self.prior_mass.mass.order {
            return Err(BayesError::NoPriorMass);
        }
        Ok(BayesFactor::new(&self.prior_mass, &posterior_mass))
    }
}

impl EncompassingModel {
    fn create_sampler(&self) -> Sampler {
        Sampler::new(&self.options)
    }

    fn compute_conditional_mass(
        &self,
        parameters: &[Rational],
        sampler: Sampler,
    ) -> Result<ConditionalMass, BayesError> {
        if self.space.ranges().iter().any(|urn| parameters[urn.clone()].iter().sum::<Rational>().to_f64() > MAX_SHAPE) {
            return Err(BayesError::TooManyDraws);
        }
        let dirichlet = Dirichlet::new(&self.space, &self.classes, parameters);
        let total = compute_mass(&dirichlet, &self.assumptions, &sampler.fork("assumptions").divide_variance(2))?;
        let total = total.ok_or(BayesError::NoEncompassingMass)?;
        let sampler = sampler.subtract_variance(total.value.variance);
        let part = compute_mass(&dirichlet, &self.assumptions.and(&self.hypothesis), &sampler.fork("hypothesis"))?;
        let part = part.ok_or(BayesError::NoPriorMass)?;
        let (order, share) = (part.order - &total.order, part.value.clone() / total.value.clone());
        let create_mass =
            |value, complement| ConditionalMass { mass: Mass { order: order.clone(), value }, complement };
        if order.is_positive() {
            return Ok(create_mass(share, Some(Value::one())));
        }
        let complement_sampler = sampler.fork("negation").relax_for_complement();
        let complement = share.complement();
        let is_accurate = |value: &Value| match value.variance {
            Some(variance) => variance <= complement_sampler.target_variance,
            None => value.measure_width() <= MAX_COMPLEMENT_WIDTH,
        };
        if complement.as_ref().is_some_and(is_accurate) || share.fraction.is_some() {
            return Ok(create_mass(share, complement));
        }
        match compute_mass(&dirichlet, &self.assumptions.and(&self.hypothesis.not()), &complement_sampler) {
            Ok(Some(rest)) if rest.order == total.order && share.variance.is_none() => {
                Ok(create_mass(share, Some(rest.value / total.value)))
            }
            Ok(Some(rest)) if rest.order == total.order => {
                let (share, complement) = part.value.normalise_with(rest.value);
                Ok(create_mass(share, Some(complement)))
            }
            Ok(_) | Err(BayesError::InfiniteDensity) => Ok(create_mass(Value::one(), None)),
            Err(_) => {
                let is_usable = |value: &Value| value.variance.unwrap_or(value.measure_width()) <= MAX_FALLBACK_ERROR;
                let share = if complement.is_some() { share } else { share.clamp_to_one() };
                Ok(create_mass(share, complement.filter(is_usable)))
            }
        }
    }
}

/// Rewrites the equalities that are implicit in a table, or in the vertices of a mixture, as linear atoms.
fn expose_equalities(region: &Region) -> Region {
    replace_leaves(region, |region, leaf| {
        let (exposed, holds) = match leaf {
            Leaf::Table(table, holds) if table.sense() == Sense::Equal => {
                (Region::all((0..table.row_count()).map(|row| table.row(row).into())), holds)
            }
            Leaf::Hull(hull, holds) => {
                let equations = AffineHull::new(&hull).equations.into_iter();
                let equations = equations.map(|term| Constraint { term, sense: Sense::Equal }.into());
                (Region::all(equations.chain([if holds { region.clone() } else { region.not() }])), holds)
            }
            _ => return None,
        };
        Some(if holds { exposed } else { exposed.not() })
    })
}

/// Drops the conjuncts of `assumptions` that are independent of `hypothesis`, since their mass cancels.
fn select_relevant_conjuncts(space: &Space, assumptions: &Region, hypothesis: &Region) -> Region {
    if assumptions.as_constant().is_some() {
        return assumptions.clone();
    }
    let list_urns = |region: &Region| region.outcomes().into_iter().map(|outcome| space.urn_of(outcome));
    let regions = [hypothesis].into_iter().chain(assumptions.conjuncts());
    let components = find_connected_components(regions.map(list_urns));
    Region::all(components[0][1..].iter().map(|index| assumptions.conjuncts()[index - 1].clone()))
}
