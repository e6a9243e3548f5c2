"""How far the wall clock is believed, for erasing what has expired: a wrong clock must cost no memory."""

import time
from pathlib import Path

import msgspec

from compartmentd.memory.notes import read_note, write_note

# In seconds. A longer step between two readings may be a wrong clock as well as a sleep; a leap is never time passing.
STEP, HOLD, LEAP = 3600, 86_400, 30 * 86_400


class Clock(msgspec.Struct, frozen=True):
    """After a jump, the new time must hold for a day."""

    reading: float
    believed: float
    doubted: float | None = None  # the reading after the first jump that has not yet held
    jumped: float = 0  # the reading after the last one

    def advanced(self, now: float) -> Clock:
        step = now - self.reading
        jumped = now if abs(step) > STEP else self.jumped
        if now - self.believed <= STEP:
            return Clock(now, now)
        if self.doubted is None or now < self.doubted or step > LEAP:
            return Clock(now, self.believed, now, now)
        if now - self.doubted < HOLD:
            return Clock(now, self.believed, self.doubted, jumped)
        return Clock(now, self.doubted, jumped, jumped) if jumped > self.doubted else Clock(now, now)


class Timekeeper:
    """The clock of one vault, kept across restarts."""

    def __init__(self, vault: Path) -> None:
        last_written = min(vault.stat().st_mtime, time.time())
        self._vault, self._noted = vault, read_note(vault, Clock)
        self._clock = self._noted or Clock(last_written, last_written)

    def believed_time(self) -> float:
        clock = self._clock = self._clock.advanced(time.time())
        noted = self._noted
        if noted is None or noted.doubted != clock.doubted or abs(clock.reading - noted.reading) > STEP / 4:
            write_note(self._vault, clock)
            self._noted = clock
        return clock.believed
