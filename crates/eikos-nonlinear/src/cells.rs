//! Best-first search over the cases of a set's disjunctions. Each case is a conjunction, solved one component at a time.

use crate::Translation;
use crate::boxes::{MAX_BOXES, estimate_rounding_error, search_boxes};
use eikos_check::Literal;
use eikos_check::nonlinear::{CellStep, Component, Cover, Node, Point, Problem, Program, Proof, Witness};
use eikos_num::execution::checkpoint;
use eikos_num::{Float, Rational};
use eikos_solve::find_connected_components;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The maximum number of cases that are solved.
const MAX_CASES: usize = 20_000;
/// With more constraints than this many for each weight, plus the second number, only violated ones are imposed.
const EAGER_LIMITS: (usize, usize) = (4, 64);
/// The maximum number of violated constraints that are imposed at once.
const MAX_CUTS: usize = 32;
/// The relative gap at which a case is closed.
const TOLERANCE: f64 = 1e-10;

/// What a search must establish.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// A height below which the supremum need not be located.
    pub cutoff: f64,
    /// A height at which one world is enough, so that the upper bound may be left loose.
    pub sufficient: f64,
    /// The maximum number of boxes of one component.
    pub max_boxes: usize,
    /// Whether every case that may hold a maximiser is needed, with all its disjunctions resolved.
    pub finds_all_maximisers: bool,
}

impl Default for Goal {
    fn default() -> Self {
        Self { cutoff: f64::NEG_INFINITY, sufficient: f64::INFINITY, max_boxes: MAX_BOXES, finds_all_maximisers: false }
    }
}

/// Proved bounds on the supremum of the height on a set: ln(plausibility), less a constant that depends only on the
/// evidence and the map.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The lower bound. It is −∞ if no world with a positive plausibility was found.
    pub lower: f64,
    /// The upper bound. It is −∞ if there is no such world.
    pub upper: f64,
    /// The proof of both.
    pub proof: Arc<Proof>,
    /// The cases that reach `lower`, each with its components, and whether they impose all of its constraints.
    pub(crate) candidates: Vec<(Vec<usize>, bool)>,
}

struct SolvedComponent {
    component: Component,
    problem_variables: Vec<usize>,
    witness: Option<Witness>,
    upper: f64,
    keeps_maximisers: bool,
}

/// A case that is still to be solved.
struct Case {
    /// The set, and the disjunct chosen at each branch.
    choices: Vec<Literal>,
    /// The constraints and the components of the case that it was split from, which also bound it.
    imposed: Vec<Literal>,
    components: Vec<usize>,
    upper: f64,
}

/// The literals that hold in a case.
#[derive(Default)]
struct Assumptions {
    signs: Vec<Literal>,
    disjunctions: Vec<usize>,
    conflict: Option<usize>,
}

struct Search<'a> {
    translation: &'a Translation,
    problem: &'a Problem,
    program: Program,
    goal: Goal,
    components: Vec<SolvedComponent>,
    component_indices: FxHashMap<(Vec<usize>, Vec<Literal>), usize>,
    witness: Option<(f64, Witness)>,
    /// The step of each case, with the cases that it leaves.
    tree: Vec<(CellStep, Vec<usize>)>,
    closed: Vec<(f64, Vec<usize>, bool)>,
}

impl Translation {
    /// Bounds the supremum on the region with this `index`. Without any factor in the plausibility, it stops at the
    /// first world.
    ///
    /// # Panics
    ///
    /// Panics if `index` is out of range.
    pub fn maximise(&self, index: usize, goal: Goal) -> Optimum {
        let (problem, set) = (&*self.problem, self.sets[index]);
        let (components, component_indices, witness, closed) = Default::default();
        let tree = vec![(CellStep::Close(Vec::new()), Vec::new())];
        let mut search = Search {
            translation: self,
            problem,
            program: Program::from_problem(problem),
            goal,
            components,
            component_indices,
            witness,
            tree,
            closed,
        };
        let root = Case { choices: vec![set], imposed: Vec::new(), components: Vec::new(), upper: f64::INFINITY };
        let (mut open, mut solved_count) = (BTreeMap::from([((Float::from(0.0), 0), root)]), 0);
        while let Some(((_, node), case)) = open.pop_last() {
            checkpoint();
            if solved_count >= MAX_CASES || search.can_prune(case.upper) {
                search.close(node, case.upper, case.components, false);
                continue;
            }
            solved_count += 1;
            for child in search.visit(node, case) {
                let index = search.tree.len();
                search.tree[node].1.push(index);
                search.tree.push((CellStep::Close(Vec::new()), Vec::new()));
                open.insert((child.upper.min(f64::MAX).into(), index), child);
            }
        }
        search.finish(set)
    }
}

impl Search<'_> {
    fn get_lower(&self) -> f64 {
        self.witness.as_ref().map_or(f64::NEG_INFINITY, |witness| witness.0)
    }

    fn is_feasibility(&self) -> bool {
        self.problem.factors.is_empty() && !self.goal.finds_all_maximisers
    }

    fn can_prune(&self, upper: f64) -> bool {
        let lower = self.get_lower();
        let is_tied = || upper <= lower + TOLERANCE * lower.abs() + 4.0 * estimate_rounding_error(&self.program, lower);
        upper < lower
            || upper <= self.goal.cutoff
            || lower >= self.goal.sufficient
            || lower.is_finite() && !self.goal.finds_all_maximisers && (self.is_feasibility() || is_tied())
    }

    fn close(&mut self, node: usize, upper: f64, components: Vec<usize>, is_resolved: bool) {
        self.tree[node].0 = CellStep::Close(components.clone());
        self.closed.push((upper, components, is_resolved));
    }

    fn collect_assumptions(&self, choices: &[Literal]) -> Assumptions {
        let (mut assumptions, mut seen, mut pending) = (Assumptions::default(), FxHashSet::default(), choices.to_vec());
        while let Some(literal) = pending.pop() {
            if seen.contains(&!literal) {
                assumptions.conflict = Some(literal.node);
            } else if seen.insert(literal) {
                match (&self.problem.nodes[literal.node], literal.negated) {
                    (Node::All(parts), false) => pending.extend(parts),
                    (Node::All(_), true) => assumptions.disjunctions.push(literal.node),
                    _ => assumptions.signs.push(literal),
                }
            }
        }
        let is_open = |&node: &usize| self.get_parts(node).iter().all(|&part| !seen.contains(&!part));
        assumptions.disjunctions.retain(is_open);
        assumptions.signs.sort_unstable();
        assumptions
    }

    fn get_parts(&self, node: usize) -> &[Literal] {
        if let Node::All(parts) = &self.problem.nodes[node] { parts } else { &[] }
    }

    fn get_variable(&self, literal: Literal) -> usize {
        match self.problem.nodes[literal.node] {
            Node::AtMostZero(variable) | Node::AtLeastZero(variable) => variable,
            Node::All(_) => 0,
        }
    }

    /// Solves each group of urns that `literals` or a factor links. Returns their indices and the sum of their bounds.
    fn solve_components(&mut self, literals: &[Literal]) -> (Vec<usize>, f64) {
        let gate_factors = self
            .problem
            .factors
            .iter()
            .map(|factor| factor.0)
            .filter(|&variable| variable >= self.program.weight_count);
        let variables: Vec<_> =
            literals.iter().map(|&literal| self.get_variable(literal)).chain(gate_factors).collect();
        // Only normalised factors make every other component at most 0.
        let is_normalised = variables.len() == literals.len();
        let cutoff = if is_normalised && !self.is_feasibility() {
            self.goal.cutoff.max(self.get_lower() - 1e-6 * (1.0 - self.get_lower()))
        } else {
            f64::NEG_INFINITY
        };
        let (urns_read, mut indices, mut upper) = (&self.translation.urns_read, Vec::new(), 0.0);
        let groups = find_connected_components(variables.iter().map(|&variable| urns_read[variable].iter().copied()));
        let sufficient = match (self.is_feasibility(), groups.len()) {
            (true, _) => f64::MIN,
            (false, 1) => self.goal.sufficient,
            (false, _) => f64::INFINITY,
        };
        let goal = Goal { cutoff, sufficient, ..self.goal };
        for members in groups {
            let mut urns: Vec<_> = members.iter().flat_map(|&member| &urns_read[variables[member]]).copied().collect();
            urns.sort_unstable();
            urns.dedup();
            let key = (urns, Vec::from_iter(members.iter().filter_map(|&member| literals.get(member).copied())));
            let index = match self.component_indices.get(&key) {
                Some(&index) => index,
                None => {
                    let Ok(program) = Program::from_component(self.problem, &key.0, &key.1) else {
                        return (Vec::new(), f64::INFINITY);
                    };
                    let result = search_boxes(&program, goal);
                    let component = Component { urns: key.0.clone(), literals: key.1.clone(), steps: result.steps };
                    let (problem_variables, witness) =
                        (program.problem_variables, result.witness.map(|witness| witness.0));
                    self.components.push(SolvedComponent {
                        component,
                        problem_variables,
                        witness,
                        upper: result.upper,
                        keeps_maximisers: result.keeps_maximisers,
                    });
                    *self.component_indices.entry(key).or_insert(self.components.len() - 1)
                }
            };
            if self.components[index].upper == f64::NEG_INFINITY {
                return (vec![index], f64::NEG_INFINITY);
            }
            indices.push(index);
            upper += self.components[index].upper;
        }
        (indices, upper)
    }

    /// Returns the world of the components' witnesses, with every other urn at its shares.
    fn assemble_witness(&self, components: &[usize]) -> Option<(Witness, Point)> {
        let mut whole = Witness { weights: vec![Rational::ZERO; self.program.weight_count], ..Witness::default() };
        self.problem
            .factors
            .iter()
            .filter(|factor| factor.0 < self.program.weight_count)
            .for_each(|(weight, count)| whole.weights[*weight] += count);
        for urn in self.program.urns.iter().filter(|urn| self.program.totals[urn.start].upper() == 0.0) {
            whole.weights[urn.clone()].fill(Rational::ONE);
        }
        for SolvedComponent { component, problem_variables, witness, .. } in
            components.iter().map(|&index| &self.components[index])
        {
            let witness = witness.as_ref()?;
            let rename = |variable: usize| match variable.checked_sub(problem_variables.len()) {
                Some(urn) => self.program.urn_sums().start + component.urns[urn],
                None => problem_variables[variable],
            };
            witness
                .weights
                .iter()
                .enumerate()
                .for_each(|(weight, value)| whole.weights[rename(weight)] = value.clone());
            whole.unknowns.extend(witness.unknowns.iter().map(|&weight| rename(weight)));
            whole.equations.extend(witness.equations.iter().map(|&(variable, value)| (rename(variable), value)));
        }
        whole.unknowns.sort_unstable();
        let point = whole.verify(&self.program).ok()?;
        Some((whole, point))
    }

    /// Solves `case`, and returns the cases that it is split into.
    fn visit(&mut self, node: usize, case: Case) -> Vec<Case> {
        let Assumptions { signs, disjunctions, conflict } = self.collect_assumptions(&case.choices);
        if let Some(conflict) = conflict {
            self.tree[node].0 = CellStep::Conflict(conflict);
            return Vec::new();
        }
        let is_eager = signs.len() <= EAGER_LIMITS.0 * self.program.weight_count + EAGER_LIMITS.1;
        let mut imposed = if is_eager { signs.clone() } else { case.imposed };
        let (components, upper, truths) = loop {
            let (components, upper) = self.solve_components(&imposed);
            let evaluated = if self.can_prune(upper) { None } else { self.assemble_witness(&components) };
            let Some((witness, point)) = evaluated else { break (components, upper, None) };
            let truths = point.evaluate_nodes(&self.problem.nodes);
            let holds = |literal: &Literal| truths[literal.node] == Some(!literal.negated);
            if holds(&case.choices[0]) && point.height > self.get_lower() {
                self.witness = Some((point.height, witness));
            }
            let mut violated: Vec<_> = signs
                .iter()
                .copied()
                .filter(|literal| !holds(literal) && imposed.binary_search(literal).is_err())
                .collect();
            if violated.is_empty() {
                break (components, upper, Some(truths));
            }
            violated.sort_by_cached_key(|&literal| {
                std::cmp::Reverse(point.values[self.get_variable(literal)].midpoint().abs().to_bits())
            });
            imposed.extend(violated.into_iter().take(MAX_CUTS));
            imposed.sort_unstable();
        };
        let mut pending = disjunctions.clone();
        if self.goal.finds_all_maximisers && truths.is_some() {
            let parts: Vec<_> = components.iter().map(|&index| &self.components[index].component).collect();
            let robust =
                self.translation.enclose_maximisers(&parts).map(|maximisers| maximisers.evaluate_nodes(self.problem));
            pending.retain(|&node| robust.as_ref().is_none_or(|truths| truths[node] != Some(false)));
        } else if let Some(truths) = &truths {
            pending.retain(|&node| truths[node] != Some(false));
        }
        let Some(&branch) =
            pending.iter().min_by_key(|&&node| self.get_parts(node).len()).filter(|_| !self.can_prune(upper))
        else {
            let keeps_maximisers = components.iter().all(|&index| self.components[index].keeps_maximisers);
            self.close(node, upper, components, pending.is_empty() && truths.is_some() && keeps_maximisers);
            return Vec::new();
        };
        self.tree[node].0 = CellStep::Branch(branch);
        let create_case = |&part: &Literal| Case {
            choices: [&case.choices[..], &[!part]].concat(),
            imposed: imposed.clone(),
            components: components.clone(),
            upper,
        };
        self.get_parts(branch).iter().map(create_case).collect()
    }

    /// Assembles the proof, and takes the upper bound from the checker.
    fn finish(mut self, set: Literal) -> Optimum {
        let (mut steps, mut pending) = (Vec::new(), vec![0]);
        while let Some(node) = pending.pop() {
            steps.push(std::mem::replace(&mut self.tree[node].0, CellStep::Conflict(0)));
            pending.extend(self.tree[node].1.iter().rev());
        }
        let (lower, needs_cover) = (
            self.get_lower(),
            !(self.is_feasibility() && self.witness.is_some()) && self.get_lower() < self.goal.sufficient,
        );
        let cover = Cover { components: self.components.into_iter().map(|solved| solved.component).collect(), steps };
        // Without a factor, every world has the height 0.
        let upper = if needs_cover {
            cover.verify(self.problem, set).unwrap_or(f64::INFINITY)
        } else if self.problem.factors.is_empty() {
            0.0
        } else {
            f64::INFINITY
        };
        let claim = (needs_cover && upper < f64::INFINITY).then(|| (upper.is_finite().then_some(upper), cover));
        let proof =
            Arc::new(Proof { problem: self.translation.problem.clone(), set, lower: self.witness, upper: claim });
        let candidates = self.closed.into_iter().filter(|case| case.0 >= lower && case.0 > f64::NEG_INFINITY);
        Optimum {
            lower,
            upper,
            proof,
            candidates: candidates.map(|(_, components, is_resolved)| (components, is_resolved)).collect(),
        }
    }
}
