"""Which of the weighed candidates a search returns, in what order, and with what marks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, largest, sigmoid
from compartmentd.recall.entries import Filter, Found, Hit, Options
from compartmentd.recall.model.traits import CERTAIN, Asks, Says
from compartmentd.recall.ranking.candidates import Candidates
from compartmentd.recall.ranking.changes import NEAR, replacements, with_successors
from compartmentd.recall.ranking.explain import explained
from compartmentd.recall.ranking.models import fitted
from compartmentd.recall.ranking.people import TextOf
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.ranking.signals import Signals
from compartmentd.recall.storage.table import Table
from compartmentd.recall.text.folding import fold
from compartmentd.recall.text.likeness import repeats
from compartmentd.recall.text.terms import RUN

MOST_HITS, MOST_IF_BROAD, MOST_FACTS, MOST_MAYBE = 8, 25, 3, 3
NEAR_QUERY = 150  # a successor is sought among the candidates and this many of the memories nearest to the query
LIKELY = 0.4  # a query's trait
DOUBT = 0.7
ALONE, IF_ALONE = 0.7, 0.65
FAINT = 0.03  # below this chance of any answer, nothing is even a near miss
# These are added to a logit.
IMPORTANCE, AGE, DECISIVE, SLIGHTLY = 2.0, 4.0, 8.0, 0.5


class Weighed(NamedTuple):
    query: Query
    found: Candidates
    between: Floats  # the cosine of every two candidates
    signals: Signals


@dataclass
class Choice:
    """Made under the table's lock."""

    table: Table
    text_of: TextOf
    filter: Filter
    options: Options
    weighed: Weighed
    signals: Floats  # as a matrix
    logits: Floats
    nudges: dict[str, Floats]  # what else is added to the logits, by name

    def make(self) -> Found:
        slots, answered = self.weighed.found.slots, self._answered()
        self._prefer_earlier()
        chances = sigmoid(self.logits + self.nudges.get("earlier", 0)) * self._may_answer()
        has_all = np.asarray(self.weighed.signals["keywords.all"], np.bool_) & (chances > 0)
        has_all &= self.weighed.query.stem_count > 0
        is_sure = self._sure(answered, chances, has_all)
        self._prefer_exact(chances, has_all)
        self._prefer_important(is_sure)
        copies = repeats(lambda at: self.text_of(int(slots[at])), self.weighed.between, self._order())
        self.nudges["repetition"] = -DECISIVE * copies
        wanted, doubtful = self._wanted(is_sure, copies, (chances >= fitted().maybe) & (answered >= FAINT))

        most = MOST_IF_BROAD if self.weighed.query.asks[Asks.ALL] >= LIKELY else MOST_HITS
        most = self.options.top_k or most
        # A row that was removed meanwhile has no text.
        chosen, near = (
            [at for at in each.tolist() if self.text_of(int(slots[at]))] for each in (wanted[:most], doubtful)
        )
        if not (listed := chosen + near):
            return Found()
        parts = explained(self.signals, listed, self.nudges, answered) if self.options.explain else [{}] * len(listed)
        scores, rows = (
            (answered * sigmoid(self._nudged()[listed])).tolist(),
            self.table.row.values[slots[listed]].tolist(),
        )
        hits = dict(zip(slots[listed].tolist(), map(Hit, rows, scores, parts, strict=True), strict=True))
        return self._up_to_date(hits, len(chosen), max(len(wanted) - most, 0))

    def _answered(self) -> float:
        """A question about "my dog" is in doubt if its best match speaks neither of a dog nor of that one by name."""
        lacks_role = np.asarray(self.weighed.signals["owner.lacks_role"])[self.logits.argmax()]
        is_in_doubt = lacks_role and self.weighed.query.asks[Asks.ME] >= LIKELY
        return fitted().chance_of_answer(self.signals, self.logits) * (DOUBT if is_in_doubt else 1)

    def _may_answer(self) -> Bools:
        """A query of signs alone has no answer, and a code has none but the texts that hold it."""
        query, found = self.weighed.query, self.weighed.found
        if not query.literal:
            return np.full(len(found.slots), RUN.search(query.text) is not None)
        held = found.keywords.held_by(found.slots)
        parts, wholes = held[: query.stem_count], held[query.stem_count :]
        return np.asarray(parts.all(axis=0) | (wholes.all(axis=0) & wholes.any(axis=0)))

    def _sure(self, answered: float, chances: Floats, has_all: Bools) -> Bools:
        query, in_large_pack = self.weighed.query, self.weighed.found.in_large_pack
        cutoff = fitted().hook if self.options.unasked else fitted().search
        is_sure = np.zeros(len(chances), np.bool_)
        # A search needs less for a candidate that has most of the odds, and some of the words.
        best = chances.argmax()
        is_alone = (
            chances[best] >= ALONE * chances.sum() and self.weighed.found.coverage[self.weighed.found.places[best]] > 0
        )
        bar = cutoff.answered * (IF_ALONE if is_alone and not self.options.unasked else 1)
        if (answered >= bar or query.literal) and chances.any():
            is_sure = (answered * chances >= cutoff.alone) | (chances == chances.max())
        if not self.options.unasked:  # whoever looks for words expects the memories that hold them all
            is_sure |= has_all & ~in_large_pack
            is_sure[best] |= has_all[best] and query.asks[Asks.WORLD] >= LIKELY
        if query.asks[Asks.WORLD] < LIKELY and not in_large_pack[best]:
            is_sure &= ~in_large_pack
        return is_sure

    def _prefer_earlier(self) -> None:
        """A question such as "where did I live before Lyon?" has the words of the memory that it does not want."""
        superseded, best = self.table.superseded.values[self.weighed.found.slots], self.logits.argmax()
        earlier = (superseded & (self.weighed.between[best] >= NEAR)).nonzero()[0]
        if len(earlier) and not superseded[best] and self.weighed.query.asks[Asks.PAST] >= LIKELY:
            self.nudges["earlier"], at = np.zeros(len(superseded)), earlier[self.logits[earlier].argmax()]
            self.nudges["earlier"][at] = self.logits[best] - self.logits[at] + SLIGHTLY

    def _prefer_exact(self, chances: Floats, has_all: Bools) -> None:
        quoted = [at for at in has_all.nonzero()[0].tolist() if self._is_quoted(int(self.weighed.found.slots[at]))]
        if self.weighed.query.literal or quoted:
            self.nudges["exact"] = -DECISIVE * (chances == 0)
            self.nudges["exact"][quoted] = DECISIVE

    def _prefer_important(self, is_sure: Bools) -> None:
        """Importance and age only reorder the relevant: any other is treated as the least favoured of them."""
        slots = self.weighed.found.slots
        importance = IMPORTANCE * (self.table.importance.values[slots] - 0.5)
        age = AGE * (self.table.fading(slots, self.options.half_lives, self.filter.now) - 1)
        for name, nudge in (("importance", importance), ("age", age)):
            self.nudges[name] = np.where(is_sure, nudge, nudge[is_sure].min(initial=0))

    def _is_quoted(self, slot: int) -> bool:
        return fold(self.text_of(slot)).rstrip(".") == fold(self.weighed.query.text).rstrip(".")

    def _nudged(self) -> Floats:
        return np.asarray(self.logits + sum(self.nudges.values()))

    def _order(self) -> Ints:
        slots = self.weighed.found.slots
        return np.lexsort((slots, self.table.created.values[slots], self._nudged()))[::-1]

    def _wanted(self, is_sure: Bools, copies: Bools, is_near: Bools) -> tuple[Ints, Ints]:
        """The answers and the near misses, best first."""
        order = self._order()
        if self.options.top_k is not None or self.filter.tags:
            return order[: self.options.top_k or MOST_HITS], order[:0]
        from_pack = self.table.from_pack.values[self.weighed.found.slots[order]]
        order = order[~copies[order] & (~from_pack | (from_pack.cumsum() <= MOST_FACTS))]
        return order[is_sure[order]], order[(is_near & ~is_sure)[order]][: 0 if self.options.unasked else MOST_MAYBE]

    def _up_to_date(self, hits: dict[int, Hit], sure: int, left_out: int) -> Found:
        """The first `sure` hits, by slot, are answers. What replaces one is an answer too."""
        table, query, first = self.table, self.weighed.query, next(iter(hits))
        later = self._successors(list(hits)[:MOST_IF_BROAD])
        # Whoever searches for the past, or quotes a fact whole, wants the earlier one first.
        wants_earlier = query.asks[Asks.PAST] >= LIKELY or (not table.opinion.values[first] and self._is_quoted(first))
        answers = with_successors(table, dict(list(hits.items())[:sure]), later).keys()
        ordered = with_successors(table, hits, later, ahead=self.options.past is False or not wants_earlier)
        slots = np.array(list(ordered), np.intp)
        elsewhere = ~table.general.values[slots]
        if elsewhere.any():
            elsewhere &= ~table.here(self.filter.place, slots)
        reply = Found(left_out=left_out)
        for (slot, hit), is_elsewhere in zip(ordered.items(), elsewhere.tolist(), strict=True):
            hit.elsewhere = is_elsewhere
            (reply.hits if slot in answers else reply.maybe).append(hit)
        del reply.hits[self.options.top_k or len(reply.hits) :], reply.maybe[MOST_MAYBE:]
        return reply

    def _successors(self, slots: list[int]) -> dict[int, list[int]]:
        table, found = self.table, self.weighed.found
        nearest = largest(found.cosines[: found.own_count], NEAR_QUERY)
        among = found.searched[np.union1d(nearest, found.places[found.places < found.own_count])]
        asked = [slot for slot in slots if not (table.from_pack.values[slot] or table.superseded.values[slot])]
        later = replacements(table, self.filter.place, asked, among[~table.superseded.values[among]])
        if not self.weighed.query.periods:
            return later
        # The same event on another day is another event, unless it says that it was moved.
        changes = table.traits.values[:, Says.CHANGE]
        return {older: [slot for slot in newer if changes[slot] >= CERTAIN / 2] for older, newer in later.items()}
