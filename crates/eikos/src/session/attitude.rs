//! The attitude of any model to a formula.

use eikos_belief::{Error, Verdict};
use eikos_logic::Extension;
use eikos_plausibility::Proposition;

use super::Belief;

/// Returns the strongest attitude to `extension` that holds, where `knows` and `believes` decide K and B of a set.
pub(super) fn decide_attitude<S: Proposition>(
    extension: &Extension<S>,
    knows: impl Fn(&S) -> Result<Verdict, Error>,
    believes: impl Fn(&S) -> Result<Verdict, Error>,
) -> Result<Belief, Error> {
    let mut undecided_reason = None;
    let sides =
        [(extension, Belief::Known, Belief::Believed), (&extension.not(), Belief::KnownFalse, Belief::Disbelieved)];
    for (side, known, believed) in sides {
        match side.test_monotone(&believes)? {
            Verdict::True if side.test_monotone(&knows)?.is_true() => return Ok(known),
            Verdict::True => return Ok(believed),
            Verdict::False => (),
            Verdict::Undecided(reason) => undecided_reason = Some(reason),
        }
    }
    Ok(undecided_reason.map_or(Belief::Neither, Belief::Undecided))
}
