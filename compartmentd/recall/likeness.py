"""Tells a memory that repeats another from one that may contradict it."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from compartmentd.recall.terms import analyse
from compartmentd.recall.vocabulary import CHANGE, NEGATION

COPY_COSINE, COPY_WORDS = 0.92, 0.6
VALUE = re.compile(r"\b[A-Za-z]*\d\w*|\d+")

# How near two texts' vectors must be to count as being about the same thing, given what else they share.
CHANGED_COSINE, SAME_FRAME_COSINE, RESTATED_COSINE = 0.71, 0.76, 0.9
OTHER_SUBJECT_MARGIN = 0.06
SAME_FRAME, SOME_FRAME = 0.6, 0.5
OPINION_COSINE = 0.8


class Wording(NamedTuple):
    words: list[str]
    forms: set[str]
    values: set[str]
    negations: int

    @classmethod
    def of(cls, text: str) -> "Wording":
        words, forms = analyse(text)
        return cls(words, set(forms), set(VALUE.findall(text)), len(NEGATION.findall(text)))


def is_copy(one: Wording, other: Wording) -> bool:
    """Whether two texts with near vectors differ only in added or moved words. Another word may be another value."""
    if (one.values, one.negations) != (other.values, other.negations):
        return False
    words, other_words = one.words, other.words
    if len(set(words) & set(other_words)) < COPY_WORDS * max(len(set(words)), len(set(other_words))):
        return False
    if not (one.forms <= other.forms or other.forms <= one.forms):
        return False
    edits = SequenceMatcher(None, words, other_words, autojunk=False).get_opcodes()
    if any(edit[0] == "replace" for edit in edits):
        return False
    # A clause may move to the front, but `Alice reports to Bob` is no copy of `Bob reports to Alice`.
    shared = [word for word in dict.fromkeys(words) if word in other_words]
    other_shared = [word for word in dict.fromkeys(other_words) if word in words]
    turn = other_shared.index(shared[0]) if len(shared) > 2 else 0
    return shared == other_shared[turn:] + other_shared[:turn]


def may_outdate(newer: str, older: str, cosine: float) -> bool:
    """Whether two texts seem to give a value to the same thing."""
    if cosine < CHANGED_COSINE:
        return False
    words, older_words = analyse(newer)[0], analyse(older)[0]
    shared = set(words) & set(older_words)
    if not shared:
        return False
    frame = len(shared) / min(len(set(words)), len(set(older_words)))
    same_subject = older_words[0] in shared
    if CHANGE.search(newer):
        return same_subject or cosine >= CHANGED_COSINE + OTHER_SUBJECT_MARGIN
    if same_subject and frame >= SAME_FRAME:
        return cosine >= SAME_FRAME_COSINE
    return frame >= SOME_FRAME and cosine >= RESTATED_COSINE


def opinions_conflict(newer: str, older: str, cosine: float) -> bool:
    return cosine >= OPINION_COSINE or may_outdate(newer, older, cosine)
