//! MaxSAT: models that satisfy soft literals optimally, by weight or by set inclusion.

use eikos_num::Rational;

use super::{Literal, Solver, Timeout};

/// An optimal solution of a weighted MaxSAT problem.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The minimum total weight of violated soft literals.
    pub cost: Rational,
    /// Assumptions, the given ones among them, that hold in exactly the models of that cost.
    pub assumptions: Vec<Literal>,
}

struct SoftLiteral {
    literal: Literal,
    weight: Rational,
    /// If the literal is a cardinality constraint "fewer than k are violated", the last column of its sequential
    /// counter: for each prefix, the literal that ends it, and the literal "at least k of the prefix are violated".
    counter: Vec<(Literal, Literal)>,
}

impl Solver {
    /// Solves weighted MaxSAT by the core-guided OLL algorithm. `soft_literals` without a positive weight are ignored.
    ///
    /// Returns `None` if no model satisfies `assumptions` at a cost below `bound`. Otherwise the solver holds an
    /// optimal model.
    ///
    /// # Errors
    ///
    /// Returns [`Timeout`] if the deadline passes.
    pub fn solve_maxsat(
        &mut self,
        assumptions: &[Literal],
        soft_literals: impl IntoIterator<Item = (Literal, Rational)>,
        bound: Option<&Rational>,
    ) -> Result<Option<Optimum>, Timeout> {
        let soft = |(literal, weight)| SoftLiteral { literal, weight, counter: Vec::new() };
        let mut soft_literals: Vec<_> =
            soft_literals.into_iter().map(soft).filter(|soft| soft.weight > Rational::ZERO).collect();
        let mut cost = Rational::ZERO;
        // Cores are relaxed only once the other soft literals are satisfiable, which keeps later cores small and
        // disjoint.
        let mut relaxed = Vec::new();
        while bound.is_none_or(|bound| cost < *bound) {
            let all_assumptions: Vec<_> =
                assumptions.iter().copied().chain(soft_literals.iter().map(|soft| soft.literal)).collect();
            if self.solve(&all_assumptions)? {
                if relaxed.is_empty() {
                    return Ok(Some(Optimum { cost, assumptions: all_assumptions }));
                }
                soft_literals.append(&mut relaxed);
                continue;
            }
            let mut core: Vec<_> = soft_literals.iter_mut().filter(|soft| self.is_in_core(soft.literal)).collect();
            let Some(min_weight) = core.iter().map(|soft| &soft.weight).min().cloned() else { break };
            let mut any_violated = self.constant(false);
            let mut counter = Vec::new();
            for soft in &mut core {
                soft.weight = &soft.weight - &min_weight;
                any_violated = self.or([any_violated, !soft.literal]);
                counter.push((soft.literal, any_violated));
                relaxed.extend(self.extend_counter(&soft.counter, &min_weight));
            }
            relaxed.extend(self.extend_counter(&counter, &min_weight));
            soft_literals.retain(|soft| !soft.weight.is_zero());
            cost += min_weight;
        }
        Ok(None)
    }

    /// Adds a column to the sequential `counter`, and returns its soft literal unless that can never be violated.
    fn extend_counter(&mut self, counter: &[(Literal, Literal)], weight: &Rational) -> Option<SoftLiteral> {
        let (mut previous_prefix, mut next_column) = (self.constant(false), self.constant(false));
        let mut next = Vec::new();
        for &(literal, prefix_count) in counter {
            let increments = self.and([previous_prefix, !literal]);
            next_column = self.or([next_column, increments]);
            next.push((literal, next_column));
            previous_prefix = prefix_count;
        }
        (next_column != self.constant(false)).then(|| SoftLiteral {
            literal: !next_column,
            weight: weight.clone(),
            counter: next,
        })
    }

    /// Returns a maximal subset of `soft_literals` that is satisfiable under `assumptions`, or `None` if those alone
    /// are unsatisfiable. The solver then holds a model that satisfies exactly that subset.
    ///
    /// # Errors
    ///
    /// Returns [`Timeout`] if the deadline passes.
    pub fn find_maximal_satisfiable_subset(
        &mut self,
        assumptions: &[Literal],
        soft_literals: &[Literal],
    ) -> Result<Option<Vec<Literal>>, Timeout> {
        let (mut satisfied, mut unsatisfied) = (soft_literals.to_vec(), Vec::new());
        while !self.solve(&[assumptions, &satisfied].concat())? {
            let Some(last) = satisfied.iter().rposition(|&soft| self.is_in_core(soft)) else { return Ok(None) };
            unsatisfied.push(satisfied.remove(last));
        }
        let mut has_model = true;
        for soft in unsatisfied {
            satisfied.push(soft);
            has_model = has_model && self.value(soft) || self.solve(&[assumptions, &satisfied].concat())?;
            if !has_model {
                satisfied.pop();
            }
        }
        Ok((has_model || self.solve(&[assumptions, &satisfied].concat())?).then_some(satisfied))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    /// Independent sets on a cycle of seven vertices.
    fn build_cycle_instance() -> (Solver, Vec<Literal>) {
        let mut solver = Solver::new();
        let vertices: Vec<_> = (0..7).map(|_| solver.new_variable()).collect();
        (0..7).for_each(|i| solver.add_clause([!vertices[i], !vertices[(i + 1) % 7]]));
        (solver, vertices)
    }

    #[test]
    fn maxsat_finds_optimum_and_respects_bound() {
        let (mut solver, vertices) = build_cycle_instance();
        let soft_literals = || vertices.iter().copied().zip((1..).map(|weight: i32| Rational::from(weight)));
        let cost = solver.solve_maxsat(&[], soft_literals(), None).unwrap().unwrap().cost;
        assert_eq!(cost, Rational::from(28 - 7 - 5 - 3));
        assert_eq!(Vec::from_iter((0..7).filter(|&i| solver.value(vertices[i]))), [2, 4, 6]);
        assert!(solver.solve_maxsat(&[], soft_literals(), Some(&cost)).unwrap().is_none());
        assert!(solver.solve_maxsat(&vertices[..2], soft_literals(), None).unwrap().is_none());
    }

    #[test]
    fn maximal_subset_cannot_be_extended() {
        let (mut solver, vertices) = build_cycle_instance();
        let satisfied = solver.find_maximal_satisfiable_subset(&[vertices[1]], &vertices).unwrap().unwrap();
        assert!(satisfied.len() == 3 && vertices.iter().all(|soft| solver.value(*soft) == satisfied.contains(soft)));
    }

    #[test]
    fn solver_is_usable_after_timeout() {
        let (mut solver, vertices) = build_cycle_instance();
        solver.set_deadline(Some(Instant::now()));
        assert_eq!(solver.solve(&vertices[..1]), Err(Timeout));
        solver.set_deadline(None);
        assert_eq!((solver.solve(&vertices[..1]), solver.solve(&vertices[..2])), (Ok(true), Ok(false)));
    }
}
