"""An open vault.

Invariants, from which the order of every write follows:

- A change, its audit entry and the head are one transaction, and it is acknowledged only once that is durable.
- A record keeps its row for life, and ends as a tombstone there. So rows run from 1 without a gap.
- A vault that does not add up to its head, or is behind what this machine has seen, is never written to.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from compartmentd.errors import CompartmentError, ReadOnly, StorageFailed, VaultDamaged, VaultReplaced
from compartmentd.system.files import published
from compartmentd.vault import cipher
from compartmentd.vault.audit import decode_entry, entry_hash, read_chain
from compartmentd.vault.container import EVERY_RECORD, HEAD_ROW, ONE_RECORD, SIGNATURE_ROW, Container
from compartmentd.vault.head import Head, Tally
from compartmentd.vault.keys import Keys, Role
from compartmentd.vault.keyslots import Factors, Header
from compartmentd.vault.ledger import Ledger
from compartmentd.vault.progress import Progress
from compartmentd.vault.records import Kind, Record, open_record
from compartmentd.vault.witness import Witness
from compartmentd.vault.writing import Change, Writing

WRITER_SIZE = 8
ON_DEMAND = (Kind.CONVERSATION,)  # `records` leaves their features to `read`
BEHIND = ReadOnly(
    "the vault is read-only: it is an older or diverged copy of the one that this machine last wrote",
    "keep it as it is with `compartment restore --accept`, or join the two with `compartment merge OTHER.vault`",
)


MERGE = "merge"  # the action of its audit entry


class OtherCopy(NamedTuple):
    """What a merge records of the copy that it takes in."""

    head: Head
    entries: list[bytes]  # of its audit chain, which this one lacks
    is_ahead: bool  # it has all of this vault's changes, and more


class Vault:
    """For one thread at a time. Read `records()` to its end before the first write."""

    def __init__(self, container: Container, header: Header, keys: Keys) -> None:
        self.container, self.header, self.keys = container, header, keys
        self.witness = Witness(container.path, header.vault_id)
        self.damaged = False
        self.ledger: Ledger | None = None  # once it has been read whole
        self.read_only: CompartmentError | None = ReadOnly("the vault has not been read yet")
        self._rows: dict[str, int] = {}
        self._writer = os.urandom(WRITER_SIZE)
        self.plain_head = self._read_head()
        self.head = Head.decode(self.plain_head) if self.plain_head else Head(salt=os.urandom(16))

    @classmethod
    def create(cls, path: Path, factors: Factors, caller: str) -> Vault:
        """The file appears whole or not at all, and never in place of another."""
        header, keys = Header.new(factors)
        with published(path, overwrite=False) as draft, closing(Container(draft, new=True)) as container:
            new = cls(container, header, keys)
            new.read_only = None
            with new.writing() as writing:
                writing.put_header(header.encode())
                writing.apply(Change(caller, "init"))
        return cls(Container(path), header, keys)

    @classmethod
    def open(cls, path: Path, factors: Factors) -> Vault:
        container = Container(path)
        try:
            header = Header.decode(container.headers().values())
            return cls(container, header, header.open(factors))
        except BaseException:
            container.close()
            raise

    def close(self) -> None:
        self.container.close()

    def records(self) -> Iterator[Record]:
        """Every authentic record, in the order first written. At the end, `damaged` and `read_only` are settled."""
        tally, whole = Tally(self.keys), self.plain_head is not None
        rows, ledger = {}, Ledger()
        try:
            for row, wrapped_key, box, features in self.container.rows(EVERY_RECORD):
                try:
                    record = open_record(self.keys, row, wrapped_key, box, features, bare=ON_DEMAND)
                except cipher.Inauthentic:
                    whole = False
                    continue
                tally.add(Role.KEY, row, wrapped_key)
                tally.add(Role.BODY, row, box)
                rows[record.id] = row
                assert record.revision
                ledger.note(record, record.revision)
                yield record
            whole &= next(self.container.rows("SELECT count(*) FROM keys")) == (len(rows),)
            self.tally_rest(tally, ledger)
        except VaultDamaged:
            whole = False
        self._rows = rows
        self.settle(whole and tally.matches(self.head))
        if not self.damaged:
            self.ledger = ledger

    def tally_rest(self, tally: Tally, ledger: Ledger | None = None) -> None:
        """Add the rows that are no records."""
        audit = self.container.rows("SELECT row, box FROM audit ORDER BY row")
        for role, boxes in ((Role.HEADER, self.container.headers().items()), (Role.AUDIT, audit)):
            for row, box in boxes:
                value = box if isinstance(box, bytes) else b""
                tally.add(role, row, value)
                if ledger and role is Role.AUDIT:
                    ledger.entries.append(value)
                elif ledger:
                    ledger.header = value

    def read(self, record_id: str) -> Record | None:
        if (row := self._rows.get(record_id)) is None:
            return None
        try:
            return open_record(self.keys, *next(self.container.rows(ONE_RECORD, row), (row, None, None, None)))
        except cipher.Inauthentic:
            raise VaultDamaged(f"record {row} of the vault is damaged") from None

    def reopen(self, header: Header, keys: Keys) -> None:
        """Go on with the file that a rekey put in place. Its records are in the same rows."""
        before, self.ledger = self.ledger, None  # if this fails, nothing is to be saved under the old keys
        rekeyed, ledger = Vault(Container(self.container.path), header, keys), Ledger()
        rekeyed.tally_rest(Tally(keys), ledger)
        if before:
            ledger.versions, self.ledger = before.versions, ledger
        self.container.close()
        self.container, self.header, self.keys = rekeyed.container, header, keys
        self.head, self.plain_head = rekeyed.head, rekeyed.plain_head
        self.witness.record(self.head.last_change)

    def commit(self, changes: Sequence[Change]) -> None:
        with self.writing() as writing:
            for change in changes:
                writing.apply(change)
        self.witness.record(self.head.last_change)

    @contextmanager
    def writing(self, *, catching_up: bool = False) -> Iterator[Writing]:
        self.require_writable(catching_up=catching_up)
        try:
            with self.container.transaction() as db:
                writing = self._begin(db)
                yield writing
                plain_head = writing.seal_head(self.plain_head)
        except StorageFailed:
            # A commit that failed at its last sync has landed all the same, and what is in RAM is behind it.
            if self._read_head() != self.plain_head:
                raise VaultReplaced("the disk took the write but did not confirm it, so the vault is locked") from None
            raise
        self.head, self.plain_head = writing.head, plain_head
        self._rows.update(writing.new_rows)
        if self.ledger:
            self.ledger.extend(writing.ledger)

    def commit_merge(self, caller: str, records: Sequence[Record], other: OtherCopy, progress: Progress) -> None:
        """A record that has a revision keeps it. The audit chain gains the other copy's entries, and joins its tip."""
        progress.expect(len(records) + len(other.entries))
        with self.writing(catching_up=True) as writing:
            for plain in progress.over(other.entries):
                writing.append_audit(plain)
            for record in progress.over(records):
                if record.revision:
                    writing.put(record, record.revision)
            fresh = [record for record in records if record.revision is None]
            # Where one copy holds all of the other's changes, the result is no new state, and forks from neither.
            last_change = other.head.last_change if other.is_ahead else self.head.last_change
            writing.head = replace(writing.head, clock=max(self.head.clock, other.head.clock), last_change=last_change)
            is_change = bool(records) and not other.is_ahead
            writing.apply(Change(caller, MERGE, fresh, joins=[other.head.tip], is_change=is_change))
        self.settle(whole=True)

    def commit_model(self, caller: str, folder: str | None, features: Mapping[str, bytes], progress: Progress) -> None:
        progress.expect(len(features))
        with self.writing() as writing:
            for record_id, data in progress.over(features.items()):
                writing.put_features(record_id, data)
            writing.head = replace(writing.head, model=folder)
            writing.apply(Change(caller, "reindex"))

    def rehearse(self, record: Record) -> Record:
        """Write a new record, read it back from the file's tables, and roll it back."""
        self.require_writable()
        with self.container.transaction() as db:
            writing = self._begin(db)
            writing.put(record, (0, self._writer))
            read_back = writing.take_out(writing.new_rows[record.id])
            db.rollback()
        return read_back

    def save_features(self, features: Mapping[str, bytes]) -> None:
        with self.writing() as writing:
            for record_id, data in features.items():
                writing.put_features(record_id, data)

    def require_writable(self, *, catching_up: bool = False) -> None:
        """`catching_up` is for the merge that brings what a vault is behind on."""
        if self.read_only and not (catching_up and self.read_only is BEHIND):
            raise ReadOnly(self.read_only.message, self.read_only.hint)

    def is_replaced(self) -> bool:
        """By another program. A copy may keep the file's size and time, so the head settles any doubt."""
        if self.container.untouched:
            return False
        if self.container.replaced:
            return True
        try:
            with closing(Container(self.container.path, writable=False)) as afresh:  # ours would answer from its cache
                if Vault(afresh, self.header, self.keys).plain_head != self.plain_head:
                    return True
        except CompartmentError:
            return True
        self.container.note_own_change()
        return False

    def callers(self) -> set[str]:
        """Whoever the audit chain names."""
        chain = (decode_entry(plain) for _, plain in read_chain(self.container, self.keys) if plain)
        return {name for entry in chain for name in (entry.caller, *entry.searches)}

    @property
    def signed(self) -> bool:
        return self.container.box("head", SIGNATURE_ROW) is not None

    @property
    def behind(self) -> bool:
        """Older than, or diverged from, the vault that this machine last saw at this path."""
        seen = self.witness.last_seen()
        return seen is not None and not self._descends_from(seen)

    def settle(self, whole: bool) -> None:
        self.damaged = not whole
        if self.damaged:
            self.read_only = ReadOnly("the vault is damaged, so it is read-only and memories may be missing")
        elif self.behind:
            self.read_only = BEHIND
        else:
            self.read_only = None
            self.witness.record(self.head.last_change)

    def _descends_from(self, change: bytes) -> bool:
        if change == self.head.last_change:
            return True
        chain = read_chain(self.container, self.keys, newest_first=True)
        return any(plain and entry_hash(plain) == change for _, plain in chain)

    def _begin(self, db: sqlite3.Connection) -> Writing:
        if self._read_head() != self.plain_head:
            raise VaultReplaced("the vault's file is not as this daemon left it, so the vault is now locked")
        return Writing(db, self.keys, self.head, self._rows, self._writer)

    def _read_head(self) -> bytes | None:
        try:
            box = self.container.box("head", HEAD_ROW)
            return cipher.unseal(self.keys.head, box, self.keys.context(Role.HEAD, HEAD_ROW))
        except cipher.Inauthentic, VaultDamaged:
            return None
