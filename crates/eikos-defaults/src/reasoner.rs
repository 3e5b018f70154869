//! A compiled base, and its queries.

use std::time::{Duration, Instant};

use eikos_num::UndecidedReason;
use eikos_solve::sat::{Literal, Timeout};

use crate::encoding::{ConditionalLiterals, Encoding};
use crate::systems::Preferential;
use crate::tolerance::Verifier;
use crate::{Answer, Base, Conditional, Derivation, Error, Explanation, Formula, Verdict, Witness};

/// The verdict of a query that exceeded its timeout.
pub const TIMED_OUT: Verdict = Verdict::Undecided(UndecidedReason::TimeLimit);

/// An entailment relation. In what they entail, P ⊆ Z ⊆ W ⊆ lex and P ⊆ c ⊆ W.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    /// What holds in every qualitative plausibility structure that satisfies the base: the KLM rules' closure.
    P,
    /// Rational closure: worlds are ordered by the highest layer that they falsify.
    Z,
    /// What holds in every ranking that satisfies the base and sums a penalty for each conditional falsified.
    C,
    /// Worlds are compared by inclusion of what they falsify, at the highest layer where they differ.
    W,
    /// Worlds are ordered by how many conditionals they falsify in each layer, from the highest down.
    Lex,
}

/// A base with its layers and its SAT solver, ready for any number of queries.
pub struct Reasoner<'a> {
    pub(crate) base: &'a Base,
    pub(crate) encoding: Encoding,
    pub(crate) layers: Vec<Vec<usize>>,
    pub(crate) hard_rules: Vec<usize>,
    /// The layer of each conditional, and `None` for a hard rule.
    pub(crate) layer_of: Vec<Option<usize>>,
    pub(crate) verifiers: Vec<Verifier>,
    pub(crate) deadline: Option<Instant>,
    timeout: Option<Duration>,
    compiled_size: usize,
}

impl<'a> Reasoner<'a> {
    /// Partitions `base` into layers and hard rules.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Inconsistent`] if no world is possible.
    pub fn new(base: &'a Base) -> Result<Self, Error> {
        Self::with_timeout(base, None)
    }

    /// Like [`Self::new`], with a `timeout` for compiling and for each query. A query that exceeds it is undecided.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Inconsistent`] if no world is possible, and [`Error::Timeout`] if compiling exceeds `timeout`.
    pub fn with_timeout(base: &'a Base, timeout: Option<Duration>) -> Result<Self, Error> {
        let (encoding, count) = (Encoding::new(base), base.conditionals().len());
        let mut reasoner = Self {
            base,
            compiled_size: encoding.solver.variable_count(),
            encoding,
            layers: Vec::new(),
            hard_rules: (0..count).collect(),
            layer_of: vec![None; count],
            verifiers: Vec::new(),
            deadline: None,
            timeout,
        };
        reasoner.start_timer();
        match reasoner.partition_by_tolerance().map_err(|Timeout| Error::Timeout)? {
            None => Ok(reasoner),
            Some(conflict) => {
                let texts = conflict.iter().map(|&i| base.format_conditional(&base.conditionals()[i])).collect();
                Err(Error::Inconsistent { conflict, texts })
            }
        }
    }

    /// Returns a conflicting subset if there is one.
    fn partition_by_tolerance(&mut self) -> Result<Option<Vec<usize>>, Timeout> {
        let always = self.encoding.solver.constant(true);
        loop {
            let layer = self.encoding.extract_tolerated_layer(&mut self.hard_rules, always, &[])?;
            if layer.conditionals.is_empty() {
                break;
            }
            layer.conditionals.iter().for_each(|&i| self.layer_of[i] = Some(self.layers.len()));
            self.layers.push(layer.conditionals);
            self.verifiers.extend(layer.verifiers);
        }
        if self.encoding.solver.solve(&self.possible_world_assumptions(always))? {
            return Ok(None);
        }
        let absurdity = Conditional::new(Formula::Constant(false), Formula::Constant(true));
        self.minimise_premises(self.hard_rules.clone(), &absurdity).map(Some)
    }

    /// Sets the timeout of each later query.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.timeout = timeout;
    }

    fn start_timer(&mut self) {
        self.deadline = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.encoding.solver.set_deadline(self.deadline);
    }

    /// Returns the assumptions that select the possible worlds which satisfy `condition`.
    pub(crate) fn possible_world_assumptions(&self, condition: Literal) -> Vec<Literal> {
        [self.encoding.unfalsified_literals(&self.hard_rules), vec![condition]].concat()
    }

    /// The indices of the conditionals in each layer, from layer 0 up.
    pub fn layers(&self) -> &[Vec<usize>] {
        &self.layers
    }

    /// The conditionals that are never tolerated. A world that falsifies one is impossible.
    pub fn hard_rules(&self) -> &[usize] {
        &self.hard_rules
    }

    /// System Z's rank of a world: 1 more than the highest layer that it falsifies, 0 if there is none, and `None`
    /// if it is impossible.
    pub fn rank(&self, world: &[bool]) -> Option<usize> {
        self.base.falsified_by(world).into_iter().try_fold(0, |rank, i| Some(rank.max(self.layer_of[i]? + 1)))
    }

    /// Returns true if `encoding` should be rebuilt. Every SAT model assigns the gates of all past queries.
    pub(crate) fn is_overgrown(&self, encoding: &Encoding) -> bool {
        encoding.solver.variable_count() > 2 * self.compiled_size + 200
    }

    fn prepare_query(&mut self, query: &Conditional) -> Result<ConditionalLiterals, Error> {
        self.base.check_conditional(query)?;
        if self.is_overgrown(&self.encoding) {
            self.encoding = Encoding::new(self.base);
        }
        self.start_timer();
        Ok(self.encoding.encode_conditional(query))
    }

    /// Decides whether the base entails `query` in `system`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownAtom`] if `query` has an atom outside the signature.
    pub fn entails(&mut self, system: System, query: &Conditional) -> Result<Verdict, Error> {
        let sides = self.prepare_query(query)?;
        Ok(to_verdict(self.decide(system, query, sides)))
    }

    /// The inclusions P ⊆ Z ⊆ W ⊆ lex and P ⊆ c ⊆ W let a cheaper system decide most queries.
    fn decide(&mut self, system: System, query: &Conditional, sides: ConditionalLiterals) -> Result<bool, Timeout> {
        let entails_in = |this: &mut Self, system| this.decide(system, query, sides);
        Ok(match system {
            System::Z => self.decide_system_z(sides)?.entailed,
            System::P => {
                entails_in(self, System::Z)?
                    && matches!(self.decide_system_p(self.all_indices(), query)?, Preferential::Entailed(_))
            }
            System::Lex => self.decide_lexicographic(sides)?.entailed,
            System::W => {
                entails_in(self, System::Z)? || entails_in(self, System::Lex)? && self.decide_system_w(query)?.entailed
            }
            System::C => {
                entails_in(self, System::W)?
                    && (entails_in(self, System::P)? || self.find_counter_representation(query)?.is_none())
            }
        })
    }

    fn all_indices(&self) -> Vec<usize> {
        (0..self.layer_of.len()).collect()
    }

    /// Like [`Self::entails`], with an explanation.
    ///
    /// # Errors
    ///
    /// The same as [`Self::entails`].
    pub fn explain(&mut self, system: System, query: &Conditional) -> Result<Answer, Error> {
        let sides = self.prepare_query(query)?;
        let result = self.build_explanation(system, query, sides);
        Ok(Answer {
            verdict: to_verdict(result.as_ref().map(|(entailed, _)| *entailed).map_err(|timeout| *timeout)),
            explanation: result.ok().map(|(_, explanation)| explanation),
        })
    }

    fn build_explanation(
        &mut self,
        system: System,
        query: &Conditional,
        sides: ConditionalLiterals,
    ) -> Result<(bool, Explanation), Timeout> {
        let Comparison { entailed, verifying, falsifying } = match system {
            System::P => return self.explain_system_p(query),
            System::C if self.decide(System::P, query, sides)? => return self.explain_system_p(query),
            System::Z => self.decide_system_z(sides)?,
            System::W | System::C => self.decide_system_w(query)?,
            System::Lex => self.decide_lexicographic(sides)?,
        };
        let refutation = match &falsifying {
            _ if system != System::C => None,
            Some(undominated) if !entailed => Some((self.penalties_favouring(undominated), undominated.clone())),
            _ => self.find_counter_representation(query)?,
        };
        Ok(match refutation {
            Some((penalties, falsifying)) => (false, Explanation::Penalties { penalties, falsifying }),
            None => (entailed, Explanation::Worlds { verifying, falsifying }),
        })
    }

    fn explain_system_p(&mut self, query: &Conditional) -> Result<(bool, Explanation), Timeout> {
        Ok(match self.decide_system_p(self.all_indices(), query)? {
            Preferential::Refuted(ranking) => (false, Explanation::CounterRanking(ranking)),
            Preferential::Entailed(premises) => {
                let premises = self.minimise_premises(premises, query)?;
                (true, Explanation::Derivation(Derivation::new(self.base, &premises, query, &mut self.encoding)?))
            }
        })
    }
}

/// A verdict, with the worlds on each side of the query that decide it.
pub(crate) struct Comparison {
    pub entailed: bool,
    pub verifying: Option<Witness>,
    pub falsifying: Option<Witness>,
}

fn to_verdict(entailed: Result<bool, Timeout>) -> Verdict {
    entailed.map_or(TIMED_OUT, Verdict::from)
}
