"""Comparing words and names. It imports nothing of ours, since a locked daemon needs it too."""

import re
import unicodedata
from itertools import groupby
from typing import Literal

ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
STROKED = str.maketrans({"đ": "d", "ð": "d", "ø": "o", "ł": "l", "ı": "i", "æ": "ae", "œ": "oe"})
PIECE = 128  # characters
MAX_MARKS = 30  # in a row: Unicode's own bound for real text
_SIGNS = re.compile(rf"([^\w\s]{{{MAX_MARKS}}})([^\w\s]+)")


def normalized(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """As `unicodedata.normalize`, whose time grows with the square of a run of combining marks that is out of order."""
    if len(text) <= PIECE:
        return unicodedata.normalize(form, text)
    if unicodedata.is_normalized(form, text):
        return text
    apart: Literal["NFD", "NFKD"] = "NFKD" if "K" in form else "NFD"
    text = "".join(unicodedata.normalize(apart, text[start : start + PIECE]) for start in range(0, len(text), PIECE))
    if not unicodedata.is_normalized(apart, text):  # a run of marks lies across two pieces
        runs = groupby(text, key=lambda char: unicodedata.combining(char) > 0)
        text = "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
    return unicodedata.normalize(form, text)


def without_excess_marks(text: str) -> str:
    """A model takes each combining mark for a token, and a heap of them means nothing."""
    return _SIGNS.sub(lambda run: run[1] + "".join(c for c in run[2] if unicodedata.category(c)[0] != "M"), text)


def fold(name: str) -> str:
    """One spelling for every letter case, spacing and Unicode form of a name."""
    return " ".join(normalized("NFKC", normalized("NFKC", name).casefold()).split())


def unaccented(text: str) -> str:
    """Without letter case or accents."""
    text = text.casefold()
    return text if text.isascii() else ACCENTS.sub("", normalized("NFD", text)).translate(STROKED)
