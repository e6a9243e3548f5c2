"""Reading memories: by search, by id, by age and by count."""

from __future__ import annotations

from compartmentd.errors import InvalidInput
from compartmentd.handlers import replies
from compartmentd.memory import times
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.relations import count_relations
from compartmentd.memory.times import Moment
from compartmentd.memory.types import PACKS, Memory, clean_tags


def search(
    call: Call,
    *,
    query: str,
    namespace: str | None,
    tags: list[str],
    top_k: int | None,
    since: Moment | None,
    until: Moment | None,
    discovered_since: Moment | None,
    discovered_until: Moment | None,
    thorough: bool,
    explain: bool,
    quarantined: bool,
) -> Reply:
    namespaces = call.spanned(namespace, with_packs=True)
    conditions = call.filter(
        namespaces,
        tags=clean_tags(tags),
        since=times.start("since", since, call.zone),
        until=times.end("until", until, call.zone),
        discovered_since=_ordinal(call, "discovered_since", discovered_since),
        discovered_until=_ordinal(
            call, "discovered_until", None if times.is_never(discovered_until) else discovered_until
        ),
        quarantined=quarantined,
    )
    for first, last in (("since", "until"), ("discovered_since", "discovered_until")):
        bounds = getattr(conditions, first), getattr(conditions, last)
        if None not in bounds and bounds[0] > bounds[1]:
            raise InvalidInput(f"{first}: it is after {last}")
    call.store.count_search(call.who.caller)
    hits = call.catalog.index.search(
        query, conditions, top_k=top_k, half_lives=call.half_lives(namespaces), thorough=thorough, explain=explain
    )
    results = [
        replies.brief(call, memory, score=round(hit.score, 3), **({"explain": hit.parts} if explain else {}))
        for hit in hits
        if (memory := call.catalog.memory_at(hit.row))
    ]
    return call.unknown_namespace(namespace) | replies.listing(call, "results", results, len(results))


def get(call: Call, *, record_id: str, offset: int) -> Reply:
    return replies.framed(call, replies.whole(call, call.resolve(Memory, record_id, "record_id"), offset))


def recent(call: Call, *, limit: int, namespace: str | None, include_seeded: bool) -> Reply:
    namespaces = call.spanned(namespace, with_packs=False)
    if include_seeded and not namespace:
        namespaces += [each for each in call.readable() if each.startswith(PACKS)]
    newest = call.catalog.memories_at(call.catalog.index.newest(call.filter(namespaces), limit))
    shown = (replies.brief(call, memory, created=round(memory.created, 3)) for memory in newest)
    reply = replies.listing(call, "results", shown, len(newest))
    reply["results"].reverse()
    return call.unknown_namespace(namespace) | reply


def list_namespaces(call: Call) -> list[Reply]:
    counts = sorted(_counts(call).items())
    items = ({"namespace": namespace, "records": count} for namespace, count in counts)
    reply = replies.listing(call, "namespaces", items, len(counts))
    listed: list[Reply] = reply["namespaces"]
    if "left_out" in reply:
        listed[-1] |= {"truncated": True, "left_out": reply["left_out"]}
    return listed


def summary(call: Call) -> Reply:
    """The unlocked part of `status`. Counts cover only what the caller may read."""
    counts, vault = _counts(call), call.store.vault
    total = sum(counts.values())
    from_pack = sum(count for namespace, count in counts.items() if namespace.startswith(PACKS))
    chain = {"head": vault.head.tip.hex()[:16], "clock": vault.head.clock} if call.access.unrestricted else {}
    reply = {
        "records": total,
        "total": total,
        "organic_records": total - from_pack,
        "seeded_records": from_pack,
        "relations": count_relations(call),
        "model": call.catalog.featurizer.model_name,
        "audit": {"ok": not vault.damaged, **chain},
    }
    if vault.read_only:
        reply |= {"read_only": True, "warning": vault.read_only.message, "hint": vault.read_only.hint}
    return reply


def _counts(call: Call) -> dict[str, int]:
    counts = call.catalog.index.counts(call.filter(call.readable()))
    return {namespace: count for namespace, count in counts.items() if count}


def _ordinal(call: Call, field: str, moment: Moment | None) -> int | None:
    return None if moment is None else times.day(field, moment, call.zone).toordinal()


HANDLERS = {"search": search, "get": get, "recent": recent, "list_namespaces": list_namespaces}
