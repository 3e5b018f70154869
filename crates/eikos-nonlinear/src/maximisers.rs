//! What is proved of the maximisers of one case: a box that holds them all, and the constraints that bind at each.

use crate::{Optimum, Translation};
use eikos_check::Literal;
use eikos_check::nonlinear::{Component, Node, Point, Problem, Program};
use eikos_num::{Enclosure, Interval};
use std::cmp::Ordering;

/// The maximum number of constraints near a maximiser whose multipliers are enclosed.
const MAX_ACTIVE_ROWS: usize = 200;

/// The maximisers of a conjunction with its strict constraints relaxed.
#[derive(Clone, Debug)]
pub struct Maximisers {
    /// An enclosure of each variable of the problem.
    pub values: Vec<Interval>,
    /// The sign that they all give each variable, if there is a known one.
    signs: Vec<Option<Ordering>>,
    /// The constraints.
    literals: Vec<Literal>,
}

/// Returns the variables that are 0 at every local maximum of `program` in the box `values`.
///
/// If the gradients of the constraints that may bind are independent, each local maximum has multipliers for them. One
/// whose enclosure excludes 0 belongs to a constraint that binds.
fn find_binding_variables(program: &Program, values: &[Interval]) -> Option<Vec<usize>> {
    let may_bind = |&variable: &usize| values[variable].lower() <= 0.0 && values[variable].upper() >= 0.0;
    let constrained = program.constraints.iter().map(|constraint| constraint.0);
    let mut active: Vec<_> =
        constrained.chain(0..program.weight_count).chain(program.urn_sums()).filter(may_bind).collect();
    active.sort_unstable();
    active.dedup();
    if active.len() > MAX_ACTIVE_ROWS {
        return None;
    }
    // One equation for each weight: the multipliers' coefficients, and then the derivative of the height.
    let (slopes, mut equations) =
        (program.compute_slopes(values, values), vec![vec![Interval::ZERO; active.len() + 1]; program.weight_count]);
    for (column, &variable) in active.iter().enumerate() {
        slopes[variable].iter().for_each(|&(weight, a)| equations[weight][column] = a);
    }
    for (variable, &count) in program.counts.iter().enumerate() {
        let derivative =
            if count == Interval::ZERO { count } else { count / values[variable] } - program.totals[variable];
        slopes[variable]
            .iter()
            .filter(|_| derivative != Interval::ZERO)
            .for_each(|&(weight, a)| equations[weight][active.len()] += derivative * a);
    }
    for column in 0..active.len() {
        let get_magnitude = |row: &usize| equations[*row][column].lower().max(-equations[*row][column].upper());
        let pivot = (column..equations.len())
            .max_by(|a, b| get_magnitude(a).total_cmp(&get_magnitude(b)))
            .filter(|row| get_magnitude(row) > 0.0)?;
        equations.swap(column, pivot);
        let pivot_row = equations[column].clone();
        for (_, row) in
            equations.iter_mut().enumerate().filter(|(index, row)| *index != column && row[column] != Interval::ZERO)
        {
            let factor = std::mem::replace(&mut row[column], Interval::ZERO) / pivot_row[column];
            row.iter_mut().zip(&pivot_row).skip(column + 1).for_each(|(a, b)| *a -= factor * b);
        }
    }
    let is_binding =
        |(_, equation): &(&usize, &Vec<Interval>)| equation[active.len()].sign().is_some_and(Ordering::is_ne);
    Some(active.iter().zip(&equations).filter(is_binding).map(|entry| *entry.0).collect())
}

impl Maximisers {
    pub(crate) fn evaluate_nodes(&self, problem: &Problem) -> Vec<Option<bool>> {
        Point { values: Vec::new(), signs: self.signs.clone(), height: 0.0 }.evaluate_nodes(&problem.nodes)
    }

    /// Returns whether they are all in the region with this `index` in `translation`, or all outside it.
    pub fn are_in_region(&self, translation: &Translation, index: usize) -> Option<bool> {
        let set = translation.sets[index];
        self.evaluate_nodes_with_literals(&translation.problem)[set.node].map(|truth| truth != set.negated)
    }

    /// Like [`Self::evaluate_nodes`], but a closed constraint holds even if it is not known to bind.
    fn evaluate_nodes_with_literals(&self, problem: &Problem) -> Vec<Option<bool>> {
        let mut truths = self.evaluate_nodes(problem);
        self.literals.iter().filter(|literal| !literal.negated).for_each(|literal| truths[literal.node] = Some(true));
        for (index, node) in problem.nodes.iter().enumerate() {
            if let Node::All(parts) = node {
                truths[index] = Node::evaluate_intersection(parts, &truths);
            }
        }
        truths
    }
}

impl Translation {
    /// Encloses the maximisers of the conjunction of `components`. Returns `None` if one has no proved maximum.
    pub(crate) fn enclose_maximisers(&self, components: &[&Component]) -> Option<Maximisers> {
        let whole = Program::from_problem(&self.problem);
        let get_share = |(count, total): (&Interval, &Interval)| {
            if total.lower() > 0.0 { count / total } else { Interval::new(0.0, 1.0) }
        };
        let mut weights: Vec<_> =
            whole.counts.iter().zip(&whole.totals).take(whole.weight_count).map(get_share).collect();
        let (mut zeros, mut literals) = (Vec::new(), Vec::new());
        for component in components {
            let program = Program::from_component(&self.problem, &component.urns, &component.literals).ok()?;
            let boxes = component.verify(&program).ok()?.boxes;
            let get_hull = |weight: usize| {
                boxes.iter().map(|bounds| bounds.ranges[weight]).reduce(|hull, range| hull.hull(&range))
            };
            let hulls: Vec<_> = (0..program.weight_count).map(get_hull).collect::<Option<_>>()?;
            program.problem_variables.iter().zip(&hulls).for_each(|(&weight, &hull)| weights[weight] = hull);
            let binding = find_binding_variables(&program, &program.evaluate(hulls)).unwrap_or_default();
            let is_zero = |&variable: &usize| boxes.iter().all(|bounds| bounds.ranges[variable] == Interval::ZERO);
            let variables = binding.into_iter().chain((0..program.counts.len()).filter(is_zero));
            zeros.extend(variables.filter_map(|variable| program.problem_variables.get(variable).copied()));
            literals.extend(&component.literals);
        }
        zeros
            .iter()
            .filter(|&&variable| variable < whole.weight_count)
            .for_each(|&weight| weights[weight] = Interval::ZERO);
        let mut values = whole.evaluate(weights);
        zeros.into_iter().for_each(|variable| values[variable] = Interval::ZERO);
        Some(Maximisers { signs: values.iter().map(Interval::sign).collect(), values, literals })
    }

    /// Returns the maximisers of each case that may reach the supremum, or `None` unless all are located.
    ///
    /// `optimum` must come from this translation, with [`Goal::finds_all_maximisers`](crate::Goal).
    pub fn list_maximisers(&self, optimum: &Optimum) -> Option<Vec<Maximisers>> {
        let (_, cover) = optimum.proof.upper.as_ref()?;
        let enclose = |(components, is_resolved): &(Vec<usize>, bool)| {
            is_resolved.then(|| {
                self.enclose_maximisers(&Vec::from_iter(components.iter().map(|&index| &cover.components[index])))
            })?
        };
        optimum.candidates.iter().map(enclose).collect()
    }
}
