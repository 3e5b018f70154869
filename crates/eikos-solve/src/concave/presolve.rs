//! Presolve: finds the implicit equalities, so that the interior-point method has a relative interior.

use super::{Program, SolveStatus};
use crate::{Constraint, Polynomial, Rational, Sense, Term, find_bounded_feasible_point};

/// The result of [`Program::detect_implicit_equalities`].
pub(super) struct Presolved {
    pub has_changed: bool,
    /// A feasible point at which every remaining inequality is strict, and so is the bound of each unfixed variable.
    pub interior_point: Vec<Rational>,
}

impl Program {
    /// For each variable, whether a row of its own fixes it at zero.
    pub(super) fn zero_variable_mask(&self) -> Vec<bool> {
        let mut mask = vec![false; self.objective.counts.len()];
        self.rows.iter().filter_map(Constraint::as_zero_variable).for_each(|variable| mask[variable] = true);
        mask
    }

    /// Converts implicit equalities to equations, and removes from the objective the variables that are zero at every
    /// feasible point. Rows keep their indices. The error is the status of a program that is already solved.
    pub(super) fn detect_implicit_equalities(&mut self) -> Result<Presolved, SolveStatus> {
        let variable_count = self.objective.counts.len();
        let variables = (0..variable_count).map(|i| (i, Term::variable(i)));
        let inequalities = self.rows.iter().zip(variable_count..).filter(|(row, _)| row.sense != Sense::Equal);
        let slacks = inequalities.map(|(row, label)| (label, -row.term.clone()));
        let (mut zeros, interior_point) =
            self.find_identically_zero_terms(variables.chain(slacks).collect()).ok_or(SolveStatus::Infeasible)?;
        let implicit_equalities = zeros.split_off(zeros.partition_point(|&label| label < variable_count));
        let (is_nonlinear, is_fixed) = (self.objective.nonlinear_variable_mask(), self.zero_variable_mask());
        let is_zero = |i: &usize| zeros.binary_search(i).is_ok();
        let objective = &mut self.objective;
        objective.entropies.iter_mut().for_each(|urn| urn.retain(|i| !is_zero(i)));
        for (Polynomial { sets, terms }, _) in &mut objective.events {
            terms.retain(|(powers, _)| powers.iter().zip(&*sets).all(|(&power, set)| power == 0 || !is_zero(&set[0])));
        }
        if zeros.iter().any(|&i| objective.counts[i].is_positive())
            || objective.entropies.iter().any(|urn| urn.len() < 2)
            || objective.events.iter().any(|(event, _)| event.terms.is_empty())
        {
            return Err(SolveStatus::ZeroObjective);
        }
        implicit_equalities.iter().for_each(|label| self.rows[label - variable_count].sense = Sense::Equal);
        zeros.retain(|&i| is_nonlinear[i] || !is_fixed[i]);
        self.rows.extend(zeros.iter().map(|&i| Constraint::equal(Term::variable(i), Term::default())));
        Ok(Presolved { has_changed: !zeros.is_empty() || !implicit_equalities.is_empty(), interior_point })
    }

    /// Returns the labels of the non-negative `candidates` that are zero at every feasible point, and a point at which
    /// the others are positive, or `None` if infeasible.
    fn find_identically_zero_terms(&self, mut candidates: Vec<(usize, Term)>) -> Option<(Vec<usize>, Vec<Rational>)> {
        let find_point_where_positive = |positive: &mut dyn Iterator<Item = Term>| {
            let rows = self.rows.iter().map(Constraint::closure);
            let rows: Vec<_> = rows.chain(positive.map(|term| Constraint::less_than(Term::default(), term))).collect();
            find_bounded_feasible_point(self.objective.counts.len(), &rows)
        };
        let (mut next, mut points) = (Some(find_point_where_positive(&mut std::iter::empty())?), Vec::new());
        while let Some(point) = next {
            candidates.retain(|(_, term)| term.evaluate_exact(&point).is_zero());
            points.push(point);
            let terms = || candidates.iter().map(|(_, term)| term.clone());
            next = match candidates.len() {
                0 => None,
                1 => find_point_where_positive(&mut terms()),
                _ => find_point_where_positive(&mut terms())
                    .or_else(|| find_point_where_positive(&mut terms().reduce(|sum, term| sum + term).into_iter())),
            };
        }
        let mean = |i: usize| points.iter().map(|point| &point[i]).sum::<Rational>() / Rational::from(points.len());
        Some((candidates.into_iter().map(|(label, _)| label).collect(), (0..points[0].len()).map(mean).collect()))
    }
}
