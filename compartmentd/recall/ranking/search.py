"""One search from start to end: gather candidates, judge them, choose."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from compartmentd.recall.arrays import Floats
from compartmentd.recall.entries import Filter, Found, Options
from compartmentd.recall.model.features import Featurizer
from compartmentd.recall.model.reranker import reranker
from compartmentd.recall.model.traits import Asks
from compartmentd.recall.ranking.candidates import Candidates, gather
from compartmentd.recall.ranking.choice import LIKELY, MOST_IF_BROAD, Choice, Weighed
from compartmentd.recall.ranking.models import fitted, matrix
from compartmentd.recall.ranking.people import TextOf, in_roles
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.ranking.signals import signals
from compartmentd.recall.storage.table import Table
from compartmentd.recall.text.likeness import COPY_COSINE
from compartmentd.recall.text.spelling import restore_accents

MANY_COPIES, SPARE_IF_REPETITIVE = 10, 100
SPELLING_SAMPLE = 12
OF_THE_PAST = 0.25  # a query's trait


@dataclass
class Search:
    table: Table
    lock: AbstractContextManager[object]  # of the table. The encoders run outside it
    featurizer: Featurizer
    text_of: TextOf
    filter: Filter
    options: Options = field(default_factory=Options)

    def run(self, text: str) -> Found:
        weighed = self.weigh(text)
        if weighed is None:
            return Found()
        query, found = weighed.query, weighed.found
        columns = matrix(weighed.signals, len(found.slots))
        logits = fitted().order.logits(columns)[:, 0]
        nudges = {"rescored": self._rescored(query, found, logits)} if self.options.thorough else {}
        with self.lock:
            return Choice(self.table, self.text_of, self.filter, self.options, weighed, columns, logits, nudges).make()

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
                    self.table, self.table.visible(self.filter), self.text_of, query.roles, self.options.related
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
        return gather(self.table, query, self.filter, self.text_of, size, fill)

    def _with_accents(self, query: Query, found: Candidates) -> str | None:
        if not query.text.isascii():
            return None
        best = (-found.coverage[found.places]).argsort(kind="stable")[:SPELLING_SAMPLE]
        return restore_accents(query.text, map(self.text_of, found.slots[best].tolist()))

    def _rescored(self, query: Query, found: Candidates, logits: Floats) -> Floats:
        texts = [self.text_of(slot) for slot in found.slots.tolist()]
        if not reranker().reads(query.text, [texts[at] for at in np.argsort(-logits).tolist()]):
            return np.zeros(len(texts))
        # The cross-encoder does not know whose memory it reads, so it may not lift a fact over the user's own.
        rescored, own = reranker().adjustments(query.text, texts, logits), found.places < found.own_count
        return np.where(own, rescored, np.minimum(rescored, rescored[own].max(initial=-np.inf) if own.any() else 0))
