"""Bringing the vault in step with Markdown files, which stay the source of truth."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from compartmentd.client.compartment import Compartment
from compartmentd.errors import InvalidInput
from compartmentd.protocol.operations.imports import Claim, ListMirrored, Mirrored, MirrorFile
from compartmentd.transfer import DAILY, MARKDOWN_SUFFIXES, markdown_claims
from compartmentd.transfer.markdown_syntax import over_limit
from compartmentd.transfer.report import Report

MAX_FILE = 4 << 20
DAY_CHARS = 100  # every claim repeats its day, and a longer one is no day anyway
# What tells an agent how to behave is not memory. Named on its own, such a file is imported all the same.
INSTRUCTIONS = ("agents", "boot", "bootstrap", "claude", "gemini", "heartbeat", "identity", "skill", "soul", "tools")
COUNTS = ("files", "imported", "superseded", "removed", "unchanged", "duplicates", "forgotten", "secrets", "skipped")


def import_markdown(client: Compartment, named: str, namespace: str | None, dry_run: bool) -> Report:
    """A file or a folder."""
    path, report = Path(named).resolve(strict=True), Report(COUNTS, dry_run=dry_run)
    mirror = Mirror(client, namespace, report)
    with client.batches():
        if path.is_dir():
            mirror.folder(path)
        else:
            mirror.file(path, path.parent)
    return report


class Mirror:
    """`lenient` is for when nobody reads the faults: a day that is not YYYY-MM-DD then gives way to the file's."""

    def __init__(self, client: Compartment, namespace: str | None, report: Report, *, lenient: bool = False) -> None:
        self._client, self._namespace, self._report, self._lenient = client, namespace, report, lenient

    def folder(self, root: Path, only: set[Path] | None = None) -> None:
        """Follow a folder's deleted files, and all its other files or `only` some."""
        root, counts = root.resolve(), self._report.counts
        retired = counts["removed"] + counts["superseded"]
        for origin, namespace in self._client.call(ListMirrored(str(root), namespace=self._namespace)):
            if _is_gone(origin):
                self._report.add(self._send(origin, namespace, []))
        sharing = []
        for path in self._walk(root):
            if (only is not None and path not in only) or self.file(path, root):
                sharing.append(path)
        # A claim that two files have is the first one's. If that file has dropped it, another takes it over.
        if counts["removed"] + counts["superseded"] > retired:
            for path in sharing:
                with suppress(InvalidInput, OSError):  # it was named above, or was not asked for
                    rescued = self._send(str(path), *self._read(path, root), rescue=True).imported
                    counts.update(imported=rescued, duplicates=-rescued)

    def file(self, path: Path, root: Path) -> bool:
        """Returns whether some of its claims were stored already, from elsewhere."""
        try:
            namespace, found = self._read(path, root)
            reply = self._send(str(path), namespace, found)
        except (InvalidInput, OSError) as error:
            self._fault(path, error)
            return False
        for position, why in reply.rejected:
            self._report.reject(why, file=str(path), line=int(found[position].source.split(":")[-1]))
        self._report.counts["files"] += 1
        self._report.add(reply)
        return bool(reply.duplicates)

    def _walk(self, root: Path) -> Iterator[Path]:
        for folder, inner, names in os.walk(root, onerror=lambda error: self._fault(Path(error.filename), error)):
            inner[:] = sorted(name for name in inner if not name.startswith(".") and name != "node_modules")
            for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
                if path.suffix.lower() in MARKDOWN_SUFFIXES:
                    is_instruction = path.stem.isupper() and path.stem.lower() in INSTRUCTIONS
                    if is_instruction or path.is_symlink() or not path.is_file():
                        self._report.counts["skipped"] += 1
                    else:
                        yield path

    def _read(self, path: Path, root: Path) -> tuple[str | None, list[Claim]]:
        status = path.stat()
        if status.st_size > MAX_FILE:
            raise over_limit(MAX_FILE, "bytes")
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
            return next(filter(None, usable), date.fromtimestamp(status.st_mtime).isoformat())[:DAY_CHARS]

        name = path.relative_to(root)
        found = [
            Claim(claim.text, f"{name}:{claim.line}", tags=claim.tags, discovered=day(claim.day))
            for claim in page.claims
        ]
        return self._namespace or page.front.get("namespace") or (DAILY if logged else None), found

    def _send(self, origin: str, namespace: str | None, found: list[Claim], *, rescue: bool = False) -> Mirrored:
        dry_run = self._report.dry_run
        return self._client.call(MirrorFile(origin, found, namespace=namespace, rescue=rescue, dry_run=dry_run))

    def _fault(self, path: Path, error: InvalidInput | OSError) -> None:
        self._report.reject(error.strerror if isinstance(error, OSError) else error.message, file=str(path))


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
