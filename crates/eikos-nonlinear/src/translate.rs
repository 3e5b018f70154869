//! The translation of regions and evidence to the checker's circuit.
//!
//! Outcomes that no constraint or observed set distinguishes become one weight, and urns that none mentions are left
//! out. Neither changes the supremum of the height, which is 0 for an unconstrained urn.

use eikos_check::Literal;
use eikos_check::nonlinear::{Gate, MAX_DEGREE, Node, Problem};
use eikos_num::execution::checkpoint;
use eikos_num::{Rational, UndecidedReason};
use eikos_plausibility::Map;
use eikos_space::{
    Constraint, FactoredPolynomial, Hull, NonlinearAtom, Proposition, Region, Sense, Space, Term, WeightTable,
};
use eikos_update::Evidence;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Some regions, and the plausibility on them, as a problem for the search and the checker.
#[derive(Clone, Debug)]
pub struct Translation {
    /// The problem.
    pub problem: Arc<Problem>,
    /// The set of each region.
    pub sets: Vec<Literal>,
    /// The outcomes of each weight. The weights after these are the shares of the vertices of mixtures.
    pub classes: Vec<Vec<usize>>,
    /// The urns that each variable reads, in order.
    pub(crate) urns_read: Vec<Vec<usize>>,
    pub(crate) has_parameters: bool,
}

#[derive(Default)]
struct Builder {
    problem: Problem,
    /// The weight of the first outcome of each class. A term has the same coefficient on the others.
    weights: FxHashMap<usize, usize>,
    counts: Vec<Rational>,
    urns_read: Vec<Vec<usize>>,
    /// Each hull, with the weight of its first vertex.
    hulls: Vec<(Arc<Hull>, usize)>,
    sums: FxHashMap<Term, usize>,
    products: FxHashMap<(usize, usize), usize>,
    nodes: FxHashMap<Node, usize>,
    regions: FxHashMap<Region, Literal>,
}

/// Returns the disjuncts of `region`, if it is a disjunction of regions.
fn list_disjuncts(region: &Region) -> Option<Vec<Region>> {
    let negation = region.not();
    (negation.conjuncts() != std::slice::from_ref(&negation))
        .then(|| negation.conjuncts().iter().map(Region::not).collect())
}

/// Returns the hulls that `regions` are within, in some case. The outside of a hull has no translation.
fn list_hulls(regions: &[&Region]) -> Result<Vec<Arc<Hull>>, UndecidedReason> {
    let (mut pending, mut seen, mut hulls) =
        (Vec::from_iter(regions.iter().copied().cloned()), FxHashSet::default(), Vec::new());
    while let Some(region) = pending.pop() {
        for part in region.conjuncts().iter().filter(|&part| seen.insert(part.clone())) {
            if part.not().as_hull().is_some() {
                return Err(UndecidedReason::HullComplement);
            }
            hulls.extend(part.as_hull().cloned());
            pending.extend(list_disjuncts(part).into_iter().flatten());
        }
    }
    Ok(hulls)
}

/// Returns, for each urn that matters, the classes of its outcomes.
fn partition_outcomes(
    space: &Space,
    has_entropy: bool,
    evidence: &Evidence,
    regions: &[&Region],
) -> Vec<Vec<Vec<usize>>> {
    let observed_sets = evidence
        .sets()
        .map(|(set, _)| set)
        .chain(evidence.events().flat_map(|(event, _)| event.sets.iter().map(Vec::as_slice)));
    let observed = Region::all(
        observed_sets.map(|set| Constraint::at_most(Term::sum_of(set.iter().copied()), Rational::ONE.into()).into()),
    );
    let partitions: Vec<_> = regions
        .iter()
        .copied()
        .chain([&observed])
        .map(|region| region.find_symmetry_classes(space.outcome_count()))
        .collect();
    let partition_urn = |outcomes: &std::ops::Range<usize>| {
        let (mut classes, mut indices) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
        for outcome in outcomes.clone() {
            let key =
                (Vec::from_iter(partitions.iter().map(|partition| partition[outcome])), has_entropy.then_some(outcome));
            let index = *indices.entry(key).or_insert(classes.len());
            classes.resize(classes.len().max(index + 1), Vec::new());
            classes[index].push(outcome);
        }
        classes
    };
    let is_mentioned = |outcomes: &&std::ops::Range<usize>| {
        has_entropy || partitions.iter().any(|partition| partition[(*outcomes).clone()].iter().any(|&class| class > 0))
    };
    space.ranges().iter().filter(is_mentioned).map(partition_urn).collect()
}

impl Translation {
    /// Translates `regions` of `space`, under the plausibility of `map` after `evidence`.
    ///
    /// # Errors
    ///
    /// Returns an [`UndecidedReason`] if a region excludes a mixture, or an observed event has too high a degree.
    ///
    /// # Panics
    ///
    /// Panics if a region or the evidence mentions an outcome that `space` lacks.
    pub fn new(space: &Space, map: &Map, evidence: &Evidence, regions: &[&Region]) -> Result<Self, UndecidedReason> {
        let (has_entropy, mut builder) = (matches!(map, Map::Entropy), Builder::default());
        let urns = partition_outcomes(space, has_entropy, evidence, regions);
        for classes in &urns {
            let format_class =
                |class: &Vec<usize>| Vec::from_iter(class.iter().map(|&outcome| space.label(outcome))).join(" or ");
            builder.weights.extend(classes.iter().map(|class| class[0]).zip(builder.counts.len()..));
            let count_class = |class: &Vec<usize>| {
                class.iter().map(|&outcome| map.exponent(outcome) + Rational::from(evidence.count(outcome))).sum()
            };
            builder.add_urn(classes.iter().map(format_class).collect(), classes.iter().map(count_class));
        }
        for hull in list_hulls(regions)? {
            let vertex_count = hull.vertex_count();
            builder.hulls.push((hull, builder.counts.len()));
            builder.add_urn(
                (1..=vertex_count).map(|vertex| format!("vertex {vertex}")).collect(),
                std::iter::repeat_n(Rational::ZERO, vertex_count),
            );
        }
        builder.problem.factors =
            builder.counts.iter().cloned().enumerate().filter(|factor| factor.1.is_positive()).collect();
        for urn in builder.problem.list_urn_ranges().into_iter().take(if has_entropy { urns.len() } else { 0 }) {
            let summands = Term::sum_of(Vec::from_iter(urn.map(|weight| builder.add_gate(Gate::Entropy(weight)))));
            let entropy = builder.add_sum(summands);
            builder.problem.factors.push((entropy, Rational::ONE));
        }
        builder.add_observations(evidence)?;
        let sets = regions.iter().map(|region| builder.translate_region(region)).collect();
        Ok(Self {
            problem: Arc::new(builder.problem),
            sets,
            classes: urns.into_iter().flatten().collect(),
            urns_read: builder.urns_read,
            has_parameters: space.has_parameters(),
        })
    }
}

impl Builder {
    fn add_urn(&mut self, labels: Vec<String>, counts: impl Iterator<Item = Rational>) {
        self.counts.extend(counts);
        self.urns_read.resize(self.counts.len(), vec![self.problem.urns.len()]);
        self.problem.urns.push(labels);
    }

    fn add_observations(&mut self, evidence: &Evidence) -> Result<(), UndecidedReason> {
        for (set, count) in evidence.sets() {
            let total = self.add_total(set);
            self.problem.factors.push((total, count.into()));
        }
        for (event, count) in evidence.events() {
            let (totals, mut summands) = (Vec::from_iter(event.sets.iter().map(|set| self.add_total(set))), Vec::new());
            for (powers, coefficient) in &event.terms {
                let factors: Vec<_> = totals
                    .iter()
                    .zip(powers)
                    .flat_map(|(&total, &power)| std::iter::repeat_n(total, power as usize))
                    .collect();
                if factors.len() > MAX_DEGREE {
                    return Err(UndecidedReason::NonlinearGap);
                }
                summands.push((self.add_product(factors), coefficient.clone()));
            }
            let probability = self.add_polynomial(summands);
            let probability = self.add_sum(probability);
            self.problem.factors.push((probability, count.into()));
        }
        Ok(())
    }

    fn add_gate(&mut self, gate: Gate) -> usize {
        let mut urns: Vec<_> = gate.inputs().flat_map(|input| &self.urns_read[input]).copied().collect();
        urns.sort_unstable();
        urns.dedup();
        self.urns_read.push(urns);
        self.problem.gates.push(gate);
        self.urns_read.len() - 1
    }

    /// Returns the variable that equals `term`, which is in the problem's variables.
    fn add_sum(&mut self, term: Term) -> usize {
        match (term.coefficients(), self.sums.get(&term)) {
            ([(variable, a)], _) if a.is_one() && term.constant().is_zero() => *variable,
            (_, Some(&variable)) => variable,
            (coefficients, None) => {
                let variable = self.add_gate(Gate::Sum(eikos_check::Term {
                    coefficients: coefficients.to_vec(),
                    constant: term.constant().clone(),
                }));
                *self.sums.entry(term).or_insert(variable)
            }
        }
    }

    fn rename_outcomes(&self, term: &Term) -> Term {
        term.rename_variables(|outcome| self.weights.get(&outcome).copied())
    }

    fn add_total(&mut self, outcomes: &[usize]) -> usize {
        match outcomes {
            [outcome] if let Some(&weight) = self.weights.get(outcome) => weight,
            _ => self.add_sum(self.rename_outcomes(&Term::sum_of(outcomes.iter().copied()))),
        }
    }

    /// Returns the variable of the product of `factors`, or `None` if there is none.
    fn add_product(&mut self, mut factors: Vec<usize>) -> Option<usize> {
        factors.sort_unstable();
        factors.into_iter().reduce(|left, right| match self.products.get(&(left, right)) {
            Some(&product) => product,
            None => {
                let product = self.add_gate(Gate::Product(left, right));
                *self.products.entry((left, right)).or_insert(product)
            }
        })
    }

    /// Returns the sum of `summands`, each a variable or 1, with its coefficient.
    fn add_polynomial(&mut self, summands: Vec<(Option<usize>, Rational)>) -> Term {
        let constant = summands.iter().filter(|summand| summand.0.is_none()).map(|summand| &summand.1).sum();
        Term::new(summands.into_iter().filter_map(|(variable, a)| Some((variable?, a))), constant)
    }

    fn add_node(&mut self, node: Node) -> Literal {
        if let Node::All(parts) = &node
            && let [part] = parts[..]
        {
            return part;
        }
        let next = self.problem.nodes.len();
        let index = *self.nodes.entry(node.clone()).or_insert(next);
        self.problem.nodes.extend((index == next).then_some(node));
        Literal::new(index)
    }

    /// Returns the set where `term`, which is in the problem's variables, is in the relation `sense` to 0.
    ///
    /// Multiples of one term share a variable, so that their conflicts are seen.
    fn add_comparison(&mut self, term: Term, sense: Sense) -> Literal {
        let Some(norm) = term.coefficients().iter().map(|entry| entry.1.abs()).max() else {
            let everything = self.add_node(Node::All(Vec::new()));
            return if sense.accepts_sign(term.constant().sign()) { everything } else { !everything };
        };
        let is_reversed = term.coefficients()[0].1.is_negative();
        let scale = if is_reversed { -norm } else { norm };
        let variable = self.add_sum(if scale.is_one() { term } else { term * &scale.recip() });
        let mut add_sign = |is_at_most: bool| {
            self.add_node(if is_at_most { Node::AtMostZero(variable) } else { Node::AtLeastZero(variable) })
        };
        match sense {
            Sense::LessOrEqual => add_sign(!is_reversed),
            Sense::Less => !add_sign(is_reversed),
            Sense::Equal => {
                let parts = vec![add_sign(true), add_sign(false)];
                self.add_node(Node::All(parts))
            }
        }
    }

    fn translate_constraint(&mut self, constraint: &Constraint) -> Literal {
        self.add_comparison(self.rename_outcomes(&constraint.term), constraint.sense)
    }

    fn translate_polynomial(&mut self, polynomial: &FactoredPolynomial, sense: Sense) -> Literal {
        let (monomials, mut summands) = (polynomial.to_monomials(), Vec::new());
        for monomial in &monomials {
            let factors = monomial.factors.iter().map(|factor| self.add_sum(self.rename_outcomes(factor))).collect();
            summands.push((self.add_product(factors), monomial.coefficient.clone()));
        }
        let term = self.add_polynomial(summands);
        self.add_comparison(term, sense)
    }

    /// Returns the set where the products of the two pairs of variables are equal.
    fn equate_products(&mut self, pairs: [[usize; 2]; 2]) -> Literal {
        let summands = pairs
            .into_iter()
            .zip([1, -1])
            .map(|(pair, sign)| (self.add_product(pair.to_vec()), Rational::from(sign)))
            .collect();
        let difference = self.add_polynomial(summands);
        self.add_comparison(difference, Sense::Equal)
    }

    /// A table has rank 1 if one entry is positive, and each minor through that entry is 0.
    fn translate_independence(&mut self, table: &WeightTable) -> Literal {
        let size = table.column_count;
        let entries: Vec<_> = table.entries.iter().map(|outcomes| self.add_total(outcomes)).collect();
        let count_entry = |index: usize| {
            table.entries[index]
                .iter()
                .filter_map(|outcome| self.weights.get(outcome))
                .map(|&weight| &self.counts[weight])
                .sum::<Rational>()
        };
        let pivot = (0..entries.len()).rev().max_by_key(|&index| count_entry(index)).unwrap_or(0);
        let is_pivot_positive = count_entry(pivot).is_positive();
        let mut parts = Vec::new();
        for index in (0..entries.len()).filter(|index| index / size != pivot / size && index % size != pivot % size) {
            let corners =
                [index / size * size + pivot % size, pivot / size * size + index % size].map(|corner| entries[corner]);
            parts.push(self.equate_products([[entries[index], entries[pivot]], corners]));
        }
        if !is_pivot_positive {
            let mut add_margin = |includes: &dyn Fn(usize) -> bool| {
                self.add_sum(Term::sum_of(
                    (0..entries.len()).filter(|&index| includes(index)).map(|index| entries[index]),
                ))
            };
            let rows: Vec<_> = (0..entries.len() / size).map(|row| add_margin(&|index| index / size == row)).collect();
            let columns: Vec<_> = (0..size).map(|column| add_margin(&|index| index % size == column)).collect();
            let total = add_margin(&|_| true);
            let products = (0..entries.len())
                .map(|index| {
                    self.equate_products([[entries[index], total], [rows[index / size], columns[index % size]]])
                })
                .collect();
            let cases = vec![
                self.add_comparison(Term::variable(entries[pivot]), Sense::LessOrEqual),
                !self.add_node(Node::All(products)),
            ];
            parts.push(!self.add_node(Node::All(cases)));
        }
        self.add_node(Node::All(parts))
    }

    fn translate_hull(&mut self, hull: &Arc<Hull>) -> Literal {
        let first_vertex = self.hulls.iter().find(|known| Arc::ptr_eq(&known.0, hull)).map_or(0, |known| known.1);
        let offset = hull.outcomes().iter().max().map_or(0, |outcome| outcome + 1);
        let to_equation = |equation: Constraint| {
            let rename = |variable: usize| {
                variable
                    .checked_sub(offset)
                    .map(|vertex| first_vertex + vertex)
                    .or_else(|| self.weights.get(&variable).copied())
            };
            equation.term.rename_variables(rename)
        };
        let equations: Vec<_> = hull.equations(offset).map(to_equation).collect();
        let parts = equations.into_iter().map(|term| self.add_comparison(term, Sense::Equal)).collect();
        self.add_node(Node::All(parts))
    }

    fn translate_region(&mut self, region: &Region) -> Literal {
        if let Some(&literal) = self.regions.get(region) {
            return literal;
        }
        checkpoint();
        let literal = if let Some(constraint) = region.as_constraint() {
            self.translate_constraint(&constraint)
        } else if let Some(atom) = region.as_nonlinear() {
            match &*atom {
                NonlinearAtom::Comparison { polynomial, sense } => self.translate_polynomial(polynomial, *sense),
                NonlinearAtom::Independence(table) => self.translate_independence(table),
            }
        } else if let Some(hull) = region.as_hull() {
            self.translate_hull(hull)
        } else if let Some(table) = region.as_table() {
            let rows = (0..table.row_count()).map(|row| self.translate_constraint(&table.row(row))).collect();
            self.add_node(Node::All(rows))
        } else if let Some(disjuncts) = list_disjuncts(region) {
            // Each disjunct is translated with its own sign, since a hull has only one.
            let parts = disjuncts.iter().map(|disjunct| !self.translate_region(disjunct)).collect();
            !self.add_node(Node::All(parts))
        } else if region.conjuncts() == std::slice::from_ref(region) {
            !self.translate_region(&region.not())
        } else {
            let parts = region.conjuncts().iter().map(|part| self.translate_region(part)).collect();
            self.add_node(Node::All(parts))
        };
        *self.regions.entry(region.clone()).or_insert(literal)
    }
}
