"""A briefing: the most relevant, important and recent memories that fit in a given number of characters."""

from __future__ import annotations

from compartmentd.handlers import replies
from compartmentd.handlers.request import handles
from compartmentd.memory.call import Call
from compartmentd.protocol.operations.briefings import Briefing, GetBriefing
from compartmentd.protocol.operations.memories import BriefMemory

SHORTEST_ITEM = 70  # characters that an id and the shortest text take


@handles(GetBriefing)
def briefing(call: Call, given: GetBriefing) -> Briefing:
    namespaces = call.spanned(given.namespace, with_packs=False) if given.namespace else call.volunteered()
    index, conditions = call.catalog.index, call.filter(namespaces, quarantined=False)
    query, half_lives = given.query or "", call.half_lives(namespaces)
    rows = [hit.row for hit in index.search(query, conditions, half_lives=half_lives)] if query.strip() else []
    rows += index.salient(conditions, given.max_chars // SHORTEST_ITEM, half_lives)
    call.store.count_search(call.who.caller)
    total = sum(index.counts(conditions).values())
    reply = replies.framed(call, Briefing(results=[], left_out=total), given.namespace)
    room, said = given.max_chars - _size(reply), set()
    for memory in call.catalog.up_to_date(rows, conditions):
        item = BriefMemory(id=memory.id, text=memory.text, discovered=memory.discovered, namespace=memory.namespace)
        if memory.text.strip() not in said and _size(item) + 1 <= room:
            reply.results.append(item)
            room -= _size(item) + 1
            said.add(memory.text.strip())
    reply.left_out = max(total - len(reply.results), 0)
    return reply


def _size(value: object) -> int:
    return len(replies.as_json(value).decode())
