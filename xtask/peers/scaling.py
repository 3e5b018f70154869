#!/usr/bin/env python3
"""Times each kind of statement and command at one size and at ten times that size, and prints a Markdown table.

The inputs are seeded and random. Eikos is timed as a whole process. The exit status is 0 only if every run answers.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from compare import format_duration, measure_peak_memory, run_command
from workload import Commands, format_observation, format_outcomes, format_term, list_names, time_call, write_script

QUESTIONS = "best", "check B(w(o0) > w(o1))", "strength w(o0) > w(o1)", "range w(o0)"


def write_lines(name: str, lines: Iterable[str]) -> str:
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def generate_distribution(rng: Generator, events: list[str]) -> str:
    weights = rng.integers(1, 100, len(events))
    total = weights.sum()
    return f"({', '.join(f'{event}: {weight}/{total}' for event, weight in zip(events, weights, strict=True))})"


def generate_ranks(rng: Generator, size: int) -> str:
    return f"({', '.join(f'o{i}: {rng.integers(100) if i else 0}' for i in range(size))})"


def format_states(size: int) -> str:
    return "states " + ", ".join(list_names(size))


def generate_event(rng: Generator, size: int, count: int) -> str:
    return " or ".join(f"o{i}" for i in rng.choice(size, count, replace=False))


def generate_constraint(rng: Generator, size: int) -> str:
    """A constraint that the uniform distribution satisfies, and not by much."""
    row = rng.integers(-5, 6, size)
    return f"{format_term(row)} <= {row.sum() + rng.integers(1, 4)}/{size}"


def generate_model(rng: Generator, size: int, *model: str) -> list[str]:
    return [format_outcomes(size), *model, format_observation(rng.integers(1, 200, size))]


def scale_outcomes(rng: Generator, size: int, model: str) -> Commands:
    return write_script(*generate_model(rng, size, model), *QUESTIONS)


def scale_grid_steps(rng: Generator, steps: int) -> Commands:
    return write_script(
        *generate_model(rng, 6, f"worlds grid {steps}"), f"announce {generate_constraint(rng, 6)}", *QUESTIONS
    )


def scale_listed_worlds(rng: Generator, size: int) -> Commands:
    worlds = (
        f"world m{i} = ({', '.join(f'{x}/1000000' for x in rng.multinomial(10**6, rng.dirichlet([1] * 4)))})"
        for i in range(size)
    )
    return write_script(*generate_model(rng, 4, *worlds), *QUESTIONS)


def scale_constraints(rng: Generator, count: int) -> Commands:
    return write_script(
        *generate_model(rng, 20),
        "announce " + " and ".join(generate_constraint(rng, 20) for _ in range(count)),
        *QUESTIONS,
    )


def scale_disjuncts(rng: Generator, count: int) -> Commands:
    parts = " or ".join(f"({' and '.join(generate_constraint(rng, 12) for _ in range(12))})" for _ in range(count))
    return write_script(*generate_model(rng, 12), f"announce {parts}", "best", "check B(w(o0) > w(o1))")


def scale_nesting(rng: Generator, depth: int) -> Commands:
    formula = "w(o0) > w(o1)"
    for _ in range(depth):
        formula = f"[o{rng.integers(5)}] B({formula} or {generate_constraint(rng, 5)})"
    return write_script(*generate_model(rng, 5), f"check {formula}")


def scale_observed_sets(rng: Generator, count: int) -> Commands:
    sets = (f"{{{generate_event(rng, 20, 3).replace(' or', ',')}}}:{rng.integers(1, 9)}" for _ in range(count))
    return write_script(*generate_model(rng, 20), "observe " + ", ".join(sets), *QUESTIONS)


def scale_event_draws(rng: Generator, draws: int) -> Commands:
    return write_script(
        *generate_model(rng, 3), "observe event " + " or ".join(f"o{i % 2}@{i + 1}" for i in range(draws)), *QUESTIONS
    )


def scale_urns(rng: Generator, size: int, options: list[str]) -> Commands:
    rows = (f"u{i},{rng.binomial(200, 0.2 + 0.6 * i / size)},200" for i in range(size))
    return [["learn", write_lines("urns.csv", ["urn,y,n", *rows]), "--successes", "y", "--trials", "n", *options]]


def scale_rows(rng: Generator, size: int, suffix: str) -> Commands:
    import polars as pl

    words = pl.Series(["control", "low", "high", "placebo"])
    table = pl.DataFrame({"id": np.arange(size), **{name: words.gather(rng.integers(0, 4, size)) for name in "ab"}})
    {"csv": table.write_csv, "parquet": table.write_parquet, "xlsx": table.write_excel}[suffix](f"rows.{suffix}")
    return [["learn", f"rows.{suffix}", "--by", "a", "--column", "b"]]


def scale_states(rng: Generator, size: int, kind: str) -> Commands:
    chain = " > ".join(f"o{i}" for i in rng.permutation(size))
    declared = {
        "probability": lambda: generate_distribution(rng, list_names(size)),
        "ranking": lambda: generate_ranks(rng, size),
        "credal": lambda: ", ".join(generate_distribution(rng, list_names(size)) for _ in range(5)),
        "preference": lambda: chain,
    }[kind]()
    half, other = generate_event(rng, size, size // 2), generate_event(rng, size, size // 2)
    changes = {"probability": [f"jeffrey ({half}: 1/3, true: 2/3)"], "ranking": [f"revise {half}", f"update {other}"]}
    questions = f"value {half} | {other}", f"check B({half} | {other})", f"announce {other}", "show"
    return write_script(format_states(size), f"plausibility {kind} {declared}", *changes.get(kind, []), *questions)


def scale_focal_sets(rng: Generator, count: int) -> Commands:
    first, second = (
        generate_distribution(rng, [generate_event(rng, 64, 20) for _ in range(size)]) for size in (count, 100)
    )
    return write_script(
        format_states(64),
        f"plausibility mass {first}",
        f"combine mass {second}",
        f"value {generate_event(rng, 64, 32)}",
    )


def scale_acts(rng: Generator, count: int, rule: str) -> Commands:
    where = " and ".join(generate_constraint(rng, 20) for _ in range(30))
    declared = (f"act a{i} = {generate_ranks(rng, 20)}" for i in range(count))
    return write_script(format_states(20), f"plausibility credal where {where}", *declared, f"decide {rule}")


def scale_learning_acts(rng: Generator, count: int) -> Commands:
    return write_script(
        *generate_model(rng, 5),
        *(f"act a{i} = {generate_ranks(rng, 5)}" for i in range(count)),
        "decide maximality within 8",
    )


def scale_conditionals(rng: Generator, count: int, system: str) -> Commands:
    """A taxonomy: each kind is normally its parent, and normally has, or lacks, one of some features."""
    features = count // 10
    rules = [
        f"(k{rng.integers(i)} | k{i}), ({'!' * rng.integers(2)}f{rng.integers(features)} | k{i})"
        for i in range(1, count // 2)
    ]
    atoms = [f"k{i}" for i in range(count // 2)] + [f"f{i}" for i in range(features)]
    base = write_lines("base.cl", ["signature", ", ".join(atoms), "conditionals", "base{", ",\n".join(rules), "}"])
    queries = (f"--query=(f{rng.integers(features)} | k{rng.integers(count // 2)})" for _ in range(10))
    return [["defaults", base, "--system", system, *queries]]


def scale_nodes(rng: Generator, size: int, options: list[str]) -> Commands:
    def generate_row() -> str:
        percent = rng.integers(1, 100)
        return f"{percent / 100}, {(100 - percent) / 100};"

    lines = ["network n {}", *(f"variable v{i} {{ type discrete [2] {{ a, b }}; }}" for i in range(size))]
    lines += [f"probability (v{i}) {{ table {generate_row()} }}" for i in range(8)]
    for i in range(8, size):
        x, y = i - 1 - rng.choice(8, 2, replace=False)
        rows = " ".join(f"({a}, {b}) {generate_row()}" for a in "ab" for b in "ab")
        lines.append(f"probability (v{i} | v{x}, v{y}) {{ {rows} }}")
    return [
        [
            "network",
            write_lines("n.bif", lines),
            "--evidence",
            ",".join(f"v{i}=a" for i in range(9, size, 10)),
            *options,
        ]
    ]


def scale_comparisons(rng: Generator, count: int) -> Commands:
    atoms = [generate_constraint(rng, 5) for _ in range(count)]
    premises = " and ".join(f"B({' or '.join(atoms[i::10])})" for i in range(10))
    return [["valid", f"{premises} -> B({atoms[0]})", "--outcomes", ",".join(list_names(5))]]


def scale_simulated_draws(_: Generator, count: int) -> Commands:
    return [["simulate", "--truth", "0.4,0.3,0.2,0.1", "--runs", "100", "--draws", str(count)]]


INCREASING = "increasing(w(*.yes))"

# Each with what grows, and its smaller size.
CASES: dict[str, tuple[int, Callable[[Generator, int], Commands]]] = {
    "outcomes": (1000, partial(scale_outcomes, model="plausibility uniform")),
    "outcomes, entropy": (1000, partial(scale_outcomes, model="plausibility entropy")),
    "outcomes, grid": (100, partial(scale_outcomes, model="worlds grid 100000")),
    "steps of a grid": (1000, scale_grid_steps),
    "listed worlds": (10_000, scale_listed_worlds),
    "constraints": (1000, scale_constraints),
    "disjuncts": (100, scale_disjuncts),
    "nested beliefs": (8, scale_nesting),
    "sets of outcomes observed": (100, scale_observed_sets),
    "draws in an event": (3, scale_event_draws),
    "urns": (1000, partial(scale_urns, options=["--ask", "equal(w(*.yes))"])),
    "urns, order asked": (30, partial(scale_urns, options=["--ask", INCREASING])),
    "urns, order asked anytime": (30, partial(scale_urns, options=["--ask", INCREASING, "--anytime"])),
    "urns, order given": (30, partial(scale_urns, options=["--given", INCREASING])),
    "urns, report": (100, partial(scale_urns, options=["--report", "report.html"])),
    "rows, CSV": (2_000_000, partial(scale_rows, suffix="csv")),
    "rows, Parquet": (2_000_000, partial(scale_rows, suffix="parquet")),
    "rows, workbook": (20_000, partial(scale_rows, suffix="xlsx")),
    **{
        f"states, {kind}": (2000, partial(scale_states, kind=kind))
        for kind in ("probability", "ranking", "credal", "preference")
    },
    "focal sets": (1000, scale_focal_sets),
    **{f"acts, {rule}": (100, partial(scale_acts, rule=rule)) for rule in ("regret", "maximality", "e_admissible")},
    "acts, on a learnt model": (20, scale_learning_acts),
    **{
        f"conditionals, {system}": (200, partial(scale_conditionals, system=system))
        for system in ("p", "z", "lex", "w", "c")
    },
    "nodes": (2000, partial(scale_nodes, options=[])),
    "nodes, ranking": (2000, partial(scale_nodes, options=["--domain", "ranking"])),
    "nodes, exact": (20, partial(scale_nodes, options=["--exact"])),
    "comparisons in `valid`": (30, scale_comparisons),
    "draws in `simulate`": (10_000, scale_simulated_draws),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of eikos")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("cases", nargs="*", default=[""], help=f"names or their beginnings: {'; '.join(CASES)}")
    args = parser.parse_intermixed_args()
    binary, failed = str(args.binary.resolve()), False
    print("| What grows | Size | Time | At ten times the size | Its peak memory |\n" + "|---" * 5 + "|")
    for name, (size, create_workload) in CASES.items():
        if not name.startswith(tuple(args.cases)):
            continue
        cells = []
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            try:
                for scaled in size, 10 * size:
                    command = [binary, *create_workload(np.random.default_rng(args.seed), scaled)[0]]
                    cells.append(format_duration(time_call(partial(run_command, command))[0]))
                cells.append(measure_peak_memory([command]))
            except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as failure:
                print((failure.stderr or b"").decode()[:500], file=sys.stderr)
                cells.append("TIMED OUT" if isinstance(failure, subprocess.TimeoutExpired) else "FAILED")
                failed = True
        print(f"| {name} | {size:,} | {' | '.join(cells)} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
