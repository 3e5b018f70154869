"""The best world of the continuum, which Eikos proves and the peers approximate."""

import warnings
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from workload import (
    Answers,
    Array,
    Context,
    Workload,
    extract_best_worlds,
    format_observation,
    format_outcomes,
    format_term,
    list_names,
    time_call,
    write_script,
)

if TYPE_CHECKING:
    import cvxpy

# A log-plausibility per draw, and the point at which a peer found it greatest.
Reference = tuple[Callable[[Array], float], Array]


def compute_log_likelihood(counts: Array, world: Array) -> float:
    return float(counts @ np.log(world) / counts.sum())


def compute_log_plausibility(counts: Array, world: Array) -> float:
    return float(np.log(-world @ np.log(world)) / counts.sum()) + compute_log_likelihood(counts, world)


def create_checker(a: Array, b: Array, urns: int, references: list[Reference]) -> Callable[[Answers], bool]:
    """Each answer is one world with a w ≤ b that scores no less than the peer's, within the peer's tolerance."""

    def matches_reference(world: Array, reference: Reference) -> bool:
        score, point = reference
        feasible = abs(world.reshape(urns, -1).sum(1) - 1).max() < 1e-9 and (a @ world <= b + 1e-9).all()
        return bool(feasible and score(world) >= score(point) - 1e-6)

    def check_answers(answers: Answers) -> bool:
        actual = extract_best_worlds(answers)
        pairs = zip(actual, references, strict=True)
        return len(actual) == len(references) and all(
            len(best) == 1 and matches_reference(best[0], reference) for best, reference in pairs
        )

    return check_answers


def solve_with_clarabel(objective: "cvxpy.Expression", constraints: "list[cvxpy.Constraint]") -> float:
    """Maximises the objective. The seconds are the solver's own, without the modelling layer."""
    import cvxpy as cp

    problem = cp.Problem(cp.Maximize(objective), constraints)
    with warnings.catch_warnings(action="ignore"):
        problem.solve(solver="CLARABEL")
    return float(problem.solver_stats.solve_time)


def solve_with_slsqp(counts: Array, a: Array, b: Array, start: Array) -> float:
    from scipy.optimize import minimize

    def evaluate_loss(p: Array) -> tuple[float, Array]:
        ln = np.log(p)
        return -(np.log(-p @ ln) + counts @ ln) / counts.sum(), -((ln + 1) / (p @ ln) + counts / p) / counts.sum()

    constraints = [
        {"type": "eq", "fun": lambda p: p.sum() - 1, "jac": np.ones_like},
        {"type": "ineq", "fun": lambda p: b - a @ p, "jac": lambda _: -a},
    ]
    bounds = [(1e-12, 1)] * len(counts)
    return time_call(
        lambda: minimize(
            evaluate_loss, start, jac=True, method="SLSQP", bounds=bounds, constraints=constraints, tol=1e-12
        )
    )[0]


def compare_continuum(context: Context, size: int, constraint_count: int, rounds: int) -> Workload:
    """Entropy times likelihood under random linear constraints, for several data sets."""
    import cvxpy as cp

    rng = context.rng
    interior_point = rng.dirichlet(np.full(size, 5))
    a = rng.integers(-9, 10, (constraint_count, size)) * (rng.random((constraint_count, size)) < max(0.05, 5 / size))
    b = np.ceil(a @ interior_point * 1e5 + 1) / 1e5
    known = " and ".join(f"{format_term(row)} <= {bound:.5f}" for row, bound in zip(a, b, strict=True))
    lines = [format_outcomes(size), "plausibility entropy", f"let known = {known}"]
    references: list[Reference] = []
    peers = {"Clarabel": 0.0}
    for _ in range(rounds):
        counts, x = rng.integers(1, 200, size), cp.Variable(size)
        objective = (cp.log(cp.sum(cp.entr(x))) + counts @ cp.log(x)) / counts.sum()
        peers["Clarabel"] += solve_with_clarabel(objective, [cp.sum(x) == 1, a @ x <= b])
        references.append((partial(compute_log_plausibility, counts), x.value))
        lines += ["reset", format_observation(counts), "announce known", "best"]
        if size <= 50:
            peers["SLSQP"] = peers.get("SLSQP", 0) + solve_with_slsqp(counts, a, b, interior_point)
    return Workload(write_script(*lines), create_checker(a, b, 1, references), peers)


def compare_transitivity(context: Context, participant_count: int = 60) -> Workload:
    """Maximum likelihood under 75,834 inequalities. Clarabel can fail on all at once, so it gets them lazily."""
    path, rng = context.find_data_file("counts/transitivity-facets.csv.gz"), context.rng
    import cvxpy as cp
    import pandas as pd

    facets = pd.read_csv(path)
    urns = [name.split(".")[0] for name in facets.columns[:-1:2]]
    weights = [f"{urn}.{outcome}" for urn in urns for outcome in ("first", "second", "neither")]
    a, b = facets.reindex(columns=weights, fill_value=0).to_numpy(float), facets["<="].to_numpy(float)
    lines = [*(f"outcomes {urn}: first, second, neither" for urn in urns), f'let transitive = constraints "{path}"']
    references: list[Reference] = []
    seconds = 0.0
    for _ in range(participant_count):
        counts, x = np.concatenate([1 + rng.multinomial(42, rng.dirichlet([1, 1, 1])) for _ in urns]), cp.Variable(30)
        sums = [cp.sum(x[i : i + 3]) == 1 for i in range(0, 30, 3)]
        point = counts / 45
        rows: list[int] = []
        while True:
            start = perf_counter()
            excess = a @ point - b
            worst = np.argpartition(excess, -40)[-40:]
            seconds += perf_counter() - start
            if set(worst[excess[worst] >= 1e-7]) <= set(rows):
                break
            rows += [row for row in worst if excess[row] > 0 and row not in rows]
            seconds += solve_with_clarabel(counts @ cp.log(x) / 45, [*sums, a[rows] @ x <= b[rows]])
            point = x.value
        references.append((partial(compute_log_likelihood, counts), point))
        lines += ["reset", "observe " + ", ".join(map("{}:{}".format, weights, counts)), "announce transitive", "best"]
    return Workload(write_script(*lines), create_checker(a, b, len(urns), references), {"Clarabel": seconds})


def compare_mixture(context: Context, count: int = 5000, size: int = 30) -> Workload:
    """Maximum likelihood over the convex hull of many worlds, with the draws from outside it."""
    import cvxpy as cp

    rng = context.rng
    vertices = rng.multinomial(1000, rng.dirichlet(np.ones(size), count)) / 1000
    np.savetxt("vertices.csv", vertices, fmt="%.3f", delimiter=",", header=",".join(list_names(size)), comments="")
    counts = 1 + rng.multinomial(2000, rng.dirichlet(np.full(size, 0.3)))
    # Clarabel fails on the problem over the vertices' weights, so it gets the dual: the hyperplane that supports the
    # hull at the best world. That world is the observed shares over the normal.
    observed, normal = counts / counts.sum(), cp.Variable(size)
    seconds = solve_with_clarabel(observed @ cp.log(normal), [vertices @ normal <= 1])
    expected = compute_log_likelihood(counts, observed / normal.value)

    def check_answers(answers: Answers) -> bool:
        return [
            abs(compute_log_likelihood(counts, world) - expected) < 1e-5 for world in extract_best_worlds(answers)[0]
        ] == [True]

    commands = write_script(
        format_outcomes(size), format_observation(counts), 'announce mixture "vertices.csv"', "best"
    )
    return Workload(commands, check_answers, {"Clarabel": seconds})
