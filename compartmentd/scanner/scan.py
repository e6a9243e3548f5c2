"""The rules, from the surest to the least sure. Each sees the text with the earlier ones' findings blanked."""

import re
import string
from collections.abc import Callable, Iterable, Iterator

from compartmentd.scanner import (
    commands,
    entering,
    judging,
    logins,
    marked,
    money,
    references,
    settings,
    vocabulary,
    weighing,
)
from compartmentd.scanner.findings import BLANK, Found
from compartmentd.scanner.judging import kind_of

__all__ = ["Found", "find", "kind_of", "replace"]

Rule = Callable[[str], Iterable[Found]]

# Taking one value out can lay another bare. Ordinary texts settle in one round; the limit keeps hostile ones linear.
_MOST_ROUNDS = 4
_NO_SIGNS = (string.ascii_letters + " .,'?!").encode()
_LETTERS = bytes(byte | 0x20 if chr(byte) in string.ascii_letters else 0x20 for byte in range(256))
_SEPARATORS = re.compile(r"[\s\d,、.):-]+")
_LONG_WORD = re.compile(r"[!-~]{12,}")
_POLICY_SIGN = re.compile(r"[!#$%^&*@][!-~]|[\d][!#$%^&*]|AUTH ")
_PLAIN_WORD = re.compile(r"\W?[A-Za-z][a-z'-]{0,19}\W{0,2}")


def find(text: str, label: str = "") -> list[Found]:
    """In order, without overlaps, in linear time. `label` is the name that the text is the value of, if it has one."""
    if label and judging.names_credential(label):
        lead = f"{kind_of(label).replace('key', 'api key')}: "
        found = find(lead + text)
        return [Found(start - len(lead), end - len(lead), kind) for start, end, kind in found if start >= len(lead)]
    reading = _Reading(text)
    for _ in range(_MOST_ROUNDS):
        before = len(reading.findings)
        for rule in _rules(reading):
            reading.take(rule(reading.text))
        if len(reading.findings) == before:
            break
    return sorted(reading.findings)


def without_sentences(text: str, also: Iterable[tuple[int, int]] = ()) -> _Reading:
    """The text as the weighing of sentences sees it, with these spans taken too. The weights are fitted to this."""
    reading = _Reading(text)
    reading.take(Found(start, end, "password") for start, end in also)
    for rule in _rules(reading):
        if rule is not weighing.credentials:
            reading.take(rule(reading.text))
    return reading


def replace(text: str, findings: Iterable[Found], stand_in: Callable[[str, str], str]) -> str:
    """The text with `stand_in(kind, value)` in the place of each finding."""
    pieces, done = [], 0
    for start, end, kind in findings:
        pieces += [text[done:start], stand_in(kind, text[start:end])]
        done = end
    return "".join(pieces) + text[done:]


class _Reading:
    """A text in which each reference and each finding is one blank, so that it reads as it will once it is stored."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.findings: list[Found] = []
        self._origins: list[int] | range = range(len(text) + 1)
        if references.SCHEME in text:
            self._blank([match.span() for match in references.CAPTURED.finditer(text)])

    def origin(self, start: int, end: int) -> tuple[int, int]:
        return self._origins[start], self._origins[end]

    def take(self, found: Iterable[Found]) -> None:
        spans, done = [], 0
        for start, end, kind in sorted(found, key=lambda each: (each.start, -each.end)):
            if done <= start < end and BLANK not in self.text[start:end]:
                self.findings.append(Found(*self.origin(start, end), kind))
                spans.append((start, done := end))
        if spans:
            self._blank(spans)

    def _blank(self, spans: list[tuple[int, int]]) -> None:
        pieces, done = [], 0
        origins: list[int] = []
        for start, end in spans:
            pieces.append(self.text[done:start])
            origins += self._origins[done : start + 1]
            done = end
        self.text = BLANK.join([*pieces, self.text[done:]])
        self._origins = [*origins, *self._origins[done:]]


def _rules(reading: _Reading) -> Iterator[Rule]:
    """Those that could find something. Most sentences need none."""
    text = reading.text
    encoded = text.encode("ascii", "replace")
    signs = encoded.translate(None, _NO_SIGNS)
    words = encoded.translate(_LETTERS).decode().split()
    if signs or max(map(len, words), default=0) >= judging.MIN_RANDOM:
        if "://" in text or not all(map(_PLAIN_WORD.fullmatch, _LONG_WORD.findall(text))):
            yield from (marked.private_keys, marked.url_passwords, marked.issued, marked.headers, marked.signed_urls)
            if any(each.kind == "aws-access-key" for each in reading.findings):
                yield marked.aws_secrets
            if b":" in signs:
                yield commands.in_fields
        if len(signs) > 12:
            yield money.cards
    if money.may_have_phrase(words if text.isascii() else _SEPARATORS.split(text)):
        yield money.recovery_phrases
    if not commands.PROGRAMS.isdisjoint(words):
        yield commands.credentials
    if signs and settings.may_have_name(text):
        yield settings.credentials
    if len(signs) > 1 and _POLICY_SIGN.search(text):
        yield commands.in_loose_fields
    if signs and any(sign in encoded for sign in entering.SIGNS):
        yield entering.credentials
    if vocabulary.has_label(text):
        if b"|" in signs:
            yield logins.in_tables
        if "\n" in text and "," in text:
            yield logins.in_csv
        yield weighing.credentials
