"""Work that may wait, kept off Tk's thread."""

import threading
import tkinter as tk
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from compartmentd.errors import CompartmentError

DELIVERY_MILLISECONDS = 40


class Background:
    def __init__(self, root: tk.Tk, report: Callable[[str], None]) -> None:
        self.root, self.report = root, report
        self._finished: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._deliver()

    def post(self, action: Callable[[], object]) -> None:
        """From any thread: have Tk's thread do something."""
        self._finished.put(action)

    def run[T](
        self, owner: tk.Misc, work: Callable[[], T], done: Callable[[T], object], failed: Callable[[], object] = tuple
    ) -> None:
        """`work` must not touch Tk. If `owner` is gone by its end, as after a lock, the outcome is dropped."""

        def finish(result: T) -> None:
            if owner.winfo_exists():
                done(result)

        def fail(message: str) -> None:
            if owner.winfo_exists():
                self.report(message)
                failed()

        def perform() -> None:
            try:
                self.post(partial(finish, work()))
            except (CompartmentError, OSError) as error:
                self.post(partial(fail, str(error)))

        threading.Thread(target=perform, daemon=True).start()

    def _deliver(self) -> None:
        self.root.after(DELIVERY_MILLISECONDS, self._deliver)
        while not self._finished.empty():
            self._finished.get()()
