"""One search from start to end: gather candidates, judge them, choose."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from compartmentd.recall.arrays import Floats, Ints, largest, sigmoid
from compartmentd.recall.entries import Filter, Found, Hit
from compartmentd.recall.model.features import Featurizer, passage
from compartmentd.recall.model.reranker import reranker
from compartmentd.recall.model.traits import CERTAIN, Asks, Says
from compartmentd.recall.ranking.candidates import Candidates, gather
from compartmentd.recall.ranking.models import fitted, matrix
from compartmentd.recall.ranking.people import Related, in_roles
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.ranking.selection import explained, relevant, replacements, with_successors
from compartmentd.recall.ranking.signals import Signals, signals
from compartmentd.recall.storage.table import Table
from compartmentd.recall.text.folding import fold
from compartmentd.recall.text.likeness import COPY_COSINE, repeats
from compartmentd.recall.text.spelling import restore_accents
from compartmentd.recall.text.terms import RUN

MOST_HITS, MOST_IF_BROAD, MOST_FACTS, MOST_MAYBE = 8, 25, 3, 3
MANY_COPIES, SPARE_IF_REPETITIVE = 10, 100
SPELLING_SAMPLE = 12
NEAR_QUERY = 150  # a successor is sought among the candidates and this many of the memories nearest to the query
LIKELY, OF_THE_PAST = 0.4, 0.25  # a query's trait
# These only reorder, by adding to a logit.
IMPORTANCE, AGE, REPETITION = 1.5, 4.0, 8.0
FAINT = 0.03  # below this chance of any answer, nothing is even a near miss


class Options(NamedTuple):
    top_k: int | None = None  # that many, however poor
    past: bool | None = None  # whether superseded rows are searched too; None leaves it to the query
    unasked: bool = False  # for a hook, which must be surer
    thorough: bool = False
    explain: bool = False
    half_lives: Mapping[str, float] = {}
    related: Related = lambda roles, owner: ()


class Weighed(NamedTuple):
    query: Query
    found: Candidates
    between: Floats  # the cosine of every two candidates
    signals: Signals


@dataclass
class Search:
    table: Table
    lock: AbstractContextManager[object]  # of the table. The encoders run outside it
    featurizer: Featurizer
    text_of: Callable[[int], str]  # by row
    filter: Filter
    options: Options = field(default_factory=Options)

    def run(self, text: str) -> Found:
        weighed = self.weigh(text)
        if weighed is None:
            return Found()
        query, found = weighed.query, weighed.found
        table = matrix(weighed.signals, len(found.slots))
        logits = fitted().order.logits(table)[:, 0]
        nudges = {"rescored": self._rescored(query, found, logits)} if self.options.thorough else {}
        with self.lock:
            return self._choose(weighed, table, logits, nudges)

    def weigh(self, text: str) -> Weighed | None:
        """The candidates and their signals."""
        query = self._read(text)
        size = max(self.options.top_k or 0, 2 * MOST_IF_BROAD if query.asks[Asks.ALL] >= LIKELY else 0)
        with self.lock:
            found = self._gather(query, size)
            if not found or not (restored := self._with_accents(query, found)):
                return found and self._weigh(query, found)
        query = self._read(restored)
        with self.lock:
            found = self._gather(query, size)
            return found and self._weigh(query, found)

    def _read(self, text: str) -> Query:
        query = Query(text, self.featurizer, self.filter.today)
        if self.options.past:
            query.asks[Asks.PAST] = max(query.asks[Asks.PAST], OF_THE_PAST)
        superseded = self.options.past is not False and query.asks[Asks.PAST] >= OF_THE_PAST
        self.filter = replace(self.filter, superseded=superseded)
        if query.roles:
            with self.lock:
                names = in_roles(
                    self.table, self.table.visible(self.filter), self._passage, query.roles, self.options.related
                )
            query.name_roles(names, self.featurizer)
        return query

    def _weigh(self, query: Query, found: Candidates) -> Weighed:
        table = self.table
        between = table.cosines(table.vectors.values[found.slots], found.slots)
        if np.count_nonzero(between[0] >= COPY_COSINE) > MANY_COPIES:
            # Near-copies may have crowded every other answer out of so short a list.
            found = self._gather(query, len(found.slots) + SPARE_IF_REPETITIVE) or found
            between = table.cosines(table.vectors.values[found.slots], found.slots)
        return Weighed(query, found, between, signals(table, query, found, self.filter, between))

    def _gather(self, query: Query, size: int) -> Candidates | None:
        fill = self.options.top_k is not None or bool(self.filter.tags)
        return gather(self.table, query, self.filter, self._passage, size, fill)

    def _passage(self, slot: int) -> str:
        return passage(self.text_of(int(self.table.row.values[slot])), int(self.table.passage.values[slot]))

    def _with_accents(self, query: Query, found: Candidates) -> str | None:
        if not query.text.isascii():
            return None
        best = (-found.coverage[found.places]).argsort(kind="stable")[:SPELLING_SAMPLE]
        return restore_accents(query.text, map(self._passage, found.slots[best].tolist()))

    def _rescored(self, query: Query, found: Candidates, logits: Floats) -> Floats:
        texts = [self._passage(slot) for slot in found.slots.tolist()]
        if not reranker().reads(query.text, [texts[at] for at in np.argsort(-logits).tolist()]):
            return np.zeros(len(texts))
        # The cross-encoder does not know whose memory it reads, so it may not lift a fact over the user's own.
        rescored, own = reranker().adjustments(query.text, texts, logits), found.places < found.own_count
        return np.where(own, rescored, np.minimum(rescored, rescored[own].max(initial=-np.inf) if own.any() else 0))

    def _choose(self, weighed: Weighed, signals: Floats, logits: Floats, nudges: dict[str, Floats]) -> Found:
        table, options, query, slots = self.table, self.options, weighed.query, weighed.found.slots
        answered, chances = fitted().chance_of_answer(signals, logits), sigmoid(logits) * self._may_answer(weighed)
        sure = relevant(
            1 if query.literal else answered, chances, fitted().hook if options.unasked else fitted().search
        )
        is_sure = np.zeros(len(slots), np.bool_)
        is_sure[sure] = True
        if query.literal:
            nudges["exact"] = -REPETITION * (chances == 0)
        if query.stem_count and not options.unasked:  # whoever looks for words expects the memories that hold them all
            is_sure |= (
                np.asarray(weighed.signals["keywords.all"], np.bool_) & (chances > 0) & ~weighed.found.in_large_pack
            )
        fading = table.fading(slots, options.half_lives, self.filter.now)
        for name, nudge in (
            ("importance", IMPORTANCE * (table.importance.values[slots] - 0.5)),
            ("age", AGE * (fading - 1)),
        ):
            # These two only reorder the relevant: any other candidate is treated as the least favoured of them.
            nudges[name] = np.where(is_sure, nudge, nudge[is_sure].min(initial=0))
        order = self._best_first(slots, logits + sum(nudges.values()))
        copies = repeats(lambda at: self._passage(int(slots[at])), weighed.between, order) > 0
        nudges["repetition"] = -REPETITION * copies
        logits = logits + sum(nudges.values())
        order = self._best_first(slots, logits)

        most = MOST_IF_BROAD if query.asks[Asks.ALL] >= LIKELY else MOST_HITS
        if options.top_k is not None or self.filter.tags:
            chosen = wanted = order[: options.top_k or MOST_HITS]
            doubtful = order[:0]
        else:
            from_pack = table.from_pack.values[slots[order]]
            order = order[~copies[order] & (~from_pack | (from_pack.cumsum() <= MOST_FACTS))]
            wanted = order[is_sure[order]]
            chosen = wanted[:most]
            doubtful = order[~is_sure[order] & (chances[order] >= fitted().maybe)]
            doubtful = doubtful[: 0 if options.unasked or answered < FAINT else MOST_MAYBE]
        listed = [*chosen.tolist(), *doubtful.tolist()]
        listed = [at for at in listed if self._passage(int(slots[at]))]  # a row removed meanwhile has no text
        if not listed:
            return Found()
        parts = explained(signals, listed, nudges, answered) if options.explain else [{}] * len(listed)
        scores, rows = (answered * sigmoid(logits[listed])).tolist(), table.row.values[slots[listed]].tolist()
        hits = dict(zip(slots[listed].tolist(), map(Hit, rows, scores, parts, strict=True), strict=True))
        return self._up_to_date(weighed, hits, len(set(listed) - set(doubtful.tolist())), len(wanted) - len(chosen))

    def _may_answer(self, weighed: Weighed) -> Floats:
        """0 for each candidate that no model need be asked about."""
        query, found = weighed.query, weighed.found
        if not RUN.search(query.text):
            return np.zeros(len(found.slots))
        if not query.literal:
            return np.ones(len(found.slots))
        held = found.keywords.held_by(found.slots)
        parts, wholes = held[: query.stem_count], held[query.stem_count :]
        return np.asarray(parts.all(axis=0) | (wholes.all(axis=0) & wholes.any(axis=0)), float)

    def _best_first(self, slots: Ints, logits: Floats) -> Ints:
        return np.lexsort((slots, self.table.created.values[slots], logits))[::-1]

    def _up_to_date(self, weighed: Weighed, hits: dict[int, Hit], sure: int, left_out: int) -> Found:
        """The first `sure` hits are answers. What replaces one is an answer too."""
        table, found = self.table, weighed.found
        among = found.searched[
            np.union1d(
                largest(found.cosines[: found.own_count], NEAR_QUERY), found.places[found.places < found.own_count]
            )
        ]
        asked = [
            slot
            for slot in list(hits)[:MOST_IF_BROAD]
            if not (table.from_pack.values[slot] or table.superseded.values[slot])
        ]
        among = among[~table.superseded.values[among]]
        later = replacements(table, self.filter.place, asked, among)
        if weighed.query.periods:  # the same event on another day is another event, unless it says that it was moved
            changes = table.traits.values[:, Says.CHANGE]
            later = {older: [slot for slot in newer if changes[slot] >= CERTAIN / 2] for older, newer in later.items()}
        # Whoever asks about the past, or quotes a memory whole, wants the earlier one.
        is_quoted = fold(self._passage(next(iter(hits)))).rstrip(".") == fold(weighed.query.text).rstrip(".")
        ordered = with_successors(table, hits, later, ahead=weighed.query.asks[Asks.PAST] < LIKELY and not is_quoted)
        answers = with_successors(table, dict(list(hits.items())[:sure]), later).keys()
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
