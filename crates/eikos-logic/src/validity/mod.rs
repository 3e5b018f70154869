//! Whether a sentence is true at every world of every model: any set of worlds, with any map.

mod countermodel;
mod encode;
mod theory;

use std::time::{Duration, Instant};

use eikos_belief::{Error, Evidence, Region, Space, UndecidedReason};

pub use self::countermodel::Countermodel;
use self::encode::Encoding;
use self::theory::Theory;
use crate::Sentence;

/// The maximum number of occurrences of `K` and `B` in a sentence. A comparison of plausibilities counts as four.
pub const MAX_OPERATORS: usize = 100;
/// The maximum number of candidate countermodels that are tried for a sentence with sampling.
const MAX_CANDIDATE_MODELS: usize = 200;

/// Whether a sentence is valid.
#[derive(Clone, Debug)]
pub enum Validity {
    /// It is true at every world of every model.
    Valid,
    /// It fails in this model, as the evaluator has confirmed.
    Refuted(Countermodel),
    /// Neither is proved. Without sampling, only the time limit causes this.
    Undecided(UndecidedReason),
}

/// Decides the validity of `sentence` within `timeout`, by SAT modulo linear arithmetic. It must not read a file.
///
/// # Errors
///
/// Returns [`Error::TooLarge`] if `sentence` exceeds [`MAX_OPERATORS`], and [`Error::Invalid`] if it is not linear.
pub fn decide_validity(
    space: &Space,
    sentence: &Sentence<Region, Evidence>,
    timeout: Duration,
) -> Result<Validity, Error> {
    // With too few worlds, distinct scopes coincide and are undercounted, so the encoding repeats until it fits.
    let mut encoding = Encoding::new(sentence, 1)?;
    while encoding.allocated_count >= encoding.world_count {
        encoding = Encoding::new(sentence, encoding.allocated_count + 1)?;
    }
    let deadline = Instant::now().checked_add(timeout);
    encoding.solver.set_deadline(deadline);
    let (mut theory, mut candidate_count) = (Theory::new(space, &encoding), 0);
    loop {
        match encoding.solver.solve(&[]) {
            Ok(true) if deadline.is_none_or(|deadline| Instant::now() < deadline) => {}
            Ok(false) if candidate_count == 0 => return Ok(Validity::Valid),
            Ok(false) => return Ok(Validity::Undecided(UndecidedReason::NoCountermodelFound)),
            _ => return Ok(Validity::Undecided(UndecidedReason::TimeLimit)),
        }
        let Some(candidate) = theory.check_consistency(&mut encoding) else { continue };
        if let Some(countermodel) = candidate.find_countermodel(space, sentence, candidate_count as u64)? {
            return Ok(Validity::Refuted(countermodel));
        }
        candidate_count += 1;
        if candidate_count == MAX_CANDIDATE_MODELS {
            return Ok(Validity::Undecided(UndecidedReason::NoCountermodelFound));
        }
        let literals = encoding.half_spaces.iter().flat_map(|(_, truth)| truth);
        let blocking_clause: Vec<_> =
            literals.map(|&side| if encoding.solver.value(side) { !side } else { side }).collect();
        encoding.solver.add_clause(blocking_clause);
    }
}
