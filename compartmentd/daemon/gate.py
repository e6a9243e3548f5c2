"""Lets a lock or a stop wait for the requests under way, and holds back those that come after."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

DRAIN_SECONDS = 2


class Gate:
    def __init__(self) -> None:
        self.closing = threading.Event()
        self._inside: set[int] = set()
        self._changed = threading.Condition()

    @contextmanager
    def entered(self) -> Iterator[None]:
        """A request that finds the gate closed is never answered: exec drops it, and its client asks the next image."""
        with self._changed:
            self._changed.wait_for(lambda: not self.closing.is_set())
            self._inside.add(threading.get_ident())
        try:
            yield
        finally:
            with self._changed:
                self._inside.discard(threading.get_ident())
                self._changed.notify_all()

    def close(self) -> None:
        """Returns to the first caller only. It does not wait long: a client may never read its answer."""
        with self._changed:
            self._inside.discard(threading.get_ident())
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self.closing.is_set())
            self.closing.set()
            self._changed.wait_for(lambda: not self._inside, DRAIN_SECONDS)
