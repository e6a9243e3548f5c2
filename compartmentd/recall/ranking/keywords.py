"""Which slots hold a query's terms, and what each term is worth."""

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.storage.table import Table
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
        self.is_known: Bools = own + from_pack > 0
        self.known = float(stems @ self.is_known[: query.stem_count] / (stems.sum() + 1e-9))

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
