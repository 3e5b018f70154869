//! Exhaustive checkers for Halpern's axioms and the KLM rules. Each returns a counterexample if there is one.
//!
//! ```
//! use eikos_plausibility::algebra::Probability;
//! use eikos_plausibility::axioms::{Axiom, check};
//! use eikos_plausibility::finite::Weighted;
//! use eikos_plausibility::{Event, Rational};
//!
//! // Each of three tickets probably loses, and yet no two probably both lose.
//! let lottery = Weighted::new(Probability, 3, [(Event::all(3), Rational::new(1, 3))])?;
//! assert!(check(&lottery, Axiom::Pl3)?.is_none());
//! assert!(check(&lottery, Axiom::And)?.is_some());
//! # Ok::<(), eikos_plausibility::Error>(())
//! ```

mod algebraic;
mod conditional;
mod event_table;
mod popper;
mod qualitative;
mod richness;

pub(crate) use event_table::estimate_case_base;

use self::event_table::EventTable;
pub use eikos_keywords::Axiom;

pub use self::popper::{PopperAlgebra, find_algebra_atoms};
pub use self::richness::{is_descending, poverty};
use crate::finite::Plausibility;
use crate::{Error, Event};

/// The maximum estimated duration of a check, in nanoseconds on a typical machine.
pub const MAX_AXIOM_WORK: f64 = 4e9;

/// Events that violate an axiom.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// The violated condition, in terms of the events' labels.
    pub reason: &'static str,
    /// Each label with its event.
    pub events: Vec<(&'static str, Event)>,
}

/// The axioms that make a measure qualitative.
pub const QUALITATIVE: [Axiom; 5] = [Axiom::Pl1, Axiom::Pl2, Axiom::Pl3, Axiom::Pl4, Axiom::Pl5];

/// Returns a counterexample to `axiom` in `measure`, or `None` if it holds.
///
/// # Errors
///
/// Returns [`Error::TooLarge`], before any work, if the estimated duration exceeds [`MAX_AXIOM_WORK`].
pub fn check<P: Plausibility>(measure: &P, axiom: Axiom) -> Result<Option<Counterexample>, Error> {
    let check_extreme_value = |event: Event, expected: P::Value, reason| {
        (!measure.is_equivalent(&measure.value(&event), &expected))
            .then(|| Counterexample { reason, events: vec![("U", event)] })
    };
    let build_table = || EventTable::new(measure, axiom);
    Ok(match axiom {
        Axiom::Pl1 => {
            check_extreme_value(Event::none(measure.remaining_states().space_size()), measure.bottom(), "Pl(U) ≠ ⊥")
        }
        Axiom::Pl2 => check_extreme_value(measure.remaining_states().clone(), measure.top(), "Pl(U) ≠ ⊤"),
        // These hold by construction: a measure is defined on an algebra of events, not on formulas.
        Axiom::Acc1 | Axiom::Lle => None,
        Axiom::Alg1 | Axiom::Alg2 | Axiom::Alg3 | Axiom::Alg4 if measure.is_pointwise() => None,
        Axiom::Pl3 => build_table()?.check_pl3(),
        // Pl4 merges two members of a finite family at a time, which gives Pl4* by induction.
        Axiom::Pl4 | Axiom::Pl4Star => build_table()?.check_pl4(),
        Axiom::Pl5 => build_table()?.check_pl5(),
        Axiom::Rw => build_table()?.check_right_weakening(),
        Axiom::Ref => build_table()?.check_reflexivity(),
        Axiom::Pl4Prime | Axiom::And => build_table()?.check_conjunction(),
        Axiom::Or => build_table()?.check_disjunction(),
        Axiom::Cm => build_table()?.check_cautious_monotony(),
        Axiom::Acc2 => build_table()?.condition_on_all()?.check_acc2(),
        Axiom::Acc3 => build_table()?.condition_on_all()?.check_acc3(),
        Axiom::Acc4 => build_table()?.condition_on_all()?.check_acc4(),
        Axiom::CPl1 => build_table()?.condition_on_all()?.check_cpl1(),
        Axiom::CPl2 => build_table()?.condition_on_all()?.check_cpl2(),
        Axiom::CPl3 => build_table()?.condition_on_all()?.check_cpl3(),
        Axiom::CPl4 => build_table()?.condition_on_all()?.check_cpl4(),
        Axiom::CPl5 => build_table()?.condition_on_all()?.check_cpl5(),
        Axiom::Alg1 => build_table()?.condition_on_all()?.classify_values().tabulate_sums().err(),
        Axiom::Alg2 => build_table()?.condition_on_all()?.classify_values().tabulate_products().err(),
        Axiom::Alg3 => build_table()?.condition_on_all()?.classify_values().check_distributivity().err(),
        Axiom::Alg4 => build_table()?.condition_on_all()?.classify_values().check_cancellation().err(),
    })
}
