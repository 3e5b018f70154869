//! Translates a model and its regions to the checker's problem. The checker cannot see an error in this, so it is
//! trusted. The lookups from constraints back to literals are not.

use super::Failure;
use crate::continuum::Continuum;
use crate::{Constraint, Map, Model, Proposition, Rational, Region, Term};
use eikos_check::{self as check, Literal, Node, Unchecked};
use eikos_space::{Hull, Sense, Table};
use rustc_hash::FxHashMap;
use std::convert::Infallible;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, OnceLock};

/// Returns the urns of `model` with their log-concave factors: the observed outcomes, and then the observed sets.
fn translate_urns(model: &Model) -> Arc<[check::Urn]> {
    let (space, evidence) = (model.space(), model.evidence());
    let to_factor = |outcome: usize| {
        let exponent = model.map().exponent(outcome) + Rational::from(evidence.count(outcome));
        exponent.is_positive().then(|| check::Factor { outcomes: vec![outcome], exponent })
    };
    let to_urn = |range: &std::ops::Range<usize>| check::Urn {
        outcomes: range.clone().map(|outcome| space.label(outcome)).collect(),
        factors: range.clone().filter_map(to_factor).collect(),
        has_entropy: matches!(model.map(), Map::Entropy),
    };
    let mut urns: Vec<_> = space.ranges().iter().map(to_urn).collect();
    for (set, count) in evidence.sets().filter(|&(_, count)| count > 0) {
        let urn = set.first().map_or(0, |&outcome| space.urn_of(outcome));
        urns[urn].factors.push(check::Factor { outcomes: set.to_vec(), exponent: count.into() });
    }
    urns.into()
}

/// A table in the checker's form, in which an equation is two rows.
pub(crate) struct TranslatedTable {
    pub rows: Arc<check::Table>,
    row_by_fingerprint: OnceLock<FxHashMap<u64, usize>>,
}

/// Returns the key of `outcome`. A multiplicative hash would be nearly linear, so that rows with equal sums collide.
fn hash_outcome(outcome: usize) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(outcome)
}

/// Hashes a row as a combination of the keys of its outcomes, so that their order and repetition do not matter.
fn compute_fingerprint(entries: impl Iterator<Item = (u64, i64)>, constant: i64) -> u64 {
    entries.fold(constant as u64, |sum, (key, a)| sum.wrapping_add(key.wrapping_mul(a as u64)))
}

impl TranslatedTable {
    fn new(table: &Table) -> Self {
        let mut entries = Vec::new();
        for row in 0..table.row_count() {
            entries.extend(table.entries(row).map(i32::from));
            if table.sense() == Sense::Equal {
                entries.extend(table.entries(row).map(|a| -i32::from(a)));
            }
        }
        let rows =
            check::Table { outcomes: table.outcomes().to_vec(), entries, is_strict: table.sense() == Sense::Less };
        Self { rows: Arc::new(rows), row_by_fingerprint: OnceLock::new() }
    }

    /// Returns the index of the row whose term is `term`.
    pub fn find_row(&self, term: &Term) -> Option<usize> {
        let index_rows = || {
            let keys: Vec<_> = self.rows.outcomes.iter().copied().map(hash_outcome).collect();
            let hash_row = |row: &[i32]| {
                let entries = keys.iter().zip(row).map(|(&key, &a)| (key, a.into()));
                compute_fingerprint(entries, row[row.len() - 1].into())
            };
            self.rows.rows().map(hash_row).zip(0..).collect()
        };
        let entries: Option<Vec<_>> =
            term.coefficients().iter().map(|(o, a)| Some((hash_outcome(*o), a.to_i64()?))).collect();
        let fingerprint = compute_fingerprint(entries?.into_iter(), term.constant().to_i64()?);
        self.row_by_fingerprint.get_or_init(index_rows).get(&fingerprint).copied()
    }
}

/// The nodes of one problem. Equal half-spaces and equal intersections share a node.
pub(super) struct Translation<'a> {
    continuum: &'a Continuum<'a>,
    nodes: Vec<Node>,
    literals: FxHashMap<Region, Literal>,
    half_spaces: FxHashMap<Term, Literal>,
    intersections: FxHashMap<Vec<Literal>, Literal>,
    tables: Vec<(Arc<Table>, usize, Arc<TranslatedTable>)>,
    hulls: Vec<(Arc<Hull>, usize)>,
}

impl<'a> Translation<'a> {
    pub fn new(continuum: &'a Continuum) -> Self {
        Self {
            continuum,
            nodes: Vec::new(),
            literals: FxHashMap::default(),
            half_spaces: FxHashMap::default(),
            intersections: FxHashMap::default(),
            tables: Vec::new(),
            hulls: Vec::new(),
        }
    }

    pub fn get_urns(&self) -> &'a Arc<[check::Urn]> {
        self.continuum.evidence_cache.checker_urns.get_or_init(|| translate_urns(self.continuum.model))
    }

    pub fn into_problem(self) -> check::Problem {
        check::Problem { urns: self.get_urns().clone(), nodes: self.nodes }
    }

    fn push_node(&mut self, node: Node) -> Literal {
        self.nodes.push(node);
        Literal::new(self.nodes.len() - 1)
    }

    /// Returns the literal of `region`, adding its nodes.
    pub fn translate_region(&mut self, region: &Region) -> Result<Literal, Failure> {
        if let Some(literal) = self.literals.get(region).copied().or_else(|| Some(!*self.literals.get(&region.not())?))
        {
            return Ok(literal);
        }
        let literal = match self.translate_convex_form(region)? {
            Some(literal) => literal,
            None => !self.translate_convex_form(&region.not())?.ok_or(Failure::Unchecked(Unchecked::NonLinear))?,
        };
        self.literals.insert(region.clone(), literal);
        Ok(literal)
    }

    /// Translates `region` if it is a constraint, a table, a hull or an intersection.
    fn translate_convex_form(&mut self, region: &Region) -> Result<Option<Literal>, Failure> {
        Ok(Some(if let Some(constraint) = region.as_constraint() {
            self.translate_constraint(&constraint)
        } else if let Some(table) = region.as_table() {
            let translate = |_: &Region| Ok::<_, Infallible>(Arc::new(TranslatedTable::new(table)));
            let Ok(translated) =
                self.continuum.model_cache.checker_tables.get_or_compute(region.clone(), 1000, translate);
            let literal = self.push_node(Node::Table(translated.rows.clone()));
            self.tables.push((table.clone(), literal.node, translated));
            literal
        } else if let Some(hull) = region.as_hull() {
            let translated = check::Hull { outcomes: hull.outcomes().to_vec(), vertices: hull.list_vertices() };
            self.hulls.push((hull.clone(), self.nodes.len()));
            self.push_node(Node::Hull(Arc::new(translated)))
        } else if region.conjuncts().len() != 1 {
            let parts = region.conjuncts().iter().map(|part| self.translate_region(part)).collect::<Result<_, _>>()?;
            self.translate_intersection(parts)
        } else {
            return Ok(None);
        }))
    }

    pub fn translate_constraint(&mut self, Constraint { term, sense }: &Constraint) -> Literal {
        match sense {
            Sense::LessOrEqual => self.translate_half_space(term),
            Sense::Less => !self.translate_half_space(&-term.clone()),
            Sense::Equal => {
                let parts = vec![self.translate_half_space(term), self.translate_half_space(&-term.clone())];
                self.translate_intersection(parts)
            }
        }
    }

    /// Returns the literal of `term` ≤ 0.
    fn translate_half_space(&mut self, term: &Term) -> Literal {
        self.half_spaces.get(term).copied().unwrap_or_else(|| {
            let (coefficients, constant) = (term.coefficients().to_vec(), term.constant().clone());
            let literal = self.push_node(Node::AtMostZero(check::Term { coefficients, constant }));
            *self.half_spaces.entry(term.clone()).or_insert(literal)
        })
    }

    pub fn translate_intersection(&mut self, parts: Vec<Literal>) -> Literal {
        self.intersections.get(&parts).copied().unwrap_or_else(|| {
            let literal = self.push_node(Node::All(parts.clone()));
            *self.intersections.entry(parts).or_insert(literal)
        })
    }

    pub fn has_tables(&self) -> bool {
        !self.tables.is_empty()
    }

    /// Returns the node index of `table`, and its rows.
    pub fn find_table(&self, table: &Arc<Table>) -> Result<(usize, Arc<TranslatedTable>), Failure> {
        let entry = self.tables.iter().find(|(other, ..)| Arc::ptr_eq(table, other));
        entry.map(|(_, node, translated)| (*node, translated.clone())).ok_or(Failure::Rejected)
    }

    /// Returns the node index of `hull`.
    pub fn find_hull(&self, hull: &Arc<Hull>) -> Result<usize, Failure> {
        self.hulls.iter().find(|(other, _)| Arc::ptr_eq(hull, other)).map(|(_, node)| *node).ok_or(Failure::Rejected)
    }
}
