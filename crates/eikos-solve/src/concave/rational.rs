//! Rational reconstruction of a maximiser, verified by exact stationarity.

use super::{Face, Objective};
use crate::{Term, find_connected_components};
use eikos_num::{Enclosure, F64_BITS, Field, LogBasis, LogForm, Rational, Real};
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// Returns the first continued-fraction convergent inside `interval`, if its denominator is much smaller than the
/// width of the interval would make likely.
pub(super) fn reconstruct_rational<E: Enclosure>(interval: &E, bits: u32) -> Option<Rational> {
    let (lower, upper) = interval.endpoints()?;
    if interval.sign().is_none() {
        return Some(Rational::ZERO);
    }
    if bits > F64_BITS {
        let (lower, upper) = (lower.to_float().to_rational()?, upper.to_float().to_rational()?);
        let candidate = Rational::simplest_between(&lower, &upper);
        let denominator = Rational::from(candidate.denominator());
        return ((upper - lower) * &denominator * denominator < Rational::new(1, 1000)).then_some(candidate);
    }
    let (lower, upper) = (lower.to_f64(), upper.to_f64());
    let (mut remainder, mut numerators, mut denominators) = (0.5 * (lower + upper), (0.0, 1.0), (1.0, 0.0));
    while denominators.1 * denominators.1 * (upper - lower) < 0.1 && numerators.1 < 1e15 {
        let partial_quotient = remainder.floor();
        (numerators, denominators) = (
            (numerators.1, partial_quotient * numerators.1 + numerators.0),
            (denominators.1, partial_quotient * denominators.1 + denominators.0),
        );
        if (lower..=upper).contains(&(numerators.1 / denominators.1)) {
            return (denominators.1 * denominators.1 * (upper - lower) < 0.1)
                .then(|| Rational::new(numerators.1 as i64, denominators.1 as i64));
        }
        remainder = (remainder - partial_quotient).recip();
    }
    None
}

/// Reconstructs the variables that `is_selected` accepts from their enclosure `x`, and verifies them exactly. No
/// equation of `face` may link them to the other variables, which are returned as zero.
pub(super) fn recover_rational_maximiser<E: Enclosure>(
    objective: &Objective,
    face: &Face,
    x: &[E],
    bits: u32,
    is_selected: &dyn Fn(usize) -> bool,
) -> Option<Vec<Rational>> {
    // Coordinates are often multiples of 1 / total count, and reconstruct at lower precision once scaled by it.
    let total = objective
        .positive_counts()
        .filter(|(i, _)| is_selected(*i))
        .map(|(_, count)| count)
        .sum::<Rational>()
        .max(Rational::ONE);
    let is_log_variable = objective.log_variable_mask();
    // A polynomial of high degree is slow to evaluate at a long rational, and `f64` suggests many spurious ones.
    let is_cheap_to_verify = |candidate: &Rational| {
        bits > F64_BITS || objective.events.is_empty() || candidate.denominator().bit_length() <= 10
    };
    [total, Rational::ONE].into_iter().find_map(|scale| {
        let mut candidate = vec![Rational::ZERO; x.len()];
        for &j in face.free_variables().iter().filter(|&&j| is_selected(j)) {
            candidate[j] =
                reconstruct_rational(&x[j].mul_rational(&scale, bits), bits).filter(is_cheap_to_verify)? / &scale;
        }
        face.echelon.back_substitute(&mut candidate, 0, |pivot| face.is_nonlinear[pivot] && is_selected(pivot));
        let is_enclosed = |i: usize| {
            (candidate[i].is_positive() || !is_log_variable[i])
                && (E::from_rational(&candidate[i], bits) - &x[i]).sign().is_none_or(Ordering::is_eq)
        };
        let is_in_domain = face.nonlinear_variables().filter(|&i| is_selected(i)).all(is_enclosed)
            && objective.events.iter().all(|(event, _)| event.evaluate(&candidate, 0).is_positive());
        (is_in_domain && is_stationary(objective, face, &candidate)).then_some(candidate)
    })
}

/// Returns the exact value of `term`, if the connected component of its variables is rational at the maximiser.
pub(super) fn recover_rational_term<E: Enclosure>(
    objective: &Objective,
    face: &Face,
    x: &[E],
    bits: u32,
    term: &Term,
) -> Option<Rational> {
    // A variable that one equation fixes is eliminated first, so it connects no others.
    let mut is_fixed = vec![false; x.len()];
    for row in face.equations().filter(|row| row.coefficients().len() == 1 && objective.entropies.is_empty()) {
        row.variables().for_each(|i| is_fixed[i] = true);
    }
    let links = |row: &Term| Vec::from_iter(row.variables().filter(|&i| !is_fixed[i]));
    let rows = [term].into_iter().chain(face.equations()).map(links);
    let links: Vec<_> = rows.chain(objective.entropies.iter().cloned()).collect();
    let mut is_linked = is_fixed.clone();
    find_connected_components(&links).first()?.iter().flat_map(|&link| &links[link]).for_each(|&i| is_linked[i] = true);
    let is_proper_component = objective.events.is_empty() && face.nonlinear_variables().any(|i| !is_linked[i]);
    is_proper_component
        .then(|| recover_rational_maximiser(objective, face, x, bits, &|i| is_linked[i]))
        .flatten()
        .map(|point| term.evaluate_exact(&point))
}

/// Returns true if the reduced gradient of nᵢ/xᵢ − ln xᵢ / H is exactly zero, over the non-zero log variables of `x`.
///
/// Over a coprime basis, ln xᵢ / H is a rational plus rational multiples of each ln p / H. It is enough that each of
/// those rational vectors vanishes along the face.
fn is_stationary(objective: &Objective, face: &Face, x: &[Rational]) -> bool {
    let mut rational_part = vec![Rational::ZERO; x.len()];
    objective
        .positive_counts()
        .filter(|(i, _)| x[*i].is_positive())
        .for_each(|(i, count)| rational_part[i] = count / &x[i]);
    for (event, count) in &objective.events {
        event
            .partial_derivatives()
            .for_each(|(i, derivative)| rational_part[i] += count * derivative.evaluate(x, 0) / event.evaluate(x, 0));
    }
    let basis = LogBasis::new(objective.entropies.iter().flatten().map(|&i| &x[i]));
    let mut log_parts = BTreeMap::<(LogForm, usize), Vec<Rational>>::new();
    for urn in objective.entropies.iter().filter(|urn| x[urn[0]].is_positive()) {
        let (scale, entropy) = basis.entropy(&Vec::from_iter(urn.iter().map(|&i| x[i].clone()))).to_monic();
        let Some((leading_index, _)) = entropy.terms().next() else { return false };
        for &i in urn {
            let mut ln = basis.ln(&x[i]);
            let leading_coefficient =
                ln.terms().find(|&(index, _)| index == leading_index).map_or(Rational::ZERO, |(_, a)| a.clone());
            ln.add_multiple(&-&leading_coefficient, &entropy);
            rational_part[i] -= leading_coefficient / &scale;
            for (index, a) in ln.terms() {
                log_parts.entry((entropy.clone(), index)).or_insert_with(|| vec![Rational::zero(); x.len()])[i] =
                    a / &scale;
            }
        }
    }
    [rational_part].into_iter().chain(log_parts.into_values()).all(|mut vector| {
        face.reduce_gradient(&mut vector, 0);
        vector.iter().all(Rational::is_zero)
    })
}
