"""Inputs beside the three workloads, made from the same seeded pieces."""

import json
import random
from pathlib import Path

import workloads

LESSONS = 129
LESSON = """---
title: Lesson {number}
recording: {number}.jsonl
---

{prose}

## Your task

{prose}
"""


def small_recording(path: Path, seed: int) -> None:
    """The shortest course recording of at least 80 KB."""
    for exchanges in range(2, 100):
        workloads.write_lines(path, workloads.course(random.Random(seed), exchanges))
        if path.stat().st_size >= 80_000:
            return


def lessons(folder: Path) -> None:
    """Each shows the whole of a recording of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, LESSONS + 1):
        small_recording(folder / f"{number}.jsonl", number)
        prose = workloads.prose(random.Random(number), 120)
        text = LESSON.format(number=number, prose=prose)
        (folder / f"{number}.md").write_text(text, encoding="utf-8")


def many_conversations(path: Path, count: int) -> None:
    rng = random.Random(2)
    workloads.write_lines(path, ({"messages": workloads.camel(rng)} for _ in range(count)))


def one_conversation(path: Path, tasks: int) -> None:
    rng = random.Random(3)
    messages = [message for _ in range(tasks) for message in workloads.camel(rng)]
    path.write_text(json.dumps(messages, ensure_ascii=False), encoding="utf-8")


def write_all(root: Path) -> None:
    workloads.main(root, 1.0)
    workloads.write_lines(root / "long-tenth.jsonl", workloads.course(random.Random(4), 95))
    small_recording(root / "small.jsonl", 0)
    lessons(root / "lessons")
    many_conversations(root / "many.jsonl", 4000)
    one_conversation(root / "flat-tenth.json", 40)
    one_conversation(root / "flat.json", 400)
