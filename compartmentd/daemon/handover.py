"""What one image of the process passes to the next across exec: from the launcher, and again at each lock.

After an upgrade the two images are of different versions, so a field keeps its name, and a new one has a default.
"""

import os
from typing import NoReturn

import msgspec
from msgspec.structs import replace

from compartmentd.errors import printable
from compartmentd.settings import Config
from compartmentd.system import paths, process
from compartmentd.system.paths import SESSION_VARIABLE
from compartmentd.system.sandbox import Guard

VARIABLE = "COMPARTMENTD_HANDOVER"

FIXED = {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}


class Handover(msgspec.Struct, frozen=True):
    """It holds no secret: a passphrase has a pipe of its own."""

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
    lock_in_session: bool = False  # the vault's folder is read-only
    start_fd: int | None = None  # a lock that keeps other launchers out until this process shows as a daemon

    @property
    def descriptors(self) -> list[int]:
        held = (self.lock_fd, self.listener_fd, self.factors_fd, self.caller_fd, self.start_fd)
        return [fd for fd in held if fd is not None]


def become_daemon(vault: str, handover: Handover) -> NoReturn:
    handover = replace(handover, why_locked=handover.why_locked and printable(handover.why_locked))
    # Not the argument list, which other users can read; and no file, which a full disk would refuse.
    variables = {VARIABLE: msgspec.json.encode(handover).decode(), SESSION_VARIABLE: paths.session_dir(), **FIXED}
    process.replace_image(process.module_command(process.DAEMON_MODULE, vault), variables, handover.descriptors)


def take_over() -> Handover:
    handover = msgspec.json.decode(os.environ.pop(VARIABLE), type=Handover)
    process.keep_from_children(handover.descriptors)
    if handover.start_fd is not None:
        os.close(handover.start_fd)
    return replace(handover, start_fd=None)
