"""Keeping memories in step with the file that they came from.

A claim's id follows from its text, so the tombstone of a forgotten one keeps it out. When the file itself drops a
claim, a second tombstone marks that id as released, and the same text may come back under the next id in its line.
"""

from __future__ import annotations

from collections import Counter
from datetime import date
from hashlib import blake2b

from msgspec import msgpack
from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.memory import file_edits, imports, intake, lookup, placing, times
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.intake import Admitted
from compartmentd.memory.lookup import View
from compartmentd.memory.namespaces import key
from compartmentd.memory.placing import duplicate_of, supersede
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import PACKS, Memory, clean_tags
from compartmentd.protocol import validation
from compartmentd.rpc.operations.mirror import CLAIM

OUTCOMES = ("imported", "superseded", "removed", "unchanged", "duplicates", "forgotten", "secrets")


def mirror(
    call: Call, *, origin: str, claims: list[object], namespace: str | None, rescue: bool, dry_run: bool
) -> Reply:
    target = call.target_namespace(namespace)
    items, rejected = [], []
    for position, claim in enumerate(claims):
        try:
            items.append(_admit(call, claim, origin, target))
        except InvalidInput as refusal:
            rejected.append((position, refusal.message))
    if dry_run or not rescue:
        imports.embed_new(call, items, dry_run=dry_run)
    # An agent's notes often repeat what it was reminded of, which must not come back as a second memory.
    nearby = [target, *(call.spanned(None, with_packs=False) if call.who.agent else ())]

    def plan(transaction: Transaction) -> Counter[str]:
        counts: Counter[str] = Counter()
        mirrored = transaction.find(Memory, lookup.of_origin(origin))
        before = sorted((each for each in mirrored if each.namespace == target and not each.superseded_by), key=_line)
        after: dict[str, Memory] = {}
        for item in items:
            memory = replace(item.value, id=_unreleased(transaction, item.value.id))
            if rescue and memory.id == item.value.id:
                continue
            outcome, placed = _place(call, transaction, replace(item, value=memory), nearby, after)
            counts[outcome] += 1
            counts["secrets"] += len(item.secrets) if outcome == "imported" else 0
            if placed:
                after[placed.id] = placed
        if not rescue:
            # A claim that was refused may be one that we hold, so then nothing is taken for deleted.
            counts += _retire(call, transaction, before, list(after.values()), erase=not rejected)
        return counts

    counts = imports.carry_out(call, "mirror", plan, dry_run=dry_run)
    return {name: counts[name] for name in OUTCOMES} | {"rejected": rejected}


def mirrored(call: Call, *, folder: str, namespace: str | None) -> list[tuple[str, str]]:
    wanted = namespace and key(namespace)
    namespaces = [each for each in call.readable() if wanted in (None, key(each)) and not each.startswith(PACKS)]
    memories = map(call.catalog.memory_at, call.catalog.index.select(call.filter(namespaces)).tolist())
    under = folder.rstrip("/") + "/"
    return sorted({(m.origin, m.namespace) for m in memories if m and m.origin and m.origin.startswith(under)})


def _admit(call: Call, claim: object, origin: str, namespace: str) -> Admitted[Memory]:
    fields = validation.check(CLAIM, claim)
    day: date = times.day("date", fields["discovered"] or call.now, call.zone)
    memory = Memory(
        created=min(call.now, times.end_of(day, call.zone) - 1),  # so that an old log has already faded
        author=call.who.caller,
        text=fields["text"],
        source=fields["source"],
        discovered=day.isoformat(),
        namespace=namespace,
        tags=clean_tags(fields["tags"]),
        origin=origin,
    )
    item = intake.admit(memory, call.store.vault.head.salt)
    content = msgpack.encode(lookup.same_text(item.value))
    # Keyed, since ids are shown to callers.
    item.value.id = blake2b(content, key=call.store.vault.head.salt, digest_size=16).hexdigest()
    return item


def _place(
    call: Call, transaction: Transaction, item: Admitted[Memory], nearby: list[str], placed: dict[str, Memory]
) -> tuple[str, Memory | None]:
    """What became of a claim, and its memory if that is this file's."""
    memory = item.value
    known = placing.is_known(transaction, memory.id)
    copies = (duplicate_of(transaction, replace(memory, namespace=each), call.now) for each in nearby)
    kept = next(filter(None, copies), None)
    if kept is None:
        if known:
            return "forgotten", None  # or corrected: either way the user's word stands over the file's
        transaction.add(item)
        return "imported", memory
    own = (kept.origin, kept.namespace) == (memory.origin, memory.namespace) and kept.id not in placed
    updated = replace(kept, source=memory.source) if own else kept
    if not known and call.access.can_write(kept.namespace):
        updated = placing.with_alias(updated, memory.id)
    if updated != kept:
        transaction.keep_secrets(item, updated)
        transaction.update(updated)
    return ("unchanged", updated) if own else ("duplicates", None)


def _retire(
    call: Call, transaction: Transaction, before: list[Memory], after: list[Memory], *, erase: bool
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for old, new in file_edits.successors(before, after):
        if new:
            supersede(transaction, old, new.id, call.now)
            transaction.update(
                replace(new, supersedes=(old.id,), importance=old.importance, quarantined=old.quarantined)
            )
        elif erase:
            transaction.erase(old.id)
        else:
            continue
        counts["superseded" if new else "removed"] += 1
        for record_id in (old.id, *old.aliases):
            transaction.erase(_next(record_id, b"released"))
    return counts


def _unreleased(view: View, record_id: str) -> str:
    while view.knows(_next(record_id, b"released")):
        record_id = _next(record_id, b"again")
    return record_id


def _next(record_id: str, purpose: bytes) -> str:
    return blake2b(record_id.encode(), person=purpose, digest_size=16).hexdigest()


def _line(memory: Memory) -> tuple[int, str]:
    """Sorts by the line number that ends the source."""
    number = memory.source.rpartition(":")[2]
    return len(number), number


HANDLERS = {"mirror": mirror, "mirrored": mirrored}
