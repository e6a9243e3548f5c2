"""The archive's own recall index. It is empty until a search needs it, so an unlock does not pay for it."""

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from compartmentd.memory import lookup
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.conversations.passages import Passage, worded
from compartmentd.memory.conversations.turns import Turn, turns_of
from compartmentd.memory.types import Conversation
from compartmentd.protocol.params import ARCHIVE
from compartmentd.recall.entries import IndexEntry
from compartmentd.recall.index import Index
from compartmentd.vault.records import Kind, Record

MOST_OPENED = 64


class Indexed(NamedTuple):
    """One version of a conversation, whose passages have consecutive rows."""

    conversation: Conversation
    first_row: int
    places: array[int]  # for each passage: its turn, start and end


class Excerpt(NamedTuple):
    conversation: Conversation
    turns: list[Turn]
    turn: int
    start: int
    end: int


class Archive:
    """Only the store's writer changes it. Searches take no lock, and pass over a row that has just gone."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.index = Index(catalog.featurizer, self._text_at)
        self.waiting = dict.fromkeys(catalog.ids(lookup.of_type(Conversation)))  # the ids that are not in the index
        self._indexed: dict[str, Indexed] = {}
        self._by_row: list[Indexed | None] = []
        self._opened: dict[int, list[Turn]] = {}  # a few conversations' turns, by first row

    def apply(self, records: Iterable[Record]) -> None:
        """What was changed or erased leaves the index at once."""
        for record in records:
            self.waiting.pop(record.id, None)
            if record.kind == Kind.CONVERSATION:
                self.waiting[record.id] = None
            if before := self._indexed.pop(record.id, None):
                for row in range(before.first_row, before.first_row + len(before.places) // 3):
                    self.index.remove(row)
                    self._by_row[row] = None
                self._opened = {}

    def add(
        self,
        conversation: Conversation,
        turns: Sequence[Turn],
        passages: Sequence[Passage],
        features: Mapping[bytes, bytes],
    ) -> None:
        """For one that is waiting."""
        indexed = Indexed(conversation, len(self._by_row), array("I", (n for each in passages for n in each[:3])))
        entries = [_entry(turns[each.turn], features[each.key]) for each in passages]
        entries[0].tags = [conversation.title, conversation.project]  # their words then lead to its start
        self._by_row += [indexed] * len(entries)
        self.index.add(entries)
        self._indexed[conversation.id] = indexed
        del self.waiting[conversation.id]

    def excerpt(self, row: int) -> Excerpt | None:
        opened = self._opened  # taken first, so that the turns of one that goes meanwhile are not kept
        if not (indexed := self._by_row[row]):
            return None
        if len(opened) > MOST_OPENED:
            opened.clear()
        turns = opened.get(indexed.first_row) or opened.setdefault(indexed.first_row, turns_of(indexed.conversation))
        at = 3 * (row - indexed.first_row)
        return Excerpt(indexed.conversation, turns, *indexed.places[at : at + 3])

    def _text_at(self, row: int) -> str:
        found = self.excerpt(row)
        return worded(found.turns[found.turn], found.start, found.end) if found else ""


def _entry(turn: Turn, features: bytes) -> IndexEntry:
    return IndexEntry(
        features=features,
        namespace=ARCHIVE,
        tags=(),
        created=turn.created,
        discovered=date.fromisoformat(turn.day).toordinal(),
        expires_at=math.inf,
        importance=0.5,
        from_pack=False,
        opinion=False,
        quarantined=True,  # nobody vouches for a turn, so none replaces another or says who the owner is
    )
