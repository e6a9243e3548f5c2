"""Telling, between two versions of a file, a claim that was edited from one that was deleted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from compartmentd.memory.types import Memory

ALIKE = 0.35  # the share of their letter triples that two wordings of a claim have in common, at least
MAX_COMPARISONS = 50_000


def successors(before: list[Memory], after: list[Memory]) -> Iterator[tuple[Memory, Memory | None]]:
    """Each memory that is gone, with the new one that took its place, if any. Both lists are in the file's order."""
    staying = {each.id for each in before} & {each.id for each in after}
    added = _changes(after, staying)
    for anchor, gone in _changes(before, staying).items():
        new = added[anchor]
        pairs = _alike(gone, new)
        taken = {each.id for each in pairs.values()}
        gone_left = [each.id for each in gone if each.id not in pairs]
        new_left = [each for each in new if each.id not in taken]
        if len(gone_left) == len(new_left):  # rewritten in place
            pairs |= zip(gone_left, new_left, strict=True)
        yield from ((old, pairs.get(old.id)) for old in gone)


def _changes(version: list[Memory], staying: set[str]) -> dict[str, list[Memory]]:
    """What only this version has, by the unchanged claim that it follows."""
    changes, anchor = defaultdict(list), ""
    for memory in version:
        if memory.id in staying:
            anchor = memory.id
        else:
            changes[anchor].append(memory)
    return changes


def _alike(gone: list[Memory], new: list[Memory]) -> dict[str, Memory]:
    if len(gone) * len(new) > MAX_COMPARISONS:
        return {}
    triples = {each.id: _triples(each.text) for each in (*gone, *new)}

    def likeness(pair: tuple[Memory, Memory]) -> float:
        one, other = (triples[each.id] for each in pair)
        return len(one & other) / len(one | other)

    pairs: dict[str, Memory] = {}
    taken = set()
    for old, successor in sorted(product(gone, new), key=likeness, reverse=True):
        if old.id not in pairs and successor.id not in taken and likeness((old, successor)) >= ALIKE:
            pairs[old.id] = successor
            taken.add(successor.id)
    return pairs


def _triples(text: str) -> set[str]:
    padded = f" {text.casefold()} "
    return {padded[at : at + 3] for at in range(len(text))}
