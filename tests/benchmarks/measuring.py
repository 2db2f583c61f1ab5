"""Timing several functions in turn, and the rows of the table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

ROOT = Path(__file__).parents[2]
WORKBENCH = (sys.executable, "-c", "from workbench.cli import main; main()")
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    against: float
    unit: str

    def __str__(self):
        ratio = float(self.ours / self.against)
        amounts = " | ".join(
            f"{each:,.0f} {self.unit}" if each >= 100 else f"{each:.3g} {self.unit}"
            for each in (self.ours, self.against)
        )
        return f"| {self.work} | {amounts} | {ratio:.3g} |"


def in_turn(*functions, rounds=5):
    """Returns each function's median seconds, and its last answer."""
    times, answers = [[] for _ in functions], [None] * len(functions)
    for _ in range(rounds):
        for place, function in enumerate(functions):
            answers[place] = None
            start = time.perf_counter()
            answers[place] = function()
            times[place].append(time.perf_counter() - start)
    return list(map(median, times)), answers


def agree(ours, theirs, tolerance=1e-9):
    """On all of the peer's numbers."""
    np.testing.assert_allclose([ours[key] for key in theirs], list(theirs.values()), rtol=0, atol=tolerance)


def process(*command):
    """The JSON that it prints, and its peak memory in MB."""
    # Through a small parent, since a child's peak starts at its parent's size.
    parent = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    parent += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    printed = subprocess.check_output(
        [sys.executable, "-S", "-c", parent, *map(str, command)], cwd=ROOT, env=_ENVIRONMENT
    )
    content, _, kilobytes = printed.rstrip().rpartition(b"\n")
    return json.loads(content), int(kilobytes) * 1024 / 1e6


def evaluating(*paths):
    def run():
        content, megabytes = process(*WORKBENCH, "evaluate", *paths, "--json")
        return content["runs"][0]["metrics"], megabytes

    return run


def reporting(*paths):
    def run():
        with tempfile.TemporaryDirectory() as folder:
            command = [*WORKBENCH, "report", *paths, "--out", Path(folder, "report.pdf")]
            subprocess.run(command, cwd=ROOT, env=_ENVIRONMENT, check=True, capture_output=True)

    return run
