"""The index of one unlocked vault."""

import threading
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from compartmentd.recall.arrays import Ints, largest
from compartmentd.recall.entries import Entry, Filter, Hit
from compartmentd.recall.features import Featurizer
from compartmentd.recall.table import Table
from compartmentd.recall.terms import analyse, term_of


class Index:
    def __init__(self, featurizer: Featurizer, text_of: Callable[[int], str]) -> None:
        self._featurizer = featurizer
        self._text_of = text_of
        self._table = Table(featurizer.encoder.width)
        self._lock = threading.Lock()

    def add(self, entries: Sequence[Entry]) -> range:
        if not entries:
            return range(self._table.rows, self._table.rows)
        passages = self._featurizer.unpack(entry.features for entry in entries)
        with self._lock:
            return self._table.add(entries, passages)

    def update(self, row: int, entry: Entry) -> None:
        with self._lock:
            self._table.update(row, entry)

    def remove(self, row: int) -> None:
        with self._lock:
            self._table.remove(row)

    def select(self, filter: Filter) -> Ints:
        with self._lock:
            return self._table.row.values[self._table.first_slots(filter)].astype(np.int64)

    def newest(self, filter: Filter, limit: int) -> list[int]:
        with self._lock:
            slots = self._table.first_slots(filter)
            order = np.argsort(self._table.created.values[slots], kind="stable")[::-1][:limit]
            return list(self._table.row.values[slots[order]].tolist())

    def counts(self, filter: Filter) -> dict[str, int]:
        with self._lock:
            table = self._table
            counts = np.bincount(table.namespace.values[table.first_slots(filter)], minlength=len(table.namespaces) + 1)
            return {name: int(counts[number]) for name, number in table.namespaces.items() if counts[number]}

    def salient(self, filter: Filter, limit: int, half_lives: Mapping[str, float] = {}) -> list[int]:
        return self.newest(filter, limit)

    def rivals(self, text: str, features: bytes, filter: Filter, limit: int = 3) -> list[int]:
        vector = self._featurizer.unpack([features]).vectors[0]
        with self._lock:
            table = self._table
            slots = table.first_slots(filter)
            slots = slots[~table.reference.values[slots]]
            if not len(slots):
                return []
            cosines = table.cosines(vector, slots)
            return [int(table.row.values[slots[at]]) for at in largest(cosines, limit) if cosines[at] > 0.78]

    def search(
        self,
        query: str,
        filter: Filter,
        *,
        top_k: int | None = None,
        half_lives: Mapping[str, float] = {},
        thorough: bool = False,
        explain: bool = False,
    ) -> list[Hit]:
        if not query.strip():
            return [Hit(row, 0.0) for row in self.newest(filter, top_k or 10)]
        encoder = self._featurizer.encoder
        vector = encoder.embed(encoder.tokens(query))
        words, forms = analyse(query)
        terms = list({term_of(word) for word in words + forms})
        with self._lock:
            table = self._table
            visible = table.visible(filter)
            slots = np.flatnonzero(visible)
            if not len(slots):
                return []
            which, holders = map(np.concatenate, zip(table.words.find(terms), table.tags.find(terms), strict=True))
            which, holders = which[visible[holders]], holders[visible[holders]]
            weights = np.log(1 + 1000 / (np.bincount(which, minlength=len(terms)) + 1))
            keywords = np.bincount(holders, weights[which] / weights.sum(), len(visible))[slots]
            meaning = table.cosines(vector, slots)
            scores = 0.75 * meaning + 0.25 * keywords - 0.05 * table.reference.values[slots]
            hits: dict[int, Hit] = {}
            for at in sorted(largest(scores, top_k or 8), key=lambda at: -scores[at]):
                if top_k or filter.tags or scores[at] > max(0.47, scores.max() - 0.08):
                    row = int(table.row.values[slots[at]])
                    parts = {"meaning": float(meaning[at]), "keywords": float(keywords[at])} if explain else {}
                    hits.setdefault(row, Hit(row, float(scores[at]), parts))
            return list(hits.values())
