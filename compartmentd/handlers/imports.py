"""Importing a batch of memories and relations. Good items are stored and bad ones named."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from weakref import WeakKeyDictionary

from compartmentd.errors import (
    CompartmentError,
    InvalidInput,
)
from compartmentd.handlers.request import Channel, Request, handles_request
from compartmentd.memory.call import Call
from compartmentd.memory.imports import ImportState, Item, place_item
from compartmentd.memory.items import from_item
from compartmentd.memory.transaction import Transaction
from compartmentd.protocol.operations.imports import Imported, ImportRecords

SLICE = 250  # one transaction each: small enough that other clients' writes get their turn

_imports: WeakKeyDictionary[Channel, ImportState] = WeakKeyDictionary()


def import_state(request: Request, *, dry_run: bool) -> ImportState:
    """That of the connection. A dry run learns nothing from a real import, nor a real one from a dry run."""
    state = _imports.get(request.channel)
    if state is None or state.dry_run != dry_run:
        state = _imports[request.channel] = ImportState(request.call, dry_run=dry_run)
    return state


@handles_request(ImportRecords)
def import_records(request: Request, given: ImportRecords) -> Imported:
    state = import_state(request, dry_run=given.dry_run)
    return import_items(request.call, state, given.items, given.namespace, given.source)


def import_items(
    call: Call, state: ImportState, items: Sequence[object], namespace: str | None, source: str
) -> Imported:
    rejected: dict[int, str] = {}

    def prepare(start: int) -> dict[int, Item]:
        admitted: dict[int, Item] = {}
        for position, item in enumerate(items[start : start + SLICE], start):
            try:
                value = from_item(call, call.new_id(position), item, namespace, source)
                admitted[position] = call.admit(value)
            except CompartmentError as refusal:
                rejected[position] = refusal.message
        state.embed(call, list(admitted.values()))
        return admitted

    def plan(admitted: dict[int, Item], transaction: Transaction) -> Counter[str]:
        counts: Counter[str] = Counter()
        for position, item in admitted.items():
            try:
                outcome = place_item(call, transaction, item, state, has_id=item.value.id != call.new_id(position))
            except InvalidInput as refusal:
                rejected[position] = refusal.message
            else:
                counts[outcome] += 1
                counts["secrets"] += len(item.secrets) if outcome in ("imported", "relations") else 0
        return counts

    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(1) as ahead:  # the next slice is embedded while this one commits
        for admitted in ahead.map(prepare, range(0, len(items), SLICE)):
            counts += state.write(call, "import", partial(plan, admitted))
    return Imported(
        **{name: counts[name] for name in Imported.annotations if name != "rejected"}, rejected=sorted(rejected.items())
    )
