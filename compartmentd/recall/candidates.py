"""The first pass of a search, and the only one that reads the table: from every visible slot down to a few."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, largest
from compartmentd.recall.entries import Filter
from compartmentd.recall.keywords import Keywords
from compartmentd.recall.periods import closeness
from compartmentd.recall.query import Query
from compartmentd.recall.table import Rows, Table

SEEDS, LEADERS, KEPT, SPARE, FACTS = 40, 10, 24, 8, 4
# Rough weights, for choosing what `ranking` then weighs exactly.
KEYWORD_WEIGHT, DATE_WEIGHT, CONTEXT_WEIGHT = 0.5, 0.25, 0.35
# The two memories before and after one, and how much of their words' worth each lends to it.
OFFSETS = np.array([[-1], [1], [-2], [2]])
LENT = np.array([[1], [0.4], [0.4], [0.3]])
SITTING_SECONDS = 1800
SAMPLE = 2000


@dataclass
class Candidates:
    """One passage each of the user's most promising rows, and then of the reference facts."""

    rows: Rows
    peers: Ints  # how many of the user's slots are visible, or for a reference fact how many of its pack's
    cosines: Floats
    held: Floats  # terms by candidates
    context: Floats  # the share of the query that it lacks and its neighbours hold
    nearby: Floats  # how well its neighbours match
    dated: Floats
    previous: list[tuple[int, int]]  # the row and passage before it
    lent_by_previous: Floats
    keywords: Keywords


def gather(
    table: Table, query: Query, filter: Filter, at_least: int, half_lives: Mapping[str, float]
) -> Candidates | None:
    count = max(at_least + SPARE, KEPT)
    visible = table.visible(filter)
    own, references = (
        np.flatnonzero(visible & ~table.reference.values),
        np.flatnonzero(visible & table.reference.values),
    )
    if not len(own) + len(references):
        return None
    keywords = Keywords(table, query, visible, len(own), len(references))
    coverage = keywords.coverage()
    mine, packs = (_Scan(table, query, slots, coverage) for slots in (own, references))
    mine.scores += DATE_WEIGHT * _dated(table, query, own) if query.period else 0

    seeds = mine.best(max(count, SEEDS))
    around, together = mine.neighbours(seeds[:LEADERS])
    coherence = mine.coherence(around[together])
    pool = np.union1d(seeds, around[:2][together[:2]]) if coherence else seeds
    around, together = mine.neighbours(pool)
    trust = together * coherence
    facts = packs.best(max(FACTS, at_least - len(seeds)))

    held = keywords.held_by(np.concatenate([own[pool], own[around].ravel(), references[facts]]))
    held_here, held_around, held_by_facts = np.split(held, [len(pool), len(pool) + around.size], axis=1)
    lent = held_around.reshape(len(held), *around.shape) * trust * LENT * (1 - held_here[:, None])
    context = keywords.shares @ lent.max(axis=1)
    floor = mine.scores[seeds[:SEEDS]].min(initial=np.inf)
    nearby = (np.maximum(mine.scores[around] - floor, 0) * trust).sum(axis=0)
    promise = mine.scores[pool] + CONTEXT_WEIGHT * (context + nearby / 2)
    order = np.lexsort((-pool, -promise))
    kept = order[mine.first_of_each_row(pool[order])][:count]

    def with_facts(values: Floats) -> Floats:
        return np.concatenate([values[kept], np.zeros(len(facts))])

    chosen, before = np.concatenate([own[pool[kept]], references[facts]]), own[around[0, kept]]
    pack_sizes = np.bincount(table.namespace.values[references])
    return Candidates(
        rows=table.snapshot(chosen, half_lives, filter.now),
        peers=np.concatenate([np.full(len(kept), len(own)), pack_sizes[table.namespace.values[references[facts]]]]),
        cosines=np.concatenate([mine.cosines[pool[kept]], packs.cosines[facts]]),
        held=np.hstack([held_here[:, kept], held_by_facts]),
        context=with_facts(context),
        nearby=with_facts(nearby),
        dated=with_facts(_dated(table, query, own[pool])),
        previous=list(zip(table.row.values[before].tolist(), table.passage.values[before].tolist(), strict=True)),
        lent_by_previous=with_facts(keywords.shares @ lent[:, 0]),
        keywords=keywords,
    )


class _Scan:
    """Rough scores for some slots. A position counts among these slots alone, so hidden ones change nothing."""

    def __init__(self, table: Table, query: Query, slots: Ints, coverage: Floats) -> None:
        self._table, self._slots = table, slots
        self.cosines = table.cosines(query.vector, slots)
        self.scores = self.cosines + KEYWORD_WEIGHT * coverage[slots]

    def best(self, count: int) -> Ints:
        """The best position of up to `count` rows, best first. One long text must not fill them with its passages."""
        wanted = count
        while True:
            top = largest(self.scores, wanted)
            firsts = top[self.first_of_each_row(top)]
            if len(firsts) >= count or wanted >= len(self.scores):
                return firsts[:count]
            wanted *= 8

    def first_of_each_row(self, positions: Ints) -> Ints:
        return np.sort(np.unique(self._table.row.values[self._slots[positions]], return_index=True)[1])

    def neighbours(self, positions: Ints) -> tuple[Ints, Bools]:
        """The positions around each, and which of them were stored in the same sitting and namespace."""
        table, wanted = self._table, positions + OFFSETS
        around = np.maximum(np.minimum(wanted, len(self._slots) - 1), 0)
        here, there = self._slots[positions], self._slots[around]
        together = (around == wanted) & (table.namespace.values[here] == table.namespace.values[there])
        together &= table.discovered.values[here] == table.discovered.values[there]
        together &= np.abs(table.created.values[here] - table.created.values[there]) <= SITTING_SECONDS
        return around, together

    def coherence(self, neighbours: Ints) -> float:
        """0 if the best matches' neighbours are no nearer to the query than any memory is, and 1 if clearly so."""
        if not len(neighbours):
            return 0
        sample = self.cosines[:: len(self.cosines) // SAMPLE + 1]
        lift = float((self.cosines[neighbours].mean() - sample.mean()) / (sample.std() + 1e-6))
        return min(max((lift - 0.2) / 0.6, 0), 1)


def _dated(table: Table, query: Query, slots: Ints) -> Floats:
    return closeness(table.discovered.values[slots], query.period) if query.period else np.zeros(len(slots))
