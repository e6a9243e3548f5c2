"""Making the memories that came from a file match its claims. What a caller did to one stands over the file."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from compartmentd.memory import history, lookup, scopes
from compartmentd.memory.call import Call
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.confidential import still_marked
from compartmentd.memory.mirrors import claims
from compartmentd.memory.mirrors.claims import FileClaim, MirroredFile, file_mark, release, unreleased
from compartmentd.memory.mirrors.edits import edits
from compartmentd.memory.mirrors.moves import Ends, Moves, ending
from compartmentd.memory.placing import duplicate_of, holder, inherit, is_known, supersede, with_alias
from compartmentd.memory.stamps import tag_field
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import DROPPED, Memory, Relation, Tombstone, clean_tags
from compartmentd.protocol.params import MAX_TAGS

WHOLE_CHARS = 30  # a shorter line may say something else under another heading


class Mirroring:
    """One file's claims against the memories that came from it. A claim is known by its position in the file."""

    def __init__(self, call: Call, transaction: Transaction, file: MirroredFile, moves: Moves) -> None:
        self._call, self._transaction, self._file, self._moves = call, transaction, file, moves
        self._counts: Counter[str] = Counter()
        self._was = moves.renamed_from(file)
        self._before = (self._was or file).memories(transaction)
        self._left = {each.id: each for each in self._before}  # those that no claim has taken yet
        self._by_text = {each.text: each for each in self._before}
        self._staying: dict[int, Memory] = {}
        self._in_place: set[str] = set()  # the marks of forgotten sentences that are still where they were
        # An agent's notes often repeat what it was reminded of, which must not come back as a second memory.
        self._nearby = call.spanned(None, with_packs=False) if call.who.agent else []

    def run(self, *, rescue: bool) -> Counter[str]:
        """With `rescue` it only takes over what other files have dropped, unless it is one of them renamed."""
        rescue = rescue and not self._was
        new = {at: claim for at, claim in enumerate(self._file.claims) if not self._settle(at, claim, rescue=rescue)}
        if rescue:
            for claim in new.values():
                self._rescue(claim)
            return self._counts
        new = self._without_forgotten(new)
        formers = {at: self._formers(claim) for at, claim in new.items()}
        same = self._same_claims(new, formers)
        # If another file has gained a line, what stands in its place here is no edit of it.
        own, wanted = {ending(claim.memory.text) for claim in new.values()}, self._moves.wanted
        gone = {each.id for each in self._left.values() if (end := ending(each.text)) in own or end not in wanted}
        unmatched = {at: claim for at, claim in new.items() if at not in same and not formers[at]}
        anchors = self._staying | {at: olds[0] for at, olds in same.items()}
        edited = edits(self._before, unmatched, anchors, gone)
        for at, claim in new.items():
            if duplicate_of(self._transaction, claim.memory, self._call.now) and at not in same:  # twice in the file
                self._counts["duplicates"] += 1
            elif at in same:
                self._follow(claim, same[at], formers[at])
            else:
                self._add(claim, [edited[at]] if at in edited else [], formers[at])
        if self._file.may_drop:
            self._moves.dropped += self._left.values()
            for each in self._transaction.find(Memory, lookup.of_origin(self._file.origin)):
                if each.namespace == self._file.namespace and is_left_behind(self._transaction.catalog, each):
                    _erase(self._call, self._transaction, each)
        return self._counts

    def _settle(self, at: int, claim: FileClaim, *, rescue: bool = False) -> bool:
        """Deal with a claim whose very text the vault knows."""
        call, transaction, memory = self._call, self._transaction, claim.memory
        if (own := self._by_text.get(memory.text)) and own.id in self._left and self._is_at_home(own):
            self._staying[at] = self._take(own)
            self._keep(own, claim)
            return True
        record_id = unreleased(transaction, memory.id)
        # A merged vault, or a store, had the text under another id.
        known = is_known(transaction, record_id) or lookup.text_fingerprint(memory) in transaction.catalog.forgotten
        if kept := self._duplicate(claim):
            if kept.text == memory.text and kept == self._moved_here(claim):
                return False
            if call.access.can_write(kept.namespace) and not rescue:
                self._note_duplicate(kept, claim, None if known else record_id)
        elif known:  # forgotten or corrected: either way the user's word stands over the file's
            if (moved := self._moved_here(claim)) and moved.text == memory.text:
                return False
            self._in_place.update(claim.sentence_marks)
            if not rescue and (self._was or not any(map(self._is_withdrawn, claim.sentence_marks))):
                self._withdraw(claim.sentence_marks)
        else:
            return False
        self._counts["duplicates" if kept else "forgotten"] += 1
        return True

    def _duplicate(self, claim: FileClaim) -> Memory | None:
        memory, now = claim.memory, self._call.now
        for namespace in (memory.namespace, *self._nearby):
            if kept := duplicate_of(self._transaction, replace(memory, namespace=namespace), now):
                return kept
        for namespace in self._nearby if len(claim.body) >= WHOLE_CHARS else ():
            kept = duplicate_of(self._transaction, replace(memory, namespace=namespace, text=claim.body), now)
            if kept and not kept.origin:
                return kept
        return None

    def _note_duplicate(self, kept: Memory, claim: FileClaim, alias: str | None) -> None:
        """So that forgetting it keeps this claim out too."""
        updated = with_alias(kept, alias) if alias else kept
        if alias and claim.memory.projects and kept.projects and not self._call.is_here(kept.projects):
            updated = scopes.widest(updated, updated, claim.memory)
        if updated != kept:
            self._transaction.update(updated)

    def _rescue(self, claim: FileClaim) -> None:
        if (old := self._moved_here(claim)) and old.text == claim.memory.text:
            self._follow(claim, [self._take(old)], [])
        elif unreleased(self._transaction, claim.memory.id) != claim.memory.id:
            self._add(claim, [], [])

    def _without_forgotten(self, new: dict[int, FileClaim]) -> dict[int, FileClaim]:
        """Each claim less its forgotten or corrected sentences, if that leaves something new."""
        transaction, namespace = self._transaction, self._file.namespace
        # A file of which no memory is left can be recognised only by what was forgotten of it.
        recognised = [all(map(self._is_taken, claim.sentence_marks)) for claim in new.values()]
        is_renamed = not self._before and 2 * sum(recognised) > len(self._file.claims)
        holders, ends = defaultdict(list), Ends(self._left.values())
        for memory in self._left.values():
            for mark in memory.marks:
                holders[mark].append(memory)
        kept = {}
        for at, claim in new.items():
            formers = [each for each, worded in claim.formers if self._was_withdrawn(worded)]
            inner = claim.context.partition(": ")[2] or claim.context
            out = []
            for position, (mark, (start, end)) in enumerate(zip(claim.sentence_marks, claim.spans, strict=True)):
                is_its_own = any(inner in each.text for each in holders[mark][:100])
                is_marked = self._is_withdrawn(mark) or (is_renamed and self._is_taken(mark))
                was_in_former = any(each.start < end and start < each.end for each in formers)
                if not is_its_own and (was_in_former or (is_marked and mark not in self._in_place)):
                    out.append(position)
            self._withdraw([claim.sentence_marks[position] for position in out])
            repeated = (claims.sentence_mark(self._call, namespace, each) for each in claim.given.repeats)
            origins = (self._file.origin, (self._was or self._file).origin)
            repeats_forgotten = any(each.repeated for each in formers) or any(
                transaction.knows(file_mark(mark, origin)) for mark in repeated for origin in origins
            )
            if repeats_forgotten and (olds := [*ends.saying(claim), *self._formers(claim)]):
                for old in (each for each in olds[:1] if each.id in self._left):  # it stays as it is worded
                    self._staying[at] = self._take(old)
                    self._keep(old, claim, as_worded=True)
            elif repeats_forgotten or len(out) == len(claim.spans):
                self._counts["forgotten"] += 1
            elif not out:
                kept[at] = claim
            elif not self._settle(at, rest := claims.without(self._call, claim, out)):
                kept[at] = rest
        return kept

    def _is_taken(self, mark: str) -> bool:
        return self._transaction.knows(mark) or self._transaction.holds(lookup.of_mark(mark))

    def _is_withdrawn(self, mark: str) -> bool:
        """From this file, under its present name or its last."""
        return any(self._is_taken(file_mark(mark, each.origin)) for each in (self._file, self._was) if each)

    def _withdraw(self, marks: Sequence[str]) -> None:
        for mark in marks:
            if not self._is_taken(own := file_mark(mark, self._file.origin)):
                self._transaction.erase(own)

    def _was_withdrawn(self, worded: Memory) -> bool:
        """Whether the user forgot or corrected it as release 0.1.0 worded it."""
        transaction = self._transaction
        record_id = holder(transaction, unreleased(transaction, worded.id, as_worded=True))
        if held := transaction.get(Memory, record_id):
            return not held.current and not held.marks
        if stone := transaction.catalog.tombstone(record_id):
            return stone.into is None and stone.reason != DROPPED
        return len(worded.text) >= WHOLE_CHARS and lookup.text_fingerprint(worded) in transaction.catalog.forgotten

    def _formers(self, claim: FileClaim) -> list[Memory]:
        """What release 0.1.0 made of its lines, titles last. Two files that shared a line got one memory."""
        found = []
        for former, worded in sorted(claim.formers, key=lambda each: not each[0].end):
            held = self._by_text.get(worded.text) or (former.end and duplicate_of(self._transaction, worded, 0))
            if not held and former.end:  # that memory has been reworded for the other file
                held = self._transaction.get(Memory, worded.id)
                held = held if held and held.current and held.marks and held.text != worded.text else None
                found += [held] if held and not self._before else []
            elif held and not held.marks:
                found.append(held)
        return found

    def _same_claims(self, new: dict[int, FileClaim], formers: dict[int, list[Memory]]) -> dict[int, list[Memory]]:
        """The memories that say what a claim says, under another wording, heading or file."""
        same = {}
        for at in new:
            if olds := [self._take(each) for each in formers[at] if each.id in self._left]:
                same[at] = olds
        ends = Ends(self._left.values())
        for at, claim in new.items():
            if at not in same and (old := next(ends.saying(claim), None) or self._moved_here(claim)):
                ends.discard(old)
                same[at] = [self._take(old)]
        return same

    def _moved_here(self, claim: FileClaim) -> Memory | None:
        for loose in self._moves.loose.saying(claim):
            held = self._transaction.get(Memory, loose.id)
            if not held or not held.current or held.origin != loose.origin or held.origin == self._file.origin:
                continue
            if self._moves.may_take(held):
                return held
        return None

    def _take(self, memory: Memory) -> Memory:
        self._left.pop(memory.id, None)
        self._moves.loose.discard(memory)
        return memory

    def _is_at_home(self, memory: Memory) -> bool:
        return memory.moved or memory.namespace == self._file.namespace

    def _follow(self, claim: FileClaim, olds: list[Memory], formers: list[Memory]) -> None:
        """A claim keeps its memory if only our wording or its file's name has changed. Under another heading it may
        mean something else."""
        old, *others = olds
        is_renamed = old.source.rpartition(":")[0] != claim.memory.source.rpartition(":")[0] and (
            self._was or old.origin == self._file.origin
        )
        is_same = not old.marks or is_renamed or old.text == claim.memory.text
        if not is_same or not self._is_at_home(old) or not self._call.access.can_write(old.namespace):
            self._add(claim, olds, formers, keeps_relations=bool(is_same))
            return
        self._keep(old, claim, also=[each for each in formers if each.id != old.id])
        for other in others:
            self._retire(other, old.id, old.namespace)

    def _keep(self, old: Memory, claim: FileClaim, also: Sequence[Memory] = (), *, as_worded: bool = False) -> None:
        transaction, new = self._transaction, claim.memory
        is_reworded = old.text != new.text and not as_worded
        self._counts["reworded" if is_reworded else "unchanged"] += 1
        if not self._call.access.can_write(old.namespace):
            return
        tags = clean_tags((*old.tags, *(tag for tag in new.tags if tag_field(tag) not in old.lowered)))[:MAX_TAGS]
        kept = replace(old, source=new.source, origin=new.origin, projects=old.projects or new.projects)
        if not as_worded:
            kept = replace(kept, marks=new.marks, tags=tags)
        if not old.marks and claim.given.redated and old.discovered != new.discovered:
            kept = replace(kept, discovered=new.discovered, created=new.created)
        if also:
            kept = _guarded(replace(inherit(kept, [kept, *also], ["tags"]), projects=kept.projects), also)
        if is_reworded:
            release(transaction, old)
            kept = replace(kept, text=new.text, not_secret=new.not_secret, aliases=(unreleased(transaction, new.id),))
            transaction.reword(claim.item.as_value(kept))
        elif kept != old:
            transaction.keep_secrets(claim.item, kept)
            transaction.update(kept)

    def _add(
        self, claim: FileClaim, olds: list[Memory], formers: list[Memory], *, keeps_relations: bool = False
    ) -> None:
        """A new memory, which supersedes `olds` and stays where a caller has moved them."""
        transaction = self._transaction
        new = replace(claim.memory, id=unreleased(transaction, claim.memory.id))
        for old in olds:
            self._take(old)
        if not all(self._call.access.can_write(old.namespace) for old in olds) or is_known(transaction, new.id):
            self._counts["forgotten"] += 1
            return
        if earlier := [*olds, *formers]:
            heir = inherit(replace(new, supersedes=tuple(old.id for old in olds)), earlier, given=["tags"])
            new = _guarded(replace(heir, projects=heir.projects or new.projects), earlier)
        if moved := next((old for old in earlier if old.moved), None):
            new = replace(new, namespace=moved.namespace, raised={"namespace": self._call.now})
        transaction.add(claim.item.as_value(new))
        if earlier:  # so that the next edit, too, can tell a caller's tags from the file's
            added = {field: at for old in earlier for field, at in old.raised.items() if field.startswith("#")}
            transaction.update(replace(new, raised=new.raised | added))
        self._counts.update(imported=1, superseded=len(olds), secrets=len(claim.item.secrets))
        for old in olds:
            self._retire(old, new.id, new.namespace if keeps_relations else None)

    def _retire(self, old: Memory, successor_id: str, relations_to: str | None) -> None:
        transaction = self._transaction
        if relations_to:
            for relation in transaction.find(Relation, lookup.of_source(old.id)):
                transaction.update(replace(relation, src_id=successor_id, namespace=relations_to))
        supersede(transaction, old, successor_id, self._call.now)
        release(transaction, old)


def _guarded(new: Memory, olds: Sequence[Memory]) -> Memory:
    """With the tags that callers gave to what it takes the place of, and any that keeps it from being volunteered."""
    added = (tag for old in olds for tag in old.tags if tag_field(tag) in old.raised)
    return still_marked(replace(new, tags=clean_tags((*new.tags, *added))[:MAX_TAGS]), olds)


def drop(call: Call, transaction: Transaction, moves: Moves) -> int:
    """Erase the memories that no file has taken over, and count them. One that a caller has moved is now its own."""
    removed = 0
    for dropped in moves.dropped:
        held = transaction.get(Memory, dropped.id)
        if not held or not held.current or (held.origin, held.text) != (dropped.origin, dropped.text):
            continue
        if not held.moved:
            _erase(call, transaction, held)
            removed += 1
    return removed


def _erase(call: Call, transaction: Transaction, memory: Memory) -> None:
    """With the earlier versions that came from a file."""
    for each in (*reversed(history.own_history(transaction, memory)[0]), memory):
        if each.origin and call.access.can_write(each.namespace):
            transaction.erase(each.id, Tombstone(DROPPED))
            release(transaction, each)


def is_left_behind(catalog: Catalog, memory: Memory) -> bool:
    """An earlier version of a claim that its file has dropped. Release 0.1.0 kept these."""
    successor_id = memory.superseded_by
    stone = catalog.tombstone(successor_id) if successor_id else None
    if not successor_id or not stone or stone.fingerprint or stone.into:
        return False
    return claims.is_released(catalog, successor_id) and not catalog.ids(lookup.of_predecessor(successor_id))
