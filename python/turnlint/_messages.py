"""Writes messages as JSON, with the objects of an SDK among them."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable as IterableType
from collections.abc import Mapping as MappingType
from pathlib import Path
from typing import Any, Iterable, Mapping, Union

from ._results import Recording, StrPath, write

Messages = Union[Iterable[object], Mapping[str, object]]
Source = Union[StrPath, Messages, Recording]


def save(messages: Messages | Recording, path: StrPath, **fields: object) -> Path:
    """Write `messages` to `path` as a recording, and return the path.

    `fields` are the rest of the request, such as `tools`, `model` or Anthropic's `system`. A
    `.jsonl` file gets one line. Nothing is redacted.
    """
    if isinstance(messages, (str, bytes, os.PathLike)):
        raise TypeError("save takes the messages first, and then the path")
    if isinstance(messages, Recording):
        messages = messages.data
    if fields:
        request = messages if isinstance(messages, MappingType) else {"messages": messages}
        messages = {**fields, **request}
    is_lines = any(suffix in (".jsonl", ".ndjson") for suffix in Path(path).suffixes)
    return write(encode(messages, indent=None if is_lines else 2), path)


def encode(messages: object, indent: int | None = 2) -> bytes:
    """Return `messages` as JSON in UTF-8, ending in a line break."""
    if isinstance(messages, (list, tuple)) and any(
        isinstance(it, os.PathLike) or isinstance(it, str) and os.path.isfile(it) for it in messages
    ):
        raise TypeError("a list is taken for messages; pass one path at a time")
    text = json.dumps(messages, default=_plain, ensure_ascii=False, indent=indent)
    # `str.splitlines` breaks lines at these, and half a character cannot be encoded.
    escapes = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    return (text.translate(escapes) + "\n").encode(errors="backslashreplace")


def _plain(item: Any) -> object:
    """Return what stands in JSON for an object that is not a dict, a list or a scalar."""
    if hasattr(item, "model_dump"):
        return item.model_dump(mode="json", by_alias=True, exclude_none=True)
    if hasattr(item, "to_dict"):
        return item.to_dict()
    if dataclasses.is_dataclass(item):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    if isinstance(item, MappingType):
        return dict(item)
    if isinstance(item, IterableType) and not isinstance(item, (bytes, bytearray)):
        return list(item)
    raise TypeError(
        f"cannot write a value of type {type(item).__name__} in a recording; "
        "use a dict, a list, a dataclass, or an object with model_dump() or to_dict()"
    )
