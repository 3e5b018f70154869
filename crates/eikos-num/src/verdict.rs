//! Kleene's three truth values.

use std::fmt;
use std::ops::Not;

/// Why a question has no proved answer. Cancellation is not a reason: see [`execution`](crate::execution).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum UndecidedReason {
    /// Two products of powers agree at the maximum precision, and are not symbolically equal.
    #[error("two plausibilities differ in form, yet agree to 131,072 bits")]
    ComparisonPrecisionLimit,
    /// An equality at a maximiser holds at the maximum precision, and has no exact proof.
    #[error("a tie to 4,096 bits that no binding constraint, rational best world or symmetry proves")]
    UnprovedTie,
    /// No active set was verified at any precision of the schedule.
    #[error("no certificate for the best world was found within the budget of 4,096 bits")]
    NoCertificate,
    /// A verified maximiser could not be enclosed at a higher precision.
    #[error("the best world could not be enclosed more tightly")]
    RefinementFailed,
    /// Spatial branch and bound reached its limit on boxes.
    #[error("an event's best worlds were not isolated within the budget of 20,000 boxes")]
    BoxLimit,
    /// Spatial branch and bound reached its minimum box width.
    #[error("under this event, no box of width 10⁻¹² isolates the best world")]
    NonIsolatedMaximum,
    /// The bounds on a supremum under non-linear constraints did not meet.
    #[error("under these non-linear constraints, the bounds on the best world did not meet within the budget of boxes")]
    NonlinearGap,
    /// Two suprema under non-linear constraints agree as far as they are enclosed.
    #[error("a tie under non-linear constraints that no binding constraint or observed share proves")]
    NonlinearTie,
    /// A region has a world, but none with rational weights was found.
    #[error("the set has worlds, but none with rational weights was found")]
    IrrationalWitness,
    /// The search of a region reached its limit on convex cells.
    #[error("the search reached its budget of 200,000 convex cells")]
    CellLimit,
    /// The search would have to branch on the facets of a convex hull, which are not enumerated.
    #[error("the outside of a mixture has no list of facets to search")]
    HullComplement,
    /// The search of a grid reached its limit on blocks.
    #[error("the search of the grid reached its budget of 2,000,000 blocks")]
    BlockLimit,
    /// The root finder for an endpoint of a range reached its iteration limit.
    #[error("the end of a range was not found within its budget of 400 trials")]
    RangeIterationLimit,
    /// The evaluator reached its limit on updated models.
    #[error("the formula was not evaluated within its budget of 100,000 updates")]
    UpdateLimit,
    /// The search for a countermodel, which is incomplete for formulas with sampling, found none.
    #[error("the axioms do not prove it, and a search of small models with sampling found no countermodel")]
    NoCountermodelFound,
    /// The enclosures of two expectations overlap.
    #[error("two expectations are too close to tell apart, and no tie could be proved")]
    OverlappingExpectations,
    /// A hypothesis test reached its limit on the convex parts of the null hypothesis.
    #[error("the test reached its budget of 20,000 convex parts")]
    NullPartLimit,
    /// The independent checker did not confirm the result of the search.
    #[error("the independent checker did not confirm the result of the search")]
    CheckFailed,
    /// A SAT-based query reached its own time limit.
    #[error("the time limit was reached")]
    TimeLimit,
    /// A Bayes factor reached its limit on the slices of its equalities, on their faces, or on the size of its formula.
    #[error("the hypothesis has too many cases to integrate")]
    IntegrationLimit,
    /// The sampler of a Bayes factor reached its budget before it could estimate its own error.
    #[error("too few samples reached the hypothesis within the budget")]
    SamplingLimit,
    /// The sampler of a Bayes factor would round weights to 0 or 1, or would have an infinite variance.
    #[error("sampling needs Dirichlet parameters of at least 1/10, or 1/2 under an equality")]
    SingularDensity,
}

/// A proved answer, or the reason why there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub enum Verdict {
    /// Proved true.
    True,
    /// Proved false.
    False,
    /// Neither is proved.
    Undecided(UndecidedReason),
}

impl Verdict {
    /// Kleene's conjunction: false wins over undecided.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::False, _) | (_, Self::False) => Self::False,
            (Self::True, verdict) | (verdict, _) => verdict,
        }
    }

    /// Kleene's disjunction: true wins over undecided.
    pub fn or(self, other: Self) -> Self {
        !(!self).and(!other)
    }

    /// Returns the conjunction of `operands`, short-circuiting at the first that is false.
    pub fn all(operands: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let mut operands = operands.into_iter();
        let mut verdict = Self::True;
        while !verdict.is_false()
            && let Some(operand) = operands.next()
        {
            verdict = verdict.and(operand.into());
        }
        verdict
    }

    /// Returns the disjunction of `operands`, short-circuiting at the first that is true.
    pub fn any(operands: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        !Self::all(operands.into_iter().map(|operand| !operand.into()))
    }

    /// Returns true if the verdict is [`Self::True`].
    pub fn is_true(self) -> bool {
        self == Self::True
    }

    /// Returns true if the verdict is [`Self::False`].
    pub fn is_false(self) -> bool {
        self == Self::False
    }

    /// Returns the truth value.
    ///
    /// # Errors
    ///
    /// Returns the reason of a [`Self::Undecided`] verdict.
    pub fn into_result(self) -> Result<bool, UndecidedReason> {
        match self {
            Self::Undecided(reason) => Err(reason),
            verdict => Ok(verdict.is_true()),
        }
    }
}

impl Not for Verdict {
    type Output = Self;
    fn not(self) -> Self {
        self.into_result().map(Not::not).into()
    }
}

impl From<bool> for Verdict {
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }
}

impl From<Result<bool, UndecidedReason>> for Verdict {
    fn from(value: Result<bool, UndecidedReason>) -> Self {
        value.map_or_else(Self::Undecided, Self::from)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::True => "true",
            Self::False => "false",
            Self::Undecided(_) => "undecided",
        })
    }
}
