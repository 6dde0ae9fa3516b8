"""Times commands against one another, in one run."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def run(command: Command, worst_code: int = 0) -> float:
    """The wall time. A command that fails has not done the job, so it stops the benchmark."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
    if not 0 <= done.returncode <= worst_code:
        shown = " ".join(map(str, command[:4]))
        raise SystemExit(f"`{shown}` exited {done.returncode}: {done.stderr.decode()[:400]}")
    return seconds


def peak_megabytes(command: Command, worst_code: int = 0) -> float:
    # GNU time, because a child's own figure would start from the size of this interpreter.
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "--quiet", "--format=%M", f"--output={report.name}", *command], worst_code)
        return int(report.read()) * 1024 / 1e6


def race(commands: Mapping[str, Command], rounds: int, worst_code: int = 0) -> dict[str, Cost]:
    """Median times. The commands take turns, so that a busy moment slows them all alike."""
    # Measuring memory first also brings the files into the page cache.
    memory = {name: peak_megabytes(command, worst_code) for name, command in commands.items()}
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append(run(command, worst_code))
    return {name: Cost(statistics.median(times[name]), memory[name]) for name in commands}
