"""Comparing words and names. It imports nothing of ours, since a locked daemon needs it too."""

import re
import unicodedata

ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
STROKED = str.maketrans({"đ": "d", "ð": "d", "ø": "o", "ł": "l", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(name: str) -> str:
    """One spelling for every letter case, spacing and Unicode form of a name."""
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())


def unaccented(text: str) -> str:
    """Without letter case or accents."""
    text = text.casefold()
    return text if text.isascii() else ACCENTS.sub("", unicodedata.normalize("NFD", text)).translate(STROKED)
