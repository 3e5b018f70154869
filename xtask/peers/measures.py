"""Mass functions, credal sets and decisions."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from workload import Answers, Array, Context, Workload, format_term, list_names, time_call, write_script


def create_bounds_checker(expected: list[float]) -> Callable[[Answers], bool]:
    def check_answers(answers: Answers) -> bool:
        bounds = [float(Fraction(end)) for end in answers[0]["value"].strip("[]").split(", ")]
        return bool(np.allclose(bounds, expected, rtol=0, atol=1e-7))

    return check_answers


def compare_combination(context: Context, count: int = 1000) -> Workload:
    """Dempster's rule on two masses of 1,000 focal sets on 64 states."""
    from evtools.combinations import dempster
    from evtools.dsvector import DSVector
    from pyds import MassFunction

    rng, states = context.rng, list_names(64)

    def generate_mass() -> dict[frozenset[str], float]:
        sets = [frozenset(state for state in states if rng.random() < 0.5) for _ in range(count)]
        millionths = 1 + rng.multinomial(10**6 - count, [1 / count] * count)
        return dict(zip(sets, (millionths / 10**6).tolist(), strict=True))

    masses, query_event = [generate_mass(), generate_mass()], frozenset(states[:6])
    a, b = map(MassFunction, masses)
    pyds, combined = time_call(lambda: a.combine_conjunctive(b))
    expected = [combined.bel(query_event), combined.pl(query_event)]
    del combined
    c, d = (DSVector.from_sparse(states, one) for one in masses)
    evtools, _ = time_call(lambda: dempster(c, d))
    first, second = (", ".join(f"{' or '.join(sorted(s))}: {m:.6f}" for s, m in one.items()) for one in masses)
    lines = f"states {', '.join(states)}", f"plausibility mass ({first})", f"combine mass ({second})"
    peers = {"py_dempster_shafer": pyds, "evtools": evtools}
    return Workload(write_script(*lines, f"value {' or '.join(query_event)}"), create_bounds_checker(expected), peers)


def generate_polytope(context: Context, size: int, count: int) -> tuple[str, Array, Array]:
    """A script for a credal set, with its A and b. A w ≤ b holds near the uniform distribution."""
    rows = 100 * context.rng.integers(-9, 10, (count, size))
    bounds = rows.sum(axis=1) // size + context.rng.integers(5, 100, count)
    constraints = " and ".join(f"{format_term(row)} <= {bound}" for row, bound in zip(rows, bounds, strict=True))
    return f"states {', '.join(list_names(size))}\nplausibility credal where {constraints}", rows, bounds


def minimise_expectation(objective: Array, rows: Array, bounds: Array) -> tuple[float, Array]:
    """The least expectation over the polytope and where it is reached, or infinity if the polytope is empty."""
    from scipy.optimize import linprog

    result = linprog(objective, A_ub=rows, b_ub=bounds, A_eq=np.ones((1, len(objective))), b_eq=[1], method="highs")
    return (result.fun, result.x) if result.success else (np.inf, np.empty(0))


def compare_credal_bounds(context: Context, size: int = 200) -> Workload:
    """Lower and upper probability under 200 dense constraints on 200 states."""
    model, rows, bounds = generate_polytope(context, size, size)
    event = (np.arange(size) < size // 3).astype(int)
    seconds, expected = time_call(
        lambda: [sign * minimise_expectation(sign * event, rows, bounds)[0] for sign in (1, -1)]
    )
    return Workload(
        write_script(model, f"value {' or '.join(list_names(size // 3))}"),
        create_bounds_checker(expected),
        {"HiGHS": seconds},
    )


def find_maximal_acts(acts: Array, rows: Array, bounds: Array) -> list[int]:
    # Only an act with a greater lower expectation can beat another, and only maximal acts need be tried.
    # Each distribution that a program finds clears every pair of acts that it orders the other way.
    minima = [minimise_expectation(act, rows, bounds) for act in acts]
    expectations = np.array([acts @ point for _, point in minima])
    maximal: list[int] = []

    def dominates(other: int, act: int) -> bool:
        nonlocal expectations
        if (expectations[:, other] <= expectations[:, act]).any():
            return False
        margin, point = minimise_expectation(acts[other] - acts[act], rows, bounds)
        expectations = np.vstack([expectations, acts @ point])
        return margin > 1e-9

    for act in sorted(range(len(acts)), key=lambda act: -minima[act][0]):
        if not any(dominates(other, act) for other in maximal):
            maximal.append(act)
    return maximal


def find_e_admissible_acts(acts: Array, rows: Array, bounds: Array) -> list[int]:
    limits = np.append(bounds, np.zeros(len(acts)))
    return [
        i
        for i, act in enumerate(acts)
        if minimise_expectation(0 * act, np.vstack([rows, acts - act]), limits)[0] < np.inf
    ]


def compare_decision(context: Context, rule: str, count: int = 200) -> Workload:
    """200 acts on 50 states, under 100 constraints."""
    model, rows, bounds = generate_polytope(context, 50, 100)
    acts = context.rng.integers(0, 100, (count, 50))
    find_acts = {"maximality": find_maximal_acts, "e_admissible": find_e_admissible_acts}[rule]
    seconds, best = time_call(lambda: find_acts(acts, rows, bounds))
    lines = (f"act f{i} = ({', '.join(map('{}: {}'.format, list_names(50), act))})" for i, act in enumerate(acts))
    return Workload(
        write_script(model, *lines, f"decide {rule}"),
        lambda answers: set(answers[0]["acts"]) == {f"f{act}" for act in best},
        {"HiGHS": seconds},
    )
