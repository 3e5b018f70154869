//! Candidates for a world that satisfies the constraints exactly, from a local solution that nearly does.

use crate::local::{LocalRow, LocalSolution};
use eikos_check::nonlinear::{Bounds, Gate, MAX_UNKNOWNS, Program, Witness};
use eikos_num::{Interval, Rational};
use eikos_solve::{Echelon, Term};

/// The relative distance by which a witness is inside a strict constraint that is active: 2⁻⁴⁸.
const STRICT_MARGIN: f64 = 16.0 * f64::EPSILON;
/// The value of a weight that tends to 0, and must not be 0: 2⁻⁸⁰.
const TINY_WEIGHT: f64 = 1.0 / (1_u128 << 80) as f64;
/// The significant bits of a free weight, for one draw. The height loses the square of the error, times the draws.
const BASE_PRECISION_BITS: f64 = 25.0;
/// A pivot below this, in a matrix whose rows have norm 1, belongs to a dependent equation.
const RANK_TOLERANCE: f64 = 1e-9;
const NEWTON_ITERATIONS: usize = 3;
/// The maximum number of weights for which factors are fixed. Each step takes an exact elimination.
const MAX_FIXED_WEIGHTS: usize = 600;

/// Which of the weights within products get their approximate values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fixing {
    None,
    All,
    /// One at a time, and only if the rows do not determine any.
    Stepwise,
}

/// Returns `value` rounded to `bits` significant bits.
fn round_to_bits(value: f64, bits: u32) -> Rational {
    let dropped = f64::MANTISSA_DIGITS.saturating_sub(bits);
    Rational::from_f64(f64::from_bits(value.to_bits() >> dropped << dropped)).unwrap_or_default()
}

/// Returns the simplest fraction in each range of `weights`, as a witness.
pub(crate) fn select_simplest_point(weights: impl Iterator<Item = Interval>) -> Option<Witness> {
    let select = |range: Interval| {
        Some(Rational::simplest_between(
            &Rational::from_f64(range.lower().max(0.0))?,
            &Rational::from_f64(range.upper().max(0.0))?,
        ))
    };
    Some(Witness { weights: weights.map(select).collect::<Option<_>>()?, ..Witness::default() })
}

pub(crate) struct WitnessBuilder<'a> {
    program: &'a Program,
    solution: &'a LocalSolution,
    /// The weights of the solution, and whether each is at its lower bound.
    weights: Vec<f64>,
    is_fixed: Vec<bool>,
}

impl<'a> WitnessBuilder<'a> {
    pub fn new(program: &'a Program, root: &Bounds, solution: &'a LocalSolution) -> Self {
        let is_fixed = solution.weights.iter().map(|&weight| weight == 0.0).collect();
        let raise =
            |(&weight, &is_nonzero): (&f64, &bool)| if weight == 0.0 && is_nonzero { TINY_WEIGHT } else { weight };
        Self {
            program,
            solution,
            weights: solution.weights.iter().zip(&root.is_nonzero).map(raise).collect(),
            is_fixed,
        }
    }

    fn round_weights(&self) -> Vec<Rational> {
        let draw_count: f64 = self.program.counts.iter().map(|count| count.upper()).sum();
        // A factor on a gate has a gradient that only the sum of its urn cancels, and normalising keeps that sum.
        let bits = (BASE_PRECISION_BITS + (draw_count + 1.0).log2() / 2.0) as u32;
        self.weights.iter().map(|&weight| round_to_bits(weight, bits)).collect()
    }

    /// Returns each active row, with the value that its variable is to have.
    fn list_active_rows(&self, are_all_strict: bool) -> Vec<(&LocalRow, f64)> {
        let is_strict = |row: &LocalRow| row.is_strict || are_all_strict && !row.is_equality;
        let has_strict_rows = self.solution.active_rows.iter().any(|(row, _)| is_strict(row));
        let values = if has_strict_rows {
            self.program.evaluate(self.weights.iter().map(|&weight| weight.into()).collect())
        } else {
            Vec::new()
        };
        let get_margin =
            |row: &LocalRow| match row.variable.checked_sub(self.program.weight_count).filter(|_| is_strict(row)) {
                Some(gate) => {
                    let (coefficients, constant) = &self.program.sums[gate];
                    let magnitudes = coefficients.iter().map(|&(input, a)| (a * values[input]).midpoint().abs());
                    STRICT_MARGIN
                        * magnitudes.fold(constant.midpoint().abs(), f64::max)
                        * coefficients.len().max(2) as f64
                }
                None => 0.0,
            };
        self.solution.active_rows.iter().map(|(row, _)| (row, 0.0 - row.sign * get_margin(row))).collect()
    }

    /// Solves the active rows in exact arithmetic. Weights within products are fixed as `fixing` says, until the rows
    /// are linear in the others.
    pub fn solve_linear_rows(&self, fixing: Fixing) -> Option<Witness> {
        self.solve_rows(self.round_weights(), &self.list_active_rows(false), fixing)
    }

    /// Moves just inside the active inequalities, and solves only the equations exactly. That leaves a rational world
    /// where the boundary has none.
    pub fn solve_equations_inside(&self) -> Option<Witness> {
        let mut rows = self.list_active_rows(true);
        let weights = self.refine_by_newton(&rows)?.weights;
        rows.retain(|(row, _)| row.is_equality);
        self.solve_rows(weights, &rows, Fixing::Stepwise)
    }

    fn solve_rows(&self, mut weights: Vec<Rational>, rows: &[(&LocalRow, f64)], fixing: Fixing) -> Option<Witness> {
        let (weight_count, mut is_known) = (weights.len(), self.is_fixed.clone());
        (fixing == Fixing::None || weight_count <= MAX_FIXED_WEIGHTS).then_some(())?;
        loop {
            let (terms, occurrence_counts) = self.linearise_gates(&weights, &is_known);
            let mut echelon = Echelon::new(terms.len());
            // A product is solved for first, and then a weight with a count, which leaves a parameter its rounded value.
            let get_priority = |variable: usize| match self.weights.get(variable) {
                Some(weight) => (u8::from(self.program.totals[variable].upper() > 0.0), weight.to_bits()),
                None => (2, 0),
            };
            for (row, value) in rows {
                echelon.insert(&(&terms[row.variable] - &Term::from(Rational::from_f64(*value)?)), get_priority);
            }
            weights.resize(terms.len(), Rational::ZERO);
            echelon.back_substitute(&mut weights, 0, |pivot| pivot < weight_count);
            weights.truncate(weight_count);
            let factors: Vec<_> = (0..weight_count).filter(|&weight| occurrence_counts[weight] > 0).collect();
            let is_determined = |weight: &usize| echelon.reduce(&Term::variable(*weight)).0.is_constant();
            let fixed = match fixing {
                Fixing::None => Vec::new(),
                Fixing::All => factors,
                Fixing::Stepwise if factors.iter().any(is_determined) => {
                    factors.into_iter().filter(is_determined).collect()
                }
                Fixing::Stepwise => Vec::from_iter(factors.into_iter().max_by_key(|&weight| occurrence_counts[weight])),
            };
            if fixed.is_empty() {
                return Some(Witness { weights, ..Witness::default() });
            }
            fixed.into_iter().for_each(|weight| is_known[weight] = true);
        }
    }

    /// Returns each variable as a term in the unknown weights and the gates that are not linear in them, and the number
    /// of those gates that each weight is a factor of.
    fn linearise_gates(&self, weights: &[Rational], is_known: &[bool]) -> (Vec<Term>, Vec<usize>) {
        let to_term =
            |weight: usize| if is_known[weight] { weights[weight].clone().into() } else { Term::variable(weight) };
        let (mut terms, mut occurrence_counts) =
            (Vec::from_iter((0..weights.len()).map(to_term)), vec![0; self.program.counts.len()]);
        for gate in &self.program.gates {
            terms.push(match *gate {
                Gate::Sum(ref sum) => Term::new(sum.coefficients.iter().cloned(), sum.constant.clone())
                    .substitute_variables(|input| terms.get(input)),
                Gate::Product(left, right) if terms[left].is_constant() => {
                    terms[right].clone() * terms[left].constant()
                }
                Gate::Product(left, right) if terms[right].is_constant() => {
                    terms[left].clone() * terms[right].constant()
                }
                Gate::Product(left, right) => {
                    terms[left]
                        .variables()
                        .chain(terms[right].variables())
                        .for_each(|factor| occurrence_counts[factor] += 1);
                    Term::variable(terms.len())
                }
                Gate::Entropy(_) => Term::variable(terms.len()),
            });
        }
        (terms, occurrence_counts)
    }

    /// Solves the active rows in exact arithmetic, if each is a difference of monomials in the weights.
    pub fn solve_monomial_rows(&self) -> Option<Witness> {
        let (weight_count, mut values) = (self.program.weight_count, self.round_weights());
        let (mut equations, mut occurrence_counts) = (Vec::new(), vec![0_usize; weight_count]);
        for (row, _) in
            self.list_active_rows(false).into_iter().filter(|(row, _)| !self.program.urn_sums().contains(&row.variable))
        {
            let log_row = row.log_form.as_ref().and_then(|_| self.program.to_log_row(row.variable))?;
            let exponents = log_row
                .exponents
                .iter()
                .map(|&(factor, exponent)| (factor < weight_count).then(|| (factor, Rational::from(exponent as i64))));
            let mut exponents = exponents.collect::<Option<Vec<_>>>()?;
            exponents.iter().for_each(|entry| occurrence_counts[entry.0] += 1);
            // The constant of a row is one more factor.
            let constant = if row.is_strict {
                log_row.coefficient * Rational::from_f64(1.0 + row.sign * STRICT_MARGIN)?
            } else {
                log_row.coefficient
            };
            if !constant.is_one() {
                exponents.push((values.len(), Rational::ONE));
                values.push(constant);
            }
            equations.push(Term::new(exponents, Rational::ZERO));
        }
        let mut echelon = Echelon::new(values.len());
        for equation in &equations {
            let (remainder, _) = echelon.reduce(equation);
            let content = remainder.content();
            let candidates = remainder.coefficients().iter().filter(|entry| entry.0 < weight_count);
            let pivot = candidates.max_by_key(|(weight, exponent)| {
                (exponent.abs() == content, std::cmp::Reverse(occurrence_counts[*weight]))
            });
            if let Some(&(pivot, _)) = pivot {
                echelon.push(pivot, remainder);
            }
        }
        for (pivot, row) in echelon.rows().iter().rev() {
            let (scale, mut value) = (-row.coefficient(*pivot)?.recip(), Rational::ONE);
            for (factor, exponent) in row.coefficients().iter().filter(|entry| entry.0 != *pivot) {
                match (exponent * &scale)
                    .to_i64()
                    .filter(|exponent| exponent.abs() <= 64 && !values[*factor].is_zero())?
                {
                    1 => value *= &values[*factor],
                    -1 => value /= &values[*factor],
                    exponent => value *= values[*factor].pow(exponent),
                }
            }
            values[*pivot] = value;
        }
        values.truncate(weight_count);
        (!equations.is_empty()).then(|| Witness { weights: values, ..Witness::default() })
    }

    /// Selects independent active rows and as many weights to solve them for, and refines those by Newton's method.
    pub fn select_newton_system(&self) -> Option<Witness> {
        self.refine_by_newton(&self.list_active_rows(false))
    }

    fn refine_by_newton(&self, rows: &[(&LocalRow, f64)]) -> Option<Witness> {
        let equations: Vec<_> = rows.iter().map(|(row, value)| (row.variable, *value)).collect();
        // The sums of the urns must be among the equations, so they are eliminated first.
        let (mut equations, others): (Vec<_>, Vec<_>) =
            equations.into_iter().partition(|entry| self.program.urn_sums().contains(&entry.0));
        equations.extend(others);
        let (mut weights, mut pivots) = (self.weights.clone(), Vec::new());
        for _ in (0..NEWTON_ITERATIONS).take_while(|_| equations.len() <= MAX_UNKNOWNS) {
            let values = self.program.evaluate(weights.iter().map(|&weight| weight.into()).collect());
            let slopes = self.program.compute_slopes(&values, &values);
            // Each reduced row has the relative changes of the weights, and then the residual.
            let mut rows: Vec<Vec<f64>> = Vec::new();
            pivots.clear();
            for &(variable, value) in &equations {
                let mut row = vec![0.0; weights.len()];
                slopes[variable]
                    .iter()
                    .filter(|entry| !self.is_fixed[entry.0])
                    .for_each(|&(i, a)| row[i] = a.midpoint() * weights[i]);
                let norm = row.iter().fold(0.0, |norm: f64, a| norm.max(a.abs()));
                row.push(values[variable].midpoint() - value);
                for (earlier, &(pivot, _)) in rows.iter().zip(&pivots) {
                    let factor: f64 = row[pivot] / earlier[pivot];
                    row.iter_mut().zip(earlier).take_while(|_| factor != 0.0).for_each(|(a, b)| *a -= factor * b);
                }
                let pivot = (0..weights.len()).max_by(|&i, &j| row[i].abs().total_cmp(&row[j].abs()))?;
                if row[pivot].abs() > RANK_TOLERANCE * norm {
                    pivots.push((pivot, (variable, value)));
                    rows.push(row);
                }
            }
            let mut changes = vec![0.0; weights.len()];
            for (row, &(pivot, _)) in rows.iter().zip(&pivots).rev() {
                changes[pivot] = -(row[weights.len()]
                    + row.iter().zip(&changes).map(|(a, change)| a * change).sum::<f64>())
                    / row[pivot];
            }
            weights.iter_mut().zip(changes).for_each(|(weight, change)| *weight += *weight * change);
        }
        let (mut unknowns, equations): (Vec<usize>, Vec<_>) = pivots.into_iter().unzip();
        unknowns.sort_unstable();
        Some(Witness {
            weights: weights.into_iter().map(Rational::from_f64).collect::<Option<_>>()?,
            unknowns,
            equations,
        })
    }
}
