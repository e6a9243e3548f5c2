"""Writing an export: encrypted, as JSON Lines or as Markdown."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from compartmentd.client.compartment import Compartment
from compartmentd.client.connection import OnPart
from compartmentd.errors import InvalidInput
from compartmentd.protocol.messages import from_wire
from compartmentd.protocol.operations.exports import Export, Exported, ExportPart
from compartmentd.system.drafts import drafted, require_free
from compartmentd.transfer import encrypted, markdown_export

SQLITE_MAGIC = b"SQLite format 3\0"


def require_replaceable(vault: str, out: Path, *, overwrite: bool) -> None:
    require_free(Path(vault), out, overwrite=overwrite)
    if out.exists():
        with out.open("rb") as file:
            if file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC:
                raise InvalidInput(f"{out} is a vault or another database, and was left as it is")


def export_file(client: Compartment, export: Export, out: Path, on_progress: OnPart, *, overwrite: bool) -> Exported:
    with drafted(Path(client.vault), out, overwrite=overwrite) as draft, draft.open("wb") as file:

        def write(part: ExportPart) -> None:
            file.write(encrypted.framed(part.frame) if part.frame else b"")
            file.writelines(json.dumps(item, ensure_ascii=False).encode() + b"\n" for item in part.items or ())

        file.write(encrypted.MAGIC if export.sealed_with else b"")
        return _receive(client, export, write, on_progress)


def export_markdown(
    client: Compartment, export: Export, out: Path, on_progress: OnPart
) -> tuple[Exported, dict[str, int]]:
    """With the counts of the files, and of what was left out of them."""
    items: list[dict[str, Any]] = []
    reply = _receive(client, export, lambda part: items.extend(part.items or ()), on_progress)
    counts = markdown_export.write(out, items)
    reply.memories = counts.pop("memories")
    return reply, counts


def _receive(client: Compartment, export: Export, take: Callable[[ExportPart], None], on_progress: OnPart) -> Exported:
    return client.call(export, lambda part: on_progress(part) if "done" in part else take(from_wire(ExportPart, part)))
