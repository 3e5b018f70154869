//! Sample spaces: urns, their distributions (worlds), and sets of worlds (regions).
//!
//! ```
//! use eikos_space::{Rational, Region, Relation, Space, Term, World};
//!
//! let coin = Space::single(["H", "T"])?;
//! let bent = World::new(&coin, vec![Rational::new(3, 4), Rational::new(1, 4)])?;
//! let favours_heads = Region::compare(Term::variable(0), Relation::Greater, Term::variable(1));
//! assert!(favours_heads.contains(&bent));
//! # Ok::<(), eikos_space::SpaceError>(())
//! ```

mod cell;
mod cylinder;
mod error;
mod hull;
mod nonlinear;
mod region;
mod separation;
mod space;
mod states;
mod table;
mod topology;
mod vector;
mod world;

pub use cell::MAX_CELLS;
#[doc(hidden)]
pub use cell::{Cell, CellStatus};
pub use cylinder::{Cylinder, MAX_EVENT_DRAWS, MAX_EVENT_WORK};
pub use eikos_keywords::Relation;
pub use eikos_num::{Rational, Verdict};
pub use eikos_solve::{Constraint, Polynomial, Sense, Term};
pub use error::SpaceError;
pub use hull::Hull;
pub use nonlinear::{
    FactoredPolynomial, MAX_MONOMIALS, MAX_POLYNOMIAL_DEGREE, Monomial, NonlinearAtom, Ratio, WeightTable,
};
pub use region::{MAX_REGION_DEPTH, Region};
#[doc(hidden)]
pub use separation::{Disjunction, Point, SignOracle, Violation};
pub use space::{Space, Urn};
pub use states::{Event, MAX_ATOMS, MAX_STATES, Piecewise, States, StatesError};
pub use table::{Table, TableBuilder};
pub use topology::Ball;
#[doc(hidden)]
pub use topology::PerturbedPoint;
pub use vector::run_vectorised;
pub use world::{MAX_GRID, World, Worlds};

/// A set of worlds or states, with the Boolean operations.
pub trait Proposition: Clone {
    /// The intersection.
    #[must_use]
    fn and(&self, other: &Self) -> Self;

    /// The complement.
    #[must_use]
    fn not(&self) -> Self;

    /// The union.
    #[must_use]
    fn or(&self, other: &Self) -> Self {
        self.not().and(&other.not()).not()
    }

    /// The intersection of `self` with `others`, which may be cheaper than repeated [`Self::and`].
    #[must_use]
    fn and_all(&self, others: impl IntoIterator<Item = Self>) -> Self {
        others.into_iter().fold(self.clone(), |all, next| all.and(&next))
    }
}
