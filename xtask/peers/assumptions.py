"""`learn` as users call it, where every weight gets a range, and other work that a naive search makes slow."""

from pathlib import Path

import numpy as np

from convex import solve_with_clarabel
from workload import Answers, Array, Context, Workload, list_names

LIKELIHOOD_RATIO = 8


def write_counts(counts: Array, outcomes: list[str] | None = None) -> list[str]:
    """Writes a row of `counts` for each urn, and returns the arguments that read them."""
    rows = (f"u{u + 1},{outcomes[o] if outcomes else o + 1},{n}\n" for (u, o), n in np.ndenumerate(counts))
    Path("counts.csv").write_text("urn,outcome,n\n" + "".join(rows))
    return ["learn", "counts.csv", "--by", "urn", "--count", "n"]


def draw_counts(context: Context, urn_count: int, size: int, draw_count: int) -> Array:
    """One urn follows Zipf's law. Several share one bell-shaped distribution, so an order on them often binds."""
    shape = np.exp(-(np.linspace(-2, 2, size) ** 2)) if urn_count > 1 else 1 / np.arange(1, size + 1)
    return context.rng.multinomial(draw_count, shape / shape.sum(), urn_count)


def format_order(urn_count: int) -> str:
    return " and ".join(f"dominates(u{u + 1}, u{u})" for u in range(1, urn_count)) or "decreasing(w(u1.*))"


def extract_ranges(answers: Answers) -> Array:
    return np.array([[a["low"]["approx"], a["high"]["approx"]] for a in answers if a["query"] == "range"])


def create_range_workload(counts: Array, command: list[str]) -> Workload:
    return Workload([command], lambda answers: (np.diff(extract_ranges(answers)) > 0).sum() == counts.size)


def compare_ranges(context: Context, urn_count: int, size: int, draw_count: int) -> Workload:
    """Clarabel solves one exponential-cone program for each end. An end at which it fails is not compared."""
    import cvxpy as cp

    counts = draw_counts(context, urn_count, size, draw_count)
    x, observed = cp.Variable(counts.shape, nonneg=True), counts.nonzero()
    cumulative = x @ np.triu(np.ones((size, size - 1)))
    order = cumulative[1:] <= cumulative[:-1] if urn_count > 1 else x[0, 1:] <= x[0, :-1]
    constraints, log_likelihood = [cp.sum(x, 1) == 1, order], counts[observed] @ cp.log(x[observed])
    seconds = solve_with_clarabel(log_likelihood, constraints)
    constraints.append(log_likelihood >= log_likelihood.value - np.log(LIKELIHOOD_RATIO))
    expected = np.full((counts.size, 2), np.nan)
    for index, cell in enumerate(np.ndindex(counts.shape)):
        for end, sign in enumerate((-1, 1)):
            try:
                seconds += solve_with_clarabel(sign * x[cell], constraints)
                expected[index, end] = x.value[cell]
            except cp.SolverError:
                pass
    return Workload(
        [[*write_counts(counts), "--given", format_order(urn_count)]],
        lambda answers: bool(np.nanmax(abs(extract_ranges(answers) - expected)) < 1e-3),
        {"Clarabel": seconds},
    )


def create_order_workload(context: Context, urn_count: int, size: int, draw_count: int) -> Workload:
    counts = draw_counts(context, urn_count, size, draw_count)
    return create_range_workload(counts, [*write_counts(counts), "--given", format_order(urn_count)])


def create_rates_workload(context: Context) -> Workload:
    """300 increasing rates, with 50 draws each."""
    successes = context.rng.binomial(50, np.linspace(0.1, 0.9, 300))
    counts = np.column_stack([successes, 50 - successes])
    return create_range_workload(counts, [*write_counts(counts, ["yes", "no"]), "--given", "increasing(w(*.yes))"])


def create_entropy_workload(context: Context) -> Workload:
    counts = draw_counts(context, 1, 300, 3000)
    return create_range_workload(counts, [*write_counts(counts), "--plausibility", "entropy"])


def has_verdicts(answers: Answers, count: int = 1) -> bool:
    return sum(answer["query"] == "ask" and answer["belief"] != "not proved" for answer in answers) == count


def create_means_workload(context: Context) -> Workload:
    """Two groups of 5,000 measurements, nearly all distinct."""
    values = np.clip(context.rng.normal([[50.0], [50.3]], 10, (2, 5000)), 0, 100)
    Path("values.csv").write_text("g,x\n" + "".join(f"{'ab'[g]},{x:.4f}\n" for (g, _), x in np.ndenumerate(values)))
    options = ["--column", "x", "--by", "g", "--outcomes=0,100", "--ask", "mean(b) > mean(a)"]
    return Workload([["learn", "values.csv", *options]], has_verdicts)


def create_linked_grid_workload(context: Context) -> Workload:
    """Six urns of five grades on a grid of 100, whose means the question links."""
    shapes = np.exp(-((np.arange(1, 6) - np.linspace(2.6, 3.5, 6)[:, None]) ** 2) / 3)
    counts = context.rng.multinomial(40, shapes / shapes.sum(1, keepdims=True))
    options = ["--outcomes=1,5", "--grid", "100", "--ask", "mean(u3) > 3 and increasing(mean(*))"]
    return Workload([[*write_counts(counts), *options]], has_verdicts)


def create_mixture_each_workload(context: Context) -> Workload:
    """30 participants, about half of them inside a hull of 500 vertices on 12 outcomes."""
    vertices = context.rng.multinomial(1000, context.rng.dirichlet(np.full(12, 0.7), 500)) / 1000
    np.savetxt("vertices.csv", vertices, fmt="%.3f", delimiter=",", header=",".join(list_names(12)), comments="")
    counts = np.array([context.rng.multinomial(100, context.rng.dirichlet(np.full(12, a))) for a in [4, 0.6] * 15])
    write_counts(counts, list_names(12))
    command = ["learn", "counts.csv", "--each", "urn", "--count", "n", "--given", 'mixture "vertices.csv"']
    return Workload([command], lambda answers: sum(a["query"] == "fit" and "log10" in a for a in answers) == 30)


def create_exceptions_workload(_: Context, depth: int = 20) -> Workload:
    """Each class is an exception to the one before, and the last inherits an unrelated property from the first."""
    rules = "".join(f", (c{i - 1}|c{i}), ({'!' * (i % 2)}f|c{i})" for i in range(1, depth + 1))
    atoms = ", ".join(f"c{i}" for i in range(depth + 1))
    Path("base.cl").write_text(f"signature f, w, {atoms}\nconditionals nested {{ (f|c0), (w|c0){rules} }}\n")
    command = ["defaults", "base.cl", "--system", "c", "--query", f"(w|c{depth})"]
    return Workload([command], lambda answers: answers[0]["verdict"] == "true")


def create_grid_simulation_workload(_: Context) -> Workload:
    """1,000 runs of 10,000 draws among the 5,151 worlds of a grid."""
    return Workload([["simulate", "--truth", "0.5,0.3,0.2", "--grid", "100"]], bool)
