"""What imports and mirrors share: a memory's other ids, embedding ahead of the write, and dry runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from compartmentd.memory import intake, lookup_keys
from compartmentd.memory.call import Call, Channel
from compartmentd.memory.draft import Draft
from compartmentd.memory.intake import Admitted
from compartmentd.memory.values import Memory, Relation
from compartmentd.memory.view import View

R = TypeVar("R")
Item = Admitted[Memory | Relation]

MAX_ALIASES = 100

# A dry run takes many requests, and each must see what the earlier ones would have stored. It ends with its connection.
_rehearsals: WeakKeyDictionary[Channel, Draft] = WeakKeyDictionary()


def holder(view: View, record_id: str) -> str:
    """The id of the memory that has this one as an alias, or else this one."""
    return next(iter(view.ids(lookup_keys.of_alias(record_id))), record_id)


def is_known(view: View, record_id: str) -> bool:
    return view.knows(holder(view, record_id))


def with_alias(memory: Memory, alias: str) -> Memory:
    return replace(memory, aliases=(*memory.aliases, alias)) if len(memory.aliases) < MAX_ALIASES else memory


def prepare(call: Call, items: Sequence[Item], *, dry_run: bool) -> None:
    """Embed what looks new, ahead of the write's turn. Repeating an import costs no embedding."""
    if dry_run:
        for item in items:
            item.label = call.catalog.featurizer.label  # counted, never indexed
    else:
        intake.embed([item for item in items if _looks_new(call, item.value)], call.catalog.featurizer)


def carry_out(call: Call, action: str, plan: Callable[[Draft], R], *, dry_run: bool) -> R:
    if dry_run:
        return _rehearsals.setdefault(call.channel, Draft(call.catalog)).run(plan)[0]
    return call.write(action, plan)


def _looks_new(call: Call, value: Memory | Relation) -> bool:
    if not isinstance(value, Memory) or value.expired(call.now) or is_known(call.catalog, value.id):
        return False
    return not call.catalog.ids(lookup_keys.same_text(value))
