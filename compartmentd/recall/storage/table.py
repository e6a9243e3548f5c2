"""Everything that the index holds, in columns. Each passage of a row has a slot, and a row's slots are adjacent."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numkong
import numpy as np

from compartmentd.recall.arrays import Bools, Column, Floats, Int8s, Ints, Lists, spans
from compartmentd.recall.entries import Filter, IndexEntry
from compartmentd.recall.model.features import Passages
from compartmentd.recall.storage.postings import Postings
from compartmentd.recall.text.terms import analyse, tag_terms, term_of

NO_TERMS = np.zeros(0, np.uint32)
REMOVED = 0  # the namespace number of a removed row


class Rows(NamedTuple):
    """A copy of what ranking needs to know of a few slots, for use outside the index's lock."""

    slot: Ints
    row: Ints
    passage: Ints
    vectors: Int8s
    inverse_norms: Floats
    namespace: Ints
    created: Floats
    discovered: Ints
    importance: Floats
    from_pack: Bools
    opinion: Bools
    fading: Floats

    def take(self, positions: Ints) -> Rows:
        return Rows._make(column[positions] for column in self)

    def cosines(self, distance_scale: float) -> Floats:
        """Between every two of them."""
        cosines = _dots(self.vectors, self.vectors) * self.inverse_norms * self.inverse_norms[:, None]
        return 1 - (1 - cosines) * distance_scale

    def cosines_to(self, vector: Int8s, distance_scale: float) -> Floats:
        cosines = _dots(vector[None], self.vectors)[0] * self.inverse_norms * _inverse_norms(vector[None])
        return np.asarray(1 - (1 - cosines) * distance_scale)

    def newness(self, position: int) -> tuple[int, float, int]:
        return self.discovered[position], self.created[position], self.row[position]


class Table:
    """Not safe to share between threads."""

    def __init__(self, width: int, distance_scale: float) -> None:
        self._distance_scale = distance_scale
        self.rows = 0
        self.namespaces: dict[str, int] = {}
        self.row = Column(np.uint32)
        self.passage = Column(np.uint16)
        self.vectors = Column(np.int8, width)
        self.inverse_norms = Column(np.float32)
        # A slot's terms are those of its text, in order, and then those of its tags.
        self.keywords = Postings()
        self._text_terms = Column(np.uint16)
        self.tokens = Lists()
        self.namespace = Column(np.uint32)
        self.created = Column(np.float64)
        self.discovered = Column(np.int32)
        self.expires_at = Column(np.float64)
        self._first_expiry = math.inf  # no row expires before this
        self.importance = Column(np.float32)
        self.from_pack = Column(np.bool_)
        self.opinion = Column(np.bool_)
        self.quarantined = Column(np.bool_)
        self._attributes = {
            name: getattr(self, name)
            for name in ("created", "discovered", "expires_at", "importance", "from_pack", "opinion", "quarantined")
        }

    def add(self, entries: Sequence[IndexEntry], passages: Passages) -> range:
        rows = range(self.rows, self.rows + len(entries))
        if not entries:
            return rows
        repeats = passages.per_text
        owners = np.repeat(np.arange(len(entries)), repeats)
        terms_of_tags = cache(_terms_of_tags)
        tags = [terms_of_tags(*entries[owner].tags) for owner in owners.tolist()]
        lengths = passages.term_counts + np.fromiter(map(len, tags), np.int64)
        terms = np.zeros(lengths.sum(), np.uint32)
        from_tags = np.ones(len(terms), np.bool_)
        from_tags[spans(np.cumsum(lengths) - lengths, passages.term_counts)] = False
        terms[~from_tags], terms[from_tags] = passages.terms, np.fromiter(chain.from_iterable(tags), np.uint32)
        self.keywords.extend(lengths, terms)
        self._text_terms.extend(passages.term_counts)
        self.tokens.extend(passages.token_counts, passages.tokens)
        self.vectors.extend(passages.vectors)
        self.inverse_norms.extend(_inverse_norms(passages.vectors))
        self.row.extend(owners + rows.start)
        self.passage.extend(np.arange(len(owners)) - np.repeat(np.cumsum(repeats) - repeats, repeats))
        self.namespace.extend(np.array([self._number(entry.namespace) for entry in entries])[owners])
        for name, column in self._attributes.items():
            column.extend(np.array([getattr(entry, name) for entry in entries])[owners])
        self._first_expiry = min(self._first_expiry, *(entry.expires_at for entry in entries))
        self.rows = rows.stop
        return rows

    def update(self, row: int, entry: IndexEntry) -> None:
        tags = np.array(_terms_of_tags(*entry.tags), np.uint32)
        self._first_expiry = min(self._first_expiry, entry.expires_at)
        for slot in self._slots_of(row):
            of_text = self.keywords.terms.of(slot)[: self._text_terms.values[slot]]
            self.keywords.replace(slot, np.concatenate([of_text, tags]))
            self.namespace.values[slot] = self._number(entry.namespace)
            for name, column in self._attributes.items():
                column.values[slot] = getattr(entry, name)

    def remove(self, row: int) -> None:
        for slot in self._slots_of(row):
            self.keywords.replace(slot, NO_TERMS)
            self.tokens.of(slot)[:] = 0
            self.namespace.values[slot] = REMOVED
            for column in (self.vectors, self.inverse_norms, self._text_terms, *self._attributes.values()):
                column.values[slot] = 0

    def visible(self, filter: Filter) -> Bools:
        """Which slots the filter lets through."""
        wanted = np.zeros(len(self.namespaces) + 1, np.bool_)
        wanted[[self.namespaces[name] for name in filter.namespaces if name in self.namespaces]] = True
        visible = self.namespace.values != REMOVED if wanted[1:].all() else wanted.take(self.namespace.values)
        if self._first_expiry <= filter.now:
            visible &= self.expires_at.values > filter.now
        for column, lowest, highest in (
            (self.created, filter.since, filter.until),
            (self.discovered, filter.discovered_since, filter.discovered_until),
        ):
            if lowest is not None:
                visible &= column.values >= lowest
            if highest is not None:
                visible &= column.values <= highest
        if not filter.quarantined:
            visible &= ~self.quarantined.values
        if filter.tags:
            terms = list({term for tag in filter.tags for term in tag_terms(tag)})
            visible &= np.bincount(self.keywords.find(terms)[1], minlength=len(visible)) == len(terms)
        return np.asarray(visible)

    def first_slots(self, filter: Filter) -> Ints:
        """One slot for each row that the filter lets through."""
        return np.flatnonzero(self.visible(filter) & (self.passage.values == 0))

    def cosines(self, vector: Int8s, slots: Ints) -> Floats:
        """An exact scan. `slots` is ascending."""
        if not len(slots):
            return np.zeros(0, np.float32)
        start, stop = slots[0], slots[-1] + 1
        if len(slots) * 4 < stop - start:
            cosines = _dots(vector[None], self.vectors.values[slots])[0] * self.inverse_norms.values[slots]
        else:
            cosines = _dots(vector[None], self.vectors.values[start:stop])[0] * self.inverse_norms.values[start:stop]
            if len(slots) < len(cosines):
                cosines = cosines[slots - start]
        cosines *= _inverse_norms(vector[None]) * self._distance_scale
        cosines += 1 - self._distance_scale
        return np.asarray(cosines)

    def snapshot(self, slots: Ints, half_lives: Mapping[str, float], now: float) -> Rows:
        columns = {name: getattr(self, name).values[slots] for name in Rows._fields if name not in ("slot", "fading")}
        return Rows(slot=slots, **columns, fading=self.fading(slots, half_lives, now))

    def fading(self, slots: Ints, half_lives: Mapping[str, float], now: float) -> Floats:
        """From 1 when new towards 0, in the namespaces that have a half-life."""
        if not half_lives:
            return np.ones(len(slots))
        lives = np.full(len(self.namespaces) + 1, math.inf)
        for name, days in half_lives.items():
            if name in self.namespaces and days > 0:
                lives[self.namespaces[name]] = days * 86_400
        ages = np.maximum(now - self.created.values[slots], 0)
        fading: Floats = 0.5 ** (ages / lives[self.namespace.values[slots]])
        return fading

    def _number(self, namespace: str) -> int:
        return self.namespaces.setdefault(namespace, len(self.namespaces) + 1)

    def _slots_of(self, row: int) -> range:
        start, stop = self.row.values.searchsorted(np.array([row, row + 1], np.uint32)).tolist()
        return range(start, stop) if start < stop and self.namespace.values[start] != REMOVED else range(0)


def _dots(some: Int8s, others: Int8s) -> Floats:
    return np.asarray(numkong.cdist(some, others, metric="dot", out_dtype="float32"))


def _inverse_norms(vectors: Int8s) -> Floats:
    squares = np.asarray(numkong.dot(vectors, vectors), np.float32)
    return 1 / np.sqrt(np.maximum(squares, 1))


def _terms_of_tags(*tags: str) -> list[int]:
    """Each tag as a whole, for filters, and its words, for queries."""
    words, forms = analyse(" ".join(tags))
    return [*chain.from_iterable(map(tag_terms, tags)), *map(term_of, dict.fromkeys(words + forms))]
