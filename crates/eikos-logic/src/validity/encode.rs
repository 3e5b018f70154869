//! The SAT encoding of a sentence over a bounded number of worlds.
//!
//! If a sentence fails in any model, it fails in one with a witness world for each `K` and `B`, and one world where it
//! fails. The witness of a `K` is a counterexample to it. That of a `B` is a best world of its condition, which
//! violates its claim if any does. Each body of evidence gets an independent order, which relaxes how sampling relates
//! them.

use std::sync::Arc;

use eikos_belief::{Constraint, Error, Evidence, Proposition, Rational, Region, Term};
use eikos_num::execution::checkpoint;
use eikos_plausibility::SizeLimit;
use eikos_solve::Sense;
use eikos_solve::sat::{Literal, Solver};
use eikos_syntax::Relation;
use rustc_hash::FxHashMap;

use crate::Sentence;
use crate::sentence::Form;

/// A truth value at each world.
pub(super) type Truth = Vec<Literal>;

/// One occurrence of `B`, with its witness world.
pub(super) struct Belief {
    pub world: usize,
    pub evidence: Evidence,
    pub given: Truth,
    pub claim: Truth,
}

/// The updates that enclose a subformula.
#[derive(Clone)]
struct Scope {
    remaining: Truth,
    evidence: Evidence,
}

pub(super) struct Encoding {
    pub solver: Solver,
    /// For each term, whether it is at most 0 at each world. Its negation is also here.
    pub half_spaces: Vec<(Term, Truth)>,
    pub beliefs: Vec<Belief>,
    pub world_count: usize,
    /// The number of witness worlds allocated after world 0. Beyond `world_count`, they are only counted.
    pub allocated_count: usize,
    half_space_indices: FxHashMap<Term, usize>,
    regions: FxHashMap<Region, Truth>,
    sentences: FxHashMap<(*const (), Truth), Vec<(Evidence, Truth)>>,
    /// For each body of evidence, whether each world is at least as plausible as each other.
    orders: Vec<(Evidence, Vec<Truth>)>,
}

fn negate(truth: &[Literal]) -> Truth {
    truth.iter().map(|&literal| !literal).collect()
}

impl Encoding {
    /// Encodes that `sentence` fails at world 0 of a model with `world_count` worlds, some of which may coincide.
    pub fn new(sentence: &Sentence<Region, Evidence>, world_count: usize) -> Result<Self, Error> {
        let (solver, half_spaces, beliefs, orders) = (Solver::new(), Vec::new(), Vec::new(), Vec::new());
        let (half_space_indices, regions, sentences) = Default::default();
        let mut encoding = Self {
            solver,
            half_spaces,
            beliefs,
            world_count,
            allocated_count: 0,
            half_space_indices,
            regions,
            sentences,
            orders,
        };
        let everywhere =
            Scope { remaining: vec![encoding.solver.constant(true); world_count], evidence: Evidence::default() };
        let truth = encoding.encode_sentence(sentence, &everywhere)?;
        encoding.solver.add_clause([!truth[0]]);
        Ok(encoding)
    }

    fn encode_and(&mut self, parts: &[Truth]) -> Truth {
        (0..self.world_count).map(|world| self.solver.and(parts.iter().map(|part| part[world]))).collect()
    }

    fn encode_half_space(&mut self, term: Term) -> Truth {
        if !self.half_space_indices.contains_key(&term) {
            let [below, above]: [Truth; 2] =
                [(); 2].map(|()| (0..self.world_count).map(|_| self.solver.new_variable()).collect());
            below.iter().zip(&above).for_each(|(&below, &above)| self.solver.add_clause([below, above]));
            for side in [(term.clone(), below), (term.clone() * &-Rational::ONE, above)] {
                self.half_space_indices.insert(side.0.clone(), self.half_spaces.len());
                self.half_spaces.push(side);
            }
        }
        self.half_spaces[self.half_space_indices[&term]].1.clone()
    }

    fn encode_region(&mut self, region: &Region) -> Truth {
        if let Some(cached) = self.regions.get(region) {
            return cached.clone();
        }
        let truth = match region.as_constraint() {
            Some(Constraint { term, sense: Sense::LessOrEqual }) => self.encode_half_space(term),
            Some(Constraint { term, sense: Sense::Less }) => negate(&self.encode_half_space(-term)),
            Some(Constraint { term, sense: Sense::Equal }) => {
                let half_spaces = [self.encode_half_space(term.clone()), self.encode_half_space(-term)];
                self.encode_and(&half_spaces)
            }
            None if region.conjuncts() == std::slice::from_ref(region) => negate(&self.encode_region(&region.not())),
            None => {
                let parts: Vec<_> = region.conjuncts().iter().map(|part| self.encode_region(part)).collect();
                self.encode_and(&parts)
            }
        };
        self.regions.entry(region.clone()).or_insert(truth).clone()
    }

    fn allocate_world(&mut self) -> Result<usize, Error> {
        self.allocated_count += 1;
        if self.allocated_count > super::MAX_OPERATORS {
            return Err(Error::TooLarge(SizeLimit::ModalOperators { limit: super::MAX_OPERATORS }));
        }
        Ok(self.allocated_count.min(self.world_count - 1))
    }

    fn encode_knows(&mut self, body: &Truth, scope: &Scope) -> Result<Literal, Error> {
        let (violates, world) = (self.encode_and(&[scope.remaining.clone(), negate(body)]), self.allocate_world()?);
        violates.iter().for_each(|&other| self.solver.add_clause([violates[world], !other]));
        Ok(!violates[world])
    }

    fn encode_order(&mut self, evidence: &Evidence) -> Vec<Truth> {
        if let Some((_, order)) = self.orders.iter().find(|(cached, _)| cached == evidence) {
            return order.clone();
        }
        let all = 0..self.world_count;
        let order: Vec<Truth> =
            all.clone().map(|_| all.clone().map(|_| self.solver.new_variable()).collect()).collect();
        for (i, j) in all.clone().flat_map(|i| all.clone().map(move |j| (i, j))) {
            checkpoint();
            self.solver.add_clause([order[i][j], order[j][i]]);
            all.clone().for_each(|k| self.solver.add_clause([!order[i][j], !order[j][k], order[i][k]]));
        }
        self.orders.push((evidence.clone(), order.clone()));
        order
    }

    fn encode_believes(&mut self, claim: Truth, given: Truth, scope: &Scope) -> Result<Literal, Error> {
        let (given, world, order) = (
            self.encode_and(&[scope.remaining.clone(), given]),
            self.allocate_world()?,
            self.encode_order(&scope.evidence),
        );
        for other in 0..self.world_count {
            self.solver.add_clause([!given[other], given[world]]);
            self.solver.add_clause([!given[other], order[world][other]]);
            self.solver.add_clause([!given[other], claim[other], !claim[world], !order[other][world]]);
        }
        let holds = self.solver.or([!given[world], claim[world]]);
        self.beliefs.push(Belief { world, evidence: scope.evidence.clone(), given, claim });
        Ok(holds)
    }

    /// Pl(φ) > Pl(ψ) iff φ is possible and B(not ψ | φ or ψ).
    fn encode_exceeds(&mut self, remaining: &Truth, right: &Truth, scope: &Scope) -> Result<Literal, Error> {
        let either = negate(&self.encode_and(&[negate(remaining), negate(right)]));
        let parts =
            [!self.encode_knows(&negate(remaining), scope)?, self.encode_believes(negate(right), either, scope)?];
        Ok(self.solver.and(parts))
    }

    fn encode_sentence(&mut self, sentence: &Sentence<Region, Evidence>, scope: &Scope) -> Result<Truth, Error> {
        checkpoint();
        let key = (Arc::as_ptr(&sentence.form).cast(), scope.remaining.clone());
        let cached =
            self.sentences.get(&key).and_then(|all| all.iter().find(|(evidence, _)| *evidence == scope.evidence));
        let truth = match cached {
            Some((_, truth)) => truth.clone(),
            None => {
                let truth = self.encode_form(&sentence.form, scope)?;
                self.sentences.entry(key).or_default().push((scope.evidence.clone(), truth.clone()));
                truth
            }
        };
        Ok(if sentence.negated { negate(&truth) } else { truth })
    }

    fn encode_form(&mut self, form: &Form<Region, Evidence>, scope: &Scope) -> Result<Truth, Error> {
        let after = |draws: &[Evidence]| {
            let mut later = scope.clone();
            draws.iter().try_for_each(|more| later.evidence.merge(more)).map(|()| later)
        };
        let everywhere = match form {
            Form::Set(region) if !region.is_linear() => {
                return Err(Error::Invalid(
                    "validity is decided only for comparisons that are linear in the weights".into(),
                ));
            }
            Form::Set(region) => return Ok(self.encode_region(region)),
            Form::All(parts) => {
                let parts: Vec<_> =
                    parts.iter().map(|part| self.encode_sentence(part, scope)).collect::<Result<_, _>>()?;
                return Ok(self.encode_and(&parts));
            }
            Form::Observed(draws, body) => return self.encode_sentence(body, &after(draws)?),
            Form::Announced(announced, body) => {
                let announced = self.encode_sentence(announced, scope)?;
                let updated = Scope {
                    remaining: self.encode_and(&[scope.remaining.clone(), announced.clone()]),
                    evidence: scope.evidence.clone(),
                };
                let fails = negate(&self.encode_sentence(body, &updated)?);
                return Ok(negate(&self.encode_and(&[announced, fails])));
            }
            Form::Knows(body) => self.encode_sentence(body, scope).and_then(|body| self.encode_knows(&body, scope))?,
            Form::Believes { body, given, evidence } => {
                let given =
                    given.as_ref().map_or(Ok(scope.remaining.clone()), |given| self.encode_sentence(given, scope))?;
                let claim = self.encode_sentence(body, scope)?;
                self.encode_believes(claim, given, &after(evidence)?)?
            }
            Form::Compare(remaining, relation, right) => {
                let (remaining, right) = (self.encode_sentence(remaining, scope)?, self.encode_sentence(right, scope)?);
                let (above, below) =
                    (self.encode_exceeds(&remaining, &right, scope)?, self.encode_exceeds(&right, &remaining, scope)?);
                match relation {
                    Relation::Greater => above,
                    Relation::Less => below,
                    Relation::LessOrEqual => !above,
                    Relation::GreaterOrEqual => !below,
                    Relation::NotEqual => self.solver.or([above, below]),
                    Relation::Equal => !self.solver.or([above, below]),
                }
            }
        };
        Ok(vec![everywhere; self.world_count])
    }
}
