//! Whether a Dirichlet density has a finite integral over a slice.
//!
//! Near a face of codimension c on which the weights of a set S vanish, the integral behaves like
//! ∫ r^(c − 1 + Σ_S (aᵢ − 1)) dr. So it diverges exactly if c + Σ_S (aᵢ − 1) ≤ 0 for some face.

use eikos_num::{Rational, UndecidedReason};
use eikos_space::{Constraint, Sense, Term};
use rustc_hash::FxHashSet;

use crate::BayesError;
use crate::mass::Component;
use crate::slice::create_linear_system;

/// The maximum number of linear programs that the search of the faces solves.
const MAX_PROGRAM_COUNT: usize = 100_000;

/// Checks the polytope of the linear conjuncts of `component`, which must have an interior.
pub fn check_integrable(component: &Component) -> Result<(), BayesError> {
    let Component { dirichlet, urns, equations, .. } = component;
    let categories = component.list_categories();
    let singular: Vec<_> = categories.iter().copied().filter(|&i| dirichlet.shapes[i] < Rational::ONE).collect();
    if equations.is_empty() || singular.is_empty() {
        return Ok(());
    }
    let (mut system, echelon) = (create_linear_system(dirichlet, urns, equations), component.eliminate_equations());
    // Each slack is non-negative, and the first are the weights.
    let mut slacks: Vec<_> = categories.iter().map(|&category| Term::variable(category)).collect();
    for constraint in component.list_linear_constraints() {
        system.add(&constraint.closure());
        slacks.push(-constraint.term);
    }
    let (mut pending, mut seen, mut program_count) = (vec![(system, Vec::new())], FxHashSet::default(), 0);
    while let Some((parent, parent_zeros)) = pending.pop() {
        for &category in singular.iter().filter(|category| !parent_zeros.contains(*category)) {
            program_count += slacks.len();
            if program_count > MAX_PROGRAM_COUNT {
                return Err(UndecidedReason::IntegrationLimit.into());
            }
            let mut face = parent.clone();
            face.add(&Constraint { term: Term::variable(category), sense: Sense::Equal });
            if !face.solve() {
                continue;
            }
            let tight: Vec<_> =
                (0..slacks.len()).filter(|&i| face.maximise(&slacks[i]).is_some_and(|max| max.is_zero())).collect();
            let zeros: Vec<_> = tight.iter().filter_map(|&index| categories.get(index).copied()).collect();
            let mut face_echelon = echelon.clone();
            tight.iter().for_each(|&index| face_echelon.insert(&slacks[index], |variable| variable));
            let codimension = face_echelon.rows().len() - echelon.rows().len();
            let shape_sum: Rational = zeros.iter().map(|&zero| &dirichlet.shapes[zero]).sum();
            if &shape_sum + Rational::from(codimension) <= zeros.len().into() {
                return Err(BayesError::InfiniteDensity);
            }
            // The codimension of a face is at least its number of zeros less the number of equations.
            if shape_sum < equations.len().into() && seen.insert(tight) {
                pending.push((face, zeros));
            }
        }
    }
    Ok(())
}
