"""Writing an export: encrypted, as JSON Lines, or as Markdown in the layout that agents keep and `import` reads."""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from compartmentd.client.compartment import Compartment
from compartmentd.client.connection import OnPart
from compartmentd.display import without_hidden
from compartmentd.errors import AlreadyExists, InvalidInput
from compartmentd.protocol.messages import from_wire
from compartmentd.protocol.operations.exports import Export, Exported, ExportPart
from compartmentd.protocol.params import MAIN
from compartmentd.system.files import drafted, require_free, write_file
from compartmentd.system.permissions import make_private_folder
from compartmentd.transfer import DAILY, encrypted
from compartmentd.transfer.markdown.inline import escaped

SQLITE_MAGIC = b"SQLite format 3\0"

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")

Days = dict[str, list[str]]


def require_replaceable(vault: str, out: Path, *, overwrite: bool) -> None:
    require_free(Path(vault), out, overwrite=overwrite)
    if out.exists():
        with out.open("rb") as file:
            if file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC:
                raise InvalidInput(f"{out} is a vault or another database, and was left as it is")


def export_file(client: Compartment, export: Export, out: Path, on_progress: OnPart, *, overwrite: bool) -> Exported:
    with drafted(Path(client.vault), out, overwrite=overwrite) as draft, draft.open("wb") as file:

        def write_markdown(part: ExportPart) -> None:
            file.write(encrypted.framed(part.frame) if part.frame else b"")
            file.writelines(json.dumps(item, ensure_ascii=False).encode() + b"\n" for item in part.items or ())

        file.write(encrypted.MAGIC if export.sealed_with else b"")
        return _receive(client, export, write_markdown, on_progress)


def export_markdown(
    client: Compartment, export: Export, out: Path, on_progress: OnPart
) -> tuple[Exported, dict[str, int]]:
    """With the counts of the files, and of what was left out of them."""
    items: list[dict[str, Any]] = []

    def take(part: ExportPart) -> None:
        items.extend(item for item in part.items or () if "turns" not in item)

    reply = _receive(client, export, take, on_progress)
    counts = write_markdown(out, items)
    counts["left_out"] += reply.conversations
    reply.memories, reply.conversations = counts.pop("memories"), 0
    return reply, counts


def _receive(client: Compartment, export: Export, take: Callable[[ExportPart], None], on_progress: OnPart) -> Exported:
    return client.call(export, lambda part: on_progress(part) if "done" in part else take(from_wire(ExportPart, part)))


def write_markdown(directory: Path, records: Iterable[dict[str, Any]]) -> dict[str, int]:
    """Write the current memories among a plaintext export's records into a folder that is new or empty.

    Agents load these files unasked, so quarantined memories are left out, and only `main` goes into MEMORY.md.
    """
    if directory.exists() and any(directory.iterdir()):
        raise AlreadyExists(f"{directory} is not empty, and was left as it is", "name a new folder")
    namespaces: dict[str, Days] = defaultdict(lambda: defaultdict(list))
    counts = Counter(memories=0, files=0, left_out=0)
    for record in records:
        if _is_current(record):
            namespaces[record.get("namespace") or MAIN][record["discovered"]].append(record["text"])
            counts["memories"] += 1
        else:
            counts["left_out"] += 1
    make_private_folder(directory)
    for name, content in _files(namespaces):
        make_private_folder((directory / name).parent)
        write_file(directory / name, content.encode(), overwrite=False)
        counts["files"] += 1
    return dict(counts)


def _is_current(record: dict[str, Any]) -> bool:
    expired = (record.get("expires_at") or float("inf")) <= time.time()
    return "text" in record and not (record.get("superseded_by") or record.get("quarantined") or expired)


def _files(namespaces: dict[str, Days]) -> Iterator[tuple[str, str]]:
    yield "MEMORY.md", _page(namespaces.pop(MAIN, {}))
    for day, texts in namespaces.pop(DAILY, {}).items():
        yield f"memory/{day}.md", _section("#", day, texts)
    for namespace, days in namespaces.items():
        quoted = json.dumps(namespace, ensure_ascii=not namespace.isprintable())
        yield f"namespaces/{_file_name(namespace)}.md", f"---\nnamespace: {quoted}\n---\n\n{_page(days)}"


def _file_name(namespace: str) -> str:
    """Distinct for distinct namespaces, on a file system that ignores letter case too."""
    plain = re.sub("[^a-z0-9]+", "-", namespace.lower())[:80].strip("-")
    return plain if plain == namespace else f"{plain}_{sha256(namespace.encode()).hexdigest()[:8]}"


def _page(days: Days) -> str:
    return "\n".join(["# Memory\n", *(_section("##", day, days[day]) for day in sorted(days))])


def _section(level: str, day: str, texts: list[str]) -> str:
    return f"{level} {day}\n\n" + "".join(f"- {_literal(text)}\n" for text in texts)


def _literal(text: str) -> str:
    """Agents read these files, so nothing is hidden in a line."""
    return _CONTROLS.sub("\ufffd", escaped(without_hidden(text).strip()))
