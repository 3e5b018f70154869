//! Spatial branch and bound on one component.

use crate::Goal;
use crate::local::{LocalRow, LocalSolution, LocalSolver};
use crate::relaxation::{Relaxation, is_point, list_first_rows, refute_exactly, solve_relaxation};
use crate::witness::{Fixing, WitnessBuilder, select_simplest_point};
use eikos_check::nonlinear::{Bounds, BoxStep, Gate, Program, Quadratic, Witness};
use eikos_num::execution::checkpoint;
use eikos_num::{Float, Interval};
use std::collections::BTreeMap;

/// The maximum number of boxes of one component.
pub const MAX_BOXES: usize = 20_000;
/// The maximum of boxes × variables, which lowers that number for a large component.
const MAX_BOX_WORK: usize = 400_000;
/// The same two limits while no world is known, and each box takes an exact linear program.
const MAX_EXACT_BOXES: usize = 2000;
const MAX_EXACT_BOX_WORK: usize = 50_000;
/// While no world is known, this many boxes are spent on proving that there is none.
const MAX_REFUTATION_BOXES: usize = 48;
/// The count that smoothing adds to an unseen outcome, and the factor by which its weight is then shrunk: 2⁻⁴⁰.
const SMOOTHING: (f64, f64) = (1e-3, 1.0 / (1_u64 << 40) as f64);
/// The relative gap at which a box is closed, from this number of boxes on.
const TOLERANCE_SCHEDULE: [(usize, f64); 3] = [(0, 1e-11), (300, 1e-9), (3000, 1e-7)];
/// The error of the height at which a local solve stops.
const LOCAL_TOLERANCE: f64 = 1e-14;
/// A box is relaxed again, up to this many times, while that shrinks its gap by this factor.
const MAX_ROUNDS: usize = 4;
const MIN_GAP_REDUCTION: f64 = 0.6;
/// The fraction of the likelihood's curvature that a quadratic bound keeps for contracting the box.
const CURVATURE_FRACTION: f64 = 0.05;
/// The penalty on a row, relative to the curvature across it.
const PENALTY_FACTOR: f64 = 8.0;
/// A split is at least this fraction of the range from either end.
const MIN_SPLIT_FRACTION: f64 = 0.25;
/// A local solution is rounded to the simplest fractions within this, in case the set is a single point.
const ROUNDING_RADIUS: f64 = 1e-5;

/// What the search of a component found.
pub(crate) struct BoxResult {
    pub steps: Vec<BoxStep>,
    /// The highest world that is proved to be in the set, with a lower bound on its height.
    pub witness: Option<(Witness, f64)>,
    pub upper: f64,
    /// Whether the witness reaches every level, so that the boxes that remain hold all maximisers.
    pub keeps_maximisers: bool,
}

/// The steps on one box, and the boxes that its split leaves.
#[derive(Default)]
struct TreeNode {
    steps: Vec<BoxStep>,
    children: Vec<usize>,
}

struct Search<'a> {
    program: &'a Program,
    root: Bounds,
    goal: Goal,
    witness: Option<(Witness, f64)>,
    /// The best local maximum, which may have no witness.
    incumbent: Option<LocalSolution>,
    /// The maximum without some constraints, which gives an upper bound if no world is found.
    relaxed_maximum: Option<LocalSolution>,
    polynomial_solver: Option<LocalSolver>,
    tree: Vec<TreeNode>,
    upper: f64,
}

/// Returns the error that rounding leaves in a `height`, for these many draws and weights.
pub(crate) fn estimate_rounding_error(program: &Program, height: f64) -> f64 {
    let (weight_counts, gate_counts) = program.counts.split_at(program.weight_count);
    let [draw_count, gate_count] =
        [weight_counts, gate_counts].map(|counts| counts.iter().map(|count| count.upper()).sum::<f64>());
    1e-13 * (1.0 + (draw_count * program.weight_count as f64 * (height.abs() + 1e-6)).sqrt() + gate_count)
        + 1e-27 * draw_count
}

/// Bounds the height of `program` from both sides.
pub(crate) fn search_boxes(program: &Program, goal: Goal) -> BoxResult {
    let Some(root) = Bounds::new(program) else {
        return BoxResult { steps: Vec::new(), witness: None, upper: f64::NEG_INFINITY, keeps_maximisers: false };
    };
    let mut search = Search {
        program,
        root,
        goal,
        relaxed_maximum: None,
        witness: None,
        incumbent: None,
        polynomial_solver: None,
        tree: vec![TreeNode::default()],
        upper: f64::NEG_INFINITY,
    };
    search.find_first_incumbent();
    let mut open = BTreeMap::from([((Float::from(0.0), 0), search.root.clone())]);
    while let Some(((_, node), bounds)) = open.pop_last() {
        checkpoint();
        let (max_boxes, max_work) = if search.get_level().is_finite() {
            (MAX_BOXES, MAX_BOX_WORK)
        } else {
            (MAX_EXACT_BOXES, MAX_EXACT_BOX_WORK)
        };
        if search.tree.len() > MAX_REFUTATION_BOXES && search.witness.is_none() && search.incumbent.is_none() {
            search.incumbent = search.relaxed_maximum.take();
        }
        if search.tree.len() > goal.max_boxes.min(max_boxes).min(max_work / program.counts.len()).max(1)
            || search.is_sufficient()
        {
            search.close(node, &bounds);
            continue;
        }
        for child in search.visit(node, bounds).into_iter().flatten() {
            let index = search.tree.len();
            search.tree[node].children.push(index);
            search.tree.push(TreeNode::default());
            // Without a bound, the widest boxes come first.
            let priority = if child.height.is_finite() { child.height } else { f64::MAX / (index + 1) as f64 };
            open.insert((priority.into(), index), child);
        }
    }
    let (mut steps, mut pending) = (Vec::new(), vec![0]);
    while let Some(node) = pending.pop() {
        steps.append(&mut search.tree[node].steps);
        pending.extend(search.tree[node].children.iter().rev());
    }
    let is_reached = |step: &BoxStep| match step {
        BoxStep::Dual(level, ..) | BoxStep::Quadratic(level, _) => {
            search.witness.as_ref().is_some_and(|witness| witness.1 >= *level)
        }
        _ => true,
    };
    BoxResult { keeps_maximisers: steps.iter().all(is_reached), steps, witness: search.witness, upper: search.upper }
}

impl Search<'_> {
    /// Returns the height below which boxes are pruned, which may be −∞.
    fn get_level(&self) -> f64 {
        let has_objective = self.program.counts.iter().any(|count| count.upper() > 0.0);
        let unproved = self
            .incumbent
            .as_ref()
            .filter(|_| has_objective)
            .map(|solution| solution.height - self.get_tolerance(solution.height));
        let proved = self.witness.as_ref().map(|witness| witness.1);
        proved.into_iter().chain(unproved).fold(self.goal.cutoff, f64::max)
    }

    fn get_tolerance(&self, height: f64) -> f64 {
        let relative = TOLERANCE_SCHEDULE.iter().rfind(|entry| entry.0 <= self.tree.len()).map_or(0.0, |entry| entry.1);
        relative * height.abs() + estimate_rounding_error(self.program, height)
    }

    fn is_sufficient(&self) -> bool {
        self.witness.as_ref().is_some_and(|witness| witness.1 >= self.goal.sufficient)
    }

    fn is_settled(&self, bounds: &Bounds) -> bool {
        let level = self.get_level();
        // A bound that is to be below the cutoff has no tolerance, unless a world is nearly as high.
        let is_reached = level > self.goal.cutoff
            || self.witness.as_ref().is_some_and(|witness| witness.1 >= level - self.get_tolerance(level));
        level.is_finite() && is_reached && bounds.height <= level + 2.0 * self.get_tolerance(level)
    }

    fn close(&mut self, node: usize, bounds: &Bounds) {
        self.upper = self.upper.max(bounds.height);
        self.tree[node].steps.push(BoxStep::Close);
    }

    /// Records `witness` if it is in the set and higher than the last. Returns its height if it is in the set.
    fn try_witness(&mut self, witness: Witness) -> Option<f64> {
        let point = witness.verify(self.program).ok()?;
        let holds = |&(variable, is_at_most, is_strict): &(usize, bool, bool)| {
            point.signs[variable].is_some_and(|sign| if sign.is_eq() { !is_strict } else { sign.is_lt() == is_at_most })
        };
        let height =
            self.program.constraints.iter().all(holds).then_some(point.height).filter(|height| height.is_finite())?;
        if self.witness.as_ref().is_none_or(|known| known.1 < height) {
            self.witness = Some((witness, height));
        }
        Some(height)
    }

    /// Seeks a witness near `solution`. Returns true if there is one about as high.
    fn certify(&mut self, solution: &LocalSolution, root: &Bounds) -> bool {
        let (builder, tolerance) =
            (WitnessBuilder::new(self.program, root, solution), self.get_tolerance(solution.height));
        let neighbourhoods =
            || solution.weights.iter().map(|weight| Interval::new(weight - ROUNDING_RADIUS, weight + ROUNDING_RADIUS));
        let candidates: [&dyn Fn() -> Option<Witness>; 7] = [
            &|| builder.solve_monomial_rows(),
            &|| builder.solve_linear_rows(Fixing::None),
            &|| builder.solve_linear_rows(Fixing::All),
            &|| builder.select_newton_system(),
            &|| builder.solve_linear_rows(Fixing::Stepwise),
            &|| builder.solve_equations_inside(),
            &|| select_simplest_point(neighbourhoods()),
        ];
        candidates.into_iter().any(|build| {
            build()
                .and_then(|witness| self.try_witness(witness))
                .is_some_and(|height| height >= solution.height - tolerance)
        })
    }

    /// Makes `solution` the incumbent if it is higher. One that ignores constraints needs a witness for that.
    fn offer(&mut self, solution: Option<LocalSolution>, is_relaxed: bool) -> bool {
        let is_higher = |solution: &LocalSolution| {
            self.incumbent.as_ref().is_none_or(|known| {
                self.witness.is_none() || solution.height > known.height + self.get_tolerance(known.height)
            })
        };
        let Some(solution) = solution.filter(is_higher) else { return false };
        let is_certified = self.certify(&solution, &self.root.clone())
            || solution.is_converged && self.certify_near_boundary(&solution);
        if (is_certified || solution.is_converged && !is_relaxed)
            && self.incumbent.as_ref().is_none_or(|known| is_certified || solution.height > known.height)
        {
            self.incumbent = Some(solution);
        }
        is_certified
    }

    fn solve_polynomial_form(&mut self, start: Option<&[f64]>) {
        let solver = self.polynomial_solver.get_or_insert_with(|| LocalSolver::new(self.program, &self.root, false));
        let solution = solver.solve(start, LOCAL_TOLERANCE);
        self.offer(solution, false);
    }

    /// Returns a local maximum with `count` for each weight that has none, and the bounds in which all are positive.
    fn solve_smoothed(&self, count: f64) -> Option<(LocalSolution, Bounds)> {
        let mut smoothed = self.program.clone();
        for urn in &self.program.urns {
            for weight in urn
                .clone()
                .filter(|&weight| self.program.counts[weight].upper() == 0.0 && self.root.ranges[weight].upper() > 0.0)
            {
                smoothed.counts[weight] = count.into();
            }
            smoothed.totals[urn.clone()]
                .fill(smoothed.counts[urn.clone()].iter().map(|count| count.midpoint()).sum::<f64>().into());
        }
        let root = Bounds::new(&smoothed)?;
        Some((LocalSolver::new(&smoothed, &root, true).solve(None, LOCAL_TOLERANCE)?, root))
    }

    /// Seeks a witness as high as `limit`, at which some weights are 0. Where a strict constraint is 0 < 0 there, it is
    /// approached with those weights in the proportions that smoothing gives them.
    fn certify_near_boundary(&mut self, limit: &LocalSolution) -> bool {
        let Some((mut solution, root)) = self.solve_smoothed(SMOOTHING.0).filter(|_| limit.weights.contains(&0.0))
        else {
            return false;
        };
        for (weight, &value) in solution.weights.iter_mut().zip(&limit.weights) {
            *weight = if value == 0.0 { *weight * SMOOTHING.1 } else { value };
        }
        self.certify(&LocalSolution { height: limit.height, ..solution }, &root)
    }

    fn find_first_incumbent(&mut self) {
        // Without counts every world is as high as any other, and smoothing selects one in the interior.
        if self.program.counts.iter().all(|count| count.upper() == 0.0)
            && let Some((solution, root)) = self.solve_smoothed(1.0)
            && self.certify(&LocalSolution { height: 0.0, ..solution }, &root)
        {
            return;
        }
        let mut solver = LocalSolver::new(self.program, &self.root, true);
        let solution = solver.solve(None, LOCAL_TOLERANCE);
        self.relaxed_maximum = solution.clone().filter(|solution| solution.is_converged);
        if !self.offer(solution, solver.has_omitted_rows) {
            self.solve_polynomial_form(None);
        }
    }

    fn apply_dual(
        &mut self,
        node: usize,
        bounds: &mut Bounds,
        rows: Vec<(usize, f64)>,
        logs: Vec<(usize, f64)>,
    ) -> Option<()> {
        let level = self.get_level();
        let result = bounds.apply_dual(self.program, level, &rows, &logs);
        self.upper = self.upper.max(level);
        self.tree[node].steps.push(BoxStep::Dual(level, rows, logs));
        result
    }

    /// Applies the incumbent's multipliers, if no product has one. They settle a problem that is convex in the weights
    /// or in their logarithms.
    fn apply_incumbent_dual(&mut self, node: usize, bounds: &mut Bounds) -> Option<()> {
        let Some(solution) = &self.incumbent else { return Some(()) };
        let (adjoints, mut rows) = (&solution.adjoints[self.program.weight_count..], Vec::new());
        for ((gate, &adjoint), row) in
            self.program.gates.iter().zip(adjoints).zip(list_first_rows(self.program)).filter(|entry| *entry.0.1 != 0.0)
        {
            let Gate::Sum(_) = gate else { return Some(()) };
            rows.push((row, adjoint));
        }
        let log_rows = solution.active_rows.iter().filter(|entry| entry.0.log_form.is_some());
        let logs = log_rows.map(|(row, multiplier)| (row.variable, row.sign * multiplier)).collect();
        self.apply_dual(node, bounds, rows, logs)
    }

    fn build_quadratic(&self, bounds: &Bounds, has_penalties: bool) -> Option<Quadratic> {
        let (program, solution) = (self.program, self.incumbent.as_ref()?);
        let get_curvature = |weight: usize| {
            let x = solution.weights[weight];
            if x > 0.0 {
                3.0 * program.counts[weight].lower() / (x * (x + 2.0 * bounds.ranges[weight].upper().max(x)))
            } else {
                0.0
            }
        };
        let get_claimed_curvature = |weight: usize| match solution.weights[weight] {
            // A weight at 0 can spend half of its slope on making the rest concave.
            0.0 => -solution.adjoints[weight].abs().max(1e-12) / bounds.ranges[weight].upper().max(1e-30),
            _ => CURVATURE_FRACTION * get_curvature(weight) - 1e-14,
        };
        let centre = program.evaluate(solution.weights.iter().map(|&weight| weight.into()).collect());
        let slopes = if has_penalties { program.compute_slopes(&centre, &centre) } else { Vec::new() };
        let max_curvature = (0..program.weight_count).map(get_curvature).fold(1.0, f64::max);
        let to_multiplier = |(row, multiplier): &(LocalRow, f64)| {
            // The logarithm of a ratio of monomials has the gradient of their difference, over either.
            let monomial = match &program.gates.get(row.variable.wrapping_sub(program.weight_count)) {
                Some(Gate::Sum(term)) if row.log_form.is_some() => {
                    term.coefficients[0].1.to_f64().abs() * centre[term.coefficients[0].0].midpoint()
                }
                _ => 1.0,
            };
            let get_variance = |&(weight, a): &(usize, Interval)| match get_curvature(weight) {
                0.0 => a.midpoint().powi(2) / max_curvature,
                curvature => a.midpoint().powi(2) / curvature,
            };
            let penalty = slopes
                .get(row.variable)
                .map_or(0.0, |slope| PENALTY_FACTOR * slope.len() as f64 / slope.iter().map(get_variance).sum::<f64>());
            let range = bounds.ranges[row.variable];
            let max_penalty = if row.is_equality {
                f64::MAX
            } else {
                1.9 * (multiplier / monomial).abs() / (range.upper() - range.lower()).max(1e-100)
            };
            (row.variable, row.sign * multiplier / monomial, penalty.min(max_penalty))
        };
        let multipliers = solution.active_rows.iter().map(to_multiplier).collect();
        Some(Quadratic {
            centre: solution.weights.clone(),
            multipliers,
            curvatures: (0..program.weight_count).map(get_claimed_curvature).collect(),
        })
    }

    fn apply_quadratic(&mut self, node: usize, bounds: &mut Bounds) -> Option<()> {
        let level = self.get_level();
        for quadratic in
            [false, true].map(|has_penalties| self.build_quadratic(bounds, has_penalties)).into_iter().flatten()
        {
            let result = bounds.apply_quadratic(self.program, level, &quadratic);
            if result != Some(false) {
                self.upper = self.upper.max(level);
                self.tree[node].steps.push(BoxStep::Quadratic(level, quadratic));
                return result.map(drop);
            }
        }
        Some(())
    }

    /// Bounds and contracts a box. Returns its last relaxation, unless nothing of it remains.
    fn tighten(&mut self, node: usize, bounds: &mut Bounds) -> Option<Option<Relaxation>> {
        let mut relaxation = None;
        if !bounds.height.is_finite() {
            self.apply_incumbent_dual(node, bounds)?;
            if !self.is_settled(bounds) {
                self.apply_dual(node, bounds, Vec::new(), Vec::new())?;
            }
        }
        for round in 0..MAX_ROUNDS {
            if !self.is_settled(bounds) {
                self.apply_quadratic(node, bounds)?;
            }
            let gap = bounds.height - self.get_level();
            if self.is_settled(bounds) {
                break;
            }
            let Some(solved) = solve_relaxation(self.program, bounds, gap) else { break };
            self.apply_dual(node, bounds, solved.rows.clone(), solved.logs.clone())?;
            if round == 0 && (node < 16 || node.is_multiple_of(16)) && !self.is_settled(bounds) {
                self.solve_polynomial_form(Some(&solved.values[..self.program.weight_count]));
            }
            relaxation = Some(solved);
            if round > 0 && bounds.height - self.get_level() > MIN_GAP_REDUCTION * gap {
                break;
            }
        }
        Some(relaxation)
    }

    /// Works on the box of `node`, and returns the boxes that its split leaves.
    fn visit(&mut self, node: usize, mut bounds: Bounds) -> [Option<Bounds>; 2] {
        let mut relaxation = None;
        let is_refuting =
            !self.get_level().is_finite() || self.witness.is_none() && self.incumbent.is_none() && node == 0;
        if is_refuting && let Some(step) = refute_exactly(self.program, &bounds) {
            self.tree[node].steps.push(step);
            return [None, None];
        }
        if !self.get_level().is_finite() {
            select_simplest_point(bounds.ranges[..self.program.weight_count].iter().copied())
                .and_then(|witness| self.try_witness(witness));
            relaxation = solve_relaxation(self.program, &bounds, 1.0);
            if let Some(solved) = relaxation.as_ref().filter(|_| node < 16 || node.is_multiple_of(16)) {
                self.solve_polynomial_form(Some(&solved.values[..self.program.weight_count]));
            }
        }
        if self.get_level().is_finite() && !self.is_sufficient() {
            let Some(last) = self.tighten(node, &mut bounds) else { return [None, None] };
            relaxation = last;
        }
        let Some((variable, value)) =
            self.select_split(&bounds, relaxation.as_ref()).filter(|_| !self.is_settled(&bounds))
        else {
            self.close(node, &bounds);
            return [None, None];
        };
        self.tree[node].steps.push(BoxStep::Split(variable, value));
        bounds.split(self.program, variable, value)
    }

    /// Returns the factor whose relaxation is loosest and the value at which to split it, unless all are points.
    fn select_split(&self, bounds: &Bounds, relaxation: Option<&Relaxation>) -> Option<(usize, f64)> {
        let factors = self.program.gates.iter().filter(|gate| !matches!(gate, Gate::Sum(_))).flat_map(Gate::inputs);
        let get_width = |variable: usize| bounds.ranges[variable].upper() - bounds.ranges[variable].lower();
        let get_score = |&variable: &usize| {
            (relaxation.map_or(0.0, |solved| solved.scores[variable]) + 1e-100) * get_width(variable).sqrt()
        };
        let variable = factors
            .filter(|&variable| !is_point(bounds.ranges[variable]) && get_width(variable).is_finite())
            .max_by(|a, b| get_score(a).total_cmp(&get_score(b)))?;
        let (range, margin) = (bounds.ranges[variable], MIN_SPLIT_FRACTION * get_width(variable));
        let value = relaxation
            .map_or(range.midpoint(), |solved| solved.values[variable])
            .max(range.lower() + margin)
            .min(range.upper() - margin);
        Some((variable, value))
    }
}
