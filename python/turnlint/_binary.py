"""Finds the binary and runs it."""

from __future__ import annotations

import functools
import re
import subprocess
import warnings
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

NAMES = ("turnlint", "turnlint.exe")


class TurnlintError(Exception):
    """The job could not be done. The message gives the file, the cause and the remedy."""


class TurnlintWarning(UserWarning):
    """Something to know about a job that was done, such as a secret that a copy still holds."""


@functools.lru_cache(maxsize=None)
def find() -> str:
    """Return the path of the binary that the wheel installed. The PATH may have another version."""
    root = Path(__file__).parent.parent
    installed = metadata.distributions(name="turnlint", path=[str(root)])
    listed = [root / file for each in installed for file in each.files or () if file.name in NAMES]
    # `pip install --target` moves the binary after it has listed it.
    moved = [root / "bin" / name for name in NAMES]
    for path in [*listed, *moved]:
        if path.is_file():
            return str(path.resolve())
    raise TurnlintError("the turnlint binary is missing; install the wheel again with pip")


def run(
    arguments: Sequence[str], stdin: bytes, accepted: Sequence[int] = (0,)
) -> tuple[bytes, int]:
    """Return the standard output and the exit code, which must be among `accepted`."""
    command = [find(), "--quiet", "--color=never", *arguments]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True)
    except OSError as error:
        raise TurnlintError(f"cannot run {command[0]}: {error}") from error
    said = done.stderr.decode(errors="replace").strip()
    if done.returncode not in accepted:
        # What follows the cause of a usage error is about the command line.
        cause = re.sub(r"(?m)^error: ", "", said).split("\n\nFor more information")[0]
        raise TurnlintError(cause or f"turnlint ended with code {done.returncode}")
    for message in re.findall(r"(?m)^warning: (.*)", said):
        warnings.warn(message, TurnlintWarning, stacklevel=4)
    return done.stdout, done.returncode
