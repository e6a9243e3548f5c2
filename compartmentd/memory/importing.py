"""Taking in memories and relations from a file, with their ids, authors and history where it has them."""

from __future__ import annotations

import re
from collections import Counter
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from compartmentd.memory import arguments, intake, lookup_keys, times
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.draft import Draft
from compartmentd.memory.intake import Admitted
from compartmentd.memory.relations import new_relation
from compartmentd.memory.remember import duplicate_of, new_memory, supersede, unite
from compartmentd.memory.values import PACKS, Memory, Relation
from compartmentd.rpc.errors import CompartmentError, InvalidInput
from compartmentd.rpc.operations.upkeep import IMPORTED_MEMORY, IMPORTED_RELATION

OUTCOMES = ("imported", "relations", "duplicates", "expired", "forgotten")
Item = Admitted[Memory | Relation]


def import_records(call: Call, *, items: list[object], namespace: str | None, source: str, dry_run: bool) -> Reply:
    """Good items are stored and bad ones named, so that one bad line does not hold up a move."""
    admitted: dict[int, Item] = {}
    rejected: dict[int, str] = {}
    for position, item in enumerate(items):
        try:
            value = _read(call, position, item, namespace, source)
            admitted[position] = intake.admit(value, call.store.vault.head.salt)
        except CompartmentError as refusal:
            rejected[position] = refusal.message
    if dry_run:
        for each in admitted.values():
            each.label = call.catalog.featurizer.label  # counted, never indexed
    else:
        intake.embed([each for each in admitted.values() if _looks_new(call, each)], call.catalog.featurizer)

    def plan(draft: Draft) -> Counter[str]:
        counts: Counter[str] = Counter()
        for position, item in admitted.items():
            try:
                counts[_place(call, draft, item, named_id=item.value.id != call.new_id(position))] += 1
                counts["secrets"] += len(item.secrets)
            except InvalidInput as refusal:
                rejected[position] = refusal.message
        return counts

    counts = Draft(call.catalog).run(plan)[0] if dry_run else call.write("import", plan)
    return {name: counts[name] for name in (*OUTCOMES, "secrets")} | {"rejected": sorted(rejected.items())}


def own_id(foreign: str) -> str:
    """An id of ours as it is; another system's, mapped the same way every time."""
    compact = foreign.lower().replace("-", "")
    return compact if re.fullmatch("[0-9a-f]{32}", compact) else sha256(foreign.encode()).hexdigest()[:32]


def _read(call: Call, position: int, item: object, namespace: str | None, source: str) -> Memory | Relation:
    if not isinstance(item, dict):
        raise InvalidInput('expected an object such as {"text": "..."}')
    is_relation = "predicate" in item and "text" not in item
    params = IMPORTED_RELATION if is_relation else IMPORTED_MEMORY
    # Other programs' files have more keys than ours, and empty text where they have no value.
    known = {p.name: item[p.name] for p in params if p.name in item and (p.required or item[p.name] != "")}
    fields = arguments.check(params, known)
    record_id = own_id(fields["id"]) if fields["id"] else call.new_id(position)
    is_pack_history = fields.get("superseded_by") and (fields["namespace"] or "").startswith(PACKS)
    if not is_pack_history:
        fields["namespace"] = call.target_namespace(namespace or fields["namespace"])

    def instant(field: str) -> float | None:
        return None if fields[field] is None else times.span(field, fields[field], call.zone)[0]

    provenance: dict[str, Any] = {
        "created": instant("created") or call.now,
        "author": fields["author"] or call.who.caller,
    }
    if is_relation:
        src_id = fields["src_id"] and own_id(fields["src_id"])
        return replace(new_relation(call, record_id, fields | {"src_id": src_id}), **provenance)
    if fields["discovered"] is None:
        fields["discovered"] = fields["created"]
    memory = new_memory(call, record_id, fields | {"source": fields["source"] or source})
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


def _looks_new(call: Call, item: Item) -> bool:
    """Repeating an import costs no embedding."""
    value = item.value
    if not isinstance(value, Memory) or value.expired(call.now) or call.catalog.knows(value.id):
        return False
    return not call.catalog.ids(lookup_keys.same_text(value))


def _place(call: Call, draft: Draft, item: Item, *, named_id: bool) -> str:
    value = item.value
    held = draft.value(value.id)
    if draft.knows(value.id) and held is None:
        return "forgotten"  # a tombstone wins here as it does in a merge
    if isinstance(value, Relation):
        return _place_relation(draft, item, value, known=held is not None)
    if value.expired(call.now):
        return "expired"
    if held and not (isinstance(held, Memory) and held.text == value.text):
        raise InvalidInput("id: another record in the vault has it; remove the id to store this one as new")
    if isinstance(held, Memory):
        if value.superseded_by and not held.superseded_by:
            supersede(draft, held, value.superseded_by, value.superseded_at or call.now)
        return "duplicates" if named_id else "imported"
    if value.superseded_by is None and (kept := duplicate_of(draft, value, call.now)):
        united = unite(kept, value)
        draft.keep_secrets(item, united)
        if united != kept:
            draft.update(united)
        return "duplicates"
    draft.add(item)
    for old in filter(None, (draft.get(Memory, each) for each in value.supersedes)):
        if old.superseded_by is None and old.id != value.id:
            supersede(draft, old, value.id, value.created)
    return "imported"


def _place_relation(draft: Draft, item: Item, relation: Relation, *, known: bool) -> str:
    if relation.src_id and draft.knows(relation.src_id) and draft.value(relation.src_id) is None:
        return "forgotten"
    period = (relation.valid_from, relation.valid_to, relation.src_id)
    same = draft.find(Relation, lookup_keys.same_triple(relation))
    if known or any((each.valid_from, each.valid_to, each.src_id) == period for each in same):
        return "duplicates"
    draft.add(item)
    return "relations"


HANDLERS = {"import_records": import_records}
