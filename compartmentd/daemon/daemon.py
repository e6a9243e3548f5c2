"""The daemon's state, and how it passes between locked and unlocked."""

from __future__ import annotations

import fcntl
import gc
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from msgspec.structs import replace

from compartmentd.daemon.gate import Gate
from compartmentd.daemon.handover import Guard, Handover, become_daemon
from compartmentd.errors import DaemonUnavailable, KeyfileNeeded, NoVault, VaultLocked, WrongPassphrase
from compartmentd.settings import LiveConfig
from compartmentd.system import paths, sandbox
from compartmentd.vault.keyslots import Factors
from compartmentd.vault.vault import Vault

if TYPE_CHECKING:  # a locked daemon has loaded neither the model nor its libraries
    from compartmentd.memory.store import Store
    from compartmentd.recall.model.features import Featurizer

FREE_GUESSES, MAX_DELAY_SECONDS = 3, 30


class Daemon:
    def __init__(self, vault: str, handover: Handover) -> None:
        self.vault_path = Path(vault)
        self.socket_path = Path(paths.session_dir(), handover.socket_name)
        self.handover = handover
        self.config = LiveConfig(paths.settings_path(vault), handover.config)
        self.gate = Gate()
        self.store: Store | None = None
        self.why_locked = handover.why_locked
        self.last_used = time.time()  # the wall clock, which goes on while a laptop sleeps
        self.opening = threading.RLock()  # held while a passphrase is tried, or the store is swapped
        self.custody = threading.Lock()  # held by work on the whole file; taken before `opening`
        self._wrong_passphrases = handover.wrong_passphrases

    def require_store(self) -> Store:
        if self.store is None:
            if not self.vault_path.exists():
                raise NoVault(f"there is no vault at {self.vault_path}")
            raise VaultLocked(f"the vault is locked: {self.why_locked}" if self.why_locked else None)
        return self.store

    def guard_network(self, assert_offline: bool) -> None:
        """Only ever tightens."""
        wanted: Guard = "abort" if assert_offline else "refuse"
        if self.handover.guard not in (wanted, "abort"):
            try:
                sandbox.shut_network(wanted)
            except OSError as error:
                if assert_offline:
                    raise DaemonUnavailable(f"the kernel cannot keep the daemon offline: {error.strerror}") from None
                logging.warning("running without the network filter: %s", error.strerror)
            else:
                self.handover = replace(self.handover, guard=wanted, assert_offline=assert_offline)

    @contextmanager
    def guessing(self) -> Iterator[None]:
        """Passphrases are tried one at a time, and ever more slowly after several wrong ones."""
        with self.opening:
            excess = self._wrong_passphrases - FREE_GUESSES
            if excess >= 0 and self.gate.closing.wait(min(2 ** min(excess, 10), MAX_DELAY_SECONDS)):
                raise VaultLocked
            try:
                yield
            except WrongPassphrase as refusal:
                self._wrong_passphrases += not isinstance(refusal, KeyfileNeeded)
                raise
            self._wrong_passphrases = 0

    def confirm(self, factors: Factors) -> None:
        """Check a passphrase against the open vault, whose keyfile need not be shown again."""
        store = self.require_store()
        with self.guessing():
            store.vault.header.open(replace(factors, keyfile_digest=factors.keyfile_digest or store.keyfile_digest))

    def unlock(self, factors: Factors, opener: Callable[[Path, Factors], Vault] = Vault.open) -> None:
        with self.opening:
            if self.store:
                self.confirm(factors)
                return
            pool = ThreadPoolExecutor(1)
            bundled = pool.submit(_load_model, None)  # while Argon2 runs
            pool.shutdown(wait=False)
            with self.guessing():
                vault = opener(self.vault_path, factors)
            try:
                featurizer = _vault_model(vault) or bundled.result()
                from compartmentd.memory.store import Store

                keyfile_digest = factors.keyfile_digest if vault.header.needs_keyfile else None
                self.store = Store(vault, featurizer, keyfile_digest)
            except BaseException:
                vault.close()
                raise
            self.why_locked, self.last_used = None, time.time()
            gc.freeze()  # what is loaded stays, so a collection need never walk it

    def lock(
        self, caller: str, why: str | None = None, caller_fd: int | None = None, reply: dict[str, bool] | None = None
    ) -> NoReturn:
        """Python cannot wipe memory, so a lock replaces the process. The new image sends the caller its reply."""
        try:
            self._close(caller, "lock")
            handover = replace(
                self.handover,
                config=self.config.current(),
                factors_fd=None,
                caller_fd=caller_fd,
                reply=reply or {},
                wrong_passphrases=self._wrong_passphrases,
                why_locked=why,
            )
            become_daemon(str(self.vault_path), handover)
        finally:
            os._exit(1)

    def stop(self, caller: str, then: Callable[[], None] | None = None, status: int = 0) -> NoReturn:
        try:
            self._close(caller, "stop")
            with suppress(OSError):
                self.socket_path.unlink()
            fcntl.flock(self.handover.lock_fd, fcntl.LOCK_UN)
            if then:
                then()
        finally:
            os._exit(status)

    def _close(self, caller: str, action: str) -> None:
        self.gate.close()
        if self.store:
            self.store.close(caller, action)


_models: dict[str | None, Featurizer] = {}
_loading = threading.Lock()


def _load_model(folder: str | None) -> Featurizer:
    """Once: wrong passphrases must not each load a model."""
    from compartmentd.recall.model.features import Featurizer

    with _loading:
        if folder not in _models:
            _models[folder] = Featurizer(Path(folder) if folder else None)
        return _models[folder]


def _vault_model(vault: Vault) -> Featurizer | None:
    """The vault's own model. On a machine that lacks it, the vault must still open: the bundled one stands in."""
    try:
        return _load_model(vault.head.model) if vault.head.model else None
    except (OSError, ValueError):
        logging.warning("the vault's model is missing, so the bundled one is used")
        return None
