"""Taking in memories and relations from a file, with their ids and history. An old file undoes no correction."""

from collections.abc import Callable, Container, Sequence

from msgspec.structs import replace

from compartmentd.errors import InvalidInput
from compartmentd.memory import intake, lookup
from compartmentd.memory.archiving import Archiving
from compartmentd.memory.call import Call
from compartmentd.memory.intake import Admitted
from compartmentd.memory.merge.versions import survivor
from compartmentd.memory.mirrors.moves import Moves
from compartmentd.memory.placing import duplicate_of, holder, is_known, merge_duplicate, place, supersede, with_alias
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Memory, Relation

Item = Admitted[Memory | Relation]


class Formers:
    """Of each text, the memory that was superseded last. A text's versions are read once, however many lines ask."""

    def __init__(self) -> None:
        self._last: dict[tuple[lookup.Key, bool], Memory | None] = {}

    def last(self, view: lookup.View, memory: Memory, history: Container[str] | None) -> Memory | None:
        """It leaves out the ids in `history`."""
        key = lookup.former_text(memory), history is not None
        if key not in self._last or ((held := self._last[key]) and held.id in (history or ())):
            formers = (each for each in view.find(Memory, key[0]) if each.id not in (history or ()))
            self._last[key] = max(formers, key=_ended, default=None)
        found = self._last[key]
        return found and view.get(Memory, found.id)

    def note(self, former: Memory, history: Container[str]) -> None:
        """Call it for each memory that becomes superseded, or arrives so."""
        for key in ((lookup.former_text(former), False), (lookup.former_text(former), True)):
            if key in self._last and not (key[1] and former.id in history):
                self._last[key] = max(self._last[key] or former, former, key=_ended)


def _ended(former: Memory) -> float:
    return former.superseded_at or former.created


class ImportState:
    """What an import's later batches must know of its earlier ones."""

    def __init__(self, call: Call, *, dry_run: bool) -> None:
        self.dry_run = dry_run
        self.expired: set[str] = set()  # skipped with no tombstone, so that a mended file can bring them
        self.history: set[str] = set()  # what the file itself gives as superseded
        self.awaited: dict[str, tuple[str, float]] = {}  # for an id that has not arrived: what supersedes it, and when
        self.formers = Formers()
        self.moves = Moves()
        self.conversations = Archiving(dry_run=dry_run)
        self._rehearsal = Transaction(call.catalog)  # what a dry run would have stored so far

    def embed[V: Memory | Relation](self, call: Call, items: Sequence[Admitted[V]]) -> None:
        """Embed what looks new, ahead of the write's turn. Repeating an import costs no embedding."""
        if self.dry_run:
            for item in items:
                item.label = call.catalog.featurizer.label  # counted, never indexed
        else:
            intake.embed([item for item in items if _looks_new(call, item.value)], call.catalog.featurizer)

    def supersede(self, transaction: Transaction, old: Memory, successor_id: str, now: float) -> None:
        supersede(transaction, old, successor_id, now)
        self.formers.note(replace(old, superseded_at=now), self.history)

    def write[R](self, call: Call, action: str, plan: Callable[[Transaction], R]) -> R:
        return self._rehearsal.run(plan)[0] if self.dry_run else call.write(action, plan)


def place_item(call: Call, transaction: Transaction, item: Item, state: ImportState, *, has_id: bool) -> str:
    """Returns what became of it, as a field of the import's counts."""
    value = item.value
    held = transaction.value(holder(transaction, value.id))
    forgotten = held is None and transaction.knows(value.id)
    stone = transaction.catalog.tombstone(value.id) if forgotten else None
    if stone and isinstance(kept := survivor(value, stone, call.now), Memory | Relation):  # as in a merge
        value, forgotten = kept, False
    if isinstance(value, Relation):
        if value.src_id in state.expired:
            return "expired"
        return "forgotten" if forgotten else "duplicates" if held else _place_relation(transaction, item, value)
    if held and (not isinstance(held, Memory) or lookup.same_text(held)[-1] != lookup.same_text(value)[-1]):
        raise InvalidInput("id: another record in the vault has it; remove the id to store this one as new")
    memory, expired = _in_its_line(transaction, value, state), value.expired(call.now)
    if isinstance(held, Memory):
        if memory.superseded_by not in (None, held.id) and held.current:
            state.supersede(transaction, held, memory.superseded_by or "", memory.superseded_at or call.now)
        outcome, successor_id = "duplicates", held.id
    elif forgotten or expired:
        if not forgotten:
            state.expired.add(memory.id)
        outcome, successor_id = "forgotten", memory.superseded_by or memory.id
        _repoint(transaction, memory.id, successor_id)
    elif former := _corrected(call, transaction, memory, state, has_id=has_id):
        if has_id:  # so that its relations end with it
            transaction.update(with_alias(former, memory.id))
            _redirect(transaction, memory.id, former.id)
        return "duplicates"
    else:
        outcome, successor_id = _place_memory(call, transaction, item, memory, has_id=has_id)
        if memory.superseded_by:
            state.formers.note(memory, state.history)
    _supersede_earlier(transaction, memory, successor_id, state)
    return "expired" if expired else outcome


def _looks_new(call: Call, value: Memory | Relation) -> bool:
    if not isinstance(value, Memory) or value.expired(call.now) or is_known(call.catalog, value.id):
        return False
    return not call.catalog.ids(lookup.same_text(value))


def _in_its_line(transaction: Transaction, memory: Memory, state: ImportState) -> Memory:
    """With its earlier and later versions under the ids that the vault knows them by."""
    if (awaited := state.awaited.pop(memory.id, None)) and memory.current:
        memory = replace(memory, superseded_by=awaited[0], superseded_at=awaited[1])
    if memory.superseded_by:
        state.history.add(memory.id)
    elif not memory.supersedes:
        return memory
    return replace(
        memory,
        supersedes=tuple(holder(transaction, each) for each in memory.supersedes),
        superseded_by=memory.superseded_by and holder(transaction, memory.superseded_by),
    )


def _corrected(
    call: Call, transaction: Transaction, memory: Memory, state: ImportState, *, has_id: bool
) -> Memory | None:
    """The superseded memory that this line would bring back: an old file must not undo a correction."""
    if memory.superseded_by or duplicate_of(transaction, memory, call.now):
        return None
    replaced = (transaction.get(Memory, each) for each in memory.supersedes)
    is_successor = transaction.ids(lookup.of_successor(memory.id)) or any(old and old.current for old in replaced)
    if is_successor or not all(map(transaction.knows, memory.supersedes)):
        return None
    former = state.formers.last(transaction, memory, state.history if has_id else None)
    is_dated = memory.created != call.now
    return None if former and has_id and is_dated and memory.created > _ended(former) else former


def _place_memory(call: Call, transaction: Transaction, item: Item, memory: Memory, *, has_id: bool) -> tuple[str, str]:
    """What became of it, and its id in the vault."""

    def again(kept: Memory) -> Memory:
        merged = merge_duplicate(kept, memory)
        return with_alias(merged, memory.id) if has_id else merged

    if kept := place(transaction, item.as_value(memory), call.now, again):
        _redirect(transaction, memory.id, kept.id)
        return "duplicates", kept.id
    return "imported", memory.id


def _supersede_earlier(transaction: Transaction, memory: Memory, successor_id: str, state: ImportState) -> None:
    """Whatever became of a line, what it replaces is no longer current."""
    for old_id in memory.supersedes:
        old = transaction.get(Memory, old_id)
        if old is None:
            state.awaited.setdefault(old_id, (successor_id, memory.created))
            _repoint(transaction, old_id, successor_id)
        elif old.current and old.id not in (successor_id, memory.superseded_by):
            state.supersede(transaction, old, successor_id, memory.created)


def _redirect(transaction: Transaction, alias: str, kept_id: str) -> None:
    """Relations and history that came in earlier, and name an id that has turned out to be a duplicate's."""
    for relation in transaction.find(Relation, lookup.of_source(alias)):
        transaction.update(replace(relation, src_id=kept_id))
    _repoint(transaction, alias, kept_id)


def _repoint(transaction: Transaction, absent_id: str, successor_id: str) -> None:
    """History that leads to an id which the vault does not hold."""
    for older in transaction.find(Memory, lookup.of_successor(absent_id)):
        if successor_id not in (absent_id, older.id):
            transaction.update(replace(older, superseded_by=successor_id))


def _place_relation(transaction: Transaction, item: Item, relation: Relation) -> str:
    if relation.src_id:
        src_id = holder(transaction, relation.src_id)
        if transaction.knows(src_id) and transaction.value(src_id) is None:
            return "forgotten"
        relation = replace(relation, src_id=src_id)
    if transaction.ids(lookup.same_period(relation)):
        return "duplicates"
    transaction.add(item.as_value(relation))
    return "relations"
