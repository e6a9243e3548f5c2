"""The second pass of a search: how well each candidate answers the query."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from compartmentd.recall.arrays import Floats, Ints
from compartmentd.recall.candidates import Candidates
from compartmentd.recall.features import PASSAGE_CHARS
from compartmentd.recall.keywords import SLACK
from compartmentd.recall.query import Query
from compartmentd.recall.vocabulary import ANSWER_KINDS

Parts = dict[str, Floats]

# Scaled so that a perfect match scores about 1.
MEANING, SIMILAR_WORDS, ANSWER_KIND, DATE = 0.76, 0.21, 0.046, 0.14
KEYWORD_SHARE, KEYWORD_AMOUNT = 0.097, 0.038
CONTEXT, REPLY, NEARBY = 0.16, 0.15, 0.08
# Where the keywords know the query's words, the vector has this much less to add.
MEANING_YIELDED = 0.24
# The summed rarity of about four rare words. Matching more than that is stronger evidence than a share shows.
AMPLE_RARITY = 24
BEST_FEW = 24
TYPICAL_SIMILARITY = 0.3
QUESTION_MARK = re.compile("[?？؟]")


class Weighing:
    """Scores come in two steps, since reading a candidate's text costs far more than what the table knows of it."""

    def __init__(self, query: Query, found: Candidates) -> None:
        self._query, self._found = query, found
        keywords = found.keywords
        members = np.zeros((len(query.words), len(query.terms)))
        for number, word in enumerate(query.words):
            for place in word.places:
                members[number, place] += 1 / len(word.places)
        self._words_held = members @ found.held
        # A word that all the best candidates hold does not tell them apart.
        weights = members @ keywords.rarity * (1.05 - self._words_held[:, :BEST_FEW].sum(axis=1) / BEST_FEW)
        self._word_weights = SIMILAR_WORDS * weights / (weights.sum() + SLACK / 2)
        amount = np.minimum(keywords.rarity @ found.held / AMPLE_RARITY, 2)
        self._parts = {
            "meaning": MEANING * (1 - MEANING_YIELDED * keywords.known) * found.cosines,
            "keywords": KEYWORD_SHARE * keywords.shares @ found.held + KEYWORD_AMOUNT * amount,
            "date": DATE * found.dated,
            "context": CONTEXT * found.context + NEARBY * found.nearby,
        }

    def estimates(self) -> Floats:
        """Every candidate's score, with a guess at what its text would add."""
        similar: Floats = self._word_weights @ np.maximum(self._words_held, TYPICAL_SIMILARITY)
        return total(self._parts) + similar + REPLY / 2 * self._found.lent_by_previous

    def parts(self, chosen: Ints, texts: Sequence[str], text_of: Callable[[int], str], closest: Floats) -> Parts:
        """`closest` is how nearly each text holds each word of the query, by the model's own word vectors."""
        parts = {name: part[chosen] for name, part in self._parts.items()}
        # A token whose row is all zeros has no cosine, and `fmax` passes over that.
        parts["similar_words"] = self._word_weights @ np.fmax(closest, self._words_held[:, chosen])
        parts["answer_kind"] = ANSWER_KIND * _gives_what_is_asked(self._query, texts)
        # A reply leaves out the words of the question that it follows.
        lent, previous = self._found.lent_by_previous[chosen], self._found.previous_row[chosen]
        for at in lent.nonzero()[0].tolist():
            if QUESTION_MARK.search(text_of(int(previous[at]))[-PASSAGE_CHARS:]):
                parts["context"][at] += REPLY * lent[at]
        return parts


def total(parts: Parts) -> Floats:
    return reduce(operator.add, parts.values())


def _gives_what_is_asked(query: Query, texts: Sequence[str]) -> Floats:
    for asked, given in ANSWER_KINDS:
        if asked.search(query.text):
            return np.array([given.search(text) is not None for text in texts], np.float32)
    return np.zeros(len(texts))
