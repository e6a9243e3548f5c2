"""The daemon's locks, and the one order in which a thread may take them.

Every other lock in the daemon guards a few lines in which no lock is taken and nothing is waited for.
"""

import threading
from enum import IntEnum


class Rank(IntEnum):
    FILE = 1  # work on the whole file, and opening a locked vault. The gate takes it
    WRITER = 2  # touching the open vault's file, or changing its catalog. `Store` takes it
    PASSPHRASE = 3  # running Argon2, which needs 64 MiB


class _Held(threading.local):
    def __init__(self) -> None:
        self.ranks: list[Rank] = []


_held = _Held()


class RankedLock:
    """A thread may take it again, but not while it holds one of a higher rank: two threads would wait for ever."""

    def __init__(self, rank: Rank) -> None:
        self._rank, self._lock = rank, threading.RLock()

    def __enter__(self) -> None:
        if self._rank not in _held.ranks and self._rank < max(_held.ranks, default=0):
            raise RuntimeError(f"the {self._rank.name} lock is taken out of order")
        self._lock.acquire()
        _held.ranks.append(self._rank)

    def __exit__(self, *_: object) -> None:
        _held.ranks.remove(self._rank)
        self._lock.release()


def require_none_held() -> None:
    """Before a wait that a client controls, during which nobody else may be held up."""
    if _held.ranks:
        raise RuntimeError(f"the {_held.ranks[-1].name} lock is held during a wait")
