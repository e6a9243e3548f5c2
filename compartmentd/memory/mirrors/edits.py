"""Telling which new claim is an edit of which memory."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

from compartmentd.memory.mirrors.claims import FileClaim
from compartmentd.memory.types import Memory

ALIKE = 0.35  # the share of their letter triples that two wordings of a claim have in common, at least
MAX_COMPARISONS = 50_000


def edits(
    before: Sequence[Memory], claims: Mapping[int, FileClaim], staying: Mapping[int, Memory], gone: set[str]
) -> dict[int, Memory]:
    """For each of `claims` that took the place of a memory in `gone`, that memory. Keys are places in the file."""
    anchors = {memory.id for memory in staying.values()}
    olds: dict[str, list[Memory]] = defaultdict(list)
    news: dict[str, dict[int, FileClaim]] = defaultdict(dict)
    anchor = ""
    for memory in before:
        if memory.id in anchors:
            anchor = memory.id
        elif memory.id in gone:
            olds[anchor].append(memory)
    anchor = ""
    for position in sorted({*claims, *staying}):
        if position in staying:
            anchor = staying[position].id
        else:
            news[anchor][position] = claims[position]
    pairs: dict[int, Memory] = {}
    for anchor, old in olds.items():
        pairs |= alike(old, news[anchor])
    taken = {each.id for each in pairs.values()}
    left = [each for old in olds.values() for each in old if each.id not in taken]
    pairs |= alike(left, {at: each for at, each in claims.items() if at not in pairs}, 0.5)  # edited, and moved too
    taken = {each.id for each in pairs.values()}
    for anchor, old in olds.items():
        left, places = [each for each in old if each.id not in taken], [at for at in news[anchor] if at not in pairs]
        if len(left) == len(places):  # rewritten in place
            pairs |= zip(places, left, strict=True)
    return pairs


def alike(olds: Sequence[Memory], claims: Mapping[int, FileClaim], least: float = ALIKE) -> dict[int, Memory]:
    """The closest pairs. Headings count only between claims that are as close without them."""
    if not 0 < len(olds) * len(claims) <= MAX_COMPARISONS:
        return {}
    wholes = [_triples(each.text) for each in olds]
    bodies = {at: (_triples(each.body), _triples(each.context)) for at, each in claims.items()}
    scored = []
    for (index, whole), (at, (body, context)) in product(enumerate(wholes), bodies.items()):
        if (likeness := len(whole & body) / len((whole - context) | body or {""})) >= least:
            scored.append((-likeness, -len(whole & context), at, index))
    pairs: dict[int, Memory] = {}
    taken = set()
    for *_, at, index in sorted(scored):
        if at not in pairs and index not in taken:
            pairs[at] = olds[index]
            taken.add(index)
    return pairs


def _triples(text: str) -> set[str]:
    padded = f" {text[:1000].casefold()} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}
