//! The mass of a region under a Dirichlet distribution, as the limit in which its equalities have a tolerance ε.

use std::ops::Add;

use eikos_num::{Rational, UndecidedReason};
use eikos_solve::{Echelon, find_bounded_feasible_point, find_connected_components};
use eikos_space::{Constraint, Region, Sense, Term};
use rustc_hash::FxHashSet;

use crate::dirichlet::Dirichlet;
use crate::region::{Leaf, list_leaves};
use crate::sampling::Sampler;
use crate::slice::Slice;
use crate::value::Value;
use crate::{BayesError, divergence, order};

/// The maximum number of slices that are tried for the equalities within disjunctions.
const MAX_SLICE_COUNT: usize = 2000;

/// The leading term `value` · (2ε)^`order` of a mass.
#[derive(Clone)]
pub struct Mass {
    pub order: Rational,
    pub value: Value,
}

/// A mass, or `None` if it is zero for every small ε.
pub type MassResult<T = Mass> = Result<Option<T>, BayesError>;

/// Constraints on some urns that no other constraint mentions.
pub struct Component<'a> {
    pub dirichlet: &'a Dirichlet<'a>,
    pub urns: Vec<usize>,
    /// Independent terms that are zero, and that leave every weight positive somewhere.
    pub equations: Vec<Term>,
    /// It has no equality.
    pub region: Region,
}

impl Component<'_> {
    pub fn list_categories(&self) -> Vec<usize> {
        self.urns.iter().flat_map(|&urn| self.dirichlet.categories[urn].iter().copied()).collect()
    }

    pub fn dimension(&self) -> usize {
        self.list_categories().len() - self.urns.len() - self.equations.len()
    }

    /// The linear conjuncts of the region, over the categories.
    pub fn list_linear_constraints(&self) -> impl Iterator<Item = Constraint> {
        let constraints = self.region.linear_conjuncts();
        constraints.map(|Constraint { term, sense }| Constraint { term: self.dirichlet.normalise_term(&term), sense })
    }

    /// Returns false if the linear conjuncts leave no interior.
    pub fn may_have_interior(&self) -> bool {
        let mut categories = self.list_categories();
        categories.sort_unstable();
        let positive = categories.iter().map(|&i| Constraint::less_than(Term::default(), Term::variable(i)));
        let rows = (self.urns.iter().map(|&urn| self.dirichlet.create_sum_constraint(urn)))
            .chain(self.equations.iter().map(|term| Constraint { term: term.clone(), sense: Sense::Equal }))
            .chain(self.list_linear_constraints().map(|row| Constraint { sense: Sense::Less, ..row }))
            .chain(positive)
            .map(|row| Constraint { term: row.term.rename_variables(|i| categories.binary_search(&i).ok()), ..row });
        find_bounded_feasible_point(categories.len(), &rows.collect::<Vec<_>>()).is_some()
    }

    /// Returns the equations and the sums of the urns in echelon form, with pivots of large shape.
    pub fn eliminate_equations(&self) -> Echelon {
        let mut echelon = Echelon::new(self.dirichlet.shapes.len());
        let sums = self.urns.iter().map(|&urn| self.dirichlet.create_sum_constraint(urn).term);
        sums.chain(self.equations.iter().cloned())
            .for_each(|term| echelon.insert(&term, |i| &self.dirichlet.shapes[i]));
        echelon
    }

    /// The density at the single point that the equations leave.
    fn evaluate_point(&self) -> Option<Value> {
        let (echelon, mut point) = (self.eliminate_equations(), self.dirichlet.compute_centre());
        echelon.back_substitute(&mut point, 0, |_| true);
        self.region.contains(&point).then_some(())?;
        let compute_power = |i: usize| Value::compute_power(&point[i], &(&self.dirichlet.shapes[i] - Rational::ONE));
        Some(
            self.list_categories().into_iter().map(compute_power).product::<Value>()
                / self.compute_normaliser(&echelon),
        )
    }

    /// The divisor that turns Π wᵢ^(aᵢ − 1) into a density over the free variables of `echelon`.
    pub fn compute_normaliser(&self, echelon: &Echelon) -> Value {
        let determinant: Rational = echelon.rows().iter().filter_map(|(pivot, row)| row.coefficient(*pivot)).product();
        let betas = self.urns.iter().map(|&urn| Value::compute_beta(self.dirichlet.list_shapes(urn)));
        betas.product::<Value>() * determinant.abs().into()
    }
}

/// Computes the mass of `region`: the sum over the slices of least codimension on which it has any.
pub fn compute_mass(dirichlet: &Dirichlet, region: &Region, sampler: &Sampler) -> MassResult {
    let required = region.linear_conjuncts().filter(|constraint| constraint.sense == Sense::Equal);
    let required: Vec<_> = required.map(|constraint| constraint.term).collect();
    let as_equality = |(_, leaf)| if let Leaf::Equality(term, true) = leaf { Some(term) } else { None };
    let equalities: Vec<_> = list_leaves(region).into_iter().filter_map(as_equality).collect();
    let list_implied = |slice: &Slice| -> Vec<bool> {
        equalities
            .iter()
            .map(|term| slice.find_constant(dirichlet, term).is_some_and(|value| value.is_zero()))
            .collect()
    };
    let (mut slices, mut seen) = (Vec::from_iter(Slice::new(dirichlet, &required)), FxHashSet::default());
    while !slices.is_empty() {
        let masses = slices
            .iter()
            .enumerate()
            .map(|(index, slice)| integrate_slice(dirichlet, region, slice, &sampler.fork(index)));
        let masses: Vec<_> = masses.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        if let Some(order) = masses.iter().map(|mass| mass.order.clone()).min() {
            let values = masses.into_iter().filter(|mass| mass.order == order).map(|mass| mass.value);
            return Ok(values.reduce(Value::add).map(|value| Mass { order, value }));
        }
        for parent in std::mem::take(&mut slices) {
            for (term, _) in equalities.iter().zip(list_implied(&parent)).filter(|(_, is_implied)| !is_implied) {
                let slice = Slice::new(dirichlet, parent.equations.iter().chain([term]));
                slices.extend(slice.filter(|slice| seen.insert(list_implied(slice))));
                if seen.len() > MAX_SLICE_COUNT {
                    return Err(UndecidedReason::IntegrationLimit.into());
                }
            }
        }
    }
    Ok(None)
}

/// A weight that the slice forces to 0 contributes ε^a/a, and the others of its urn are Dirichlet without it.
fn integrate_slice(dirichlet: &Dirichlet, region: &Region, slice: &Slice, sampler: &Sampler) -> MassResult {
    let Some(zeros) = slice.find_zero_categories(dirichlet) else { return Ok(None) };
    if zeros.is_empty() {
        let value = integrate_components(dirichlet, region, slice, sampler)?;
        return Ok(value.map(|value| Mass { order: slice.equations.len().into(), value }));
    }
    let mut shapes = dirichlet.shapes.clone();
    let zero_shapes: Vec<_> = zeros.iter().map(|&zero| std::mem::take(&mut shapes[zero])).collect();
    let face = Dirichlet::from_shapes(dirichlet.space, shapes);
    let Some(face_slice) = Slice::new(&face, &slice.equations) else { return Ok(None) };
    let Some(mut value) = integrate_components(&face, region, &face_slice, sampler)? else { return Ok(None) };
    let order = zero_shapes.iter().sum::<Rational>() + Rational::from(face_slice.equations.len());
    if order < slice.equations.len().into() {
        return Err(BayesError::InfiniteDensity);
    }
    for urn in dirichlet.list_urns(zeros) {
        value = value * Value::compute_beta(face.list_shapes(urn)) / Value::compute_beta(dirichlet.list_shapes(urn));
    }
    let divisor = zero_shapes.iter().map(|shape| Value::compute_power(&2.into(), shape) * shape.clone().into());
    Ok(Some(Mass { order, value: value / divisor.product() }))
}

fn integrate_components(dirichlet: &Dirichlet, region: &Region, slice: &Slice, sampler: &Sampler) -> MassResult<Value> {
    let region = slice.restrict_region(dirichlet, region);
    if region.as_constant() == Some(false) {
        return Ok(None);
    }
    let (mut product, mut sampled) = (Value::one(), Vec::new());
    for component in split_components(dirichlet, &region, &slice.equations) {
        let value = if component.dimension() == 0 {
            component.evaluate_point()
        } else if let Some(Ok(value)) = (!sampler.always_samples).then(|| order::integrate_order(&component)) {
            value
        } else {
            sampled.push(component);
            continue;
        };
        let Some(value) = value else { return Ok(None) };
        product = product * value;
    }
    for (index, component) in sampled.iter().enumerate() {
        if !component.equations.is_empty() && !component.may_have_interior() {
            return Ok(None);
        }
        divergence::check_integrable(component)?;
        let Some(value) = sampler.fork(index).divide_variance(sampled.len()).estimate_mass(component)? else {
            return Ok(None);
        };
        product = product * value;
    }
    Ok(Some(product))
}

fn split_components<'a>(dirichlet: &'a Dirichlet, region: &Region, equations: &[Term]) -> Vec<Component<'a>> {
    let conjuncts = if region.as_constant().is_some() { &[] } else { region.conjuncts() };
    let outcomes =
        conjuncts.iter().map(Region::outcomes).chain(equations.iter().map(|term| term.variables().collect()));
    let outcomes: Vec<_> = outcomes.collect();
    let create_component = |members: Vec<usize>| Component {
        dirichlet,
        urns: dirichlet.list_urns(members.iter().flat_map(|&index| outcomes[index].iter().copied())),
        equations: members
            .iter()
            .filter_map(|index| Some(equations[index.checked_sub(conjuncts.len())?].clone()))
            .collect(),
        region: Region::all(members.iter().filter_map(|&index| conjuncts.get(index).cloned())),
    };
    let urns = outcomes.iter().map(|outcomes| dirichlet.list_urns(outcomes.iter().copied()));
    find_connected_components(urns).into_iter().map(create_component).collect()
}
