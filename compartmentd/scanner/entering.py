"""A password with no label: a word that nothing else looks like, in a sentence about logging in or opening a file."""

import re
from collections.abc import Iterator
from functools import cache

from compartmentd.scanner import judging, vocabulary
from compartmentd.scanner.findings import Found
from compartmentd.scanner.languages import LANGUAGES

SIGNS = b"!@#&*_"
REACH = 60  # characters
_WORD = re.compile(r"(?<![!-~])[\"'`(]?([A-Za-z0-9!@#$&*_-]{8,40})(?=[\"'`).,;:?]*(?![!-~]))")
# A capital, a digit, and a sign that is not the sentence's own exclamation mark. An underscore counts before a number.
_CHOSEN = re.compile(r"(?=.*[A-Z][a-z\d])(?=.*[a-z])(?=.*\d)(?:.*[!@#&*]\w.*|[A-Z][a-z]+_\d{2,}!?)")


def credentials(text: str) -> Iterator[Found]:
    for word in _WORD.finditer(text):
        start, end = word.span(1)
        if _CHOSEN.fullmatch(word[1]) and not judging.points_elsewhere(word[1]):
            around = text[max(start - REACH, 0) : start] + " " + text[end : end + REACH]
            if _verbs().search(vocabulary.lower(around)):
                yield Found(start, end, "password")


@cache
def _verbs() -> re.Pattern[str]:
    verbs = {verb for language in LANGUAGES.values() for verb in vocabulary.spellings(language.enters)}
    return re.compile("|".join(re.escape(v) if v[0] > "\u0590" else rf"\b{re.escape(v)}" for v in sorted(verbs)))
