"""Erasing memories, on request or when they expire. Either way the record's key is overwritten."""

from __future__ import annotations

import heapq
import time

from compartmentd.memory import replies
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.draft import Draft
from compartmentd.memory.store import Store
from compartmentd.memory.values import Memory

SLICE = 500


def forget(call: Call, *, record_id: str, shred: bool) -> Reply:
    def plan(draft: Draft) -> str:
        if erased := call.erased_before(record_id, draft):
            return erased
        memory = call.resolve(Memory, record_id, "record_id", draft)
        call.access.require_write(memory.namespace)
        draft.erase(memory.id)
        return memory.id

    return {"id": call.write("shred" if shred else "forget", plan), "shredded": shred}


def remove_expired(store: Store, caller: str) -> int:
    now = time.time()
    due = store.catalog.expired(now)

    def plan(draft: Draft) -> int:
        expired = [each for each in batch if (memory := draft.get(Memory, each)) and memory.expired(now)]
        for record_id in expired:
            draft.erase(record_id)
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


HANDLERS = {"forget": forget, "expire": expire, "expiring": expiring}
