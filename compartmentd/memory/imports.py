"""Taking in memories and relations from a file, with their ids, authors and history where it has them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from compartmentd.errors import CompartmentError, InvalidInput
from compartmentd.memory import intake, lookup, placing, times
from compartmentd.memory.call import Call, Channel, Reply
from compartmentd.memory.intake import Admitted
from compartmentd.memory.placing import duplicate_of, holder, is_known, merge_duplicate, new_memory, supersede
from compartmentd.memory.relations import new_relation
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import PACKS, Memory, Relation
from compartmentd.protocol import validation
from compartmentd.rpc.operations.upkeep import IMPORTED_MEMORY, IMPORTED_RELATION

OUTCOMES = ("imported", "relations", "duplicates", "expired", "forgotten", "secrets")
SLICE = 250  # one transaction each: small enough that other clients' writes get their turn

_INSTANTS = ("created", "valid_from", "valid_to", "expires_at", "affirmed", "superseded_at")

R = TypeVar("R")
Item = Admitted[Memory | Relation]

# A dry run takes many requests, and each must see what the earlier ones would have stored. It ends with its connection.
_rehearsals: WeakKeyDictionary[Channel, Transaction] = WeakKeyDictionary()


@dataclass
class ImportState:
    """What an import's later batches must know of its earlier ones."""

    expired: set[str] = field(default_factory=set)  # skipped with no tombstone, so that a mended file can bring them
    history: set[str] = field(default_factory=set)  # what the file itself gives as superseded
    # For an id that has not yet arrived: what supersedes it, and when.
    awaited: dict[str, tuple[str, float]] = field(default_factory=dict)


_imports: WeakKeyDictionary[Channel, ImportState] = WeakKeyDictionary()  # an import ends with its connection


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
        embed_new(call, list(admitted.values()), dry_run=dry_run)
        return admitted

    def plan(admitted: dict[int, Item], transaction: Transaction) -> Counter[str]:
        counts: Counter[str] = Counter()
        for position, item in admitted.items():
            try:
                outcome = _place(call, transaction, item, has_id=item.value.id != call.new_id(position))
            except InvalidInput as refusal:
                rejected[position] = refusal.message
            else:
                counts[outcome] += 1
                counts["secrets"] += len(item.secrets) if outcome in ("imported", "relations") else 0
        return counts

    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(1) as ahead:  # the next slice is embedded while this one commits
        for admitted in ahead.map(prepare, range(0, len(items), SLICE)):
            counts += carry_out(call, "import", partial(plan, admitted), dry_run=dry_run)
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
    fields = validation.check(params, known)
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


def _place(call: Call, transaction: Transaction, item: Item, *, has_id: bool) -> str:
    value, state = item.value, _imports.setdefault(call.channel, ImportState())
    held = transaction.value(holder(transaction, value.id))
    forgotten = held is None and transaction.knows(value.id)  # a tombstone wins here as it does in a merge
    if isinstance(value, Relation):
        if value.src_id in state.expired:
            return "expired"
        return "forgotten" if forgotten else "duplicates" if held else _place_relation(transaction, item, value)
    if held and (not isinstance(held, Memory) or lookup.same_text(held)[-1] != lookup.same_text(value)[-1]):
        raise InvalidInput("id: another record in the vault has it; remove the id to store this one as new")
    memory, expired = _in_its_line(transaction, value, state), value.expired(call.now)
    if isinstance(held, Memory):
        if memory.superseded_by not in (None, held.id) and not held.superseded_by:
            supersede(transaction, held, memory.superseded_by or "", memory.superseded_at or call.now)
        outcome, successor_id = "duplicates", held.id
    elif forgotten or expired:
        if not forgotten:
            state.expired.add(memory.id)
        outcome, successor_id = "forgotten", memory.superseded_by or memory.id
        _repoint(transaction, memory.id, successor_id)
    elif former := _corrected(call, transaction, memory, state, has_id=has_id):
        if has_id:  # so that its relations end with it
            transaction.update(placing.with_alias(former, memory.id))
            _redirect(transaction, memory.id, former.id)
        return "duplicates"
    else:
        outcome, successor_id = _place_memory(call, transaction, item, memory, has_id=has_id)
    _supersede_earlier(transaction, memory, successor_id, state)
    return "expired" if expired else outcome


def _in_its_line(transaction: Transaction, memory: Memory, state: ImportState) -> Memory:
    """With its earlier and later versions under the ids that the vault knows them by."""
    if (awaited := state.awaited.pop(memory.id, None)) and not memory.superseded_by:
        memory = replace(memory, superseded_by=awaited[0], superseded_at=awaited[1])
    if memory.superseded_by:
        state.history.add(memory.id)
    elif not memory.supersedes:
        return memory
    return replace(
        memory,
        supersedes=tuple(holder(transaction, each) for each in memory.supersedes),
        superseded_by=memory.superseded_by and holder(transaction, memory.superseded_by),
    )


def _corrected(
    call: Call, transaction: Transaction, memory: Memory, state: ImportState, *, has_id: bool
) -> Memory | None:
    """The superseded memory that this line would bring back: an old file must not undo a correction."""
    formers = transaction.find(Memory, lookup.former_text(memory))
    if has_id:
        formers = [each for each in formers if each.id not in state.history]
    if not formers or memory.superseded_by or duplicate_of(transaction, memory, call.now):
        return None
    former = max(formers, key=lambda each: each.superseded_at or each.created)
    is_dated = memory.created != call.now
    is_newer = has_id and is_dated and memory.created > (former.superseded_at or former.created)
    replaced = (transaction.get(Memory, each) for each in memory.supersedes)
    is_successor = transaction.ids(lookup.of_successor(memory.id)) or any(
        old and not old.superseded_by for old in replaced
    )
    return None if is_newer or is_successor or not all(map(transaction.knows, memory.supersedes)) else former


def _place_memory(call: Call, transaction: Transaction, item: Item, memory: Memory, *, has_id: bool) -> tuple[str, str]:
    """What became of it, and its id in the vault."""
    kept = None if memory.superseded_by else duplicate_of(transaction, memory, call.now)
    if kept is None:
        transaction.add(replace(item, value=memory))
        return "imported", memory.id
    merged = placing.with_alias(merge_duplicate(kept, memory), memory.id) if has_id else merge_duplicate(kept, memory)
    transaction.keep_secrets(item, merged)
    if merged != kept:
        transaction.update(merged)
    _redirect(transaction, memory.id, kept.id)
    return "duplicates", kept.id


def _supersede_earlier(transaction: Transaction, memory: Memory, successor_id: str, state: ImportState) -> None:
    """Whatever became of a line, what it replaces is no longer current."""
    for old_id in memory.supersedes:
        old = transaction.get(Memory, old_id)
        if old is None:
            state.awaited.setdefault(old_id, (successor_id, memory.created))
            _repoint(transaction, old_id, successor_id)
        elif old.superseded_by is None and old.id not in (successor_id, memory.superseded_by):
            supersede(transaction, old, successor_id, memory.created)


def _redirect(transaction: Transaction, alias: str, kept_id: str) -> None:
    """Relations and history that came in earlier, and name an id that has turned out to be a duplicate's."""
    for relation in transaction.find(Relation, lookup.of_source(alias)):
        transaction.update(replace(relation, src_id=kept_id))
    _repoint(transaction, alias, kept_id)


def _repoint(transaction: Transaction, absent_id: str, successor_id: str) -> None:
    """History that leads to an id which the vault does not hold."""
    for older in transaction.find(Memory, lookup.of_successor(absent_id)):
        if successor_id not in (absent_id, older.id):
            transaction.update(replace(older, superseded_by=successor_id))


def _place_relation(transaction: Transaction, item: Item, relation: Relation) -> str:
    if relation.src_id:
        src_id = holder(transaction, relation.src_id)
        if transaction.knows(src_id) and transaction.value(src_id) is None:
            return "forgotten"
        relation = replace(relation, src_id=src_id)
    period = (relation.valid_from, relation.valid_to, relation.src_id)
    same = transaction.find(Relation, lookup.same_triple(relation))
    if any((each.valid_from, each.valid_to, each.src_id) == period for each in same):
        return "duplicates"
    transaction.add(replace(item, value=relation))
    return "relations"


HANDLERS = {"import_records": import_records}


def embed_new(call: Call, items: Sequence[Item], *, dry_run: bool) -> None:
    """Embed what looks new, ahead of the write's turn. Repeating an import costs no embedding."""
    if dry_run:
        for item in items:
            item.label = call.catalog.featurizer.label  # counted, never indexed
    else:
        intake.embed([item for item in items if _looks_new(call, item.value)], call.catalog.featurizer)


def carry_out(call: Call, action: str, plan: Callable[[Transaction], R], *, dry_run: bool) -> R:
    if dry_run:
        return _rehearsals.setdefault(call.channel, Transaction(call.catalog)).run(plan)[0]
    return call.write(action, plan)


def _looks_new(call: Call, value: Memory | Relation) -> bool:
    if not isinstance(value, Memory) or value.expired(call.now) or is_known(call.catalog, value.id):
        return False
    return not call.catalog.ids(lookup.same_text(value))
