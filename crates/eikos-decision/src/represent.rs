//! Every partial order on acts is that of some expectation.

use std::collections::BTreeSet;

use crate::{Error, Event, ExpectationDomain, Gamble, Rational, expectation};

/// Pairs of a state and a utility.
type Graph = BTreeSet<(usize, Rational)>;

/// A lossless expectation domain: Pl(U) is U itself, ordered by inclusion, U ⊗ x = U × {x} and ⊕ is ∪.
/// The expectation of an act is then its graph, and graphs are ordered as their acts were.
#[derive(Clone, Debug)]
pub struct Represented {
    graphs: Vec<Graph>,
    at_most: Vec<Vec<bool>>,
}

impl Represented {
    /// The plausibility measure that goes with the domain.
    pub fn plausibility(event: &Event) -> Event {
        event.clone()
    }
}

impl ExpectationDomain for Represented {
    type Plausibility = Event;
    type Utility = Rational;
    type Value = Graph;

    fn plus(&self, mut a: Graph, b: Graph) -> Graph {
        a.extend(b);
        a
    }

    fn times(&self, event: Event, utility: &Rational) -> Graph {
        event.states().map(|state| (state, utility.clone())).collect()
    }

    fn at_most(&self, a: &Graph, b: &Graph) -> bool {
        let act = |graph| self.graphs.iter().position(|known| known == graph);
        a == b || act(a).zip(act(b)).is_some_and(|(a, b)| self.at_most[a][b])
    }
}

/// Returns the domain under which E(`acts[i]`) ≤ E(`acts[j]`) iff `at_most(i, j)`.
///
/// # Errors
///
/// Returns [`Error::Invalid`] unless the relation is a preorder in which acts with equal utilities are equivalent. Such
/// acts have the same expectation in any domain.
pub fn represent(acts: &[Gamble], at_most: impl Fn(usize, usize) -> bool) -> Result<Represented, Error> {
    let all = 0..acts.len();
    let at_most = all.clone().map(|a| all.clone().map(|b| at_most(a, b)).collect()).collect();
    let mut domain = Represented { graphs: Vec::new(), at_most };
    domain.graphs =
        acts.iter().map(|act| expectation(&domain, Represented::plausibility, act).unwrap_or_default()).collect();
    let order = &domain.at_most;
    for (a, b) in all.clone().flat_map(|a| all.clone().map(move |b| (a, b))) {
        if !order[a][b] && domain.graphs[a] == domain.graphs[b] {
            return Err(Error::Invalid(format!(
                "acts {a} and {b} have equal utilities, so the order must make them equivalent"
            )));
        }
        if let Some(c) = all.clone().find(|&c| order[a][b] && order[b][c] && !order[a][c]) {
            return Err(Error::Invalid(format!("the order is not transitive on acts {a}, {b} and {c}")));
        }
    }
    Ok(domain)
}
