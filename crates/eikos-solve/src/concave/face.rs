//! The affine hull of a certificate's active constraints, in exact arithmetic.

use super::{Certificate, CertificateError, Program};
use crate::echelon::Combination;
use crate::{Echelon, Term};
use eikos_num::{Field, Rational, Real};

/// Threshold pivoting: among the pivots with at least this fraction of the best score, the sparsest column is chosen.
const PIVOT_THRESHOLD: f64 = 0.1;

/// A face in echelon form. Zero-cost variables are preferred as pivots, so the rows with nonlinear pivots contain only
/// nonlinear variables, and describe the projection of the face onto those.
#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub(super) echelon: Echelon,
    pub(super) is_nonlinear: Vec<bool>,
    /// For each active row, in order of elimination: its index in the certificate, its index in `echelon` unless it
    /// was redundant, and the combination of earlier rows that was subtracted from it.
    pub(super) elimination_steps: Vec<(usize, Option<usize>, Combination)>,
    free_variables: Vec<usize>,
    /// The rows with nonlinear pivots. A row with no zero-cost variable keeps its original form, which has no fill-in.
    equations: Vec<Term>,
}

impl Face {
    pub(super) fn new<T: Real>(program: &Program, certificate: &Certificate<T>) -> Result<Self, CertificateError> {
        let Certificate { active_rows, is_fixed_at_zero, point } = certificate;
        let (is_nonlinear, variable_count) =
            (program.objective.nonlinear_variable_mask(), program.objective.counts.len());
        certificate.validate(program)?;
        let restrict_row =
            |&(row, _): &(usize, T)| program.rows[row].term.rename_variables(|i| (!is_fixed_at_zero[i]).then_some(i));
        let mut rows: Vec<_> = active_rows.iter().map(restrict_row).enumerate().collect();
        rows.sort_by_key(|(_, row)| row.coefficients().len());
        let mut occurrence_counts = vec![0; variable_count];
        rows.iter().flat_map(|(_, row)| row.variables()).for_each(|variable| occurrence_counts[variable] += 1);
        // The enclosure is tightest if the pivots are the variables with the least curvature.
        let mobility = |(i, x): (usize, &T)| match (x.to_f64(), program.objective.counts[i].to_f64()) {
            (x, _) if !is_nonlinear[i] => x.max(1e-300),
            (x, count) => (x.max(0.0) / (count / x.max(1e-300) + 1.0)).sqrt(),
        };
        let mobility: Vec<_> = point.iter().enumerate().map(mobility).collect();
        let (mut echelon, mut elimination_steps, mut equations) =
            (Echelon::new(variable_count), Vec::new(), Vec::new());
        for (active_index, row) in rows {
            let (remainder, eliminated) = echelon.reduce(&row);
            let has_zero_cost_variable = remainder.variables().any(|i| !is_nonlinear[i]);
            let eligible = remainder.coefficients().iter().filter(|(i, _)| is_nonlinear[*i] != has_zero_cost_variable);
            let pivot_scores: Vec<_> = eligible.map(|(i, a)| (*i, a.to_f64().abs() * mobility[*i])).collect();
            let min_score =
                PIVOT_THRESHOLD * pivot_scores.iter().fold(0.0, |maximum: f64, &(_, score)| maximum.max(score));
            let rank = |&&(i, score): &&(usize, f64)| (score < min_score, occurrence_counts[i], !score.to_bits());
            let pivot = pivot_scores.iter().min_by_key(rank).map(|&(i, _)| i);
            elimination_steps.push((active_index, pivot.map(|_| echelon.rows().len()), eliminated));
            if pivot.is_some() && !has_zero_cost_variable {
                let is_nonlinear = row.variables().all(|i| is_nonlinear[i]);
                equations.push(if is_nonlinear { row } else { remainder.clone() });
            }
            match pivot {
                Some(pivot) => echelon.push(pivot, remainder),
                None if remainder.constant().is_zero() => {}
                None => return Err(CertificateError::Inconsistent),
            }
        }
        let free_variables = (0..variable_count).filter(|&i| is_nonlinear[i] && !echelon.is_pivot(i)).collect();
        Ok(Self { echelon, is_nonlinear, elimination_steps, free_variables, equations })
    }

    /// The indices of the nonlinear variables.
    pub fn nonlinear_variables(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.is_nonlinear.len()).filter(|&i| self.is_nonlinear[i])
    }

    /// The nonlinear variables that are not pivots: the coordinates of the face.
    pub fn free_variables(&self) -> &[usize] {
        &self.free_variables
    }

    /// The equations on the nonlinear variables.
    pub fn equations(&self) -> impl Iterator<Item = &Term> {
        self.equations.iter()
    }

    /// Computes the nonlinear pivots of `x` from its free variables.
    pub fn back_substitute<T: Field>(&self, x: &mut [T], bits: u32) {
        self.echelon.back_substitute(x, bits, |pivot| self.is_nonlinear[pivot]);
    }

    /// Overwrites `gradient` with the reduced gradient, and returns the multipliers of the echelon rows.
    pub fn reduce_gradient<T: Field>(&self, gradient: &mut [T], bits: u32) -> Vec<T> {
        self.echelon.eliminate(gradient, bits, |pivot| self.is_nonlinear[pivot])
    }

    /// Expresses each zero-cost pivot as a term over the nonlinear variables and the free zero-cost variables.
    pub(super) fn define_zero_cost_variables(&self, definitions: &mut [Option<Term>]) {
        for (pivot, row) in self.echelon.rows().iter().rev().filter(|(pivot, _)| !self.is_nonlinear[*pivot]) {
            let factor = row.coefficient(*pivot).map_or(Rational::ZERO, |a| -a.recip());
            let solved = row.rename_variables(|i| (i != *pivot).then_some(i)) * &factor;
            definitions[*pivot] = Some(solved.substitute_variables(|i| definitions[i].as_ref()));
        }
    }
}
