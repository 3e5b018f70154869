//! The means that a question takes. Its error rate holds only if no outcome beyond the declared ones could occur.

use std::sync::Arc;

use eikos_logic::Urns;
use eikos_syntax::{Definition, Formula, FormulaKind as F, Name, Term, TermKind};

use super::Learning;
use crate::session::{Note, Session};

impl Session {
    /// The least and the greatest outcome of each mean that `definition` takes.
    pub(crate) fn list_mean_extremes(&self, definition: &Definition) -> Vec<Note> {
        self.learning.list_mean_extremes(self.learning.find_averaged_urns_in_definition(definition))
    }
}

impl Learning {
    fn find_averaged_urns_in_name(&self, name: &Name) -> Vec<usize> {
        match self.averaged_urns.get(name.as_str()) {
            Some(urns) => urns.clone(),
            None => Vec::from_iter((name.as_str() == "mean" && self.names.get("mean").is_none()).then_some(0)),
        }
    }

    pub(super) fn find_averaged_urns_in_term(&self, term: &Term) -> Vec<usize> {
        let find_urns = |leaf: &TermKind| match leaf {
            TermKind::Mean(Some(urn)) => {
                Vec::from_iter(self.space.get().and_then(|space| space.find_urn(urn.as_str())))
            }
            TermKind::Mean(None) => (0..self.urns.len()).collect(),
            TermKind::Name(name) => self.find_averaged_urns_in_name(name),
            _ => Vec::new(),
        };
        term.leaves().into_iter().flat_map(find_urns).collect()
    }

    /// Formulas about knowledge and belief have no error rate, and are not searched.
    pub(super) fn find_averaged_urns(&self, formula: &Formula) -> Vec<usize> {
        let in_term = |term| self.find_averaged_urns_in_term(term);
        match &formula.kind {
            F::Name(name) => self.find_averaged_urns_in_name(name),
            F::Chain(first, rest) => rest.iter().map(|(_, term)| term).chain([&**first]).flat_map(in_term).collect(),
            F::Trend(_, terms) => terms.iter().flat_map(in_term).collect(),
            F::Not(inner) | F::All(inner) | F::Any(inner) => self.find_averaged_urns(inner),
            F::And(parts) | F::Or(parts) => parts.iter().flat_map(|part| self.find_averaged_urns(part)).collect(),
            F::Implies(left, right) | F::Iff(left, right) => {
                [left, right].iter().flat_map(|part| self.find_averaged_urns(part)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn find_averaged_urns_in_definition(&self, definition: &Definition) -> Vec<usize> {
        let mut urns = match definition {
            Definition::Term(term) => self.find_averaged_urns_in_term(term),
            Definition::Formula(formula) => self.find_averaged_urns(formula),
        };
        urns.sort_unstable();
        urns.dedup();
        urns
    }

    /// Call it before `name` gets its new meaning.
    pub(super) fn record_averaged_urns(&mut self, name: &Name, definition: &Definition) {
        let urns = self.find_averaged_urns_in_definition(definition);
        if !urns.is_empty() || self.averaged_urns.contains_key(name.as_str()) {
            Arc::make_mut(&mut self.averaged_urns).insert(name.as_str().to_owned(), urns);
        }
    }

    /// A [`Note::MeanExtremes`] for each distinct pair of extremes among `urns`.
    pub(super) fn list_mean_extremes(&self, mut urns: Vec<usize>) -> Vec<Note> {
        let Some(space) = self.space.get().filter(|_| !urns.is_empty()) else { return Vec::new() };
        urns.sort_unstable();
        urns.dedup_by_key(|urn| &space.urns()[*urn].outcomes);
        let create_note = |urn: usize| {
            let name = space.urns()[urn].name.as_deref();
            let kind = name.map_or_else(|| TermKind::Name("mean".into()), |name| TermKind::Mean(Some(name.into())));
            let mean = Urns::new(space, &Default::default()).resolve_term(&kind.into()).ok()?;
            let mean = mean.as_linear()?;
            let get_value = |outcome: &usize| mean.coefficient(*outcome).cloned().unwrap_or_default();
            let outcomes = || space.ranges()[urn].clone();
            let [min, max] = [outcomes().min_by_key(get_value)?, outcomes().max_by_key(get_value)?];
            Some(Note::MeanExtremes(space.outcome_name(min).into(), space.outcome_name(max).into()))
        };
        let mut notes: Vec<_> = urns.into_iter().filter_map(create_note).collect();
        notes.dedup();
        notes
    }
}
