"""Finding a vault's daemon in the process table, which no deleted file can hide it from, and ending it."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from compartmentd.system import paths, sockets
from compartmentd.system.process import DAEMON_MODULE, RELOAD_SIGNAL

MEND_SECONDS, STOP_SECONDS = 1, 10


class Running:
    def __init__(self, process: psutil.Process, vault: str) -> None:
        self._process = process
        self.vault = vault  # as the daemon spells it

    @property
    def is_suspended(self) -> bool:
        return self._status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)

    @property
    def has_ended(self) -> bool:
        try:  # its files stay open until its last thread has gone
            return self._status() == psutil.STATUS_ZOMBIE and int(self._process.num_threads()) <= 1
        except psutil.Error:
            return True

    @property
    def seconds_worked(self) -> float:
        try:
            return float(sum(self._process.cpu_times()[:2]))
        except psutil.Error:
            return 0

    def reach(self) -> bool:
        """Whether a client can find its socket. If not, it is first asked to write its lock file again."""
        if not self._is_listening():
            with suppress(psutil.NoSuchProcess):
                self._process.send_signal(RELOAD_SIGNAL)
            _wait_for(lambda: self.has_ended or self._is_listening(), MEND_SECONDS)
        return self._is_listening()

    def end(self) -> None:
        """In good order if it can be. One that is still at work is saving something, and gets the time for that."""
        with suppress(psutil.NoSuchProcess):
            self._process.terminate()
            self._process.resume()
            for _ in range(6):
                worked = self.seconds_worked
                if _wait_for(lambda: self.has_ended, STOP_SECONDS):
                    return
                if self.seconds_worked == worked:
                    break
            self._process.kill()
            _wait_for(lambda: self.has_ended, STOP_SECONDS)

    def _is_listening(self) -> bool:
        own = (path for path in paths.sockets_of(self.vault) if os.path.basename(path) == paths.socket_name(self.vault))
        return any(map(sockets.is_listening, own))

    def _status(self) -> str:
        try:
            return str(self._process.status()) if self._process.is_running() else psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return str(psutil.STATUS_ZOMBIE)


def of(vault: str) -> list[Running]:
    """This user's daemons of a vault, by whichever of its names they were started."""
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            command = process.cmdline()
            if (
                command[-3:-1] == ["-m", DAEMON_MODULE]
                and process.uids().effective == os.geteuid()
                and _nesting(pid) == _nesting(os.getpid())
                and paths.is_same_vault(command[-1], vault)
            ):
                found.append(Running(process, command[-1]))
    return found


def _nesting(pid: int) -> int:
    """A container's processes show in its host's table, and their paths mean other files."""
    with suppress(OSError), open(f"/proc/{pid}/status", "rb") as status:
        return next((len(line.split()) for line in status if line.startswith(b"NSpid:")), 0)
    return 0


def _wait_for(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return holds
