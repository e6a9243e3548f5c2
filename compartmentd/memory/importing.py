"""Taking in memories and relations from a file, with their ids, authors and history where it has them."""

from __future__ import annotations

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from typing import Any
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from compartmentd.memory import arguments, arrivals, intake, lookup_keys, times
from compartmentd.memory.arrivals import Item, holder
from compartmentd.memory.call import Call, Channel, Reply
from compartmentd.memory.draft import Draft
from compartmentd.memory.relations import new_relation
from compartmentd.memory.remember import duplicate_of, new_memory, supersede, unite
from compartmentd.memory.values import PACKS, Memory, Relation
from compartmentd.rpc.errors import CompartmentError, InvalidInput
from compartmentd.rpc.operations.upkeep import IMPORTED_MEMORY, IMPORTED_RELATION

OUTCOMES = ("imported", "relations", "duplicates", "expired", "forgotten", "secrets")
SLICE = 250  # one transaction each: small enough that other clients' writes get their turn

# By connection, the memories that were skipped as expired. They get no tombstone, so that a mended file can bring them.
_expired: WeakKeyDictionary[Channel, set[str]] = WeakKeyDictionary()


def import_records(call: Call, *, items: list[object], namespace: str | None, source: str, dry_run: bool) -> Reply:
    """Good items are stored and bad ones named, so that one bad line does not hold up a move."""
    rejected: dict[int, str] = {}

    def prepare(start: int) -> dict[int, Item]:
        admitted: dict[int, Item] = {}
        for position, item in enumerate(items[start : start + SLICE], start):
            try:
                value = _read(call, call.new_id(position), item, namespace, source)
                admitted[position] = intake.admit(value, call.store.vault.head.salt)
            except CompartmentError as refusal:
                rejected[position] = refusal.message
        arrivals.prepare(call, list(admitted.values()), dry_run=dry_run)
        return admitted

    def plan(admitted: dict[int, Item], draft: Draft) -> Counter[str]:
        counts: Counter[str] = Counter()
        for position, item in admitted.items():
            try:
                outcome = _place(call, draft, item, has_id=item.value.id != call.new_id(position))
            except InvalidInput as refusal:
                rejected[position] = refusal.message
            else:
                counts[outcome] += 1
                counts["secrets"] += len(item.secrets) if outcome in ("imported", "relations") else 0
        return counts

    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(1) as ahead:  # the next slice is embedded while this one commits
        for admitted in ahead.map(prepare, range(0, len(items), SLICE)):
            counts += arrivals.carry_out(call, "import", partial(plan, admitted), dry_run=dry_run)
    return {name: counts[name] for name in OUTCOMES} | {"rejected": sorted(rejected.items())}


def own_id(foreign: str) -> str:
    """An id of ours as it is; another system's, mapped the same way every time."""
    compact = foreign.lower().replace("-", "")
    return compact if re.fullmatch("[0-9a-f]{32}", compact) else sha256(foreign.encode()).hexdigest()[:32]


def _read(call: Call, new_id: str, item: object, namespace: str | None, source: str) -> Memory | Relation:
    if not isinstance(item, dict):
        raise InvalidInput('expected an object such as {"text": "..."}')
    is_relation = "predicate" in item and "text" not in item
    params = IMPORTED_RELATION if is_relation else IMPORTED_MEMORY
    # Other programs' files have more keys than ours, and empty text where they have no value.
    known = {p.name: item[p.name] for p in params if p.name in item and (p.required or item[p.name] != "")}
    fields = arguments.check(params, known)
    is_pack_history = fields.get("superseded_by") and (fields["namespace"] or "").startswith(PACKS)
    if not is_pack_history:
        fields["namespace"] = call.target_namespace(namespace or fields["namespace"])
    if not is_relation:
        fields["source"] = fields["source"] or source
    # Never made from the text: its tombstone would outlive a shred, and confirm a guess.
    record_id = own_id(fields["id"]) if fields["id"] else new_id

    def instant(field: str) -> float | None:
        return None if fields[field] is None else times.span(field, fields[field], call.zone)[0]

    provenance: dict[str, Any] = {
        "created": instant("created") or call.now,
        "author": fields["author"] or call.who.caller,
    }
    if is_relation:
        src_id = fields["src_id"] and own_id(fields["src_id"])
        return replace(new_relation(call, record_id, fields | {"src_id": src_id}), **provenance)
    if fields["discovered"] is None and fields["created"] is not None:
        fields["discovered"] = provenance["created"]
    memory = new_memory(call, record_id, fields)
    return replace(
        memory,
        **provenance,
        expires_at=instant("expires_at") or memory.expires_at,
        affirmed=instant("affirmed"),
        supersedes=tuple(map(own_id, memory.supersedes)),
        superseded_by=fields["superseded_by"] and own_id(fields["superseded_by"]),
        superseded_at=instant("superseded_at"),
        origin=fields["origin"],
    )


def _place(call: Call, draft: Draft, item: Item, *, has_id: bool) -> str:
    value, expired = item.value, _expired.setdefault(call.channel, set())
    if isinstance(value, Memory) and value.expired(call.now):
        if not arrivals.is_known(draft, value.id):
            expired.add(value.id)
        return "expired"
    if isinstance(value, Relation) and value.src_id in expired:
        return "expired"
    held = draft.value(holder(draft, value.id))
    if held is None and draft.knows(value.id):
        return "forgotten"  # a tombstone wins here as it does in a merge
    if isinstance(value, Relation):
        return "duplicates" if held else _place_relation(draft, item, value)
    if value.supersedes or value.superseded_by:
        value = replace(
            value,
            supersedes=tuple(holder(draft, each) for each in value.supersedes),
            superseded_by=value.superseded_by and holder(draft, value.superseded_by),
        )
    if held is None:
        return _place_memory(call, draft, item, value, has_id=has_id)
    if not isinstance(held, Memory) or lookup_keys.same_text(held)[-1] != lookup_keys.same_text(value)[-1]:
        raise InvalidInput("id: another record in the vault has it; remove the id to store this one as new")
    if value.superseded_by not in (None, held.id) and not held.superseded_by:
        supersede(draft, held, value.superseded_by or "", value.superseded_at or call.now)
    return "duplicates"


def _place_memory(call: Call, draft: Draft, item: Item, memory: Memory, *, has_id: bool) -> str:
    kept = None if memory.superseded_by else duplicate_of(draft, memory, call.now)
    if not (kept or has_id or memory.supersedes) and draft.ids(lookup_keys.former_text(memory)):
        return "duplicates"  # importing a file again must not undo a correction
    if kept:
        united = arrivals.with_alias(unite(kept, memory), memory.id) if has_id else unite(kept, memory)
        draft.keep_secrets(item, united)
        if united != kept:
            draft.update(united)
        _redirect(draft, memory.id, kept.id)
    else:
        draft.add(replace(item, value=memory))
    for old in filter(None, (draft.get(Memory, each) for each in memory.supersedes)):
        if old.superseded_by is None and old.id != memory.id:
            supersede(draft, old, (kept or memory).id, memory.created)
    return "duplicates" if kept else "imported"


def _redirect(draft: Draft, alias: str, kept_id: str) -> None:
    """Relations and history that came in earlier, and name an id that has turned out to be a duplicate's."""
    for relation in draft.find(Relation, lookup_keys.of_source(alias)):
        draft.update(replace(relation, src_id=kept_id))
    for older in draft.find(Memory, lookup_keys.of_successor(alias)):
        draft.update(replace(older, superseded_by=kept_id))


def _place_relation(draft: Draft, item: Item, relation: Relation) -> str:
    if relation.src_id:
        src_id = holder(draft, relation.src_id)
        if draft.knows(src_id) and draft.value(src_id) is None:
            return "forgotten"
        relation = replace(relation, src_id=src_id)
    period = (relation.valid_from, relation.valid_to, relation.src_id)
    same = draft.find(Relation, lookup_keys.same_triple(relation))
    if any((each.valid_from, each.valid_to, each.src_id) == period for each in same):
        return "duplicates"
    draft.add(replace(item, value=relation))
    return "relations"


HANDLERS = {"import_records": import_records}
