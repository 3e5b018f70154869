//! The laws of an algebraic domain, as a test that any implementation can run.

use std::cmp::Ordering;

use super::Algebra;

/// A law that fails, with a counterexample.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{law}` fails for (a, b, c) = {values:?}")]
pub struct LawViolation<V> {
    /// The law, in terms of a, b and c.
    pub law: &'static str,
    /// a, b and c.
    pub values: [V; 3],
}

/// Checks every law on every triple drawn from `samples`, ⊥ and ⊤. The samples must lie between ⊥ and ⊤.
///
/// The laws are those that elimination in a network relies on: (⊕, ⊥) and (⊗, ⊤) are commutative monoids, ⊗
/// distributes over ⊕ (Alg3) and ⊥ absorbs, both respect the order, and conditioning undoes ⊗ (Alg2) and gives a
/// normalised measure (Alg1).
///
/// # Errors
///
/// Returns the first law that fails.
pub fn check_laws<A: Algebra>(domain: &A, samples: &[A::Value]) -> Result<(), LawViolation<A::Value>> {
    let values = [samples, &[domain.bottom(), domain.top()]].concat();
    for a in &values {
        for b in &values {
            for c in &values {
                if let Some(law) = find_violated_law(domain, a, b, c) {
                    return Err(LawViolation { law, values: [a.clone(), b.clone(), c.clone()] });
                }
            }
        }
    }
    Ok(())
}

fn find_violated_law<A: Algebra>(domain: &A, a: &A::Value, b: &A::Value, c: &A::Value) -> Option<&'static str> {
    let (bottom, top) = (&domain.bottom(), &domain.top());
    let plus = |x: &_, y: &_| domain.plus(x, y);
    let times = |x: &_, y: &_| domain.times(x, y);
    let is_equivalent = |x: &_, y: &_| domain.is_equivalent(x, y);
    let at_most = |x: &_, y: &_| is_equivalent(x, y) || domain.compare(x, y) == Some(Ordering::Less);
    let union = &plus(a, b);
    let conditionals = domain.condition(a, union).zip(domain.condition(b, union));
    let mut accumulated = c.clone();
    domain.add_products(&mut accumulated, [(a, b), (b, c)].into_iter());
    let laws = [
        ("⊥ ≤ a ≤ ⊤", at_most(bottom, a) && at_most(a, top)),
        ("a ≤ b iff b ≥ a", domain.compare(a, b) == domain.compare(b, a).map(Ordering::reverse)),
        ("a total order compares a and b", !domain.is_total() || domain.compare(a, b).is_some()),
        ("a ≤ b ≤ c implies a ≤ c", !(at_most(a, b) && at_most(b, c)) || at_most(a, c)),
        ("a ⊕ ⊥ = a", is_equivalent(&plus(a, bottom), a)),
        ("a ⊗ ⊤ = a", is_equivalent(&times(a, top), a)),
        ("a ⊗ ⊥ = ⊥", domain.is_bottom(&times(a, bottom))),
        ("a ⊕ b = b ⊕ a", is_equivalent(union, &plus(b, a))),
        ("a ⊗ b = b ⊗ a", is_equivalent(&times(a, b), &times(b, a))),
        ("(a ⊕ b) ⊕ c = a ⊕ (b ⊕ c)", is_equivalent(&plus(union, c), &plus(a, &plus(b, c)))),
        ("(a ⊗ b) ⊗ c = a ⊗ (b ⊗ c)", is_equivalent(&times(&times(a, b), c), &times(a, &times(b, c)))),
        ("(a ⊕ b) ⊗ c = (a ⊗ c) ⊕ (b ⊗ c)", is_equivalent(&times(union, c), &plus(&times(a, c), &times(b, c)))),
        ("a ≤ b implies a ⊕ c ≤ b ⊕ c", !at_most(a, b) || at_most(&plus(a, c), &plus(b, c))),
        ("a ≤ b implies a ⊗ c ≤ b ⊗ c", !at_most(a, b) || at_most(&times(a, c), &times(b, c))),
        ("`add_products` is ⊕ after ⊗", is_equivalent(&accumulated, &plus(&plus(c, &times(a, b)), &times(b, c)))),
        ("one may condition on a ⊕ b unless it is ⊥", conditionals.is_none() == domain.is_bottom(union)),
        ("(a | a ⊕ b) ⊗ (a ⊕ b) = a", conditionals.as_ref().is_none_or(|(x, _)| is_equivalent(&times(x, union), a))),
        ("(a | a ⊕ b) ⊕ (b | a ⊕ b) = ⊤", conditionals.as_ref().is_none_or(|(x, y)| is_equivalent(&plus(x, y), top))),
    ];
    laws.into_iter().find(|(_, holds)| !holds).map(|(law, _)| law)
}

#[cfg(test)]
mod tests {
    use eikos_num::Rational;

    use super::super::*;

    fn sample_probabilities() -> Vec<Rational> {
        ["1/3", "1/2", "0.9", "1e-70", "1e-80", "3e-155", "1e-400"].map(|p| p.parse().unwrap()).to_vec()
    }

    #[test]
    fn standard_domains_satisfy_the_laws() {
        let exact = sample_probabilities();
        check_laws(&Probability, &exact).unwrap();
        check_laws(&Possibility::Minimum, &exact).unwrap();
        check_laws(&Possibility::Product, &exact).unwrap();
        check_laws(&Ranking, &[1, 2, 7, u32::MAX].map(Rank::new)).unwrap();
        let floats: Vec<_> = exact.iter().filter_map(WideFloat::from_probability).collect();
        check_laws(&FloatProbability, &floats).unwrap();
        let entries = [Rational::ZERO, exact[0].clone(), Rational::ONE].map(Some);
        let pairs: Vec<_> = entries.iter().flat_map(|a| entries.iter().map(|b| vec![a.clone(), b.clone()])).collect();
        check_laws(&ProbabilitySet { size: 2 }, &pairs).unwrap();
    }

    #[test]
    fn detects_value_above_top() {
        assert_eq!(check_laws(&Probability, &[Rational::from(2)]).unwrap_err().law, "⊥ ≤ a ≤ ⊤");
    }

    #[test]
    fn wide_floats_keep_their_digits_far_below_f64() {
        let tenth = WideFloat::new(0.1).unwrap();
        let tiny = (0..5000).fold(WideFloat::new(0.25).unwrap(), |p, _| FloatProbability.times(&p, &tenth));
        assert_eq!(format!("{tiny:.6}"), "2.5e-5001");
        assert_eq!(
            format!("{tenth} {:.2} {}", WideFloat::new(1.26e-7).unwrap(), FloatProbability.bottom()),
            "0.1 1.3e-7 0"
        );
    }
}
