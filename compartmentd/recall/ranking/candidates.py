"""The first pass of a search, and the only one that reads the table: from every visible slot down to a few."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, first_of_each, largest
from compartmentd.recall.entries import Filter
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.storage.table import Rows, Table
from compartmentd.recall.text.periods import closeness
from compartmentd.recall.text.spelling import TYPABLE, one_slip_away

# Counts in a small vault say little, so it is treated as this much larger.
SMOOTHING = 30
PACK_SAY = 0.3
RAREST_SHARE = 1e-3
FORM_WEIGHT = 0.6
# Added to the query's weight, so that matching a few common words does not count as matching it all.
SLACK = 2.0
# A word that the model's vocabulary makes likelier than this was probably meant.
MISTYPED_SHARE = 1e-6
MAX_MENDED = 2
MENDED_WEIGHT = 0.7

SEEDS, LEADERS, FACTS = 40, 10, 4
# Rough weights, for choosing what `ranking` then weighs exactly.
KEYWORD_WEIGHT, DATE_WEIGHT = 0.5, 0.25
# The two memories before and after one, and how much of their words' worth each lends to it.
OFFSETS = np.array([[-1], [1], [-2], [2]])
LENT = np.array([[1], [0.4], [0.4], [0.3]])
SITTING_SECONDS = 1800
SAMPLE = 500
LARGE_PACK, SOME_KEYWORDS = 1000, 0.07
CHANCE_LIFT, CLEAR_LIFT = 0.2, 0.8  # in standard deviations


class Keywords:
    """Every count comes from visible slots alone, so that no score tells of a hidden one."""

    def __init__(self, table: Table, query: Query, visible: Bools, own_count: int, pack_count: int, mend: bool) -> None:
        self._table, self._visible = table, visible
        self._places, self._slots = self._find(query.terms)
        self._trust = np.ones(len(query.terms))
        if mend:
            self._mend(query)

        sizes = np.array([own_count, pack_count]) + SMOOTHING
        kinds = 2 * self._places + table.from_pack.values[self._slots]
        own, from_pack = (np.bincount(kinds, minlength=2 * len(query.terms)).reshape(-1, 2) / sizes).T
        self.rarity: Floats = np.log1p(1 / (own + PACK_SAY * from_pack + query.expected_shares + RAREST_SHARE))
        weights = self.rarity.copy()
        weights[query.stem_count :] *= FORM_WEIGHT
        self.shares: Floats = weights / (weights.sum() + SLACK)
        stems = self.rarity[: query.stem_count]
        # How much of the query is in words that any memory holds: little, if it is in another language.
        self.known = float(stems @ (own + from_pack > 0)[: query.stem_count] / (stems.sum() + 1e-9))

    def coverage(self) -> Floats:
        """For every slot, the share of the query's weight that it holds."""
        return np.asarray(
            np.bincount(self._slots, (self.shares * self._trust)[self._places], len(self._visible)), float
        )

    def held_by(self, slots: Ints) -> Floats:
        """For each term an array shaped like `slots`: 1 where the slot holds it, and less for a mended one."""
        columns = np.zeros(len(self._visible), np.uint32)
        columns[slots.ravel()] = np.arange(1, slots.size + 1)
        held = np.zeros((len(self._trust), slots.size + 1), np.float32)
        held[self._places, columns[self._slots]] = 1  # column 0 takes every slot that was not asked for
        return held[:, columns[slots]] * self._trust.reshape(-1, *[1] * slots.ndim)

    def _find(self, terms: list[int]) -> tuple[Ints, Ints]:
        places, slots = self._table.keywords.find(terms)
        seen = self._visible[slots]
        return places[seen], slots[seen]

    def _mend(self, query: Query) -> None:
        counts = np.bincount(self._places, minlength=len(query.terms))
        strange = [
            (word.places[0], word.spelling)
            for word in query.words
            if not counts[word.places[0]]
            and query.expected_shares[word.places[0]] < MISTYPED_SHARE
            and TYPABLE.fullmatch(word.spelling)
        ]
        for place, spelling in strange[:MAX_MENDED]:
            guesses, slots = self._find(one_slip_away(spelling))
            if len(slots):
                slots = slots[guesses == np.bincount(guesses).argmax()]
                self._places = np.append(self._places, np.full(len(slots), place))
                self._slots = np.append(self._slots, slots)
                self._trust[place] = MENDED_WEIGHT


class Candidates(NamedTuple):
    """Passages of the user's most promising rows, and of a few pack facts. Each array has a value for each."""

    rows: Rows
    peers: Ints  # how many of the user's slots are visible, or for a pack fact how many of its pack's
    cosines: Floats
    held: Floats  # terms by candidates
    context: Floats  # the share of the query that it lacks and its neighbours hold
    lent_by_previous: Floats  # the part of that share which the memory before it holds
    previous_row: Ints
    nearby: Floats  # how well its neighbours match
    dated: Floats
    keywords: Keywords


def gather(
    table: Table, query: Query, filter: Filter, at_least: int, fill: bool, half_lives: Mapping[str, float]
) -> Candidates | None:
    """`fill` says that poor matches are wanted too, if there are no others."""
    visible = table.visible(filter)
    own, pack_slots = (visible & ~table.from_pack.values).nonzero()[0], (visible & table.from_pack.values).nonzero()[0]
    if not len(own) + len(pack_slots):
        return None
    # The few rows with a tag lack most words, so there a word's absence is no sign of a typing slip.
    keywords = Keywords(table, query, visible, len(own), len(pack_slots), mend=not filter.tags)
    coverage, packs = keywords.coverage(), table.namespace.values[pack_slots]
    pack_sizes = np.bincount(packs, minlength=len(table.namespaces) + 1)
    if not fill:
        # A large pack's facts are relevant only if they match in words, so most of their vectors need no scan.
        pack_slots = pack_slots[(coverage[pack_slots] >= SOME_KEYWORDS) | (pack_sizes < LARGE_PACK).take(packs)]
        if not len(own) + len(pack_slots):
            return None
    # From here on a position counts among the visible slots alone, so hidden ones change nothing.
    slots = np.concatenate([own, pack_slots])
    cosines = np.concatenate([table.cosines(query.vector, own), table.cosines(query.vector, pack_slots)])
    scores = cosines + KEYWORD_WEIGHT * coverage[slots]
    if query.period:
        scores[: len(own)] += DATE_WEIGHT * closeness(table.discovered.values[own], query.period)

    seeds = _best_of_each_row(table, own, scores[: len(own)], max(at_least, SEEDS))
    facts = len(own) + _best_of_each_row(table, pack_slots, scores[len(own) :], max(FACTS, at_least - len(seeds)))
    leaders = seeds[:LEADERS]
    adjacent = {*(leaders - 1).tolist(), *(leaders + 1).tolist()} - {-1, len(own), *seeds.tolist()}
    pool = np.concatenate([seeds, np.array(sorted(adjacent), np.intp), facts])
    rows = table.snapshot(slots[pool], half_lives, filter.now)
    around = np.maximum(np.minimum(pool + OFFSETS, len(slots) - 1), 0)
    together = (around == pool + OFFSETS) & _same_sitting(table, rows, slots[around])
    next_to_leaders = around[:, :LEADERS][together[:, :LEADERS]]
    trust = together * _coherence(cosines[next_to_leaders], cosines[: len(own) : len(own) // SAMPLE + 1])

    held = keywords.held_by(slots[np.concatenate([pool[None], around])])
    lent = held[:, 1:] * (trust * LENT) * (1 - held[:, :1])
    floor = scores[seeds[:SEEDS][-1]] if len(seeds) else 0
    return Candidates(
        rows=rows,
        peers=np.where(rows.from_pack, pack_sizes[rows.namespace], len(own)),
        cosines=cosines[pool],
        held=held[:, 0],
        context=keywords.shares @ lent.max(axis=1),
        lent_by_previous=keywords.shares @ lent[:, 0],
        previous_row=table.row.values[slots[around[0]]],
        nearby=(np.maximum(scores[around] - floor, 0) * trust).sum(axis=0),
        dated=closeness(rows.discovered, query.period) * ~rows.from_pack if query.period else np.zeros(len(pool)),
        keywords=keywords,
    )


def _best_of_each_row(table: Table, slots: Ints, scores: Floats, count: int) -> Ints:
    """The best position of up to `count` rows, best first. One long text must not fill them with its passages."""
    wanted = count
    while True:
        top = largest(scores, wanted)
        firsts = top[first_of_each(table.row.values[slots[top]])]
        if len(firsts) >= count or wanted >= len(scores):
            return firsts[:count]
        wanted *= 8


def _same_sitting(table: Table, rows: Rows, others: Ints) -> Bools:
    together: Bools = ~rows.from_pack & (rows.namespace == table.namespace.values[others])
    together &= rows.discovered == table.discovered.values[others]
    together &= np.abs(rows.created - table.created.values[others]) <= SITTING_SECONDS
    return together


def _coherence(neighbours: Floats, sample: Floats) -> float:
    """0 if the best matches' neighbours are no nearer to the query than any memory is, and 1 if clearly so."""
    if not len(neighbours):
        return 0
    mean = float(sample.sum()) / len(sample)
    spread = (float(np.square(sample - mean).sum()) / len(sample)) ** 0.5
    lift = (float(neighbours.sum()) / len(neighbours) - mean) / (spread + 1e-6)
    return float(min(max((lift - CHANCE_LIFT) / (CLEAR_LIFT - CHANCE_LIFT), 0), 1))
