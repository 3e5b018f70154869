"""Networks and knowledge bases that others have published."""

import csv
import gzip
from pathlib import Path

import numpy as np

from workload import Answers, Context, Workload, time_call


def compare_network(context: Context, name: str) -> Workload:
    """Loading a network and computing every marginal."""
    Path("net.bif").write_bytes(gzip.decompress(context.find_data_file(f"networks/{name}.bif.gz").read_bytes()))
    import pyagrum as gum

    def compute_marginals() -> dict[str, list[float]]:
        net = gum.loadBN("net.bif")
        engine = gum.LazyPropagation(net)
        engine.makeInference()
        return {variable: engine.posterior(variable).tolist() for variable in net.names()}

    seconds, expected = time_call(compute_marginals)

    def check_answers(answers: Answers) -> bool:
        actual = {answer["variable"]: [x["approx"] for x in answer["values"].values()] for answer in answers}
        return actual.keys() == expected.keys() and all(
            np.allclose(actual[v], expected[v], atol=1e-4) for v in expected
        )

    return Workload([["network", "net.bif"]], check_answers, {"pyAgrum": seconds})


def compare_defaults(context: Context, system: str) -> Workload:
    """Ten queries on each base, against InfOCF's recorded times. Only that each is decided is checked here."""
    directory = context.find_data_file("defaults")
    with context.find_data_file("infocf-seconds.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["system"] == system]
    return Workload(
        [
            ["defaults", f"{directory}/{r['base']}", "--system", system, "--queries", f"{directory}/{r['queries']}"]
            for r in rows
        ],
        lambda answers: [answer["verdict"] in ("true", "false") for answer in answers] == [True] * 10 * len(rows),
        {"InfOCF (recorded)": sum(float(row["seconds"].lstrip(">")) for row in rows)},
    )
