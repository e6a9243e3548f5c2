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

from compartmentd.memory import arguments, arrivals, edits, intake, lookup_keys, times
from compartmentd.memory.call import Call, Reply, clean_tags
from compartmentd.memory.draft import Draft
from compartmentd.memory.intake import Admitted
from compartmentd.memory.namespaces import key
from compartmentd.memory.remember import duplicate_of, supersede
from compartmentd.memory.values import PACKS, Memory
from compartmentd.memory.view import View
from compartmentd.rpc.errors import InvalidInput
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
        arrivals.prepare(call, items, dry_run=dry_run)
    # An agent's notes often repeat what it was reminded of, which must not come back as a second memory.
    nearby = [target, *(call.spanned(None, seeded=False) if call.who.agent else ())]

    def plan(draft: Draft) -> Counter[str]:
        counts: Counter[str] = Counter()
        mirrored = draft.find(Memory, lookup_keys.of_origin(origin))
        before = sorted((each for each in mirrored if each.namespace == target and not each.superseded_by), key=_line)
        after: dict[str, Memory] = {}
        for item in items:
            memory = replace(item.value, id=_unreleased(draft, item.value.id))
            if rescue and memory.id == item.value.id:
                continue
            outcome, placed = _place(call, draft, replace(item, value=memory), nearby, after)
            counts[outcome] += 1
            counts["secrets"] += len(item.secrets) if outcome == "imported" else 0
            if placed:
                after[placed.id] = placed
        if not rescue:
            # A claim that was refused may be one that we hold, so then nothing is taken for deleted.
            counts += _retire(call, draft, before, list(after.values()), erase=not rejected)
        return counts

    counts = arrivals.carry_out(call, "mirror", plan, dry_run=dry_run)
    return {name: counts[name] for name in OUTCOMES} | {"rejected": rejected}


def mirrored(call: Call, *, folder: str, namespace: str | None) -> list[tuple[str, str]]:
    wanted = namespace and key(namespace)
    namespaces = [each for each in call.readable() if wanted in (None, key(each)) and not each.startswith(PACKS)]
    memories = map(call.catalog.memory_at, call.catalog.index.select(call.filter(namespaces)).tolist())
    under = folder.rstrip("/") + "/"
    return sorted({(m.origin, m.namespace) for m in memories if m and m.origin and m.origin.startswith(under)})


def _admit(call: Call, claim: object, origin: str, namespace: str) -> Admitted[Memory]:
    fields = arguments.check(CLAIM, claim)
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
    content = msgpack.encode(lookup_keys.same_text(item.value))
    # Keyed, since ids are shown to callers.
    item.value.id = blake2b(content, key=call.store.vault.head.salt, digest_size=16).hexdigest()
    return item


def _place(
    call: Call, draft: Draft, item: Admitted[Memory], nearby: list[str], placed: dict[str, Memory]
) -> tuple[str, Memory | None]:
    """What became of a claim, and its memory if that is this file's."""
    memory = item.value
    known = arrivals.is_known(draft, memory.id)
    copies = (duplicate_of(draft, replace(memory, namespace=each), call.now) for each in nearby)
    kept = next(filter(None, copies), None)
    if kept is None:
        if known:
            return "forgotten", None  # or corrected: either way the user's word stands over the file's
        draft.add(item)
        return "imported", memory
    own = (kept.origin, kept.namespace) == (memory.origin, memory.namespace) and kept.id not in placed
    updated = replace(kept, source=memory.source) if own else kept
    if not known and call.access.can_write(kept.namespace):
        updated = arrivals.with_alias(updated, memory.id)
    if updated != kept:
        draft.keep_secrets(item, updated)
        draft.update(updated)
    return ("unchanged", updated) if own else ("duplicates", None)


def _retire(call: Call, draft: Draft, before: list[Memory], after: list[Memory], *, erase: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for old, new in edits.successors(before, after):
        if new:
            supersede(draft, old, new.id, call.now)
            draft.update(replace(new, supersedes=(old.id,), importance=old.importance, quarantined=old.quarantined))
        elif erase:
            draft.erase(old.id)
        else:
            continue
        counts["superseded" if new else "removed"] += 1
        for record_id in (old.id, *old.aliases):
            draft.erase(_next(record_id, b"released"))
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
