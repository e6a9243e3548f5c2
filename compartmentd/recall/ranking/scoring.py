"""The second pass of a search: how well each candidate answers the query, and whether it answers it at all."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from compartmentd.recall.arrays import Floats, Ints
from compartmentd.recall.model.features import PASSAGE_CHARS
from compartmentd.recall.ranking.candidates import LARGE_PACK, SLACK, Candidates
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.text.terms import RUN
from compartmentd.recall.text.vocabulary import ANSWER_KINDS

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

# The best chance match gets better as there are more memories, so the bar for a cosine rises with them.
BAR_AT_ONE, BAR_PER_LOG, LOWEST_BAR, HIGHEST_BAR = 0.56, 0.02, 0.6, 0.7
KEYWORD_CREDIT = 0.15
ENOUGH_KEYWORDS = 0.6
BENEFIT_OF_DOUBT = 0.02
# A large pack holds a near miss for almost any query, so its facts must match in words as well as in meaning.
PACK_KEYWORD_CREDIT, PACK_BAR, PERSONAL_PACK_BAR, ENOUGH_COSINE = 0.85, 1.12, 1.4, 0.79

HANDICAP, PERSONAL_HANDICAP, SPECIFIC_HANDICAP = 0.3, 0.5, 0.1
# A fact is a specific answer if it is nearer than the user's best memory, and holds a word which that lacks:
# a rare word, or any word if the fact is very near.
SPECIFIC_LEAD, SPECIFIC_RARITY, SPECIFIC_COSINE = 0.06, 6.2, 0.76
# A single word asks for whatever the user has said about it, if a memory is this far above the bar.
CLEAR = 0.08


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


def confidence(query: Query, found: Candidates) -> Floats:
    """How far each candidate is above what a chance match reaches; below zero it is not taken for an answer."""
    cosines, coverage = found.cosines, found.keywords.shares @ found.held
    bar = np.minimum(np.maximum(BAR_AT_ONE + BAR_PER_LOG * np.log1p(found.peers), LOWEST_BAR), HIGHEST_BAR)
    ordinary = np.maximum(cosines + KEYWORD_CREDIT * coverage - bar, coverage - ENOUGH_KEYWORDS)
    pack_bar = PERSONAL_PACK_BAR if query.personal else PACK_BAR
    strict = np.maximum(cosines + PACK_KEYWORD_CREDIT * coverage - pack_bar, cosines - ENOUGH_COSINE)
    from_pack = found.rows.from_pack
    above: Floats = np.where(from_pack & (found.peers >= LARGE_PACK), strict, ordinary)
    if (from_pack & (above >= 0)).any():
        # The reply will not be empty anyway, and must not be all facts when the user's own memory may be meant.
        above += BENEFIT_OF_DOUBT * ~from_pack
    if query.literal:
        parts, wholes = found.held[: query.stem_count], found.held[query.stem_count :]
        return np.where(parts.all(axis=0) | (wholes.all(axis=0) & wholes.any(axis=0)), np.maximum(above, 0), -1)
    return above if RUN.search(query.text) else np.full(len(above), -1.0)


def handicaps(query: Query, found: Candidates, confidences: Floats) -> Floats:
    """How much better a pack fact must score to come before the user's own memories."""
    from_pack, sure = found.rows.from_pack, confidences >= 0
    own = (sure & ~from_pack).nonzero()[0]
    if not len(own):
        return HANDICAP * (from_pack & ~sure)
    if query.personal or (len(query.words) == 1 and confidences[own].max() >= CLEAR):
        return PERSONAL_HANDICAP * from_pack
    # `default port of Redis` is not answered by the user's note on another port.
    lacking = found.held[:, own[0]] == 0
    rare = found.keywords.rarity >= SPECIFIC_RARITY
    close = found.held[lacking].any(axis=0) & (found.cosines >= SPECIFIC_COSINE) & (len(query.words) > 1)
    ahead = found.cosines >= found.cosines[own[0]] + SPECIFIC_LEAD
    specific = sure & ahead & (close | found.held[lacking & rare].any(axis=0))
    return np.asarray(np.where(specific, SPECIFIC_HANDICAP, HANDICAP) * from_pack)
