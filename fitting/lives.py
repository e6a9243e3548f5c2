"""Reads the invented lives. README.md describes their format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("lives")
TODAY = date(2027, 1, 13)  # any day serves; a fixed one makes a fit repeatable


@dataclass
class Memory:
    id: str
    text: str
    when: str
    sort: str
    project: str | None = None
    general: bool = False
    importance: float = 0.5
    tags: list[str] = field(default_factory=list)
    opinion: bool = False
    replaces: list[str] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)


@dataclass
class Question:
    text: str
    kind: str
    project: str | None = None
    answers: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    why: str | None = None  # nothing answers it


@dataclass
class Life:
    name: str
    owner: str | None
    memories: list[Memory]
    questions: list[Question]

    @property
    def shape(self) -> str:
        """The last word of its file's name, such as `tastes`, `reading` or `chat`, or else a trade."""
        return self.name.rpartition("-")[2]

    def earlier(self, ids: list[str]) -> set[str]:
        """What these memories put out of date, directly or not."""
        found, wanted = set(), set(ids)
        for memory in reversed(self.memories):
            if memory.id in wanted | found:
                found |= {*memory.replaces, *memory.supersedes}
        return found | {memory.id for memory in self.memories if found.intersection(memory.repeats)}

    def stale(self, question: Question) -> set[str]:
        return set() if question.kind == "past" else self.earlier(question.answers) - set(question.answers)


def day(when: str, today: date = TODAY) -> date:
    """`-3d` is three days ago, and `-3m` the 15th of the month three months ago."""
    count = int(when[:-1])
    if when.endswith("d"):
        return today + timedelta(count)
    year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
    return date(year, month + 1, 15)


def dated(text: str, today: date = TODAY) -> str:
    """With each `{+1:%-d %B}` as the day that it stands for."""
    return re.sub(r"\{([+-]?\d+):(%[^}]*)\}", lambda found: day(found[1] + "d", today).strftime(found[2]), text)


def lives(*groups: str) -> Iterator[Life]:
    for group in groups:
        yield from map(read, sorted((FOLDER / group).glob("*.txt")))


def read(path: Path) -> Life:
    life = Life(path.stem, None, [], [])
    for line in filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines())):
        labels, _, text = line.replace("\\n", "\n").partition(" : ")
        first, *others = labels.split()
        if first == "owner:":
            life.owner = None if others == ["-"] else " ".join(others)
        elif first == "?":
            life.questions.append(Question(text, others[0], **dict(map(_label, others[1:]))))
        elif first != "about:":
            life.memories.append(Memory(first, text, others[0], others[1], **dict(map(_label, others[2:]))))
    return life


def _label(word: str) -> tuple[str, Any]:
    sign, rest = word[0], word[1:]
    if lists := {"=": "answers", "~": "related", "#": "tags"}.get(sign):
        return lists, rest.split(",")
    if sign in "@!":
        return ("project", rest) if sign == "@" else ("importance", float(rest))
    name, _, value = word.partition("=")
    return name, value if name == "why" else value.split(",") if value else True
