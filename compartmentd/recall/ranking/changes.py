"""Which later memory seems to replace or repeat an earlier one. A guess here only reorders, marks and suggests."""

from statistics import fmean
from typing import NamedTuple

import numkong
import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, sigmoid
from compartmentd.recall.entries import Place
from compartmentd.recall.model.encoder import SENSE_BITS
from compartmentd.recall.model.traits import CERTAIN, TRAITS, Says
from compartmentd.recall.ranking.models import fitted, matrix
from compartmentd.recall.ranking.signals import Signals
from compartmentd.recall.storage.table import Table

NEAREST = 3
# Few changes are farther from what they replace than this cosine, or this much farther if they tell of a change.
NEAR, IF_CHANGED = 0.68, 0.1
SAME_MATTER = 0.86


class Pairs(NamedTuple):
    """Each array has a value for each pair."""

    older: Ints  # slots
    newer: Ints
    cosines: Floats
    leads: Floats  # over the nearest other neighbour
    ranks: Ints
    same_project: Bools


class Verdict(NamedTuple):
    older: int
    newer: int
    replaces: float
    repeats: float


def pairs_near(table: Table, place: Place | None, slots: Ints, among: Ints, *, as_newer: bool) -> Pairs:
    """Each slot with those of its nearest neighbours that came later, or with `as_newer` with all of them."""
    cosines = table.cosines(table.vectors.values[slots], among)
    cosines[table.row.values[slots, None] == table.row.values[among]] = 0
    each, nearest, best = np.arange(len(slots)), [], []
    for _ in range(NEAREST if len(among) else 0):
        nearest.append(cosines.argmax(axis=1))
        best.append(cosines[each, nearest[-1]])
        cosines[each, nearest[-1]] = 0
        if len(best) > 1 and best[-1].max(initial=0) < NEAR - IF_CHANGED:
            break
    near = np.array(best).reshape(-1, len(slots))
    ranks, which = (near >= NEAR - IF_CHANGED).nonzero()
    one, other = slots[which], among[np.array(nearest, np.intp).reshape(near.shape)[ranks, which]]
    older, newer = (other, one) if as_newer else (one, other)
    same_project = table.same_project(place, older, newer)
    wanted = same_project | table.general.values[older] | table.general.values[newer]
    wanted &= near[ranks, which] + IF_CHANGED / CERTAIN * table.traits.values[newer, Says.CHANGE] >= NEAR
    if not as_newer:
        ahead = table.newness(newer) - table.newness(older)
        wanted &= (ahead > 0) | ((ahead == 0) & (newer > older))
        # Or a stranger's message, or a web page, could put itself ahead of what the user said.
        wanted &= (table.namespace.values[older] == table.namespace.values[newer]) & ~table.quarantined.values[newer]
    leads = near[ranks, which] - np.maximum(near[(ranks == 0).astype(np.intp), which], NEAR - IF_CHANGED)
    return Pairs._make(column[wanted] for column in (older, newer, near[ranks, which], leads, ranks, same_project))


def signals(table: Table, pairs: Pairs) -> Signals:
    older, newer = pairs.older, pairs.newer
    overlaps = np.array([_overlap(table, *pair) for pair in zip(older.tolist(), newer.tolist(), strict=True)]).T
    traits = [table.traits.values[slots].T / np.float32(CERTAIN) for slots in (older, newer)]
    days = table.discovered.values[newer] - table.discovered.values[older]
    return {
        "cosine": pairs.cosines,
        "lead": pairs.leads,
        "rank": pairs.ranks,
        "same_day": days <= 0,
        "same_project": pairs.same_project,
        "same_name": (table.name.values[older] == table.name.values[newer]) & (table.name.values[older] > 0),
        "same_sort": (traits[0][:6] * traits[1][:6]).sum(axis=0),
        **dict(zip(_OVERLAPS, overlaps, strict=True)),
        **dict(zip(_TRAITS, np.concatenate(traits), strict=True)),
    }


_TRAITS = [f"{side}.{trait}" for side in ("older", "newer") for trait in range(TRAITS)]
_OVERLAPS = [
    *("kept", "old", "shared"),
    *(f"{side}.{sense}" for side in ("older", "newer") for sense in ("nearest", "near", "mean", "farthest")),
    *("same_start", "start_kept", "dropped", "added", "same_end"),
]


def _overlap(table: Table, older: int, newer: int) -> tuple[float, ...]:
    old, new = (
        table.keywords.terms.of(slot)[: table.text_terms.values[slot]].tolist() or [0] for slot in (older, newer)
    )
    old_terms, new_terms = set(old), set(new)
    shared = len(old_terms & new_terms)
    old_senses, new_senses = (
        table.senses.of(slot).view(np.uint8).reshape(-1, SENSE_BITS // 8) for slot in (older, newer)
    )
    apart = np.asarray(numkong.cdist(old_senses, new_senses, metric="hamming", dtype="uint1"))
    kept, brought = sorted(apart.min(axis=1).tolist()), sorted(apart.min(axis=0).tolist())
    return (
        shared / len(old_terms),
        shared / len(new_terms),
        min(shared, 8),
        *(
            each / SENSE_BITS
            for side in (kept, brought)
            for each in (side[0], side[len(side) // 3], fmean(side), side[-1])
        ),
        old[0] == new[0],
        old[0] in new_terms,
        min(len(old_terms) - shared, 8),
        min(len(new_terms) - shared, 8),
        old[-1] == new[-1],
    )


def verdicts(table: Table, place: Place | None, slots: Ints, among: Ints, *, as_newer: bool = False) -> list[Verdict]:
    """Likeliest replacement first."""
    if not len(slots) or not len((pairs := pairs_near(table, place, slots, among, as_newer=as_newer)).older):
        return []
    chances = sigmoid(fitted().change.logits(matrix(signals(table, pairs), len(pairs.older))))
    # An agent calls a memory an opinion when it expects it to change, so of two on one matter the later holds.
    opinions = table.opinion.values[pairs.older] & table.opinion.values[pairs.newer] & (pairs.cosines >= SAME_MATTER)
    chances[opinions, 0] = np.maximum(chances[opinions, 0], 0.5)
    judged = map(Verdict, pairs.older.tolist(), pairs.newer.tolist(), *chances.T.tolist(), strict=True)
    return sorted(judged, key=lambda verdict: -verdict.replaces)
