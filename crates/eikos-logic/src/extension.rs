//! The extension of a sentence, in Kleene's logic.

use eikos_belief::{Proposition, UndecidedReason, Verdict};

/// ‖φ‖, or bounds on it where part of φ is undecided.
#[derive(Clone, Debug)]
pub struct Extension<S> {
    lower_bound: S,
    /// If a subformula is undecided, a superset of the extension, and the reason.
    upper_bound: Option<(S, UndecidedReason)>,
}

impl<S: Proposition> From<S> for Extension<S> {
    fn from(lower_bound: S) -> Self {
        Self { lower_bound, upper_bound: None }
    }
}

impl<S: Proposition> Extension<S> {
    /// All worlds or none.
    pub(crate) fn constant(everything: S, verdict: Verdict) -> Self {
        match verdict {
            Verdict::True => everything.into(),
            Verdict::False => everything.not().into(),
            Verdict::Undecided(reason) => {
                Self { lower_bound: everything.not(), upper_bound: Some((everything, reason)) }
            }
        }
    }

    /// The worlds at which the sentence is proved to hold.
    pub fn lower_bound(&self) -> &S {
        &self.lower_bound
    }

    /// The worlds at which the sentence is not proved to fail.
    pub fn upper_bound(&self) -> &S {
        self.upper_bound.as_ref().map_or(&self.lower_bound, |upper_bound| &upper_bound.0)
    }

    /// Returns the extension itself.
    ///
    /// # Errors
    ///
    /// Returns the reason if only bounds are known.
    pub fn as_exact(&self) -> Result<&S, UndecidedReason> {
        self.upper_bound.as_ref().map_or(Ok(&self.lower_bound), |upper_bound| Err(upper_bound.1))
    }

    /// ‖not φ‖.
    #[must_use]
    pub fn not(&self) -> Self {
        Self {
            lower_bound: self.upper_bound().not(),
            upper_bound: self.upper_bound.as_ref().map(|upper_bound| (self.lower_bound.not(), upper_bound.1)),
        }
    }

    pub(crate) fn and_all(&self, others: &[Self]) -> Self {
        let intersect = |side: fn(&Self) -> &S| side(self).and_all(others.iter().map(side).cloned());
        let reason = others.iter().chain([self]).find_map(|part| part.as_exact().err());
        Self {
            lower_bound: intersect(Self::lower_bound),
            upper_bound: reason.map(|reason| (intersect(Self::upper_bound), reason)),
        }
    }

    /// Applies `test`, which must be monotone under set inclusion, to the bounds, and combines the verdicts.
    ///
    /// # Errors
    ///
    /// Propagates an error of `test`.
    pub fn test_monotone<E>(&self, mut test: impl FnMut(&S) -> Result<Verdict, E>) -> Result<Verdict, E> {
        Ok(match (test(&self.lower_bound)?, &self.upper_bound) {
            (Verdict::True, _) => Verdict::True,
            (verdict, None) => verdict,
            (_, Some((upper, reason))) => test(upper)?.and(Verdict::Undecided(*reason)),
        })
    }
}
