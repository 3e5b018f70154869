//! The simplex method in exact arithmetic, for constraints on non-negative variables.
//!
//! A strict constraint is tightened by an infinitesimal δ, as in Dutertre and de Moura's solver. Bland's rule prevents
//! cycling.

use crate::{Constraint, Sense, Term};
use eikos_num::execution::checkpoint;
use eikos_num::{Rational, UndecidedReason};
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// A simplex dictionary: a system of constraints solved for its basic variables. The non-basic variables are zero.
///
/// Variable `variable_count` is δ, and the slack of the k-th constraint is variable `variable_count + 1 + k`.
#[derive(Clone, Debug)]
pub struct Dictionary {
    variable_count: usize,
    /// Parameters never enter the basis. Their values are known only through a sign oracle.
    is_parameter: Vec<bool>,
    basic: BTreeMap<usize, Term>,
    /// The equalities over parameters alone, each with its slack variable.
    parameter_equations: Vec<(usize, Term)>,
    constraint_count: usize,
    /// After an infeasible solve, variables with weights such that their weighted sum is negative.
    conflict: Vec<(usize, Rational)>,
}

impl Dictionary {
    /// Creates a system of `variable_count` non-negative variables with no other constraint.
    pub fn new(variable_count: usize) -> Self {
        Self::with_parameters(vec![false; variable_count])
    }

    /// Creates a system in which the variables marked in `is_parameter` have fixed, possibly irrational, values.
    pub fn with_parameters(is_parameter: Vec<bool>) -> Self {
        Self {
            variable_count: is_parameter.len(),
            is_parameter,
            basic: BTreeMap::new(),
            parameter_equations: Vec::new(),
            constraint_count: 0,
            conflict: Vec::new(),
        }
    }

    fn is_pivotable(&self, variable: usize) -> bool {
        variable > self.variable_count || self.is_parameter.get(variable) == Some(&false)
    }

    /// Rewrites `term` over the non-basic variables.
    fn eliminate_basic(&self, term: &Term) -> Term {
        term.substitute_variables(|variable| self.basic.get(&variable))
    }

    /// Adds `constraint`. The system must then be solved again.
    pub fn add(&mut self, constraint: &Constraint) {
        checkpoint();
        let slack = self.variable_count + 1 + self.constraint_count;
        self.constraint_count += 1;
        let slack_term = -self.eliminate_basic(&constraint.term);
        match constraint.sense {
            Sense::LessOrEqual => drop(self.basic.insert(slack, slack_term)),
            Sense::Less => drop(self.basic.insert(slack, slack_term - Term::variable(self.variable_count))),
            Sense::Equal => match slack_term.variables().find(|&variable| self.is_pivotable(variable)) {
                Some(entering) => self.make_basic(entering, &slack_term),
                None => self.parameter_equations.push((slack, slack_term.clone())),
            },
        }
    }

    /// Makes `entering` basic by solving `equation` = 0 for it.
    fn make_basic(&mut self, entering: usize, equation: &Term) {
        let Some(pivot) = equation.coefficient(entering) else { return };
        let equation = equation.clone() * &-pivot.recip();
        for row in self.basic.values_mut() {
            if let Some(factor) = row.coefficient(entering) {
                *row = row.add_multiple(factor, &equation);
            }
        }
        self.basic.insert(entering, equation + Term::variable(entering));
    }

    fn pivot(&mut self, leaving: usize, entering: usize) {
        if let Some(row) = self.basic.remove(&leaving) {
            self.make_basic(entering, &(row - Term::variable(leaving)));
        }
    }

    fn sign_at_basic_solution(
        &self,
        row: &Term,
        parameter_sign: &impl Fn(&Term) -> Result<Ordering, UndecidedReason>,
    ) -> Result<Ordering, UndecidedReason> {
        let is_parameter = |variable: usize| self.is_parameter.get(variable) == Some(&true);
        let sign = if row.variables().any(is_parameter) {
            parameter_sign(&row.rename_variables(|variable| is_parameter(variable).then_some(variable)))?
        } else {
            row.constant().sign()
        };
        Ok(sign.then_with(|| row.coefficient(self.variable_count).map_or(Ordering::Equal, Rational::sign)))
    }

    /// Returns true if the system is feasible.
    pub fn solve(&mut self) -> bool {
        self.solve_with_parameters(&|term| Ok(term.constant().sign())) == Ok(true)
    }

    /// Returns true if the system is feasible, where `parameter_sign` gives the sign of a term over the parameters.
    ///
    /// # Errors
    ///
    /// Propagates an error of `parameter_sign`.
    pub fn solve_with_parameters(
        &mut self,
        parameter_sign: &impl Fn(&Term) -> Result<Ordering, UndecidedReason>,
    ) -> Result<bool, UndecidedReason> {
        for (slack, row) in &self.parameter_equations {
            if self.sign_at_basic_solution(row, parameter_sign)?.is_ne() {
                self.conflict = vec![(*slack, Rational::ONE)];
                return Ok(false);
            }
        }
        loop {
            checkpoint();
            let mut signs = self
                .basic
                .iter()
                .map(|(&variable, row)| (variable, row, self.sign_at_basic_solution(row, parameter_sign)));
            let Some((leaving, row, sign)) = signs.find(|(.., sign)| !sign.is_ok_and(Ordering::is_ge)) else {
                return Ok(true);
            };
            sign?;
            match row.coefficients().iter().find(|(variable, a)| a.is_positive() && self.is_pivotable(*variable)) {
                Some(&(entering, _)) => self.pivot(leaving, entering),
                None => {
                    let non_basic = row.coefficients().iter().map(|(variable, a)| (*variable, -a));
                    self.conflict = non_basic.chain([(leaving, Rational::ONE)]).collect();
                    return Ok(false);
                }
            }
        }
    }

    /// After an infeasible solve, returns the indices, in order of addition, of constraints that are infeasible
    /// together with all the equalities and the non-negativity bounds, each with its Farkas multiplier.
    pub fn conflicting_constraints(&self) -> impl Iterator<Item = (usize, Rational)> + '_ {
        let to_constraint = |(variable, multiplier): &(usize, Rational)| {
            Some((variable.checked_sub(self.variable_count + 1)?, multiplier.clone()))
        };
        self.conflict.iter().filter_map(to_constraint)
    }

    /// After a feasible solve, returns `variable` as a term over the parameters, and the coefficient of δ in it.
    pub fn parametric_solution(&self, variable: usize) -> (Term, Rational) {
        let row = self.eliminate_basic(&Term::variable(variable));
        let delta = row.coefficient(self.variable_count).cloned().unwrap_or_default();
        (row.rename_variables(|v| (self.is_parameter.get(v) == Some(&true)).then_some(v)), delta)
    }

    /// After a feasible solve of a system without parameters, returns the basic solution for a small enough δ.
    pub fn to_point(&self) -> Vec<Rational> {
        let delta_limits = self.basic.values().filter_map(|row| {
            row.coefficient(self.variable_count).filter(|rate| rate.is_negative()).map(|rate| row.constant() / -rate)
        });
        let delta = delta_limits.min().unwrap_or(Rational::ONE);
        let value =
            |row: &Term| row.constant() + row.coefficient(self.variable_count).map_or(Rational::ZERO, |a| a * &delta);
        (0..self.variable_count).map(|variable| self.basic.get(&variable).map_or(Rational::ZERO, value)).collect()
    }

    /// Returns the supremum of `term`, or `None` if it is unbounded. The system must be solved and have no parameters.
    pub fn maximise(&mut self, term: &Term) -> Option<Rational> {
        loop {
            checkpoint();
            let objective = self.eliminate_basic(term);
            let Some(&(entering, _)) =
                objective.coefficients().iter().find(|(v, a)| a.is_positive() && self.is_pivotable(*v))
            else {
                return Some(objective.constant().clone());
            };
            let ratios = self.basic.iter().filter_map(|(&variable, row)| {
                let rate = -row.coefficient(entering).filter(|a| a.is_negative())?;
                let delta = row.coefficient(self.variable_count).map_or(Rational::ZERO, |a| a / &rate);
                Some((row.constant() / rate, delta, variable))
            });
            let (.., leaving) = ratios.min()?;
            self.pivot(leaving, entering);
        }
    }
}
