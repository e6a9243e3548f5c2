from __future__ import annotations

import math
from datetime import datetime

from compartmentd.handlers import replies
from compartmentd.memory import lookup, times
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.relations import end, ended_with, start
from compartmentd.memory.times import Moment
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Memory, Relation
from compartmentd.recall.text.folding import fold


def relations(
    call: Call, *, entity: str | None, as_of: Moment | None, namespace: str | None, limit: int, **ends: str | None
) -> Reply:
    spellings = call.named_namespaces(namespace) if namespace else []
    wanted = {field: fold(name) for field, name in ends.items() if name}
    named = entity or ends["subject"] or ends["object"]
    catalog = call.catalog
    candidates = catalog.find(Relation, lookup.of_entity(named)) if named else catalog.every(Relation)
    first, last = (-math.inf, math.inf) if as_of is None else times.span("as_of", as_of, call.zone)
    found = []
    for relation in candidates:
        if (
            (relation.namespace in spellings if namespace else call.spans(relation.namespace, with_packs=False))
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
    def plan(transaction: Transaction) -> str:
        if erased := call.erased_before(relation_id, transaction):
            return erased
        relation = call.resolve(Relation, relation_id, "relation_id", transaction)
        call.access.require_write(relation.namespace)
        transaction.erase(relation.id)
        return relation.id

    return {"id": call.write("unlink", plan), "removed": True}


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


HANDLERS = {"relations": relations, "unlink": unlink}
