"""A function for each command."""

from __future__ import annotations

import html
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from . import _binary
from ._messages import Source, encode
from ._results import (
    Conversation,
    Converted,
    Finding,
    Grade,
    Grades,
    Loss,
    Page,
    Recording,
    Report,
    Step,
    StrPath,
    Task,
    Usage,
    build,
)


def check(
    source: Source,
    *,
    strict: bool = False,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    allow_pending: bool = False,
    baseline: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Check a recording, a lesson or a folder. Findings are returned, and not raised."""
    options = _options(
        format="json",
        strict=strict,
        select=select,
        ignore=ignore,
        allow_pending=allow_pending,
        baseline=baseline,
        config=config,
    )
    printed, code = _run("check", options, source, accepted=(0, 1))
    report = json.loads(printed)
    findings = [
        build(Finding, finding, path=file["path"])
        for file in report["files"]
        for finding in file["findings"]
    ]
    return build(Report, report["summary"], ok=code == 0, findings=findings)


def show(source: Source, *, config: StrPath | None = None) -> list[Conversation]:
    """Return the steps and verdicts of each conversation, with secrets masked."""
    shown = json.loads(_run("show", _options(format="json", config=config), source)[0])
    return [
        build(
            Conversation,
            each,
            format=shown["format"],
            steps=[build(Step, step) for step in each["steps"]],
            tasks=[build(Task, task) for task in each["tasks"]],
            usage=build(Usage, each["usage"]),
        )
        for each in shown["conversations"]
    ]


def convert(
    source: Source,
    to: str,
    *,
    conversation: int | None = None,
    steps: str | None = None,
    normalize: bool = False,
    meta: Mapping[str, str] | None = None,
    config: StrPath | None = None,
) -> Converted:
    """Convert a recording to the format `to`. Fails if a part of it cannot be read."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "converted")
        options = _options(
            to=to,
            format="json",
            output=output,
            conversation=conversation,
            steps=steps,
            normalize=normalize,
            meta=meta,
            config=config,
        )
        [file] = json.loads(_run("convert", options, source)[0])["files"]
        return Converted(_text(output.read_bytes()), [build(Loss, it) for it in file["losses"]])


def redact(
    source: Source,
    *,
    deny: Iterable[str] = (),
    deny_pattern: Iterable[str] = (),
    replace: Mapping[str, str] | None = None,
    allow: Iterable[str] = (),
    config: StrPath | None = None,
) -> Recording:
    """Return a copy of a recording, or of any JSON, with its private text replaced."""
    if any("=" in new for new in (replace or {}).values()):
        raise ValueError("a replacement cannot hold an equals sign")
    options = _options(
        deny=deny, deny_pattern=deny_pattern, replace=replace, allow=allow, config=config
    )
    return Recording(_text(_run("redact", options, source)[0]))


def render(
    source: Source,
    to: Literal["html", "markdown", "trace"] = "html",
    *,
    title: str | None = None,
    conversation: int | None = None,
    steps: str | None = None,
    config: StrPath | None = None,
) -> Page:
    """Render a recording or a lesson, with secrets masked."""
    options = _options(to=to, title=title, conversation=conversation, steps=steps, config=config)
    # An iterator can be read only once.
    source = source if isinstance(source, (str, os.PathLike)) else _as_recording(source)
    text = _text(_run("render", options, source)[0])
    if to != "html":
        return Page(text, f"<pre>{html.escape(text)}</pre>")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", _binary.TurnlintWarning)
        return Page(text, _text(_run("render", [*options, "--fragment"], source)[0]))


def grade(
    lesson: StrPath,
    source: Source,
    *,
    conversation: int | None = None,
    config: StrPath | None = None,
) -> Grades:
    """Grade a run, or each run in a folder, against a lesson."""
    options = [*_options(format="json", conversation=conversation, config=config), _path(lesson)]
    printed, code = _run("grade", options, source, accepted=(0, 1))
    return Grades(code == 0, [build(Grade, run) for run in json.loads(printed)["runs"]])


def _run(
    command: str, options: list[str], source: Source, accepted: tuple[int, ...] = (0,)
) -> tuple[bytes, int]:
    if isinstance(source, (str, os.PathLike)):
        return _binary.run([command, *options, _path(source)], b"", accepted)
    stdin = _as_recording(source).text.encode(errors="surrogateescape")
    return _binary.run([command, *options, "-"], stdin, accepted)


def _as_recording(source: object) -> Recording:
    return source if isinstance(source, Recording) else Recording(encode(source).decode())


def _path(path: StrPath) -> str:
    """Return a path as an argument that is neither an option nor standard input."""
    name = os.fspath(path)
    if name.lstrip().startswith(("{", "[")) and not os.path.exists(name):
        raise TypeError("a string is a path; for JSON text, pass turnlint.Recording(text)")
    return os.path.join(".", name) if name.startswith("-") else name


def _options(**given: object) -> list[str]:
    """Spell keyword arguments as options. A list or a dict repeats its option."""
    options = []
    for name, value in given.items():
        option = "--" + name.replace("_", "-")
        if isinstance(value, bool) or value is None:
            options += [option] if value else []
        elif isinstance(value, Mapping):
            options += [f"{option}={key}={item}" for key, item in value.items()]
        elif isinstance(value, Iterable) and not isinstance(value, str):
            options += [f"{option}={item}" for item in value]
        else:
            options.append(
                f"{option}={os.fspath(value) if isinstance(value, os.PathLike) else value}"
            )
    return options


def _text(output: bytes) -> str:
    """Decode an output. `redact` keeps the input's encoding, which `json` knows how to detect."""
    return output.decode(json.detect_encoding(output), errors="surrogateescape")
