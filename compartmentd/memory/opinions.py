"""Of two conflicting opinions, only the newer is volunteered."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from functools import cache

import numpy as np

from compartmentd.memory.call import Call
from compartmentd.memory.values import Memory
from compartmentd.recall.arrays import Floats, largest
from compartmentd.recall.entries import Filter
from compartmentd.recall.features import passage
from compartmentd.recall.likeness import RESTATED_COSINE, Claim
from compartmentd.recall.vocabulary import CHANGE

NEAREST_READ, MOST_STEPS = 12, 8
TOLD_COSINE = 0.85  # enough for an opinion that says of itself that it is a change


def brought_up_to_date(call: Call, rows: Iterable[int], conditions: Filter) -> list[Memory]:
    """The memories at these rows, once each. An opinion gives its place to a newer one that contradicts it."""
    catalog, features = call.catalog, call.catalog.opinions.copy()
    rows = list(dict.fromkeys(rows))
    if not features.keys() & rows:
        return catalog.memories_at(rows)
    visible = np.intersect1d(catalog.index.select(conditions), list(features)).tolist()
    places = {row: place for place, row in enumerate(visible)}
    vectors = _unit_vectors(call, visible, features)

    @cache
    def successor(row: int) -> int:
        if row not in places or not (older := catalog.memory_at(row)):
            return row
        cosines = 1 - (1 - vectors @ vectors[places[row]]) * catalog.featurizer.encoder.distance_scale
        newest = _stated(call, older), row
        for place in largest(cosines, NEAREST_READ).tolist():
            if cosines[place] >= TOLD_COSINE and (other := catalog.memory_at(visible[place])):
                stated, cosine = (_stated(call, other), visible[place]), float(cosines[place])
                if stated > newest and _overturns(other, older, cosine):
                    newest = stated
        return newest[1]

    for _ in range(MOST_STEPS):  # a newer one may itself be contradicted
        rows = list(dict.fromkeys(map(successor, rows)))
    return catalog.memories_at(rows)


def _overturns(newer: Memory, older: Memory, cosine: float) -> bool:
    """Stricter than in a search, which only reorders: `likes jazz` must not give way to `likes sushi`."""
    text = passage(newer.text, 0)
    is_near = cosine >= RESTATED_COSINE or CHANGE.search(text) is not None
    return newer.namespace == older.namespace and is_near and Claim(text).may_outdate(passage(older.text, 0), cosine)


def _stated(call: Call, opinion: Memory) -> tuple[str, float]:
    if opinion.affirmed is None:
        return opinion.discovered, opinion.created
    return datetime.fromtimestamp(opinion.affirmed, call.zone).date().isoformat(), opinion.affirmed


def _unit_vectors(call: Call, rows: list[int], features: dict[int, bytes]) -> Floats:
    """Of each row's first passage."""
    featurizer = call.catalog.featurizer
    passages = featurizer.unpack(features[row] or featurizer.describe(call.catalog.text_at(row)) for row in rows)
    vectors = passages.vectors[passages.per_text.cumsum() - passages.per_text].astype(np.float32)
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    return unit
