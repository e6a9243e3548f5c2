"""Two vaults' records as one. No choice here depends on which of the two is merged into the other."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from hashlib import sha256
from typing import TypeVar

import msgspec
from msgspec import msgpack
from msgspec.structs import replace

from compartmentd.memory import lookup, types
from compartmentd.memory.merge import versions
from compartmentd.memory.placing import same_text
from compartmentd.memory.store import Store
from compartmentd.memory.types import Grant, InstalledPack, Memory, Relation, Secret, Value, is_superseded
from compartmentd.protocol.operations.secrets import MAX_NAME
from compartmentd.vault.fields import overlaid
from compartmentd.vault.progress import Progress
from compartmentd.vault.records import Kind, Record, Revision
from compartmentd.vault.repair.verify import History

V = TypeVar("V", bound=Value)

SECRET_REMOVAL = "secret-remove"
# Erasures that are meant for the content itself, and so reach a duplicate that it was merged into. An expiry is not.
ON_PURPOSE: dict[type[Value], set[str]] = {
    Memory: {"forget", "shred"},
    Relation: {"unlink"},
    Secret: {SECRET_REMOVAL, "secret-set"},
}


class Tombstone(msgspec.Struct, omit_defaults=True):
    into: str | None = None  # the duplicate that this record was merged into


class MergedRecords(lookup.Overlay):
    def __init__(self, store: Store, histories: tuple[History, History], their_grants: Mapping[str, Grant]) -> None:
        super().__init__(store.catalog)
        self.records: dict[str, Record] = {}  # to be written; their features are bare
        self.notes: Counter[str] = Counter()
        self.spare_secrets: list[Secret] = []  # captured ones, to be stored if a surviving memory needs them
        self._vault, self._catalog, self._histories = store.vault, store.catalog, histories
        self._grants = (store.catalog.grants, their_grants)
        self._erased_twins: list[tuple[str, str]] = []
        self._edited_twins: list[Memory | Relation] = []

    def value(self, record_id: str) -> Value | None:
        record = self.records.get(record_id)
        return _decode(record) if record else self._catalog.value(record_id)

    def knows(self, record_id: str) -> bool:
        return record_id in self.records or self._catalog.knows(record_id)

    def take(self, theirs: Record, *, altered: bool) -> None:
        """`altered` if credentials were taken out of it, so that it is no longer the version of its revision."""
        ours = self._vault.read(theirs.id)
        merged = self._merge(replace(ours, features=None), theirs) if ours else theirs
        if not ours or merged.revision != ours.revision:
            self._put(replace(merged, revision=None) if altered else merged)

    def settle(self, progress: Progress) -> None:
        """Restore the rules that span records, which each vault kept and the two together may break."""
        for twin, action in self._erased_twins:
            if (target := self._follow(twin)) and action in ON_PURPOSE.get(type(target), ()):
                self._erase(target.id)
        for edited in self._edited_twins:
            target = self._follow(edited.id)
            if isinstance(target, Memory) and isinstance(edited, Memory):
                self._write(versions.merge_memories(target, edited))
            elif isinstance(target, Relation) and isinstance(edited, Relation):
                self._write(versions.merge_relations(target, edited))
        if any(history.has_losses for history in self._histories):
            self._supersede_again(progress)
        progress.expect(len(self.records))
        for record_id in progress.over(list(self.records)):
            if memory := self.get(Memory, record_id):
                self._merge_duplicates(memory)
        self._settle_relations()
        self._settle_secrets()
        for same_name in _groups(self.every(InstalledPack), lambda pack: pack.name):
            for earlier in same_name[:-1]:
                self._erase(earlier.id)

    def _merge(self, ours: Record, theirs: Record) -> Record:
        """The later version if it says all; otherwise a new one, which has no revision yet."""
        earlier, later = sorted((ours, theirs), key=_revision)
        concurrent = not (
            theirs.revision in self._histories[0].revisions or ours.revision in self._histories[1].revisions
        )
        if Kind.TOMBSTONE in (ours.kind, theirs.kind):
            return self._merge_erased(earlier, later, concurrent)
        kept, other = _decode(later), _decode(earlier)
        if not concurrent or kept == other:
            return later
        self.notes["joined"] += 1
        if isinstance(kept, Memory) and isinstance(other, Memory):
            if lookup.same_text(kept) != lookup.same_text(other):  # two imports gave one id to two texts
                self._write(replace(other, id=_next_id(f"{other.id} {other.namespace} {other.text}")))
                return later
            kept = versions.merge_memories(kept, other)
        elif isinstance(kept, Relation) and isinstance(other, Relation):
            kept = versions.merge_relations(kept, other)
        elif isinstance(kept, Grant) and isinstance(other, Grant):
            kept = versions.merge_grants(kept, other, self._grants)
            self.notes["grants_narrowed"] += 1
        else:
            return later
        stored = types.encode(kept, overlaid(earlier.value, later.value))
        is_history = is_superseded(kept)
        return later if stored == later.value else Record(later.id, later.kind, stored, b"" if is_history else None)

    def _merge_erased(self, earlier: Record, later: Record, concurrent: bool) -> Record:
        stones = sorted((each for each in (later, earlier) if each.kind == Kind.TOMBSTONE), key=_into)
        winner, live = stones[0], _decode(later) or _decode(earlier)
        if concurrent and not _into(winner) and (twin := _into(stones[-1])):
            self._erased_twins += [(twin, action) for action in self._last_actions(winner.id)]
        elif concurrent and _into(winner) and isinstance(live, Memory | Relation):
            self._edited_twins.append(live)
        if isinstance(live, Secret) and live.captured:
            self.spare_secrets.append(live)
        return later if (later.kind, later.value) == (winner.kind, winner.value) else replace(winner, revision=None)

    def _supersede_again(self, progress: Progress) -> None:
        """A recovery may have lost the version that says so, and a backup then brings back the one before."""
        held = (value.id for value in self._catalog.vault_values())
        memories = (self.get(Memory, each) for each in progress.over(dict.fromkeys([*held, *self.records])))
        for successor in sorted((memory for memory in memories if memory and memory.supersedes), key=_age):
            for replaced in successor.supersedes:
                old = self.get(Memory, replaced)
                if old and old.current and not old.from_pack and old.id != successor.id:
                    self._write(replace(old, superseded_by=successor.id, superseded_at=successor.created))

    def _merge_duplicates(self, memory: Memory) -> None:
        if len(same := sorted(same_text(self, memory, time.time()), key=_age)) > 1:
            kept = same[0]
            for twin in same[1:]:
                kept = versions.merge_memories(kept, twin)
                self._erase(twin.id, into=kept.id)
                for replaced in twin.supersedes:
                    if (old := self.get(Memory, replaced)) and old.superseded_by == twin.id:
                        self._write(replace(old, superseded_by=kept.id))
            self._write(kept)

    def _settle_relations(self) -> None:
        for relation in self.every(Relation):
            if relation.src_id and self.knows(relation.src_id) and not self.value(relation.src_id):
                if source := self._follow(relation.src_id):
                    self._write(replace(relation, src_id=source.id))
                else:
                    self._erase(relation.id)
        for kept, *twins in _groups(
            self.every(Relation), lambda each: (lookup.same_triple(each), each.valid_from, each.valid_to, each.src_id)
        ):
            for twin in twins:
                self._erase(twin.id, into=kept.id)

    def _settle_secrets(self) -> None:
        for spare in sorted(self.spare_secrets, key=_age):
            if self.ids(lookup.referring_to(spare.name)) and not self.ids(lookup.secret_named(spare.name)):
                record_id = spare.id or _next_id(spare.name)
                while self.knows(record_id) and SECRET_REMOVAL not in self._last_actions(record_id):
                    record_id = _next_id(record_id)
                if not self.knows(record_id):
                    self._write(replace(spare, id=record_id))
        for secret in self.every(Secret):
            if secret.captured and not self.ids(lookup.referring_to(secret.name)):
                self._erase(secret.id)
        for *twins, kept in _groups(self.every(Secret), lambda secret: (secret.name, secret.value)):
            for twin in twins:
                self._erase(twin.id, into=kept.id)
        for same_name in _groups(self.every(Secret), lambda secret: secret.name):
            for earlier in same_name[:-1]:
                self._write(set_apart(earlier))
                self.notes["secrets_renamed"] += 1

    def _last_actions(self, record_id: str) -> list[str]:
        """What last wrote it, in each vault."""
        return [history.latest[record_id].action for history in self._histories if record_id in history.latest]

    def _follow(self, record_id: str) -> Value | None:
        """The record itself, or the one that it was merged into."""
        passed = set()
        while record_id and record_id not in passed:
            passed.add(record_id)
            if value := self.value(record_id):
                return value
            record = self.records.get(record_id) or self._vault.read(record_id)
            record_id = _into(record) if record else ""
        return None

    def _write(self, value: Value) -> None:
        if value != self.value(value.id):
            before = self.records.get(value.id)
            stored = types.encode(value, before.value if before else self._catalog.stored(value.id))
            features = before.features if before else None
            if is_superseded(value):
                features = b""
            elif isinstance(value, Memory) and not self.knows(value.id):
                features = self._catalog.featurizer.describe(value.text)
            self._put(Record(value.id, types.KINDS[type(value)], stored, features))

    def _erase(self, record_id: str, into: str | None = None) -> None:
        self.notes["folded"] += into is not None
        self._put(Record(record_id, Kind.TOMBSTONE, msgpack.encode(Tombstone(into))))

    def _put(self, record: Record) -> None:
        self.records[record.id] = record
        if value := _decode(record):
            self._keys.add(value)


def set_apart(secret: Secret) -> Secret:
    """Under another name, since a different value has its own."""
    suffix = f".conflict-{secret.id[:6]}"
    return replace(secret, name=secret.name[: MAX_NAME - len(suffix)] + suffix, captured=False)


def _groups(items: Iterable[V], key: Callable[[V], Hashable]) -> list[list[V]]:
    """Those that share a key, oldest first."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return [sorted(group, key=_age) for group in groups.values() if len(group) > 1]


def _age(value: Value) -> tuple[float, str]:
    return value.created, value.id


def _revision(record: Record) -> Revision:
    assert record.revision
    return record.revision


def _decode(record: Record) -> Value | None:
    return types.decode(record.id, record.kind, record.value)


def _into(record: Record) -> str:
    return (record.kind == Kind.TOMBSTONE and msgpack.decode(record.value, type=Tombstone).into) or ""


def _next_id(seed: str) -> str:
    """The same on every machine that makes this merge."""
    return sha256(f"merge\0{seed}".encode()).hexdigest()[:32]
