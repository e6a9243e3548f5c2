from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.memory import lookup, times
from compartmentd.memory.call import Call
from compartmentd.memory.lookup import View
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Memory, clean_tags
from compartmentd.rpc.operations.tools import MAX_TAGS

MAX_ALIASES = 100


def new_memory(call: Call, record_id: str, fields: dict[str, Any]) -> Memory:
    """A memory from checked arguments, with its days read in the caller's time zone."""
    discovered, expires = fields["discovered"], fields["expires"]
    lasting = expires is None or times.is_never(expires)
    last_day = None if lasting else times.last_day("expires", expires, call.today, call.zone)
    return Memory(
        id=record_id,
        created=call.now,
        author=call.who.caller,
        text=fields["text"],
        source=fields["source"],
        discovered=(call.today if discovered is None else times.day("discovered", discovered, call.zone)).isoformat(),
        namespace=fields["namespace"],
        tags=clean_tags(fields["tags"]),
        importance=fields["importance"],
        kind=fields["kind"],
        expires=last_day.isoformat() if last_day else None,
        expires_at=times.end_of(last_day, call.zone) if last_day else None,
        quarantined=fields["quarantined"],
        supersedes=tuple(fields["supersedes"]),
    )


def duplicate_of(transaction: Transaction, memory: Memory, now: float) -> Memory | None:
    same = transaction.find(Memory, lookup.same_text(memory))
    return next((each for each in same if not each.expired(now) and each.id not in memory.supersedes), None)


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
