"""Tells a memory that repeats another from one that may contradict it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from compartmentd.recall.arrays import Floats, Ints, largest
from compartmentd.recall.terms import analyse
from compartmentd.recall.vocabulary import CHANGE, NEGATION

COPY_COSINE, COPY_WORDS, COPIES_TRIED = 0.92, 0.6, 3
ROUGH_WORD = re.compile(r"[a-z0-9]+|\w")
VALUE = re.compile(r"\b[A-Za-z]*\d\w*|\d+")

# How near two texts' vectors must be to count as being about the same thing, given what else they share.
CHANGED_COSINE, SAME_FRAME_COSINE, RESTATED_COSINE = 0.71, 0.76, 0.9
OTHER_SUBJECT_MARGIN = 0.06
SAME_FRAME, SOME_FRAME = 0.6, 0.5
OPINION_COSINE = 0.8


def repeats(texts: Sequence[str], cosines: Floats, order: Ints) -> Floats:
    """Each text's cosine to a copy of it that comes earlier in `order`, or zero."""
    repeated = np.zeros(len(texts))
    near = cosines >= COPY_COSINE
    if np.count_nonzero(near) <= np.count_nonzero(near.diagonal()):
        return repeated
    for rank, later in enumerate(order.tolist()):
        earlier = order[:rank][near[later, order[:rank]]]
        if len(earlier):
            # Only the nearest few are read: texts from one template are all near each other.
            for other in earlier[largest(cosines[later, earlier], COPIES_TRIED)].tolist():
                if is_copy(texts[later], texts[other]):
                    repeated[later] = cosines[later, other]
                    break
    return repeated


def is_copy(one: str, other: str) -> bool:
    """Whether two texts with near vectors differ only in added or moved words. Another word may be another value."""
    if _overlap(set(ROUGH_WORD.findall(one.lower())), set(ROUGH_WORD.findall(other.lower()))) < COPY_WORDS:
        return False
    if set(VALUE.findall(one)) != set(VALUE.findall(other)):
        return False
    (words, forms), (other_words, other_forms) = analyse(one), analyse(other)
    edits = SequenceMatcher(None, words, other_words, autojunk=False).get_opcodes()
    if any(edit[0] == "replace" for edit in edits) or len(NEGATION.findall(one)) != len(NEGATION.findall(other)):
        return False
    if words == other_words and set(forms) - set(other_forms) and set(other_forms) - set(forms):
        return False  # the same letters with other accents
    # A clause may move to the front, but `Alice reports to Bob` is no copy of `Bob reports to Alice`.
    shared = [word for word in dict.fromkeys(words) if word in other_words]
    other_shared = [word for word in dict.fromkeys(other_words) if word in words]
    turn = other_shared.index(shared[0]) if len(shared) > 2 else 0
    return shared == other_shared[turn:] + other_shared[:turn]


def _overlap(some: set[str], others: set[str]) -> float:
    return len(some & others) / max(len(some), len(others), 1)


def may_outdate(newer: str, older: str, cosine: float) -> bool:
    """Whether two texts seem to give a value to the same thing."""
    changed = cosine >= CHANGED_COSINE and CHANGE.search(newer)
    if not changed and cosine < SAME_FRAME_COSINE:
        return False
    words, older_words = analyse(newer)[0], analyse(older)[0]
    shared = set(words) & set(older_words)
    if not shared:
        return False
    frame = len(shared) / min(len(set(words)), len(set(older_words)))
    same_subject = older_words[0] in shared
    if changed:
        return same_subject or cosine >= CHANGED_COSINE + OTHER_SUBJECT_MARGIN
    return (same_subject and frame >= SAME_FRAME) or (frame >= SOME_FRAME and cosine >= RESTATED_COSINE)


def opinions_conflict(newer: str, older: str, cosine: float) -> bool:
    return cosine >= OPINION_COSINE or may_outdate(newer, older, cosine)
