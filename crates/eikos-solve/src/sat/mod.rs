//! Incremental propositional satisfiability, on BatSat.
//!
//! Formulas are built as circuits of shared gates and solved under assumptions, so learnt clauses carry over from one
//! query to the next.
//!
//! ```
//! use eikos_solve::sat::Solver;
//!
//! let mut solver = Solver::new();
//! let (rain, hose) = (solver.new_variable(), solver.new_variable());
//! let wet = solver.or([rain, hose]);
//! assert!(solver.solve(&[wet, !rain])? && solver.value(hose));
//! assert!(!solver.solve(&[!wet, rain])?);
//! # Ok::<(), eikos_solve::sat::Timeout>(())
//! ```

mod maxsat;

use std::ops::Not;
use std::time::Instant;

use batsat::{Callbacks, SolverInterface, SolverOpts, lbool};
use eikos_num::execution::{checkpoint, is_interrupted};
use rustc_hash::FxHashMap;

pub use maxsat::Optimum;

/// A variable or its negation. It is valid only for the solver that created it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(batsat::Lit);

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// The deadline passed before the answer was known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the time limit was reached")]
pub struct Timeout;

struct StopCallbacks {
    deadline: Option<Instant>,
    should_stop: bool,
}

impl Callbacks for StopCallbacks {
    // The solver polls `stop` at every decision, which is too often to read the clock.
    fn on_start(&mut self) {
        self.should_stop = is_interrupted() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
    }

    fn on_new_clause(&mut self, _: &[batsat::Lit], _: batsat::ClauseKind) {
        self.on_start();
    }

    fn stop(&self) -> bool {
        self.should_stop
    }
}

/// An incremental SAT solver. Clauses can be added, but not removed.
pub struct Solver {
    inner: batsat::Solver<StopCallbacks>,
    gates: FxHashMap<Vec<Literal>, Literal>,
    true_literal: Literal,
    buffer: Vec<batsat::Lit>,
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}

impl Solver {
    /// A solver with no clauses and no deadline.
    pub fn new() -> Self {
        let mut inner =
            batsat::Solver::new(SolverOpts::default(), StopCallbacks { deadline: None, should_stop: false });
        let true_literal = Literal(batsat::Lit::new(inner.new_var_default(), true));
        let mut solver = Self { inner, gates: FxHashMap::default(), true_literal, buffer: Vec::new() };
        solver.add_clause([true_literal]);
        solver
    }

    /// Makes solving fail with [`Timeout`] from `deadline` on. The solver remains usable.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.inner.cb_mut().deadline = deadline;
    }

    /// The number of variables, including gates.
    pub fn variable_count(&self) -> usize {
        self.inner.num_vars() as usize
    }

    /// Creates a variable, and returns its positive literal.
    pub fn new_variable(&mut self) -> Literal {
        Literal(batsat::Lit::new(self.inner.new_var_default(), true))
    }

    /// Returns the literal that always equals `value`.
    pub fn constant(&self, value: bool) -> Literal {
        if value { self.true_literal } else { !self.true_literal }
    }

    /// Permanently adds the disjunction of `literals`.
    pub fn add_clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        self.buffer.clear();
        self.buffer.extend(literals.into_iter().map(|literal| literal.0));
        self.inner.add_clause_reuse(&mut self.buffer);
    }

    /// Returns a literal equivalent to the conjunction of `literals`. Gates are hash-consed.
    pub fn and(&mut self, literals: impl IntoIterator<Item = Literal>) -> Literal {
        let mut inputs: Vec<_> = literals.into_iter().filter(|&literal| literal != self.true_literal).collect();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [] => return self.true_literal,
            [only] => return only,
            _ if inputs.contains(&!self.true_literal) => return !self.true_literal,
            _ => {}
        }
        if let Some(&gate) = self.gates.get(&inputs) {
            return gate;
        }
        let gate = self.new_variable();
        inputs.iter().for_each(|&input| self.add_clause([!gate, input]));
        self.add_clause(inputs.iter().map(|&input| !input).chain([gate]));
        self.gates.insert(inputs, gate);
        gate
    }

    /// Returns a literal equivalent to the disjunction of `literals`.
    pub fn or(&mut self, literals: impl IntoIterator<Item = Literal>) -> Literal {
        !self.and(literals.into_iter().map(Not::not))
    }

    /// Returns true if the clauses are satisfiable under `assumptions`.
    ///
    /// # Errors
    ///
    /// Returns [`Timeout`] if the deadline passes.
    pub fn solve(&mut self, assumptions: &[Literal]) -> Result<bool, Timeout> {
        self.buffer.clear();
        self.buffer.extend(assumptions.iter().map(|literal| literal.0));
        self.inner.cb_mut().should_stop = false;
        let result = self.inner.solve_limited(&self.buffer);
        // An interruption stops BatSat like a timeout, and unwinds only now that its state is consistent.
        checkpoint();
        if result == lbool::UNDEF || self.inner.cb().should_stop { Err(Timeout) } else { Ok(result == lbool::TRUE) }
    }

    /// Returns the value of `literal` in the model. The last [`solve`](Self::solve) must have returned `true`.
    pub fn value(&self, literal: Literal) -> bool {
        self.inner.value_lit(literal.0) == lbool::TRUE
    }

    /// Returns true if `assumption` is in the unsatisfiable core. The last [`solve`](Self::solve) must have returned
    /// `false`.
    pub fn is_in_core(&self, assumption: Literal) -> bool {
        self.inner.unsat_core_contains_lit(!assumption.0)
    }
}
