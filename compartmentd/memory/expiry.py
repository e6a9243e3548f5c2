"""Removing the memories that have expired. Until then they are only hidden."""

import time

from compartmentd.memory.store import Store
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Author, Memory

SLICE = 500


def remove_expired(store: Store, author: Author) -> int:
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
        removed += store.write(author, "expire", plan)
    return removed
