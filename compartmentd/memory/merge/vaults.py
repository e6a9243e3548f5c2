"""Merging another vault into the unlocked one: read it while others write, then merge and commit in one transaction."""

from collections import Counter

from msgspec.structs import replace

from compartmentd.errors import ReadOnly
from compartmentd.memory import indexing, intake, types
from compartmentd.memory.conversations.turns import scrubbed
from compartmentd.memory.merge.records import MergedRecords
from compartmentd.memory.merge.verdicts import Side
from compartmentd.memory.store import Store
from compartmentd.memory.types import Author, Conversation, Grant, Memory, Relation, Secret
from compartmentd.protocol.operations.backups import Withheld
from compartmentd.vault.audit import decode_entry, entry_hash, read_chain
from compartmentd.vault.progress import STEP, Progress
from compartmentd.vault.records import Kind, Record
from compartmentd.vault.repair.verify import History, Verification
from compartmentd.vault.vault import MERGE, OtherCopy, Vault


class Merge:
    def __init__(self, store: Store, history: History, progress: Progress, *, dry_run: bool) -> None:
        self._store, self._vault, self._progress, self._dry_run = store, store.vault, progress, dry_run
        self._incoming: list[Record] = []
        self._altered: set[str] = set()
        self._captured: list[Secret] = []
        self._grants: dict[str, Grant] = {}
        self._ours, self._their_side = history, Side()
        self.conflicts: list[list[str]] = []
        self.withheld: list[Withheld] = []

    def read(self, other: Vault) -> None:
        """Keep only the records that differ from ours, so that memory stays bounded."""
        verification, catalog = Verification(other, self._progress), self._store.catalog
        self._theirs, self._their_head = verification.history, other.head
        for record in verification.records():
            if record.revision not in self._ours.revisions or catalog.stored(record.id) != record.value:
                record = self._admit(record)
                self._incoming.append(record)
            held = types.decode_tombstone(record.value) if record.kind == Kind.TOMBSTONE else _decode(record)
            self._their_side.note(record.id, held)
            if isinstance(held, Grant):
                self._grants[held.caller] = held
        verification.require_whole("it")
        # A vault's id is in the clear, and proves nothing. Only a copy knows the salt or an entry.
        self._is_copy = other.head.salt == self._vault.head.salt or not self._ours.hashes.isdisjoint(
            self._theirs.hashes
        )
        news = self._theirs.hashes - self._ours.hashes
        chain = self._progress.over(read_chain(other.container, other.keys)) if news else ()
        self._entries = [plain for _, plain in chain if plain and entry_hash(plain) in news]

    def finish(self, author: Author) -> tuple[Counter[str], bool]:
        """How many records each thing happened to, and whether anything changed."""
        store = self._store
        if not self._dry_run:
            self._require_writable_after()
            self._progress.expect(len(self._incoming))
            for start in range(0, len(self._incoming), STEP):
                batch = self._incoming[start : start + STEP]
                self._incoming[start : start + STEP] = indexing.with_features(batch, store.catalog.featurizer, {})
                self._progress.advance(len(batch))
        with store.still():
            store.require_open()
            self._vault.container.require_unchanged()
            merged = MergedRecords(store, (self._ours, self._theirs), self._grants)
            merged.spare_secrets += self._captured
            self._progress.expect(len(self._incoming))
            for record in self._progress.over(self._incoming):
                merged.take(record, altered=record.id in self._altered)
            merged.settle(self._their_side, self._progress)
            if not self._is_copy:
                self.withheld = merged.narrow_grants(author)
            self.conflicts = merged.conflicts()
            counts = merged.notes + self._count(merged)
            # Or two copies would trade the entries of their own merges for ever.
            changed = bool(merged.records) or any(decode_entry(plain).action != MERGE for plain in self._entries)
            changed |= self._their_head.last_change not in self._ours.hashes or self._vault.read_only is not None
            if changed and not self._dry_run:
                is_behind = self._their_head.last_change in self._ours.hashes
                is_ahead = not is_behind and self._vault.head.last_change in self._theirs.hashes
                other = OtherCopy(self._their_head, self._entries, is_ahead)
                store.merge(author, merged.to_write(), other, self._progress)
        counts["audit_entries"] = len(self._entries) * changed
        return counts, changed

    def _admit(self, record: Record) -> Record:
        """The other vault may have been written by a release that knew fewer kinds of credential."""
        value = _decode(record)
        clean: types.Value
        if isinstance(value, Conversation):
            clean, secrets = scrubbed(value, self._vault.head.salt)
        elif isinstance(value, Memory | Relation):
            item = intake.scrub(value, self._vault.head.salt)
            clean, secrets = item.value, item.secrets
        else:
            return record
        if not secrets:
            return record
        self._altered.add(record.id)
        for name, secret in secrets.items():
            self._captured.append(
                Secret(created=value.created, author=value.author, name=name, value=secret, captured=True)
            )
        return replace(record, value=types.encode(clean, record.value), features=b"")

    def _require_writable_after(self) -> None:
        if self._vault.read_only and self._vault.witness.last_seen() not in self._theirs.hashes:
            raise ReadOnly(
                "the vault is read-only, and the other copy lacks the changes that this machine last saw too",
                "merge the copy that has them, or give them up with `compartment restore --accept`",
            )

    def _count(self, merged: MergedRecords) -> Counter[str]:
        catalog, counts = self._store.catalog, Counter[str]()
        for record in merged.records.values():
            held = catalog.stored(record.id)
            if record.kind == Kind.TOMBSTONE:
                counts["erased"] += held is not None
            elif held != record.value:
                counts["added" if held is None else "updated"] += 1
        return counts


def _decode(record: Record) -> types.Value | None:
    return types.decode(record.id, record.kind, record.value)
