"""Check, convert, redact, render and grade recorded LLM-agent transcripts.

Each function runs the `turnlint` binary that is installed with this module. A `source` is the path
of a recording, or its messages: a list of dicts and SDK objects, or a dict that holds such a list.
"""

from ._binary import TurnlintError, TurnlintWarning
from ._commands import check, convert, grade, redact, render, show
from ._messages import Source, save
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
    Task,
    Usage,
)

__all__ = [
    "Conversation",
    "Converted",
    "Finding",
    "Grade",
    "Grades",
    "Loss",
    "Page",
    "Recording",
    "Report",
    "Source",
    "Step",
    "Task",
    "TurnlintError",
    "TurnlintWarning",
    "Usage",
    "check",
    "convert",
    "grade",
    "redact",
    "render",
    "save",
    "show",
]
