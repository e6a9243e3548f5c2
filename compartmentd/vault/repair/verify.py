"""Reading and authenticating a whole vault against its audit chain, and naming what is wrong with it."""

from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from compartmentd.errors import VaultDamaged
from compartmentd.protocol.operations.checks import Problem
from compartmentd.vault import cipher
from compartmentd.vault.audit import AuditEntry, decode_entry, entry_hash, read_chain
from compartmentd.vault.container import EVERY_RECORD, HEAD_ROW, HEADER_ROWS, SIGNATURE_ROW
from compartmentd.vault.head import Tally
from compartmentd.vault.keys import Role
from compartmentd.vault.keyslots import header_body
from compartmentd.vault.progress import Progress
from compartmentd.vault.records import Record, Revision, open_record
from compartmentd.vault.vault import Vault

MAX_NAMED = 100


class Version(NamedTuple):
    revision: Revision
    action: str
    erased: bool = False
    lost: bool = False  # a recovery gave it up, so any version of it, or none, is in order


class History:
    """What the audit chain says as a whole: whether it is complete, and which version each record should be."""

    def __init__(self, vault: Vault, progress: Progress) -> None:
        self.hashes: set[bytes] = set()
        self.revisions: set[Revision] = set()
        self.latest: dict[str, Version] = {}
        self.damaged_rows: list[int] = []
        self.clock = 0
        self.has_losses = False  # a recovery has given up some record
        parents, excused, rows = set[bytes](), set[bytes](), set[int]()
        for row, plain in progress.over(read_chain(vault.container, vault.keys)):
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


def problem_with(part: str, message: str, rows: Collection[int] = (), ids: Collection[str] = ()) -> Problem:
    first_rows, first_ids = tuple(islice(rows, MAX_NAMED)), tuple(islice(ids, MAX_NAMED))
    return Problem(part=part, message=message, count=max(len(rows), len(ids)), rows=first_rows, ids=first_ids)


class Verification:
    """It reads the audit chain at once. The other findings stand when `records()` has been read to its end."""

    def __init__(self, vault: Vault, progress: Progress) -> None:
        self.vault, self._progress = vault, progress
        progress.expect(vault.head.entries + vault.head.records)
        self.history = History(vault, progress)
        self.kinds: Counter[int] = Counter()
        self.clock = max(vault.head.clock, self.history.clock)
        self.unreadable_rows: list[int] = []
        self.lost_rows = 0  # of those, the ones that the vault should have
        self.replayed: dict[str, int] = {}  # rows, by id, that hold an older version than the audit chain names
        self.absent: set[str] = set()  # ids whose latest version is in no row
        self.damaged_features: list[int] = []
        self._adds_up = False

    def records(self) -> Iterator[Record]:
        """Those that are authentic, and not known to be outdated."""
        vault, tally, opened = self.vault, Tally(self.vault.keys), set()
        self.absent = {record_id for record_id, version in self.history.latest.items() if not version.lost}
        for row, wrapped_key, box, features in self._progress.over(vault.container.rows(EVERY_RECORD)):
            try:
                record = open_record(vault.keys, row, wrapped_key, box, features)
            except cipher.Inauthentic:
                self.unreadable_rows.append(row)
                continue
            opened.add(row)
            tally.add(Role.KEY, row, wrapped_key)
            tally.add(Role.BODY, row, box)
            assert record.revision
            if record.id in self.absent and record.revision < self.history.latest[record.id].revision:
                self.replayed[record.id] = row
                continue
            self.absent.discard(record.id)
            if record.features is None:
                self.damaged_features.append(row)
            self.kinds[record.kind] += 1
            self.clock = max(self.clock, record.revision[0])
            yield record
        slots = {row for (row,) in vault.container.rows("SELECT row FROM keys")}
        count = vault.head.records if vault.plain_head else max(opened, default=0)
        missing = set(range(1, count + 1)) - opened
        self.lost_rows = len(missing)
        self.unreadable_rows = sorted({*self.unreadable_rows, *missing, *(slots - opened)})
        vault.tally_rest(tally)
        self._adds_up = tally.matches(vault.head)

    def finish(self) -> Verification:
        deque(self.records(), 0)
        return self

    def damage(self) -> list[Problem]:
        """What makes the vault unfit to be written to or copied from."""
        found = [*self._header_damage(), *self._record_damage(), *self.audit_damage()]
        if self.vault.plain_head and not self._adds_up and not found:
            found.append(problem_with("head", "the rows do not add up to the head: it, or a row, is from another copy"))
        return found

    def require_whole(self, name: str, hint: str | None = None) -> None:
        if found := self.damage():
            raise VaultDamaged(f"{name} is damaged: {found[0].message}", hint)

    def audit_damage(self) -> Iterator[Problem]:
        history = self.history
        if self.vault.plain_head is None:
            yield problem_with("head", "the head is damaged, so rows could be missing unnoticed")
        if history.damaged_rows:
            yield problem_with("audit", "audit entries are damaged, missing or out of place", history.damaged_rows)
        elif self.vault.plain_head and not history.whole:
            yield problem_with("audit", "the audit chain does not lead to the head: a part of it is from another copy")

    def _header_damage(self) -> Iterator[Problem]:
        container = self.vault.container
        copies = {row: header_body(copy) for row, copy in container.headers().items()}
        if damaged := [row for row in HEADER_ROWS.values() if not copies.get(row)]:
            yield problem_with("header", "a copy of the keyslots is damaged or missing", damaged)
        elif len(set(copies.values())) > 1:
            yield problem_with("header", "the two copies of the keyslots differ", copies)
        allowed = {table: {row} for table, row in HEADER_ROWS.items()} | {"head": {HEAD_ROW, SIGNATURE_ROW}}
        for table, rows in allowed.items():
            if stray := [row for (row,) in container.rows(f"SELECT row FROM {table}") if row not in rows]:
                yield problem_with("file", f"the table `{table}` holds rows that do not belong there", stray)

    def _record_damage(self) -> Iterator[Problem]:
        if self.unreadable_rows:
            yield problem_with("records", "records are damaged or missing", self.unreadable_rows)
        if self.replayed:
            message = "records were put back to an earlier version"
            yield problem_with("records", message, self.replayed.values(), self.replayed)
        gone = sorted(self.absent - self.replayed.keys())
        for erased, noun in ((False, "records"), (True, "tombstones")):
            if ids := [each for each in gone if self.history.latest[each].erased == erased]:
                yield problem_with("records", f"{noun} that the audit chain names cannot be read", ids=ids)
