"""The second pass of a search: how well each candidate answers the query, and whether it does at all."""

from collections.abc import Sequence

import numpy as np

from compartmentd.recall.arrays import Bools, Floats
from compartmentd.recall.candidates import Candidates
from compartmentd.recall.encoder import Encoder
from compartmentd.recall.keywords import SLACK
from compartmentd.recall.query import Query
from compartmentd.recall.vocabulary import ANSWER_KINDS, PERSONAL

Parts = dict[str, Floats]

# Scaled so that a perfect match scores about 1.
MEANING, KEYWORDS, SIMILAR_WORDS, ANSWER_KIND, DATE = 0.8, 0.11, 0.2, 0.048, 0.145
CONTEXT, REPLY, NEARBY = 0.2, 0.15, 0.09
# Where the keywords know the query's words, the vector has this much less to add.
MEANING_YIELDED = 0.2
# The summed rarity of about four rare words. Matching more than that is stronger evidence than a share shows.
AMPLE_RARITY = 24

# The best chance match gets better as there are more memories, so the bar for a cosine rises with them.
BAR_AT_ONE, BAR_PER_LOG, LOWEST_BAR, HIGHEST_BAR = 0.56, 0.02, 0.6, 0.7
KEYWORD_CREDIT = 0.15
ENOUGH_KEYWORDS = 0.6
# A large pack holds a near miss for almost any query, so its facts must match in words as well as in meaning.
LARGE_PACK, PACK_KEYWORD_CREDIT, PACK_BAR, PERSONAL_PACK_BAR, ENOUGH_COSINE = 1000, 0.85, 1.12, 1.4, 0.82


def weigh(query: Query, found: Candidates, texts: Sequence[str], after_question: Bools, encoder: Encoder) -> Parts:
    keywords = found.keywords
    amount = np.minimum(keywords.rarity @ found.held / AMPLE_RARITY, 2)
    return {
        "meaning": MEANING * (1 - MEANING_YIELDED * keywords.known) * found.cosines,
        "keywords": KEYWORDS * (0.72 * keywords.shares @ found.held + 0.28 * amount),
        "similar_words": SIMILAR_WORDS * _similar_words(query, found, texts, encoder),
        "answer_kind": ANSWER_KIND * _gives_what_is_asked(query, texts),
        "date": DATE * found.dated,
        "context": CONTEXT * found.context + REPLY * found.lent_by_previous * after_question + NEARBY * found.nearby,
    }


def confidence(query: Query, found: Candidates) -> Floats:
    """How far each candidate is above what a chance match reaches; below zero it is not taken for an answer."""
    cosines, coverage = found.cosines, found.keywords.shares @ found.held
    bar = np.clip(BAR_AT_ONE + BAR_PER_LOG * np.log1p(found.peers), LOWEST_BAR, HIGHEST_BAR)
    ordinary = np.maximum(cosines + KEYWORD_CREDIT * coverage - bar, coverage - ENOUGH_KEYWORDS)
    pack_bar = PERSONAL_PACK_BAR if PERSONAL.search(query.text) else PACK_BAR
    strict = np.maximum(cosines + PACK_KEYWORD_CREDIT * coverage - pack_bar, cosines - ENOUGH_COSINE)
    above: Floats = np.where(found.rows.reference & (found.peers >= LARGE_PACK), strict, ordinary)
    if query.literal:
        return np.where(found.held[: query.stem_count].all(axis=0), np.maximum(above, 0), -1)
    return above if query.words or query.text.strip()[:1].isalpha() else np.full(len(above), -1.0)


def _similar_words(query: Query, found: Candidates, texts: Sequence[str], encoder: Encoder) -> Floats:
    """How nearly each text holds each word of the query, by the model's own word vectors."""
    if not query.words:
        return np.zeros(len(texts))
    members = np.zeros((len(query.words), len(query.terms)))
    for number, word in enumerate(query.words):
        members[number, word.places] = 1
    members /= members.sum(axis=1, keepdims=True)
    matches = np.maximum(encoder.closest([word.tokens for word in query.words], texts), members @ found.held)
    # A word that every candidate holds does not tell them apart. A few more are imagined that lack it.
    weights = members @ found.keywords.rarity * (1.05 - matches.sum(axis=1) / max(len(texts), 24))
    similar: Floats = weights @ matches / (weights.sum() + SLACK / 2)
    return similar


def _gives_what_is_asked(query: Query, texts: Sequence[str]) -> Floats:
    for asked, given in ANSWER_KINDS:
        if asked.search(query.text):
            return np.array([given.search(text) is not None for text in texts], np.float32)
    return np.zeros(len(texts))
