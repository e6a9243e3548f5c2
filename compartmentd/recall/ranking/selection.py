"""The last pass of a search: which candidates are returned, in what order, and which opinions are outdated."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, first_of_each, largest
from compartmentd.recall.model.features import passage
from compartmentd.recall.ranking.scoring import Parts, total
from compartmentd.recall.storage.table import Rows
from compartmentd.recall.text.likeness import CHANGED_COSINE, OPINION_COSINE, NewerText, repeats, same_matter

MOST_HITS, MOST_FACTS, MOST_COPIES = 8, 3, 2
# Without `top_k`, a hit scores within this of the best, and falls short of the bar by no more than the leeway.
MARGIN, LEEWAY = 0.11, 0.03
MISESTIMATE = 0.03
IMPORTANCE, AGE = 0.06, 0.1
MMR_LAMBDA = 0.7
NUDGE = 0.001

NEAREST_READ, MOST_STEPS = 12, 8


class Selection(NamedTuple):
    """Some candidates, and what the caller asked for."""

    rows: Rows
    confidence: Floats
    handicaps: Floats
    top_k: int | None
    narrowed: bool  # the caller picked the rows by tag, so the best of them are wanted however poor

    def take(self, positions: Ints) -> Selection:
        return self._replace(
            rows=self.rows.take(positions), confidence=self.confidence[positions], handicaps=self.handicaps[positions]
        )

    def shortlist(self, estimates: Floats, size: int) -> Ints:
        """Up to `size` candidates whose texts are worth reading, and one for each row."""
        hopeful = self._relevant(estimates, MARGIN + MISESTIMATE)
        if (hopeful & self.rows.opinion).any():
            hopeful |= self.rows.opinion  # a newer one may be worded otherwise
        order = (self.handicaps - estimates).argsort(kind="stable")
        if self.top_k is None:
            order = order[hopeful[order]]
        return order[first_of_each(self.rows.row[order])][:size]

    def choose(self, texts: Sequence[str], cosines: Floats, parts: Parts) -> Ints:
        """The candidates to return, best first. Adds to `parts` what changed their scores."""
        rows = self.rows
        relevant = self._relevant(total(parts), MARGIN)
        parts["reference"] = -self.handicaps
        match = total(parts)

        # These two only reorder the relevant: any other candidate is treated as the least favoured of them.
        for name, part in (("importance", IMPORTANCE * (rows.importance - 0.5)), ("age", AGE * (rows.fading - 1))):
            parts[name] = np.where(relevant, part, np.minimum(part, part[relevant].min(initial=0)))
        scores = match + parts["importance"] + parts["age"]
        parts["newer_opinion"] = self._lift_newer_opinions(texts, cosines, scores, relevant)
        scores += parts["newer_opinion"]
        repeated = repeats(texts, cosines, self._best_first(scores))
        parts["repetition"] = -(1 - MMR_LAMBDA) * repeated * np.maximum(scores, 0)

        order = self._best_first(total(parts))
        order = order[[bool(texts[at]) for at in order.tolist()]]  # a row removed meanwhile has no text
        if self.top_k is not None:
            return order[: self.top_k]
        wanted = self._best_first(match + parts["newer_opinion"] + parts["repetition"])
        wanted = wanted[relevant[wanted]]
        for kind, most in ((rows.from_pack, MOST_FACTS), (repeated > 0, MOST_COPIES)):
            wanted = wanted[~kind[wanted] | (kind[wanted].cumsum() <= most)]
        returned = np.zeros(len(match), np.bool_)
        returned[wanted[:MOST_HITS]] = True
        return order[returned[order]]

    def _relevant(self, scores: Floats, margin: float) -> Bools:
        if self.narrowed:
            return scores >= (scores.max() - margin if len(scores) > MOST_HITS else -np.inf)
        own, sure = ~self.rows.from_pack, self.confidence >= 0
        relevant: Bools = sure & (scores >= scores[sure].max(initial=-np.inf) - margin)
        if (sure & own).any():
            best = (scores - self.handicaps)[sure].max()
            relevant |= own & (self.confidence >= -LEEWAY) & (scores >= best - margin)
        return relevant

    def _lift_newer_opinions(self, texts: Sequence[str], cosines: Floats, scores: Floats, relevant: Bools) -> Floats:
        """What puts each opinion just above the older ones that it contradicts. It becomes `relevant` if they are."""
        rows, lifted = self.rows, scores.copy()
        opinions = sorted(rows.opinion.nonzero()[0].tolist(), key=rows.newness)
        for count, newer in enumerate(opinions):
            rivals = [older for older in opinions[:count] if cosines[newer, older] >= CHANGED_COSINE]
            claim = NewerText(texts[newer] if rivals else "")
            for older in rivals:
                if claim.contradicts(texts[older], float(cosines[newer, older])):
                    lifted[newer] = max(lifted[newer], lifted[older] + NUDGE)
                    relevant[newer] |= relevant[older]
        return lifted - scores

    def _best_first(self, scores: Floats) -> Ints:
        return np.lexsort((self.rows.row, self.rows.created, scores))[::-1]


def brought_up_to_date(
    rows: list[int], opinions: Rows, text_of: Callable[[int], str], distance_scale: float
) -> list[int]:
    """These rows, once each. One that is among `opinions` gives its place to a newer one that overturns it."""
    numbers: list[int] = opinions.row.tolist()
    places = {row: place for place, row in enumerate(numbers)}
    successors: dict[int, int] = {}

    def successor(place: int) -> int:
        cosines = opinions.cosines_to(opinions.vectors[place], distance_scale)
        cosines[opinions.namespace != opinions.namespace[place]] = 0
        older, newest = passage(text_of(numbers[place]), 0), place
        for other in largest(cosines, NEAREST_READ).tolist():
            if (
                cosines[other] >= OPINION_COSINE
                and opinions.newness(other) > opinions.newness(newest)
                and same_matter(passage(text_of(numbers[other]), 0), older)
            ):
                newest = other
        return numbers[newest]

    for _ in range(MOST_STEPS):  # a newer one may itself be contradicted
        successors |= {row: successor(places[row]) for row in rows if row in places and row not in successors}
        rows = list(dict.fromkeys(successors.get(row, row) for row in rows))
    return rows
