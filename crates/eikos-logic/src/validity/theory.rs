//! The theory solver: linear arithmetic on the simplex, for the SAT solver's assignment of comparisons at each world.
//!
//! Most of that assignment is arbitrary, and would cause needless conflicts. So only the comparisons that are known to
//! be relevant are solved, and the others take their truth values at the resulting point. If the SAT solver rejects
//! those, its unsatisfiable core marks more comparisons as relevant.

use eikos_belief::{Constraint, Rational, Space, Term};
use eikos_solve::find_feasible_point;
use eikos_solve::sat::Literal;
use rustc_hash::FxHashMap;

use super::countermodel::CandidateModel;
use super::encode::Encoding;

/// Some half-spaces `term ≤ 0` by their indices in the encoding, each with its truth value.
type Assignment = Vec<(usize, bool)>;

pub(super) struct Theory<'a> {
    space: &'a Space,
    /// For each world, whether each pair of opposite half-spaces is relevant there.
    is_relevant: Vec<Vec<bool>>,
    /// A point for each assignment that is known to be feasible.
    points: FxHashMap<Assignment, Vec<Rational>>,
}

fn to_constraint(encoding: &Encoding, &(index, holds): &(usize, bool)) -> Constraint {
    let term = encoding.half_spaces[index].0.clone();
    if holds { Constraint::at_most(term, Term::default()) } else { Constraint::less_than(Term::default(), term) }
}

fn to_literal(encoding: &Encoding, world: usize, &(index, holds): &(usize, bool)) -> Literal {
    if holds { encoding.half_spaces[index].1[world] } else { !encoding.half_spaces[index].1[world] }
}

/// Returns the solver's assignment of the selected pairs at `world`. A strict inequality makes its opposite redundant.
fn read_assignment(encoding: &Encoding, world: usize, is_selected: impl Fn(usize) -> bool) -> Assignment {
    let holds = |index: usize| encoding.solver.value(encoding.half_spaces[index].1[world]);
    let informative =
        (0..encoding.half_spaces.len()).filter(|&index| is_selected(index / 2) && (!holds(index) || holds(index ^ 1)));
    informative.map(|index| (index, holds(index))).collect()
}

impl<'a> Theory<'a> {
    pub fn new(space: &'a Space, encoding: &Encoding) -> Self {
        // With draws, a world's position also affects its plausibility, so every comparison is relevant.
        let has_draws = encoding.beliefs.iter().any(|belief| !belief.evidence.is_empty());
        let matters = vec![vec![has_draws; encoding.half_spaces.len() / 2]; encoding.world_count];
        Self { space, is_relevant: matters, points: FxHashMap::default() }
    }

    /// Returns a point that satisfies `sides`. If there is none, appends conflicts until the remainder is feasible.
    fn find_point(
        &mut self,
        encoding: &Encoding,
        mut sides: Assignment,
        conflicts: &mut Vec<Assignment>,
    ) -> Option<Vec<Rational>> {
        let conflict_count = conflicts.len();
        while !self.points.contains_key(&sides) {
            let rows: Vec<_> = sides
                .iter()
                .map(|side| to_constraint(encoding, side))
                .chain(self.space.simplex_constraints())
                .collect();
            match find_feasible_point(self.space.outcome_count(), &rows) {
                Ok(point) => drop(self.points.insert(sides.clone(), point)),
                Err(conflict) => {
                    let conflict: Assignment = conflict.iter().filter_map(|&row| sides.get(row).copied()).collect();
                    sides.retain(|side| !conflict.contains(side));
                    conflicts.push(conflict);
                }
            }
        }
        self.points.get(&sides).filter(|_| conflicts.len() == conflict_count).cloned()
    }

    /// Returns a SAT model in which each world has a distribution. Otherwise learns clauses or relevance from the last
    /// model.
    pub fn check_consistency(&mut self, encoding: &mut Encoding) -> Option<CandidateModel> {
        let (mut points, mut conflicts) = (Vec::new(), Vec::new());
        for world in 0..encoding.world_count {
            let sides = read_assignment(encoding, world, |pair| self.is_relevant[world][pair]);
            points.extend(self.find_point(encoding, sides, &mut conflicts));
        }
        conflicts.sort();
        conflicts.dedup();
        for conflict in &conflicts {
            for world in 0..encoding.world_count {
                let clause: Vec<_> = conflict.iter().map(|side| !to_literal(encoding, world, side)).collect();
                encoding.solver.add_clause(clause);
            }
        }
        if !conflicts.is_empty() {
            return None;
        }
        let mut literals = Vec::new();
        for (world, point) in points.iter().enumerate() {
            for (pair, sides) in encoding.half_spaces.chunks(2).enumerate() {
                let sign = sides[0].0.evaluate_exact(point).sign();
                let both = [(2 * pair, sign.is_le()), (2 * pair + 1, sign.is_ge())];
                literals.extend(both.map(|side| to_literal(encoding, world, &side)));
            }
        }
        if !encoding.solver.solve(&literals).ok()? {
            for (matters, both) in self.is_relevant.iter_mut().flatten().zip(literals.chunks(2)) {
                *matters |= both.iter().any(|&literal| encoding.solver.is_in_core(literal));
            }
            return None;
        }
        let cell = |(world, point): (usize, Vec<Rational>)| {
            let sides = read_assignment(encoding, world, |_| true);
            let rows = sides.iter().map(|side| to_constraint(encoding, side)).collect();
            (rows, self.points.entry(sides).or_insert(point).clone())
        };
        Some(CandidateModel::new(encoding, points.into_iter().enumerate().map(cell).collect()))
    }
}
