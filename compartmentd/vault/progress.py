"""The progress of long work. Reporting it is also where a lock, or a client that has gone, interrupts the work."""

from collections.abc import Callable, Iterable, Iterator

STEP = 512


class Progress:
    def __init__(self, report: Callable[[int, int], None] = lambda done, total: None) -> None:
        self._report = report
        self._done = self._total = self._reported = 0

    def expect(self, steps: int) -> None:
        self._total += steps

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if self._done - self._reported >= STEP:
            self._reported = self._done
            self._report(self._done, max(self._done, self._total))

    def over[T](self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.advance()
            yield item
