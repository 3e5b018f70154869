//! Polytopes given by their vertices.

use crate::{Constraint, Rational, SignOracle, Term};
use eikos_num::UndecidedReason;
use eikos_solve::{Dictionary, find_bounded_feasible_point, find_farkas_multipliers};
use std::cmp::Ordering;

/// The convex hull of some vertices.
#[derive(Debug)]
pub struct Hull {
    outcomes: Vec<usize>,
    /// For each outcome, its weight as a term over the convex coefficients of the vertices.
    weight_terms: Vec<Term>,
    vertex_count: usize,
}

impl Hull {
    pub(crate) fn new(outcomes: Vec<usize>, vertices: Vec<Vec<Rational>>) -> Self {
        let weight_term = |column: usize| {
            let coordinates = vertices.iter().map(|vertex| vertex.get(column).cloned().unwrap_or_default());
            Term::new(coordinates.enumerate(), Rational::ZERO)
        };
        Self { weight_terms: (0..outcomes.len()).map(weight_term).collect(), outcomes, vertex_count: vertices.len() }
    }

    /// The outcomes that it constrains.
    pub fn outcomes(&self) -> &[usize] {
        &self.outcomes
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// Lists the vertices, each with a coordinate for every one of [`Self::outcomes`].
    pub fn list_vertices(&self) -> Vec<Vec<Rational>> {
        let get_coordinate = |term: &Term, vertex| term.coefficient(vertex).cloned().unwrap_or_default();
        (0..self.vertex_count)
            .map(|vertex| self.weight_terms.iter().map(|term| get_coordinate(term, vertex)).collect())
            .collect()
    }

    /// Returns the equations of a convex combination, whose coefficients are the variables from `first_variable` on.
    pub fn equations(&self, first_variable: usize) -> impl Iterator<Item = Constraint> + '_ {
        let sum_to_one =
            Constraint::equal(Term::sum_of(first_variable..first_variable + self.vertex_count), Rational::ONE.into());
        let weight_terms = self
            .weight_terms
            .iter()
            .map(move |weight_term| weight_term.rename_variables(|vertex| Some(first_variable + vertex)));
        weight_terms
            .zip(&self.outcomes)
            .map(|(weight_term, &o)| Constraint::equal(weight_term, Term::variable(o)))
            .chain([sum_to_one])
    }

    /// Writes the first vertex into `weights`.
    pub(crate) fn write_first_vertex(&self, weights: &mut [Rational]) {
        for (weight_term, &outcome) in self.weight_terms.iter().zip(&self.outcomes) {
            weights[outcome] = weight_term.coefficient(0).cloned().unwrap_or_default();
        }
    }

    /// Returns the equations, over the convex coefficients, of a combination that equals the world `weights`.
    fn to_membership_system(&self, weights: &[Rational]) -> Vec<Constraint> {
        let equate =
            |(term, &outcome): (&Term, &usize)| Constraint::equal(term.clone(), weights[outcome].clone().into());
        let sum_to_one = Constraint::equal(Term::sum_of(0..self.vertex_count), Rational::ONE.into());
        self.weight_terms.iter().zip(&self.outcomes).map(equate).chain([sum_to_one]).collect()
    }

    /// Returns convex coefficients of the vertices that give the world `weights`, or `None` if it is outside.
    ///
    /// # Panics
    ///
    /// Panics if an outcome of the hull is out of bounds for `weights`, as does [`Self::find_separating_direction`].
    pub fn find_coefficients(&self, weights: &[Rational]) -> Option<Vec<Rational>> {
        find_bounded_feasible_point(self.vertex_count, &self.to_membership_system(weights))
    }

    /// Returns a direction in which the world `weights` is further than every vertex, or `None` if it is inside.
    pub fn find_separating_direction(&self, weights: &[Rational]) -> Option<Vec<Rational>> {
        let multipliers = find_farkas_multipliers(self.vertex_count, &self.to_membership_system(weights))?;
        Some(multipliers[..self.outcomes.len()].iter().map(|multiplier| -multiplier).collect())
    }

    /// Returns true if the hull contains the point `oracle`, which may be irrational.
    ///
    /// The rational world `nearby` suggests a proof: a direction that separates it, or its convex coefficients with a few
    /// adjusted. Only if that fails is the whole system solved by exact pivoting.
    ///
    /// # Errors
    ///
    /// Propagates an undecided sign from `oracle`.
    #[doc(hidden)]
    pub fn contains_point(&self, oracle: &impl SignOracle, nearby: &[Rational]) -> Result<bool, UndecidedReason> {
        let size = nearby.len();
        let solve = |fixed_coefficients: &[Option<Term>]| {
            let mut system = Dictionary::with_parameters((0..size + self.vertex_count).map(|i| i < size).collect());
            let get_fixed = |i: usize| fixed_coefficients.get(i.checked_sub(size)?)?.as_ref();
            self.equations(size)
                .for_each(|row| system.add(&Constraint { term: row.term.substitute_variables(get_fixed), ..row }));
            system.solve_with_parameters(&|term| oracle.sign_of(term))
        };
        let adjusted_count = 2 * (self.outcomes.len() + 1);
        if self.vertex_count > adjusted_count {
            if let Some(coefficients) = self.find_coefficients(nearby) {
                let mut order: Vec<_> = (0..self.vertex_count).collect();
                order.sort_by_cached_key(|&vertex| std::cmp::Reverse(coefficients[vertex].to_f64().to_bits()));
                let mut fixed: Vec<_> = coefficients.into_iter().map(|coefficient| Some(coefficient.into())).collect();
                order[..adjusted_count].iter().for_each(|&vertex| fixed[vertex] = None);
                let is_nearby = |&o: &usize| {
                    oracle.sign_of(&(Term::variable(o) - Term::from(nearby[o].clone()))).is_ok_and(Ordering::is_eq)
                };
                if self.outcomes.iter().all(is_nearby) || solve(&fixed) == Ok(true) {
                    return Ok(true);
                }
            } else if let Some(direction) = self.find_separating_direction(nearby) {
                let projections = self
                    .weight_terms
                    .iter()
                    .zip(&direction)
                    .fold(Term::default(), |sum, (term, a)| sum.add_multiple(a, term));
                let project = |vertex| projections.coefficient(vertex).cloned().unwrap_or_default();
                let support = (0..self.vertex_count).map(project).max().unwrap_or_default();
                if oracle
                    .sign_of(&Term::new(self.outcomes.iter().copied().zip(direction), -support))
                    .is_ok_and(Ordering::is_gt)
                {
                    return Ok(false);
                }
            }
        }
        solve(&[])
    }
}
