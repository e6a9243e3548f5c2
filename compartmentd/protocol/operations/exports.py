"""Exporting, and taking an encrypted export in again."""

from compartmentd.errors import InvalidInput
from compartmentd.protocol.declare import Operation, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.operations.imports import Imported
from compartmentd.protocol.params import NAMESPACE, PASSPHRASE

MAX_EXPORT_HEADER, MAX_EXPORT_FRAME = 4096, 16 << 20


class BadExport(InvalidInput):
    message = "the export is damaged or was cut short"
    hint = "copy it again, or export anew"


class ExportPart(Reply):
    items: list[dict[str, object]] | None = None  # as `ImportRecords` takes them
    frame: bytes | None = None  # or sealed, with the secrets


class Exported(Reply):
    memories: int
    relations: int
    conversations: int = 0
    encrypted: bool
    secrets: int
    secrets_left_out: int


class Ticket(Reply):
    ticket: bytes


class ImportedChunk(Imported):
    items: int


class Export(Operation[Exported], name="export", confirm=True):
    """Send the memories, relations and conversations ahead of the reply, each time as an `ExportPart`."""

    passphrase: str = required(PASSPHRASE)
    sealed_with: str | None = optional(PASSPHRASE, doc="The export's passphrase; without it, plain")


class OpenExport(Operation[Ticket], name="open_export"):
    """Give a ticket for an encrypted export's chunks, good until the next lock."""

    header: bytes = required(high=MAX_EXPORT_HEADER)
    passphrase: str = required(PASSPHRASE)


class ImportChunk(Operation[ImportedChunk], name="import_chunk", writes=True, batched=True):
    """Check one chunk of an encrypted export, or import it."""

    ticket: bytes = required(high=256)
    number: int = required(low=1, high=1 << 40)
    last: bool
    chunk: bytes = required(high=MAX_EXPORT_FRAME)
    check_only: bool = False
    namespace: str | None = optional(NAMESPACE)
    dry_run: bool = False
