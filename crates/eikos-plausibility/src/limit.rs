//! The size limits that a request can exceed.

use eikos_num::Integer;

use crate::axioms::Axiom;

/// The documented limit that a request exceeded. Each `limit` is the greatest size that is accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields count")]
pub enum SizeLimit {
    /// The total of an outcome's observations.
    #[error("a count may be at most {limit}")]
    Count { limit: u64 },
    /// The depth of a region.
    #[error("`and` and `or` may nest {limit} deep, names expanded")]
    RegionDepth { limit: usize },
    /// The worlds or outcomes of a grid that must be scanned exhaustively.
    #[error(
        "this grid has {world_count} worlds, and a custom map is scanned on at most {world_limit} of them, with at \
         most {outcome_limit} outcomes; use a coarser grid"
    )]
    GridScan { world_count: Integer, world_limit: u64, outcome_limit: usize },
    /// The worlds of a list or grid in a simulation.
    #[error("a simulation supports at most {limit} worlds, or else the continuum")]
    SimulatedWorlds { limit: usize },
    /// The modal operators of a formula whose validity is checked.
    #[error("validity is decided for at most {limit} uses of `K` and `B`")]
    ModalOperators { limit: usize },
    /// The states on which an axiom is checked.
    #[error(
        "{} is about all events, and on {state_count} states that is about {}^{state_count} cases; with this measure \
         it can be checked on at most {limit} states",
        axiom.name(),
        crate::axioms::estimate_case_base(*axiom)
    )]
    AxiomStates { axiom: Axiom, state_count: usize, limit: usize },
    /// The focal sets of a computed mass function.
    #[error("the result has more than {limit} focal sets, which is the limit")]
    FocalSets { limit: usize },
    /// The pairs of focal sets that a combination intersects.
    #[error("the combination intersects {pair_count} pairs of focal sets, and the limit is {limit}")]
    FocalSetPairs { pair_count: usize, limit: usize },
    /// The states of a Möbius inversion.
    #[error(
        "after Fagin and Halpern's rule, finding the focal sets enumerates every subset of the {state_count} \
         remaining states, and the limit is {limit} states"
    )]
    InvertedStates { state_count: usize, limit: usize },
    /// The pairs of a preference order.
    #[error("the order has {pair_count} preferences, and the limit is {limit}")]
    Preferences { pair_count: usize, limit: usize },
    /// The states or constraints of a credal set.
    #[error(
        "a credal set may have {state_limit} states and {constraint_limit} constraints, and this has {state_count} \
         states and {constraint_count} constraints"
    )]
    Polytope { state_count: usize, constraint_count: usize, state_limit: usize, constraint_limit: usize },
    /// The state sequences of a Markov chain.
    #[error("the chain has {state_count}^{length} histories, and the limit is {limit}")]
    Histories { state_count: usize, length: usize, limit: usize },
    /// The entries of the linear program that allocates masses to states.
    #[error(
        "the rule needs a linear program of {entry_count} entries, and the limit is {limit}; `maximality` needs none"
    )]
    AllocationEntries { entry_count: usize, limit: usize },
}
