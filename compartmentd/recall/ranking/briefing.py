"""What an agent should know before it is asked anything."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, zip_longest

import numpy as np

from compartmentd.recall.arrays import Bools, Floats, Ints, largest
from compartmentd.recall.entries import Filter, Hit
from compartmentd.recall.model.traits import CERTAIN, Holds, Says
from compartmentd.recall.ranking import timing
from compartmentd.recall.ranking.changes import replacements, verdicts, with_successors
from compartmentd.recall.ranking.people import TextOf, owner_terms
from compartmentd.recall.storage.table import Table
from compartmentd.recall.text.likeness import repeats

ESSENTIAL = 0.9  # an importance
LIKELY, REPEATS = 0.5, 0.45
MAY_BE_WHO = 0.1  # if it speaks of the user
COMING_DAYS, LAST_WORK_DAYS = 21, 3
MOST_WHO, MOST_COMING, MOST_LAST_WORK = 4, 5, 4
# Among the rest, being new is worth this much importance, and half of that after so many days.
NOVELTY, NOVELTY_DAYS = 0.25, 14
MOST_COMPARED = 20_000  # of the latest memories, for successors


def briefing(table: Table, filter: Filter, text_of: TextOf, limit: int, half_lives: Mapping[str, float]) -> list[Hit]:
    """The most needed first, so that any start of it is a briefing too."""
    visible = table.visible(filter)
    slots = (visible & (table.passage.values == 0)).nonzero()[0]
    if not len(slots):
        return []
    named = table.holding(owner_terms(table, visible, text_of))[slots]
    chosen = list(dict.fromkeys(slots[list(_by_need(table, filter, slots, named, 2 * limit, half_lives))].tolist()))
    chosen = _once_each(table, filter, chosen[: 2 * limit], text_of)[:limit]
    among = np.union1d(slots[-MOST_COMPARED:], chosen)
    hits = {slot: Hit(int(table.row.values[slot])) for slot in chosen}
    return list(with_successors(table, hits, replacements(table, filter.place, chosen, among)).values())


def _by_need(
    table: Table, filter: Filter, slots: Ints, names_owner: Bools, limit: int, half_lives: Mapping[str, float]
) -> Iterator[int]:
    """Places in `slots`. Each section gives a line in turn, so that none crowds out another."""
    traits, importance = table.traits.values[slots].T / np.float32(CERTAIN), table.importance.values[slots]
    days = np.maximum(filter.now - table.created.values[slots], 0) / 86_400
    weight = importance * table.fading(slots, half_lives, filter.now)
    worth = weight + NOVELTY * 0.5 ** (days / NOVELTY_DAYS) - 2 * table.from_pack.values[slots]
    until = timing.days_until(table, slots, filter.today.toordinal())
    is_over = (until < 0) & (traits[Says.PLAN] >= LIKELY)
    here, newness = table.here(filter.place, slots) & ~table.general.values[slots], table.newness(slots)
    is_work = here & (traits[Says.LOG] + traits[Says.PLAN] >= LIKELY / 2)

    def best(wanted: Bools, values: Floats, most: int = limit) -> list[int]:
        places = (wanted & ~table.from_pack.values[slots]).nonzero()[0]
        return list(places[largest(values[places], most)].tolist())

    is_user = names_owner | (traits[Holds.USER] > 0)
    who = best(traits[Says.WHO] >= np.where(is_user, MAY_BE_WHO, LIKELY), traits[Says.WHO] + weight + is_user, MOST_WHO)
    coming = best((until >= 0) & (until <= COMING_DAYS) & (traits[Says.LOG] < LIKELY), weight - until, MOST_COMING)
    last_work = best(is_work & (newness >= newness[is_work].max(initial=0) - LAST_WORK_DAYS), newness, MOST_LAST_WORK)
    rules = best(~here & (traits[Says.RULE] + traits[Says.TASTE] >= LIKELY), weight + traits[Says.RULE] / 2)
    conventions = best(here & ~is_work, weight + traits[Says.RULE] / 4)
    essential = best((importance >= np.float32(ESSENTIAL)) & ~is_over, worth)
    yield from (*who[:2], *essential)
    in_turn = chain.from_iterable(zip_longest(who[2:], coming, last_work, conventions, rules))
    # What is new and of no section has a turn too, once each section has had a few.
    sections = [place for place in in_turn if place is not None]
    rest = largest(worth - is_over, limit).tolist()
    yield from sections[: limit // 5]
    yield from (place for place in chain.from_iterable(zip_longest(sections[limit // 5 :], rest)) if place is not None)


def _once_each(table: Table, filter: Filter, slots: list[int], text_of: Callable[[int], str]) -> list[int]:
    """Of those that say the same, the later one stands where the first did."""
    array = np.array(slots, np.intp)
    between = table.cosines(table.vectors.values[array], array)
    array = array[~repeats(lambda at: text_of(slots[at]), between, np.arange(len(slots)))]
    judged = verdicts(table, filter.place, array, array)
    later = {each.older: each.newer for each in judged if each.repeats >= max(REPEATS, each.replaces)}
    # The same words in another order, if they are no copy, say something else: "tea over coffee".
    later = {older: newer for older, newer in later.items() if _terms(table, older) != _terms(table, newer)}
    return list(dict.fromkeys(later.get(slot, slot) for slot in array.tolist()))


def _terms(table: Table, slot: int) -> set[int]:
    return set(table.keywords.terms.of(slot)[: table.text_terms.values[slot]].tolist())
