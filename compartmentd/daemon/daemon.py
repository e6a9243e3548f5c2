"""The daemon's process: its network filter, and how it is locked or stopped."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace

from compartmentd.daemon.claim import Claim
from compartmentd.daemon.handover import Handover, become_daemon
from compartmentd.errors import DaemonUnavailable
from compartmentd.memory.lock_state import REPLACED, LockState
from compartmentd.settings import LiveConfig
from compartmentd.system import sandbox

DRAIN_SECONDS = 2


class Daemon:
    def __init__(self, vault: str, handover: Handover) -> None:
        self.vault, self.handover = vault, handover
        self.claim = Claim(vault, handover)
        self.settings = LiveConfig(vault, handover.config)
        self.state = LockState(Path(vault), handover.why_locked, handover.wrong_passphrases)
        self._answering: set[int] = set()  # the threads that are in a request
        self._changed = threading.Condition()

    def guard_network(self, assert_offline: bool) -> None:
        """Only ever tightens."""
        wanted: sandbox.Guard = "abort" if assert_offline else "refuse"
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
    def answering(self) -> Iterator[None]:
        """A request that comes during a lock is never answered: exec drops it, and its client asks the next image."""
        with self._changed:
            self._changed.wait_for(lambda: not self.state.closing.is_set())
            self._answering.add(threading.get_ident())
        try:
            yield
        finally:
            with self._changed:
                self._leave()

    def lock(
        self, caller: str, why: str | None, caller_fd: int | None = None, reply: dict[str, bool] | None = None
    ) -> NoReturn:
        """Python cannot wipe memory, so a lock replaces the process. The new image sends the caller its reply."""
        try:
            self._close(caller, "lock")
            if self.state.store and (cause := self.state.store.not_saved):
                why = f"{REPLACED}, and what only the daemon had could not be saved: {cause}"
            handover = replace(
                self.handover,
                config=self.settings.current(),
                factors_fd=None,
                caller_fd=caller_fd,
                reply=reply or {},
                wrong_passphrases=self.state.guesses.wrong,
                why_locked=why,
            )
            become_daemon(self.vault, handover)
        finally:
            os._exit(1)

    def stop(self, caller: str, then: Callable[[], None] | None = None, status: int = 0) -> NoReturn:
        try:
            self._close(caller, "stop")
            self.claim.give_up()
            if then:
                then()
        finally:
            os._exit(status)

    def _close(self, caller: str, action: str) -> None:
        """Returns to the first caller only. It waits for the requests under way, but briefly: a client may not read."""
        with self._changed:
            self._leave()
            self._changed.wait_for(lambda: not self.state.closing.is_set())
            self.state.closing.set()
            self._changed.wait_for(lambda: not self._answering, DRAIN_SECONDS)
        if self.state.store:
            self.state.store.close(caller, action)

    def _leave(self) -> None:
        self._answering.discard(threading.get_ident())
        self._changed.notify_all()
