"""The small models that ranking consults, and its cut-offs. `python -m fitting.fit_ranking` writes their weights."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from compartmentd.recall.arrays import Floats, sigmoid

WEIGHTS = Path(__file__).with_name("weights.npz")


def matrix(signals: Mapping[str, ArrayLike], count: int) -> Floats:
    """A row for each of `count` candidates, and a column for each signal."""
    columns = np.empty((len(signals), count), np.float32)
    for at, values in enumerate(signals.values()):
        columns[at] = values
    return columns.T


class Model(NamedTuple):
    """A weighted sum of the signals, and one hidden layer that corrects it."""

    signals: list[str]
    usual: Floats  # each signal's mean
    linear: Floats
    bias: Floats
    hidden: Floats
    hidden_bias: Floats
    correction: Floats

    def logits(self, signals: Floats) -> Floats:
        hidden = np.maximum(signals @ self.hidden + self.hidden_bias, 0)
        return np.asarray(signals @ self.linear + hidden @ self.correction + self.bias, np.float64)


class Cutoff(NamedTuple):
    answered: float  # nothing is returned unless the chance that any memory answers is this high
    alone: float  # and then the best, and each that has this chance of being an answer


class Fitted(NamedTuple):
    order: Model  # whether a candidate is an answer, given that there is one
    answered: Model  # whether there is one, from the signals of the likeliest candidates
    change: Model  # whether the later of two memories replaces the earlier, and whether it repeats it
    search: Cutoff
    hook: Cutoff
    maybe: float  # a near miss has this chance of being an answer, if any is

    def chance_of_answer(self, signals: Floats, logits: Floats) -> float:
        return float(sigmoid(self.answered.logits(likeliest(signals, logits)))[0])


def likeliest(signals: Floats, logits: Floats) -> Floats:
    """The candidates' signals, weighted by their odds, and then the logarithm of those odds in all."""
    odds = np.exp(logits - logits.max())
    return np.concatenate([odds @ signals / odds.sum(), [logits.max() + np.log(odds.sum())]])


@cache
def fitted() -> Fitted:
    arrays = dict(np.load(WEIGHTS))
    order, answered, change = (
        Model(arrays[f"{name}.signals"].tolist(), *(arrays[f"{name}.{part}"] for part in Model._fields[1:]))
        for name in Fitted._fields[:3]
    )
    search, hook = (Cutoff(*arrays[name].tolist()) for name in ("search", "hook"))
    return Fitted(order, answered, change, search, hook, arrays["maybe"].item())
