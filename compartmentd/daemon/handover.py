"""What one image of the process passes to the next across exec: from the launcher, and again at each lock."""

from __future__ import annotations

import os
import sys
from typing import Literal, NoReturn

import msgspec
from msgspec.structs import replace

from compartmentd.settings import Config
from compartmentd.system import paths

VARIABLE = "COMPARTMENTD_HANDOVER"
Guard = Literal["none", "refuse", "abort"]

# A removed variable stays readable in /proc/PID/environ, so the daemon gets a new environment, not a cleaned one.
INHERITED = (
    *("HOME", "USER", "LOGNAME", "PATH", "PYTHONPATH", "LD_LIBRARY_PATH"),
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"),  # to delete the keychain item on a lock
)
FIXED = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",  # or glibc keeps a heap for each client's thread
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # huge pages, since each run of the model reads all its weights
    "PYTHONUTF8": "1",
}


class Handover(msgspec.Struct, frozen=True):
    """It holds no secret: a credential has a pipe of its own."""

    config: Config  # the last good settings
    lock_fd: int
    listener_fd: int
    socket_name: str
    assert_offline: bool = False
    guard: Guard = "none"  # the network filter already in place; filters outlive exec
    foreground: bool = False
    factors_fd: int | None = None
    caller_fd: int | None = None  # a client that waits for `reply`
    reply: dict[str, bool] = {}
    wrong_passphrases: int = 0
    why_locked: str | None = None

    @property
    def descriptors(self) -> list[int]:
        return [fd for fd in (self.lock_fd, self.listener_fd, self.factors_fd, self.caller_fd) if fd is not None]


def become_daemon(vault: str, handover: Handover) -> NoReturn:
    for descriptor in handover.descriptors:
        os.set_inheritable(descriptor, True)
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    environment |= FIXED | {"COMPARTMENT_SESSION_DIR": paths.session_dir()}
    if handover.why_locked:  # it may quote a path that is not valid Unicode
        handover = replace(handover, why_locked=handover.why_locked.encode(errors="replace").decode())
    # Not the argument list, which other users can read; and no file, which a full disk would refuse.
    environment[VARIABLE] = msgspec.json.encode(handover).decode()
    try:
        os.chdir("/")
        os.execve(sys.executable, [sys.executable, "-P", "-m", "compartmentd.daemon.main", vault], environment)
    finally:
        os._exit(1)  # exec failed, and this image may hold keys


def take_over() -> Handover:
    handover = msgspec.json.decode(os.environ.pop(VARIABLE), type=Handover)
    for descriptor in handover.descriptors:
        os.set_inheritable(descriptor, False)
    return handover
