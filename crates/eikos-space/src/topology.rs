//! The standard topology of the simplex: balls, closure and interior.

use crate::{Hull, Point, Proposition, Rational, Region, SignOracle, Space, Term, Verdict, World};
use eikos_num::{Interval, UndecidedReason};
use std::cmp::Ordering;
use std::sync::Arc;

/// The open ball ℬ_ε(μ) = {ν | d(μ, ν) < ε}.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ball {
    /// μ.
    pub centre: World,
    /// ε.
    pub radius: Rational,
}

impl Ball {
    /// Returns true if the ball contains `world`.
    pub fn contains(&self, world: &World) -> bool {
        self.radius.is_positive() && self.centre.squared_distance(world) < &self.radius * &self.radius
    }
}

/// The point `from` + δ (`towards` − `from`), for an infinitesimal δ > 0.
#[derive(Debug)]
pub struct PerturbedPoint<'a, P> {
    /// The unperturbed point.
    pub from: &'a P,
    /// The point that gives the direction.
    pub towards: &'a [Rational],
}

impl<P: SignOracle> SignOracle for PerturbedPoint<'_, P> {
    fn bounds(&self) -> &[Interval] {
        self.from.bounds()
    }

    fn exact_sign(&self, term: &Term) -> Result<Ordering, UndecidedReason> {
        Ok(self.from.exact_sign(term)?.then_with(|| term.evaluate_exact(self.towards).sign()))
    }

    fn is_in_hull(&self, hull: &Arc<Hull>) -> Result<bool, UndecidedReason> {
        // A hull is closed and convex: it contains the perturbed point only if it contains `from`, and does if it
        // contains both.
        match self.from.is_in_hull(hull)? {
            true if hull.find_coefficients(self.towards).is_none() => Err(UndecidedReason::HullComplement),
            inside => Ok(inside),
        }
    }
}

impl Region {
    /// Decides whether `world` is in the closure of the region: whether every ball around it intersects the region.
    pub fn closure_contains(&self, space: &Space, world: &World) -> Verdict {
        self.search_cells(space, Some(&Point::new(world))).map(|found| found.is_some()).into()
    }

    /// Decides whether `world` is in the interior of the region, relative to the simplex.
    pub fn interior_contains(&self, space: &Space, world: &World) -> Verdict {
        !self.not().closure_contains(space, world)
    }
}
