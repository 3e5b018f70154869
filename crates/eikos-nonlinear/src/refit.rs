//! Local fits of one conjunction to many sets of counts, for resampling. They prove nothing.

use crate::Translation;
use crate::local::LocalSolver;
use eikos_check::nonlinear::{Bounds, Node, Program};
use eikos_num::Interval;
use std::collections::BTreeMap;

/// The constraints of one region, ready to be fitted.
pub struct Refitter {
    program: Program,
    solver: LocalSolver,
    /// A parameter may be 0 at the maximum, where its logarithm would not converge.
    uses_logarithms: bool,
}

/// A constraint to first order at one world: `value` + `gradient` · (x − world) is at most 0, or is 0.
#[derive(Clone, Debug)]
pub struct Tangent {
    /// Its variable in the problem, which regions with the same constraint share.
    pub variable: usize,
    /// Whether it is an equation.
    pub is_equality: bool,
    /// The value at the world.
    pub value: f64,
    /// The partial derivatives by weight.
    pub gradient: Vec<(usize, f64)>,
    /// The Euclidean norm of the change of the gradient within one standard error of each weight, with each entry
    /// times that standard error. It is 0 for a linear constraint.
    pub gradient_change: f64,
}

impl Translation {
    /// Returns a refitter for the constraints that the region with this `index` implies without a case split, or
    /// `None` if they force a weight to be 0 where that is impossible. Only single outcomes may have been observed.
    ///
    /// # Panics
    ///
    /// Panics if `index` is out of range.
    pub fn create_refitter(&self, index: usize) -> Option<Refitter> {
        let (mut pending, mut literals) = (vec![self.sets[index]], Vec::new());
        while let Some(literal) = pending.pop() {
            match (&self.problem.nodes[literal.node], literal.negated) {
                (Node::All(parts), false) => pending.extend(parts),
                (Node::All(_), true) => {}
                _ => literals.push(literal),
            }
        }
        Refitter::new(
            Program::from_component(&self.problem, &Vec::from_iter(0..self.problem.urns.len()), &literals).ok()?,
            !self.has_parameters,
        )
    }
}

impl Refitter {
    fn new(mut program: Program, uses_logarithms: bool) -> Option<Self> {
        // A resample may draw any outcome that the constraints allow.
        program.counts.fill(Interval::ZERO);
        let allowed = Bounds::new(&program)?;
        for weight in (0..program.weight_count).filter(|&weight| allowed.ranges[weight].upper() > 0.0) {
            program.counts[weight] = 1.0.into();
        }
        let mut solver = LocalSolver::new(&program, &Bounds::new(&program)?, uses_logarithms);
        solver.allow_zero_counts();
        Some(Self { program, solver, uses_logarithms })
    }

    /// Returns the weights and the height of a local maximum for `counts`, to within `tolerance`, or `None` if the
    /// solver does not converge.
    pub fn fit(&mut self, counts: &[f64], tolerance: f64) -> Option<(Vec<f64>, f64)> {
        self.fit_from(None, counts, tolerance)
    }

    /// The same from the weights `start`, if there are any.
    pub fn fit_from(&mut self, start: Option<&[f64]>, counts: &[f64], tolerance: f64) -> Option<(Vec<f64>, f64)> {
        self.solver.set_counts(counts);
        self.solver.solve_quickly(start, tolerance).filter(|fit| fit.1.is_finite())
    }

    /// The approximate multiply-adds of all fits so far.
    pub fn count_operations(&self) -> usize {
        self.solver.count_operations()
    }

    /// Returns each constraint to first order at `weights`, whose standard errors are `errors`.
    pub fn linearise(&self, weights: &[f64], errors: &[f64]) -> Vec<Tangent> {
        let centre = self.program.evaluate(weights.iter().map(|&weight| weight.into()).collect());
        let ranges = self
            .program
            .evaluate(weights.iter().zip(errors).map(|(x, error)| Interval::new(x - error, x + error)).collect());
        let (slopes, wide_slopes) =
            (self.program.compute_slopes(&centre, &centre), self.program.compute_slopes(&ranges, &ranges));
        let mut sides = BTreeMap::<usize, [bool; 2]>::new();
        self.program
            .constraints
            .iter()
            .for_each(|&(variable, is_at_most, _)| sides.entry(variable).or_default()[usize::from(is_at_most)] = true);
        let to_tangent = |(variable, [is_at_least, is_at_most]): (usize, [bool; 2])| {
            let sign = if is_at_most { 1.0 } else { -1.0 };
            let changes = wide_slopes[variable]
                .iter()
                .map(|(weight, a)| ((a.upper() - a.lower()) / 2.0 * errors[*weight]).powi(2));
            Tangent {
                variable: self.program.problem_variables[variable],
                is_equality: is_at_least && is_at_most,
                value: sign * centre[variable].midpoint(),
                gradient: slopes[variable].iter().map(|(weight, a)| (*weight, sign * a.midpoint())).collect(),
                gradient_change: changes.sum::<f64>().sqrt(),
            }
        };
        sides.into_iter().map(to_tangent).collect()
    }

    /// Returns a refitter in which the constraints on the problem's `variables` are equations. One that is a weight is 0.
    pub fn bind_constraints(&self, variables: &[usize]) -> Option<Self> {
        let mut program = self.program.clone();
        let is_bound =
            |constraint: &(usize, bool, bool)| variables.contains(&self.program.problem_variables[constraint.0]);
        let bound: Vec<_> = program.constraints.extract_if(.., |constraint| is_bound(constraint)).collect();
        program
            .constraints
            .extend(bound.into_iter().flat_map(|(variable, ..)| [(variable, false, false), (variable, true, false)]));
        let weights = variables.iter().filter(|&&variable| variable < program.weight_count);
        program.constraints.extend(Vec::from_iter(weights.map(|&weight| (weight, true, false))));
        Self::new(program, self.uses_logarithms)
    }
}
