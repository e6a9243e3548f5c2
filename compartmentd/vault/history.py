"""What the audit chain says, read as a whole: whether it is complete, and which version each record should be."""

from __future__ import annotations

from typing import NamedTuple

from compartmentd.vault.audit import AuditEntry, decode_entry, entry_hash, read_chain
from compartmentd.vault.meter import Meter
from compartmentd.vault.records import Revision
from compartmentd.vault.vault import Vault


class Version(NamedTuple):
    revision: Revision
    action: str
    erased: bool = False
    lost: bool = False  # a recovery gave it up, so any version of it, or none, is in order


class History:
    def __init__(self, vault: Vault, meter: Meter) -> None:
        self.hashes: set[bytes] = set()
        self.revisions: set[Revision] = set()
        self.latest: dict[str, Version] = {}
        self.damaged_rows: list[int] = []
        self.clock = 0
        self.has_losses = False  # a recovery has given up some record
        parents, excused, rows = set[bytes](), set[bytes](), set[int]()
        for row, plain in meter.over(read_chain(vault.container, vault.keys)):
            if plain is None:
                self.damaged_rows.append(row)
                continue
            entry = decode_entry(plain)
            rows.add(row)
            self.hashes.add(entry_hash(plain))
            parents.update(entry.parents)
            excused.update(entry.gaps)
            self._note(entry)
        head = vault.head
        count = head.entries if vault.plain_head else max(rows, default=0)
        self.damaged_rows = sorted({*self.damaged_rows, *(rows ^ set(range(1, count + 1)))})
        self.lost_entries = max(count - len(rows), 0)
        self.tips = self.hashes - parents
        self.gaps = parents - self.hashes - excused
        self.whole = not self.damaged_rows and not self.gaps and self.tips == {head.tip}

    def _note(self, entry: AuditEntry) -> None:
        revision = (entry.clock, entry.writer)
        self.revisions.add(revision)
        self.has_losses |= bool(entry.lost)
        self.clock = max(self.clock, entry.clock)
        for ids, erased, lost in ((entry.wrote, False, False), (entry.erased, True, False), (entry.lost, False, True)):
            if ids:
                version = Version(revision, entry.action, erased, lost)
                for record_id in map(bytes.hex, ids):
                    self.latest[record_id] = max(version, self.latest.get(record_id, version))
