//! The Tseitin encoding of a base.

use eikos_solve::sat::{Literal, Solver, Timeout};

use crate::{Base, Conditional, Formula, Witness};

/// The literals for "the world verifies the conditional" and "the world falsifies it".
#[derive(Clone, Copy)]
pub(crate) struct ConditionalLiterals {
    pub verified: Literal,
    pub falsified: Literal,
}

/// Only definitions are asserted, never a conditional, so one encoding serves any subset of the base.
pub(crate) struct Encoding {
    pub solver: Solver,
    pub conditionals: Vec<ConditionalLiterals>,
    pub atoms: Vec<Literal>,
}

impl Encoding {
    /// Encodes only the signature of `base`.
    pub fn for_signature(base: &Base) -> Self {
        let mut solver = Solver::new();
        let atoms = base.atoms().iter().map(|_| solver.new_variable()).collect();
        Self { solver, atoms, conditionals: Vec::new() }
    }

    pub fn new(base: &Base) -> Self {
        let mut encoding = Self::for_signature(base);
        encoding.conditionals =
            base.conditionals().iter().map(|conditional| encoding.encode_conditional(conditional)).collect();
        encoding
    }

    /// `formula` must be over the signature of the base.
    pub fn encode_formula(&mut self, formula: &Formula) -> Literal {
        match formula {
            Formula::Constant(value) => self.solver.constant(*value),
            Formula::Atom(atom) => self.atoms[*atom],
            Formula::Not(inner) => !self.encode_formula(inner),
            Formula::And(parts) | Formula::Or(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.encode_formula(part)).collect();
                if matches!(formula, Formula::And(_)) { self.solver.and(parts) } else { self.solver.or(parts) }
            }
        }
    }

    pub fn encode_conditional(&mut self, conditional: &Conditional) -> ConditionalLiterals {
        let (a, b) = (self.encode_formula(&conditional.antecedent), self.encode_formula(&conditional.consequent));
        ConditionalLiterals { verified: self.solver.and([a, b]), falsified: self.solver.and([a, !b]) }
    }

    /// Returns, for each of `conditionals`, the literal for "it is not falsified".
    pub fn unfalsified_literals<'a>(&self, conditionals: impl IntoIterator<Item = &'a usize>) -> Vec<Literal> {
        conditionals.into_iter().map(|&i| !self.conditionals[i].falsified).collect()
    }

    /// Returns the literal for "not all of `part` are falsified".
    pub fn encode_not_all_falsified<'p>(&mut self, part: impl IntoIterator<Item = &'p usize>) -> Literal {
        let unfalsified = self.unfalsified_literals(part);
        self.solver.or(unfalsified)
    }

    /// Reads the world from the solver's model.
    pub fn read_witness(&self) -> Witness {
        Witness {
            world: self.atoms.iter().map(|&atom| self.solver.value(atom)).collect(),
            falsified: self.filter_conditionals(|sides| sides.falsified),
        }
    }

    /// Returns the conditionals whose literal, as selected by `side`, is true in the solver's model.
    pub fn filter_conditionals(&self, side: impl Fn(&ConditionalLiterals) -> Literal) -> Vec<usize> {
        (0..self.conditionals.len()).filter(|&i| self.solver.value(side(&self.conditionals[i]))).collect()
    }

    pub fn find_world(&mut self, assumptions: &[Literal]) -> Result<Option<Witness>, Timeout> {
        Ok(self.solver.solve(assumptions)?.then(|| self.read_witness()))
    }

    /// Returns a world under `assumptions` that is minimal in System W's order, and so falsifies an inclusion-minimal
    /// set.
    pub fn find_minimal_world(
        &mut self,
        assumptions: &[Literal],
        layers: &[Vec<usize>],
    ) -> Result<Option<Witness>, Timeout> {
        let mut assumptions = assumptions.to_vec();
        for (index, layer) in layers.iter().rev().enumerate() {
            let unfalsified = self.unfalsified_literals(layer);
            // The model of the layer above may already satisfy this one.
            if index > 0 && unfalsified.iter().all(|&literal| self.solver.value(literal)) {
                assumptions.extend(unfalsified);
                continue;
            }
            let Some(satisfied) = self.solver.find_maximal_satisfiable_subset(&assumptions, &unfalsified)? else {
                return Ok(None);
            };
            assumptions.extend(satisfied);
        }
        if layers.is_empty() { self.find_world(&assumptions) } else { Ok(Some(self.read_witness())) }
    }
}
