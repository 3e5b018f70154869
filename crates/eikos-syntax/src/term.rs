//! Terms, as expression trees.

use crate::{Event, Name, Outcome, Rational, Span, VariablePair};

/// A term with its source location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// The root of its syntax tree.
    pub kind: TermKind,
    /// Its source location.
    pub span: Span,
}

/// The forms of a term. The parser folds constants, and otherwise keeps the term as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TermKind {
    /// A constant.
    Number(Rational),
    /// `w(outcome)`: the weight that a world gives an outcome, or that a distribution gives a state.
    Weight(Outcome),
    /// `w(E)` for any other event, or `w(E | F)`.
    Probability(Box<Event>, Option<Box<Event>>),
    /// `odds(E)` or `odds(E | F)`.
    Odds(Box<Event>, Option<Box<Event>>),
    /// `odds_ratio(E, F)` or `odds_ratio(E, F | G)`.
    OddsRatio(Box<[Event; 2]>, Option<Box<Event>>),
    /// `kappa(a, b)`: Cohen's κ.
    Kappa(Box<VariablePair>),
    /// `mean(urn)`: Σ outcome × weight. `mean(*)` has no urn.
    Mean(Option<Name>),
    /// A term named by `let`; or `mean`, of the only urn.
    Name(Name),
    /// `-t`.
    Negation(Box<Term>),
    /// `s + t + …`. A difference has a negation or a negative constant at the start of its summand.
    Sum(Vec<Term>),
    /// `s * t / u …`, evaluated from the left.
    Product(Box<Term>, Vec<(Operator, Term)>),
    /// `t^n`.
    Power(Box<Term>, i32),
}

/// The operator before a factor of a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `*`, or juxtaposition.
    Multiply,
    /// `/`.
    Divide,
}

impl Term {
    /// Returns the operands of a negation, sum, product or power. Other terms have none.
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (terms, factors): (&[Self], &[(Operator, Self)]) = match &self.kind {
            TermKind::Negation(operand) | TermKind::Power(operand, _) => (std::slice::from_ref(operand), &[]),
            TermKind::Sum(summands) => (summands, &[]),
            TermKind::Product(first, factors) => (std::slice::from_ref(first), factors),
            _ => (&[], &[]),
        };
        terms.iter().chain(factors.iter().map(|(_, factor)| factor))
    }

    /// Returns the kinds of the leaves of the tree, from left to right.
    pub fn leaves(&self) -> Vec<&TermKind> {
        let leaves: Vec<_> = self.operands().flat_map(Self::leaves).collect();
        if leaves.is_empty() { vec![&self.kind] } else { leaves }
    }
}

impl From<TermKind> for Term {
    fn from(kind: TermKind) -> Self {
        Self { kind, span: Span::default() }
    }
}
