"""Importing memories and relations in batches, and mirroring the Markdown files that they came from."""

from collections.abc import Sequence

from compartmentd.protocol.declare import Arguments, Moment, Operation, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.params import NAMESPACE, PATH, SOURCE, TAGS, TEXT

MAX_IMPORT_BATCH = 1000

MAX_CLAIMS = 20_000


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


class Claim(Arguments):
    text: str = required(TEXT)
    source: str = required(SOURCE)
    tags: Sequence[str] = optional(TAGS)
    discovered: Moment | None = None


class Mirrored(Reply):
    """How many claims each thing happened to."""

    imported: int
    superseded: int
    removed: int
    unchanged: int
    duplicates: int
    forgotten: int
    secrets: int
    rejected: list[tuple[int, str]]  # a claim's position, and why


class MirrorFile(Operation[Mirrored], name="mirror", agent=True, destroys=True, batched=True):
    """Make the memories that came from a file match its claims: add, supersede and remove."""

    origin: str = required(PATH)
    claims: Sequence[object] = required(doc="Each a `Claim`, in the file's order", high=MAX_CLAIMS)
    namespace: str | None = optional(NAMESPACE)
    rescue: bool = optional(doc="Only add the claims that another file held and has dropped", default=False)
    dry_run: bool = False


class ListMirrored(Operation[list[tuple[str, str]]], name="mirrored", agent=True):
    """The files under a folder that current memories came from, each with its namespace."""

    folder: str = required(PATH)
    namespace: str | None = optional(NAMESPACE)
