"""Merging two versions of a value that were written with no knowledge of each other."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec.structs import replace

from compartmentd.memory.access import ANYONE, CHAT, PEER, callers_grants, level_in, restricts
from compartmentd.memory.placing import MAX_ALIASES, merge_duplicate
from compartmentd.memory.types import Grant, Memory, Relation, clean_tags
from compartmentd.protocol.callers import least
from compartmentd.protocol.params import MAX_TAGS
from compartmentd.settings import Level

Rules = Mapping[str, Level]


def merge_memories(kept: Memory, other: Memory) -> Memory:
    """As when a text is stored twice; and what either side superseded stays so, since the earlier time."""
    superseded = [memory for memory in (kept, other) if memory.superseded_by]
    first = min(superseded, key=lambda memory: memory.superseded_at or 0, default=kept)
    return replace(
        merge_duplicate(replace(kept, tags=()), replace(other, tags=())),
        tags=clean_tags(kept.tags + other.tags)[:MAX_TAGS],
        kind="opinion" if "opinion" in (kept.kind, other.kind) else kept.kind,
        affirmed=max(filter(None, (kept.affirmed, other.affirmed)), default=None),
        aliases=tuple(dict.fromkeys(kept.aliases + other.aliases))[:MAX_ALIASES],
        superseded_by=first.superseded_by,
        superseded_at=first.superseded_at,
    )


def merge_relations(kept: Relation, other: Relation) -> Relation:
    """What either side ended stays ended."""
    ends = [relation.valid_to for relation in (kept, other) if relation.valid_to is not None]
    return replace(kept, valid_to=min(ends, default=None))


def merge_grants(kept: Grant, other: Grant, sides: tuple[Mapping[str, Grant], Mapping[str, Grant]]) -> Grant:
    """For each namespace, the lesser of what the two vaults allowed this caller."""
    if kept.grants == other.grants:
        return kept
    tables = [_in_force(kept.caller, grants) for grants in sides]
    patterns = sorted({*tables[0], *tables[1]})
    rules = {pattern: least(*(level_in(table, pattern) or "none" for table in tables)) for pattern in patterns}
    defaults = (grant.default_namespace for grant in (kept, other))
    default = next((each for each in defaults if each and level_in(rules, each) == "rw"), None)
    return replace(kept, grants=rules, default_namespace=default)


def _in_force(caller: str, grants: Mapping[str, Grant]) -> Rules:
    """A caller whose grant was removed has what any unlisted caller has."""
    if grants[caller].grants or caller.startswith((CHAT, PEER)):
        return grants[caller].grants
    if ANYONE in grants and grants[ANYONE].grants:
        return grants[ANYONE].grants
    return {"*": "none" if any(map(restricts, callers_grants(grants).values())) else "rw"}
