"""The words around a label."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from compartmentd.scanner import values
from compartmentd.scanner.vocabulary import UNSPACED, Grammar, lower

STOP = "."
_TOKEN = (
    rf"(?P<quoted>{values.QUOTED})|(?P<unspaced>[{UNSPACED}]+)"
    r"|(?P<mark>\*\*|=>|->|[:=,;—→¿¡\n]|\((?![^\s)]{1,20}\)[A-Za-z0-9]))"
    r"|(?P<prefix>[\u0590-\u06ff]{1,2})ـ?[-־]?(?=[!-~]{3})"  # Hebrew and Arabic write "to" against the next word
    rf"|(?P<bare>{values.BARE})|\S"
)
_ABBREVIATION = re.compile(r"(?:Dr|Mrs?|Ms|St|Sra?|Mme|Prof|Hr|Fr|Nr|No|Inc|Ltd|vs|bzw|ул|[A-Z]|(?:\w\.)+\w)\.")
_STOPS = frozenset("\n.。！？؟।!?")
_SAME = {"،": ",", "؛": ";"}


class Token(NamedTuple):
    start: int
    end: int
    text: str
    word: str  # what the tables would have
    quoted: bool = False


@cache
def _token() -> re.Pattern[str]:
    return re.compile(_TOKEN)


def read(text: str, start: int, end: int, grammar: Grammar, *, limit: int) -> Iterator[Token]:
    """The tokens that begin between `start` and `end`. The last may run on to `limit`."""
    for match in _token().finditer(text, start, limit):
        at, written = match.start(), match[0]
        if at >= end:
            return
        if match["quoted"]:
            inside = written[1:-1].strip()
            at += written.index(inside, 1)
            yield Token(at, at + len(inside), inside, lower(inside), quoted=True)
        elif match["unspaced"]:
            for piece in grammar.pieces.finditer(text, at, min(match.end(), end + 10)):
                yield Token(*piece.span(), piece[0], piece[0])
        elif match["prefix"]:
            yield Token(at, match.end(), written, match["prefix"])
        elif match["bare"]:
            yield from _word_and_marks(at, written)
        elif written != "**":
            yield _mark(at, written)


def _word_and_marks(start: int, written: str) -> Iterator[Token]:
    value = values.without_punctuation(values.without_punctuation(written).removesuffix("**"))
    if word := lower(value).rstrip("!?").replace("’", "'"):
        yield Token(start, start + len(value), value, word)
    if _ABBREVIATION.fullmatch(written):
        return
    for position, mark in enumerate(written[len(value) : len(value) + 3], start + len(value)):
        if mark in ".,;:)":
            yield _mark(position, mark)
    if value.endswith(("!", "?")) and (not word or word.isalpha()):
        yield _mark(start + len(value) - 1, value[-1])


def _mark(start: int, mark: str) -> Token:
    return Token(start, start + len(mark), mark, STOP if mark in _STOPS else _SAME.get(mark, mark))
