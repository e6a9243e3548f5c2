"""The last pass of a search: which candidates are returned, and in what order."""

from collections.abc import Sequence

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, first_of_each
from compartmentd.recall.likeness import CHANGED_COSINE, opinions_conflict, repeats
from compartmentd.recall.ranking import Parts, total
from compartmentd.recall.table import Rows

MOST_HITS, MOST_FACTS, MOST_COPIES = 8, 3, 2
# Without `top_k`, a hit scores within this of the best, and falls short of the bar by no more than the leeway.
MARGIN, LEEWAY = 0.11, 0.03
MISESTIMATE = 0.03
REFERENCE_PENALTY = 0.2
IMPORTANCE, AGE = 0.06, 0.1
MMR_LAMBDA = 0.7
NUDGE = 0.001


def shortlist(rows: Rows, estimates: Floats, confidence: Floats, top_k: int | None, narrowed: bool, size: int) -> Ints:
    """The candidates whose texts are worth reading: about `size` of them, and one for each row."""
    order = (-(estimates - REFERENCE_PENALTY * (rows.reference & (confidence < 0)))).argsort(kind="stable")
    if top_k is None:
        hopeful = _relevant(rows, estimates, confidence, narrowed, MARGIN + MISESTIMATE)
        if (hopeful & rows.opinion).any():
            hopeful |= rows.opinion  # a newer one may be worded otherwise
        order = order[hopeful[order]]
    return order[first_of_each(rows.row[order])][:size]


def choose(
    rows: Rows, texts: Sequence[str], parts: Parts, confidence: Floats, top_k: int | None, narrowed: bool
) -> Ints:
    """The candidates to return, best first. Adds to `parts` what changed their scores.

    `narrowed` says that the caller picked the rows by tag, so that the best of them is wanted however poor.
    """
    cosines = rows.cosines()
    relevant = _relevant(rows, total(parts), confidence, narrowed, MARGIN)
    outranked = rows.reference & (~relevant | (relevant & ~rows.reference).any())
    parts["reference"] = -REFERENCE_PENALTY * outranked
    match = total(parts)

    # These two only reorder the relevant: any other candidate is treated as the least favoured of them.
    for name, part in (("importance", IMPORTANCE * (rows.importance - 0.5)), ("age", AGE * (rows.fading - 1))):
        parts[name] = np.where(relevant, part, np.minimum(part, part[relevant].min(initial=0)))
    parts["newer_opinion"] = _newer_opinions(rows, texts, cosines, total(parts), relevant)
    repeated = repeats(texts, cosines, _best_first(rows, total(parts)))
    parts["repetition"] = -(1 - MMR_LAMBDA) * repeated * np.maximum(total(parts), 0)

    order = _best_first(rows, total(parts))
    order = order[[bool(texts[at]) for at in order]]
    if top_k is not None:
        return order[:top_k]
    wanted = _best_first(rows, match + parts["newer_opinion"] + parts["repetition"])
    wanted = wanted[relevant[wanted]]
    for kind, most in ((rows.reference, MOST_FACTS), (repeated > 0, MOST_COPIES)):
        wanted = wanted[~kind[wanted] | (kind[wanted].cumsum() <= most)]
    returned = np.zeros(len(match), np.bool_)
    returned[wanted[:MOST_HITS]] = True
    return order[returned[order]]


def _relevant(rows: Rows, scores: Floats, confidence: Floats, narrowed: bool, margin: float) -> Bools:
    if narrowed:
        return scores >= (scores.max() - margin if len(scores) > MOST_HITS else -np.inf)
    own, sure = ~rows.reference, confidence >= 0
    best, best_own = scores[sure].max(initial=-np.inf), scores[sure & own].max(initial=-np.inf)
    relevant: Bools = sure & (scores >= best - margin)
    if best_own > best - REFERENCE_PENALTY - margin:
        relevant |= own & (confidence >= -LEEWAY) & (scores >= best_own - margin)
    return relevant


def _newer_opinions(rows: Rows, texts: Sequence[str], cosines: Floats, scores: Floats, relevant: Bools) -> Floats:
    """What lifts each opinion just above the older ones that it contradicts. It is then `relevant` if they are."""
    lifted = scores.copy()
    opinions = sorted(rows.opinion.nonzero()[0], key=lambda at: (rows.discovered[at], rows.created[at], rows.row[at]))
    for count, newer in enumerate(opinions):
        for older in opinions[:count]:
            cosine = float(cosines[newer, older])
            if cosine >= CHANGED_COSINE and opinions_conflict(texts[newer], texts[older], cosine):
                lifted[newer] = max(lifted[newer], lifted[older] + NUDGE)
                relevant[newer] |= relevant[older]
    return lifted - scores


def _best_first(rows: Rows, scores: Floats) -> Ints:
    return np.lexsort((rows.row, rows.created, scores))[::-1]
