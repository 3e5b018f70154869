//! Linear programs: maximise c·x over x ≥ 0 subject to linear constraints, exactly.
//!
//! A warm-started floating-point simplex method proposes the optimal basis, whose primal and dual solutions are then
//! verified over the rationals. If no basis passes, the exact [`Dictionary`] solves the program.

mod certify;
mod lifting;
mod row;
mod tableau;

use std::sync::Arc;

use self::certify::Basis;
use self::row::Row;
pub use self::row::Vertex;
use self::tableau::Tableau;
use crate::{Constraint, Dictionary, Rational, Sense, Term};

/// The perturbation of the inequalities in each attempt, which prevents stalling at a degenerate vertex.
const PERTURBATIONS: [f64; 3] = [1e-9, 1e-12, 0.0];

/// A feasible system of constraints on non-negative variables.
///
/// Variable `size` is a margin in \[0, 1\] that is added to each strict constraint. With a margin of zero the system
/// is its closure, on which suprema are attained.
#[derive(Clone, Debug)]
pub struct Program {
    size: usize,
    rows: Vec<Arc<Row>>,
    is_closed: bool,
    tableau: Tableau,
}

/// A supremum, and a point of the closure that attains it.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The supremum.
    pub value: Rational,
    /// The point.
    pub vertex: Vertex,
}

enum LpStatus {
    Optimal(Optimum),
    Infeasible,
    Unbounded,
}

impl Program {
    /// Creates the system of `constraints` on the variables below `size`, or returns `None` if it is infeasible.
    pub fn new(size: usize, constraints: &[Constraint]) -> Option<Self> {
        let mut unconstrained = Self { size, rows: Vec::new(), is_closed: true, tableau: Tableau::new(size + 1) };
        unconstrained.push(&Constraint::at_most(Term::variable(size), Rational::ONE.into()));
        unconstrained.with_constraints(constraints)
    }

    /// Returns the system with `constraints` added, or `None` if that is infeasible. It warm-starts from this basis.
    pub fn with_constraints(&self, constraints: &[Constraint]) -> Option<Self> {
        let mut next = self.clone();
        constraints.iter().for_each(|constraint| next.push(constraint));
        let margin = if next.is_closed { Term::default() } else { Term::variable(self.size) };
        match next.solve(&margin) {
            LpStatus::Optimal(optimum) if next.is_closed || optimum.value.is_positive() => Some(next),
            _ => None,
        }
    }

    /// Returns true if no constraint is strict.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Returns the supremum of `objective`, or `None` if it is unbounded.
    pub fn maximise(&mut self, objective: &Term) -> Option<Optimum> {
        match self.solve(objective) {
            LpStatus::Optimal(optimum) => Some(optimum),
            LpStatus::Infeasible | LpStatus::Unbounded => None,
        }
    }

    fn push(&mut self, constraint: &Constraint) {
        let mut term = constraint.term.clone();
        if constraint.sense == Sense::Less {
            term = term.into_primitive() + Term::variable(self.size);
            self.is_closed = false;
        }
        let row = Row::new(&term, constraint.sense == Sense::Equal);
        self.tableau.add(&row, PERTURBATIONS[0]);
        self.rows.push(Arc::new(row));
    }

    fn solve(&mut self, objective: &Term) -> LpStatus {
        let integer_objective = Row::new(objective, false);
        if let Some(outcome) = Self::solve_in_floats(&mut self.tableau, &self.rows, &integer_objective, objective) {
            return outcome;
        }
        // Rounding errors accumulate over pivots, so restart from a new tableau.
        for (attempt, perturbation) in PERTURBATIONS.into_iter().enumerate() {
            let mut fresh = Tableau::new(self.size + 1);
            self.rows.iter().for_each(|row| fresh.add(row, perturbation));
            let outcome = Self::solve_in_floats(&mut fresh, &self.rows, &integer_objective, objective);
            if attempt == 0 {
                self.tableau = fresh;
            }
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
        self.solve_exactly(objective)
    }

    fn solve_in_floats(
        tableau: &mut Tableau,
        rows: &[Arc<Row>],
        integer_objective: &Row,
        objective: &Term,
    ) -> Option<LpStatus> {
        if let Some(infeasible_variable) = tableau.run_dual_simplex()? {
            return Basis::new(rows, tableau)?.proves_infeasible(infeasible_variable).then_some(LpStatus::Infeasible);
        }
        tableau.run_primal_simplex(integer_objective)?;
        let vertex = Basis::new(rows, tableau)?.verify_optimal(integer_objective)?;
        Some(LpStatus::Optimal(Optimum { value: vertex.evaluate(objective), vertex }))
    }

    fn solve_exactly(&self, objective: &Term) -> LpStatus {
        let mut dictionary = Dictionary::new(self.size + 1);
        self.rows.iter().for_each(|row| dictionary.add(&row.to_constraint()));
        if !dictionary.solve() {
            return LpStatus::Infeasible;
        }
        match dictionary.maximise(objective) {
            Some(value) => LpStatus::Optimal(Optimum { value, vertex: Vertex::from_point(&dictionary.to_point()) }),
            None => LpStatus::Unbounded,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn term(rng: &mut Xoshiro256PlusPlus, size: usize, scale: &Rational) -> Term {
        let mut number = || Rational::new(rng.random_range(-3..=3), 2) + scale * Rational::from(rng.random_range(0..2));
        let constant = number() - Rational::ONE;
        Term::new((0..size).map(|variable| (variable, number())), constant)
    }

    #[test]
    fn agrees_with_exact_simplex() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        let mut feasible_count = 0;
        for round in 0..900 {
            // The two non-zero perturbations are below `f64` resolution, and overflow a machine word.
            let perturbation =
                [Rational::ZERO, Rational::from(10).pow(-13), Rational::from(10).pow(-40)][round % 3].clone();
            let size = rng.random_range(1..7);
            let senses = [Sense::LessOrEqual, Sense::LessOrEqual, Sense::Less, Sense::Equal];
            let constraints: Vec<_> = (0..rng.random_range(0..8))
                .map(|_| Constraint { term: term(rng, size, &perturbation), sense: senses[rng.random_range(0..4)] })
                .collect();
            let mut reference = Dictionary::new(size);
            constraints.iter().for_each(|constraint| reference.add(constraint));
            let (first, rest) = constraints.split_at(constraints.len() / 2);
            let program = Program::new(size, first).and_then(|program| program.with_constraints(rest));
            assert_eq!(program.is_some(), reference.solve(), "{constraints:?}");
            let Some(mut program) = program else { continue };
            feasible_count += 1;
            for _ in 0..4 {
                let objective = term(rng, size, &perturbation);
                assert_eq!(program.maximise(&objective).map(|optimum| optimum.value), reference.maximise(&objective));
            }
        }
        assert!(feasible_count > 300);
    }

    #[test]
    fn float_bases_verify_on_large_degenerate_program() {
        let (rng, size) = (&mut Xoshiro256PlusPlus::seed_from_u64(2), 60);
        let mut constraints = vec![Constraint::equal(Term::sum_of(0..size), Rational::ONE.into())];
        for _ in 0..120 {
            let [a, b] = [(); 2].map(|()| Term::variable(rng.random_range(0..size)));
            constraints.push(Constraint::at_most(a, b));
        }
        let mut program = Program::new(size, &constraints).unwrap();
        for _ in 0..20 {
            let objective = term(rng, size, &Rational::ZERO);
            let integer_objective = Row::new(&objective, false);
            let outcome = Program::solve_in_floats(&mut program.tableau, &program.rows, &integer_objective, &objective);
            assert!(matches!(outcome, Some(LpStatus::Optimal(_))));
        }
    }
}
