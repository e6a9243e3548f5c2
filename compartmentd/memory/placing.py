"""Putting a memory into the vault, whether it is stored, imported or mirrored.

Similarity never discards a write: only the same text in the same namespace is a duplicate.
"""

from collections.abc import Callable, Container, Iterable
from typing import Any

from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.memory import lookup, scopes, times
from compartmentd.memory.call import Call
from compartmentd.memory.intake import Admitted
from compartmentd.memory.lookup import View
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Memory, clean_tags
from compartmentd.protocol.operations.memories import Fact
from compartmentd.protocol.operations.updates import UpdateMemory
from compartmentd.protocol.params import MAX_TAGS, PROJECT

MAX_ALIASES = 100
MAX_SUPERSEDES = 10_000  # each of those before still names its successor
INHERITED = ("tags", "importance", "kind", "quarantined", "scope")


def new_memory(call: Call, record_id: str, fact: Fact, namespace: str) -> Memory:
    """With its days read in the caller's time zone."""
    discovered = call.today if fact.discovered is None else times.day("discovered", fact.discovered, call.zone)
    return Memory(
        id=record_id,
        created=call.now,
        author=call.who.caller,
        text=fact.text,
        source=fact.source or "",
        discovered=discovered.isoformat(),
        namespace=namespace,
        supersedes=tuple(fact.supersedes),
        **attributes(call, fact),
    )


def attributes(call: Call, given: Fact | UpdateMemory) -> dict[str, Any]:
    """The stored fields around a text that a caller gave, and no others."""
    fields = {name: getattr(given, name) for name in INHERITED if getattr(given, name) is not None}
    if "tags" in fields:
        fields["tags"] = clean_tags(fields["tags"])
    if times.is_never(given.expires):
        fields |= {"expires": None, "expires_at": None}
    elif given.expires is not None:
        last_day = times.last_day("expires", given.expires, call.today, call.zone)
        fields |= {"expires": last_day.isoformat(), "expires_at": times.end_of(last_day, call.zone)}
    return fields


def require_project_for(call: Call, scope: str | None) -> None:
    if scope == PROJECT and not call.in_project:
        raise InvalidInput(
            "scope: `project` needs a project, and this client is not working in a git repository",
            "leave `scope` out, or work in the repository's folder",
        )


def inherit(correction: Memory, replaced: Iterable[Memory], given: Container[str]) -> Memory:
    """What a correction does not give, it takes from what it replaces: from several, the most that any has.

    It stays in their projects, wherever it is made.
    """
    olds = [old for old in replaced if not old.from_pack]
    if not olds:
        return correction
    placed = scopes.widest(correction, *olds)
    if placed.projects or "scope" not in given:
        correction = replace(correction, projects=placed.projects)
    inherited: dict[str, Any] = {
        "scope": placed.scope,
        "tags": clean_tags(tag for old in olds for tag in old.tags)[:MAX_TAGS],
        "importance": max(old.importance for old in olds),
        "kind": "opinion" if any(old.kind == "opinion" for old in olds) else "fact",
        "quarantined": any(old.quarantined for old in olds),
    }
    return replace(correction, **{name: inherited[name] for name in INHERITED if name not in given})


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
        scopes.widest(kept, kept, again),
        tags=tags,
        origin=kept.origin if again.origin else None,  # once stored on purpose, it outlives its line in a file
        importance=max(kept.importance, again.importance),
        expires=longer.expires,
        expires_at=longer.expires_at,
        quarantined=kept.quarantined or again.quarantined,
        supersedes=tuple(dict.fromkeys(kept.supersedes + again.supersedes))[-MAX_SUPERSEDES:],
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
