"""The exact unconditional test of two rates, beside SciPy's."""

from pathlib import Path

import numpy as np

from workload import Answers, Context, Workload, time_call

TABLE_COUNT = 40


def compare_two_rates(context: Context, draw_count: int) -> Workload:
    """One-sided tests of 40 tables. The two tests order tables differently, so their p-values agree only closely."""
    from scipy.stats import boschloo_exact

    rates = context.rng.uniform(0.15, 0.6, (TABLE_COUNT, 1)) + np.array([0, 1 / draw_count**0.5])
    successes = np.sort(context.rng.binomial(draw_count, rates)) + np.array([0, 1])
    rows = (
        f"{index},{urn},{draw_count},{y}\n"
        for index, pair in enumerate(successes)
        for urn, y in zip("ab", pair, strict=True)
    )
    Path("arms.csv").write_text("table,arm,n,y\n" + "".join(rows))
    tables = [[pair, draw_count - pair] for pair in successes]
    seconds, expected = time_call(lambda: [boschloo_exact(table, alternative="less").pvalue for table in tables])

    def check_answers(answers: Answers) -> bool:
        actual = [answer["p"] for answer in answers if answer["query"] == "test"]
        return bool(np.allclose(actual, expected, rtol=0.25, atol=1e-4))

    options = ["--successes", "y", "--trials", "n", "--by", "arm", "--each", "table", "--ask", "w(b.yes) > w(a.yes)"]
    return Workload([["learn", "arms.csv", *options]], check_answers, {"SciPy": seconds})
