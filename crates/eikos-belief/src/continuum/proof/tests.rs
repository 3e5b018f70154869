//! Faults planted in the search must withhold an answer, never change it.

use crate::*;
use std::cell::Cell;

/// A deliberate defect of the branch and bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    /// The bound on the decrease to each disjunct but the last is far too high.
    OverestimatedDecrease,
    /// The first disjunct of each disjunction is never visited.
    SkippedDisjunct,
    /// Any optimum of a relaxation is taken for a world of the region.
    IgnoredViolation,
    /// A cell with two or more constraints is taken for empty.
    FalseInfeasibility,
}

thread_local! {
    static PLANTED_FAULT: Cell<Option<Fault>> = const { Cell::new(None) };
}

/// Returns true if `fault` is planted on this thread.
pub(crate) fn is_planted(fault: Fault) -> bool {
    PLANTED_FAULT.get() == Some(fault)
}

/// Applies the planted fault to `decreases`, the index of each disjunct with its bound.
pub(crate) fn corrupt_decreases(mut decreases: Vec<(usize, f64)>) -> Vec<(usize, f64)> {
    if is_planted(Fault::OverestimatedDecrease) {
        decreases.iter_mut().rev().skip(1).for_each(|(_, decrease)| *decrease = 1e9);
    }
    decreases.split_off(is_planted(Fault::SkippedDisjunct).into())
}

/// Returns the verdicts and the figures, to eight digits, of some questions. An undecided one is `None`.
fn answer_questions(is_checked: bool) -> Vec<Option<String>> {
    let space = Space::single(["a", "b", "c", "d"]).unwrap();
    let at_least = |outcome, percent| {
        Region::compare(Term::variable(outcome), Relation::GreaterOrEqual, Rational::new(percent, 100).into())
    };
    let regions = [
        Region::any([at_least(0, 45), at_least(3, 60)]),
        Region::any([at_least(2, 30), at_least(1, 35), at_least(3, 50)]),
        Region::any([at_least(1, 40).and(&at_least(2, 25)), at_least(3, 45)]),
        at_least(1, 45),
        at_least(3, 20).and(&at_least(2, 25)),
    ];
    let model = Model::new(space.clone(), Worlds::Simplex, Map::Uniform).unwrap();
    let model = model.observe(&Evidence::from_counts(&space, [40, 30, 20, 10]).unwrap()).unwrap();
    let model = if is_checked { model } else { model.without_checks() };
    let mut answers = Vec::new();
    for u in &regions {
        answers.extend([model.fit(u), model.strength(u)].map(|figure| figure.ok().map(|x| format!("{x:.8}"))));
        let verdicts = regions.iter().filter(|v| *v != u).map(|v| model.exceeds(u, v));
        let verdicts = verdicts.chain([2, 50].map(|within| model.plausible(u, &within.into())));
        answers.extend(verdicts.map(|verdict| verdict.unwrap().into_result().ok().map(|truth| truth.to_string())));
    }
    answers
}

#[test]
fn planted_faults_change_unchecked_answers_but_no_checked_one() {
    let expected = answer_questions(true);
    assert!(expected.iter().all(Option::is_some), "{expected:?}");
    for fault in
        [Fault::OverestimatedDecrease, Fault::SkippedDisjunct, Fault::IgnoredViolation, Fault::FalseInfeasibility]
    {
        PLANTED_FAULT.set(Some(fault));
        let count_wrong = |answers: Vec<Option<String>>| {
            answers.iter().zip(&expected).filter(|(actual, expected)| actual.is_some() && actual != expected).count()
        };
        assert!(count_wrong(answer_questions(false)) > 0, "{fault:?} has no effect");
        assert_eq!(count_wrong(answer_questions(true)), 0, "{fault:?}");
    }
}
