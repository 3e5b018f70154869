//! The recognition of one odds ratio, for the exact test of two rates.

use eikos_belief::{Model, NonlinearAtom, Region, Term};
use eikos_solve::Sense;

use crate::exact;
use crate::finding::PValue;

/// The exact p-value, if `null` is a · d ≤ r · b · c for the weights of four disjoint sets of outcomes, where a and b
/// are in one urn, and so are c and d. The test is conditional on the draws in a or b, and on those in c or d.
pub(super) fn compute_p_value(model: &Model, null: &Region) -> Option<PValue> {
    let atom = null.as_nonlinear()?;
    let NonlinearAtom::Comparison { polynomial, sense: Sense::Less | Sense::LessOrEqual } = &*atom else { return None };
    let mut monomials = polynomial.to_monomials();
    monomials.sort_by_key(|monomial| monomial.coefficient.is_negative());
    let [left, right] = &monomials[..] else { return None };
    let ([a, d], [b, c]) = (&left.factors[..], &right.factors[..]) else { return None };
    let find_urn = |term: &Term| {
        let urn = model.space().urn_of(term.variables().next()?);
        let is_total = term.constant().is_zero()
            && term.coefficients().iter().all(|(outcome, a)| a.is_one() && model.space().urn_of(*outcome) == urn);
        is_total.then_some(urn)
    };
    let (b, c) = if find_urn(a)? == find_urn(b)? { (b, c) } else { (c, b) };
    let are_disjoint =
        [a, b, c, d].iter().map(|term| term.coefficients().len()).sum::<usize>() == null.outcomes().len();
    if !are_disjoint
        || find_urn(a)? != find_urn(b)?
        || find_urn(c)? != find_urn(d)?
        || !left.coefficient.is_positive()
        || !right.coefficient.is_negative()
    {
        return None;
    }
    let count = |term: &Term| term.variables().map(|outcome| model.evidence().count(outcome) as f64).sum();
    exact::compute_odds_ratio_p_value(
        [[count(a), count(b)], [count(d), count(c)]],
        (-&right.coefficient / &left.coefficient).to_f64().ln(),
    )
}
