//! An upper bound on a set: cases of its disjunctions, and within each a tree of boxes for each group of urns.

use super::program::find_first_weight;
use super::{Bounds, Node, Problem, Program, Quadratic};
use crate::error::require;
use crate::{CheckError, Literal, Rational};
use eikos_num::execution::checkpoint;
use eikos_num::{Field, Interval};
use serde::{Deserialize, Serialize};

/// A tree of cases in preorder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cover {
    /// The components that the cases share.
    pub components: Vec<Component>,
    /// The steps.
    pub steps: Vec<CellStep>,
}

/// A step of a [`Cover`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CellStep {
    /// The intersection with this node index fails. One case follows for each of its parts, which then fails.
    Branch(usize),
    /// The node with this index both holds and fails, which closes the case.
    Conflict(usize),
    /// The sum of the bounds of these components closes the case. Any other urn adds at most 0.
    Close(Vec<usize>),
}

/// A bound on the part of the height that belongs to some urns, as a tree of boxes in preorder.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    /// The urns, in order.
    pub urns: Vec<usize>,
    /// The constraints on them.
    pub literals: Vec<Literal>,
    /// The steps. A step that leaves nothing of its box closes it.
    pub steps: Vec<BoxStep>,
}

/// A step on one box. Variables are numbered as in the component's [`Program`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BoxStep {
    /// [`Bounds::apply_dual`] with a level, and the multipliers of linear and of logarithmic rows.
    Dual(f64, Vec<(usize, f64)>, Vec<(usize, f64)>),
    /// [`Bounds::apply_quadratic`] with a level.
    Quadratic(f64, Quadratic),
    /// Closes the box by [`Bounds::is_refuted_by`].
    Farkas(Vec<(usize, Rational)>),
    /// Splits the box at a value of a variable. The steps of the lower part come first.
    Split(usize, f64),
    /// Closes the box with the least bound found for it.
    Close,
}

/// What a [`Component`] proves.
#[derive(Clone, Debug)]
pub struct ComponentBound {
    /// An upper bound on the height. It is −∞ if no world has a positive plausibility.
    pub height: f64,
    /// Every world outside `boxes` is below this.
    pub level: f64,
    /// The boxes that were closed with a bound.
    pub boxes: Vec<Bounds>,
}

impl Bounds {
    /// Returns the parts of the box below and above `value` of `variable`, each unless it is found to be empty.
    pub fn split(&self, program: &Program, variable: usize, value: f64) -> [Option<Self>; 2] {
        [(f64::NEG_INFINITY, value), (value, f64::INFINITY)].map(|(lower, upper)| {
            let mut part = self.clone();
            part.restrict(variable, lower, upper).and_then(|()| part.propagate(program)).map(|()| part)
        })
    }
}

impl Component {
    /// Replays the steps on `program`, which must be that of the component.
    ///
    /// # Errors
    ///
    /// Returns the first defect.
    pub fn verify(&self, program: &Program) -> Result<ComponentBound, CheckError> {
        let (mut open, mut boxes, mut max_level) =
            (Vec::from_iter(Bounds::new(program)), Vec::new(), f64::NEG_INFINITY);
        for step in &self.steps {
            checkpoint();
            let mut bounds = open.pop().ok_or(CheckError::Malformed("a step follows the last box"))?;
            if let BoxStep::Dual(level, ..) | BoxStep::Quadratic(level, _) = step {
                require(level.is_finite(), "a level is not finite")?;
                max_level = max_level.max(*level);
            }
            match step {
                BoxStep::Dual(level, rows, logs) => {
                    open.extend(bounds.apply_dual(program, *level, rows, logs).map(|()| bounds))
                }
                BoxStep::Quadratic(level, quadratic) => {
                    open.extend(bounds.apply_quadratic(program, *level, quadratic).map(|_| bounds))
                }
                BoxStep::Farkas(multipliers) if bounds.is_refuted_by(program, multipliers) => {}
                BoxStep::Farkas(_) => return Err(CheckError::NoContradiction),
                BoxStep::Split(variable, value) => {
                    require(*variable < bounds.ranges.len(), "a split is on a variable that is out of range")?;
                    open.extend(bounds.split(program, *variable, *value).into_iter().flatten().rev());
                }
                BoxStep::Close => boxes.push(bounds),
            }
        }
        let height = boxes.iter().fold(max_level, |height, bounds| height.max(bounds.height));
        if open.is_empty() {
            Ok(ComponentBound { height, level: max_level, boxes })
        } else {
            Err(CheckError::OpenBranch)
        }
    }
}

impl Cover {
    /// Returns an upper bound on the height of `set`. The problem must be valid.
    ///
    /// # Errors
    ///
    /// Returns the first defect.
    pub fn verify(&self, problem: &Problem, set: Literal) -> Result<f64, CheckError> {
        let verify_component = |component: &Component| {
            Ok(component.verify(&Program::from_component(problem, &component.urns, &component.literals)?)?.height)
        };
        let heights = self.components.iter().map(verify_component).collect::<Result<Vec<_>, CheckError>>()?;
        // Only the factors on weights are normalised, so an urn with any other must be in a component.
        let ranges = problem.list_urn_ranges();
        let weight_count = ranges.last().map_or(0, |urn| urn.end);
        let find_urn = |variable| {
            find_first_weight(problem, weight_count, variable)
                .map(|weight| ranges.partition_point(|urn| urn.end <= weight))
        };
        let required_urns: Vec<_> =
            problem.factors.iter().filter(|factor| factor.0 >= weight_count).map(|factor| find_urn(factor.0)).collect();

        let get_slot = |literal: Literal| 2 * literal.node + usize::from(literal.negated);
        let (mut is_assumed, mut trail) = (vec![false; 2 * problem.nodes.len()], Vec::new());
        let (mut open, mut height) = (vec![(0, set)], f64::NEG_INFINITY);
        for step in &self.steps {
            checkpoint();
            let (trail_length, case) = open.pop().ok_or(CheckError::Malformed("a step follows the last case"))?;
            trail.drain(trail_length..).for_each(|slot| is_assumed[slot] = false);
            let mut pending = vec![case];
            while let Some(literal) = pending.pop() {
                if !std::mem::replace(&mut is_assumed[get_slot(literal)], true) {
                    trail.push(get_slot(literal));
                    if let (Node::All(parts), false) = (&problem.nodes[literal.node], literal.negated) {
                        pending.extend(parts);
                    }
                }
            }
            let require_assumed = |literal: Literal| {
                let holds = literal.node < problem.nodes.len() && is_assumed[get_slot(literal)];
                if holds { Ok(()) } else { Err(CheckError::NotAssumed(literal.node)) }
            };
            match step {
                CellStep::Branch(node) => {
                    require_assumed(!Literal::new(*node))?;
                    let Node::All(parts) = &problem.nodes[*node] else {
                        return Err(CheckError::Malformed("a branch is on no intersection"));
                    };
                    open.extend(parts.iter().rev().map(|&part| (trail.len(), !part)));
                }
                CellStep::Conflict(node) => {
                    require_assumed(Literal::new(*node)).and(require_assumed(!Literal::new(*node)))?
                }
                CellStep::Close(indices) => {
                    require(indices.iter().all(|&index| index < heights.len()), "a component is out of range")?;
                    let components = || indices.iter().map(|&index| &self.components[index]);
                    components()
                        .flat_map(|component| &component.literals)
                        .try_for_each(|&literal| require_assumed(literal))?;
                    if indices.iter().all(|&index| heights[index] > f64::NEG_INFINITY) {
                        let mut urns: Vec<_> = components().flat_map(|component| &component.urns).collect();
                        urns.sort_unstable();
                        require(urns.is_sorted_by(|a, b| a < b), "two components share an urn")?;
                        require(
                            required_urns.iter().all(|urn| urn.is_some_and(|urn| urns.binary_search(&&urn).is_ok())),
                            "a factor is in no component",
                        )?;
                        height = height.max(Interval::sum(indices.iter().map(|&index| heights[index].into())).upper());
                    }
                }
            }
        }
        if open.is_empty() { Ok(height) } else { Err(CheckError::OpenBranch) }
    }
}
