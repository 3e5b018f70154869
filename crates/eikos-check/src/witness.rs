//! Lower bounds: a world of a set, and its plausibility.

use crate::error::require;
use crate::problem::ValidProblem;
use crate::{CheckError, Hull, Literal, Node, Rational, Table};
use eikos_num::Enclosure;
use eikos_num::execution::checkpoint;
use serde::{Deserialize, Serialize};

/// Evidence that a set has a world.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Witness {
    /// A rational world.
    World {
        /// The weight of each outcome.
        weights: Vec<Rational>,
        /// The node index of each hull that the set depends on, with the side of it that the world is on.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        hulls: Vec<(usize, HullMembership)>,
    },
}

/// Evidence that a world is inside or outside a hull.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HullMembership {
    /// The world is the convex combination of the vertices with these indices and coefficients.
    Inside(Vec<(usize, Rational)>),
    /// The world is further in this direction than every vertex.
    Outside(Vec<Rational>),
}

impl Witness {
    /// Checks that the witness is a world of `set`.
    pub(crate) fn verify(&self, problem: &ValidProblem, set: Literal) -> Result<(), CheckError> {
        let Self::World { weights, hulls } = self;
        problem.validate_set(set)?;
        require(weights.len() == problem.outcome_count, "a witness needs one weight for each outcome")?;
        for (index, urn) in problem.ranges.iter().map(|range| &weights[range.clone()]).enumerate() {
            if urn.iter().any(Rational::is_negative) || !urn.iter().sum::<Rational>().is_one() {
                return Err(CheckError::NotDistribution(index));
            }
        }
        // A hull without valid evidence is `None`, and `All` is Kleene's conjunction.
        let mut truths = Vec::<Option<bool>>::new();
        for (index, node) in problem.nodes[..=set.node].iter().enumerate() {
            checkpoint();
            let get_truth = |part: &Literal| truths[part.node].map(|truth| truth != part.negated);
            truths.push(match node {
                Node::AtMostZero(term) => Some(!term.evaluate(weights).is_positive()),
                Node::All(parts) if parts.iter().any(|part| get_truth(part) == Some(false)) => Some(false),
                Node::All(parts) => parts.iter().all(|part| get_truth(part).is_some()).then_some(true),
                Node::Table(table) => Some(satisfies_table(table, weights)),
                Node::Hull(hull) => {
                    hulls.iter().find(|(node, _)| *node == index).and_then(|(_, side)| side.verify(hull, weights))
                }
            });
        }
        if truths[set.node] == Some(!set.negated) { Ok(()) } else { Err(CheckError::WitnessOutsideSet) }
    }

    /// Encloses the logarithm of the plausibility of a verified witness. It is unbounded if that is 0.
    pub(crate) fn enclose_height<E: Enclosure>(&self, problem: &ValidProblem, bits: u32) -> E {
        let Self::World { weights, .. } = self;
        let weighted_ln = |x: &Rational, weight: &Rational| E::from_rational(x, bits).ln().mul_rational(weight, bits);
        let powers = problem.urns.iter().flat_map(|urn| &urn.factors).map(|factor| {
            weighted_ln(&factor.outcomes.iter().map(|&outcome| &weights[outcome]).sum(), &factor.exponent)
        });
        let entropies =
            problem.urns.iter().zip(&problem.ranges).filter(|(urn, _)| urn.has_entropy).map(|(_, range)| {
                (-E::sum(weights[range.clone()].iter().filter(|x| x.is_positive()).map(|x| weighted_ln(x, x)))).ln()
            });
        E::sum(powers.chain(entropies))
    }
}

impl HullMembership {
    /// Returns whether `weights` is in `hull`, or `None` if this evidence is invalid.
    fn verify(&self, hull: &Hull, weights: &[Rational]) -> Option<bool> {
        match self {
            Self::Outside(direction) => {
                hull.to_supporting_term(direction).ok()?.evaluate(weights).is_positive().then_some(false)
            }
            Self::Inside(parts) => {
                let is_convex =
                    parts.iter().all(|(vertex, share)| *vertex < hull.vertices.len() && !share.is_negative())
                        && parts.iter().map(|(_, share)| share).sum::<Rational>().is_one();
                let mix = |column: usize| parts.iter().map(|(v, a)| a * &hull.vertices[*v][column]).sum::<Rational>();
                (is_convex && hull.outcomes.iter().enumerate().all(|(column, &o)| mix(column) == weights[o]))
                    .then_some(true)
            }
        }
    }
}

/// Returns true if the distribution `weights` satisfies every row of `table`.
fn satisfies_table(table: &Table, weights: &[Rational]) -> bool {
    // Rounding each weight down to a multiple of 2⁻³⁰ changes a row by at most Σ |aᵢ| of those units. Each product is
    // below 2⁶², so no sum overflows.
    const SCALE: i64 = 1 << 30;
    let round_down = |&outcome: &usize| (&weights[outcome] * Rational::from(SCALE)).floor().to_i64().unwrap_or(SCALE);
    let point: Vec<_> = table.outcomes.iter().map(round_down).chain([SCALE]).collect();
    table.rows().all(|row| {
        let products = row.iter().zip(&point).map(|(&a, x)| i128::from(i64::from(a) * x + i64::from(a).abs()));
        products.sum::<i128>() < 0 || {
            let value = table.to_term(row).evaluate(weights);
            value.is_negative() || (value.is_zero() && !table.is_strict)
        }
    })
}
