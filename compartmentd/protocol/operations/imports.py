"""Importing memories and relations in batches."""

from collections.abc import Sequence

from compartmentd.protocol.declare import Operation, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.params import (
    NAMESPACE,
    SOURCE,
)

MAX_IMPORT_BATCH = 1000


class Imported(Reply):
    """How many items each thing happened to."""

    imported: int
    relations: int
    duplicates: int
    expired: int
    forgotten: int
    secrets: int
    rejected: list[tuple[int, str]]  # an item's position, and why


class ImportRecords(Operation[Imported], name="import_records", writes=True, batched=True):
    """Store a batch of memories and relations (those with a `predicate`). An item has the fields that are stored."""

    items: Sequence[object] = required(high=MAX_IMPORT_BATCH)
    source: str = required(SOURCE, doc="For items that name none")
    namespace: str | None = optional(NAMESPACE, doc="Overrides the items' own")
    dry_run: bool = False
