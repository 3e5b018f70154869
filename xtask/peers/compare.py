#!/usr/bin/env python3
"""Times eikos beside its peers on the same work, checks that they agree, and prints a Markdown table.

Eikos is timed as a whole process, parsing included. A peer is timed inside this process, warm, without imports or
compilation, and Clarabel without the modelling layer above it. Each time is the best of three, or a single run past
two seconds. Peak memory is that of one more run, under GNU time if it is installed. The exit status is 0 only if every
workload that ran agrees and reaches its target. The peers are in requirements.txt.

Workloads on published data are skipped unless the directory given by --data holds their files:

  networks/NAME.bif.gz               the bnlearn Bayesian Network Repository
  defaults/*.cl, defaults/*.clq      the random bases and queries of InfOCF 2.2 and the CLKR repository
  infocf-seconds.csv                 your record of InfOCF on those, with the columns base, queries, system and
                                     seconds; a timeout is written >60 and counts as 60
  counts/transitivity-facets.csv.gz  the strict weak order polytope of Regenwetter and Davis-Stober (2012), from the R
                                     package multinomineq, as a table of constraints on PAIR.first and PAIR.second
"""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import assumptions
import bayes
import convex
import counting
import loglinear
import measures
import published
import rates
import standalone
from workload import Context, MissingDataError, Workload, time_call

NETWORKS = "andes", "pigs", "water", "munin2", "diabetes"
SYSTEMS = {"p": 20, "z": 20, "lex": 10, "w": 10, "c": 10}

# Each with its target: how many times as fast as the fastest peer Eikos should be, or 0.
WORKLOADS: dict[str, tuple[int, Callable[[Context], Workload]]] = {
    "grid": (20, counting.compare_grid_scan),
    "table": (2, counting.compare_table_counting),
    "table-parquet": (2, partial(counting.compare_table_counting, suffix="parquet")),
    "continuum-small": (2, partial(convex.compare_continuum, size=8, constraint_count=4, rounds=200)),
    "continuum-large": (2, partial(convex.compare_continuum, size=1000, constraint_count=100, rounds=3)),
    "transitivity": (2, convex.compare_transitivity),
    "ranges-grades": (3, partial(assumptions.compare_ranges, urn_count=2, size=40, draw_count=100)),
    "ranges-groups": (3, partial(assumptions.compare_ranges, urn_count=10, size=7, draw_count=30)),
    "ranges-decreasing": (3, partial(assumptions.compare_ranges, urn_count=1, size=100, draw_count=800)),
    "mixture": (2, convex.compare_mixture),
    "combination": (10, measures.compare_combination),
    "credal": (0, measures.compare_credal_bounds),
    "e_admissible": (2, partial(measures.compare_decision, rule="e_admissible")),
    "maximality": (2, partial(measures.compare_decision, rule="maximality")),
    **{f"network-{name}": (3, partial(published.compare_network, name=name)) for name in NETWORKS},
    **{
        f"defaults-{name}": (target, partial(published.compare_defaults, system=name))
        for name, target in SYSTEMS.items()
    },
    **{f"two-rates-{size}": (10, partial(rates.compare_two_rates, draw_count=size)) for size in (100, 500)},
    "bayes-rates": (0, partial(bayes.create_rate_chain_workload, size=18, draw_count=20)),
    "bayes-weights": (0, bayes.create_weight_chain_workload),
    "bayes-million": (0, partial(bayes.create_rate_chain_workload, size=18, draw_count=1_000_000)),
    "bayes-sampled": (0, partial(bayes.create_rate_chain_workload, size=18, draw_count=20, is_sampled=True)),
    **{
        f"bayes-transitivity-{count}": (0, partial(bayes.create_transitivity_workload, participant_count=count))
        for count in (1, 30)
    },
    "common-odds-ratio": (2, loglinear.compare_common_odds_ratio),
    "independence": (2, loglinear.compare_conditional_independence),
    "odds-ratio-ranges": (10, loglinear.compare_odds_ratio_ranges),
    "small": (0, standalone.create_coin_workload),
    "births": (0, standalone.create_births_workload),
    "chain-1k": (0, partial(standalone.create_chain_workload, size=1000)),
    "chain-10k": (0, partial(standalone.create_chain_workload, size=10_000)),
    "valid": (0, standalone.create_validity_workload),
    "each": (0, partial(standalone.create_each_workload, random_share=0.1)),
    "each-erratic": (0, partial(standalone.create_each_workload, random_share=1)),
    "each-one-urn": (0, standalone.create_one_urn_each_workload),
    "bootstrap": (0, standalone.create_bootstrap_workload),
    "simulate": (0, standalone.create_simulation_workload),
    "simulate-grid": (0, assumptions.create_grid_simulation_workload),
    "learn-dominates": (0, partial(assumptions.create_order_workload, urn_count=20, size=10, draw_count=100)),
    "learn-decreasing": (0, partial(assumptions.create_order_workload, urn_count=1, size=300, draw_count=3000)),
    "learn-increasing": (0, assumptions.create_rates_workload),
    "learn-entropy": (0, assumptions.create_entropy_workload),
    "learn-means": (0, assumptions.create_means_workload),
    "learn-grid": (0, assumptions.create_linked_grid_workload),
    "learn-mixture": (0, assumptions.create_mixture_each_workload),
    "exceptions": (0, assumptions.create_exceptions_workload),
}

TIMEOUT_SECONDS = 120


def run_command(command: list[str]) -> bytes:
    return subprocess.run(command, capture_output=True, check=True, timeout=TIMEOUT_SECONDS).stdout


def measure_peak_memory(commands: list[list[str]]) -> str:
    # A child of this process would start with its peak, peers and all. A child of GNU time does not.
    if not (time := shutil.which("gtime") or sys.platform == "linux" and shutil.which("time")):
        return ""
    for command in commands:
        run_command([time, "--format=%M", "--append", "--output=kilobytes", *command])
    return f"{max(map(int, Path('kilobytes').read_text().split())) / 1024:.0f} MB"


def format_duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def measure_workload(binary: Path, workload: Workload, target: int) -> tuple[list[str], str]:
    """Returns the cells of a row, and a failure label or an empty string."""
    commands = [[str(binary), *command, "--json"] for command in workload.commands]
    try:
        seconds, outputs = time_call(lambda: [run_command(command) for command in commands])
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as failure:
        print((failure.stderr or b"").decode()[:2000], file=sys.stderr)
        return [""] * 5, "TIMED OUT" if isinstance(failure, subprocess.TimeoutExpired) else "FAILED"
    is_correct = workload.check_answers([json.loads(line) for output in outputs for line in output.splitlines()])
    ratio = min(workload.peers.values(), default=0) / seconds
    peers = ", ".join(f"{peer} {format_duration(time)}" for peer, time in workload.peers.items())
    cells = [
        format_duration(seconds),
        measure_peak_memory(commands),
        peers,
        f"{ratio:.1f}" if peers else "",
        str(target or ""),
    ]
    return cells, "WRONG" if not is_correct else "SHORT" if ratio < target else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="a release build of eikos")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--data", type=Path, metavar="DIRECTORY")
    parser.add_argument("workloads", nargs="*", default=[""], help=f"names or their beginnings: {', '.join(WORKLOADS)}")
    args = parser.parse_intermixed_args()
    for prefix in args.workloads:
        if not any(name.startswith(prefix) for name in WORKLOADS):
            parser.error(f"no workload starts with {prefix!r}; --help lists them")
    if not args.binary.is_file():
        parser.error(f"{args.binary} does not exist; build it with `cargo build --release`")
    binary, data, failed = args.binary.resolve(), args.data and args.data.resolve(), False

    print("| Workload | Eikos | Peak memory | Peers | Times as fast | Target | Result |\n" + "|---" * 7 + "|")
    for name, (target, create_workload) in WORKLOADS.items():
        if not name.startswith(tuple(args.workloads)):
            continue
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            try:
                cells, failure_label = measure_workload(
                    binary, create_workload(Context(np.random.default_rng(args.seed), data)), target
                )
            except MissingDataError as missing:
                print(f"skipped {name}: it {missing}; --help says where that is published", file=sys.stderr)
                continue
        print(f"| `{name}` | {' | '.join(cells)} | {failure_label or 'ok'} |", flush=True)
        failed |= bool(failure_label)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
