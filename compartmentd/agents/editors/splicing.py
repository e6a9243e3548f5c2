"""Edits as splices into the original text, so that no byte outside the edit is written anew.

This covers collections between brackets: all of JSON, and the flow style of YAML.
"""

import json
import re
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from compartmentd.agents.editors.base import Editor, Key, KeyPath, OutOfReach

_REST_OF_LINE = re.compile(r"[^\r\n]*")


@dataclass
class Entry:
    """Where one key and its value, or one list item, stands in the text."""

    key: Key
    start: int
    value_start: int
    end: int


@dataclass
class Collection:
    start: int
    end: int = 0
    entries: list[Entry] = field(default_factory=list)
    bracketed: bool = True

    def entry(self, key: Key) -> Entry:
        # Of a repeated key, parsers take the last.
        for entry in reversed(self.entries):
            if entry.key == key:
                return entry
        raise OutOfReach


class SplicingEditor(Editor):
    # Matches from the end of an entry through its comma, across white space and comments.
    _comma: ClassVar[re.Pattern[str]]

    @abstractmethod
    def _collection(self, path: KeyPath) -> Collection: ...

    def _indent_step(self) -> str | None:
        """One level of indentation for what is written between brackets, or None to keep it on one line."""
        return None

    def _replaced(self, path: KeyPath, value: Any) -> str:
        entry = self._collection(path[:-1]).entry(path[-1])
        written = self._written(value, self._own_line_margin(entry))
        return self._text[: entry.value_start] + written + self._text[entry.end :]

    def _inserted(self, path: KeyPath, value: Any) -> str:
        text, collection = self._text, self._collection(path[:-1])
        label = "" if isinstance(path[-1], int) else self._written(path[-1], None) + ": "
        close = collection.end - 1
        tail = len(text[:close].rstrip())
        if not collection.entries:
            step, outer = self._indent_step(), margin_at(text, collection.start)
            if step is None:
                return text[: collection.start + 1] + label + self._written(value, None) + text[collection.start + 1 :]
            return f"{text[:tail]}\n{outer}{step}{label}{self._written(value, outer + step)}\n{outer}{text[close:]}"
        last = collection.entries[-1]
        margin = self._own_line_margin(last)
        item = label + self._written(value, margin)
        if margin is None:
            return f"{text[: last.end]}, {item}{text[last.end :]}"
        if self._comma.match(text, last.end):
            return f"{text[:tail]}\n{margin}{item},{text[tail:]}"
        return f"{text[: last.end]},{text[last.end : tail]}\n{margin}{item}{text[tail:]}"

    def _deleted(self, path: KeyPath) -> str:
        text, collection = self._text, self._collection(path[:-1])
        entry = collection.entry(path[-1])
        position = collection.entries.index(entry)
        if comma := self._comma.match(text, entry.end):
            text = cut(text[: comma.end() - 1] + text[comma.end() :], entry.start, entry.end)
        elif position and (comma := self._comma.match(text, collection.entries[position - 1].end)):
            text = cut(text, entry.start, entry.end)
            text = text[: comma.end() - 1] + text[comma.end() :]
        else:
            text = cut(text, entry.start, entry.end)
        close = collection.end - 1 - (len(self._text) - len(text))
        if text[collection.start + 1 : close].isspace():
            return text[: collection.start + 1] + text[close:]
        return text

    def _own_line_margin(self, entry: Entry) -> str | None:
        before = self._text[line_start(self._text, entry.start) : entry.start]
        return None if before.strip() else before

    def _written(self, value: Any, margin: str | None) -> str:
        step = None if margin is None else self._indent_step()
        return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", f"\n{margin}")


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    return end_of(_REST_OF_LINE, text, position)


def end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    if found is None:
        raise OutOfReach
    return found.end()


def margin_at(text: str, position: int) -> str:
    line = text[line_start(text, position) : position]
    return line[: len(line) - len(line.lstrip())]


def cut(text: str, start: int, end: int) -> str:
    """The text without a span, and without its line if nothing else stood there."""
    first, last = line_start(text, start), line_end(text, end)
    if text[first:start].strip():
        return text[:start].rstrip(" ") + text[end:]
    if text[end:last].strip():
        return text[:start] + text[end:].lstrip(" ")
    if first == 0:
        return text[last:].removeprefix("\r").removeprefix("\n")
    return text[: first - 1].removesuffix("\r") + text[last:]
