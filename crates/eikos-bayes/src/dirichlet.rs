//! Independent Dirichlet distributions on the urns, with indistinguishable outcomes merged.

use eikos_num::Rational;
use eikos_space::{Constraint, Space, Term};
use rustc_hash::FxHashMap;

/// A sum of Dirichlet weights is a Dirichlet weight. So outcomes with equal coefficients in every constraint form one
/// category, whose first outcome carries the whole weight while the others have none.
#[derive(Clone)]
pub struct Dirichlet<'a> {
    pub space: &'a Space,
    /// For each urn, the outcomes that stand for its categories.
    pub categories: Vec<Vec<usize>>,
    /// The parameter of each category, and 0 for every other outcome.
    pub shapes: Vec<Rational>,
}

impl<'a> Dirichlet<'a> {
    /// Merges the outcomes of an urn that have the same entry of `classes`, and adds up their `parameters`.
    pub fn new(space: &'a Space, classes: &[usize], parameters: &[Rational]) -> Self {
        let mut shapes = vec![Rational::ZERO; parameters.len()];
        let mut first_outcomes = FxHashMap::default();
        for (outcome, parameter) in parameters.iter().enumerate() {
            shapes[*first_outcomes.entry((space.urn_of(outcome), classes[outcome])).or_insert(outcome)] += parameter;
        }
        Self::from_shapes(space, shapes)
    }

    pub fn from_shapes(space: &'a Space, shapes: Vec<Rational>) -> Self {
        let list_categories = |urn: &std::ops::Range<usize>| urn.clone().filter(|&i| !shapes[i].is_zero()).collect();
        Self { space, categories: space.ranges().iter().map(list_categories).collect(), shapes }
    }

    pub fn list_shapes(&self, urn: usize) -> impl Iterator<Item = &Rational> + Clone {
        self.categories[urn].iter().map(|&category| &self.shapes[category])
    }

    /// Rewrites `term` over the categories. The last category of an urn with one or two is eliminated.
    pub fn normalise_term(&self, term: &Term) -> Term {
        let (mut coefficients, mut constant) = (Vec::new(), term.constant().clone());
        for (outcome, coefficient) in term.coefficients().iter().filter(|(outcome, _)| !self.shapes[*outcome].is_zero())
        {
            match self.categories[self.space.urn_of(*outcome)][..] {
                [_] => constant += coefficient,
                [first, last] if last == *outcome => {
                    constant += coefficient;
                    coefficients.push((first, -coefficient));
                }
                _ => coefficients.push((*outcome, coefficient.clone())),
            }
        }
        Term::new(coefficients, constant)
    }

    /// Lists the distinct urns of `outcomes` whose weights can vary, in increasing order.
    pub fn list_urns(&self, outcomes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let urns = outcomes.into_iter().map(|outcome| self.space.urn_of(outcome));
        let mut urns: Vec<_> = urns.filter(|&urn| self.categories[urn].len() > 1).collect();
        urns.sort_unstable();
        urns.dedup();
        urns
    }

    /// The constraint that the categories of `urn` sum to 1.
    pub fn create_sum_constraint(&self, urn: usize) -> Constraint {
        Constraint::equal(Term::sum_of(self.categories[urn].iter().copied()), Rational::ONE.into())
    }

    /// Returns the world in which the categories of each urn have equal weights.
    pub fn compute_centre(&self) -> Vec<Rational> {
        let mut weights = vec![Rational::ZERO; self.shapes.len()];
        for categories in &self.categories {
            categories.iter().for_each(|&category| weights[category] = Rational::from(categories.len()).recip());
        }
        weights
    }
}
