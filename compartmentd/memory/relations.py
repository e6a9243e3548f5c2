"""Relations between entities, each valid for a period and tied to the memory that it came from."""

from __future__ import annotations

import math
from typing import Any

from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.memory import lookup, times
from compartmentd.memory.call import Call
from compartmentd.memory.types import Memory, Relation


def new_relation(call: Call, record_id: str, fields: dict[str, Any]) -> Relation:
    relation = Relation(
        id=record_id,
        created=call.now,
        author=call.who.caller,
        subject=fields["subject"].strip(),
        predicate=fields["predicate"].strip(),
        object=fields["object"].strip(),
        namespace=fields["namespace"],
        src_id=fields["src_id"],
        valid_from=times.start("valid_from", fields["valid_from"], call.zone),
        valid_to=times.end("valid_to", fields["valid_to"], call.zone),
    )
    if start(relation) > end(relation):
        raise InvalidInput("valid_from: it is after valid_to")
    return relation


def hidden_relations(call: Call) -> list[str]:
    """The ids of relations whose source has expired, but is not yet removed."""
    catalog = call.catalog
    return [each for source in catalog.expired(call.now) for each in catalog.ids(lookup.of_source(source))]


def count_relations(call: Call) -> int:
    if call.access.unrestricted:  # the dashboard and the panel ask every second, so nothing is decoded
        return call.catalog.counts.relation_count() - len(hidden_relations(call))
    return sum(map(call.sees, call.catalog.every(Relation)))


def ended_with(relation: Relation, source: Memory | None) -> Relation:
    """A relation stops being current when the memory that it came from does."""
    if source is None or source.superseded_by is None:
        return relation
    return replace(relation, valid_to=min(end(relation), source.superseded_at or source.created))


def start(relation: Relation) -> float:
    return -math.inf if relation.valid_from is None else relation.valid_from


def end(relation: Relation) -> float:
    return math.inf if relation.valid_to is None else relation.valid_to
