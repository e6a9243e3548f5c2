"""The keyword index: which slots hold a term, and which terms a slot holds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from compartmentd.recall.arrays import Ints, Lists, mapped

# A key is term << 32 | slot << 1, so that a sorted run of keys lists each term's slots together.
Keys = NDArray[np.uint64]
ERASED = 1
SMALL_RUN = 4096
# Merging stops here, which bounds the time that one store can take.
LARGE_RUN = 1 << 20


class Postings:
    def __init__(self) -> None:
        self._runs: list[Keys] = []
        self.terms = Lists()

    def extend(self, lengths: Ints, terms: Ints) -> None:
        """Give each of the next slots its share of `terms`."""
        slots = np.arange(len(self.terms), len(self.terms) + len(lengths))
        self.terms.extend(lengths, terms)
        self._insert(terms, slots.repeat(lengths))

    def replace(self, slot: int, terms: Ints) -> None:
        held = self.terms.of(slot)
        if np.array_equal(held, terms):
            return
        self._erase(_keys(held, np.array(slot)))
        self.terms.replace(slot, terms)
        self._insert(terms, np.array(slot))

    def find(self, terms: Sequence[int]) -> tuple[Ints, Ints]:
        """Every occurrence, as a position in `terms` and a slot."""
        lowest = np.array(terms, np.uint64) << 32
        places, found = [np.zeros(0, np.intp)], [np.zeros(0, np.uint64)]
        for run in self._runs:
            starts, stops = run.searchsorted(lowest), run.searchsorted(lowest | 0xFFFFFFFF)
            places.append(np.repeat(np.arange(len(terms)), stops - starts))
            found += [
                run[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True) if start < stop
            ]
        which, keys = np.concatenate(places), np.concatenate(found).astype(np.uint32)
        held = keys & ERASED == 0
        return which[held], (keys[held] >> 1).astype(np.intp)

    def _insert(self, terms: Ints, slots: Ints) -> None:
        run = np.sort(_keys(terms, slots))
        if not len(run):
            return
        run = run[np.append(True, run[1:] != run[:-1])]
        while self._runs and len(self._runs[-1]) < min(max(4 * len(run), SMALL_RUN), LARGE_RUN):
            older = self._runs.pop()
            held = older & ERASED == 0
            if not held.all():
                older = older[held]
            size = len(older) + len(run)
            run = np.concatenate([older, run], out=mapped(np.uint64, size) if size > 4 * SMALL_RUN else None)
            run.sort(kind="stable")
        self._runs.append(run)

    def _erase(self, keys: Keys) -> None:
        """Overwrite each key with a marked copy of the one before it: the run stays sorted and keeps no trace."""
        for run in self._runs:
            for key in np.unique(keys[run.take(run.searchsorted(keys), mode="clip") == keys]):
                start, stop = run.searchsorted(key), run.searchsorted(key | ERASED, side="right")
                run[start:stop] = (run[start - 1] if start else 0) | ERASED


def _keys(terms: Ints, slots: Ints) -> Keys:
    return np.asarray(terms.astype(np.uint64) << 32 | slots.astype(np.uint64) << 1, np.uint64)
