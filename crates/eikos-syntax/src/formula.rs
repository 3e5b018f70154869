//! Formulas.

use crate::{Event, EventKind, Name, Outcome, Rational, Relation, Span, Term, TermKind, Trend, VariablePair};

/// A formula with its source location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// The root of its syntax tree.
    pub kind: FormulaKind,
    /// Its source location.
    pub span: Span,
}

/// The forms of a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormulaKind {
    /// `true` or `false`.
    Constant(bool),
    /// A world, a state, an atom, or a formula named by `let`. In a [`Condition`] or an act, also an outcome.
    Name(Name),
    /// `drug.cured`: an outcome of a named urn, as acts and conditions use it.
    Outcome(Outcome),
    /// `flies(x)`: an atom with arguments. Over urns it may be a function: see [`Formula::reinterpret_as_term`] and
    /// [`Formula::reinterpret_predicate`].
    Predicate(Name, Vec<Name>),
    /// `H@2`: in an event, that the second draw is H.
    Draw(Outcome, u64),
    /// `s < t <= u`: each term stands in its relation to the one before.
    Chain(Box<Term>, Vec<(Relation, Term)>),
    /// `Pl(φ) > Pl(ψ)`, and likewise a chain.
    Plausibility(Box<Formula>, Vec<(Relation, Formula)>),
    /// `increasing(…)`, `decreasing(…)` or `equal(…)`, of several terms or of one with a `*`.
    Trend(Trend, Vec<Term>),
    /// `all(φ)`: the conjunction of φ over the values of each `*` in it.
    All(Box<Formula>),
    /// `any(φ)`: their disjunction.
    Any(Box<Formula>),
    /// `independent(a, b | c)`, `same_margins(a, b)` or `symmetric(a, b)`.
    Association(Association, Box<VariablePair>),
    /// `dominates(A, B)`: urn A is stochastically at least urn B.
    Dominates(Name, Name),
    /// `constraints "file"`: the conjunction of a table's rows.
    Constraints(Name),
    /// `mixture "file"`: the convex hull of a table's rows.
    Mixture(Name),
    /// `equations "file"`: the equations of a multinomial processing tree.
    Equations(Name),
    /// `near "file" by 0.01`: every weight is that close to the table's.
    Near {
        /// The table of outcomes and weights.
        path: Name,
        /// The greatest difference allowed.
        by: Rational,
        /// Whether the table is first rescaled to sum to 1.
        normalised: bool,
    },
    /// `not φ`.
    Not(Box<Formula>),
    /// `φ and ψ and …`.
    And(Vec<Formula>),
    /// `φ or ψ or …`.
    Or(Vec<Formula>),
    /// `φ -> ψ`, which groups to the right.
    Implies(Box<Formula>, Box<Formula>),
    /// `φ <-> ψ`, which groups to the right.
    Iff(Box<Formula>, Box<Formula>),
    /// `K φ`.
    Knows(Box<Formula>),
    /// `B φ`, or `B(φ | conditions)`.
    Believes(Box<Formula>, Vec<Condition>),
    /// `[conditions] φ`: φ holds after each of them in turn.
    After(Vec<Condition>, Box<Formula>),
}

/// A hypothesis about the table of two variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Association {
    /// The table is the product of its margins.
    Independent,
    /// The two margins of a square table are equal.
    SameMargins,
    /// A square table equals its transpose.
    Symmetric,
}

impl Association {
    /// Each variant with its keyword.
    pub const BY_NAME: [(&str, Self); 3] =
        [("independent", Self::Independent), ("same_margins", Self::SameMargins), ("symmetric", Self::Symmetric)];

    pub(crate) fn find_by_name(keyword: &str) -> Option<Self> {
        Self::BY_NAME.iter().find(|entry| entry.0 == keyword).map(|entry| entry.1)
    }
}

impl std::fmt::Display for Association {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(Self::BY_NAME[*self as usize].0)
    }
}

// A model on states may have predicates named `odds` or `symmetric`, so the parser leaves a call on bare names as a
// predicate. A model on urns has no predicates, and reinterprets it.
impl Formula {
    /// Returns the term that is written like this formula, if it is a name or a call such as `kappa(a, b)`.
    pub fn reinterpret_as_term(&self) -> Option<Term> {
        let to_event = |name: &Name| Event { kind: EventKind::Outcome(name.clone().into()), span: name.span };
        let kind = match &self.kind {
            FormulaKind::Name(name) => TermKind::Name(name.clone()),
            FormulaKind::Predicate(function, arguments) => match (function.as_str(), &arguments[..]) {
                ("odds", [event]) => TermKind::Odds(to_event(event).into(), None),
                ("odds_ratio", [first, second]) => TermKind::OddsRatio([first, second].map(to_event).into(), None),
                ("kappa", [first, second]) => TermKind::Kappa(VariablePair::new(first, second).into()),
                _ => return None,
            },
            _ => return None,
        };
        Some(Term { kind, span: self.span })
    }

    /// Returns the formula about urns that is written like this predicate, such as `independent(a, b)`.
    pub fn reinterpret_predicate(&self) -> Option<Self> {
        let FormulaKind::Predicate(function, arguments) = &self.kind else { return None };
        let to_formula = |name: &Name| Box::new(Self { kind: FormulaKind::Name(name.clone()), span: name.span });
        let kind = match (function.as_str(), &arguments[..]) {
            ("all", [body]) => FormulaKind::All(to_formula(body)),
            ("any", [body]) => FormulaKind::Any(to_formula(body)),
            (keyword, [first, second]) => {
                FormulaKind::Association(Association::find_by_name(keyword)?, VariablePair::new(first, second).into())
            }
            _ => return None,
        };
        Some(Self { kind, span: self.span })
    }
}

/// What a belief is conditional on, or a model is updated with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Draws with braces or a count.
    Draw(Draw),
    /// `event H@1 or H@2`.
    Event(Formula),
    /// A formula, or a bare outcome, which is one draw. Only a model can tell which.
    Formula(Formula),
}

/// `H:3`, or `{a, b}:5`: so many draws, each known to be one of the outcomes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draw {
    /// The outcomes.
    pub among: Vec<Outcome>,
    /// The number of draws.
    pub count: u64,
    /// Its source location.
    pub span: Span,
}
