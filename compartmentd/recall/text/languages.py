"""Finds the phrases of `languages.toml` in a text. All languages are tried at once, since people mix them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from compartmentd.recall.text.folding import normalized, unaccented
from compartmentd.recall.text.terms import IDEOGRAPHS, UNSPACED, WORD

ROLES = (
    "partner",
    "mother",
    "father",
    "son",
    "daughter",
    "sister",
    "brother",
    "grandparent",
    "in_law",
    "dog",
    "cat",
    "boss",
)
# People leave accents out. A shorter phrase would then be another word: `mẹ` is not `me`.
MIN_UNACCENTED = 5

_TABLES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_WITHOUT_SPACES = re.compile(f"[{IDEOGRAPHS}{UNSPACED}]")


class Phrase(NamedTuple):
    start: int
    end: int
    meanings: tuple[str, ...]  # rows of the table; for a weekday, `weekday0` to `weekday6`


def _row(table: dict[str, str], name: str) -> list[str]:
    return [phrase.strip() for phrase in table[name].split(",")] if name in table else []


def _numbered(name: str) -> Iterator[tuple[int, str]]:
    for table in _TABLES.values():
        for number, spellings in enumerate(_row(table, name)):
            yield from ((number, spelling) for spelling in spellings.split("/"))


def _meanings() -> dict[str, tuple[str, ...]]:
    rows = [(f"weekday{number}", spelling) for number, spelling in _numbered("weekdays")]
    for table in _TABLES.values():
        names = [name for name in table if name not in ("fillers", "negations", "months", "weekdays")]
        rows += [(name, phrase) for name in names for phrase in _row(table, name)]
    meanings: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name, phrase in rows:
        meanings[phrase][name] = None
        if len(phrase) >= MIN_UNACCENTED and not _WITHOUT_SPACES.search(phrase):
            meanings[unaccented(phrase)][name] = None
    return {phrase: tuple(names) for phrase, names in meanings.items()}


ENGLISH_FILLERS = frozenset(_row(_TABLES["en"], "fillers"))
FILLERS = frozenset(word for table in _TABLES.values() for word in _row(table, "fillers"))
NEGATIONS = frozenset(word for table in _TABLES.values() for word in _row(table, "negations"))
MONTHS = {unaccented(spelling): number + 1 for number, spelling in _numbered("months")}

_MEANINGS = _meanings()
_UNSPACED = re.compile("|".join(sorted(filter(_WITHOUT_SPACES.match, _MEANINGS), key=len, reverse=True)))
_FIRST_WORDS = frozenset(phrase.split()[0] for phrase in _MEANINGS)
_MOST_WORDS = max(len(phrase.split()) for phrase in _MEANINGS)


def phrases(text: str) -> list[Phrase]:
    """The longest of those that overlap. The positions are those of the text in NFC."""
    text = normalized("NFC", text)
    found = [] if text.isascii() else [Phrase(*m.span(), _MEANINGS[m[0]]) for m in _UNSPACED.finditer(text)]
    matches = list(WORD.finditer(text))
    words, taken = [match[0].lower() for match in matches], 0
    for at in (at for at, word in enumerate(words) if word in _FIRST_WORDS):
        for end in range(min(at + _MOST_WORDS, len(words)), at, -1) if at >= taken else ():
            if meanings := _MEANINGS.get(" ".join(words[at:end])):
                found.append(Phrase(matches[at].start(), matches[end - 1].end(), meanings))
                taken = end
                break
    return found


def meanings_in(text: str) -> list[str]:
    return list(dict.fromkeys(meaning for phrase in phrases(text) for meaning in phrase.meanings))


def roles_in(text: str) -> list[str]:
    return [meaning for meaning in meanings_in(text) if meaning in ROLES]
