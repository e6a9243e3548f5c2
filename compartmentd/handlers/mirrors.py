"""Keeping memories in step with the Markdown files that they came from."""

from __future__ import annotations

from collections import Counter

from compartmentd.errors import (
    InvalidInput,
)
from compartmentd.handlers.imports import import_state
from compartmentd.handlers.request import Request, handles, handles_request
from compartmentd.memory.call import Call
from compartmentd.memory.mirrors import Mirroring, admit_claim
from compartmentd.memory.namespaces import key
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import PACKS
from compartmentd.protocol import validation
from compartmentd.protocol.operations.mirrors import Claim, ListMirrored, Mirrored, MirrorFile


@handles_request(MirrorFile)
def mirror(request: Request, given: MirrorFile) -> Mirrored:
    call, state = request.call, import_state(request, dry_run=given.dry_run)
    target = call.target_namespace(given.namespace)
    items, rejected = [], []
    for position, claim in enumerate(given.claims):
        try:
            items.append(admit_claim(call, validation.read(Claim, claim), given.origin, target))
        except InvalidInput as refusal:
            rejected.append((position, refusal.message))
    if given.dry_run or not given.rescue:
        state.embed(call, items)

    def plan(transaction: Transaction) -> Counter[str]:
        mirroring = Mirroring(call, transaction, given.origin, target)
        for item in items:
            mirroring.take(item, only_released=given.rescue)
        if not given.rescue:
            # A claim that was refused may be one that we hold, so then nothing is taken for deleted.
            mirroring.retire(erase=not rejected)
        return mirroring.counts

    counts = state.write(call, "mirror", plan)
    return Mirrored(**{name: counts[name] for name in Mirrored.annotations if name != "rejected"}, rejected=rejected)


@handles(ListMirrored)
def mirrored(call: Call, given: ListMirrored) -> list[tuple[str, str]]:
    wanted = given.namespace and key(given.namespace)
    namespaces = [each for each in call.readable() if wanted in (None, key(each)) and not each.startswith(PACKS)]
    memories = map(call.catalog.memory_at, call.catalog.index.select(call.filter(namespaces)).tolist())
    under = given.folder.rstrip("/") + "/"
    return sorted({(m.origin, m.namespace) for m in memories if m and m.origin and m.origin.startswith(under)})
