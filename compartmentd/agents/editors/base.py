"""What every editor shares. An edit is a splice into the original text, so no byte outside it is written anew.

Config files hold credentials, so these errors name a file, a line or a key, and never quote a value.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from compartmentd.errors import CompartmentError

Key = str | int
KeyPath = Sequence[Key]

BOM = "\ufeff"
_ABSENT: Any = object()

_REST_OF_LINE = re.compile(r"[^\r\n]*")


class ConfigError(CompartmentError):
    """Another program's file was not changed."""

    code = "config_not_changed"


class BrokenConfig(ConfigError):
    code = "broken_config"
    hint = "it was left as it is: mend it, then try again"


class Malformed(Exception):
    """The text is not of the editor's syntax."""

    def __init__(self, line: int | None) -> None:
        self.line = line


class OutOfReach(Exception):
    """A value has no text of its own to edit, as when a YAML alias supplies it."""


class Editor(ABC):
    """One config's text. A path is a sequence of mapping keys and list positions.

    `data` is the config as plain dicts, lists and scalars. Read it freely; change it only through the methods.
    """

    syntax: ClassVar[str]

    def __init__(self, text: str = "", name: str = "the config") -> None:
        self._name = name
        self._bom = BOM if text.startswith(BOM) else ""
        # A file with mixed line endings is edited as it is.
        endings = set(re.findall(r"\r\n?|\n", text))
        self._newline = endings.pop() if len(endings) == 1 else "\n"
        self._text = text.removeprefix(BOM).replace(self._newline, "\n")
        try:
            self.data = self._parse(self._text)
        except Malformed as fault:
            where = f" (line {fault.line})" if fault.line else ""
            raise BrokenConfig(f"{name} is not valid {self.syntax}{where}") from None
        except RecursionError:
            raise BrokenConfig(f"{name} is nested too deeply") from None

    def render(self) -> str:
        return self._bom + self._text.replace("\n", self._newline)

    def get(self, path: KeyPath, default: Any = None) -> Any:
        value = self.data
        for key in path:
            in_mapping = isinstance(value, dict) and key in value
            in_list = isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value)
            if not (in_mapping or in_list):
                return default
            value = value[key]
        return value

    def set(self, path: KeyPath, value: Any) -> None:
        """Make `path` hold `value`, creating the mappings on the way to it."""
        old = self.get(path, _ABSENT)
        if old is _ABSENT:
            self._create(path, value)
        elif isinstance(old, dict) and isinstance(value, dict):
            # Key by key, so that the comments beside what stays are kept.
            for key, item in value.items():
                self.set((*path, key), item)
            for key in old.keys() - value.keys():
                self.delete((*path, key))
        elif old != value or type(old) is not type(value):
            self._apply(path, value, exists=True)

    def delete(self, path: KeyPath) -> None:
        """Take out a key or a list position, if it is there."""
        if self.get(path, _ABSENT) is not _ABSENT:
            self._apply(path, _ABSENT, exists=True)

    def append(self, path: KeyPath, value: Any) -> None:
        """Add `value` at the end of the list at `path`, creating the list if need be."""
        items = self.get(path)
        if items is None:
            self.set(path, [value])
        elif isinstance(items, list):
            self._apply((*path, len(items)), value, exists=False)
        else:
            raise self._wrong_shape(path, "a list")

    def remove(self, path: KeyPath, value: Any) -> None:
        """Take every item that equals `value` out of the list at `path`."""
        while isinstance(items := self.get(path), list) and value in items:
            self.delete((*path, items.index(value)))

    def spelling(self, path: KeyPath) -> str | None:
        """How the value at `path` is written, if it has a text of its own."""
        try:
            start, end = self._span(path)
        except OutOfReach:
            return None
        return self._text[start:end]

    def respell(self, path: KeyPath, spelling: str) -> None:
        """Give `path` a value that `spelling` once returned, in those very characters."""
        try:
            text = self._respelled(path, spelling)
            respelled = type(self)(text)
        except BrokenConfig, OutOfReach:
            raise self._cannot_edit(path) from None
        if path and not self._is_meant(respelled.data, path, respelled.get(path)):
            raise self._cannot_edit(path)
        self._text, self.data = text, respelled.data

    def _create(self, path: KeyPath, value: Any) -> None:
        parent = self.get(path[:-1])
        if isinstance(parent, dict):
            self._apply(path, value, exists=False)
        elif parent is None and len(path) > 1:
            self.set(path[:-1], {path[-1]: value})
        else:
            raise self._wrong_shape(path[:-1], "a mapping")

    def _apply(self, path: KeyPath, value: Any, *, exists: bool) -> None:
        """Edit the text, and keep the result only if it reads back as exactly the change that was meant."""
        try:
            if value is _ABSENT:
                text = self._deleted(path)
            else:
                text = self._replaced(path, value) if exists else self._inserted(path, value)
            data = self._parse(text)
        except Malformed, OutOfReach:
            raise self._cannot_edit(path) from None
        if not self._is_meant(data, path, value):
            raise self._cannot_edit(path)
        self._text, self.data = text, data

    def _is_meant(self, data: Any, path: KeyPath, value: Any) -> bool:
        return self._same(data, _changed(self.data, path, value))

    def _span(self, path: KeyPath) -> tuple[int, int]:
        raise OutOfReach

    def _respelled(self, path: KeyPath, spelling: str) -> str:
        start, end = self._span(path)
        return self._text[:start] + spelling + self._text[end:]

    def _wrong_shape(self, path: KeyPath, shape: str) -> BrokenConfig:
        return BrokenConfig(f"in {self._name}, {_dotted(path)} is not {shape}")

    def _cannot_edit(self, path: KeyPath) -> ConfigError:
        return ConfigError(
            f"in {self._name}, {_dotted(path)} cannot be edited without changing something else",
            hint="look for a repeated key or an alias there, or make this change by hand",
        )

    def _same(self, found: Any, meant: Any) -> bool:
        return bool(found == meant)

    @abstractmethod
    def _parse(self, text: str) -> Any:
        """The text as plain data; an empty mapping if it holds nothing. Raises Malformed."""

    @abstractmethod
    def _replaced(self, path: KeyPath, value: Any) -> str: ...

    @abstractmethod
    def _inserted(self, path: KeyPath, value: Any) -> str:
        """The text with a new last entry in the mapping or list at `path[:-1]`."""

    @abstractmethod
    def _deleted(self, path: KeyPath) -> str: ...


def _changed(data: Any, path: KeyPath, value: Any) -> Any:
    key, copy = path[0], data.copy()
    if len(path) > 1:
        copy[key] = _changed(data[key], path[1:], value)
    elif value is _ABSENT:
        del copy[key]
    elif isinstance(copy, list) and key == len(copy):
        copy.append(value)
    else:
        copy[key] = value
    return copy


def _dotted(path: KeyPath) -> str:
    return "`" + ".".join(map(str, path)) + "`" if path else "the top level"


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

    def _span(self, path: KeyPath) -> tuple[int, int]:
        collection = self._collection(path[:-1])
        if not path:
            return collection.start, collection.end
        entry = collection.entry(path[-1])
        return entry.value_start, entry.end

    def _replaced(self, path: KeyPath, value: Any) -> str:
        entry = self._collection(path[:-1]).entry(path[-1])
        written = self._written(value, self._own_line_margin(entry))
        return self._text[: entry.value_start] + written + self._text[entry.end :]

    def _inserted(self, path: KeyPath, value: Any) -> str:
        text, collection = self._text, self._collection(path[:-1])
        label = "" if isinstance(path[-1], int) else self._written(path[-1], None) + ": "
        close = collection.end - 1
        tail = len(text[:close].rstrip())
        below = line_end(text, tail)  # where a new line can go, if the closing bracket is further down
        if not collection.entries:
            step, outer, inside = self._indent_step(), margin_at(text, collection.start), collection.start + 1
            if step is None or (tail > inside and below > close):
                return text[:inside] + label + self._written(value, None) + text[inside:]
            line = f"\n{outer}{step}{label}{self._written(value, outer + step)}"
            if tail > inside:
                return text[:below] + line + text[below:]
            return f"{text[:inside]}{line}\n{outer}{text[close:]}"
        last = collection.entries[-1]
        margin = self._own_line_margin(last) if below < close else None
        item = label + self._written(value, margin)
        if margin is None:
            return f"{text[: last.end]}, {item}{text[last.end :]}"
        if self._comma.match(text, last.end):
            return f"{text[:below]}\n{margin}{item},{text[below:]}"
        return f"{text[: last.end]},{text[last.end : below]}\n{margin}{item}{text[below:]}"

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


def with_last_lines(text: str, lines: str) -> str:
    """It ends as the text did, with a line break or without, so that `cut` can give the text back."""
    if text and not text.endswith("\n"):
        return f"{text}\n{lines}"
    return text + lines + ("\r\n" if text.endswith("\r\n") else "\n")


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
