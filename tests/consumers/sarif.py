"""sarif.py SCHEMA: validates turnlint's SARIF, for a run with findings and for partial runs."""

import json
import os
import subprocess
import sys
from pathlib import Path

from jsonschema import Draft4Validator

ROOT = Path(__file__).resolve().parents[2]
# The paths to check, the exit code, and the fewest results.
RUNS = [
    (["tests/fixtures/rules", "samples"], 1, 30),
    (["samples/fix-slug.jsonl"], 0, 0),
    (["samples/flawed.camel.json", "missing.json"], 2, 1),
    (["missing.json"], 2, 0),
]

validator = Draft4Validator(json.loads(Path(sys.argv[1]).read_bytes()))
for paths, code, fewest in RUNS:
    command = [os.environ["TURNLINT"], "check", "--verbose", "--format", "sarif", *paths]
    done = subprocess.run(command, capture_output=True, cwd=ROOT)
    assert done.returncode == code, done.stderr
    log = json.loads(done.stdout)
    validator.validate(log)
    [run] = log["runs"]
    assert len(run["results"]) >= fewest, paths
    assert run["invocations"][0]["executionSuccessful"] == (code != 2), paths
    del run["tool"]
    assert not validator.is_valid(log), "the schema accepts anything"
print(f"{len(RUNS)} SARIF logs are valid")
