#!/usr/bin/env python3
"""Gives the `turnlint` on PATH its usual work, from which `maturin build --pgo` learns what is hot.

All the input is made up. Code that does not run here is optimised for size.
"""

import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import logs
import workloads

PROJECT = Path(__file__).resolve().parent.parent
FIXTURES = PROJECT / "tests" / "fixtures"
# The fixtures have every format, but are small. Copies give them weight beside the logs.
COPIES = 40


def turnlint(*arguments: str | Path) -> None:
    done = subprocess.run(["turnlint", *arguments], capture_output=True, encoding="utf-8")
    # Findings give 1.
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)


def train(work: Path) -> None:
    rng, sources, data = random.Random(6), logs.sources(), work / "data"
    workloads.main(data, 0.1)
    for number in range(COPIES):
        workloads.write_lines(data / f"{number}.jsonl", logs.session(rng, sources, 4))
        shutil.copytree(FIXTURES, data / str(number))
    # The counters are not atomic, so two threads would lose counts.
    turnlint("check", data, "--jobs", "1")
    for log in sorted(data.glob("*.jsonl"))[:5]:
        for command in (["render"], ["show"], ["redact"], ["convert", "--to", "chat"]):
            turnlint(*command, log)
    turnlint("build", PROJECT / "samples" / "course", "-o", work / "site")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        train(Path(folder))
