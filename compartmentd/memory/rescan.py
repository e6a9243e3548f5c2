"""Moving to the secret store the credentials that an earlier release left in memories and relations."""

import logging
import time
from collections.abc import Callable

import msgspec

from compartmentd.errors import CompartmentError
from compartmentd.memory import intake
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.conversations.passages import NO_FEATURES
from compartmentd.memory.conversations.turns import scrubbed
from compartmentd.memory.notes import read_note, write_note
from compartmentd.memory.transaction import Transaction
from compartmentd.memory.types import Author, Conversation, Memory, Relation
from compartmentd.vault.vault import Vault
from compartmentd.version import __version__

ACTION = "move-credentials"
TOLD_FOR = 7 * 86_400  # seconds; a vault that unlocks by itself has nobody at a terminal to tell

Write = Callable[[Author, str, Callable[[Transaction], None]], None]


class Scan(msgspec.Struct):
    """The release that last read the whole vault, and the state in which it left it."""

    version: str = ""
    last_change: bytes = b""
    moved: list[str] = []  # the ids of what held credentials
    moved_at: float = 0


class Rescan:
    """Once for each release, and whenever the file may have been written by another."""

    def __init__(self, vault: Vault) -> None:
        self._vault, self._done = vault, False
        self._scan = read_note(vault.container.path, Scan) or Scan()

    def run(self, catalog: Catalog, write: Write) -> None:
        vault = self._vault
        if (self._scan.version, self._scan.last_change) == (__version__, vault.head.last_change):
            self._done = True
            return
        if vault.read_only:
            return
        stated = (value for value in catalog.vault_values() if isinstance(value, Memory | Relation))
        items = [item for value in stated if (item := intake.scrub(value, vault.head.salt)).secrets]
        # The archive is large, so it is read only by a release that is new here, and not after each crash.
        archived = catalog.every(Conversation) if self._scan.version != __version__ else []
        cleaned = [found for each in archived if (found := scrubbed(each, vault.head.salt))[1]]
        if items or cleaned:
            intake.embed(items, catalog.featurizer)

            def plan(transaction: Transaction) -> None:
                for item in items:
                    transaction.reword(item)
                for conversation, secrets in cleaned:
                    transaction.archive(conversation, secrets, NO_FEATURES)

            try:
                write(Author("daemon"), ACTION, plan)
            except CompartmentError as error:  # the vault must open all the same, and no hook volunteers them
                logging.warning("credentials were found in memories, but could not be moved: %s", error.code)
                return
            moved = [item.value.id for item in items] + [conversation.id for conversation, _ in cleaned]
            self._scan = Scan(moved=moved, moved_at=time.time())
        self._done = True
        self.note()

    def note(self) -> None:
        """All that this release has written since was scanned on its way in."""
        state = (__version__, self._vault.head.last_change)
        if self._done and (self._scan.version, self._scan.last_change) != state:
            self._scan.version, self._scan.last_change = state
            write_note(self._vault.container.path, self._scan)

    def lately_moved(self, now: float) -> list[str]:
        return self._scan.moved if now - self._scan.moved_at < TOLD_FOR else []
