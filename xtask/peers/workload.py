"""What a workload is, and the pieces of script that many of them write."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Answers = list[dict[str, Any]]
Array = NDArray[Any]
Commands = list[list[str]]
T = TypeVar("T")


class MissingDataError(Exception):
    """A workload needs a published file that is missing."""


@dataclass
class Context:
    rng: np.random.Generator
    data: Path | None

    def find_data_file(self, name: str) -> Path:
        if self.data is None or not (self.data / name).exists():
            raise MissingDataError(f"needs {name} in the directory given by --data")
        return self.data / name


@dataclass
class Workload:
    """Arguments for the binary, a check of its answers, and the seconds that each peer took."""

    commands: Commands
    check_answers: Callable[[Answers], bool]
    peers: dict[str, float] = field(default_factory=dict)


def time_call(job: Callable[[], T]) -> tuple[float, T]:
    """Returns the best time of three, or a single run past two seconds, and the result."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        if len(times) == 3 or min(times) > 2:
            return min(times), result


def write_script(*lines: str) -> Commands:
    Path("work.eik").write_text("\n".join(lines) + "\n")
    return [["run", "work.eik"]]


def list_names(size: int) -> list[str]:
    return [f"o{i}" for i in range(size)]


def format_outcomes(size: int) -> str:
    return "outcomes " + ", ".join(list_names(size))


def format_observation(counts: Iterable[int]) -> str:
    return "observe " + ", ".join(f"o{i}:{n}" for i, n in enumerate(counts))


def format_term(row: Iterable[int]) -> str:
    return " + ".join(f"{c} w(o{i})" for i, c in enumerate(row) if c).replace("+ -", "- ") or "0"


def extract_best_worlds(answers: Answers) -> list[Array]:
    """For each answer to `best`, its worlds as the rows of a matrix."""
    bests = (answer for answer in answers if answer["query"] == "best")
    return [np.array([[x["approx"] for x in world.values()] for world in best["worlds"]]) for best in bests]
