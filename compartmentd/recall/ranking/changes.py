"""Which later memory seems to replace or repeat an earlier one. A guess here only reorders, marks and suggests."""

from statistics import fmean
from typing import NamedTuple

import numkong
import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, sigmoid
from compartmentd.recall.entries import Hit, Place
from compartmentd.recall.model.encoder import SENSE_BITS
from compartmentd.recall.model.traits import CERTAIN, TRAITS, Says
from compartmentd.recall.ranking.models import fitted, matrix
from compartmentd.recall.ranking.signals import Signals
from compartmentd.recall.storage.table import Table

NEAREST = 3
# Few changes are farther from what they replace than this cosine, or this much farther if they tell of a change.
NEAR, IF_CHANGED = 0.68, 0.1
SAME_MATTER, SAME_FRAME = 0.77, 0.9
REPLACES = 0.35  # a chance
MOST_STEPS = 4  # a newer memory may itself be replaced


class Pairs(NamedTuple):
    """Each array has a value for each pair."""

    older: Ints  # slots
    newer: Ints
    cosines: Floats
    leads: Floats  # over the nearest other neighbour
    other_leads: Floats  # the same, for the one that was found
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
    # What holds in one project replaces a general memory only there.
    is_local_change = table.general.values[older] & (table.here(place, newer) if place else True)
    wanted = same_project | table.general.values[newer] | is_local_change
    wanted &= near[ranks, which] + IF_CHANGED / CERTAIN * table.traits.values[newer, Says.CHANGE] >= NEAR
    if not as_newer:
        days, seconds = (each.values[newer] - each.values[older] for each in (table.discovered, table.created))
        wanted &= np.where(days, days, np.where(seconds, seconds, newer - older)) > 0
        # Or a stranger's message, or a web page, could put itself ahead of what the user said.
        wanted &= (table.namespace.values[older] == table.namespace.values[newer]) & ~table.quarantined.values[newer]
    leads = near[ranks, which] - np.maximum(near[(ranks == 0).astype(np.intp), which], NEAR - IF_CHANGED)
    one, other, cosine = one[wanted], other[wanted], near[ranks, which][wanted]
    # "Switched to Zed" is near to "drives a Fiat" for want of anything nearer, but is itself far nearer to "uses Vim".
    back = table.cosines(table.vectors.values[other], among) if len(other) else np.zeros((0, 0))
    if len(other):
        back[(table.row.values[other, None] == table.row.values[among]) | (one[:, None] == among)] = 0
    other_leads = cosine - back.max(axis=1, initial=NEAR - IF_CHANGED)
    return Pairs(older[wanted], newer[wanted], cosine, leads[wanted], other_leads, ranks[wanted], same_project[wanted])


def signals(table: Table, pairs: Pairs) -> Signals:
    older, newer = pairs.older, pairs.newer
    overlaps = np.array([_overlap(table, *pair) for pair in zip(older.tolist(), newer.tolist(), strict=True)]).T
    traits = [table.traits.values[slots].T / np.float32(CERTAIN) for slots in (older, newer)]
    days = table.discovered.values[newer] - table.discovered.values[older]
    return {
        "cosine": pairs.cosines,
        "lead": pairs.leads,
        "other_lead": pairs.other_leads,
        "least_lead": np.minimum(pairs.leads, pairs.other_leads),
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
    if as_newer:  # of several earlier values the model picks the nearest, but the agent should hear of each
        chances[:, 0] = np.maximum(chances[:, 0], REPLACES * (pairs.cosines >= SAME_FRAME))
    judged = map(Verdict, pairs.older.tolist(), pairs.newer.tolist(), *chances.T.tolist(), strict=True)
    return sorted(judged, key=lambda verdict: -verdict.replaces)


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
