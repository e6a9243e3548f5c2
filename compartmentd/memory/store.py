"""An unlocked vault with its catalog, and the one path by which both change."""

from __future__ import annotations

import logging
import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from compartmentd.errors import CompartmentError, StorageFailed, VaultLocked
from compartmentd.memory import indexing, packs
from compartmentd.memory.indexing import labelled
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import InstalledPack
from compartmentd.recall.model.features import Featurizer
from compartmentd.system import drafts
from compartmentd.vault.records import Kind, Record
from compartmentd.vault.vault import Vault
from compartmentd.vault.writing import Change

R = TypeVar("R")


class _Job(NamedTuple):
    change: Change
    plan: Callable[[Transaction], Any]
    always_audit: bool
    reply: Future[Any]


class Store:
    def __init__(self, vault: Vault, featurizer: Featurizer, keyfile_digest: bytes | None) -> None:
        self.vault = vault
        self.keyfile_digest = keyfile_digest  # so that confirming the passphrase needs no keyfile
        self.writer = threading.RLock()  # whoever touches the vault's file, or changes the catalog, holds it
        self._jobs: deque[_Job] = deque()
        self._searches: deque[str] = deque()  # by whom; a deque, since readers add to it without a lock
        self._unflushed: Counter[str] = Counter()
        self._closed = False
        drafts.sweep(vault.container.path)
        self.catalog, remade = indexing.load(vault.records(), featurizer)
        if remade and not vault.read_only and not vault.signed:  # writing would drop the signature
            try:
                vault.save_features(remade)
            except StorageFailed as error:
                logging.warning("rebuilt search data was not saved: %s", error)

    def write(self, caller: str, action: str, plan: Callable[[Transaction], R]) -> R:
        """Run a plan and make its changes durable. Writes that wait together commit together."""
        reply: R = self._submit(_Job(Change(caller, action), plan, False, Future()))
        return reply

    def audit(self, caller: str, action: str, read: Sequence[str] = ()) -> None:
        """Record, durably, something that changes no content."""
        self._submit(_Job(Change(caller, action, read=read), lambda _: None, True, Future()))

    def count_search(self, caller: str) -> None:
        """Searches never write: their count goes with the next audit entry."""
        self._searches.append(caller)

    def tally_searches(self) -> None:
        with self.writer:
            while self._searches:
                self._unflushed[self._searches.popleft()] += 1

    def close(self, caller: str, action: str) -> None:
        """Finish the open transaction, and refuse every write after it."""
        with self.writer:
            if self._closed:
                return
            self.tally_searches()
            try:
                if self._unflushed or not self.vault.signed:  # a signature is not spent on a visit that did nothing
                    self.vault.commit([Change(caller, action, searches=dict(self._unflushed))])
            except CompartmentError as error:  # nothing may stand in the way of a lock
                logging.warning("the %s was not audited: %s", action, error.code)
            self._closed = True
            self.vault.close()

    def require_open(self) -> None:
        if self._closed:
            raise VaultLocked

    def labelled(self, records: Sequence[Record]) -> list[Record]:
        """The records as the vault keeps them."""
        label = self.catalog.featurizer.label
        return [replace(r, features=labelled(label, r.features)) if r.features else r for r in records]

    def _submit(self, job: _Job) -> Any:
        self._jobs.append(job)
        with self.writer:
            if not job.reply.done():
                group = [self._jobs.popleft() for _ in range(len(self._jobs))]
                try:
                    self._commit(group)
                except Exception as error:  # noqa: BLE001 (raised again in the thread of each job)
                    for each in group:
                        if not each.reply.done():
                            each.reply.set_exception(error)
        return job.reply.result()

    def _commit(self, group: list[_Job]) -> None:
        self.require_open()
        self.vault.require_writable()
        drafts.remove_stranded()
        transaction = Transaction(self.catalog)
        planned, changes = [], []
        for job in group:
            try:
                reply, records = transaction.run(job.plan)
            except CompartmentError as refusal:
                job.reply.set_exception(refusal)
                continue
            planned.append((job, reply, records))
            if records or job.always_audit:
                changes.append(replace(job.change, records=self.labelled(records)))
        if changes:
            self.tally_searches()
            changes[0] = replace(changes[0], searches=dict(self._unflushed))
            self.vault.commit(changes)
            self._unflushed.clear()
        else:
            self.vault.container.require_unchanged()  # "already stored" must be true of the file, too
        # Only after the commit: recall must never show what a power cut could take back.
        for job, reply, records in planned:
            self.show(records)
            job.reply.set_result(reply)

    def show(self, records: Sequence[Record]) -> None:
        """Bring committed records, with their derived data bare, into the catalog."""
        for record in records:
            if record.kind == Kind.TOMBSTONE and (removed := self.catalog.get(InstalledPack, record.id)):
                self.catalog.unmount(packs.fact_ids(packs.unpack(removed)))
        self.catalog.apply(records)
        for record in records:
            if record.kind == Kind.PACK:
                indexing.mount_installed(self.catalog, record)
