//! Acts under a belief function, whose μ are the probability measures that dominate it.

use std::collections::BTreeMap;

use eikos_plausibility::Proposition;
use eikos_plausibility::SizeLimit;
use eikos_solve::lp::Program;

use crate::finite::Mass;
use crate::linear::PolytopeProspects;
use crate::{Constraint, Error, Event, Gamble, Number, Piecewise, Prospects, Rational, Term};

/// The maximum number of entries in the linear program by which `e_admissible` allocates the mass of each focal set.
pub const MAX_ALLOCATION: usize = 20_000_000;

/// Returns the Choquet integral Σ xᵢ (Bel(X ≥ xᵢ) − Bel(X > xᵢ)) of `act`: its least expectation under any μ ≥ Bel.
pub fn choquet(mass: &Mass, act: &Gamble) -> Rational {
    let mut cells: Vec<_> = act.cells().iter().collect();
    cells.sort_by(|a, b| b.1.cmp(&a.1));
    let (mut above, mut belief) = (Event::none(act.space_size()), Rational::ZERO);
    let term = |(cell, utility): &(Event, Rational)| {
        above = above.or(cell);
        let previous_belief = std::mem::replace(&mut belief, mass.belief(&above));
        (&belief - previous_belief) * utility
    };
    cells.into_iter().map(term).sum()
}

pub(crate) struct MassProspects<'a> {
    mass: &'a Mass,
    acts: &'a [Gamble],
    allocation: Option<PolytopeProspects>,
}

impl<'a> MassProspects<'a> {
    pub fn new(mass: &'a Mass, acts: &'a [Gamble]) -> Self {
        Self { mass, acts, allocation: None }
    }

    /// Returns the upper expectation of `act` minus `other`.
    fn max_advantage(&self, act: usize, other: usize) -> Rational {
        -choquet(self.mass, &self.acts[other].zip(&self.acts[act], |other_utility, utility| other_utility - utility))
    }

    /// Has one variable for the mass that each focal set allocates to each class of states on which no act varies.
    fn build_allocation_program(&self) -> Result<PolytopeProspects, Error> {
        let size = self.acts.first().map_or(0, Piecewise::space_size);
        let start = Piecewise::first_match(size, [(Event::all(size), Vec::new())]);
        let classes = self
            .acts
            .iter()
            .fold(start, |all, act| all.zip(act, |utilities, x| [utilities, std::slice::from_ref(x)].concat()));
        let mut merged = BTreeMap::<Vec<&Vec<Rational>>, Rational>::new();
        let focal = self.mass.focal_sets()?;
        for (set, mass) in &focal {
            *merged.entry(classes.intersecting_cells(set).map(|(_, utilities)| utilities).collect()).or_default() +=
                mass;
        }
        let allocations: Vec<_> = merged.keys().flatten().collect();
        let entries = allocations.len().saturating_mul(merged.len() + self.acts.len());
        if entries > MAX_ALLOCATION {
            return Err(Error::TooLarge(SizeLimit::AllocationEntries { entry_count: entries, limit: MAX_ALLOCATION }));
        }
        let mut end = 0;
        let conserve_mass = |(parts, mass): (&Vec<_>, &Rational)| {
            end += parts.len();
            Constraint::equal(Term::sum_of(end - parts.len()..end), mass.clone().into())
        };
        let program = Program::new(allocations.len(), &merged.iter().map(conserve_mass).collect::<Vec<_>>());
        let term = |act: usize| {
            Term::new(allocations.iter().map(|utilities| utilities[act].clone()).enumerate(), Rational::ZERO)
        };
        let program = program.ok_or_else(|| Error::Invalid("an act has no utility on a focal set".into()))?;
        Ok(PolytopeProspects::new(program, (0..self.acts.len()).map(term).collect()))
    }
}

impl Prospects for MassProspects<'_> {
    fn compute_ranges(&mut self) -> Result<Vec<(Number, Number)>, Error> {
        let upper = |act: &Gamble| -choquet(self.mass, &act.map(|x| Some(-x)));
        Ok(self.acts.iter().map(|act| (choquet(self.mass, act).into(), upper(act).into())).collect())
    }

    fn can_exceed(&mut self, act: usize, other: usize) -> Result<bool, Error> {
        Ok(self.max_advantage(act, other).is_positive())
    }

    fn can_match_all(&mut self, act: usize, others: &[usize]) -> Result<bool, Error> {
        if let [other] = *others {
            return Ok(!self.max_advantage(act, other).is_negative());
        }
        let allocation = self.allocation.take().map_or_else(|| self.build_allocation_program(), Ok)?;
        self.allocation.insert(allocation).can_match_all(act, others)
    }
}
