"""Exporting memories, relations and conversations, and taking in an encrypted export's chunks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import msgpack

from compartmentd.handlers.imports import import_items, import_state
from compartmentd.handlers.request import Request, handles_request
from compartmentd.memory import lookup
from compartmentd.memory.archiving import as_items
from compartmentd.memory.items import as_item
from compartmentd.memory.merge.records import set_apart
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Conversation, Memory, Relation, Secret, Value
from compartmentd.protocol.operations.exports import (
    BadExport,
    Export,
    Exported,
    ExportPart,
    ImportChunk,
    ImportedChunk,
    OpenExport,
    Ticket,
)
from compartmentd.protocol.operations.imports import MAX_IMPORT_BATCH
from compartmentd.vault import sealed_export

CHUNK_ITEMS, CHUNK_BYTES = 256, 1 << 20
CONVERSATION_BYTES = 200_000  # a lock waits while a chunk of them is embedded


class Chunk(msgspec.Struct, omit_defaults=True):
    items: list[Any] = []
    secrets: list[Secret] = []


@handles_request(Export)
def export(request: Request, given: Export) -> Exported:
    call, channel, sealed_with = request.call, request.channel, given.sealed_with
    ids: dict[type[Value], list[str]] = defaultdict(list)
    with call.store.still():  # what follows it waits for the client, and must hold up nobody
        for each in call.catalog.vault_values():
            ids[type(each)].append(each.id)
        secrets = call.catalog.every(Secret)
        revealed = [secret.id for secret in secrets] if sealed_with else []
        call.store.audit(call.who.caller, "export" if sealed_with else "export plaintext", revealed)
    sealer = sealed_export.Sealer(sealed_with) if sealed_with else None

    def send(chunk: Chunk, *, last: bool = False) -> None:
        channel.part(
            ExportPart(frame=sealer.seal(msgpack.encode(chunk), last=last)) if sealer else ExportPart(items=chunk.items)
        )

    if sealer:
        channel.part(ExportPart(frame=sealer.header))
    sent: Counter[type[Value]] = Counter()
    total = sum(len(ids[kind]) for kind in (Memory, Relation, Conversation))
    for kind in (Memory, Relation):
        held = map(call.catalog.value, ids[kind])
        for batch in _batches(each for each in held if isinstance(each, Memory | Relation) and call.sees(each)):
            send(Chunk(list(map(as_item, batch))))
            sent[kind] += len(batch)
            channel.progress(sent.total(), total)

    def pieces() -> Iterator[dict[str, Any]]:
        for conversation in filter(None, (call.catalog.get(Conversation, each) for each in ids[Conversation])):
            sent[Conversation] += 1
            yield from as_items(conversation)

    for batch in _batches(pieces(), CONVERSATION_BYTES):
        send(Chunk(batch))
        channel.progress(sent.total(), total)
    if sealer:
        # Last, because a captured secret is stored only once a memory refers to it.
        for some in _batches(secrets):
            send(Chunk(secrets=some))
        send(Chunk(), last=True)
    return Exported(
        memories=sent[Memory],
        relations=sent[Relation],
        conversations=sent[Conversation],
        encrypted=sealer is not None,
        secrets=len(revealed),
        secrets_left_out=len(secrets) - len(revealed),
    )


@handles_request(OpenExport)
def open_export(request: Request, given: OpenExport) -> Ticket:
    with request.state.guesses.trying():
        return Ticket(ticket=sealed_export.ticket(given.header, given.passphrase))


@handles_request(ImportChunk)
def import_chunk(request: Request, given: ImportChunk) -> ImportedChunk:
    plain = sealed_export.open_chunk(given.ticket, given.number, given.chunk, last=given.last)
    try:
        opened = msgpack.decode(plain, type=Chunk)
    except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
        raise BadExport from None
    if len(opened.items) > MAX_IMPORT_BATCH or not all(_is_id(secret.id) for secret in opened.secrets):
        raise BadExport
    if given.check_only:
        opened = Chunk()
    call, state = request.call, import_state(request, dry_run=given.dry_run)
    counts = import_items(call, state, opened.items, given.namespace, "export")
    if opened.secrets:
        counts.secrets += state.write(
            call, "import", lambda transaction: sum(_add_secret(transaction, each) for each in opened.secrets)
        )
    return ImportedChunk(**vars(counts), items=len(opened.items))


def _add_secret(transaction: Transaction, secret: Secret) -> bool:
    """Never in place of another value of that name."""
    namesakes = transaction.find(Secret, lookup.secret_named(secret.name))
    needed = not secret.captured or transaction.ids(lookup.referring_to(secret.name))
    if transaction.knows(secret.id) or not needed or any(each.value == secret.value for each in namesakes):
        return False
    transaction.put(set_apart(secret) if namesakes else secret)
    return True


def _is_id(text: str) -> bool:
    return len(text) == 32 and set(text) <= set("0123456789abcdef")


def _batches(values: Iterable[Any], most_bytes: int = CHUNK_BYTES) -> Iterator[list[Any]]:
    batch: list[Value] = []
    size = 0
    for value in values:
        batch.append(value)
        size += len(msgpack.encode(value))
        if len(batch) == CHUNK_ITEMS or size >= most_bytes:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
