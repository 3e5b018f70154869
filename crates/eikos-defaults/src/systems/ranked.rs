//! System Z and lexicographic inference, which each order all worlds and compare the best on each side.

use eikos_solve::sat::{Literal, Timeout};

use crate::encoding::ConditionalLiterals;
use crate::reasoner::Comparison;
use crate::{Rational, Reasoner, Witness};

/// The minimal world on one side of a query, with its score.
type Best<S> = Option<(S, Witness)>;

fn compare_sides<S: Ord>(verifying: Best<S>, falsifying: Best<S>) -> Comparison {
    let entailed =
        falsifying.as_ref().is_none_or(|(worse, _)| verifying.as_ref().is_some_and(|(score, _)| score < worse));
    Comparison { entailed, verifying: verifying.map(|best| best.1), falsifying: falsifying.map(|best| best.1) }
}

impl Reasoner<'_> {
    pub(crate) fn decide_system_z(&mut self, query: ConditionalLiterals) -> Result<Comparison, Timeout> {
        Ok(compare_sides(self.minimise_rank(query.verified)?, self.minimise_rank(query.falsified)?))
    }

    /// Tries rank 0, which most formulas have, and then bisects.
    fn minimise_rank(&mut self, condition: Literal) -> Result<Best<usize>, Timeout> {
        let (mut low, mut high, mut rank, mut best) = (0, self.layers.len() + 1, 0, None);
        while low < high {
            let assumptions = [
                self.possible_world_assumptions(condition),
                self.encoding.unfalsified_literals(self.layers[rank..].iter().flatten()),
            ];
            match self.encoding.find_world(&assumptions.concat())? {
                Some(witness) => (high, best) = (rank, Some((rank, witness))),
                None => low = rank + 1,
            }
            rank = low.midpoint(high);
        }
        Ok(best)
    }

    pub(crate) fn decide_lexicographic(&mut self, query: ConditionalLiterals) -> Result<Comparison, Timeout> {
        Ok(compare_sides(
            self.minimise_falsified_counts(query.verified)?,
            self.minimise_falsified_counts(query.falsified)?,
        ))
    }

    fn minimise_falsified_counts(&mut self, condition: Literal) -> Result<Best<Vec<Rational>>, Timeout> {
        let (mut assumptions, mut counts) = (self.possible_world_assumptions(condition), Vec::new());
        for layer in self.layers.iter().rev() {
            let soft_literals =
                self.encoding.unfalsified_literals(layer).into_iter().map(|soft_literal| (soft_literal, Rational::ONE));
            let Some(optimum) = self.encoding.solver.solve_maxsat(&assumptions, soft_literals, None)? else {
                return Ok(None);
            };
            assumptions = optimum.assumptions;
            counts.push(optimum.cost);
        }
        Ok(self.encoding.find_world(&assumptions)?.map(|witness| (counts, witness)))
    }
}
