"""Workloads that have no peer. Where the answer can be known another way, it is checked."""

from itertools import combinations
from pathlib import Path

import numpy as np

from workload import (
    Context,
    Workload,
    extract_best_worlds,
    format_observation,
    format_outcomes,
    format_term,
    list_names,
    write_script,
)

BIRTHS = Path(__file__).resolve().parents[2] / "tests/data/births-1978.csv"


def create_coin_workload(_: Context) -> Workload:
    """A coin, ten draws and three questions."""
    lines = "outcomes H, T", "plausibility entropy", "observe H:7, T:3", "check B(w(H) > 1/2)", "best"
    return Workload(write_script(*lines, "strength w(H) > 1/2"), lambda answers: answers[0]["verdict"] == "true")


def create_births_workload(_: Context) -> Workload:
    """Seven outcomes on a grid of 1,000, which is 1.4e15 worlds."""
    options = ["--column", "wday", "--count", "births", "--grid", "1000", "--ask", "w(Sat) + w(Sun) < 105/365"]
    return Workload(
        [["learn", str(BIRTHS), *options]],
        lambda answers: [answer["belief"] for answer in answers if answer["query"] == "ask"] == ["believed"],
    )


def create_chain_workload(context: Context, size: int) -> Workload:
    """Each weight is at most the next, so the best world is the isotonic regression of the shares."""
    from scipy.optimize import isotonic_regression

    counts = context.rng.integers(1, 100, size) + np.arange(size) // 100
    expected = isotonic_regression(counts / counts.sum()).x
    order = " <= ".join(f"w({name})" for name in list_names(size))
    commands = write_script(format_outcomes(size), format_observation(counts), f"announce {order}", "best")
    return Workload(commands, lambda answers: np.allclose(extract_best_worlds(answers)[0], expected, rtol=1e-8, atol=0))


def create_validity_workload(context: Context) -> Workload:
    """30 comparisons and 10 beliefs: nine believed conjunctions, and a belief that follows from them."""
    atoms = [f"{format_term(context.rng.integers(-9, 10, 4))} > {context.rng.integers(-5, 1)}" for _ in range(27)]
    premises = " and ".join(f"B({' and '.join(atoms[i : i + 3])})" for i in range(0, 27, 3))
    formula = f"{premises} -> B({' and '.join(atoms[::13])})"
    command = ["valid", formula, "--outcomes", ",".join(list_names(4))]
    return Workload([command], lambda answers: answers[0]["verdict"] == "true")


def create_each_workload(context: Context, random_share: float, participant_count: int = 10_000) -> Workload:
    """For each participant, 20 choices in each of ten pairs, against the 20 triangle inequalities.

    `random_share` of them have a random rate for each pair. The rest choose in proportion to the options' utilities.
    """
    pairs = [f"p{i}{j}" for i, j in combinations(range(5), 2)]
    rng, (first, second) = context.rng, np.triu_indices(5, 1)
    utilities = rng.uniform(0.1, 1, (participant_count, 5))
    rates = utilities[:, first] / (utilities[:, first] + utilities[:, second])
    wins = rng.binomial(20, np.where(rng.random((participant_count, 1)) < random_share, rng.random(rates.shape), rates))
    rows = (
        f"{participant},{pair},20,{wins[participant, i]}\n"
        for participant in range(participant_count)
        for i, pair in enumerate(pairs)
    )
    Path("choices.csv").write_text("who,pair,n,y\n" + "".join(rows))
    triples = combinations(range(5), 3)
    triangles = " and ".join(f"0 <= w(p{i}{j}.yes) + w(p{j}{k}.yes) - w(p{i}{k}.yes) <= 1" for i, j, k in triples)
    options = ["--successes", "y", "--trials", "n", "--by", "pair", "--each", "who", "--ask", triangles]
    return Workload(
        [["learn", "choices.csv", *options]],
        lambda answers: sum(answer["query"] == "ask" for answer in answers) == participant_count,
    )


def create_one_urn_each_workload(context: Context, participant_count: int = 10_000) -> Workload:
    """For each participant, 60 draws from one urn of six outcomes, against 20 random inequalities."""
    rng = context.rng
    counts = rng.multinomial(60, rng.dirichlet([4] * 6, participant_count))
    rows = (
        f"{participant},o{i},{n}\n"
        for participant in range(participant_count)
        for i, n in enumerate(counts[participant])
    )
    Path("draws.csv").write_text("who,outcome,n\n" + "".join(rows))
    bounds = (f"{format_term(row)} <= {row.sum() + rng.integers(2, 6)}/6" for row in rng.integers(-3, 4, (20, 6)))
    return Workload(
        [["learn", "draws.csv", "--count", "n", "--each", "who", "--ask", " and ".join(bounds)]],
        lambda answers: sum(answer["query"] == "ask" for answer in answers) == participant_count,
    )


def create_bootstrap_workload(_: Context) -> Workload:
    """Ten urns of eight draws, whose rates fall where they are said to rise."""
    rows = (f"{urn},8,{y}\n" for urn, y in enumerate([8, 6, 6, 5, 2, 4, 1, 2, 1, 0]))
    Path("urns.csv").write_text("urn,n,y\n" + "".join(rows))
    command = ["learn", "urns.csv", "--successes", "y", "--trials", "n", "--ask", "increasing(w(*.yes))"]
    return Workload([command], lambda answers: any(answer.get("finding") == "contradicted" for answer in answers))


def create_simulation_workload(context: Context, runs: int = 1000, draws: int = 10_000) -> Workload:
    """1,000 runs of 10,000 draws from three outcomes."""
    sizes = ["--runs", str(runs), "--draws", str(draws), "--seed", str(context.rng.integers(2**32))]
    return Workload([["simulate", "--truth", "0.5,0.3,0.2", *sizes]], lambda answers: len(answers) > 0)
