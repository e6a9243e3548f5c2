"""Memory that agents keep in Markdown files."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from compartmentd.client.connection import Client
from compartmentd.errors import InvalidInput
from compartmentd.transfer import markdown_claims

SUFFIXES = (".md", ".markdown")
DAILY = "daily"  # the namespace of daily logs, which fades

MAX_FILE = 4 << 20
# What tells an agent how to behave is not memory. Named on its own, such a file is imported all the same.
INSTRUCTIONS = ("agents", "boot", "bootstrap", "claude", "gemini", "heartbeat", "identity", "skill", "soul", "tools")
COUNTS = ("files", "imported", "superseded", "removed", "unchanged", "duplicates", "forgotten", "secrets", "skipped")


class Mirror:
    """`lenient` is for when nobody reads the faults: a day that is not YYYY-MM-DD then gives way to the file's."""

    def __init__(self, client: Client, namespace: str | None, *, dry_run: bool = False, lenient: bool = False) -> None:
        self.counts = Counter(dict.fromkeys(COUNTS, 0))
        self.faults: list[dict[str, Any]] = []
        self._client, self._namespace, self._dry_run, self._lenient = client, namespace, dry_run, lenient

    def folder(self, root: Path, only: set[Path] | None = None) -> None:
        """Follow a folder's deleted files, and all its other files or `only` some."""
        root = root.resolve()
        for origin, namespace in self._client.call("mirrored", folder=str(root), namespace=self._namespace):
            if _is_gone(origin):
                self._count(self._send(origin, namespace, []))
        sharing = []
        for path in self._walk(root):
            if (only is not None and path not in only) or self.file(path, root):
                sharing.append(path)
        # A claim that two files have is the first one's. If that file has dropped it, another takes it over.
        if self.counts["removed"] or self.counts["superseded"]:
            for path in sharing:
                with suppress(InvalidInput, OSError):  # it was named above, or was not asked for
                    rescued = self._send(str(path), *self._read(path, root), rescue=True)["imported"]
                    self.counts.update(imported=rescued, duplicates=-rescued)

    def file(self, path: Path, root: Path) -> bool:
        """Returns whether some of its claims were stored already, from elsewhere."""
        try:
            namespace, found = self._read(path, root)
            reply = self._send(str(path), namespace, found)
        except (InvalidInput, OSError) as error:
            self._fault(path, error)
            return False
        for position, why in reply["rejected"]:
            self.faults.append({"file": str(path), "line": int(found[position]["source"].split(":")[-1]), "error": why})
        self.counts["files"] += 1
        self._count(reply)
        return bool(reply["duplicates"])

    def _walk(self, root: Path) -> Iterator[Path]:
        for folder, inner, names in os.walk(root, onerror=lambda error: self._fault(Path(error.filename), error)):
            inner[:] = sorted(name for name in inner if not name.startswith(".") and name != "node_modules")
            for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
                if path.suffix.lower() in SUFFIXES:
                    is_instruction = path.stem.isupper() and path.stem.lower() in INSTRUCTIONS
                    if is_instruction or path.is_symlink() or not path.is_file():
                        self.counts["skipped"] += 1
                    else:
                        yield path

    def _read(self, path: Path, root: Path) -> tuple[str | None, list[dict[str, Any]]]:
        status = path.stat()
        if status.st_size > MAX_FILE:
            raise InvalidInput(f"it is over the limit of {MAX_FILE:,} bytes for a Markdown file")
        try:
            text = path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise InvalidInput("it is not UTF-8 text, or has a NUL in it; save the file as UTF-8")
        try:
            page, logged = markdown_claims.read(text), _iso_day(path.name)
        except RecursionError:
            raise InvalidInput("its markup is nested too deeply") from None
        stated = next((page.front[key] for key in ("date", "modified", "updated") if key in page.front), None)

        def day(heading: str | None) -> str:
            days = [logged, heading, stated]
            usable = (_iso_day(each or "") for each in days) if self._lenient else days
            return next(filter(None, usable), date.fromtimestamp(status.st_mtime).isoformat())

        name = path.relative_to(root)
        found = [
            {"text": claim.text, "source": f"{name}:{claim.line}", "tags": claim.tags, "discovered": day(claim.day)}
            for claim in page.claims
        ]
        return self._namespace or page.front.get("namespace") or (DAILY if logged else None), found

    def _send(self, origin: str, namespace: str | None, found: list[dict[str, Any]], *, rescue: bool = False) -> Any:
        options = {"namespace": namespace, "rescue": rescue, "dry_run": self._dry_run}
        return self._client.call("mirror", origin=origin, claims=found, **options)

    def _count(self, reply: dict[str, Any]) -> None:
        self.counts.update({name: reply[name] for name in COUNTS if name in reply})

    def _fault(self, path: Path, error: InvalidInput | OSError) -> None:
        self.faults.append(
            {"file": str(path), "error": error.strerror if isinstance(error, OSError) else error.message}
        )


def _iso_day(text: str) -> str | None:
    """The day that a name or a time starts with."""
    with suppress(ValueError):
        if found := re.match(r"(\d{4})[-_.](\d\d?)[-_.](\d\d?)(?!\d)", text):
            return date(*map(int, found.groups())).isoformat()
    return None


def _is_gone(path: str) -> bool:
    """A file that merely cannot be reached is not."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
