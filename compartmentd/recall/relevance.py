"""Whether a candidate answers the query at all, and when a reference fact may come before the user's memory."""

import numpy as np

from compartmentd.recall.arrays import Floats
from compartmentd.recall.candidates import LARGE_PACK, Candidates
from compartmentd.recall.query import Query
from compartmentd.recall.terms import RUN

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


def confidence(query: Query, found: Candidates) -> Floats:
    """How far each candidate is above what a chance match reaches; below zero it is not taken for an answer."""
    cosines, coverage = found.cosines, found.keywords.shares @ found.held
    bar = np.minimum(np.maximum(BAR_AT_ONE + BAR_PER_LOG * np.log1p(found.peers), LOWEST_BAR), HIGHEST_BAR)
    ordinary = np.maximum(cosines + KEYWORD_CREDIT * coverage - bar, coverage - ENOUGH_KEYWORDS)
    pack_bar = PERSONAL_PACK_BAR if query.personal else PACK_BAR
    strict = np.maximum(cosines + PACK_KEYWORD_CREDIT * coverage - pack_bar, cosines - ENOUGH_COSINE)
    reference = found.rows.reference
    above: Floats = np.where(reference & (found.peers >= LARGE_PACK), strict, ordinary)
    if (reference & (above >= 0)).any():
        # The reply will not be empty anyway, and must not be all facts when the user's own memory may be meant.
        above += BENEFIT_OF_DOUBT * ~reference
    if query.literal:
        parts, wholes = found.held[: query.stem_count], found.held[query.stem_count :]
        return np.where(parts.all(axis=0) | (wholes.all(axis=0) & wholes.any(axis=0)), np.maximum(above, 0), -1)
    return above if RUN.search(query.text) else np.full(len(above), -1.0)


def handicaps(query: Query, found: Candidates, confidences: Floats) -> Floats:
    """How much better a reference fact must score to come before the user's own memories."""
    reference, sure = found.rows.reference, confidences >= 0
    own = (sure & ~reference).nonzero()[0]
    if not len(own):
        return HANDICAP * (reference & ~sure)
    if query.personal or (len(query.words) == 1 and confidences[own].max() >= CLEAR):
        return PERSONAL_HANDICAP * reference
    # `default port of Redis` is not answered by the user's note on another port.
    lacking = found.held[:, own[0]] == 0
    rare = found.keywords.rarity >= SPECIFIC_RARITY
    close = found.held[lacking].any(axis=0) & (found.cosines >= SPECIFIC_COSINE) & (len(query.words) > 1)
    ahead = found.cosines >= found.cosines[own[0]] + SPECIFIC_LEAD
    specific = sure & ahead & (close | found.held[lacking & rare].any(axis=0))
    return np.where(specific, SPECIFIC_HANDICAP, HANDICAP) * reference
