//! The mass of a Boolean combination of orders, by iterated integration.
//!
//! The rates of two-outcome urns are independent Beta variables. The weights of one urn are in the same order as the
//! independent Gamma variables that they normalise. Either way, a formula splits into disjoint partial orders, and the
//! probability of each is an iterated integral in one variable.

mod density;
mod enclosure;
mod fraction;
mod mesh;
mod piece;
mod poset;
mod recognition;
mod tape;

use std::ops::Add;

use eikos_num::Rational;
use eikos_num::execution::parallel;
use rayon::prelude::*;

use self::poset::Poset;
use self::recognition::OrderFormula;
use self::tape::Tape;
use crate::mass::Component;
use crate::value::Value;

/// The component is no order, or is past a limit of the method, so it must be sampled.
#[derive(Debug)]
pub struct NotApplicable;

/// The distribution of the variables of an order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// The density is x^(a − 1) (1 − x)^(b − 1) on (0, 1).
    Beta,
    /// The density is x^(a − 1) e^(−bx) on (0, ∞).
    Gamma,
}

/// A variable with an unnormalised density of its [`Family`], which is zero outside its bounds.
#[derive(Clone)]
struct Variable {
    a: Rational,
    b: Rational,
    lower_bound: Option<Rational>,
    upper_bound: Option<Rational>,
}

impl Variable {
    fn integrate_without_bounds(&self, family: Family) -> Value {
        match family {
            Family::Beta => Value::compute_beta([&self.a, &self.b].into_iter()),
            Family::Gamma => Value::compute_gamma(&self.a) / Value::compute_power(&self.b, &self.a),
        }
    }
}

/// Returns the mass of `component`, or `None` if it is zero.
pub fn integrate_order(component: &Component) -> Result<Option<Value>, NotApplicable> {
    let formula = OrderFormula::new(component)?;
    let posets = poset::split_into_posets(&formula)?;
    let integrate = |poset: &Poset| {
        poset
            .split_components(&formula)
            .iter()
            .map(|(variables, edges)| integrate_connected(formula.family, variables, edges))
            .product()
    };
    let masses: Result<Vec<Value>, _> = match &posets[..] {
        // One order starts no threads.
        [poset] => [integrate(poset)].into_iter().collect(),
        _ => parallel(|scope| posets.par_iter().map(|poset| scope.enter(|| integrate(poset))).collect()),
    };
    Ok(masses?.into_iter().reduce(Value::add).map(|sum| sum * formula.constant_factor))
}

/// Integrates the densities of `variables` where each of `edges`, a connected Hasse diagram, is increasing.
fn integrate_connected(
    family: Family,
    variables: &[Variable],
    edges: &[(usize, usize)],
) -> Result<Value, NotApplicable> {
    if let [variable @ Variable { lower_bound: None, upper_bound: None, .. }] = variables {
        return Ok(variable.integrate_without_bounds(family));
    }
    let tape = Tape::compile(variables.len(), edges)?;
    match fraction::integrate_exactly(family, variables, &tape) {
        Some(fraction) => Ok(fraction.into()),
        None => enclosure::enclose_integral(family, variables, &tape),
    }
}

#[test]
fn bounds_contain_the_fraction() {
    use rand::prelude::*;
    for seed in 0..150 {
        let rng = &mut rand::rngs::Xoshiro256PlusPlus::seed_from_u64(seed);
        let (family, size) = (if seed % 3 == 0 { Family::Gamma } else { Family::Beta }, rng.random_range(2..7));
        let mut create_variable = |_| Variable {
            a: rng.random_range(1..6).into(),
            b: rng.random_range(1..5).into(),
            lower_bound: (family == Family::Beta && rng.random_bool(0.2))
                .then(|| Rational::new(rng.random_range(1..4), 7)),
            upper_bound: (family == Family::Beta && rng.random_bool(0.2))
                .then(|| Rational::new(rng.random_range(3..6), 6)),
        };
        let variables: Vec<_> = (0..size).map(&mut create_variable).collect();
        let mut edges: Vec<_> =
            (1..2 * size).map(|i| (rng.random_range(0..1 + i % (size - 1)), 1 + i % (size - 1))).collect();
        edges.sort_unstable();
        edges.dedup();
        let tape = Tape::compile(size, &edges).unwrap();
        let exact = Value::from(fraction::integrate_exactly(family, &variables, &tape).unwrap());
        let error = (enclosure::enclose_integral(family, &variables, &tape).unwrap() / exact).ln();
        assert!(
            error.lower() <= 0.0 && 0.0 <= error.upper() && error.upper() - error.lower() < 1e-10,
            "seed {seed}: {error:?}"
        );
    }
}
