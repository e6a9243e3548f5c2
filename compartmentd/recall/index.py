"""The index of one unlocked vault."""

import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

import numpy as np

from compartmentd.recall.arrays import Ints, largest
from compartmentd.recall.entries import Filter, Hit, IndexEntry
from compartmentd.recall.model.features import Featurizer, passage, passages_of
from compartmentd.recall.ranking.candidates import Candidates, gather
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.ranking.search import Search
from compartmentd.recall.ranking.selection import brought_up_to_date
from compartmentd.recall.storage.table import Table
from compartmentd.recall.text.likeness import CHANGED_COSINE, NewerText, repeats

LISTED = 20
# A rival is sought among the latest memories and those that share the most words, so a store's cost stays level.
RECENT_RIVALS, WORDY_RIVALS, RIVALS_READ = 2000, 200, 6
# In a briefing, being new is worth this much importance, and half of that after so many days.
NOVELTY, NOVELTY_DAYS = 0.25, 14
MOST_SALIENT = 1000


class Index:
    """Safe to share between threads. The models and `text_of` run outside its lock."""

    def __init__(self, featurizer: Featurizer, text_of: Callable[[int], str]) -> None:
        self._featurizer = featurizer
        self._text_of = text_of
        self._table = Table(featurizer.encoder.width, featurizer.encoder.distance_scale)
        self._lock = threading.Lock()

    def add(self, entries: Sequence[IndexEntry]) -> range:
        """Rows are consecutive and never reused."""
        passages = self._featurizer.unpack(entry.features for entry in entries)
        with self._lock:
            return self._table.add(entries, passages)

    def update(self, row: int, entry: IndexEntry) -> None:
        """Change everything about a row but its features."""
        with self._lock:
            self._table.update(row, entry)

    def remove(self, row: int) -> None:
        with self._lock:
            self._table.remove(row)

    def select(self, filter: Filter) -> Ints:
        with self._lock:
            return np.asarray(self._table.row.values[self._table.first_slots(filter)], np.int64)

    def newest(self, filter: Filter, limit: int) -> list[int]:
        with self._lock:
            slots = self._table.first_slots(filter)
            return list(self._table.row.values[slots[largest(self._table.created.values[slots], limit)]].tolist())

    def count(self, filter: Filter) -> int:
        with self._lock:
            return len(self._table.first_slots(filter))

    def counts(self, filter: Filter) -> dict[str, int]:
        """Rows per namespace, for those that have any."""
        with self._lock:
            table = self._table
            counts = np.bincount(table.namespace.values[table.first_slots(filter)], minlength=len(table.namespaces) + 1)
            return {name: int(counts[number]) for name, number in table.namespaces.items() if counts[number]}

    def salient(self, filter: Filter, limit: int, half_lives: Mapping[str, float] = {}) -> list[int]:
        """For a briefing with no query: important and recent rows first, without near-copies."""
        with self._lock:
            table = self._table
            slots = table.first_slots(filter)
            days = np.maximum(filter.now - table.created.values[slots], 0) / 86_400
            worth = table.importance.values[slots] * table.fading(slots, half_lives, filter.now)
            worth = worth + NOVELTY * 0.5 ** (days / NOVELTY_DAYS) - 2 * table.from_pack.values[slots]
            rows = table.snapshot(slots[largest(worth, min(3 * limit, MOST_SALIENT))], half_lives, filter.now)
        if not len(rows.row):
            return []
        repeated = repeats(
            passages_of(self._text_of, rows.row, rows.passage),
            rows.cosines(self._featurizer.encoder.distance_scale),
            np.arange(len(rows.row)),
        )
        return list(rows.row[repeated == 0][:limit].tolist())

    def up_to_date(self, rows: list[int], filter: Filter) -> list[int]:
        """These rows, with each opinion that a visible newer one overturns replaced by that one."""
        with self._lock:
            table = self._table
            if not table.opinion.values[table.row.values.searchsorted(np.array(rows, np.uint32))].any():
                return rows
            slots = table.first_slots(filter)
            opinions = table.snapshot(slots[table.opinion.values[slots]], {}, filter.now)
        return brought_up_to_date(rows, opinions, self._text_of, self._featurizer.encoder.distance_scale)

    def rivals(self, text: str, features: bytes, filter: Filter, limit: int = 3) -> list[int]:
        """The user's rows that a new text may outdate, likeliest first."""
        new = self._featurizer.unpack([features])
        with self._lock:
            table = self._table
            visible = table.visible(filter) & ~table.from_pack.values
            slots = np.flatnonzero(visible)
            recent, older = slots[-RECENT_RIVALS:], slots[:0]
            if len(slots) > RECENT_RIVALS:
                places, holders = table.keywords.find(new.terms[: new.term_counts[0]].tolist())
                places, holders = places[visible[holders]], holders[visible[holders]]
                wordy = holders[largest(-np.bincount(places)[places].astype(np.float32), WORDY_RIVALS)]
                older = np.array(sorted({*wordy[wordy < recent[0]].tolist()}), np.intp)
            slots = np.concatenate([older, recent])
            # Apart, so that the recent ones are scanned where they lie.
            cosines = np.concatenate([table.cosines(new.vectors[0], part) for part in (older, recent)])
            nearest = largest(cosines, RIVALS_READ)
            nearest = nearest[cosines[nearest] >= CHANGED_COSINE]
            rows, numbers = table.row.values[slots[nearest]], table.passage.values[slots[nearest]]
        if not len(rows):
            return []
        claim = NewerText(passage(text, 0))
        judged = zip(rows.tolist(), passages_of(self._text_of, rows, numbers), cosines[nearest].tolist(), strict=True)
        return list(dict.fromkeys(row for row, older, cosine in judged if claim.may_outdate(older, cosine)))[:limit]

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
        """`top_k` hits, or without it those that are relevant. A blank query lists the newest rows."""
        if not query.strip():
            return [Hit(row, 0.0) for row in self.newest(filter, LISTED if top_k is None else top_k)]

        def candidates(asked: Query, at_least: int) -> Candidates | None:
            with self._lock:
                return gather(self._table, asked, filter, at_least, top_k is not None or bool(filter.tags), half_lives)

        encoder, narrowed = self._featurizer.encoder, bool(filter.tags)
        search = Search(encoder, self._text_of, self._tokens_of, candidates, top_k, narrowed, thorough, explain)
        return search.run(Query(query, encoder, datetime.fromtimestamp(filter.now, filter.zone).date()))

    def _tokens_of(self, slots: Ints) -> list[list[int]]:
        with self._lock:
            return [self._table.tokens.of(slot).tolist() for slot in slots.tolist()]
