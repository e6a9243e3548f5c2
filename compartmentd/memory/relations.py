"""Relations between entities, each valid for a period and tied to the memory that it came from."""

from __future__ import annotations

import math

from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.memory import lookup, times
from compartmentd.memory.call import Call
from compartmentd.memory.lookup import View
from compartmentd.memory.types import Relation
from compartmentd.protocol.operations.relations import Link


def new_relation(call: Call, record_id: str, link: Link, namespace: str, src_id: str | None) -> Relation:
    relation = Relation(
        id=record_id,
        created=call.now,
        author=call.who.caller,
        subject=link.subject.strip(),
        predicate=link.predicate.strip(),
        object=link.object.strip(),
        namespace=namespace,
        src_id=src_id,
        valid_from=times.start("valid_from", link.valid_from, call.zone),
        valid_to=times.end("valid_to", link.valid_to, call.zone),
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


def in_effect(view: View, relation: Relation) -> Relation:
    """A relation stops holding when the memory that it came from is superseded."""
    source = view.source_of(relation)
    if source is None or source.current:
        return relation
    return replace(relation, valid_to=min(end(relation), source.superseded_at or source.created))


def start(relation: Relation) -> float:
    return -math.inf if relation.valid_from is None else relation.valid_from


def end(relation: Relation) -> float:
    return math.inf if relation.valid_to is None else relation.valid_to
