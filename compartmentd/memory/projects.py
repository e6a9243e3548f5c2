"""Which of the projects that memories name is the caller's.

A memory names a project by a *label*: the hashes of the marks that its repository had at the time
(`protocol/repository.py`), and its name, as in `3f9a61c02b7ea41d.07e5c9b3d2f41a68/lantern`. So one project has several
labels over time and across machines, and those that share a mark are the same project.
"""

import re
from collections.abc import Iterable
from hashlib import sha256
from unicodedata import normalize
from urllib.parse import unquote

from compartmentd.protocol.repository import MAX_NAME

MAX_MARKS, MAX_NAMES = 16, 3
_LABEL = re.compile(rf"[0-9a-f]{{16}}(\.[0-9a-f]{{16}}){{0,{MAX_MARKS - 1}}}/[^/]{{1,{MAX_NAME}}}")


def label_of(name: str, marks: Iterable[str]) -> str:
    hashes = {sha256(normalize("NFC", unquote(mark)).casefold().encode()).hexdigest()[:16] for mark in marks}
    shown = "".join(c for c in normalize("NFC", name) if c.isprintable() and c != "/")
    return f"{'.'.join(sorted(hashes))}/{shown[:MAX_NAME] or 'unnamed'}"


def is_label(value: object) -> bool:
    return isinstance(value, str) and _LABEL.fullmatch(value) is not None


def marks_of(label: str) -> list[str]:
    return label.partition("/")[0].split(".")


def name_of(label: str) -> str:
    return label.partition("/")[2]


def is_named_in(label: str, text: str) -> bool:
    name, text = name_of(label).casefold(), text.casefold()
    return name in text and re.search(rf"(?<![a-z\d]){re.escape(name)}(?![a-z\d])", text) is not None


class Project:
    """The caller's, with every mark that `known` labels tie to its own.

    A memory that was stored before its repository had a remote is tied to a clone by any that was stored after.
    """

    def __init__(self, label: str | None, known: Iterable[str]) -> None:
        self._label = label
        self._marks = set(marks_of(label)) if label else set()
        apart = [marks_of(each) for each in known] if label else []
        while tied := [marks for marks in apart if not self._marks.isdisjoint(marks)]:
            apart = [marks for marks in apart if self._marks.isdisjoint(marks)]
            self._marks.update(*tied)

    def is_among(self, labels: Iterable[str]) -> bool:
        return any(not self._marks.isdisjoint(marks_of(label)) for label in labels)

    def names(self, labels: Iterable[str]) -> str:
        """This project goes by the name that it has now, and any other by the one that was stored."""
        names = sorted({name_of(self._label if self._label and self.is_among([each]) else each) for each in labels})
        more = f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else ""
        return ", ".join(names[:MAX_NAMES]) + more
