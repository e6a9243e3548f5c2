"""A briefing: the most relevant, important and recent memories that fit in a given number of characters."""

from __future__ import annotations

import msgspec

from compartmentd.handlers import replies
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.namespaces import CORRESPONDENTS
from compartmentd.memory.types import MAIN, Memory

SHORTEST_ITEM = 70  # characters that an id and the shortest text take


def context(call: Call, *, max_chars: int, query: str | None, namespace: str | None) -> Reply:
    namespaces = call.spanned(namespace, with_packs=False) if namespace else volunteered(call)
    index, conditions = call.catalog.index, call.filter(namespaces, quarantined=False)
    half_lives = call.half_lives(namespaces)
    rows = (
        [hit.row for hit in index.search(query, conditions, half_lives=half_lives)] if query and query.strip() else []
    )
    rows += index.salient(conditions, max_chars // SHORTEST_ITEM, half_lives)
    call.store.count_search(call.who.caller)

    total = sum(index.counts(conditions).values())
    results: list[Reply] = []
    reply = replies.framed(call, {"results": results, "left_out": total} | call.unknown_namespace(namespace))
    room, said = max_chars - _size(reply), set()
    for memory in call.catalog.up_to_date(rows, conditions):
        item, text = _item(memory), memory.text.strip()
        if text not in said and _size(item) + 1 <= room:
            results.append(item)
            room -= _size(item) + 1
            said.add(text)
    reply["left_out"] = max(total - len(results), 0)
    return reply


def volunteered(call: Call) -> list[str]:
    """The namespaces that are shown unasked. What others said is found on request only."""
    spanned = call.spanned(None, with_packs=False)
    return [each for each in spanned if call.access.outsider or not each.startswith(CORRESPONDENTS)]


def _item(memory: Memory) -> Reply:
    item = {"id": memory.id, "text": memory.text, "discovered": memory.discovered}
    return item if memory.namespace == MAIN else item | {"namespace": memory.namespace}


def _size(value: object) -> int:
    return len(msgspec.json.encode(value).decode())


HANDLERS = {"context": context}
