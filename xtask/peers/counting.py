"""Workloads that are scans: a grid of worlds, and a large table."""

from pathlib import Path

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
    time_call,
    write_script,
)


def compare_grid_scan(context: Context, steps: int = 300) -> Workload:
    """The best of 349 million worlds under a disjunction, against a compiled parallel scan."""
    import numba

    rng = context.rng
    counts, a, b = rng.integers(5, 400, 5), rng.permutation([3, 1, 0, -1, -2]), rng.permutation([2, 1, 0, -1, -3])
    x = np.arange(steps + 1) / steps
    ln = np.log(np.maximum(x, 1e-300))

    def scan(log_likelihoods: Array, entropies: Array) -> Array:
        maxima = np.full((steps + 1, 6), -np.inf)
        for task in numba.prange(steps + 1):
            i = task // 2 if task % 2 else steps - task // 2  # balances the threads
            maximum = -np.inf
            for j in range(steps + 1 - i):
                for k in range(steps + 1 - i - j):
                    for m in range(steps + 1 - i - j - k):
                        n = steps - i - j - k - m
                        value = (
                            log_likelihoods[0, i]
                            + log_likelihoods[1, j]
                            + log_likelihoods[2, k]
                            + log_likelihoods[3, m]
                            + log_likelihoods[4, n]
                        )
                        # ln ln 5 bounds the entropy's share, and saves most logarithms.
                        if value + 0.476 > maximum and (
                            a[0] * i + a[1] * j + a[2] * k + a[3] * m + a[4] * n > 2 * steps
                            or b[0] * i + b[1] * j + b[2] * k + b[3] * m + b[4] * n > steps
                        ):
                            value += np.log(entropies[i] + entropies[j] + entropies[k] + entropies[m] + entropies[n])
                            if value > maximum:
                                maximum = value
                                maxima[i] = value, float(i), float(j), float(k), float(m), float(n)
        point: Array = maxima[maxima[:, 0].argmax(), 1:] / steps
        return point

    compiled = numba.njit(parallel=True)(scan)
    compiled(np.outer(counts, ln), -x * ln)
    seconds, point = time_call(lambda: compiled(np.outer(counts, ln), -x * ln))

    def check_answers(answers: Answers) -> bool:
        return any(np.allclose(world, point) for worlds in extract_best_worlds(answers) for world in worlds)

    model = format_outcomes(5), f"worlds grid {steps}", "plausibility entropy", format_observation(counts)
    return Workload(
        write_script(*model, f"announce {format_term(a)} > 2 or {format_term(b)} > 1", "best"),
        check_answers,
        {"numba": seconds},
    )


def compare_table_counting(context: Context, rows: int = 20_000_000, suffix: str = "csv") -> Workload:
    """Counting one column of a large CSV or Parquet file."""
    import duckdb
    import polars as pl

    results = pl.Series(["recovered", "improved", "unchanged", "worse, at home", "worse in hospital", "died"])
    sites, drawn = context.rng.integers(1, 400, rows), results.gather(context.rng.integers(0, 6, rows))
    path, frame = (
        Path(f"draws.{suffix}").resolve(),
        pl.DataFrame({"id": np.arange(rows), "site": sites, "result": drawn}),
    )
    write, scan = (frame.write_csv, pl.scan_csv) if suffix == "csv" else (frame.write_parquet, pl.scan_parquet)
    write(path)
    polars, counts = time_call(lambda: scan(path).group_by("result").len().collect(engine="streaming").rows())
    duckdb_seconds, _ = time_call(
        lambda: duckdb.sql(f"select result, count(*) from '{path.name}' group by result").fetchall()
    )
    return Workload(
        [["learn", path.name, "--column", "result"]],
        lambda answers: any(answer.get("counts") == dict(counts) for answer in answers),
        {"Polars": polars, "DuckDB": duckdb_seconds},
    )
