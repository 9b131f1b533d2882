"""Runs a program with a stopwatch, and prints Markdown tables."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

PECTUS_TF = Path(sys.executable).with_name("pectus-tf")
# An installed package is compiled, and so must a checkout be.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Run:
    """`lines_s` is when each line of output came, from the start of the process."""

    wall_s: float
    peak_mb: float
    lines: list[str]
    lines_s: list[float]


def run(*command: object) -> Run:
    """Any exit status but 0 ends the benchmark: a refusal would be quick, and prove nothing."""
    lines, lines_s, start = [], [], time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(list(map(str, command)), **pipes) as process:
        for line in process.stdout:
            lines.append(line)
            lines_s.append(time.perf_counter() - start)
        _, status, usage = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - start
    if status:
        sys.exit(f"This failed: {' '.join(map(str, command))}\n{''.join(lines)}")
    peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Run(wall_s, peak_mb, lines, lines_s)


def table(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
