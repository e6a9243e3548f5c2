"""Keeping memories in step with the file that they came from.

A claim's id follows from its text, so the tombstone of a forgotten one keeps it out. When the file itself drops a
claim, a second tombstone marks that id as released, and the same text may come back under the next id in its line.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from itertools import product

from msgspec import msgpack
from msgspec.structs import replace

from compartmentd.memory import lookup, scopes, times
from compartmentd.memory.call import Call
from compartmentd.memory.confidential import still_marked
from compartmentd.memory.intake import Admitted, scrub
from compartmentd.memory.placing import inherit, is_known, place, supersede, with_alias
from compartmentd.memory.stamps import tag_field
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import DROPPED, Memory, Tombstone, clean_tags
from compartmentd.protocol.operations.imports import Claim
from compartmentd.protocol.params import MAX_TAGS

ALIKE = 0.35  # the share of their letter triples that two wordings of a claim have in common, at least
MAX_COMPARISONS = 50_000


def admit_claim(call: Call, claim: Claim, origin: str, namespace: str, projects: tuple[str, ...]) -> Admitted[Memory]:
    day = times.day("date", claim.discovered or call.now, call.zone)
    memory = Memory(
        created=min(call.now, times.end_of(day, call.zone) - 1),  # so that an old log has already faded
        author=call.who.caller,
        text=claim.text,
        source=claim.source,
        discovered=day.isoformat(),
        namespace=namespace,
        tags=clean_tags(claim.tags),
        origin=origin,
        projects=projects,
    )
    item = call.admit(memory)
    item.value.id = _id_of(call, item.value)
    if item.secrets:
        # It had another id before its credential was recognised, or before its importer was restricted.
        former = (_id_of(call, each) for each in (memory, scrub(memory, call.store.vault.head.salt).value))
        item.value.id = next(filter(call.catalog.knows, former), item.value.id)
    return item


def _id_of(call: Call, memory: Memory) -> str:
    """Keyed, since ids are shown to callers."""
    return blake2b(msgpack.encode(lookup.same_text(memory)), key=call.store.vault.head.salt, digest_size=16).hexdigest()


class Mirroring:
    """One file's claims against the memories that came from it. `counts` says what became of them."""

    def __init__(self, call: Call, transaction: Transaction, origin: str, namespace: str) -> None:
        self._call, self._transaction = call, transaction
        self.counts: Counter[str] = Counter()
        mirrored = transaction.find(Memory, lookup.of_origin(origin))
        self._before = sorted((each for each in mirrored if each.namespace == namespace and each.current), key=_line)
        self._after: dict[str, Memory] = {}
        # An agent's notes often repeat what it was reminded of, which must not come back as a second memory.
        self._nearby = call.spanned(None, with_packs=False) if call.who.agent else []

    def take(self, item: Admitted[Memory], *, only_released: bool) -> None:
        call, transaction = self._call, self._transaction
        memory = replace(item.value, id=_unreleased(transaction, item.value.id))
        if only_released and memory.id == item.value.id:
            return
        # A merged vault, or a store, had the text under another id.
        known = is_known(transaction, memory.id) or lookup.text_fingerprint(memory) in transaction.catalog.forgotten

        def is_own(kept: Memory) -> bool:
            return (kept.origin, kept.namespace) == (memory.origin, memory.namespace) and kept.id not in self._after

        def again(kept: Memory) -> Memory | None:
            updated = _claimed(replace(kept, source=memory.source), memory) if is_own(kept) else kept
            if not known and call.access.can_write(kept.namespace):
                updated = with_alias(updated, memory.id)
                if memory.projects and kept.projects and not call.is_here(kept.projects):
                    updated = scopes.widest(updated, updated, memory)
            return None if updated == kept else updated

        kept = place(transaction, item.as_value(memory), call.now, again, nearby=self._nearby, may_add=not known)
        if kept and is_own(kept):
            self.counts["unchanged"] += 1
            self._after[kept.id] = kept
        elif kept or known:  # forgotten or corrected: either way the user's word stands over the file's
            self.counts["duplicates" if kept else "forgotten"] += 1
        else:
            self.counts.update(imported=1, secrets=len(item.secrets))
            self._after[memory.id] = memory

    def retire(self, *, erase: bool) -> None:
        """Supersede each memory whose claim was edited. With `erase`, erase each whose claim was deleted."""
        transaction = self._transaction
        for old, new in _successors(self._before, list(self._after.values())):
            if new:
                supersede(transaction, old, new.id, self._call.now)
                added = [tag for tag in old.tags if tag_field(tag) in old.raised]  # by a caller, and not by the file
                edited = replace(new, supersedes=(old.id,), tags=clean_tags((*new.tags, *added))[:MAX_TAGS])
                transaction.update(still_marked(_claimed(inherit(edited, [old], given=["tags"]), new), [old]))
            elif erase:
                transaction.erase(old.id, Tombstone(DROPPED))
            else:
                continue
            self.counts["superseded" if new else "removed"] += 1
            for record_id in (old.id, *old.aliases):
                transaction.erase(_next(record_id, b"released"))


def _claimed(memory: Memory, captured: Memory) -> Memory:
    """A capture that names no project takes that of the next capture of its file."""
    return memory if memory.projects else replace(memory, projects=captured.projects)


def _unreleased(transaction: Transaction, record_id: str) -> str:
    """A release can come from a merged copy's file, and does not undo what the user did to the memory here."""
    while transaction.knows(_next(record_id, b"released")):
        held, erased = transaction.get(Memory, record_id), transaction.catalog.tombstone(record_id)
        if (held and not held.origin) or (erased and erased.fingerprint):
            break
        record_id = _next(record_id, b"again")
    return record_id


def _next(record_id: str, purpose: bytes) -> str:
    return blake2b(record_id.encode(), person=purpose, digest_size=16).hexdigest()


def _line(memory: Memory) -> tuple[int, str]:
    """Sorts by the line number that ends the source."""
    number = memory.source.rpartition(":")[2]
    return len(number), number


def _successors(before: list[Memory], after: list[Memory]) -> Iterator[tuple[Memory, Memory | None]]:
    """Each memory that is gone, with the new one that took its place, if any. Both lists are in the file's order."""
    staying = {each.id for each in before} & {each.id for each in after}
    added = _changes(after, staying)
    for anchor, gone in _changes(before, staying).items():
        new = added[anchor]
        pairs = _alike(gone, new)
        taken = {each.id for each in pairs.values()}
        gone_left = [each.id for each in gone if each.id not in pairs]
        new_left = [each for each in new if each.id not in taken]
        if len(gone_left) == len(new_left):  # rewritten in place
            pairs |= zip(gone_left, new_left, strict=True)
        yield from ((old, pairs.get(old.id)) for old in gone)


def _changes(version: list[Memory], staying: set[str]) -> dict[str, list[Memory]]:
    """What only this version has, by the unchanged claim that it follows."""
    changes, anchor = defaultdict(list), ""
    for memory in version:
        if memory.id in staying:
            anchor = memory.id
        else:
            changes[anchor].append(memory)
    return changes


def _alike(gone: list[Memory], new: list[Memory]) -> dict[str, Memory]:
    if len(gone) * len(new) > MAX_COMPARISONS:
        return {}
    triples = {each.id: _triples(each.text) for each in (*gone, *new)}

    def likeness(pair: tuple[Memory, Memory]) -> float:
        one, other = (triples[each.id] for each in pair)
        return len(one & other) / len(one | other)

    pairs: dict[str, Memory] = {}
    taken = set()
    for old, successor in sorted(product(gone, new), key=likeness, reverse=True):
        if old.id not in pairs and successor.id not in taken and likeness((old, successor)) >= ALIKE:
            pairs[old.id] = successor
            taken.add(successor.id)
    return pairs


def _triples(text: str) -> set[str]:
    padded = f" {text.casefold()} "
    return {padded[at : at + 3] for at in range(len(text))}
