//! The checker accepts the search's proofs, and no change to one makes it accept a false bound.

use eikos_check::nonlinear::{BoxStep, Proof};
use eikos_nonlinear::{Goal, Optimum, Translation};
use eikos_plausibility::Map;
use eikos_space::{Ratio, Rational, Relation, Space, Term};
use eikos_update::Evidence;

/// Solves w(a) w(b) ≤ 1/100, which has two local maxima; an odds ratio of 1; and w(a)² + w(b)² = 1/2, an irrational curve.
fn solve_examples() -> Vec<Optimum> {
    let space = Space::single(["a", "b", "c", "d"]).unwrap();
    let multiply = |left, right| Ratio::from(Term::variable(left)).multiply(&Term::variable(right).into()).unwrap();
    let squares = Ratio::sum(vec![multiply(0, 0), multiply(1, 1)]).unwrap();
    let regions = [
        multiply(0, 1).compare(&space, Relation::LessOrEqual, &Rational::new(1, 100).into()),
        multiply(0, 3).compare(&space, Relation::Equal, &multiply(1, 2)),
        squares.compare(&space, Relation::Equal, &Rational::new(1, 2).into()),
    ];
    let evidence = Evidence::from_counts(&space, [21, 19, 3, 12]).unwrap();
    let solve =
        |region| Translation::new(&space, &Map::Uniform, &evidence, &[&region]).unwrap().maximise(0, Goal::default());
    regions.into_iter().map(Result::unwrap).map(solve).collect()
}

fn list_steps(proof: &mut Proof) -> &mut Vec<BoxStep> {
    &mut proof.upper.as_mut().unwrap().1.components[0].steps
}

#[test]
fn bounds_are_tight_and_verified() {
    for optimum in solve_examples() {
        assert!(optimum.lower < -1.0 && (0.0..1e-7).contains(&(optimum.upper - optimum.lower)), "{optimum:?}");
        assert_eq!(optimum.proof.verify(), Ok(()));
    }
}

#[test]
fn false_lower_bound_is_rejected_with_any_witness() {
    for optimum in solve_examples() {
        for (weight, factor) in
            (0..3).flat_map(|weight| [(1, 1), (11, 10), (9, 10), (3, 1)].map(|factor| (weight, factor)))
        {
            let mut proof = (*optimum.proof).clone();
            let (lower, witness) = proof.lower.as_mut().unwrap();
            *lower = optimum.upper + 1e-6;
            witness.weights[weight] = &witness.weights[weight] * Rational::new(factor.0, factor.1);
            assert!(proof.verify().is_err(), "weight {weight} times {factor:?}");
        }
    }
}

#[test]
fn false_upper_bound_is_rejected_with_any_steps() {
    let corrupt = |steps: &mut Vec<BoxStep>, index: usize, factor: f64| match &mut steps[index] {
        _ if factor == 0.0 => drop(steps.remove(index)),
        BoxStep::Dual(level, rows, logs) => {
            *level -= 1.0;
            rows.iter_mut().chain(logs).for_each(|row| row.1 *= factor);
        }
        BoxStep::Quadratic(level, quadratic) => {
            *level -= 1.0;
            quadratic.multipliers.iter_mut().for_each(|row| (row.1, row.2) = (row.1 * factor, row.2 * factor));
            quadratic.curvatures.iter_mut().for_each(|curvature| *curvature *= factor);
        }
        BoxStep::Split(_, value) => *value *= factor,
        step => *step = BoxStep::Farkas(Vec::new()),
    };
    for optimum in solve_examples() {
        let mut original = (*optimum.proof).clone();
        original.upper.as_mut().unwrap().0 = Some(optimum.lower - 1e-6);
        assert!(original.verify().is_err());
        for index in 0..list_steps(&mut original).len().min(30) {
            for factor in [0.0, 1.0, -1.0, 1.5, 1e308, f64::INFINITY, f64::NAN] {
                let mut proof = original.clone();
                corrupt(list_steps(&mut proof), index, factor);
                assert!(proof.verify().is_err(), "step {index} times {factor}");
            }
        }
    }
}

#[test]
fn proof_of_a_set_is_rejected_for_its_complement() {
    for optimum in solve_examples() {
        let proof = Proof { set: !optimum.proof.set, ..(*optimum.proof).clone() };
        assert!(Proof { lower: None, ..proof.clone() }.verify().is_err());
        assert!(Proof { upper: None, ..proof }.verify().is_err());
    }
}
