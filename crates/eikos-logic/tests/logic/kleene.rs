//! The evaluator on a model of another kind: two states, whose order cannot be decided.

use std::convert::Infallible;

use eikos_logic::belief::{Condition, Error, Measure, Proposition, UndecidedReason, Verdict};
use eikos_logic::{Evaluator, Semantics, Sentence, Vocabulary, syntax};

const UNDECIDED: Verdict = Verdict::Undecided(UndecidedReason::UnprovedTie);

#[derive(Clone, Copy)]
struct States(u8);

impl Proposition for States {
    fn and(&self, other: &Self) -> Self {
        Self(self.0 & other.0)
    }

    fn not(&self) -> Self {
        Self(self.0 ^ 3)
    }
}

impl Measure for States {
    type Set = Self;

    fn everything(&self) -> Self {
        Self(3)
    }

    fn is_empty(&self, set: &Self) -> Result<Verdict, Error> {
        Ok((self.and(set).0 == 0).into())
    }

    fn is_bottom(&self, set: &Self) -> Result<Verdict, Error> {
        self.is_empty(set)
    }

    fn at_least(&self, u: &Self, v: &Self) -> Result<Verdict, Error> {
        Ok(self.is_empty(&v.and(&u.not()))?.or((!self.is_empty(u)?).and(UNDECIDED)))
    }
}

impl Condition for States {
    fn announce(&self, set: &Self) -> Result<Option<Self>, Error> {
        Ok(Some(self.and(set)).filter(|left| left.0 != 0))
    }
}

impl Semantics for States {
    type Evidence = Infallible;

    fn observe_all(&self, _: &[Infallible]) -> Result<Self, Error> {
        Ok(*self)
    }
}

/// Every atom is `p`, which holds in the first state.
struct Atoms;

impl Vocabulary for Atoms {
    type Set = States;
    type Evidence = Infallible;

    fn everything(&self) -> States {
        States(3)
    }

    fn atom(&mut self, _: &syntax::Formula) -> Result<Sentence<States, Infallible>, syntax::Error> {
        Ok(States(1).into())
    }

    fn evidence(&mut self, _: &syntax::Condition) -> Result<Option<Infallible>, syntax::Error> {
        Ok(None)
    }
}

fn evaluate_formula(formula: &str) -> Verdict {
    Evaluator::default().holds(&States(3), &Atoms.resolve(&formula.parse().unwrap()).unwrap()).unwrap()
}

#[test]
fn undecided_propagates_as_in_kleene_logic() {
    for formula in ["B p", "not B p", "B p or p", "K B p", "B(p | B p)", "[B p] p", "B p <-> true"] {
        assert_eq!(evaluate_formula(formula), UNDECIDED, "{formula}");
    }
    for formula in
        ["B p or true", "not (B p and false)", "B(p or not p or B p)", "[p] B p", "p -> [not p and B p] false"]
    {
        assert_eq!(evaluate_formula(formula), Verdict::True, "{formula}");
    }
    for formula in ["B p and p", "K(p and B p)", "B(false and B p)"] {
        assert_eq!(evaluate_formula(formula), Verdict::False, "{formula}");
    }
}

#[test]
fn shared_parts_are_evaluated_once() {
    assert_eq!(evaluate_formula(&["K p"; 200].join(" <-> ")), Verdict::True);
}
