"""Odds ratios and independence, beside the Poisson and binomial regressions of statsmodels and R."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

from workload import Answers, Array, Context, Workload, time_call, write_script

TABLE_COUNT = 1000
RANGES_IN_R = """
rows <- read.csv("arms.csv")
level <- pchisq(2 * log(8), 1)
profile_table <- function(t) confint(glm(cbind(y, n - y) ~ arm, binomial, t), "armb", level = level)
seconds <- system.time(ends <- suppressMessages(sapply(split(rows, rows$table), profile_table)))[["elapsed"]]
cat(seconds, exp(ends))
"""


def compare_deviance(counts: Array, margins: list[tuple[int, int]], hypothesis: str) -> Workload:
    """The fit of `hypothesis` to `counts`, indexed by z, x and y, beside the log-linear model with these `margins`."""
    import statsmodels.api as sm

    cells = np.indices(counts.shape).reshape(3, -1)
    rows = (f"{z},{x},{y},{n}\n" for z, x, y, n in zip(*cells, counts.flat, strict=True))
    Path("cells.csv").write_text("z,x,y,n\n" + "".join(rows))
    # Treatment coding: an indicator for each level but the first, and their products.
    main = [cells[axis, :, None] == np.arange(1, counts.shape[axis]) for axis in range(3)]
    products = [(main[a][:, :, None] & main[b][:, None, :]).reshape(counts.size, -1) for a, b in margins]
    design = np.hstack([np.ones((counts.size, 1)), *main, *products])
    seconds, expected = time_call(lambda: sm.GLM(counts.ravel(), design, sm.families.Poisson()).fit().deviance)

    def check_answers(answers: Answers) -> bool:
        return bool(np.isclose(-2 * np.log(10) * answers[0]["log10"]["approx"], expected, rtol=1e-6))

    table = 'from "cells.csv" column x, y by z count n'
    commands = write_script(f"urns {table}", f"observe {table}", f"fit {hypothesis}")
    return Workload(commands, check_answers, {"statsmodels": seconds})


def compare_common_odds_ratio(context: Context) -> Workload:
    counts = 1 + context.rng.poisson(context.rng.uniform(5, 60, (200, 2, 2)))
    return compare_deviance(counts, [(0, 1), (0, 2), (1, 2)], "equal(odds_ratio(y = 1, x = 1 | z = *))")


def compare_conditional_independence(context: Context) -> Workload:
    counts = context.rng.poisson(context.rng.uniform(5, 30, (10, 10, 10)))
    return compare_deviance(counts, [(0, 1), (0, 2)], "independent(x, y | z)")


def compare_odds_ratio_ranges(context: Context) -> Workload:
    """Likelihood intervals of 1,000 tables. R interpolates its profile, so the ends agree only closely."""
    draw_counts = context.rng.integers(40, 400, (TABLE_COUNT, 2))
    successes = 1 + context.rng.binomial(draw_counts - 2, context.rng.uniform(0.15, 0.7, draw_counts.shape))
    rows = (f"{i},{'ab'[arm]},{draw_counts[i, arm]},{successes[i, arm]}\n" for i, arm in np.ndindex(TABLE_COUNT, 2))
    Path("arms.csv").write_text("table,arm,n,y\n" + "".join(rows))
    peers, expected = {}, None
    if shutil.which("Rscript"):
        Path("ranges.R").write_text(RANGES_IN_R)
        peers["R"], *expected = map(float, subprocess.check_output(["Rscript", "ranges.R"]).split())
    term = "odds_ratio(b.yes, a.yes)"

    def check_answers(answers: Answers) -> bool:
        ranges = (answer for answer in answers if answer["query"] == "range" and answer["term"] == term)
        actual = [answer[end]["approx"] for answer in ranges for end in ("low", "high")]
        return len(actual) == 2 * TABLE_COUNT and (expected is None or bool(np.allclose(actual, expected, rtol=0.01)))

    options = ["--successes", "y", "--trials", "n", "--by", "arm", "--each", "table", "--range", term]
    return Workload([["learn", "arms.csv", *options]], check_answers, peers)
