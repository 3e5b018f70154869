//! Sets of worlds: Boolean combinations of constraints.

use crate::{Constraint, Hull, NonlinearAtom, Proposition, Rational, Relation, Sense, Table, Term, World};
use rustc_hash::FxHashSet;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

/// The maximum alternation depth of `and` and `or` that a model accepts, with names expanded.
pub const MAX_REGION_DEPTH: usize = 1000;

/// A set of worlds, given by constraints on the weights. Cloning is cheap.
///
/// Equality is pointer identity: a region equals only its clones, which lets a model use it as a cache key.
#[derive(Clone, Debug)]
pub struct Region {
    pub(crate) node: Arc<Node>,
    pub(crate) negated: bool,
}

#[derive(Debug)]
pub(crate) enum Node {
    Atom(Constraint),
    All { parts: Vec<Region>, depth: usize, max_outcome: Option<usize>, is_linear: bool },
    Nonlinear(Arc<NonlinearAtom>),
    Table(Arc<Table>),
    Hull(Arc<Hull>),
}

static EVERYTHING: LazyLock<Region> =
    LazyLock::new(|| Node::All { parts: Vec::new(), depth: 0, max_outcome: None, is_linear: true }.into());

impl Region {
    /// All worlds.
    pub fn everything() -> Self {
        EVERYTHING.clone()
    }

    /// No world.
    pub fn nothing() -> Self {
        Self::everything().not()
    }

    /// Returns [`Self::everything`] if `truth` is true, and otherwise [`Self::nothing`].
    pub fn constant(truth: bool) -> Self {
        if truth { Self::everything() } else { Self::nothing() }
    }

    /// Returns the truth value of a syntactically constant region.
    pub fn as_constant(&self) -> Option<bool> {
        Arc::ptr_eq(&self.node, &EVERYTHING.node).then_some(!self.negated)
    }

    /// Returns the worlds at which `left` and `right` are in `relation`.
    pub fn compare(left: Term, relation: Relation, right: Term) -> Self {
        match relation {
            Relation::Less => Constraint::less_than(left, right).into(),
            Relation::LessOrEqual => Constraint::at_most(left, right).into(),
            Relation::Equal => Constraint::equal(left, right).into(),
            Relation::NotEqual => Self::from(Constraint::equal(left, right)).not(),
            Relation::GreaterOrEqual => Constraint::at_most(right, left).into(),
            Relation::Greater => Constraint::less_than(right, left).into(),
        }
    }

    /// Returns the singleton of `world`.
    pub fn point(world: &World) -> Self {
        Self::all(world.iter().enumerate().map(|(i, x)| Constraint::equal(Term::variable(i), x.clone().into()).into()))
    }

    /// Returns the convex hull of `vertices`, each of which has a coordinate for every one of `outcomes`. The other
    /// outcomes are unconstrained.
    pub fn hull(outcomes: Vec<usize>, vertices: Vec<Vec<Rational>>) -> Self {
        if vertices.is_empty() { Self::nothing() } else { Node::Hull(Arc::new(Hull::new(outcomes, vertices))).into() }
    }

    /// The intersection.
    pub fn all(regions: impl IntoIterator<Item = Self>) -> Self {
        let mut operands = Vec::new();
        let mut seen = FxHashSet::default();
        for region in regions.into_iter().filter(|region| region.as_constant() != Some(true)) {
            if seen.insert(region.clone()) {
                operands.push(region);
            }
        }
        if operands.len() <= 1 {
            return operands.pop().unwrap_or_else(Self::everything);
        }
        let mut parts = Vec::with_capacity(operands.len());
        for region in operands {
            match (&*region.node, region.negated) {
                (Node::All { parts: inner, .. }, false) => {
                    parts.extend(inner.iter().filter(|&part| seen.insert(part.clone())).cloned());
                }
                _ => parts.push(region),
            }
        }
        let is_contradicted = |part: &Self| match (&*part.node, part.negated) {
            (Node::All { parts, .. }, true) => parts.iter().all(|inner| seen.contains(inner)),
            (_, negated) => negated && seen.contains(&part.not()),
        };
        if parts.iter().any(is_contradicted) {
            return Self::nothing();
        }
        let depth = 1 + parts.iter().map(Self::depth).max().unwrap_or(0);
        let (max_outcome, is_linear) =
            (parts.iter().filter_map(Self::max_outcome).max(), parts.iter().all(Self::is_linear));
        Node::All { parts, depth, max_outcome, is_linear }.into()
    }

    /// The union.
    pub fn any(regions: impl IntoIterator<Item = Self>) -> Self {
        Self::all(regions.into_iter().map(|region| region.not())).not()
    }

    /// The alternation depth of `and` and `or`.
    pub fn depth(&self) -> usize {
        if let Node::All { depth, .. } = *self.node { depth } else { 0 }
    }

    /// The top-level conjuncts, none of which is itself a conjunction.
    pub fn conjuncts(&self) -> &[Self] {
        match (&*self.node, self.negated) {
            (Node::All { parts, .. }, false) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Returns the constraint, if the region is a single half-space or hyperplane.
    pub fn as_constraint(&self) -> Option<Constraint> {
        match (&*self.node, self.negated) {
            (Node::Atom(constraint), false) => Some(constraint.clone()),
            (Node::Atom(constraint), true) if constraint.sense != Sense::Equal => constraint.complement().next(),
            (Node::Atom(_) | Node::All { .. } | Node::Table(_) | Node::Hull(_) | Node::Nonlinear(_), _) => None,
        }
    }

    /// Returns the packed table, if the region is the conjunction of its rows.
    pub fn as_table(&self) -> Option<&Arc<Table>> {
        if let (Node::Table(table), false) = (&*self.node, self.negated) { Some(table) } else { None }
    }

    /// Returns the conjuncts that are linear constraints. They are a relaxation: the region may be smaller.
    pub fn linear_conjuncts(&self) -> impl Iterator<Item = Constraint> + '_ {
        self.conjuncts().iter().filter_map(Self::as_constraint)
    }

    /// Returns the hull, if the region is a single hull.
    pub fn as_hull(&self) -> Option<&Arc<Hull>> {
        if let (Node::Hull(hull), false) = (&*self.node, self.negated) { Some(hull) } else { None }
    }

    /// Returns the atom, if the region is a single one that is not linear. A negated inequality is one too.
    pub fn as_nonlinear(&self) -> Option<Arc<NonlinearAtom>> {
        let Node::Nonlinear(atom) = &*self.node else { return None };
        match (&**atom, self.negated) {
            (_, false) => Some(atom.clone()),
            (NonlinearAtom::Comparison { polynomial, sense: sense @ (Sense::Less | Sense::LessOrEqual) }, true) => {
                let sense = if *sense == Sense::Less { Sense::LessOrEqual } else { Sense::Less };
                Some(Arc::new(NonlinearAtom::Comparison { polynomial: -polynomial.clone(), sense }))
            }
            _ => None,
        }
    }

    /// Returns true if every constraint in the region is linear.
    pub fn is_linear(&self) -> bool {
        match &*self.node {
            Node::All { is_linear, .. } => *is_linear,
            node => !matches!(node, Node::Nonlinear(_)),
        }
    }

    /// Returns true if the region is a conjunction of constraints, tables and hulls, with no disjunction.
    pub fn is_conjunctive(&self) -> bool {
        self.conjuncts()
            .iter()
            .all(|part| !part.negated || part.as_constraint().is_some() || part.as_nonlinear().is_some())
    }

    /// Returns true if the region is syntactically convex.
    pub fn is_convex(&self) -> bool {
        self.is_linear() && self.is_conjunctive()
    }

    /// Relaxes each `<` among the conjuncts to `≤`. For a non-empty convex region, that is its closure.
    #[must_use]
    pub fn relax_strict_constraints(&self) -> Self {
        let as_strict = |part: &Self| part.as_constraint().filter(|constraint| constraint.sense == Sense::Less);
        if self.conjuncts().iter().all(|part| as_strict(part).is_none()) {
            return self.clone();
        }
        Self::all(
            self.conjuncts().iter().map(|part| as_strict(part).map_or_else(|| part.clone(), |c| c.closure().into())),
        )
    }

    /// Calls `visit` once on each leaf of the region.
    pub(crate) fn for_each_leaf(&self, mut visit: impl FnMut(&Node)) {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(region) = pending.pop() {
            match &*region.node {
                Node::All { parts, .. } if seen.insert(Arc::as_ptr(&region.node)) => pending.extend(parts),
                Node::All { .. } => {}
                leaf => visit(leaf),
            }
        }
    }

    /// Returns the outcomes that the region mentions, sorted.
    pub fn outcomes(&self) -> Vec<usize> {
        let mut outcomes = Vec::new();
        self.for_each_leaf(|leaf| match leaf {
            Node::Atom(constraint) => outcomes.extend(constraint.term.variables()),
            Node::Table(table) => outcomes.extend(table.outcomes()),
            Node::Hull(hull) => outcomes.extend(hull.outcomes()),
            Node::Nonlinear(atom) => outcomes.extend(atom.outcomes()),
            Node::All { .. } => {}
        });
        outcomes.sort_unstable();
        outcomes.dedup();
        outcomes
    }

    /// Returns the greatest outcome index that the region mentions.
    pub fn max_outcome(&self) -> Option<usize> {
        match &*self.node {
            Node::Atom(constraint) => constraint.term.coefficients().last().map(|&(outcome, _)| outcome),
            Node::Table(table) => table.outcomes().iter().copied().max(),
            Node::Hull(hull) => hull.outcomes().iter().copied().max(),
            Node::Nonlinear(atom) => atom.outcomes().into_iter().max(),
            Node::All { max_outcome, .. } => *max_outcome,
        }
    }

    /// Assigns a class to each of `outcome_count` outcomes, such that the region is invariant under swaps within a
    /// class.
    ///
    /// # Panics
    ///
    /// Panics if the region mentions an outcome from `outcome_count` on.
    pub fn find_symmetry_classes(&self, outcome_count: usize) -> Vec<usize> {
        let (mut class, mut class_count) = (vec![0; outcome_count], 0);
        let mut split = |outcomes: &mut dyn Iterator<Item = (usize, Rational)>| {
            let mut refined_classes = rustc_hash::FxHashMap::default();
            for (outcome, signature) in outcomes {
                class[outcome] = *refined_classes.entry((class[outcome], signature)).or_insert_with(|| {
                    class_count += 1;
                    class_count
                });
            }
        };
        self.for_each_leaf(|leaf| match leaf {
            Node::Atom(constraint) => split(&mut constraint.term.coefficients().iter().cloned()),
            Node::Table(table) => split(&mut table.outcomes().iter().map(|&o| (o, o.into()))),
            Node::Hull(hull) => split(&mut hull.outcomes().iter().map(|&o| (o, o.into()))),
            Node::Nonlinear(atom) => match &**atom {
                NonlinearAtom::Comparison { polynomial, .. } => {
                    polynomial.linear_terms().for_each(|term| split(&mut term.coefficients().iter().cloned()));
                }
                NonlinearAtom::Independence(table) => {
                    split(
                        &mut table
                            .entries
                            .iter()
                            .enumerate()
                            .flat_map(|(index, set)| set.iter().map(move |&o| (o, index.into()))),
                    );
                }
            },
            Node::All { .. } => {}
        });
        class
    }
}

impl From<Node> for Region {
    fn from(node: Node) -> Self {
        Self { node: Arc::new(node), negated: false }
    }
}

impl From<Constraint> for Region {
    fn from(Constraint { term, sense }: Constraint) -> Self {
        if term.is_constant() {
            return Self::constant(sense.accepts_sign(term.constant().sign()));
        }
        Node::Atom(Constraint { term: term.into_primitive(), sense }).into()
    }
}

impl From<NonlinearAtom> for Region {
    fn from(atom: NonlinearAtom) -> Self {
        Node::Nonlinear(Arc::new(atom)).into()
    }
}

impl Proposition for Region {
    fn and(&self, other: &Self) -> Self {
        Self::all([self.clone(), other.clone()])
    }

    fn not(&self) -> Self {
        Self { node: self.node.clone(), negated: !self.negated }
    }

    fn and_all(&self, others: impl IntoIterator<Item = Self>) -> Self {
        Self::all([self.clone()].into_iter().chain(others))
    }
}

impl PartialEq for Region {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.node, &other.node) && self.negated == other.negated
    }
}

impl Eq for Region {}

impl Hash for Region {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.node), self.negated).hash(state);
    }
}
