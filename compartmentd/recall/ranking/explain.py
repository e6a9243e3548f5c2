"""What each group of signals adds to a score."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from compartmentd.recall.arrays import Floats, sigmoid
from compartmentd.recall.ranking.models import fitted


def explained(
    signals: Floats, chosen: Sequence[int], nudges: dict[str, Floats], answered: float
) -> list[dict[str, float]]:
    """What each group of signals adds to each score, as they are set in turn from their usual values to their own."""
    model = fitted().order
    groups = np.array([name.partition(".")[0] for name in model.signals])
    names = [name for name in dict.fromkeys(groups.tolist()) if name != "query"]
    known, steps = groups == "query", []
    for name in names:
        known = known | (groups == name)
        steps.append(model.logits(np.where(known, signals[chosen], model.usual))[:, 0])
    steps += list(accumulate((nudge[chosen] for nudge in nudges.values()), initial=steps.pop()))
    scores = [np.zeros(len(chosen)), *(answered * sigmoid(step) for step in steps)]
    parts = np.array([after - before for before, after in pairwise(scores)]).T.tolist()
    return [dict(zip([*names, *nudges], each, strict=True)) for each in parts]
