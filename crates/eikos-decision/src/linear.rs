//! Acts whose expectations are linear terms on a polytope.

use eikos_num::Interval;
use eikos_num::execution::parallel;
use eikos_solve::lp::Program;
use rayon::prelude::*;

use crate::{Constraint, Error, Number, Prospects, Rational, Term};

/// Beyond this many cached expectations, scanning the cache costs more than it saves.
const MAX_CACHED_EXPECTATIONS: usize = 1 << 22;

/// The minimum number of acts for which a thread clones the program.
const MIN_ACTS_PER_THREAD: usize = 16;

/// Caches the optimal vertex of each linear program, since most later comparisons are decided at one of those.
pub(crate) struct PolytopeProspects {
    program: Program,
    terms: Vec<Term>,
    /// The coefficients of each term, dense.
    enclosures: Vec<Vec<Interval>>,
    /// For each vertex found so far, the expectation of each act there.
    vertices: Vec<Vec<Interval>>,
}

/// Returns the supremum of `term` and, if `should_cache`, the expectation of each of `acts` at the optimal vertex.
fn maximise_term(
    program: &mut Program,
    term: &Term,
    acts: &[Vec<Interval>],
    should_cache: bool,
) -> Result<(Rational, Option<Vec<Interval>>), Error> {
    let optimum = program.maximise(term).ok_or_else(|| Error::Invalid("an expectation is unbounded".into()))?;
    let expectations = should_cache.then(|| {
        let point: Vec<_> = optimum.vertex.coordinates().map(|(variable, x)| (variable, Interval::from(&x))).collect();
        let expectation_of = |utilities: &Vec<Interval>| {
            point
                .iter()
                .filter_map(|&(variable, x)| Some(*utilities.get(variable)? * x))
                .fold(Interval::ZERO, |a, b| a + b)
        };
        acts.iter().map(expectation_of).collect()
    });
    Ok((optimum.value, expectations))
}

impl PolytopeProspects {
    /// The terms must be bounded on the polytope, and have no constant part.
    pub fn new(program: Program, terms: Vec<Term>) -> Self {
        let enclose = |term: &Term| {
            let mut dense = vec![Interval::ZERO; term.variables().last().map_or(0, |last| last + 1)];
            term.coefficients().iter().for_each(|(variable, a)| dense[*variable] = a.into());
            dense
        };
        Self { program, enclosures: terms.iter().map(enclose).collect(), terms, vertices: Vec::new() }
    }

    /// Returns true if `act` is strictly better than all `others` at a cached vertex. That may lie on an open boundary
    /// of the set, but then the same holds at nearby interior points.
    fn is_better_at_cached_vertex(&self, act: usize, others: &[usize]) -> bool {
        self.vertices
            .iter()
            .any(|expectations| others.iter().all(|&other| expectations[act].lower() > expectations[other].upper()))
    }

    fn max_advantage(&mut self, act: usize, other: usize) -> Result<Rational, Error> {
        let (difference, should_cache) =
            (&self.terms[act] - &self.terms[other], self.vertices.len() * self.terms.len() < MAX_CACHED_EXPECTATIONS);
        let (advantage, expectations) = maximise_term(&mut self.program, &difference, &self.enclosures, should_cache)?;
        self.vertices.extend(expectations);
        Ok(advantage)
    }
}

impl Prospects for PolytopeProspects {
    fn compute_ranges(&mut self) -> Result<Vec<(Number, Number)>, Error> {
        let compute_range = |program: &mut Program, (act, term): (usize, &Term)| {
            let should_cache = 2 * act * self.terms.len() < MAX_CACHED_EXPECTATIONS;
            let (upper, above) = maximise_term(program, term, &self.enclosures, should_cache)?;
            let (negated, below) = maximise_term(program, &-term.clone(), &self.enclosures, should_cache)?;
            Ok((((-negated).into(), upper.into()), [above, below]))
        };
        let acts = self.terms.par_iter().enumerate().with_min_len(MIN_ACTS_PER_THREAD);
        let results = parallel(|scope| {
            acts.map_init(|| self.program.clone(), |program, act| scope.enter(|| compute_range(program, act)))
                .collect::<Result<_, Error>>()
        });
        let (ranges, expectations): (_, Vec<_>) = results?;
        self.vertices.extend(expectations.into_iter().flatten().flatten());
        Ok(ranges)
    }

    fn can_exceed(&mut self, act: usize, other: usize) -> Result<bool, Error> {
        Ok(self.is_better_at_cached_vertex(act, &[other]) || self.max_advantage(act, other)?.is_positive())
    }

    fn can_match_all(&mut self, act: usize, others: &[usize]) -> Result<bool, Error> {
        if self.is_better_at_cached_vertex(act, others) {
            return Ok(true);
        }
        if let [other] = *others {
            let advantage = self.max_advantage(act, other)?;
            if !advantage.is_zero() || self.program.is_closed() {
                return Ok(!advantage.is_negative());
            }
        }
        let matches = |&other: &usize| Constraint::at_most(self.terms[other].clone(), self.terms[act].clone());
        Ok(self.program.with_constraints(&others.iter().map(matches).collect::<Vec<_>>()).is_some())
    }
}
