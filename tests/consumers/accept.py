"""Converts recordings, and gives the output to the code that would consume it."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

from anthropic.types import message_create_params
from harbor.utils.trajectory_validator import TrajectoryValidator
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params
from pydantic import TypeAdapter

Consumer = Callable[[Any], None]
"""Raises ValueError for what it does not accept."""


def force(value: object) -> None:
    """The SDKs declare lists as `Iterable`, whose items pydantic checks only as they are read."""
    if isinstance(value, dict):
        force(list(value.values()))
    elif isinstance(value, list | Iterator):
        for item in value:
            force(item)


def sdk(request_type: Any) -> Consumer:
    adapter: TypeAdapter[Any] = TypeAdapter(request_type)
    return lambda request: force(adapter.validate_python(request))


def harbor(trajectory: Any) -> None:
    validator = TrajectoryValidator()
    if not validator.validate(trajectory):
        raise ValueError("\n".join(validator.get_errors()))


CONSUMERS: dict[str, Consumer] = {
    "chat": sdk(completion_create_params.CompletionCreateParams),
    "anthropic": sdk(message_create_params.MessageCreateParams),
    "responses": sdk(response_create_params.ResponseCreateParams),
    "atif": harbor,
}


def turnlint(*arguments: str) -> str:
    done = subprocess.run([os.environ["TURNLINT"], *arguments], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return done.stdout


def convert(path: str, target: str, *, normalize: bool) -> list[Any]:
    """One value, or one per line for a file of several conversations."""
    options = ["--meta", "model=sample-model", *(["--normalize"] if normalize else [])]
    text = turnlint("convert", path, "--to", target, *options)
    return [json.loads(each) for each in ([text] if text.startswith("{\n") else text.splitlines())]


def objection(target: str, value: Any) -> str | None:
    try:
        CONSUMERS[target](value)
    except ValueError as error:
        return str(error)
    return None


def faults_let_through() -> list[str]:
    """Each consumer must refuse a fault deep inside what it otherwise accepts."""
    recording = os.path.join(os.path.dirname(__file__), "..", "fixtures", "camel", "vercel.json")
    faults = [
        ("chat", '"arguments":', '"args":'),
        ("chat", '"tool_call_id":', '"call":'),
        ("anthropic", '"tool_use_id":', '"call":'),
        ("anthropic", '"image/png"', '"image/tiff"'),
        ("responses", '"arguments":', '"args":'),
        ("responses", '"input_image"', '"picture"'),
        ("atif", '"source_call_id": "c1"', '"source_call_id": "c9"'),
    ]
    missed = []
    for target, sound, broken in faults:
        text = json.dumps(convert(recording, target, normalize=False)[0])
        if objection(target, json.loads(text.replace(sound, broken, 1))) is None:
            missed.append(f"the consumer of {target} accepts {broken} in place of {sound}")
    return missed


def main(paths: list[str]) -> int:
    failures, tried = faults_let_through(), 0
    for path in paths:
        own = json.loads(turnlint("validate", path, "--format", "json"))["files"][0]["format"]
        for target in CONSUMERS:
            # Unless it is normalized, a file that stays in its format is copied, wrapper and all.
            for value in convert(path, target, normalize=target == own):
                tried += 1
                if cause := objection(target, value):
                    failures.append(f"{path} as {target}: {cause[:2000]}")
    print(*failures, f"{tried} conversions, {len(failures)} failures", sep="\n")
    return 1 if failures or not tried else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
