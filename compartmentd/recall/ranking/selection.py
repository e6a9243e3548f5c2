"""The last step of a search: which candidates are returned, in what order, and what is marked as outdated."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from compartmentd.recall.arrays import Floats, Ints, sigmoid
from compartmentd.recall.entries import Hit, Place
from compartmentd.recall.ranking.changes import verdicts
from compartmentd.recall.ranking.models import Cutoff, fitted
from compartmentd.recall.storage.table import Table

REPLACES = 0.45  # a chance
MOST_STEPS = 4  # a newer memory may itself be replaced


def relevant(answered: float, chances: Floats, cutoff: Cutoff) -> Ints:
    """`chances` are each candidate's, given that any answers. Likeliest first."""
    count = (
        max(int((answered * chances >= cutoff.alone).sum()), 1) if answered >= cutoff.answered and chances.any() else 0
    )
    return np.argsort(-chances, kind="stable")[:count]


def replacements(table: Table, place: Place | None, slots: list[int], among: Ints) -> dict[int, list[int]]:
    """For these slots and their successors, the later slots that seem to replace each, likeliest first."""
    later: dict[int, list[int]] = {}
    for _ in range(MOST_STEPS):
        later |= {slot: [] for slot in slots}
        for verdict in verdicts(table, place, np.array(slots, np.intp), among):
            if verdict.replaces >= REPLACES:
                later[verdict.older].append(verdict.newer)
        slots = list({newer: None for slot in slots for newer in later[slot] if newer not in later})
        if not slots:
            break
    return later


def with_successors(
    table: Table, hits: dict[int, Hit], later: dict[int, list[int]], *, ahead: bool = True
) -> dict[int, Hit]:
    """Hits by slot, in order, each marked with its successors and with those `ahead` of it or else behind."""
    ordered: dict[int, Hit] = {}
    placed = set()

    def add(slot: int, like: Hit | None) -> None:
        row = int(table.row.values[slot])
        if row in placed:
            return
        placed.add(row)
        hit = hits.get(slot) or Hit(row)
        if like and (like.score > hit.score):
            hit.parts = hit.parts | {"newer": like.score - hit.score} if like.parts else {}
            hit.score = like.score
        hit.outdated_by = table.row.values[later.get(slot, [])].tolist()
        if not ahead:
            ordered[slot] = hit
        for newer in later.get(slot, ()):
            add(newer, hit)
        ordered[slot] = hit

    for slot in hits:
        add(slot, None)
    return ordered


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
