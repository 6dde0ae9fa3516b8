"""What the functions return. The fields are the keys of the commands' JSON."""

from __future__ import annotations

import dataclasses
import gzip
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar, Union

StrPath = Union[str, "os.PathLike[str]"]
T = TypeVar("T")


def build(kind: type[T], data: Mapping[str, Any], **own: object) -> T:
    """Make a dataclass from `own` fields, and those keys of `data` that it has."""
    names = [each.name for each in dataclasses.fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: own[name] if name in own else data[name] for name in names})


def write(content: bytes, path: StrPath) -> Path:
    """Write a file and any folders that it needs. A name that ends in `.gz` is compressed."""
    file = Path(path)
    if file.suffix == ".zst":
        raise ValueError(f"cannot write {file}: Python has no zstd; use .gz")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(gzip.compress(content, mtime=0) if file.suffix == ".gz" else content)
    return file


@dataclass(frozen=True)
class Finding:
    """What a rule reports. `pointer` leads to its place, as in `/3/tool_calls/0`."""

    path: str
    rule: str
    level: Literal["error", "warning", "note"]
    message: str
    help: str
    line: int
    column: int
    pointer: str | None
    conversation: int | None
    call_id: str | None
    fix: Literal["safe", "unsafe"] | None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.level}[{self.rule}] {self.message}"


@dataclass(frozen=True)
class Report:
    """The findings of `check`, notes included. It is true if the check passed."""

    ok: bool
    findings: list[Finding]
    files: int
    errors: int
    warnings: int
    notes: int

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings)) or "no findings"


@dataclass(frozen=True)
class Step:
    """One tool call with its result."""

    number: int
    task: int
    call_id: str | None
    tool: str
    arguments: Any
    result: str | None
    outcome: str
    changed: list[str]


@dataclass(frozen=True)
class Task:
    """A prompt, and the verdict on what followed it."""

    prompt: str | None
    answer: str | None
    changed: list[str]
    tests: str
    claim: str
    ending: str
    caveats: list[str]
    test_step: int | None
    claim_text: str | None


@dataclass(frozen=True)
class Usage:
    """Token counts. Each is `None` if the recording never gives it."""

    input_tokens: int | None
    cached_tokens: int | None
    output_tokens: int | None


@dataclass(frozen=True)
class Conversation:
    """One agent's steps and tasks."""

    number: int
    format: str
    messages: int
    requests: int
    started_by: str | None
    steps: list[Step]
    tasks: list[Task]
    usage: Usage


@dataclass(frozen=True)
class Grade:
    """How one run did against a lesson."""

    path: str
    result: Literal["pass", "fail", "unreadable"]
    reasons: list[str]


@dataclass(frozen=True)
class Grades:
    """The result of `grade`. It is true if every run passed."""

    ok: bool
    runs: list[Grade]

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Loss:
    """Something that a conversion left out or changed, `count` times."""

    kind: str
    count: int
    message: str


@dataclass(frozen=True)
class _Text:
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def save(self, path: StrPath) -> Path:
        """Write the text to `path` in UTF-8, and return the path."""
        return write(self.text.encode(errors="surrogateescape"), path)


@dataclass(frozen=True)
class Recording(_Text):
    """The text of a recording. It can be the `source` of another function."""

    @property
    def data(self) -> Any:
        """The JSON value, or a list of them if there are several."""
        values, end = [], 0
        while start := re.compile(r"\S").search(self.text, end):
            value, end = json.JSONDecoder().raw_decode(self.text, start.start())
            values.append(value)
        return values[0] if len(values) == 1 else values


@dataclass(frozen=True)
class Converted(Recording):
    """A recording in another format."""

    losses: list[Loss]


@dataclass(frozen=True)
class Page(_Text):
    """A rendered recording. A notebook displays it."""

    _fragment: str = field(repr=False)

    def _repr_html_(self) -> str:
        # These classes stop a notebook from setting recorded text between dollar signs as maths.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self._fragment}</div>'
