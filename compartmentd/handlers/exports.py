"""Exporting memories and relations as `import_records` takes them, and taking in an encrypted export's chunks."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import msgpack

from compartmentd.errors import BadExport
from compartmentd.memory import imports, lookup
from compartmentd.memory.call import Call, Reply
from compartmentd.memory.imports import import_records
from compartmentd.memory.merge.records import set_apart
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Memory, Relation, Secret, Value
from compartmentd.rpc.operations.upkeep import IMPORTED_MEMORY, IMPORTED_RELATION, MAX_IMPORT_BATCH
from compartmentd.vault import sealed_export

CHUNK_ITEMS, CHUNK_BYTES = 256, 1 << 20


class Chunk(msgspec.Struct, omit_defaults=True):
    items: list[Any] = []
    secrets: list[Secret] = []


def export(call: Call, *, sealed_with: str | None) -> Reply:
    ids: dict[type[Value], list[str]] = defaultdict(list)
    with call.store.writer:  # what follows it waits for the client, and must hold up nobody
        for each in call.catalog.vault_values():
            ids[type(each)].append(each.id)
        secrets = call.catalog.every(Secret)
        revealed = [secret.id for secret in secrets] if sealed_with else []
        call.store.audit(call.who.caller, "export" if sealed_with else "export plaintext", revealed)
    sealer = sealed_export.Sealer(sealed_with) if sealed_with else None
    if sealer:
        call.channel.part({"frame": sealer.header})
    counts: Counter[str] = Counter()
    for kind, noun in ((Memory, "memories"), (Relation, "relations")):
        held = map(call.catalog.value, ids[kind])
        for batch in _batches(each for each in held if isinstance(each, Memory | Relation) and call.sees(each)):
            items = list(map(_item, batch))
            call.channel.part({"frame": sealer.seal(msgpack.encode(Chunk(items)))} if sealer else {"items": items})
            counts[noun] += len(items)
            call.channel.progress(counts.total(), len(ids[Memory]) + len(ids[Relation]))
    if sealer:
        # Last, because a captured secret is stored only once a memory refers to it.
        for some in _batches(secrets):
            call.channel.part({"frame": sealer.seal(msgpack.encode(Chunk(secrets=some)))})
        call.channel.part({"frame": sealer.seal(msgpack.encode(Chunk()), last=True)})
    reply = {"memories": counts["memories"], "relations": counts["relations"], "encrypted": sealer is not None}
    return reply | {"secrets": len(revealed), "secrets_left_out": len(secrets) - len(revealed)}


def import_chunk(
    call: Call, *, ticket: bytes, number: int, last: bool, chunk: bytes, check_only: bool, **options: Any
) -> Reply:
    plain = sealed_export.open_chunk(ticket, number, chunk, last=last)
    try:
        opened = msgpack.decode(plain, type=Chunk)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise BadExport from None
    if len(opened.items) > MAX_IMPORT_BATCH or not all(_is_id(secret.id) for secret in opened.secrets):
        raise BadExport
    if check_only:
        return {}
    reply = import_records(call, items=opened.items, source="export", **options)

    def plan(transaction: Transaction) -> int:
        return sum(_place(transaction, secret) for secret in opened.secrets)

    if opened.secrets:
        reply["secrets"] += imports.carry_out(call, "import", plan, dry_run=options["dry_run"])
    return reply | {"items": len(opened.items)}


def _item(value: Memory | Relation) -> dict[str, Any]:
    """The namespace even if it is `main`, which need not be the importer's default."""
    fields = msgspec.to_builtins(value) | {"namespace": value.namespace}
    taken = IMPORTED_MEMORY if isinstance(value, Memory) else IMPORTED_RELATION
    return {param.name: fields[param.name] for param in taken if param.name in fields}


def _place(transaction: Transaction, secret: Secret) -> bool:
    """Never in place of another value of that name."""
    namesakes = transaction.find(Secret, lookup.secret_named(secret.name))
    needed = not secret.captured or transaction.ids(lookup.referring_to(secret.name))
    if transaction.knows(secret.id) or not needed or any(each.value == secret.value for each in namesakes):
        return False
    transaction.put(set_apart(secret) if namesakes else secret)
    return True


def _is_id(text: str) -> bool:
    return len(text) == 32 and set(text) <= set("0123456789abcdef")


def _batches(values: Iterable[Any]) -> Iterator[list[Any]]:
    batch: list[Value] = []
    size = 0
    for value in values:
        batch.append(value)
        size += len(msgpack.encode(value))
        if len(batch) == CHUNK_ITEMS or size >= CHUNK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


HANDLERS = {"export": export, "import_chunk": import_chunk}
