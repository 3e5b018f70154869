//! Verified maximisation of F(x) = Σ nᵢ ln xᵢ + Σ ln H(urn) on a polytope.
//!
//! A variable is *nonlinear* if F depends on it, and *zero-cost* otherwise. F is strictly concave in the nonlinear
//! variables, so their values are the same at every maximiser.
//!
//! An untrusted floating-point search proposes an active set as a [`Certificate`]. The checker verifies the KKT
//! conditions for it in exact and interval arithmetic, and encloses the maximiser.

mod certificate;
mod face;
mod global;
mod gram;
mod hessian;
mod kkt;
mod level_set;
mod maximise;
mod optimum;
mod presolve;
mod rational;
mod separation;
mod symmetry;

pub use certificate::{Certificate, CertificateError};
pub(crate) use face::Face;
pub use global::MAX_BOXES;
pub(crate) use hessian::IntervalHessian;
pub use kkt::MaximiserEnclosure;
pub use level_set::{LevelMaximum, LevelSet};
pub use maximise::SolveStatus;
pub use optimum::{DualSolution, MAX_PRECISION_BITS, OBJECTIVE_PRECISION_BITS, Optimum};

use crate::{Constraint, Polynomial};
use eikos_num::{Enclosure, Product, Rational};

/// The objective function F.
#[derive(Clone, Debug, Default)]
pub struct Objective {
    /// Each nᵢ ≥ 0.
    pub counts: Vec<Rational>,
    /// The variables of each entropy. They are disjoint, and the constraints must fix the sum of each at 1.
    pub entropies: Vec<Vec<usize>>,
    /// Additional terms m ln P(x), which need not be concave. Each set of a polynomial must be a single variable.
    pub events: Vec<(Polynomial, Rational)>,
}

/// An objective on the non-negative solutions of linear constraints, which must imply x ≤ 1. `<` is relaxed to `≤`.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The function to maximise.
    pub objective: Objective,
    /// The constraints.
    pub rows: Vec<Constraint>,
}

impl Objective {
    /// For each variable, whether F depends on it.
    pub fn nonlinear_variable_mask(&self) -> Vec<bool> {
        let mut mask = self.log_variable_mask();
        self.events
            .iter()
            .flat_map(|(event, _)| event.partial_derivatives())
            .for_each(|(variable, _)| mask[variable] = true);
        mask
    }

    /// For each variable, whether F takes its logarithm. Such a variable is positive at a maximiser if it can be.
    pub fn log_variable_mask(&self) -> Vec<bool> {
        let mut mask: Vec<_> = self.counts.iter().map(Rational::is_positive).collect();
        self.entropies.iter().flatten().for_each(|&variable| mask[variable] = true);
        mask
    }

    fn positive_counts(&self) -> impl Iterator<Item = (usize, &Rational)> {
        self.counts.iter().enumerate().filter(|(_, count)| count.is_positive())
    }

    /// Returns e^F(`x`) exactly.
    pub fn evaluate_exp(&self, x: &[Rational]) -> Product {
        let mut product = Product::default();
        self.positive_counts().for_each(|(i, count)| product.mul_power(x[i].clone(), count.clone()));
        self.entropies.iter().for_each(|urn| product.mul_entropy(&Vec::from_iter(urn.iter().map(|&i| x[i].clone()))));
        self.events.iter().for_each(|(event, count)| product.mul_power(event.evaluate(x, 0), count.clone()));
        product
    }

    /// Encloses F over the box `x`.
    fn evaluate<E: Enclosure>(&self, x: &[E], bits: u32) -> E {
        let entropies = self.entropies.iter().map(|urn| (-E::sum(urn.iter().map(|&i| x[i].ln() * &x[i]))).ln());
        let events = self.events.iter().map(|(event, count)| event.evaluate(x, bits).ln().mul_rational(count, bits));
        E::sum(
            self.positive_counts().map(|(i, count)| x[i].ln().mul_rational(count, bits)).chain(entropies).chain(events),
        )
    }

    /// Encloses ∇F over the box `x`, up to a constant for each entropy, which the fixed sum of its urn cancels.
    pub(crate) fn gradient<E: Enclosure>(&self, x: &[E], bits: u32) -> Vec<E> {
        let mut gradient = vec![E::zero(); x.len()];
        self.positive_counts().for_each(|(i, count)| gradient[i] = E::from_rational(count, bits) / &x[i]);
        for urn in &self.entropies {
            let logs: Vec<_> = urn.iter().map(|&i| x[i].ln()).collect();
            let negated_entropy = E::sum(urn.iter().zip(&logs).map(|(&i, ln)| ln.clone() * &x[i]));
            urn.iter()
                .zip(logs)
                .for_each(|(&i, ln)| gradient[i] += &(ln / &negated_entropy - &E::from_rational(&Rational::ONE, bits)));
        }
        for (event, count) in &self.events {
            let weight = E::from_rational(count, bits) / &event.evaluate(x, bits);
            event
                .partial_derivatives()
                .for_each(|(i, derivative)| gradient[i] += &(derivative.evaluate(x, bits) * &weight));
        }
        gradient
    }
}
