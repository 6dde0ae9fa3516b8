"""Tests of the Python module. `tests/packages/run wheel` runs them on the installed wheel."""

import dataclasses
import gzip
import json
import os
import random
import re
import shutil
import string
import subprocess
import sys
import tempfile
import unittest
from importlib import metadata
from pathlib import Path

from anthropic.types import TextBlock, ToolUseBlock
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall

import turnlint

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
PROMPT = {"role": "user", "content": "List the files."}
ANSWER = {"role": "assistant", "content": "One file."}


def chat(output="a.py"):
    call = {
        "id": "c1",
        "type": "function",
        "function": {"name": "ls", "arguments": '{"all": null}'},
    }
    reply = ChatCompletionMessage.model_validate({"role": "assistant", "tool_calls": [call]})
    return [PROMPT, reply, {"role": "tool", "tool_call_id": "c1", "content": output}, ANSWER]


class ModuleTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def test_the_wheel_is_typed_and_needs_nothing(self):
        self.assertIn("site-packages", turnlint.__file__)
        self.assertTrue(Path(turnlint.__file__).with_name("py.typed").exists())
        self.assertIsNone(metadata.requires("turnlint"))

    def test_each_sdks_objects_are_read(self):
        use = ToolUseBlock(type="tool_use", id="c1", name="ls", input={"all": None})
        result = {"type": "tool_result", "tool_use_id": "c1", "content": "a.py"}
        anthropic = [
            PROMPT,
            {"role": "assistant", "content": [TextBlock(type="text", text="Looking."), use]},
            {"role": "user", "content": [result]},
        ]
        call = ResponseFunctionToolCall(
            type="function_call", call_id="c1", name="ls", arguments='{"all": null}'
        )
        responses = [
            PROMPT,
            call,
            {"type": "function_call_output", "call_id": "c1", "output": "a.py"},
        ]
        for name, messages in [
            ("chat", chat()),
            ("anthropic", anthropic),
            ("responses", responses),
        ]:
            with self.subTest(name):
                self.assertEqual(turnlint.check(messages, strict=True).findings, [])
                [shown] = turnlint.show(messages)
                [step] = shown.steps
                self.assertEqual(
                    (shown.format, step.tool, step.arguments, step.result),
                    (name, "ls", {"all": None}, "a.py"),
                )

    def test_findings_are_returned(self):
        report = turnlint.check(chat()[:2])
        [finding] = report.findings
        self.assertFalse(report)
        self.assertEqual(
            (finding.rule, finding.call_id, finding.pointer, report.errors),
            ("dangling-call", "c1", "/1/tool_calls/0", 1),
        )
        self.assertIn("error[dangling-call]", str(report))
        self.assertTrue(turnlint.check(chat()[:2], allow_pending=True))
        self.assertTrue(turnlint.check(chat()[:2], ignore="dangling-call"))
        self.assertGreater(turnlint.check(SAMPLES / "course").files, 10)

    def test_a_job_that_cannot_be_done_raises(self):
        Path("torn.jsonl").write_text(json.dumps([PROMPT, ANSWER]) + "\n[{")
        for job, kind, words in [
            (lambda: turnlint.check("no.json"), turnlint.TurnlintError, "^cannot read no.json: "),
            (lambda: turnlint.check(chat(), select=["secrt"]), turnlint.TurnlintError, "secret"),
            (lambda: turnlint.convert(chat(), "yaml"), turnlint.TurnlintError, "camel"),
            (lambda: turnlint.convert("torn.jsonl", "camel"), turnlint.TurnlintError, "jsonl:2:"),
            (lambda: turnlint.show([]), turnlint.TurnlintError, "no messages"),
            (
                lambda: turnlint.show([PROMPT, object()]),
                TypeError,
                "cannot write a value of type object",
            ),
            (lambda: turnlint.show(json.dumps([PROMPT])), TypeError, "a string is a path"),
            (lambda: turnlint.redact(["torn.jsonl"]), TypeError, "one path at a time"),
            (lambda: turnlint.save("run.json", chat()), TypeError, "messages first"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                job()

    def test_results_feed_the_next_function(self):
        clean = turnlint.redact(chat(f"{TOKEN} in /home/mosei/a"), replace={"mosei": "student"})
        self.assertEqual(clean.data[2]["content"], "[REDACTED: GitHub token] in /home/student/a")
        saved = turnlint.save(clean, "clean.json.gz").read_bytes()
        self.assertEqual(json.loads(gzip.decompress(saved)), clean.data)
        self.assertEqual(turnlint.Recording("[\n1\n]\n{}\n").data, [[1], {}])
        converted = turnlint.convert(clean, "anthropic")
        self.assertEqual(
            [loss.kind for loss in converted.losses], ["unknown-meta", "default-max-tokens"]
        )
        self.assertEqual(turnlint.show(converted.save("out/a.json"))[0].format, "anthropic")

    def test_normalizing_rebuilds_a_file_of_the_same_format(self):
        self.assertEqual(list(turnlint.convert({"log": chat()}, "chat").data), ["log"])
        normalized = turnlint.convert({"log": chat()}, "chat", normalize=True)
        self.assertEqual(list(normalized.data), ["messages"])

    def test_a_secret_in_a_copy_is_a_warning_at_the_callers_line(self):
        with self.assertWarnsRegex(turnlint.TurnlintWarning, "1 secret") as caught:
            turnlint.convert(chat(TOKEN), "camel")
        self.assertEqual(caught.filename, __file__)

    def test_a_page_displays_the_run_as_it_was(self):
        messages = chat("<script>alert(1)</script>")
        page = turnlint.render(messages, title="Ünï")
        messages.append({"role": "user", "content": "Later."})
        self.assertTrue(
            page.save("a.html").read_text(encoding="utf-8").startswith("<!doctype html>")
        )
        shown = page._repr_html_()
        self.assertIn("Ünï", shown)
        self.assertIn('<div class="turnlint">', shown)
        for absent in ["<!doctype", "<script>alert", "Later."]:
            self.assertNotIn(absent, shown)
        self.assertNotIn("<script>", turnlint.render(messages, "markdown")._repr_html_())

    def test_a_run_is_graded(self):
        lesson = SAMPLES / "course/3-run-it-yourself/1-replay-an-agent.md"
        self.assertTrue(turnlint.grade(lesson, SAMPLES / "course/recordings/member-fare.jsonl"))
        grades = turnlint.grade(lesson, chat())
        self.assertFalse(grades)
        self.assertEqual(grades.runs[0].result, "fail")
        self.assertTrue(grades.runs[0].reasons)

    def test_save_writes_any_text_and_the_rest_of_the_request(self):
        @dataclasses.dataclass
        class Message:
            role: str
            content: str

        text = "é\u2028\ud83d"
        path = turnlint.save((Message("user", text) for _ in "a"), "-x/run.jsonl", model="m")
        [line] = path.read_text(encoding="utf-8").splitlines()
        self.assertEqual(
            json.loads(line), {"model": "m", "messages": [{"role": "user", "content": text}]}
        )
        self.assertEqual(turnlint.show(path)[0].messages, 1)

    def test_the_module_runs_as_the_command_without_a_path(self):
        command = [sys.executable, "-m", "turnlint", "check", str(SAMPLES / "flawed.camel.json")]
        done = subprocess.run(command, capture_output=True, text=True, env={"PATH": ""})
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("dangling-call", done.stdout)

    def test_the_manuals_example_runs(self):
        shutil.copytree(SAMPLES, "samples")
        manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
        exec(re.findall(r"```python\n(.*?)```", manual, re.S)[0], {})
        self.assertIn('id="step-1"', Path("run.html").read_text(encoding="utf-8"))
