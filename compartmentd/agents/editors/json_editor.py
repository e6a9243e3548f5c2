"""JSON, JSON with comments, and JSON5.

pyjson5 decides what is valid and what it means. The patterns here only find places in text that it has accepted:
the parsers that keep comments are pure Python, and take seconds on a `~/.claude.json` of a few megabytes.
"""

import json
import re
from contextlib import suppress
from typing import Any

import pyjson5

from compartmentd.agents.editors.base import (
    Collection,
    Entry,
    Key,
    KeyPath,
    Malformed,
    OutOfReach,
    SplicingEditor,
    cut,
    end_of,
    with_last_lines,
)

MAX_DEPTH = 200

_COMMENT = r"//[^\r\n\u2028\u2029]*+|/\*.*?\*/"
_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_GAP = re.compile(rf"(?:[\s\ufeff]++|{_COMMENT})*+", re.DOTALL)
_SCALAR = re.compile(rf"{_STRING}|[^\s,:/\]}}]++", re.DOTALL)
_THROUGH_BRACKET = re.compile(rf"""(?:[^"'/\[\]{{}}]++|{_STRING}|{_COMMENT})*+.""", re.DOTALL)
_FIRST_INDENT = re.compile(r"""^[ \t]+(?=["'\w{\[])""", re.MULTILINE)


class JsonEditor(SplicingEditor):
    syntax = "JSON"
    _comma = re.compile(_GAP.pattern + ",", re.DOTALL)

    def _parse(self, text: str) -> Any:
        if _holds_nothing(text):
            return {}
        try:
            return _decode(text)
        except pyjson5.Json5NestingTooDeep:
            raise RecursionError from None
        except pyjson5.Json5DecoderException as error:
            near = re.search(r"near (\d+)", error.message or "")
            raise Malformed(text.count("\n", 0, int(near[1])) + 1 if near else None) from None

    def _inserted(self, path: KeyPath, value: Any) -> str:
        if _holds_nothing(self._text):
            return with_last_lines(self._text, self._written({path[0]: value}, ""))
        return super()._inserted(path, value)

    def _span(self, path: KeyPath) -> tuple[int, int]:
        if not _holds_nothing(self._text):
            return super()._span(path)
        if path:
            raise OutOfReach
        return 0, 0

    def _respelled(self, path: KeyPath, spelling: str) -> str:
        return super()._respelled(path, spelling) if spelling else cut(self._text, *self._span(path))

    def _indent_step(self) -> str:
        found = _FIRST_INDENT.search(self._text)
        return found[0] if found else "  "

    def _collection(self, path: KeyPath) -> Collection:
        collection = _scan(self._text, end_of(_GAP, self._text, 0))
        for key in path:
            collection = _scan(self._text, collection.entry(key).value_start)
        return collection


def _decode(text: str) -> Any:
    # JavaScript programs write half a surrogate pair when they cut a string short, and pyjson5 refuses that.
    with suppress(ValueError):
        return json.loads(text)
    return pyjson5.decode(text, maxdepth=MAX_DEPTH)


def _holds_nothing(text: str) -> bool:
    return _GAP.fullmatch(text) is not None


def _scan(text: str, start: int) -> Collection:
    """The entries of the object or array that opens at `start`."""
    entries: list[Entry] = []
    position = end_of(_GAP, text, start + 1)
    while text[position] not in "]}":
        key: Key = len(entries)
        value_start = position
        if text[start] == "{":
            key_end = end_of(_SCALAR, text, position)
            (key,) = _decode(f"{{{text[position:key_end]}: 0}}")
            value_start = end_of(_GAP, text, end_of(_GAP, text, key_end) + 1)
        entries.append(Entry(key, position, value_start, _value_end(text, value_start)))
        position = end_of(_GAP, text, entries[-1].end)
        if text[position] == ",":
            position = end_of(_GAP, text, position + 1)
    return Collection(start, position + 1, entries)


def _value_end(text: str, position: int) -> int:
    if text[position] not in "[{":
        return end_of(_SCALAR, text, position)
    depth, position = 1, position + 1
    while depth:
        position = end_of(_THROUGH_BRACKET, text, position)
        depth += 1 if text[position - 1] in "[{" else -1
    return position
