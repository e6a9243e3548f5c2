"""Writing memories in the layout that agents keep, so that `import` reads the same claims and days back."""

from __future__ import annotations

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from compartmentd.errors import AlreadyExists
from compartmentd.protocol.params import MAIN
from compartmentd.system.files import write_file
from compartmentd.system.permissions import make_private_folder
from compartmentd.transfer import DAILY

_INLINE_MARKUP = re.compile(r"[\\`*\[<]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARKUP = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#>+=~-]))")
_BREAKS = re.compile("[\n\r\t\xa0\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")

Days = dict[str, list[str]]


def write(directory: Path, records: Iterable[dict[str, Any]]) -> dict[str, int]:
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
    """One line of Markdown that renders as exactly this text."""
    escaped = _BLOCK_MARKUP.sub(r"\1\\", _INLINE_MARKUP.sub(r"\\\g<0>", text.strip()))
    return _CONTROLS.sub("\ufffd", _BREAKS.sub(lambda found: f"&#{ord(found[0])};", escaped))
