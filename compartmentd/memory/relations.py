"""Relations between entities, each valid for a period and tied to the memory that it came from."""

from __future__ import annotations

import math
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from compartmentd.memory import lookup_keys, replies, times
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.draft import Draft
from compartmentd.memory.folding import fold
from compartmentd.memory.times import Moment
from compartmentd.memory.values import Memory, Relation
from compartmentd.rpc.errors import InvalidInput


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


def relations(
    call: Call, *, entity: str | None, as_of: Moment | None, namespace: str | None, limit: int, **ends: str | None
) -> Reply:
    spellings = call.named_namespaces(namespace) if namespace else []
    wanted = {field: fold(name) for field, name in ends.items() if name}
    named = entity or ends["subject"] or ends["object"]
    catalog = call.catalog
    candidates = catalog.find(Relation, lookup_keys.of_entity(named)) if named else catalog.every(Relation)
    first, last = (-math.inf, math.inf) if as_of is None else times.span("as_of", as_of, call.zone)
    found = []
    for relation in candidates:
        if (
            (relation.namespace in spellings if namespace else call.spans(relation.namespace, seeded=False))
            and all(fold(getattr(relation, field)) == name for field, name in wanted.items())
            and call.sees(relation)
        ):
            source = catalog.get(Memory, relation.src_id) if relation.src_id else None
            relation = ended_with(relation, source)
            if start(relation) <= last and first <= end(relation):
                found.append((relation, source))
    found.sort(key=lambda pair: (-end(pair[0]), -pair[0].created))  # what still holds comes first
    reply = replies.listing(call, "relations", (show(call, *pair) for pair in found[:limit]), len(found))
    return {"relations": [], "truncated": False} | call.unknown_namespace(namespace) | reply


def unlink(call: Call, *, relation_id: str) -> Reply:
    def plan(draft: Draft) -> str:
        if erased := call.erased_before(relation_id, draft):
            return erased
        relation = call.resolve(Relation, relation_id, "relation_id", draft)
        call.access.require_write(relation.namespace)
        draft.erase(relation.id)
        return relation.id

    return {"id": call.write("unlink", plan), "removed": True}


def hidden(call: Call) -> list[str]:
    """The ids of relations whose source has expired, but is not yet removed."""
    catalog = call.catalog
    return [each for source in catalog.expired(call.now) for each in catalog.ids(lookup_keys.of_source(source))]


def count(call: Call) -> int:
    if call.access.unrestricted:  # the dashboard and the panel ask every second, so nothing is decoded
        return call.catalog.census.relation_count() - len(hidden(call))
    return sum(map(call.sees, call.catalog.every(Relation)))


def present(call: Call, relation: Relation) -> Reply:
    source = call.catalog.get(Memory, relation.src_id) if relation.src_id else None
    return show(call, ended_with(relation, source), source)


def show(call: Call, relation: Relation, source: Memory | None) -> Reply:
    fields = ("id", "subject", "predicate", "object", "namespace", "src_id", "valid_from", "valid_to")
    shown: Reply = {field: getattr(relation, field) for field in fields}
    if (relation.valid_from, relation.valid_to) != (None, None):
        shown["period"] = period(call, relation)
    if source and source.superseded_by:
        shown["source_superseded_by"] = source.superseded_by
    if source and source.quarantined:
        shown["quarantined"] = True
    return shown if call.who.agent else shown | {"created": relation.created, "author": relation.author}


def period(call: Call, relation: Relation) -> str:
    bounds = (relation.valid_from, relation.valid_to)
    return "..".join(
        "" if each is None else datetime.fromtimestamp(each, call.zone).date().isoformat() for each in bounds
    )


def ended_with(relation: Relation, source: Memory | None) -> Relation:
    """A relation stops being current when the memory that it came from does."""
    if source is None or source.superseded_by is None:
        return relation
    return replace(relation, valid_to=min(end(relation), source.superseded_at or source.created))


def start(relation: Relation) -> float:
    return -math.inf if relation.valid_from is None else relation.valid_from


def end(relation: Relation) -> float:
    return math.inf if relation.valid_to is None else relation.valid_to


HANDLERS = {"relations": relations, "unlink": unlink}
