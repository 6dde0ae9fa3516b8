"""Agent logs for the benchmark: copies of a folder of real ones, or made-up ones like them.

What makes a real log costly is all here: source code with words such as `key` and `token`, results
that are stored twice, long ids, shell commands, test reports, and answers that claim a pass. The
code is that of Python's standard library, so the bytes depend on its version.
"""

import base64
import gzip
import random
import sysconfig
import uuid
from collections.abc import Iterator
from pathlib import Path

import workloads
from workloads import Json

SIZE = 100_000_000
PACKAGES = ["asyncio", "email", "http", "json", "logging", "unittest", "urllib"]

Sources = list[tuple[str, list[str]]]


def copy(source: Path, folder: Path) -> None:
    """Copies the logs under `source`, plain or gzipped, as often as it takes to reach `SIZE`."""
    endings = (".json", ".jsonl", ".json.gz", ".jsonl.gz")
    paths = sorted(path for path in source.rglob("*") if path.name.endswith(endings))
    if not paths:
        raise SystemExit(f"{source} has no .json or .jsonl files")
    logs = [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in paths
    ]
    folder.mkdir(parents=True)
    for number, log in enumerate(logs * max(1, round(SIZE / sum(map(len, logs))))):
        (folder / f"{number:05}.jsonl").write_bytes(log)


def sources() -> Sources:
    root = Path(sysconfig.get_path("stdlib"))
    paths = sorted(path for package in PACKAGES for path in (root / package).glob("*.py"))
    files = [(path.relative_to(root).as_posix(), path.read_text("utf-8")) for path in paths]
    return [(name, text.splitlines()) for name, text in files if text.count("\n") > 200]


def step(rng: random.Random, files: Sources) -> tuple[str, Json, str, Json]:
    """A tool's name, its arguments, its output, and the second copy of that."""
    path, lines = rng.choice(files)
    first = rng.randrange(len(lines) - 150)
    part = list(enumerate(lines[first : first + rng.randint(20, 150)], first + 1))
    text = "\n".join(line for _, line in part)
    kind = rng.choice(["read", "read", "edit", "sed", "grep", "python", "test"])
    if kind == "read":
        output = "\n".join(f"{number:6}→{line}" for number, line in part)
        return "Read", {"file_path": f"/app/{path}"}, output, {"file": {"content": text}}
    if kind == "edit":
        change = {"old_string": text[:400], "new_string": text[:600]}
        return "Edit", {"file_path": f"/app/{path}", **change}, "The file was updated.", change
    passes = [f"tests/test_{word}.py::test_{word}_key PASSED" for word in workloads.WORDS[:30]]
    command, output = {
        "sed": (f"cd /app && sed -n '{first + 1},{part[-1][0]}p' {path}", text),
        "grep": (
            f'grep -n "key\\|token" {path} | head -40',
            "\n".join(f"{number}:{line}" for number, line in part[:40]),
        ),
        "python": (f"python3 - <<'END'\nprint(open('{path}').read()[:900])\nEND", text[:900]),
        "test": ("python -m pytest -v 2>&1 | tail -40", "\n".join([*passes, "30 passed in 1.2s"])),
    }[kind]
    return "Bash", {"command": command}, output, {"stdout": output, "stderr": ""}


def session(rng: random.Random, files: Sources, tasks: int) -> Iterator[Json]:
    """A session in Claude Code's format."""

    def new_id() -> str:
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))

    shared = {"sessionId": new_id(), "cwd": "/app", "version": "2.0.0", "gitBranch": "main"}
    parent = None

    def record(role: str, block: Json, **more: Json) -> Json:
        nonlocal parent
        message: Json = {"role": role, "content": [block]}
        if role == "assistant":
            kinds = ["input", "cache_read_input", "cache_creation_input", "output"]
            usage = {f"{kind}_tokens": rng.randrange(9000) for kind in kinds}
            message |= {"id": f"msg_{rng.randbytes(12).hex()}", "model": "m", "usage": usage}
        before, parent = parent, new_id()
        time = f"2026-03-02T10:00:{rng.randrange(60):02}.{rng.randrange(1000):03}Z"
        links = {"parentUuid": before, "isSidechain": False, "uuid": parent, "timestamp": time}
        return {**links, **shared, "type": role, "message": message, **more}

    for _ in range(tasks):
        yield record("user", {"type": "text", "text": workloads.prose(rng, 40)})
        for _ in range(rng.randint(3, 30)):
            signature = base64.b64encode(rng.randbytes(300)).decode()
            thought = {"thinking": workloads.prose(rng, 40), "signature": signature}
            yield record("assistant", {"type": "thinking", **thought})
            name, arguments, output, again = step(rng, files)
            call = f"toolu_{rng.randbytes(12).hex()}"
            use = {"type": "tool_use", "id": call, "name": name, "input": arguments}
            yield record("assistant", use)
            result = {"type": "tool_result", "tool_use_id": call, "content": output}
            yield record("user", result, toolUseResult=again)
        summary = "".join(f"- `{name}`: {workloads.prose(rng, 15)}\n" for name, _ in files[:6])
        yield record("assistant", {"type": "text", "text": f"Done.\n{summary}All tests pass."})


def make(folder: Path, large: Path) -> None:
    """Writes sessions of `SIZE` in all into `folder`, and one of twice that to `large`."""
    rng, files, written = random.Random(5), sources(), 0
    folder.mkdir(parents=True, exist_ok=True)
    while written < SIZE:
        path = folder / f"{written:09}.jsonl"
        workloads.write_lines(path, session(rng, files, rng.randint(1, 8)))
        written += path.stat().st_size
    workloads.write_lines(large, session(rng, files, 1850))
