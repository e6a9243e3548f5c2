"""Array types and tools that the index shares."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from compartmentd.system.machine import blank_pages

Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Int8s = NDArray[np.int8]


def mapped(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """Zeros that take no memory until they are written."""
    return np.ndarray(shape, dtype, blank_pages(math.prod(shape) * np.dtype(dtype).itemsize))


class Column:
    """An array that grows at its end in constant time, amortised."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self._room: NDArray[Any] = np.zeros((0, *shape), dtype)
        self.values = self._room

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, values: ArrayLike) -> None:
        added = np.asarray(values, self._room.dtype)
        start, stop = len(self), len(self) + len(added)
        if stop > len(self._room):
            self._room = mapped(self._room.dtype, 2 * stop, *self._room.shape[1:])
            self._room[:start] = self.values
        self._room[start:stop] = added
        self.values = self._room[:stop]


class Lists:
    """A list of uint32 for each slot."""

    def __init__(self) -> None:
        self._items = Column(np.uint32)
        self._bounds = Column(np.uint32, 2)

    def __len__(self) -> int:
        return len(self._bounds)

    def extend(self, lengths: Ints, items: Ints) -> None:
        """Give each of the next slots its share of `items`."""
        stops = lengths.cumsum() + len(self._items)
        self._bounds.extend(np.array([stops - lengths, stops]).T)
        self._items.extend(items)

    def replace(self, slot: int, items: Ints) -> None:
        self.of(slot)[:] = 0
        self._bounds.values[slot] = len(self._items), len(self._items) + len(items)
        self._items.extend(items)

    def of(self, slot: int) -> Ints:
        """A view, not a copy."""
        start, stop = self._bounds.values[slot].tolist()
        return self._items.values[start:stop]

    def joined(self, slots: Ints) -> tuple[Ints, Ints]:
        """The lists of these slots end to end, and the length of each."""
        starts, stops = self._bounds.values[slots].astype(np.intp).T
        return self._items.values.take(spans(starts, stops - starts)), stops - starts


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start` to `start + length`, joined."""
    ends = np.cumsum(lengths, dtype=np.int64)
    offsets: Ints = np.repeat(starts - (ends - lengths), lengths)
    return offsets + np.arange(len(offsets))


def largest(values: Floats, count: int) -> Ints:
    """Positions of the `count` largest values, largest first. Of equal values the later comes first."""
    if len(values) > count > 0:
        # Any sample's cut is no higher than the true one, and partitioning a sample is much faster.
        sample = values[:: max(len(values) // (256 * count), 1)]
        contenders = (values >= np.partition(sample, -count)[-count]).nonzero()[0]
    else:
        contenders = np.arange(len(values))
    order: Ints = values[contenders].argsort(kind="stable")[::-1]
    return np.asarray(contenders[order[:count]])


def first_of_each(values: Ints) -> Ints:
    """The positions at which a value is first seen."""
    if len(set(values.tolist())) == len(values):
        return np.arange(len(values))
    return np.sort(np.unique(values, return_index=True)[1])


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))
