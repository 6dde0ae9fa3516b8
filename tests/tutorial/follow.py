"""Follows a tutorial in an empty folder, and fails where it differs from what happens.

A fenced block's info string says what to do with it:

    LANGUAGE file=PATH   Write the file.
    diff file=PATH       Replace the `-` lines in the file with the `+` lines.
    sh                   Run the commands. Each must succeed.
    text [exit=N]        The output of the `sh` block before it, both streams together, and the exit
                         code of its last command. Ports and dates may differ, and a line that ends
                         in " …" may go on.
"""

import difflib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^(`{3,})([^\n]*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
VARYING = re.compile(r"(?<=127\.0\.0\.1:)\d+|\d{4}-\d\d-\d\d")
TIMEOUT_SECONDS = 120


class Mismatch(Exception):
    """The page cannot be followed, or shows something that does not happen."""


@dataclass
class Block:
    line: int
    language: str
    options: dict[str, str]
    text: str


def read_blocks(page: str) -> list[Block]:
    blocks = []
    for fence in FENCE.finditer(page):
        language, *words = fence[2].split() or [""]
        options = {key: value for key, _, value in (word.partition("=") for word in words)}
        blocks.append(Block(page.count("\n", 0, fence.start()) + 1, language, options, fence[3]))
    return blocks


def apply_diff(path: Path, diff: str) -> None:
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] in (sign, " ")) for sign in "-+")
    text = path.read_text(encoding="utf-8")
    if text.count(old) != 1:
        raise Mismatch(f"{path.name} must contain this exactly once:\n{old}")
    path.write_text(text.replace(old, new), encoding="utf-8")


def run(command: str, folder: Path, environment: dict[str, str]) -> tuple[int, str]:
    """Returns a shell command's exit code and output."""
    with subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Mismatch(f"`{command}` did not end") from None
    return process.returncode, output


def compare(shown: str, printed: str) -> None:
    expected, actual = (VARYING.sub("N", text).splitlines() for text in (shown, printed))
    for index, (short, whole) in enumerate(zip(expected, actual, strict=False)):
        if short.endswith(" …") and whole.startswith(short.removesuffix("…")):
            actual[index] = short
    if expected != actual:
        diff = difflib.unified_diff(expected, actual, "shown", "printed", lineterm="")
        raise Mismatch("the output differs:\n" + "\n".join(diff))


def run_block(script: str, shown: Block | None, folder: Path, environment: dict[str, str]) -> None:
    commands = script.replace("\\\n", "").splitlines()
    last_code = int(shown.options.get("exit", 0)) if shown else 0
    printed = ""
    for number, command in enumerate(commands, 1):
        code, output = run(command, folder, environment)
        expected = last_code if number == len(commands) else 0
        if code != expected:
            raise Mismatch(f"`{command}` exited with {code}, expected {expected}:\n{output}")
        printed += output
    if shown:
        compare(shown.text, printed)


def follow(page: Path, folder: Path, environment: dict[str, str]) -> None:
    blocks = read_blocks(page.read_text(encoding="utf-8"))
    outputs = 0
    while blocks:
        block = blocks.pop(0)
        try:
            if block.language == "sh":
                shown = blocks.pop(0) if blocks and blocks[0].language == "text" else None
                run_block(block.text, shown, folder, environment)
                outputs += shown is not None
            elif "file" not in block.options:
                raise Mismatch("this block is not a file, a command or a command's output")
            elif block.language == "diff":
                apply_diff(folder / block.options["file"], block.text)
            else:
                (folder / block.options["file"]).write_text(block.text, encoding="utf-8")
        except (Mismatch, OSError) as error:
            sys.exit(f"{page}:{block.line}: {error}")
    if not outputs:
        sys.exit(f"{page}: no output to compare")
    print(f"{page.name}: all {outputs} outputs are as shown")


def main() -> None:
    if not shutil.which("turnlint"):
        sys.exit("Put turnlint on PATH.")
    with tempfile.TemporaryDirectory() as folder, socket.socket() as closed:
        # No key, proxy or base URL is inherited. A command that forgets the scripted model is
        # refused by this port, which is reserved and never listens, and so reaches no real API.
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        environment = {
            "PATH": os.pathsep.join(os.path.abspath(entry) for entry in os.get_exec_path()),
            "OPENAI_BASE_URL": nowhere,
            "ANTHROPIC_BASE_URL": nowhere,
        }
        follow(Path(sys.argv[1]).resolve(), Path(folder), environment)


if __name__ == "__main__":
    main()
