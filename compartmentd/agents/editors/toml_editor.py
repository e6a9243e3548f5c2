"""TOML, through tomlkit.

tomlkit counts a comment above a table's header as the end of the table before it. So a new table goes at the end of
the file, where it parts no comment from its header, and a deleted table leaves its closing comments behind.
"""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from difflib import SequenceMatcher
from functools import reduce
from itertools import dropwhile, takewhile
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from compartmentd.agents.editors.base import Editor, Key, KeyPath, Malformed, OutOfReach, with_last_lines


class TomlEditor(Editor):
    syntax = "TOML"

    def _parse(self, text: str) -> Any:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            line = re.search(r"at line (\d+)", str(error))
            raise Malformed(int(line[1]) if line else None) from None

    def _same(self, found: Any, meant: Any) -> bool:
        # A table that only its subtables' headers name goes with the last of them.
        return bool(_without_empty_tables(found) == _without_empty_tables(meant))

    def _replaced(self, path: KeyPath, value: Any) -> str:
        return self._edited(path, lambda parent, key: parent.__setitem__(key, _inline(value)))

    def _inserted(self, path: KeyPath, value: Any) -> str:
        if isinstance(path[-1], int):
            return self._edited(path, lambda parent, _: parent.append(value))
        if isinstance(value, dict) and all(isinstance(key, str) for key in path):
            table = value
            for key in reversed(path):
                table = {key: table}
            text = with_last_lines(self._text, "\n" * bool(self._text) + tomlkit.dumps(table).removesuffix("\n"))
            # An inline table cannot be extended by a header.
            with suppress(Malformed):
                self._parse(text)
                return text
        if braces := self._inline_table(path[:-1]):
            tail = len(braces[:-1].rstrip())
            pair = ", " * (tail > 1) + _pair(path[-1], _inline(value))
            return self._replaced(path[:-1], tomlkit.value(braces[:tail] + pair + braces[tail:]))
        return self._replaced(path, value)

    def _deleted(self, path: KeyPath) -> str:
        if braces := self._inline_table(path[:-1]):
            pair = _pair(path[-1], self._item(path))
            head, found, tail = braces.rpartition(pair)
            if found and tail.strip() == "}" and head.endswith(("{", ", ")):  # as `_inserted` writes one
                return self._replaced(path[:-1], tomlkit.value(head.removesuffix(", ") + tail))
        before = self._text.splitlines(keepends=True)
        after = self._edited(path, lambda parent, key: parent.__delitem__(key)).splitlines(keepends=True)
        lines: list[str] = []
        for change, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes():
            lines += _closing_comments(before[start:end]) if change == "delete" else after[new_start:new_end]
        text = "".join(lines)
        if text.endswith("\n\n") and not self._text.endswith("\n\n"):
            text = text[:-1]
        return text if self._text.endswith("\n") else text.removesuffix("\n")

    def _inline_table(self, path: KeyPath) -> str | None:
        """Its text, if `path` holds one. tomlkit would space it anew at each edit."""
        item = self._item(path)
        return item.as_string() if isinstance(item, InlineTable) else None

    def _item(self, path: KeyPath) -> Any:
        return reduce(getitem, path, self._document())

    def _edited(self, path: KeyPath, change: Callable[[Any, Key], None]) -> str:
        document = self._document()
        try:
            change(reduce(getitem, path[:-1], document), path[-1])
        except TOMLKitError:
            raise OutOfReach from None
        return str(document.as_string())

    def _document(self) -> Any:
        try:
            return tomlkit.parse(self._text)
        except TOMLKitError:
            raise OutOfReach from None


def _inline(value: Any) -> Any:
    if not isinstance(value, dict) or isinstance(value, InlineTable):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table


def _pair(key: Key, value: Any) -> str:
    return f"{tomlkit.key(str(key)).as_string()} = {tomlkit.item(value).as_string()}"


def _closing_comments(lines: list[str]) -> list[str]:
    closing = list(takewhile(lambda line: line.isspace() or line.lstrip().startswith("#"), reversed(lines)))
    return list(dropwhile(str.isspace, reversed(closing)))


def _without_empty_tables(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: kept for key, item in value.items() if (kept := _without_empty_tables(item)) != {}}
