"""Putting a memory into the vault, whether it is stored, imported or mirrored.

Similarity never discards a write: only the same text in the same namespace is a duplicate.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.memory import lookup, times
from compartmentd.memory.call import Call
from compartmentd.memory.intake import Admitted
from compartmentd.memory.lookup import View
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Memory, clean_tags
from compartmentd.protocol.operations.memories import Fact
from compartmentd.protocol.params import MAX_TAGS

MAX_ALIASES = 100


def new_memory(call: Call, record_id: str, fact: Fact, namespace: str) -> Memory:
    """With its days read in the caller's time zone."""
    discovered, expires = fact.discovered, fact.expires
    last_day = None
    if expires is not None and not times.is_never(expires):
        last_day = times.last_day("expires", expires, call.today, call.zone)
    return Memory(
        id=record_id,
        created=call.now,
        author=call.who.caller,
        text=fact.text,
        source=fact.source or "",
        discovered=(call.today if discovered is None else times.day("discovered", discovered, call.zone)).isoformat(),
        namespace=namespace,
        tags=clean_tags(fact.tags),
        importance=fact.importance,
        kind=fact.kind,
        expires=last_day.isoformat() if last_day else None,
        expires_at=times.end_of(last_day, call.zone) if last_day else None,
        quarantined=fact.quarantined,
        supersedes=tuple(fact.supersedes),
    )


def place(
    transaction: Transaction,
    item: Admitted[Memory],
    now: float,
    again: Callable[[Memory], Memory | None],
    *,
    nearby: Iterable[str] = (),
    may_add: bool = True,
) -> Memory | None:
    """Add a memory, unless it has a duplicate in its own namespace or one `nearby`.

    Then `again` says what that one becomes, or None to leave it alone, and the duplicate is returned.
    """
    places = (item.value.namespace, *nearby)
    kept = next(filter(None, (duplicate_of(transaction, replace(item.value, namespace=n), now) for n in places)), None)
    if kept is None:
        if may_add:
            transaction.add(item)
    elif merged := again(kept):
        transaction.keep_secrets(item, merged)
        if merged != kept:
            transaction.update(merged)
        return merged
    return kept


def same_text(view: View, memory: Memory, now: float) -> list[Memory]:
    """The current memories that have its text and namespace. Earlier versions may repeat a text freely."""
    same = view.find(Memory, lookup.same_text(memory)) if memory.current else []
    return [each for each in same if not each.expired(now)]


def duplicate_of(view: View, memory: Memory, now: float) -> Memory | None:
    return next((each for each in same_text(view, memory, now) if each.id not in memory.supersedes), None)


def merge_duplicate(kept: Memory, again: Memory) -> Memory:
    """A memory that was stored twice. Nothing that either said is weakened."""
    longer = max(kept, again, key=lambda memory: float("inf") if memory.expires_at is None else memory.expires_at)
    tags = clean_tags(kept.tags + again.tags)
    if len(tags) > MAX_TAGS:
        raise InvalidInput(f"tags: with those that this memory has, there would be more than {MAX_TAGS}")
    return replace(
        kept,
        tags=tags,
        origin=kept.origin if again.origin else None,  # once stored on purpose, it outlives its line in a file
        importance=max(kept.importance, again.importance),
        expires=longer.expires,
        expires_at=longer.expires_at,
        quarantined=kept.quarantined or again.quarantined,
        supersedes=tuple(dict.fromkeys(kept.supersedes + again.supersedes)),
    )


def supersede(transaction: Transaction, old: Memory, successor_id: str, now: float) -> None:
    transaction.update(replace(old, superseded_by=successor_id, superseded_at=now))


def holder(view: View, record_id: str) -> str:
    """The id of the memory that has this one as an alias, or else this one."""
    return next(iter(view.ids(lookup.of_alias(record_id))), record_id)


def is_known(view: View, record_id: str) -> bool:
    return view.knows(holder(view, record_id))


def with_alias(memory: Memory, alias: str) -> Memory:
    return replace(memory, aliases=(*memory.aliases, alias)) if len(memory.aliases) < MAX_ALIASES else memory
