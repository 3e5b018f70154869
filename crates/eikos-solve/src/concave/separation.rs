//! A root separation bound, which decides whether a linear term is zero at an irrational maximiser.
//!
//! On a face with d coordinates u, let F be Σ nᵢ ln xᵢ(u) for m integer affine forms xᵢ. The maximiser, with
//! yᵢ = nᵢ/xᵢ, is an isolated solution of the m equations fᵢ = yᵢ xᵢ(u) − nᵢ and the d equations gⱼ = Σ yᵢ ∂xᵢ/∂uⱼ.
//! Let ℓ be the logarithm of the 1-norm of an integer polynomial. By the multihomogeneous Bézout theorem and its
//! arithmetic form (D'Andrea, Krick and Sombra, 2013), there are at most D = C(m, d) isolated solutions, and the
//! heights of their u sum to at most H = C(m − 1, d − 1) Σ ℓ(fᵢ) + C(m, d − 1) Σ ℓ(gⱼ). They include the conjugates of
//! the maximiser, so by Liouville's inequality an integer term t is zero there or has ln |t| ≥ −H − D ℓ(t).

use super::Objective;
use crate::{Echelon, Rational, Term, find_connected_components};
use std::collections::BTreeMap;

/// Components with more forms than this have a bound that no enclosure reaches.
const MAX_FORMS: usize = 64;

/// Returns the positive multiple of the non-zero `term` whose coefficients and constant are coprime integers, and the
/// divisor that gives it.
fn to_integer_term(term: &Term) -> (Term, Rational) {
    let divisor = term.content().gcd(term.constant());
    (term.clone() * &divisor.recip(), divisor)
}

fn compute_norm(term: &Term) -> Rational {
    term.coefficients().iter().map(|(_, a)| a.abs()).sum::<Rational>() + term.constant().abs()
}

/// Returns an upper bound on log₂ of the positive `value` that is not negative.
fn bound_log2(value: &Rational) -> Rational {
    value.ceil().numerator().bit_length().into()
}

fn compute_binomial(n: usize, k: usize) -> Rational {
    (0..k).map(|i| Rational::from(n - i) / Rational::from(i + 1)).product()
}

/// Returns a B such that `term`, which is over the nonlinear variables, is zero or at least 2^−B in magnitude at the
/// maximiser of `objective` on `face`. Returns `None` if the objective has an entropy or an event, or if B overflows.
pub(super) fn compute_separation_bits(objective: &Objective, face: &Echelon, term: &Term) -> Option<u32> {
    let term = face.reduce(term).0;
    (objective.entropies.is_empty() && objective.events.is_empty() && !term.is_constant()).then_some(())?;
    // Proportional forms have the same logarithm up to a constant, so their counts add up.
    let mut counts = BTreeMap::<Term, Rational>::new();
    for (variable, count) in objective.positive_counts() {
        let form = face.reduce(&Term::variable(variable)).0;
        if !form.is_constant() {
            *counts.entry(to_integer_term(&form).0).or_default() += count;
        }
    }
    let all_forms: Vec<_> = counts.iter().collect();
    let components = find_connected_components([&term].into_iter().chain(counts.keys()).map(Term::variables));
    let forms: Vec<_> = components[0][1..].iter().map(|index| all_forms[index - 1]).collect();
    let mut column_norms = BTreeMap::<usize, Rational>::new();
    for (variable, a) in forms.iter().flat_map(|(form, _)| form.coefficients()) {
        *column_norms.entry(*variable).or_default() += a.abs();
    }
    // Each coordinate is itself a form, so 1 ≤ d ≤ m.
    let (m, d) = (forms.len(), column_norms.len());
    (m <= MAX_FORMS && (1..=m).contains(&d)).then_some(())?;
    let bilinear_length = |(form, count): &(&Term, &Rational)| {
        bound_log2(&((compute_norm(form) + *count) * Rational::from(count.denominator())))
    };
    let (integer_term, divisor) = to_integer_term(&term);
    let bits = compute_binomial(m - 1, d - 1) * forms.iter().map(bilinear_length).sum::<Rational>()
        + compute_binomial(m, d - 1) * column_norms.values().map(bound_log2).sum::<Rational>()
        + compute_binomial(m, d) * bound_log2(&compute_norm(&integer_term))
        + bound_log2(&divisor.recip());
    bits.to_u64()?.try_into().ok()
}
