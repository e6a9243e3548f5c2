"""Tells a memory that repeats another from one that may contradict it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from compartmentd.recall.arrays import Floats, Ints, largest
from compartmentd.recall.text.terms import IDEOGRAPHS, LETTER, analyse, english_stems
from compartmentd.recall.text.vocabulary import CHANGE, NEGATION

COPY_COSINE, COPY_WORDS, COPIES_TRIED = 0.92, 0.6, 3
ROUGH_WORD = re.compile(rf"[{IDEOGRAPHS}]|{LETTER}+|[^\s!-~。，？！]")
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
    words, other_words = ROUGH_WORD.findall(one.lower()), ROUGH_WORD.findall(other.lower())
    if len(set(words) & set(other_words)) < COPY_WORDS * max(len(set(words)), len(set(other_words))):
        return False
    if set(VALUE.findall(one)) != set(VALUE.findall(other)):
        return False
    words, other_words = english_stems(words), english_stems(other_words)
    edits = SequenceMatcher(None, words, other_words, autojunk=False).get_opcodes()
    if any(edit[0] == "replace" for edit in edits) or len(NEGATION.findall(one)) != len(NEGATION.findall(other)):
        return False
    # A clause may move to the front, but `Alice reports to Bob` is no copy of `Bob reports to Alice`.
    shared = [word for word in dict.fromkeys(words) if word in other_words]
    other_shared = [word for word in dict.fromkeys(other_words) if word in words]
    turn = other_shared.index(shared[0]) if len(shared) > 2 else 0
    return shared == other_shared[turn:] + other_shared[:turn]


def same_matter(one: str, other: str) -> bool:
    """Whether two texts differ only in word order, a negation or a word of change, as a stance and its reversal do."""
    words, other_words = (set(analyse(NEGATION.sub(" ", CHANGE.sub(" ", text)))[0]) for text in (one, other))
    return bool(words) and words == other_words


class NewerText:
    """A text that is newer than those it is compared with."""

    def __init__(self, text: str) -> None:
        self._words = set(analyse(text)[0])
        self._tells_of_change = CHANGE.search(text) is not None

    def may_outdate(self, older: str, cosine: float) -> bool:
        """Whether the two seem to give a value to the same thing."""
        if cosine < (CHANGED_COSINE if self._tells_of_change else SAME_FRAME_COSINE):
            return False
        older_words = analyse(older)[0]
        shared = self._words.intersection(older_words)
        if not shared:
            return False
        same_subject = older_words[0] in shared
        if self._tells_of_change:
            return same_subject or cosine >= CHANGED_COSINE + OTHER_SUBJECT_MARGIN
        frame = len(shared) / min(len(self._words), len(set(older_words)))
        return (same_subject and frame >= SAME_FRAME) or (frame >= SOME_FRAME and cosine >= RESTATED_COSINE)

    def contradicts(self, older_opinion: str, cosine: float) -> bool:
        return cosine >= OPINION_COSINE or self.may_outdate(older_opinion, cosine)
