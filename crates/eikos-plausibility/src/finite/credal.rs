//! Sets of probability measures.

use super::lexicographic::check_members;
use super::{Bounds, Distribution, IntervalOrder, Plausibility, Polytope};
use crate::algebra::{Algebra, ProbabilitySet};
use crate::{Constraint, Error, Event, Proposition, Rational};

/// The measures of a credal set.
#[derive(Clone, Debug)]
pub enum Members {
    /// An explicit list, with `None` for each measure that conditioning has dropped.
    Listed(Vec<Option<Distribution>>),
    /// All measures that satisfy some linear constraints.
    Constrained(Polytope),
}

/// A set of probability measures. Pl(U) is the function μ ↦ μ(U), ordered pointwise unless an order on bounds is
/// chosen.
#[derive(Clone, Debug)]
pub struct Credal {
    members: Members,
    remaining_states: Event,
    /// An order on lower and upper probabilities, to use in place of the pointwise one.
    pub order: Option<IntervalOrder>,
}

/// A value of a [`Credal`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CredalValue {
    /// μ(U) for each listed μ that is not dropped.
    Points(Vec<Option<Rational>>),
    /// μ ↦ μ(U) on a polytope, represented by U.
    Function(Event),
    /// The lower and upper probability.
    Bounds(Bounds),
}

impl Credal {
    /// Creates the set of exactly these `members`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Invalid`] if `members` is empty or they are on different states.
    pub fn listed(members: Vec<Distribution>) -> Result<Self, Error> {
        check_members(&members)?;
        let remaining_states = members[0].remaining_states().clone();
        Ok(Self { members: Members::Listed(members.into_iter().map(Some).collect()), remaining_states, order: None })
    }

    /// Creates the set of distributions on `size` states that satisfy `constraints`, where variable i is the weight of
    /// state i.
    ///
    /// # Errors
    ///
    /// The same as [`Polytope::new`].
    pub fn constrained(size: usize, constraints: &[Constraint]) -> Result<Self, Error> {
        let members = Members::Constrained(Polytope::new(size, constraints)?);
        Ok(Self { members, remaining_states: Event::all(size), order: None })
    }

    /// The measures of the set.
    pub fn members(&self) -> &Members {
        &self.members
    }

    /// Returns the lower and upper probability of `event`.
    pub fn bounds(&self, event: &Event) -> Bounds {
        match &self.members {
            Members::Listed(members) => {
                let values: Vec<_> = members.iter().flatten().map(|member| member.value(event)).collect();
                Bounds::from_values(values.iter()).unwrap_or(Rational::ZERO.into())
            }
            Members::Constrained(polytope) => polytope.bounds(event),
        }
    }

    fn constant_value(&self, value: Rational, event: Event) -> CredalValue {
        if self.order.is_some() { CredalValue::Bounds(value.into()) } else { self.value(&event) }
    }
}

impl Plausibility for Credal {
    type Value = CredalValue;

    fn remaining_states(&self) -> &Event {
        &self.remaining_states
    }

    fn value(&self, event: &Event) -> CredalValue {
        match (self.order, &self.members) {
            (Some(_), _) => CredalValue::Bounds(self.bounds(event)),
            (None, Members::Listed(members)) => {
                CredalValue::Points(members.iter().map(|member| Some(member.as_ref()?.value(event))).collect())
            }
            (None, Members::Constrained(_)) => CredalValue::Function(event.and(&self.remaining_states)),
        }
    }

    fn at_most(&self, a: &CredalValue, b: &CredalValue) -> bool {
        match (a, b, &self.members) {
            (CredalValue::Bounds(a), CredalValue::Bounds(b), _) => {
                a.is_at_most(b, self.order.unwrap_or(IntervalOrder::Bounds))
            }
            (CredalValue::Points(a), CredalValue::Points(b), _) => {
                // Functions that are defined for different measures are incomparable.
                a.iter().map(Option::is_some).eq(b.iter().map(Option::is_some))
                    && ProbabilitySet { size: a.len() }.compare(a, b).is_some_and(|order| order.is_le())
            }
            (CredalValue::Function(u), CredalValue::Function(v), Members::Constrained(polytope)) => {
                u.is_subset(v) || !polytope.max_difference(u, v).is_positive()
            }
            _ => false,
        }
    }

    fn given(&self, event: &Event) -> Result<Option<Self>, Error> {
        let members = match &self.members {
            Members::Listed(members) => {
                let conditioned =
                    members.iter().map(|member| member.as_ref().map_or(Ok(None), |member| member.given(event)));
                let conditioned = conditioned.collect::<Result<Vec<_>, _>>()?;
                conditioned.iter().any(Option::is_some).then_some(Members::Listed(conditioned))
            }
            Members::Constrained(polytope) => polytope.given(event).map(Members::Constrained),
        };
        Ok(members.map(|members| Self {
            members,
            remaining_states: self.remaining_states.and(event),
            order: self.order,
        }))
    }

    fn bottom(&self) -> CredalValue {
        self.constant_value(Rational::ZERO, Event::none(self.remaining_states.space_size()))
    }

    fn top(&self) -> CredalValue {
        self.constant_value(Rational::ONE, self.remaining_states.clone())
    }

    fn comparison_cost(&self) -> u64 {
        match &self.members {
            Members::Listed(members) => 100 + 20 * members.len() as u64,
            Members::Constrained(_) => 30_000,
        }
    }

    fn is_pointwise(&self) -> bool {
        self.order.is_none() && matches!(self.members, Members::Constrained(_))
    }
}
