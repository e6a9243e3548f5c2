"""The first step of a search: from every visible slot down to a few dozen. It need only be generous, not right."""

from typing import NamedTuple

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, first_of_each, largest
from compartmentd.recall.entries import Filter
from compartmentd.recall.model.traits import Asks
from compartmentd.recall.ranking import timing
from compartmentd.recall.ranking.keywords import Keywords
from compartmentd.recall.ranking.people import TextOf, owner_terms
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.storage.table import Table

SEEDS, LEADERS, FACTS, TIMELY = 28, 3, 5, 4
# Rough weights beside the cosine.
KEYWORD_WEIGHT, DATE_WEIGHT, PROJECT_WEIGHT = 0.35, 0.2, 0.06
POSSIBLY, OF_THE_WORLD = 0.1, 0.45  # a query's trait
LARGE_PACK, SOME_KEYWORDS = 1000, 0.07


class Candidates(NamedTuple):
    slots: Ints  # the user's most promising passages, best first and one for each row, and then a few pack facts
    places: Ints  # of each among `searched`
    searched: Ints  # the user's visible slots, and then the pack facts that were compared
    own_count: int
    cosines: Floats  # for each of `searched`, as are the next three
    coverage: Floats
    scores: Floats
    in_role: Bools  # it names someone whom the query calls "my wife" or the like
    in_large_pack: Bools  # for each candidate
    keywords: Keywords
    owner: list[int]  # the terms of the owner's names


def gather(table: Table, query: Query, filter: Filter, text_of: TextOf, at_least: int, fill: bool) -> Candidates | None:
    """`fill` says that poor matches are wanted too, if there are no others."""
    visible, from_pack = table.visible(filter), table.from_pack.values
    own, facts = (visible & ~from_pack).nonzero()[0], (visible & from_pack).nonzero()[0]
    if not len(own) + len(facts):
        return None
    # The few rows with a tag lack most words, so there a word's absence is no sign of a typing slip.
    keywords = Keywords(table, query, visible, len(own), len(facts), mend=not filter.tags)
    coverage, packs = keywords.coverage(), table.namespace.values[facts]
    is_large = np.bincount(packs, minlength=len(table.namespaces) + 1) >= LARGE_PACK
    if not fill:
        # A large pack's facts are only for general knowledge, and only if they match in words.
        wanted = coverage[facts] >= (SOME_KEYWORDS if query.of_the_world >= OF_THE_WORLD or query.literal else np.inf)
        facts = facts[wanted | ~is_large.take(packs)]
    # From here on a place counts among the visible slots alone, so hidden ones change nothing.
    searched = np.concatenate([own, facts])
    if not len(searched):
        return None
    cosines = np.concatenate([table.cosines(query.vectors[:1], each)[0] for each in (own, facts)])
    in_role = np.zeros(len(searched), np.bool_)
    for term, vector in zip(query.in_role, query.vectors[1:], strict=True):
        named = table.holding([term])[own].nonzero()[0]
        in_role[named], cosines[named] = True, np.maximum(cosines[named], table.cosines(vector[None], own[named])[0])
    coverage = coverage[searched]
    scores = cosines + KEYWORD_WEIGHT * coverage
    owner = owner_terms(table, visible, text_of)
    mine = scores[: len(own)]
    if query.periods:
        mine += DATE_WEIGHT * np.maximum(
            *(near(table, own, query.periods) for near in (timing.learned_in, timing.names_day_in))
        )
    here = table.here(filter.place, own) if table.projects else np.zeros(len(own), np.bool_)
    if table.projects:
        mine += PROJECT_WEIGHT * here - PROJECT_WEIGHT * ~(here | table.general.values[own])

    seeds = _best_of_each_row(table, own, mine, max(at_least, SEEDS))
    others = {*(seeds[:LEADERS] - 1).tolist(), *(seeds[:LEADERS] + 1).tolist()} - {-1, len(own)}
    if query.asks[Asks.TIME] >= POSSIBLY or not {"coming", "lately"}.isdisjoint(query.meanings):
        until = timing.days_until(table, own, query.today.toordinal())
        others.update(largest(-np.where(until < 0, timing.NEVER, until).astype(float), TIMELY).tolist())
        others.update(largest(table.newness(own) + timing.NEVER * here, TIMELY).tolist())
    pool = np.concatenate([seeds, np.array(sorted(others), np.intp)])
    pool = pool[first_of_each(table.row.values[own[pool]])]
    best_facts = _best_of_each_row(table, facts, scores[len(own) :], max(FACTS, at_least - len(seeds)))
    places = np.concatenate([pool, len(own) + best_facts])
    slots = searched[places]
    in_large_pack = from_pack[slots] & is_large.take(table.namespace.values[slots])
    return Candidates(
        slots, places, searched, len(own), cosines, coverage, scores, in_role, in_large_pack, keywords, owner
    )


def _best_of_each_row(table: Table, slots: Ints, scores: Floats, count: int) -> Ints:
    """The best place of up to `count` rows, best first. One long text must not fill them with its passages."""
    wanted = count
    while True:
        top = largest(scores, wanted)
        firsts = top[first_of_each(table.row.values[slots[top]])]
        if len(firsts) >= count or wanted >= len(scores):
            return firsts[:count]
        wanted *= 8
