//! Sets of probability measures given by linear constraints.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eikos_solve::lp::Program;

use super::Bounds;
use crate::{Constraint, Error, Event, Proposition, Rational, SizeLimit, Term};

/// The maximum number of states, each of which is a variable of the linear programs.
pub const MAX_POLYTOPE_STATES: usize = 4096;

/// The maximum number of constraints.
pub const MAX_POLYTOPE_CONSTRAINTS: usize = 10_000;

/// The measures μ(· | V) for the μ that satisfy some constraints and have μ(V) > 0. Vertices are never enumerated.
///
/// With Charnes and Cooper's change of variables x = μ / μ(V), this is one linear program: the constraints are made
/// homogeneous by a last variable that stands for Σ x, and x(V) = 1.
#[derive(Clone, Debug)]
pub struct Polytope {
    cone: Arc<[Constraint]>,
    remaining_states: Event,
    /// Each query warm-starts from the basis of the previous one.
    program: Arc<Mutex<Program>>,
}

impl Polytope {
    /// Creates the set of distributions on `size` states that satisfy `constraints`, where variable i is the weight of
    /// state i.
    ///
    /// # Errors
    ///
    /// Returns an [`Error`] if the set is empty, a variable is out of range, or [`Self::check_size`] fails.
    pub fn new(size: usize, constraints: &[Constraint]) -> Result<Self, Error> {
        Self::check_size(size, constraints.len())?;
        if constraints.iter().flat_map(|constraint| constraint.term.variables()).any(|state| state >= size) {
            return Err(Error::Invalid(format!("a constraint has a state index outside 0..{size}")));
        }
        let homogeneous = |constraint: &Constraint| {
            let scale = (size, constraint.term.constant().clone());
            let term = Term::new(constraint.term.coefficients().iter().cloned().chain([scale]), Rational::ZERO);
            Constraint { term, sense: constraint.sense }
        };
        let total = Constraint::equal(Term::sum_of(0..size), Term::variable(size));
        let cone = [total].into_iter().chain(constraints.iter().map(homogeneous)).collect();
        let empty = || Error::Invalid("the credal set is empty: no distribution satisfies all the constraints".into());
        Self::normalise_cone(cone, Event::all(size)).ok_or_else(empty)
    }

    /// Checks the numbers of `states` and `constraints`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::TooLarge`] if they exceed [`MAX_POLYTOPE_STATES`] or [`MAX_POLYTOPE_CONSTRAINTS`].
    pub fn check_size(states: usize, constraints: usize) -> Result<(), Error> {
        if states > MAX_POLYTOPE_STATES || constraints > MAX_POLYTOPE_CONSTRAINTS {
            return Err(Error::TooLarge(SizeLimit::Polytope {
                state_count: states,
                constraint_count: constraints,
                state_limit: MAX_POLYTOPE_STATES,
                constraint_limit: MAX_POLYTOPE_CONSTRAINTS,
            }));
        }
        Ok(())
    }

    fn normalise_cone(cone: Arc<[Constraint]>, remaining_states: Event) -> Option<Self> {
        let unit = Constraint::equal(Term::sum_of(remaining_states.states()), Rational::ONE.into());
        let program = Program::new(remaining_states.space_size() + 1, &[&[unit], &*cone].concat())?;
        Some(Self { cone, remaining_states, program: Arc::new(Mutex::new(program)) })
    }

    /// The states that no conditioning has removed.
    pub fn remaining_states(&self) -> &Event {
        &self.remaining_states
    }

    /// Conditions on `event` each measure that gives it positive probability. Returns `None` if there is none.
    pub fn given(&self, event: &Event) -> Option<Self> {
        if self.remaining_states.is_subset(event) {
            Some(self.clone())
        } else {
            Self::normalise_cone(self.cone.clone(), self.remaining_states.and(event))
        }
    }

    /// Locks the linear program, whose variable i is the weight of state i for each remaining state.
    #[doc(hidden)]
    pub fn program(&self) -> MutexGuard<'_, Program> {
        self.program.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the supremum of μ(`u`) − μ(`v`).
    pub fn max_difference(&self, u: &Event, v: &Event) -> Rational {
        let weight = |event: &Event| Term::sum_of(event.and(&self.remaining_states).states());
        // The weights of the remaining states sum to 1, so the program is bounded.
        self.program().maximise(&(weight(u) - weight(v))).map_or(Rational::ONE, |optimum| optimum.value)
    }

    /// Returns the lower and upper probability of `event`.
    pub fn bounds(&self, event: &Event) -> Bounds {
        let none = Event::none(self.remaining_states.space_size());
        Bounds { lower: -self.max_difference(&none, event), upper: self.max_difference(event, &none) }
    }
}
