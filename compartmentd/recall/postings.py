"""The keyword index: which slots hold a term, and which terms a slot holds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from compartmentd.recall.arrays import Column, Ints, spans

# A key is term << 32 | slot << 1, so that a sorted run of keys lists each term's slots together.
Keys = NDArray[np.uint64]
ERASED = 1
SMALL_RUN = 4096
# Merging stops here, which bounds the time that one store can take.
LARGE_RUN = 1 << 21


class Postings:
    def __init__(self) -> None:
        self._runs: list[Keys] = []
        self._terms = Column(np.uint32)
        self._starts = Column(np.uint32)
        self.lengths = Column(np.uint16)

    def extend(self, lengths: Ints, terms: Ints) -> None:
        """Give each of the next slots its share of `terms`."""
        slots = np.arange(len(self.lengths), len(self.lengths) + len(lengths))
        self._starts.extend(len(self._terms) + np.cumsum(lengths) - lengths)
        self.lengths.extend(lengths)
        self._insert(terms, np.repeat(slots, lengths))

    def replace(self, slot: int, terms: Ints) -> None:
        start = self._starts.values[slot]
        held = self._terms.values[start : start + self.lengths.values[slot]]
        if np.array_equal(held, terms):
            return
        self._erase(_keys(held, np.array(slot)))
        held[:] = 0
        self._starts.values[slot], self.lengths.values[slot] = len(self._terms), len(terms)
        self._insert(terms, np.array(slot))

    def terms_of(self, slots: Ints) -> Ints:
        """The terms of these slots, joined, each slot's in the order given to it."""
        return self._terms.values[spans(self._starts.values[slots], self.lengths.values[slots])]

    def find(self, terms: Sequence[int]) -> tuple[Ints, Ints]:
        """Every occurrence, as a position in `terms` and a slot."""
        lowest = np.array(terms, np.uint64) << 32
        bounds = np.stack([lowest, lowest | 0xFFFFFFFF], axis=1)
        found = [run[start:stop] for run in self._runs for start, stop in run.searchsorted(bounds).tolist()]
        if not found:
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        keys = np.concatenate(found).astype(np.uint32)
        which = np.repeat(np.arange(len(found)) % len(terms), [len(part) for part in found])
        held = keys & ERASED == 0
        return which[held], (keys[held] >> 1).astype(np.intp)

    def _insert(self, terms: Ints, slots: Ints) -> None:
        self._terms.extend(terms)
        run = np.sort(_keys(terms, slots))
        if not len(run):
            return
        run = run[np.append(True, run[1:] != run[:-1])]
        while self._runs and len(self._runs[-1]) < min(max(4 * len(run), SMALL_RUN), LARGE_RUN):
            older = self._runs.pop()
            run = np.sort(np.concatenate([older[older & ERASED == 0], run]), kind="stable")
        self._runs.append(run)

    def _erase(self, keys: Keys) -> None:
        """Overwrite each key with a marked copy of the one before it: the run stays sorted and keeps no trace."""
        for run in self._runs:
            for key in np.unique(keys[run.take(run.searchsorted(keys), mode="clip") == keys]):
                start, stop = run.searchsorted(key), run.searchsorted(key | ERASED, side="right")
                run[start:stop] = (run[start - 1] if start else 0) | ERASED


def _keys(terms: Ints, slots: Ints) -> Keys:
    return terms.astype(np.uint64) << 32 | slots.astype(np.uint64) << 1
