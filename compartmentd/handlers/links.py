"""A link: it adds a relation, restates one, or changes where a period ends."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.handlers.memories import secrets_notice
from compartmentd.handlers.relations import period
from compartmentd.memory import intake, lookup, times
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.intake import Admitted
from compartmentd.memory.namespaces import CORRESPONDENTS
from compartmentd.memory.relations import end, ended_with, new_relation, start
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Memory, Relation

HAS_END = "this period keeps its end; to reopen it, link with its valid_from and valid_to 9999-12-31"
SOURCE_SUPERSEDED = "this period ended when its source was superseded; link with the current memory as src_id"


def link(call: Call, *, src_id: str | None, namespace: str | None, **fields: Any) -> Reply:
    source = call.resolve(Memory, src_id, "src_id") if src_id else None
    fields |= {"namespace": _namespace(call, namespace, source), "src_id": source and source.id}
    item = intake.admit(new_relation(call, call.new_id(), fields), call.store.vault.head.salt)
    new = item.value

    def plan(transaction: Transaction) -> Reply:
        if transaction.knows(new.id):  # this request was sent again
            return {"id": new.id, "duplicate": False}
        if new.src_id:
            call.resolve(Memory, new.src_id, "src_id", transaction)
        if new.valid_to is None:
            return _state(call, transaction, item, reopen=times.is_never(fields["valid_to"]))
        others = [] if namespace or source else _shared_namespaces(call)
        return _end(call, transaction, item, _same(call, transaction, new, *others))

    return secrets_notice(item) | call.write("link", plan)


def _namespace(call: Call, named: str | None, source: Memory | None) -> str:
    """Whoever may change a source can end or erase its relations, so they must lie in its namespace."""
    if source is None or source.from_pack:
        return call.target_namespace(named)
    writable = call.access.can_write(source.namespace)
    namespace = call.target_namespace(named or (source.namespace if writable else None))
    if namespace != source.namespace:
        raise InvalidInput(
            f"src_id: that memory is in {source.namespace!r}, and a relation must be in the namespace of its source",
            "leave out `namespace` or `src_id`" if writable else "leave out `src_id`",
        )
    return namespace


def _shared_namespaces(call: Call) -> list[str]:
    """Where a link that names no place may end a period. A correspondent would read the change."""
    writable = filter(call.access.can_write, list(call.catalog.counts.namespaces))
    return [each for each in writable if not each.startswith(CORRESPONDENTS)]


def _state(call: Call, transaction: Transaction, item: Admitted[Relation], *, reopen: bool) -> Reply:
    """A link with no end restates the periods of its start or, without one, those still open."""
    new, same = item.value, _same(call, transaction, item.value)
    reopened = [each for each in same if reopen and each.valid_from == new.valid_from and each.valid_to is not None]
    for each in reopened:
        transaction.update(replace(each, valid_to=None))
    # What ended with its source says nothing of what another source says.
    same = [
        each
        for each in _same(call, transaction, new)
        if each.src_id == new.src_id or _in_effect(transaction, each) == each
    ]
    if new.valid_from is None:
        periods = [each for each in same if each.valid_to is None]
    else:
        periods = [each for each in same if each.valid_from == new.valid_from]
    kept = _keep(transaction, item, periods)
    reply = _reply(call, transaction, new, kept, updated=bool(reopened))
    if (in_effect := _in_effect(transaction, kept)).valid_to is not None:
        reply |= {"period": period(call, in_effect), "notice": HAS_END if in_effect == kept else SOURCE_SUPERSEDED}
    return reply


def _end(call: Call, transaction: Transaction, item: Admitted[Relation], same: list[Relation]) -> Reply:
    new = item.value
    meant = _periods_ended(transaction, new, same)
    periods = [replace(each, valid_to=new.valid_to) for each in meant]
    changed = [after for before, after in zip(meant, periods, strict=True) if before != after]
    for each in changed:
        transaction.update(each)
    if periods and new.src_id is None and (changed or new.valid_from is None):  # it only ends a period
        kept = (changed or periods)[0]
        transaction.keep_secrets(item, kept)
    else:
        kept = _keep(transaction, item, [each for each in periods if each.namespace == new.namespace])
    reply = _reply(call, transaction, new, kept, updated=bool(changed))
    if len(places := sorted({each.namespace for each in changed})) > 1:
        reply["namespaces"] = places
    if left := [each for each in _open_at(transaction, same, end(new)) if each not in meant]:
        reply["notice"] = f"it still holds by relation {left[0].id}; link with valid_to alone to end that too"
    return reply


def _periods_ended(transaction: Transaction, new: Relation, same: list[Relation]) -> list[Relation]:
    """Given a start: those of that start, or else the dated open ones that hold then. No other may lose time.

    Given none: the open ones, or else the latest that starts before this end.
    """
    if new.valid_from is not None:
        alike = [each for each in same if each.valid_from == new.valid_from]
        return alike or [each for each in _open_at(transaction, same, new.valid_from) if each.valid_from is not None]
    if still_open := _open_at(transaction, same, end(new)):
        return still_open
    earlier = [each for each in same if start(each) <= end(new)]
    latest = max(map(start, earlier), default=None)
    return [each for each in earlier if start(each) == latest]


def _keep(transaction: Transaction, item: Admitted[Relation], periods: list[Relation]) -> Relation:
    """Each source, and no source, keeps its own relation, so that forgetting a memory leaves what else was said."""
    new = item.value
    if kept := next((each for each in periods if each.src_id == new.src_id), None):
        transaction.keep_secrets(item, kept)
        return kept
    if periods:
        longest = max(periods, key=end)
        new = replace(new, valid_from=longest.valid_from, valid_to=longest.valid_to)
    transaction.add(replace(item, value=new))
    return new


def _reply(call: Call, transaction: Transaction, new: Relation, kept: Relation, *, updated: bool) -> Reply:
    reply: Reply = {"id": kept.id, "duplicate": kept.id != new.id}
    if updated:
        reply |= {"updated": True, "period": period(call, _in_effect(transaction, kept))}
    return reply if kept.namespace == new.namespace else reply | {"namespace": kept.namespace}


def _same(call: Call, transaction: Transaction, new: Relation, *others: str) -> list[Relation]:
    """The same triple in its own namespace, and then in some others. An untrusted source touches only its own."""
    keys = (lookup.same_triple(replace(new, namespace=each)) for each in dict.fromkeys((new.namespace, *others)))
    same = [each for key in keys for each in transaction.find(Relation, key) if call.sees(each, transaction)]
    source = transaction.get(Memory, new.src_id) if new.src_id else None
    return [each for each in same if each.src_id == new.src_id] if source and source.quarantined else same


def _open_at(transaction: Transaction, same: list[Relation], instant: float) -> list[Relation]:
    return [each for each in same if start(each) <= instant and _in_effect(transaction, each).valid_to is None]


def _in_effect(transaction: Transaction, relation: Relation) -> Relation:
    return ended_with(relation, transaction.get(Memory, relation.src_id) if relation.src_id else None)


HANDLERS = {"link": link}
