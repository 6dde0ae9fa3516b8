#!/usr/bin/env python3
"""Measures turnlint beside jq, ajv, Sourcemeta's validator, ripgrep and cat, and prints ratios.

Needs jq, ripgrep, GNU time, Node.js with npm, and cargo. Inputs and peers go in target/bench.
"""

import argparse
import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

import inputs
import latency
import logs
from measure import Command, Cost, peak_megabytes, race

PROJECT = Path(__file__).resolve().parent.parent
WORK = PROJECT / "target" / "bench"
DATA = WORK / "data"
PEERS = WORK / "peers"
LONG = DATA / "long" / "one.jsonl"
LARGE_LOG = DATA / "large-log.jsonl"
OWN_LOGS = WORK / "own-logs"
# A few of the shapes that the privacy rules look for.
SEARCH = r"ghp_\w{20}|sk-[\w-]{16}|AKIA[A-Z0-9]{16}|PRIVATE KEY|(?i:password|secret|token)\s*="


def prepare(own_logs: Path | None) -> None:
    for program in ("jq", "rg", "time", "npm"):
        if not shutil.which(program):
            raise SystemExit(f"the benchmark needs `{program}` on PATH; install it")
    if not (DATA / "complete").exists():
        inputs.write_all(DATA)
        (DATA / "complete").touch()
    if not LARGE_LOG.exists():
        logs.make(DATA / "logs", LARGE_LOG)
    shutil.rmtree(OWN_LOGS, ignore_errors=True)
    if own_logs:
        logs.copy(own_logs, OWN_LOGS)
    PEERS.mkdir(parents=True, exist_ok=True)
    for name in ("package.json", "ajv.mjs"):
        shutil.copy(PROJECT / "bench" / name, PEERS)
    subprocess.run(["npm", "install", "--silent", "--omit=dev"], cwd=PEERS, check=True)


def table(title: str, head: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n{title}\n")
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(row) + " |", flush=True)


def megabytes(paths: Iterable[Path]) -> float:
    return sum(path.stat().st_size for path in paths) / 1e6


def agent_logs(turnlint: Path, rounds: int) -> None:
    head, columns = [""], []
    for name, folder in (("your logs", OWN_LOGS), ("made-up logs", DATA / "logs")):
        if not folder.exists():
            continue
        files = sorted(folder.iterdir())
        commands: dict[str, Command] = {
            "jq empty": ["jq", "empty", *files],
            "turnlint check": [turnlint, "check", "--format=json", folder],
            "turnlint validate": [turnlint, "validate", "--format=json", folder],
            "ripgrep": ["rg", "--count", "--no-unicode", SEARCH, *files],
            "cat": ["cat", *files],
        }
        head.append(f"{name} ({megabytes(files):.0f} MB)")
        # Logs have findings, for which turnlint exits 1.
        columns.append(race(commands, rounds, worst_code=1))
    against_jq(head, columns)


def throughput(turnlint: Path, rounds: int) -> None:
    head, columns = [""], []
    for workload, name in (("course", "course"), ("camel", "camel"), ("long", "course")):
        files = sorted((DATA / workload).iterdir())
        schema = PROJECT / "schema" / f"{name}.schema.json"
        commands: dict[str, Command] = {
            "jq empty": ["jq", "empty", *files],
            "ajv": ["node", PEERS / "ajv.mjs", schema, *files],
            "Sourcemeta": [
                PEERS / "node_modules/.bin/jsonschema",
                "validate",
                "-f",
                schema,
                *files,
            ],
            "turnlint check": [turnlint, "check", DATA / workload],
            "cat": ["cat", *files],
        }
        head.append(f"{workload} ({megabytes(files):.0f} MB)")
        columns.append(race(commands, rounds))
    against_jq(head, columns)


def against_jq(head: list[str], columns: list[dict[str, Cost]]) -> None:
    def cells(name: str) -> list[str]:
        return [
            f"{each['jq empty'].seconds / each[name].seconds:.1f}× in {each[name].megabytes:.0f} MB"
            for each in columns
        ]

    title = "Times faster than `jq empty`, and peak memory"
    table(title, head, ([name, *cells(name)] for name in columns[0]))


def small_files(turnlint: Path, rounds: int) -> None:
    small, lessons = DATA / "small.jsonl", DATA / "lessons"
    recordings = sorted(lessons.glob("*.jsonl"))
    jobs: list[tuple[str, Command, list[Path]]] = [
        ("check, one recording", ["check", small], [small]),
        ("render, one recording", ["render", small], [small]),
        (f"build, {inputs.LESSONS} lessons", ["build", lessons, "-o", WORK / "site"], recordings),
    ]
    rows = []
    for name, arguments, files in jobs:
        cost = race({"jq": ["jq", "empty", *files], "we": [turnlint, *arguments]}, rounds * 3)
        ratio = cost["we"].seconds / cost["jq"].seconds
        rows.append([f"{name} ({megabytes(files):.2f} MB)", f"{ratio:.2f}"])
    table("Time, where `jq empty` on the same recordings takes 1", ["", "time"], rows)


def growth(turnlint: Path, rounds: int) -> None:
    pairs = {
        "course": (DATA / "long-tenth.jsonl", LONG),
        "camel": (DATA / "flat-tenth.json", DATA / "flat.json"),
    }

    def ratio(command: list[str], small: Path, large: Path) -> str:
        cost = race({str(path): [turnlint, *command, path] for path in (small, large)}, rounds)
        return f"{cost[str(large)].seconds / cost[str(small)].seconds:.1f}"

    head = [
        f"{name}, {megabytes([b]) / megabytes([a]):.1f}× the bytes"
        for name, (a, b) in pairs.items()
    ]
    commands = (["check"], ["convert", "--to", "chat"], ["redact"], ["render"])
    rows = ([each[0], *(ratio(each, *pair) for pair in pairs.values())] for each in commands)
    table("Time on one large file, where a smaller one takes 1", ["", *head], rows)


def cores(turnlint: Path, rounds: int) -> None:
    many = DATA / "many.jsonl"
    counts = sorted({1, os.cpu_count() or 1})
    commands: dict[str, Command] = {
        f"--jobs {count}": [turnlint, "check", "--jobs", str(count), many] for count in counts
    }
    cost = race({"jq empty": ["jq", "empty", many], **commands}, rounds)
    rows = (
        [name, f"{cost['jq empty'].seconds / each.seconds:.1f}× in {each.megabytes:.0f} MB"]
        for name, each in cost.items()
    )
    table(f"`check` on one file of many conversations ({megabytes([many]):.0f} MB)", ["", ""], rows)


def memory(turnlint: Path, _rounds: int) -> None:
    many, output = DATA / "many.jsonl", ["-o", str(WORK / "output.jsonl")]
    jobs = [
        ("one agent log", LARGE_LOG, ["check"]),
        ("a data set", many, ["check", "--fix"]),
        ("a data set", many, ["convert", "--to", "anthropic", *output]),
        ("a data set", many, ["redact", *output]),
        ("a data set", many, ["show", "--conversation", "2000"]),
    ]

    def row(name: str, path: Path, command: list[str]) -> list[str]:
        peak, size = peak_megabytes([turnlint, *command, path], 1), megabytes([path])
        return [f"{command[0]}, {name} ({size:.0f} MB)", f"{peak:.0f} MB ({peak / size:.1f}×)"]

    table("Peak memory, and its ratio to the file", ["", ""], (row(*job) for job in jobs))


def record(turnlint: Path, rounds: int) -> None:
    def cell(reply: str, kilobytes: int, wait: int) -> str:
        direct, recorded = latency.milliseconds(turnlint, reply, kilobytes, wait, rounds * 15)
        return f"+{recorded - direct:.1f} ms ({recorded / direct:.2f}×)"

    rows = (
        [f"{kilobytes} KB, {reply}", *(cell(reply, kilobytes, wait) for wait in (0, 50))]
        for kilobytes in (10, 100, 1000)
        for reply in latency.REPLIES
    )
    head = ["", "model answers at once", "model takes 50 ms"]
    table("Time that `record` adds to a request, and the ratio to a direct one", head, rows)


def main() -> None:
    in_order = (agent_logs, throughput, small_files, growth, cores, memory, record)
    parts = {part.__name__: part for part in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="?", help="a folder of real logs to measure too")
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument("--rounds", type=int, default=7, help="timed runs of each command")
    parser.add_argument("--binary", type=Path, help="measure this build, and make none")
    options = parser.parse_args()
    prepare(options.logs)
    if not options.binary:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=PROJECT, check=True)
    turnlint = (options.binary or PROJECT / "target" / "release" / "turnlint").resolve()
    for name, part in parts.items():
        if options.only in (None, name):
            part(turnlint, options.rounds)


if __name__ == "__main__":
    main()
