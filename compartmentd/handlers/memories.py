"""Storing memories. Similarity never discards a write: only the same text in the same namespace is a duplicate."""

from __future__ import annotations

import heapq
import time
from collections.abc import Container
from typing import Any

import msgspec
from msgspec.structs import replace

from compartmentd.errors import InvalidInput, naming
from compartmentd.handlers import briefings, replies
from compartmentd.memory import intake
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.intake import Admitted, require_one_claim
from compartmentd.memory.namespaces import CORRESPONDENTS
from compartmentd.memory.placing import duplicate_of, merge_duplicate, new_memory, supersede
from compartmentd.memory.store import Store
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Memory
from compartmentd.scanner.references import SCHEME

MAX_QUOTED, MAX_OUTDATED = 200, 3
MAX_NOTICES = 20  # items of a batch whose replies name what they may outdate

SLICE = 500


def store(call: Call, *, raw: bool, **fields: Any) -> Reply:
    item = _admit(call, 0, fields, raw=raw)
    intake.embed([item], call.catalog.featurizer)
    rivals = _rivals(call, item, MAX_OUTDATED)
    (reply,) = _remember(call, [item], "")
    reply |= _placement(call, item, fields["namespace"]) | _outdated(call, item, rivals, {reply["id"]})
    return replies.framed(call, reply) if "may_outdate" in reply else reply


def store_many(call: Call, *, facts: list[dict[str, Any]], **shared: Any) -> Reply:
    facts = [fact | {name: value for name, value in shared.items() if fact[name] is None} for fact in facts]
    items = []
    for position, fields in enumerate(facts):
        with naming(f"facts[{position}]."):
            items.append(_admit(call, position, fields, raw=False))
    intake.embed(items, call.catalog.featurizer)
    stored = _remember(call, items, "facts[{}].")
    # Rivals are sought after the write, so that an item's include those before it in the batch.
    later, notices = {each["id"] for each in stored if not each["duplicate"]}, 0
    for each, item, fields in zip(stored, items, facts, strict=True):
        each |= _placement(call, item, fields["namespace"])
        if notices < MAX_NOTICES:
            each |= _outdated(call, item, _rivals(call, item, len(items) + MAX_OUTDATED), later | {each["id"]})
            notices += "may_outdate" in each
        later.discard(each["id"])
    reply = _within_budget(call, stored)
    return replies.framed(call, reply) if notices else reply


def _admit(call: Call, position: int, fields: dict[str, Any], *, raw: bool) -> Admitted[Memory]:
    record_id, named = call.new_id(position), fields["namespace"]
    if not named and fields["supersedes"]:
        named = _inherited(call, record_id, fields["supersedes"])
    memory = new_memory(call, record_id, fields | {"namespace": call.target_namespace(named)})
    if memory.expired(call.now):
        raise InvalidInput("expires: that day has passed")
    item = intake.admit(memory, call.store.vault.head.salt)
    if not raw:
        require_one_claim(item.value.text, call.settings.max_memory_chars)
    return item


def _inherited(call: Call, record_id: str, supersedes: list[str]) -> str | None:
    """A correction belongs with what it replaces: anywhere else, other callers might read it."""
    if call.resent and (applied := call.catalog.get(Memory, record_id)):
        return applied.namespace
    replaced = (call.resolve(Memory, named, "supersedes") for named in supersedes)
    namespaces = sorted({old.namespace for old in replaced if not old.from_pack})
    if len(namespaces) > 1:
        raise InvalidInput(
            f"supersedes: these are in different namespaces, such as {namespaces[0]!r} and {namespaces[1]!r}",
            "say with `namespace` where the new memory belongs",
        )
    if namespaces and namespaces[0].startswith(CORRESPONDENTS) and namespaces[0] != call.access.default_namespace:
        raise InvalidInput(
            f"supersedes: that memory is in {namespaces[0]!r}, which a correspondent can read",
            "say with `namespace` where the new memory belongs",
        )
    return next(iter(namespaces), None)


def _remember(call: Call, items: list[Admitted[Memory]], where: str) -> list[Reply]:
    def plan(transaction: Transaction) -> list[Reply]:
        stored = []
        for position, item in enumerate(items):
            with naming(where.format(position)):
                stored.append(_place(call, transaction, item))
        return stored

    return call.write("store", plan)


def _rivals(call: Call, item: Admitted[Memory], limit: int) -> list[int]:
    """Among what the caller could supersede, and a briefing would show it."""
    namespaces = {item.value.namespace, *filter(call.access.can_write, briefings.volunteered(call))}
    conditions = call.filter(list(namespaces), quarantined=False)
    return call.catalog.index.rivals(item.value.text, item.features, conditions, limit)


def _outdated(call: Call, item: Admitted[Memory], rivals: list[int], without: Container[str]) -> Reply:
    shown = [
        {"id": each.id, "text": each.text[:MAX_QUOTED]}
        | ({} if each.namespace == item.value.namespace else {"namespace": each.namespace})
        for each in call.catalog.memories_at(rivals)
        if each.id not in without
    ]
    return {"may_outdate": shown[:MAX_OUTDATED]} if shown else {}


def _placement(call: Call, item: Admitted[Memory], named: str | None) -> Reply:
    """Say where a memory went if that is not where the caller would look."""
    namespace = item.value.namespace
    return {} if namespace == (named or call.access.default_namespace) else {"namespace": namespace}


def _within_budget(call: Call, stored: list[Reply]) -> Reply:
    """Every item keeps its id. Its notices stay as long as there is room."""
    bare = [{"id": each["id"], "duplicate": each["duplicate"]} for each in stored]
    room = replies.budget(call) - len(msgspec.json.encode(bare))
    for position, each in enumerate(stored):
        room -= len(msgspec.json.encode(each)) - len(msgspec.json.encode(bare[position]))
        if room < 0:
            return {"stored": stored[:position] + bare[position:], "count": len(stored), "truncated": True}
    return {"stored": stored, "count": len(stored)}


def _place(call: Call, transaction: Transaction, item: Admitted[Memory]) -> Reply:
    reply: Reply = {"id": item.value.id, "duplicate": False}
    if not transaction.knows(item.value.id):  # else this request was sent again, and is already applied
        replaced = [call.resolve(Memory, named, "supersedes", transaction) for named in item.value.supersedes]
        memory = replace(item.value, supersedes=tuple(dict.fromkeys(old.id for old in replaced)))
        if kept := duplicate_of(transaction, memory, call.now):
            reply = {"id": kept.id, "duplicate": True}
            merged = merge_duplicate(kept, memory)
            if "opinion" in (kept.kind, memory.kind):  # stating it again makes it the newest
                day = max(kept.discovered, memory.discovered)
                merged = replace(merged, kind="opinion", affirmed=call.now, discovered=day)
            transaction.keep_secrets(item, merged)
            if merged != kept:
                transaction.update(merged)
        else:
            transaction.add(replace(item, value=memory))
        for old in replaced:
            _replace(call, transaction, old, reply["id"])
        if replaced:
            reply["superseded"] = list(memory.supersedes)
    return reply | secrets_notice(item)


def _replace(call: Call, transaction: Transaction, old: Memory, successor_id: str) -> None:
    call.access.require_write(old.namespace)
    if old.superseded_by is None:
        supersede(transaction, old, successor_id, call.now)
        return
    latest, passed = old, {old.id}
    while latest.superseded_by not in passed and (later := transaction.get(Memory, latest.superseded_by or "")):
        latest = later
        passed.add(later.id)
    # Going on would leave two current versions, each unaware of the other.
    if latest.superseded_by is None and latest.id != successor_id and call.sees(latest):
        raise InvalidInput(f"supersedes: {old.id} is already superseded", f"its current version is {latest.id}")


def secrets_notice(item: Admitted[Any]) -> Reply:
    if not item.secrets:
        return {}
    references = [SCHEME + name for name in item.secrets]
    return {"secrets": references[:20], "notice": "credentials were moved to the secret store; references remain"}


def forget(call: Call, *, record_id: str, shred: bool) -> Reply:
    def plan(transaction: Transaction) -> str:
        if erased := call.erased_before(record_id, transaction):
            return erased
        memory = call.resolve(Memory, record_id, "record_id", transaction)
        call.access.require_write(memory.namespace)
        transaction.erase(memory.id)
        return memory.id

    return {"id": call.write("shred" if shred else "forget", plan), "shredded": shred}


def remove_expired(store: Store, caller: str) -> int:
    now = time.time()
    due = store.catalog.expired(now)

    def plan(transaction: Transaction) -> int:
        expired = [each for each in batch if (memory := transaction.get(Memory, each)) and memory.expired(now)]
        for record_id in expired:
            transaction.erase(record_id)
        return len(expired)

    removed = 0
    for start in range(0, len(due), SLICE):
        batch = due[start : start + SLICE]
        removed += store.write(caller, "expire", plan)
    return removed


def expire(call: Call) -> Reply:
    return {"removed": remove_expired(call.store, call.who.caller)}


def expiring(call: Call, *, limit: int) -> Reply:
    expiries = call.catalog.expiries.copy()
    soonest = (call.catalog.get(Memory, each) for each in heapq.nsmallest(limit, expiries, key=expiries.__getitem__))
    results = [replies.brief(call, memory, expired=memory.expired(call.now)) for memory in soonest if memory]
    return replies.listing(call, "results", results, len(expiries))


HANDLERS = {"store": store, "store_many": store_many, "forget": forget, "expire": expire, "expiring": expiring}
