"""Work on a vault's file, with the unlocked vault's keys or those of a passphrase that is given for the purpose."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from compartmentd.errors import InvalidInput, PassphraseNeeded, VaultDamaged
from compartmentd.handlers.request import Request
from compartmentd.protocol.params import WithFactors
from compartmentd.vault.container import Scratch
from compartmentd.vault.keys import Keys
from compartmentd.vault.keyslots import Header
from compartmentd.vault.progress import Progress
from compartmentd.vault.repair.salvage import salvaged
from compartmentd.vault.vault import Vault


class VaultFile:
    """For an operation that is declared `whole_file`, so that no unlock and no other such work comes in between."""

    def __init__(self, request: Request, given: WithFactors | None = None) -> None:
        assert request.declared.whole_file
        self._state, self._given = request.state, given or WithFactors()
        self.store, self.path = request.state.store, request.state.path
        self.progress = Progress(request.channel.progress)
        self.witnessed: bytes | None = None  # the last change that this machine had seen, when `own_vault` was opened

    def open(self, copies: Iterable[object]) -> tuple[Header, Keys]:
        header = Header.decode(copies)
        if self.store and header == self.store.vault.header:
            return header, self.store.vault.keys
        return header, self.open_by_passphrase(header)

    def open_by_passphrase(self, header: Header) -> Keys:
        if self._given.passphrase is None:
            raise PassphraseNeeded
        with self._state.guesses.trying():
            return header.open(self._state.factors(self._given.passphrase, self._given.keyfile))

    def still(self) -> AbstractContextManager[None]:
        return self.store.still() if self.store else nullcontext()

    def other(self, path: bytes) -> Path:
        other = Path(os.fsdecode(path)).resolve()
        if other.exists() and self.path.exists() and other.samefile(self.path):
            raise InvalidInput("that file is the vault itself; name a copy")
        return other

    @contextmanager
    def own_vault(self, *, bad_disk: bool = False) -> Iterator[tuple[Vault, str | None]]:
        """As it is on the disk now, and what is wrong with its pages."""
        with ExitStack() as stillness:
            stillness.enter_context(self.still())
            opening = salvaged(self.path, self._open_own, self.progress, detach=bool(self.store), bad_disk=bad_disk)
            with opening as (vault, fault):
                self.witnessed = vault.witness.last_seen()
                if isinstance(vault.container, Scratch):
                    stillness.close()
                yield vault, fault

    def _open_own(self, copies: Iterable[object]) -> tuple[Header, Keys]:
        try:
            return self.open(copies)
        except VaultDamaged:
            if self.store is None:
                raise
            return self.store.vault.header, self.store.vault.keys  # the last that anyone has of them
