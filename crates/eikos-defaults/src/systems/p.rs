//! System P: (B|A) follows iff adding (¬B|A) leaves A impossible.

use eikos_solve::sat::Timeout;

use crate::{Conditional, CounterRanking, Reasoner};

pub(crate) enum Preferential {
    /// These premises suffice: under them A ∧ ¬B is impossible, and none is tolerated outside A ∧ B.
    Entailed(Vec<usize>),
    Refuted(CounterRanking),
}

impl Reasoner<'_> {
    /// Removes tolerated layers from the sorted `premises` plus (¬B|A), until that is tolerated or nothing is.
    pub(crate) fn decide_system_p(
        &mut self,
        mut premises: Vec<usize>,
        query: &Conditional,
    ) -> Result<Preferential, Timeout> {
        let sides = self.encoding.encode_conditional(query);
        let cached: Vec<_> =
            self.verifiers.iter().filter(|cached| !query.is_verified_by(&cached.witness.world)).collect();
        let mut ranks = Vec::new();
        loop {
            let assumptions = [self.encoding.unfalsified_literals(&premises), vec![sides.falsified]].concat();
            if let Some(witness) = self.encoding.find_world(&assumptions)? {
                ranks.push(vec![witness.world]);
                return Ok(Preferential::Refuted(CounterRanking { ranks }));
            }
            let layer = self.encoding.extract_tolerated_layer(&mut premises, !sides.verified, &cached)?;
            if layer.conditionals.is_empty() {
                return Ok(Preferential::Entailed(premises));
            }
            ranks.push(layer.verifiers.into_iter().map(|verifier| verifier.witness.world).collect());
        }
    }

    /// Shrinks `premises`, which entail `query`, to a minimal set. System P is monotone in its premises.
    pub(crate) fn minimise_premises(
        &mut self,
        mut premises: Vec<usize>,
        query: &Conditional,
    ) -> Result<Vec<usize>, Timeout> {
        let mut untested = vec![premises.clone()];
        while let Some(mut group) = untested.pop() {
            group.retain(|i| premises.binary_search(i).is_ok());
            if group.is_empty() {
                continue;
            }
            let others = premises.iter().copied().filter(|i| group.binary_search(i).is_err()).collect();
            match self.decide_system_p(others, query)? {
                Preferential::Entailed(sufficient) => premises = sufficient,
                Preferential::Refuted(_) if group.len() == 1 => {}
                Preferential::Refuted(_) => untested.extend(group.chunks(group.len().div_ceil(2)).map(<[_]>::to_vec)),
            }
        }
        Ok(premises)
    }
}
