//! Claims, each with its proof. "sup S" is the supremum of the plausibility on the set S.

use crate::bound::Bounder;
use crate::cover::Goal;
use crate::cuts::Inequality;
use crate::error::require;
use crate::problem::ValidProblem;
use crate::{CheckError, Cover, Literal, Problem, Rational, Tangent, Witness};
use eikos_num::{BigInterval, Enclosure, F64_BITS, Interval};
use serde::{Deserialize, Serialize};

/// The maximum precision that a proof may ask for.
pub const MAX_PRECISION_BITS: u32 = 4096;

/// A self-contained claim with its proof.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// The plausibility function and the sets.
    pub problem: Problem,
    /// The claim.
    pub claim: Claim,
    /// The precision at which a bound is evaluated if `f64` intervals do not decide it.
    pub precision_bits: u32,
}

/// A statement about the sets of a [`Problem`], with its evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Claim {
    /// `set` has a world.
    Nonempty {
        /// The set.
        set: Literal,
        /// A world of it.
        witness: Witness,
    },
    /// `set` has no world.
    Empty {
        /// The set.
        set: Literal,
        /// A cover whose leaves are infeasible.
        cover: Cover,
    },
    /// Every world of `set` has plausibility 0.
    Zero {
        /// The set.
        set: Literal,
        /// A cover whose leaves are infeasible or zero.
        cover: Cover,
    },
    /// `factor` · sup `higher` > sup `lower`, where the supremum of an empty set is 0.
    Higher {
        /// The set on the left.
        higher: Literal,
        /// The set on the right.
        lower: Literal,
        /// A positive number.
        factor: Rational,
        /// A world of `higher`.
        witness: Witness,
        /// A cover of `lower`.
        cover: Cover,
    },
    /// `lower` < log₁₀(sup `numerator` / sup `denominator`) < `upper`.
    Ratio {
        /// The first set.
        numerator: Height,
        /// The second set.
        denominator: Height,
        /// The lower bound.
        lower: Rational,
        /// The upper bound.
        upper: Rational,
    },
}

/// A set, with evidence for bounds on its supremum from both sides.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Height {
    /// The set.
    pub set: Literal,
    /// A world of it.
    pub witness: Witness,
    /// A cover of it.
    pub cover: Cover,
}

/// The logarithm of `factor` · 10^`exponent` times the plausibility of `witness`.
struct Level<'a> {
    witness: &'a Witness,
    factor: &'a Rational,
    exponent: &'a Rational,
}

impl Level<'_> {
    fn enclose<E: Enclosure>(&self, problem: &ValidProblem, bits: u32) -> E {
        let ln = |value: &Rational| E::from_rational(value, bits).ln();
        self.witness.enclose_height::<E>(problem, bits)
            + &ln(self.factor)
            + &ln(&10.into()).mul_rational(self.exponent, bits)
    }

    /// Checks that `cover` proves sup `set` below the level. The witness must have been verified.
    fn verify_above(&self, problem: &ValidProblem, set: Literal, cover: &Cover, bits: u32) -> Result<(), CheckError> {
        let level: Interval = self.enclose(problem, F64_BITS);
        if level.endpoints().is_none() && self.enclose::<BigInterval>(problem, bits).endpoints().is_none() {
            return Err(CheckError::ZeroWitness);
        }
        let (fast, mut precise) = (Bounder::new(problem, &cover.tangents, level, F64_BITS)?, None);
        let mut is_below_level = |inequality: &Inequality, tangents: &[Tangent]| {
            if fast.is_below_level(inequality, tangents)? {
                return Ok(true);
            } else if precise.is_none() && bits > F64_BITS {
                precise =
                    Some(Bounder::<BigInterval>::new(problem, &cover.tangents, self.enclose(problem, bits), bits)?);
            }
            precise.as_ref().map_or(Ok(false), |precise| precise.is_below_level(inequality, tangents))
        };
        cover.verify(problem, set, Goal::Below(&fast, &mut is_below_level))
    }
}

impl Proof {
    /// Checks that the claim is true of the problem.
    ///
    /// # Errors
    ///
    /// Returns the first defect of the proof.
    pub fn verify(&self) -> Result<(), CheckError> {
        let (problem, bits) = (&ValidProblem::new(&self.problem)?, self.precision_bits);
        require(bits <= MAX_PRECISION_BITS, "`precision_bits` must be at most 4096")?;
        match &self.claim {
            Claim::Nonempty { set, witness } => witness.verify(problem, *set),
            Claim::Empty { set, cover } => cover.verify(problem, *set, Goal::Empty),
            Claim::Zero { set, cover } => cover.verify(problem, *set, Goal::Zero),
            Claim::Higher { higher, lower, factor, witness, cover } => {
                require(factor.is_positive(), "`factor` is not positive")?;
                witness.verify(problem, *higher)?;
                Level { witness, factor, exponent: &Rational::ZERO }.verify_above(problem, *lower, cover, bits)
            }
            Claim::Ratio { numerator, denominator, lower, upper } => {
                for (first, exponent, second) in [(denominator, upper, numerator), (numerator, &-lower, denominator)] {
                    first.witness.verify(problem, first.set)?;
                    let level = Level { witness: &first.witness, factor: &Rational::ONE, exponent };
                    level.verify_above(problem, second.set, &second.cover, bits)?;
                }
                Ok(())
            }
        }
    }
}
