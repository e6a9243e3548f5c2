"""Relations between entities, each valid for a period and tied to the memory that it came from."""

from __future__ import annotations

import math
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from compartmentd.memory import intake, lookup_keys, replies, times
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.draft import Draft
from compartmentd.memory.lookup_keys import fold
from compartmentd.memory.remember import secrets_notice
from compartmentd.memory.times import Moment
from compartmentd.memory.values import Memory, Relation
from compartmentd.rpc.errors import InvalidInput


def new_relation(call: Call, record_id: str, fields: dict[str, Any]) -> Relation:
    first, last = fields["valid_from"], fields["valid_to"]
    relation = Relation(
        id=record_id,
        created=call.now,
        author=call.who.caller,
        subject=fields["subject"].strip(),
        predicate=fields["predicate"].strip(),
        object=fields["object"].strip(),
        namespace=fields["namespace"],
        src_id=fields["src_id"],
        valid_from=None if first is None else times.span("valid_from", first, call.zone)[0],
        valid_to=None if last is None else times.span("valid_to", last, call.zone)[1],
    )
    if _start(relation) > _end(relation):
        raise InvalidInput("valid_from: it is after valid_to")
    return relation


def link(call: Call, *, src_id: str | None, namespace: str | None, **fields: Any) -> Reply:
    source = call.resolve(Memory, src_id, "src_id") if src_id else None
    if not namespace and source and not source.seeded and call.access.can_write(source.namespace):
        namespace = source.namespace
    fields |= {"namespace": call.target_namespace(namespace), "src_id": source and source.id}
    item = intake.admit(new_relation(call, call.new_id(), fields), call.store.vault.head.salt)
    new = item.value

    def plan(draft: Draft) -> Reply:
        if draft.knows(new.id):  # this request was sent again
            return {"id": new.id, "duplicate": False}
        if new.src_id:
            call.resolve(Memory, new.src_id, "src_id", draft)
        same = [each for each in draft.find(Relation, lookup_keys.same_triple(new)) if call.sees(each, draft)]
        periods = _periods_meant(new, same)
        ended = [each for each in periods if new.valid_to not in (None, each.valid_to)]
        for each in ended:
            draft.update(replace(each, valid_to=new.valid_to))
        notice = {"updated": True} if ended else {}
        # Each source keeps its own relation, so that forgetting one memory leaves what another says.
        if kept := next((each for each in periods if new.src_id in (None, each.src_id)), None):
            draft.keep_secrets(item, kept)
            return {"id": kept.id, "duplicate": True, **notice}
        draft.add(replace(item, value=replace(new, valid_from=periods[0].valid_from)) if periods else item)
        return {"id": new.id, "duplicate": False}

    return call.write("link", plan) | secrets_notice(item)


def _periods_meant(new: Relation, same: list[Relation]) -> list[Relation]:
    """The stored relations that a link restates or ends: those of its start, or without one, those still open."""
    if new.valid_from is not None:
        return [each for each in same if each.valid_from == new.valid_from]
    still_open = [each for each in same if each.valid_to is None and _start(each) <= _end(new)]
    return still_open or [each for each in same if new.valid_to is not None and each.valid_to == new.valid_to]


def relations(
    call: Call, *, entity: str | None, as_of: Moment | None, namespace: str | None, limit: int, **ends: str | None
) -> Reply:
    if namespace:
        call.access.require_read(namespace)
    wanted = {field: fold(name) for field, name in ends.items() if name}
    named = entity or ends["subject"] or ends["object"]
    catalog = call.catalog
    candidates = catalog.find(Relation, lookup_keys.of_entity(named)) if named else catalog.every(Relation)
    first, last = (-math.inf, math.inf) if as_of is None else times.span("as_of", as_of, call.zone)
    found = []
    for relation in candidates:
        if (
            (relation.namespace == namespace if namespace else call.spans(relation.namespace, seeded=False))
            and all(fold(getattr(relation, field)) == name for field, name in wanted.items())
            and call.sees(relation)
        ):
            source = catalog.get(Memory, relation.src_id) if relation.src_id else None
            relation = _ended_with(relation, source)
            if _start(relation) <= last and first <= _end(relation):
                found.append((relation, source))
    found.sort(key=lambda pair: (-_end(pair[0]), -pair[0].created))  # what still holds comes first
    reply = replies.listing(call, "relations", (show(call, *pair) for pair in found[:limit]), len(found))
    return {"relations": [], "truncated": False} | reply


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
    return show(call, _ended_with(relation, source), source)


def show(call: Call, relation: Relation, source: Memory | None) -> Reply:
    fields = ("id", "subject", "predicate", "object", "namespace", "src_id", "valid_from", "valid_to")
    shown: Reply = {field: getattr(relation, field) for field in fields}
    bounds = (relation.valid_from, relation.valid_to)
    if bounds != (None, None):
        days = ("" if each is None else datetime.fromtimestamp(each, call.zone).date().isoformat() for each in bounds)
        shown["period"] = "..".join(days)
    if source and source.superseded_by:
        shown["source_superseded_by"] = source.superseded_by
    if source and source.quarantined:
        shown["quarantined"] = True
    return shown if call.who.agent else shown | {"created": relation.created, "author": relation.author}


def _ended_with(relation: Relation, source: Memory | None) -> Relation:
    """A relation stops being current when the memory that it came from does."""
    if source is None or source.superseded_by is None:
        return relation
    return replace(relation, valid_to=min(_end(relation), source.superseded_at or source.created))


def _start(relation: Relation) -> float:
    return -math.inf if relation.valid_from is None else relation.valid_from


def _end(relation: Relation) -> float:
    return math.inf if relation.valid_to is None else relation.valid_to


HANDLERS = {"link": link, "relations": relations, "unlink": unlink}
