"""Erasing the memories that have expired. Until then they are only hidden, which a clock that is put right undoes."""

from msgspec.structs import replace

from compartmentd.memory import lookup
from compartmentd.memory.store import Store
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import EXPIRED, Author, Memory, Tombstone

SLICE = 500


def remove_expired(store: Store, author: Author, now: float | None = None) -> int:
    """Those that have expired by `now`, or else by the time that is believed."""
    instant = store.timekeeper.believed_time() if now is None else now
    due = store.catalog.expired(instant)

    def plan(transaction: Transaction) -> int:
        removed = 0
        for record_id in batch:
            if (memory := transaction.get(Memory, record_id)) and memory.expired(instant):
                transaction.erase(record_id, expiry_of(memory))
                removed += 1
        return removed

    removed = 0
    for start in range(0, len(due), SLICE):
        batch = due[start : start + SLICE]
        removed += store.write(author, "expire", plan)
    return removed


def expiry_of(memory: Memory) -> Tombstone:
    """If it was corrected, that must hold for a copy that has renewed it, or has its text under another id."""
    stone = Tombstone(EXPIRED, shortened=memory.lowered.get("expires", 0))
    if memory.current:
        return stone
    fingerprint = lookup.text_fingerprint(memory)
    return replace(stone, superseded_by=memory.superseded_by, at=memory.superseded_at, fingerprint=fingerprint)
