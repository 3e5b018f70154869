//! A lower bound: one world, given exactly or as the zero of some equations in a small box.

use super::{Gate, Node, Program};
use crate::error::require;
use crate::{CheckError, Rational};
use eikos_num::{Enclosure, Field, Interval};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// The maximum number of equations of a witness.
pub const MAX_UNKNOWNS: usize = 1000;
/// The relative radius of the box in which a zero is sought.
const NEWTON_RADIUS: f64 = 1e-9;

/// A world.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Witness {
    /// A non-negative number for each weight. An urn without an unknown is divided by its sum.
    pub weights: Vec<Rational>,
    /// The weights that are only approximate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknowns: Vec<usize>,
    /// As many variables, each with its exact value. They include the sum of each urn with an unknown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub equations: Vec<(usize, f64)>,
}

/// What is proved of the world of a [`Witness`].
#[derive(Clone, Debug)]
pub struct Point {
    /// An enclosure of each variable.
    pub values: Vec<Interval>,
    /// The sign of each variable, if it is known.
    pub signs: Vec<Option<Ordering>>,
    /// A lower bound on the height.
    pub height: f64,
}

impl Point {
    /// Returns whether the world is in each of `nodes`, if that is known.
    pub fn evaluate_nodes(&self, nodes: &[Node]) -> Vec<Option<bool>> {
        let mut truths: Vec<Option<bool>> = Vec::with_capacity(nodes.len());
        for node in nodes {
            truths.push(match node {
                Node::AtMostZero(variable) => self.signs[*variable].map(Ordering::is_le),
                Node::AtLeastZero(variable) => self.signs[*variable].map(Ordering::is_ge),
                Node::All(parts) => Node::evaluate_intersection(parts, &truths),
            });
        }
        truths
    }
}

/// Returns an approximate inverse by Gauss–Jordan elimination. Nothing rests on its accuracy.
fn invert(matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let size = matrix.len();
    let append_identity =
        |(i, row): (usize, Vec<f64>)| row.into_iter().chain((0..size).map(|j| f64::from(i == j))).collect();
    let mut rows: Vec<Vec<f64>> = matrix.into_iter().enumerate().map(append_identity).collect();
    for column in 0..size {
        let largest = (column..size).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
        rows.swap(column, largest.unwrap_or(column));
        let pivot_row: Vec<_> = rows[column].iter().map(|a| a / rows[column][column]).collect();
        for row in rows.iter_mut().filter(|row| row[column] != 0.0) {
            let factor = row[column];
            row.iter_mut().zip(&pivot_row).for_each(|(a, b)| *a -= factor * b);
        }
        rows[column] = pivot_row;
    }
    rows.into_iter().map(|row| row[size..].to_vec()).collect()
}

impl Witness {
    /// Proves that the world exists, and evaluates `program` at it.
    ///
    /// # Errors
    ///
    /// Returns a [`CheckError`] if the weights are no distribution, or if the equations are not proved to have a zero.
    pub fn verify(&self, program: &Program) -> Result<Point, CheckError> {
        require(self.weights.len() == program.weight_count, "a witness needs one number for each weight")?;
        require(
            self.unknowns.len() == self.equations.len() && self.unknowns.len() <= MAX_UNKNOWNS,
            "a witness needs as many equations as unknowns, at most 1000",
        )?;
        require(
            self.unknowns.is_sorted_by(|a, b| a < b) && self.unknowns.iter().all(|&i| i < program.weight_count),
            "the unknowns must be weights, in order",
        )?;
        require(
            self.equations.iter().all(|equation| equation.0 < program.counts.len()),
            "an equation is out of range",
        )?;
        let mut weights: Vec<_> =
            self.weights.iter().map(|x| if x.is_zero() { Interval::ZERO } else { x.into() }).collect();
        let mut is_normalised = Vec::new();
        for (index, (urn, sum_variable)) in program.urns.iter().zip(program.urn_sums()).enumerate() {
            let (sum, has_unknown) =
                (Interval::sum(weights[urn.clone()].iter().copied()), self.unknowns.iter().any(|i| urn.contains(i)));
            if weights[urn.clone()].iter().any(|x| x.lower() < 0.0)
                || sum.lower() <= 0.0
                || has_unknown && !self.equations.contains(&(sum_variable, 0.0))
            {
                return Err(CheckError::NotDistribution(index));
            }
            weights[urn.clone()].iter_mut().filter(|_| !has_unknown).for_each(|x| *x /= sum);
            is_normalised.push(has_unknown);
        }
        let values =
            program.evaluate(if self.unknowns.is_empty() { weights } else { self.enclose_zero(program, weights)? });
        let mut signs: Vec<_> = values.iter().map(Interval::sign).collect();
        self.equations.iter().for_each(|&(variable, value)| signs[variable] = value.partial_cmp(&0.0));
        program.urn_sums().for_each(|variable| signs[variable] = Some(Ordering::Equal));
        self.find_exact_signs(program, &is_normalised, &mut signs);
        let height =
            Interval::sum(values.iter().enumerate().map(|(i, &value)| program.evaluate_summand(i, value))).lower();
        Ok(Point { values, signs, height })
    }

    /// Krawczyk's test: a box that x − Y F(x) maps into its interior holds a zero of F.
    fn enclose_zero(&self, program: &Program, mut weights: Vec<Interval>) -> Result<Vec<Interval>, CheckError> {
        self.unknowns.iter().for_each(|&i| weights[i] = weights[i].midpoint().into());
        let (centre, mut ranges) = (program.evaluate(weights.clone()), weights.clone());
        self.unknowns.iter().for_each(|&i| ranges[i] *= Interval::new(1.0 - NEWTON_RADIUS, 1.0 + NEWTON_RADIUS));
        let slopes = program.compute_slopes(&centre, &program.evaluate(ranges.clone()));
        let to_row = |&(variable, _): &(usize, f64)| {
            Vec::from_iter(
                slopes[variable].iter().filter_map(|&(i, a)| Some((self.unknowns.binary_search(&i).ok()?, a))),
            )
        };
        let jacobian: Vec<_> = self.equations.iter().map(to_row).collect();
        let mut midpoints = vec![vec![0.0; jacobian.len()]; jacobian.len()];
        midpoints
            .iter_mut()
            .zip(&jacobian)
            .for_each(|(dense, row)| row.iter().for_each(|&(j, a)| dense[j] = a.midpoint()));
        for (position, inverse_row) in invert(midpoints).into_iter().enumerate() {
            let (mut step, mut contraction) = (Interval::ZERO, vec![Interval::ZERO; jacobian.len()]);
            contraction[position] = 1.0.into();
            for ((y, row), &(variable, value)) in
                inverse_row.into_iter().map(Interval::from).zip(&jacobian).zip(&self.equations)
            {
                step -= y * (centre[variable] - Interval::from(value));
                row.iter().for_each(|&(j, a)| contraction[j] -= y * a);
            }
            self.unknowns.iter().zip(contraction).for_each(|(&j, a)| step += a * (ranges[j] - centre[j]));
            let (image, range) = (centre[self.unknowns[position]] + step, ranges[self.unknowns[position]]);
            if range.lower() < 0.0 || image.lower() <= range.lower() || image.upper() >= range.upper() {
                return Err(CheckError::WitnessOutsideSet);
            }
            weights[self.unknowns[position]] = image;
        }
        Ok(weights)
    }

    /// Finds the unknown `signs` of the variables that read no unknown, in exact arithmetic.
    fn find_exact_signs(&self, program: &Program, is_normalised: &[bool], signs: &mut [Option<Ordering>]) {
        let mut is_needed: Vec<_> = signs.iter().map(Option::is_none).collect();
        for (index, gate) in program.gates.iter().enumerate().rev() {
            if is_needed[program.weight_count + index] {
                gate.inputs().for_each(|input| is_needed[input] = true);
            }
        }
        let needed_gates = || program.gates.iter().zip(program.weight_count..).filter(|entry| is_needed[entry.1]);
        // Scaling an urn keeps the signs of homogeneous gates, and the sum of an urn can have a long denominator.
        let mut degrees: Vec<Vec<usize>> =
            program.urns.iter().enumerate().flat_map(|(index, urn)| vec![vec![index]; urn.len()]).collect();
        degrees.resize(signs.len(), Vec::new());
        let is_homogeneous = needed_gates().all(|(gate, variable)| {
            let is_product = matches!(gate, Gate::Product(..));
            degrees[variable] = gate.inputs().take(if is_product { 2 } else { 1 }).flat_map(|input| degrees[input].clone()).collect();
            degrees[variable].sort_unstable();
            is_product || matches!(gate, Gate::Sum(term) if term.constant.is_zero() && gate.inputs().all(|input| degrees[input] == degrees[variable]))
        });
        let mut exact: Vec<_> = self.weights.iter().cloned().map(Some).collect();
        for (urn, _) in program.urns.iter().zip(is_normalised).filter(|entry| !is_homogeneous && !entry.1) {
            let sum: Rational = self.weights[urn.clone()].iter().sum();
            urn.clone().filter(|&i| is_needed[i]).for_each(|i| exact[i] = Some(&self.weights[i] / &sum));
        }
        self.unknowns.iter().for_each(|&i| exact[i] = None);
        exact.resize(signs.len(), None);
        for (gate, variable) in needed_gates() {
            exact[variable] = match gate {
                Gate::Sum(term) => term
                    .coefficients
                    .iter()
                    .try_fold(term.constant.clone(), |sum, (input, a)| Some(sum + a * exact[*input].as_ref()?)),
                Gate::Product(left, right) => exact[*left].as_ref().zip(exact[*right].as_ref()).map(|(a, b)| a * b),
                Gate::Entropy(_) => None,
            };
        }
        signs
            .iter_mut()
            .zip(exact)
            .filter(|entry| entry.0.is_none())
            .for_each(|(sign, value)| *sign = value.map(|value| value.sign()));
    }
}
