//! The interface between the untrusted search and the checker.

use super::Program;
use crate::Sense;

/// A candidate active set and an approximate maximiser.
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate<T> {
    /// The indices of the active rows, including every equality, each with an approximate multiplier. The checker
    /// does not trust the multipliers.
    pub active_rows: Vec<(usize, T)>,
    /// For each variable, whether it is a zero-cost variable whose bound x ≥ 0 is active.
    pub is_fixed_at_zero: Vec<bool>,
    /// An approximation of the maximiser.
    pub point: Vec<T>,
}

/// Why the checker rejected a certificate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CertificateError {
    /// It names a row that does not exist, fixes a nonlinear variable at zero, or omits an equality.
    #[error("the certificate is malformed for this program")]
    Malformed,
    /// The active rows have no common solution.
    #[error("the active constraints are inconsistent")]
    Inconsistent,
    /// The point is too far from the maximiser on the active set to enclose it.
    #[error("the point is not accurate enough")]
    InsufficientAccuracy,
    /// The multipliers of these active constraints are not proved positive.
    #[error("a multiplier is not proved positive")]
    DualInfeasible {
        /// The indices of the rows.
        rows: Vec<usize>,
        /// The indices of the variables fixed at zero.
        variables: Vec<usize>,
    },
    /// The maximiser on the active set is not proved to satisfy these inactive constraints.
    #[error("a constraint is not proved to hold")]
    PrimalInfeasible {
        /// The indices of the rows.
        rows: Vec<usize>,
        /// The indices of the variables that may be negative.
        variables: Vec<usize>,
    },
}

impl<T> Certificate<T> {
    /// Checks that each equality is listed, no row is listed twice, and only zero-cost variables are fixed at zero.
    pub(super) fn validate(&self, program: &Program) -> Result<(), CertificateError> {
        let is_nonlinear = program.objective.nonlinear_variable_mask();
        let has_right_length =
            self.is_fixed_at_zero.len() == is_nonlinear.len() && self.point.len() == is_nonlinear.len();
        let fixes_nonlinear =
            self.is_fixed_at_zero.iter().zip(is_nonlinear).any(|(&fixed, nonlinear)| fixed && nonlinear);
        let mut is_listed = vec![false; program.rows.len()];
        for &(row, _) in &self.active_rows {
            match is_listed.get_mut(row) {
                Some(listed @ false) => *listed = true,
                _ => return Err(CertificateError::Malformed),
            }
        }
        let omits_equality =
            program.rows.iter().zip(is_listed).any(|(row, listed)| !listed && row.sense == Sense::Equal);
        if has_right_length && !fixes_nonlinear && !omits_equality { Ok(()) } else { Err(CertificateError::Malformed) }
    }

    /// Converts the point and the multipliers with `convert`.
    pub(super) fn map_values<U>(&self, convert: impl Fn(&T) -> U) -> Certificate<U> {
        let active_rows = self.active_rows.iter().map(|(row, multiplier)| (*row, convert(multiplier))).collect();
        Certificate {
            active_rows,
            is_fixed_at_zero: self.is_fixed_at_zero.clone(),
            point: self.point.iter().map(convert).collect(),
        }
    }
}
