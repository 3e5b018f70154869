//! The part of a problem that concerns some urns, and its evaluation in intervals.

use super::{Gate, Node, Problem};
use crate::error::require;
use crate::{CheckError, Literal, Rational, Term};
use eikos_num::{Enclosure, Field, Interval};
use std::collections::BTreeMap;
use std::ops::Range;

/// Entries by the index of a weight, in order.
pub type SparseVector = Vec<(usize, Interval)>;

/// A circuit with its own numbering of variables. Its last gates are the sum of each urn, less 1.
#[derive(Clone, Debug)]
pub struct Program {
    /// The weights of each urn.
    pub urns: Vec<Range<usize>>,
    /// The number of weights, which are the first variables.
    pub weight_count: usize,
    /// The gates.
    pub gates: Vec<Gate>,
    /// The problem's index of each variable but the sums of the urns, in increasing order.
    pub problem_variables: Vec<usize>,
    /// The power of each variable in the plausibility.
    pub counts: Vec<Interval>,
    /// For a weight, the sum of the counts of its urn. It is 0 for a gate.
    pub totals: Vec<Interval>,
    /// Variables, each with whether it is at most 0 and not at least 0, and whether that is strict.
    pub constraints: Vec<(usize, bool, bool)>,
    /// For each gate that is a sum, its coefficients and its constant in intervals.
    pub sums: Vec<(SparseVector, Interval)>,
}

/// Multiplies intervals, and keeps the sign that outward rounding would lose at 0.
pub(super) fn multiply(left: Interval, right: Interval) -> Interval {
    keep_sign(left * right, left, right)
}

/// Restricts `result`, a product or quotient of `left` and `right`, to the sign that they give it.
pub(super) fn keep_sign(result: Interval, left: Interval, right: Interval) -> Interval {
    let get_sign = |x: Interval| i32::from(x.lower() >= 0.0) - i32::from(x.upper() <= 0.0);
    match get_sign(left) * get_sign(right) {
        1 => Interval::new(result.lower().max(0.0), result.upper()),
        -1 => Interval::new(result.lower(), result.upper().min(0.0)),
        _ => result,
    }
}

/// Returns ln t − t + 1, with a small absolute error near t = 1 by the mean value theorem.
pub(super) fn compute_divergence(t: Interval) -> Interval {
    let (centre, one) = (Interval::from(t.midpoint()), Interval::from(1.0));
    centre.ln() - (centre - one) + (one / t - one) * (t - centre)
}

fn compute_entropy(x: Interval) -> Interval {
    // −x ln x is from 0 to 1/e, and at most √x.
    let range = Interval::new(0.0, x.sqrt().upper().min(0.3679));
    if x.lower() > 0.0 { range.intersection(&-(x * x.ln())) } else { range }
}

impl Program {
    /// Returns the whole of `problem`, without constraints, in its own numbering. It must be valid.
    pub fn from_problem(problem: &Problem) -> Self {
        let urns = problem.list_urn_ranges();
        let variable_count = urns.last().map_or(0, |urn| urn.end) + problem.gates.len();
        Self::assemble(problem, urns, problem.gates.clone(), (0..variable_count).collect())
    }

    /// Returns the factors of `problem` that read `urns`, under the constraints `literals`. The problem must be valid.
    ///
    /// # Errors
    ///
    /// Returns [`CheckError::Malformed`] if a literal is no sign, or if it or a factor also reads another urn.
    pub fn from_component(problem: &Problem, urns: &[usize], literals: &[Literal]) -> Result<Self, CheckError> {
        let ranges = problem.list_urn_ranges();
        require(
            urns.is_sorted_by(|a, b| a < b) && urns.iter().all(|&urn| urn < ranges.len()),
            "urns must be in range and in order",
        )?;
        let (weight_count, weights) =
            (ranges.last().map_or(0, |urn| urn.end), Vec::from_iter(urns.iter().flat_map(|&urn| ranges[urn].clone())));
        let to_constraint = |literal: &Literal| match problem.nodes.get(literal.node) {
            Some(&Node::AtMostZero(variable)) => Ok((variable, !literal.negated, literal.negated)),
            Some(&Node::AtLeastZero(variable)) => Ok((variable, literal.negated, literal.negated)),
            _ => Err(CheckError::Malformed("a literal of a component is not the sign of a variable")),
        };
        let constraints = literals.iter().map(to_constraint).collect::<Result<Vec<_>, _>>()?;
        let is_own_factor = |&variable: &usize| {
            variable >= weight_count
                && find_first_weight(problem, weight_count, variable)
                    .is_some_and(|first| weights.binary_search(&first).is_ok())
        };
        let mut is_read = vec![false; weight_count + problem.gates.len()];
        let roots = problem
            .factors
            .iter()
            .map(|factor| factor.0)
            .filter(is_own_factor)
            .chain(constraints.iter().map(|constraint| constraint.0));
        let (mut pending, mut variables) = (Vec::from_iter(roots.chain(weights.iter().copied())), Vec::new());
        while let Some(variable) = pending.pop() {
            if !std::mem::replace(&mut is_read[variable], true) {
                variables.push(variable);
                pending.extend(
                    variable.checked_sub(weight_count).into_iter().flat_map(|gate| problem.gates[gate].inputs()),
                );
            }
        }
        variables.sort_unstable();
        require(
            variables.partition_point(|&variable| variable < weight_count) == weights.len(),
            "a component reads another urn",
        )?;
        let rename = |variable: usize| variables.partition_point(|&other| other < variable);
        let rename_gate = |&variable: &usize| match &problem.gates[variable - weight_count] {
            Gate::Sum(Term { coefficients, constant }) => Gate::Sum(Term {
                coefficients: coefficients.iter().map(|(input, a)| (rename(*input), a.clone())).collect(),
                constant: constant.clone(),
            }),
            Gate::Product(left, right) => Gate::Product(rename(*left), rename(*right)),
            Gate::Entropy(weight) => Gate::Entropy(rename(*weight)),
        };
        let own_ranges = urns.iter().map(|&urn| rename(ranges[urn].start)..rename(ranges[urn].end)).collect();
        let gates = variables[weights.len()..].iter().map(rename_gate).collect();
        let constraints = constraints
            .into_iter()
            .map(|(variable, is_at_most, is_strict)| (rename(variable), is_at_most, is_strict))
            .collect();
        Ok(Self { constraints, ..Self::assemble(problem, own_ranges, gates, variables) })
    }

    fn assemble(
        problem: &Problem,
        urns: Vec<Range<usize>>,
        mut gates: Vec<Gate>,
        problem_variables: Vec<usize>,
    ) -> Self {
        let to_gate = |urn: &Range<usize>| {
            Gate::Sum(Term {
                coefficients: urn.clone().map(|i| (i, Rational::ONE)).collect(),
                constant: -Rational::ONE,
            })
        };
        gates.extend(urns.iter().map(to_gate));
        let weight_count = urns.last().map_or(0, |urn| urn.end);
        let mut counts = vec![Rational::ZERO; weight_count + gates.len()];
        for (variable, power) in &problem.factors {
            problem_variables.binary_search(variable).into_iter().for_each(|index| counts[index] += power);
        }
        let mut totals = vec![Interval::ZERO; counts.len()];
        urns.iter().for_each(|urn| totals[urn.clone()].fill((&counts[urn.clone()].iter().sum::<Rational>()).into()));
        let to_intervals = |gate: &Gate| match gate {
            Gate::Sum(term) => {
                (term.coefficients.iter().map(|(input, a)| (*input, a.into())).collect(), (&term.constant).into())
            }
            _ => (Vec::new(), Interval::ZERO),
        };
        let (counts, sums) = (counts.iter().map(Interval::from).collect(), gates.iter().map(to_intervals).collect());
        Self { urns, weight_count, gates, problem_variables, counts, totals, constraints: Vec::new(), sums }
    }

    /// Returns the variables that are the sum of an urn, less 1.
    pub fn urn_sums(&self) -> Range<usize> {
        self.problem_variables.len()..self.counts.len()
    }

    /// Returns the range of the gate with this `index`, given those of the earlier variables.
    pub(super) fn evaluate_gate(&self, index: usize, values: &[Interval]) -> Interval {
        match self.gates[index] {
            Gate::Sum(_) => {
                let (coefficients, constant) = &self.sums[index];
                Interval::sum(coefficients.iter().map(|&(input, a)| scale(a, values[input])).chain([*constant]))
            }
            Gate::Product(left, right) if left == right => {
                let square = values[left] * values[left];
                Interval::new(square.lower().max(0.0), square.upper())
            }
            Gate::Product(left, right) => multiply(values[left], values[right]),
            Gate::Entropy(weight) => compute_entropy(values[weight]),
        }
    }

    /// Returns the range of each variable, given those of the `weights`.
    pub fn evaluate(&self, mut weights: Vec<Interval>) -> Vec<Interval> {
        (0..self.gates.len()).for_each(|index| weights.push(self.evaluate_gate(index, &weights)));
        weights
    }

    /// Returns the summand of the height where `variable` is `value`.
    ///
    /// A weight's summand is n ln(x N / n) − N x + n, for its count n and its urn's total N. It is at most 0, and the
    /// linear parts cancel within an urn.
    pub(super) fn evaluate_summand(&self, variable: usize, value: Interval) -> Interval {
        let (count, total) = (self.counts[variable], self.totals[variable]);
        match (count == Interval::ZERO, variable < self.weight_count) {
            (true, _) => -(total * value),
            (false, true) => count * compute_divergence(value * total / count),
            (false, false) => count * value.ln(),
        }
    }

    /// Returns slopes S such that each variable is its value at `centre` plus S · (the weights' displacement), at every
    /// point whose variables are within `ranges`.
    pub fn compute_slopes(&self, centre: &[Interval], ranges: &[Interval]) -> Vec<SparseVector> {
        let mut slopes: Vec<SparseVector> = (0..self.weight_count).map(|weight| vec![(weight, 1.0.into())]).collect();
        for (gate, sum) in self.gates.iter().zip(&self.sums) {
            let partials = match *gate {
                Gate::Sum(_) => &sum.0[..],
                Gate::Product(left, right) => &[(left, centre[right]), (right, ranges[left])],
                Gate::Entropy(weight) => {
                    &[(weight, -(ranges[weight].hull(&centre[weight]).ln() + Interval::from(1.0)))]
                }
            };
            let mut slope = BTreeMap::new();
            for &(input, partial) in partials {
                slopes[input]
                    .iter()
                    .for_each(|&(weight, a)| *slope.entry(weight).or_insert(Interval::ZERO) += partial * a);
            }
            slopes.push(slope.into_iter().collect());
        }
        slopes
    }
}

/// Returns `coefficient` · `value`, exactly if the coefficient is ±1.
pub(super) fn scale(coefficient: Interval, value: Interval) -> Interval {
    match (coefficient.lower(), coefficient.upper()) {
        (1.0, 1.0) => value,
        (-1.0, -1.0) => -value,
        _ => multiply(coefficient, value),
    }
}

/// Returns a weight that `variable` reads, or `None` if its first input is a constant.
pub(super) fn find_first_weight(problem: &Problem, weight_count: usize, mut variable: usize) -> Option<usize> {
    while let Some(gate) = variable.checked_sub(weight_count) {
        variable = problem.gates[gate].inputs().next()?;
    }
    Some(variable)
}
