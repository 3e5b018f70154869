"""Bayes factors. Those of orders are checked against a numerical integral."""

import math
from pathlib import Path

import numpy as np

from workload import Answers, Array, Context, Workload, format_observation, format_outcomes, write_script

GRID_SIZE = 200_001


def list_factors(answers: Answers) -> Answers:
    return [answer for answer in answers if answer["query"] == "bayes_factor"]


def integrate_chain(densities: list[Array], grid: Array) -> float:
    """Returns log10 of the factor of an increasing chain, by the trapezoidal rule."""
    from scipy.integrate import cumulative_trapezoid

    mass = np.ones_like(grid)
    for density in densities:
        mass = cumulative_trapezoid(mass * density, grid, initial=0)
    return math.log10(mass[-1] * math.factorial(len(densities)))


def create_rate_chain_workload(context: Context, size: int, draw_count: int, is_sampled: bool = False) -> Workload:
    """An increasing chain of rates that are about one standard error apart. A redundant conjunct forces sampling."""
    from scipy.stats import beta

    successes = context.rng.binomial(draw_count, 0.5 + np.linspace(-1.5, 1.5, size) / draw_count**0.5)
    grid = np.linspace(max(0, 0.5 - 8 / draw_count**0.5), min(1, 0.5 + 8 / draw_count**0.5), GRID_SIZE)
    expected = integrate_chain([beta.pdf(grid, y + 1, draw_count - y + 1) for y in successes], grid)
    urns = (f"outcomes u{i}: y, n" for i in range(size))
    draws = ", ".join(f"u{i}.y:{y}, u{i}.n:{draw_count - y}" for i, y in enumerate(successes))
    redundant = " and w(u0.y) + w(u1.y) < 2 w(u2.y)" if is_sampled else ""

    def check_answers(answers: Answers) -> bool:
        (answer,) = list_factors(answers)
        is_close = abs(answer["log10"]["approx"] - expected) < 1e-6 + 4 * answer.get("standard_error", 0)
        return bool(is_close and (answer["method"] == "sampled") == is_sampled)

    commands = write_script(*urns, f"observe {draws}", f"bayes_factor increasing(w(*.y)){redundant}")
    return Workload(commands, check_answers)


def create_weight_chain_workload(context: Context, size: int = 18) -> Workload:
    """An increasing chain of the weights of one urn, with about eight draws of each."""
    from scipy.stats import gamma

    counts, grid = context.rng.poisson(np.linspace(2, 14, size)), np.linspace(0, 80, GRID_SIZE)
    expected = integrate_chain([gamma.pdf(grid, count + 1) for count in counts], grid)
    commands = write_script(format_outcomes(size), format_observation(counts), "bayes_factor increasing(w(*))")
    return Workload(commands, lambda answers: abs(list_factors(answers)[0]["log10"]["approx"] - expected) < 1e-6)


def create_transitivity_workload(context: Context, participant_count: int) -> Workload:
    """The whole of `learn` under 75,834 inequalities. Each participant mixes three weak orders, with 15% of errors."""
    path, rng = context.find_data_file("counts/transitivity-facets.csv.gz"), context.rng
    pairs, rows = list(zip(*np.triu_indices(5, 1), strict=True)), []
    for participant in range(participant_count):
        ranks, shares = rng.integers(0, 5, (3, 5)), rng.dirichlet(np.ones(3))
        for i, j in pairs:
            choices = np.array([ranks[:, i] < ranks[:, j], ranks[:, i] > ranks[:, j], ranks[:, i] == ranks[:, j]])
            counts = rng.multinomial(45, 0.85 * choices @ shares + 0.05)
            for choice, count in zip(("first", "second", "neither"), counts, strict=True):
                rows.append(f"{participant},{'abcde'[i]}{'abcde'[j]},{choice},{count}\n")
    Path("choices.csv").write_text("who,pair,choice,n\n" + "".join(rows))
    options = ["--by", "pair", "--count", "n", "--each", "who", "--bayes-factor", "--ask", f'constraints "{path}"']

    def check_answers(answers: Answers) -> bool:
        errors = [answer["standard_error"] * math.log(10) for answer in list_factors(answers)]
        return len(errors) == participant_count and max(errors) <= 0.02

    return Workload([["learn", "choices.csv", *options]], check_answers)
