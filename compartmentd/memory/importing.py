"""Taking in memories and relations from a file, with their ids, authors and history where it has them."""

from __future__ import annotations

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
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

_INSTANTS = ("created", "valid_from", "valid_to", "expires_at", "affirmed", "superseded_at")


@dataclass
class _Progress:
    """What an import's later batches must know of its earlier ones."""

    expired: set[str] = field(default_factory=set)  # skipped with no tombstone, so that a mended file can bring them
    history: set[str] = field(default_factory=set)  # what the file itself gives as superseded
    # For an id that has not yet arrived: what supersedes it, and when.
    awaited: dict[str, tuple[str, float]] = field(default_factory=dict)


_imports: WeakKeyDictionary[Channel, _Progress] = WeakKeyDictionary()  # an import ends with its connection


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
    if fields["id"] and fields["author"]:  # an export: its floats are Unix seconds, though early ones look like dates
        fields |= {name: times.Seconds(fields[name]) for name in _INSTANTS if isinstance(fields.get(name), float)}
    is_pack_history = fields.get("superseded_by") and (fields["namespace"] or "").startswith(PACKS)
    if not is_pack_history:
        fields["namespace"] = call.target_namespace(namespace or fields["namespace"])
    if not is_relation:
        fields["source"] = fields["source"] or source
    # Never made from the text: its tombstone would outlive a shred, and confirm a guess.
    record_id = own_id(fields["id"]) if fields["id"] else new_id

    def instant(name: str) -> float | None:
        return None if times.is_never(fields[name]) else times.start(name, fields[name], call.zone)

    provenance: dict[str, Any] = {
        "created": instant("created") or call.now,
        "author": fields["author"] or call.who.caller,
    }
    if is_relation:
        src_id = fields["src_id"] and own_id(fields["src_id"])
        return replace(new_relation(call, record_id, fields | {"src_id": src_id}), **provenance)
    if fields["discovered"] is None and fields["created"] is not None:
        fields["discovered"] = times.Seconds(provenance["created"])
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
    value, progress = item.value, _imports.setdefault(call.channel, _Progress())
    held = draft.value(holder(draft, value.id))
    forgotten = held is None and draft.knows(value.id)  # a tombstone wins here as it does in a merge
    if isinstance(value, Relation):
        if value.src_id in progress.expired:
            return "expired"
        return "forgotten" if forgotten else "duplicates" if held else _place_relation(draft, item, value)
    if held and (not isinstance(held, Memory) or lookup_keys.same_text(held)[-1] != lookup_keys.same_text(value)[-1]):
        raise InvalidInput("id: another record in the vault has it; remove the id to store this one as new")
    memory, expired = _in_its_line(draft, value, progress), value.expired(call.now)
    if isinstance(held, Memory):
        if memory.superseded_by not in (None, held.id) and not held.superseded_by:
            supersede(draft, held, memory.superseded_by or "", memory.superseded_at or call.now)
        outcome, successor_id = "duplicates", held.id
    elif forgotten or expired:
        if not forgotten:
            progress.expired.add(memory.id)
        outcome, successor_id = "forgotten", memory.superseded_by or memory.id
        _repoint(draft, memory.id, successor_id)
    elif former := _corrected(call, draft, memory, progress, has_id=has_id):
        if has_id:  # so that its relations end with it
            draft.update(arrivals.with_alias(former, memory.id))
            _redirect(draft, memory.id, former.id)
        return "duplicates"
    else:
        outcome, successor_id = _place_memory(call, draft, item, memory, has_id=has_id)
    _supersede_earlier(draft, memory, successor_id, progress)
    return "expired" if expired else outcome


def _in_its_line(draft: Draft, memory: Memory, progress: _Progress) -> Memory:
    """With its earlier and later versions under the ids that the vault knows them by."""
    if (awaited := progress.awaited.pop(memory.id, None)) and not memory.superseded_by:
        memory = replace(memory, superseded_by=awaited[0], superseded_at=awaited[1])
    if memory.superseded_by:
        progress.history.add(memory.id)
    elif not memory.supersedes:
        return memory
    return replace(
        memory,
        supersedes=tuple(holder(draft, each) for each in memory.supersedes),
        superseded_by=memory.superseded_by and holder(draft, memory.superseded_by),
    )


def _corrected(call: Call, draft: Draft, memory: Memory, progress: _Progress, *, has_id: bool) -> Memory | None:
    """The superseded memory that this line would bring back: an old file must not undo a correction."""
    formers = draft.find(Memory, lookup_keys.former_text(memory))
    if has_id:
        formers = [each for each in formers if each.id not in progress.history]
    if not formers or memory.superseded_by or duplicate_of(draft, memory, call.now):
        return None
    former = max(formers, key=lambda each: each.superseded_at or each.created)
    is_dated = memory.created != call.now
    is_newer = has_id and is_dated and memory.created > (former.superseded_at or former.created)
    replaced = (draft.get(Memory, each) for each in memory.supersedes)
    is_successor = draft.ids(lookup_keys.of_successor(memory.id)) or any(
        old and not old.superseded_by for old in replaced
    )
    return None if is_newer or is_successor or not all(map(draft.knows, memory.supersedes)) else former


def _place_memory(call: Call, draft: Draft, item: Item, memory: Memory, *, has_id: bool) -> tuple[str, str]:
    """What became of it, and its id in the vault."""
    kept = None if memory.superseded_by else duplicate_of(draft, memory, call.now)
    if kept is None:
        draft.add(replace(item, value=memory))
        return "imported", memory.id
    united = arrivals.with_alias(unite(kept, memory), memory.id) if has_id else unite(kept, memory)
    draft.keep_secrets(item, united)
    if united != kept:
        draft.update(united)
    _redirect(draft, memory.id, kept.id)
    return "duplicates", kept.id


def _supersede_earlier(draft: Draft, memory: Memory, successor_id: str, progress: _Progress) -> None:
    """Whatever became of a line, what it replaces is no longer current."""
    for old_id in memory.supersedes:
        old = draft.get(Memory, old_id)
        if old is None:
            progress.awaited.setdefault(old_id, (successor_id, memory.created))
            _repoint(draft, old_id, successor_id)
        elif old.superseded_by is None and old.id not in (successor_id, memory.superseded_by):
            supersede(draft, old, successor_id, memory.created)


def _redirect(draft: Draft, alias: str, kept_id: str) -> None:
    """Relations and history that came in earlier, and name an id that has turned out to be a duplicate's."""
    for relation in draft.find(Relation, lookup_keys.of_source(alias)):
        draft.update(replace(relation, src_id=kept_id))
    _repoint(draft, alias, kept_id)


def _repoint(draft: Draft, absent_id: str, successor_id: str) -> None:
    """History that leads to an id which the vault does not hold."""
    for older in draft.find(Memory, lookup_keys.of_successor(absent_id)):
        if successor_id not in (absent_id, older.id):
            draft.update(replace(older, superseded_by=successor_id))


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
