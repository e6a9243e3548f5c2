"""The keys for work on a vault's file: the unlocked vault's, or those of a passphrase that is given for the purpose."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import wraps
from typing import TYPE_CHECKING, Any

from compartmentd.errors import PassphraseNeeded, VaultDamaged
from compartmentd.protocol import frames
from compartmentd.vault.container import Scratch
from compartmentd.vault.keys import Keys
from compartmentd.vault.keyslots import Factors, Header
from compartmentd.vault.progress import Progress
from compartmentd.vault.repair.salvage import salvaged
from compartmentd.vault.vault import Vault

if TYPE_CHECKING:
    from compartmentd.daemon.connection import Session

Reply = dict[str, Any]


class Job:
    def __init__(self, session: Session, passphrase: str | None, keyfile: bytes | None) -> None:
        self.session, self.daemon, self.caller = session, session.daemon, session.who.caller
        self.store, self.path = self.daemon.store, self.daemon.vault_path
        self.progress = Progress(session.progress)
        self.passphrase, self._keyfile = passphrase, keyfile
        self.witnessed: bytes | None = None  # the last change that this machine had seen, when `own_vault` was opened
        # Python cannot wipe memory, so a locked daemon that has seen a passphrase must be replaced.
        self.must_lock = self.store is None and passphrase is not None

    def open(self, copies: Iterable[object]) -> tuple[Header, Keys]:
        header = Header.decode(copies)
        if self.store and header == self.store.vault.header:
            return header, self.store.vault.keys
        return header, self.open_by_passphrase(header)

    def open_by_passphrase(self, header: Header) -> Keys:
        if self.passphrase is None:
            raise PassphraseNeeded
        factors = Factors.of(self.passphrase, self._keyfile)
        if self.store and self._keyfile is None:
            factors = Factors(self.passphrase, self.store.keyfile_digest)
        with self.daemon.guessing():
            return header.open(factors)

    @contextmanager
    def still(self) -> Iterator[None]:
        """Writes wait meanwhile. Searches never touch the file, and go on."""
        with self.store.writer if self.store else nullcontext():
            yield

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


def as_job(work: Callable[..., Reply]) -> Callable[..., Reply]:
    """Make a handler of work that takes a Job. One runs at a time, and no unlock comes in between."""

    @wraps(work)
    def handler(
        session: Session, *, passphrase: str | None = None, keyfile: bytes | None = None, **given: Any
    ) -> Reply:
        daemon = session.daemon
        with daemon.custody, ExitStack() as held:
            held.enter_context(daemon.opening)
            job = Job(session, passphrase, keyfile)
            if job.store:
                held.close()
            outcome: list[object] | None = None
            try:
                reply = work(job, **given)
                outcome = [frames.OK, reply]
                return reply
            except Exception as error:
                if job.must_lock and not isinstance(error, ConnectionError):
                    outcome = [frames.FAILED, session.failure(error)]
                raise
            finally:
                if job.must_lock:
                    with suppress(OSError):
                        session.send(frames.PART, {"outcome": outcome})
                    daemon.lock(job.caller, daemon.why_locked, session.descriptor, {"locked": True})

    return handler
