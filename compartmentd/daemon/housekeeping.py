"""What the daemon does unasked: lock when idle, remove what has expired, and stop when nobody can reach it."""

import logging
import time
import traceback

from compartmentd.daemon.daemon import Daemon
from compartmentd.errors import CompartmentError, VaultReplaced
from compartmentd.handlers.request import load_handlers
from compartmentd.memory.lock_state import REPLACED
from compartmentd.memory.types import Author
from compartmentd.protocol.callers import DAEMON
from compartmentd.settings import Config

CALLER = Author(DAEMON)
PERIOD_SECONDS = 10


def keep_claim(daemon: Daemon) -> None:
    """Each request checks too: a daemon that `lock` would not find must answer nobody."""
    if not daemon.state.closing.is_set() and not daemon.claim.keep():
        daemon.stop(CALLER, status=1)


def lock_if_idle(daemon: Daemon, config: Config) -> None:
    """Each request checks too, so none is answered in the time between two rounds."""
    minutes = config.settings.auto_lock_minutes
    if minutes and daemon.state.store and time.time() - daemon.state.last_used >= minutes * 60:
        daemon.lock(CALLER, f"it was not used for {minutes:g} minutes (auto_lock_minutes)")


def log_fault(error: Exception) -> None:
    """Where, and of what type, but not the message: it could quote a memory."""
    logging.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


def make_round(daemon: Daemon) -> None:
    keep_claim(daemon)
    config, store = daemon.settings.current(), daemon.state.store
    lock_if_idle(daemon, config)
    load_handlers(unlocked=store is not None)
    if store is None:
        return
    if store.file_is_replaced():
        daemon.lock(CALLER, REPLACED)
    store.tally_searches()
    with store.still():
        store.rescan.note()  # or the unlock after a crash would scan the whole vault again
    if config.settings.expire_memories and not store.vault.read_only:
        from compartmentd.memory.expiry import remove_expired

        try:
            remove_expired(store, CALLER)
        except VaultReplaced:
            daemon.lock(CALLER, REPLACED)
        except CompartmentError as error:
            logging.warning("expired memories stay hidden, but could not be removed: %s", error.code)
