"""YAML, spliced at the positions that ruamel.yaml reports.

Its own writer indents the whole file anew, and drops the comment that follows a deleted key.
"""

import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent, MappingStartEvent, NodeEvent, ScalarEvent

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
    line_end,
    line_start,
    with_last_lines,
)

_GAP = r"(?:\s++|#[^\r\n]*+)*+"
_THROUGH_COLON = re.compile(_GAP + ":?")
_THROUGH_DASH = re.compile(r"(?:---|[&!]\S*+|\s++|#[^\r\n]*+)*+-")
_FIRST_INDENT = re.compile(r"^\w.*:\s*\n( +)\w", re.MULTILINE)
# YAML 1.1 readers, which many programs use, take these words for booleans or null.
_PLAIN_KEY = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z_][\w-]*", re.IGNORECASE | re.ASCII)


class YamlEditor(SplicingEditor):
    syntax = "YAML"
    _comma = re.compile(_GAP + ",")

    def _parse(self, text: str) -> Any:
        try:
            data = _yaml().load(text)
        except (YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            raise Malformed(mark.line + 1 if mark else None) from None
        return {} if data is None else data

    def _collection(self, path: KeyPath) -> Collection:
        collections = _Outline(self._text).collections
        if tuple(path) not in collections:
            raise OutOfReach
        return collections[tuple(path)]

    def _replaced(self, path: KeyPath, value: Any) -> str:
        text, collection = self._text, self._collection(path[:-1])
        if collection.bracketed:
            return super()._replaced(path, value)
        entry = collection.entry(path[-1])
        inline, below = self._block_value(path[-1], value, self._margin(entry))
        end = line_end(text, entry.end)
        return text[: entry.value_start] + inline + text[entry.end : end] + below + text[end:]

    def _inserted(self, path: KeyPath, value: Any) -> str:
        text = self._text
        if not _Outline(text).collections:
            return with_last_lines(text, self._block_entry(path[0], value, "")[1:])
        collection = self._collection(path[:-1])
        if not collection.entries and len(path) > 1 and isinstance(path[-1], str):
            return self._replaced(path[:-1], {path[-1]: value})
        if collection.bracketed:
            return super()._inserted(path, value)
        last = collection.entries[-1]
        end, lines = line_end(text, last.end), self._block_entry(path[-1], value, self._margin(last))
        appended = text[:end] + lines + text[end:]
        if self._is_meant(self._parse(appended), path, value):
            return appended
        # The line breaks that end a block of text can be part of its value, so the new entry goes above that one.
        above = len(text[: line_start(text, last.start)].removesuffix("\n").removesuffix("\r"))
        return text[:above] + lines + text[above:] if above else f"{lines[1:]}\n{text}"

    def _deleted(self, path: KeyPath) -> str:
        collection = self._collection(path[:-1])
        if collection.bracketed:
            return super()._deleted(path)
        entry = collection.entry(path[-1])
        text = cut(self._text, entry.start, entry.end)
        if len(collection.entries) > 1 or len(path) == 1:
            return text
        # A block with no entries would read as null.
        opening = self._collection(path[:-2]).entry(path[-2]).value_start
        return text[:opening] + (" []" if isinstance(path[-1], int) else " {}") + text[opening:]

    def _margin(self, entry: Entry) -> str:
        return " " * (entry.start - line_start(self._text, entry.start))

    def _block_entry(self, key: Key, value: Any, margin: str) -> str:
        if isinstance(key, int):
            return f"\n{margin}- {self._written(value, None)}"
        name = key if _PLAIN_KEY.fullmatch(key) else self._written(key, None)
        return f"\n{margin}{name}:" + "".join(self._block_value(key, value, margin))

    def _block_value(self, key: Key, value: Any, margin: str) -> tuple[str, str]:
        """What goes on the key's own line, and what goes below it."""
        if isinstance(key, int) or not isinstance(value, dict) or not value:
            return " " + self._written(value, None), ""
        step = found[1] if (found := _FIRST_INDENT.search(self._text)) else "  "
        return "", "".join(self._block_entry(name, item, margin + step) for name, item in value.items())


class _Outline:
    """Where each collection and its entries stand. In a block, a value starts right after its colon or dash."""

    def __init__(self, text: str) -> None:
        self.collections: dict[tuple[Key, ...], Collection] = {}
        self._text = text
        self._events: Iterator[Any] = _yaml().parse(text)
        for event in self._events:
            if isinstance(event, NodeEvent):
                self._node(event, (), 0)

    def _node(self, event: Any, path: tuple[Key, ...], earliest: int) -> int:
        """Record the node that `event` opens, and return where its text ends."""
        if not isinstance(event, CollectionStartEvent):
            if isinstance(event, ScalarEvent) and not (event.value or event.style or event.anchor or event.tag):
                return earliest
            start, end = event.start_mark.index, event.end_mark.index
            return int(start) + len(self._text[start:end].rstrip())
        return self._entries(event, path)

    def _entries(self, opening: Any, path: tuple[Key, ...]) -> int:
        bracketed = bool(opening.flow_style)
        start = opening.end_mark.index - 1 if bracketed else opening.start_mark.index
        collection = self.collections[path] = Collection(start, start, bracketed=bracketed)
        while not isinstance(event := next(self._events), CollectionEndEvent):
            key: Key = len(collection.entries)
            start = value_start = event.start_mark.index
            if isinstance(opening, MappingStartEvent):
                if isinstance(event, CollectionStartEvent):
                    raise OutOfReach
                key, value_start = getattr(event, "value", ""), end_of(_THROUGH_COLON, self._text, event.end_mark.index)
                event = next(self._events)
            elif not bracketed:
                value_start = end_of(_THROUGH_DASH, self._text, collection.end)
                start = value_start - 1
            collection.end = self._node(event, (*path, key), value_start)
            if bracketed:
                value_start = min(event.start_mark.index, collection.end)
            collection.entries.append(Entry(key, start, value_start, collection.end))
        if bracketed:
            collection.end = event.end_mark.index
        return collection.end


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)
